"""Every later release must open the files in format-1/. They are never written again.

The model, its result and the tuples were written by the release at commit 69ab423, which also read the rules
and the recipe. The model is a toy, trained on made-up sentences with its heads narrowed to 12 units, and its
encoder's path was then made relative. What it says is often wrong; the tests ask that it stays the same.
"""

import json
import tomllib
from pathlib import Path

import pytest

import whenabouts
from whenabouts.corpora.results import read_results
from whenabouts.logic import load_rules
from whenabouts.mining.tuples import MinedTuple, read_tuples
from whenabouts.training.recipe import read_recipe

FILES = Path(__file__).with_name("format-1")


@pytest.fixture
def stored():
    return json.loads((FILES / "result.json").read_bytes())


def as_in(old, new):
    """`new` less the keys that `old` lacks, since a format may gain keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_in(old[key], new[key]) for key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [as_in(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_a_model_folder_gives_the_result_that_it_gave(stored, monkeypatch):
    monkeypatch.chdir(FILES)
    result = whenabouts.load("model")(stored["text"], date=stored["date"]).to_dict()
    assert [event["text"] for event in result["events"]] == ["paid", "ate", "slept", "left"]
    for new, old in zip(result["events"], stored["events"], strict=True):
        for key in ("start", "end", "phrase", "times"):
            assert new[key] == old[key]
        assert new["probability"] == pytest.approx(old["probability"], abs=5e-4)
        for key in ("status", "duration", "frequency"):
            assert new[key]["label"] == old[key]["label"]
            assert new[key]["probabilities"] == pytest.approx(old[key]["probabilities"], abs=5e-4)
    for new, old in zip(result["relations"], stored["relations"], strict=True):
        assert as_in(old, new) == pytest.approx(old, abs=5e-4)


def test_a_result_comes_back_whole(stored):
    doc = whenabouts.Doc.from_dict(stored)
    assert as_in(stored, doc.to_dict()) == stored
    assert [event.text for event in doc.timeline] == ["left", "slept", "ate", "paid"]
    paid = doc.events[0]
    assert (doc.id, paid.when.earliest, paid.duration.label) == (7, "2024-02-09", "minute")
    assert (doc.times[0].value, doc.relation("e1", "e2").label) == ("2024-02-09", "after")


def test_a_result_is_training_data(stored, tmp_path):
    (tmp_path / "labelled.jsonl").write_text(json.dumps(stored) + "\n")
    (document,) = read_results(tmp_path / "labelled.jsonl")
    assert document.events == ((4, 8), (29, 32), (37, 42), (54, 58))
    assert document.statuses[4, 8] == {"finished"}
    assert document.relations[(4, 8), (29, 32)] == "after"


def test_a_rule_file():
    rules = load_rules(FILES / "own.rules")
    assert rules.families == {"b_d": 0.8, "d_f": 0.1, "t_f": 0.5, "dd_d": 1.0}
    assert [str(rule) for rule in rules] == [
        "b_d 0.8: BND(e, hour) -> DUR(e, <= hour)",
        "d_f 0.1: DUR(e, decade) -> FREQ(e, >= decade)",
        "d_f 0.1: DUR(e, century) -> FREQ(e, >= century)",
        "t_f 0.5: TYP(e, weekday) -> !FREQ(e, second) & !(FREQ(e, minute) | FREQ(e, hour))",
        "dd_d 1.0: HRCHY(e1, e2, during) & DUR(e2, minute) -> DUR(e1, second) | DUR(e1, minute)",
    ]


def test_a_recipe_keeps_every_value_and_its_defaults():
    from whenabouts.training.task import read_options
    from whenabouts.training.tasks.typical import Options

    written = tomllib.loads((FILES / "recipe.toml").read_text(encoding="utf-8"))
    recipe = read_recipe(FILES / "recipe.toml")
    assert as_in(written, recipe.model_dump()) == written | {
        "output": Path("runs/mine"),
        "data": [written["data"][0] | {"path": Path("tuples.jsonl")}, {"corpus": "udst"}],
    }
    assert as_in(written["options"], read_options(recipe, Options).model_dump()) == written["options"]
    plain = recipe.data[1]
    assert (plain.weight, plain.share, plain.per_epoch, plain.select) == (1, 1, 1, True)


def test_mined_tuples():
    tuples = list(read_tuples(FILES / "tuples.jsonl"))
    lines = [json.loads(line) for line in (FILES / "tuples.jsonl").read_bytes().splitlines()]
    assert as_in(lines, [one.to_dict() for one in tuples]) == lines
    assert [one.value for one in tuples] == ["friday", "hour", "day", "morning", "year", "while"]
    sentence = "She sang while he cooked."
    assert tuples[-1] == MinedTuple(
        sentence, (4, 8), "hierarchy", "while", sentence, "while", "diary", 7, (9, 14), (18, 24)
    )


def test_a_saved_spacy_component():
    from whenabouts.integrations.spacy_component import Settings, Whenabouts

    written = json.loads((FILES / "spacy/component.json").read_bytes())
    settings = Whenabouts(Settings()).from_disk(FILES / "spacy").settings
    assert as_in(written, {"format": 1, **settings.model_dump()}) == written
