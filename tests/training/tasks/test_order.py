"""The order tower, which stands in for the narrative tower's order head."""

import json

import pytest

import whenabouts
from whenabouts.training.run import train

OPPOSITE = {"before": "after", "after": "before"}


@pytest.mark.parametrize("trunk_layers", [1, 0])
def test_the_order_tower_decides_the_order_and_nothing_else(
    toy_model, toy_file, toy_recipe, tmp_path, trunk_layers
):
    records = [json.loads(line) for line in toy_file.read_text().splitlines()]
    for record in records:
        record["relations"][0]["label"] = OPPOSITE[record["relations"][0]["label"]]
    (tmp_path / "reversed.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    recipe = toy_recipe(
        tmp_path / "model",
        {"epochs": 6, "learning_rate": 0.002},
        task="order",
        encoder=None,
        start={"model": str(toy_model), "tower": "narrative", "trunk_layers": trunk_layers},
        data=[{"path": tmp_path / "reversed.jsonl"}],
    )
    assert train(recipe).figures == {"order F1": 100}
    plain, reversing = whenabouts.load(toy_model), whenabouts.load(tmp_path / "model")
    for link in OPPOSITE:
        before, after = (nlp.predict(f"Ann paid {link} Bob left.") for nlp in (plain, reversing))
        assert [doc.relations[0].label for doc in (before, after)] == [link, OPPOSITE[link]]
        assert after.events == before.events
    assert reversing.predict("Ann paid after Bob left.", events=[(4, 8)]).relations == ()
