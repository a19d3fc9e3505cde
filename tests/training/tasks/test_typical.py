import json
from collections import Counter

import numpy as np
import pytest
import torch

import whenabouts
from whenabouts.corpora import typical_events
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.mining import MinedTuple
from whenabouts.scales import DIMENSIONS, TYPICAL_FIELDS, UNITS
from whenabouts.training.examples import Batch
from whenabouts.training.recipe import Source
from whenabouts.training.run import train
from whenabouts.training.task import Reading
from whenabouts.training.tasks.typical import CommonSense, draw

FACTS = [
    ("paid", "duration", "minute"),
    ("slept", "duration", "hour"),
    ("ran", "frequency", "day"),
    ("ate", "typical_time", "noon"),
    ("left", "upper_bound", "second"),
]
DURING = MinedTuple(
    "Ann paid during lunch.", (4, 8), "hierarchy", "during", connective=(9, 15), other=(16, 21)
)


@pytest.fixture(scope="module")
def recipe(toy_recipe, toy_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("tuples") / "tuples.jsonl"
    tuples = [
        MinedTuple(f"{name} {verb}.", (4, 4 + len(verb)), dimension, value, id=f"{copy} {name} {verb}")
        for copy in range(12)
        for name in ("Ann", "Bob", "Eve")
        for verb, dimension, value in FACTS
    ]
    path.write_text("".join(json.dumps(t.to_dict()) + "\n" for t in [*tuples, DURING]))
    start = {
        "task": "commonsense",
        "encoder": None,
        "start": {"model": str(toy_model)},
        "data": [{"path": path}],
    }
    return lambda output, **options: toy_recipe(output, {"epochs": 8}, options=options, **start)


@pytest.mark.parametrize("logic", ["soft", "hard"])
def test_rules_teach_a_duration_that_no_tuple_states(recipe, tmp_path, logic):
    train(recipe(tmp_path / "model", logic=logic))
    nlp = whenabouts.load(tmp_path / "model")
    slept, left = (
        nlp(f"Ann {verb} for a year.", events=[(4, 4 + len(verb))]).events[0] for verb in ("slept", "left")
    )
    assert slept.duration.label == "hour"
    assert left.upper_bound.label == "second"
    assert left.duration.probabilities["second"] > 0.8
    assert all(tuple(getattr(left, name).probabilities) == labels for name, labels in TYPICAL_FIELDS.items())


def test_a_student_is_taught_the_teacher_s_distributions_for_every_event(recipe, encoder, tmp_path):
    train(recipe(tmp_path / "teacher"))
    text = "Ann paid after Bob slept for an hour. Eve left before Cy ran."
    (tmp_path / "raw.jsonl").write_text(json.dumps({"text": text}) + "\n")
    source = Source(path=tmp_path / "raw.jsonl", teacher=str(tmp_path / "teacher"))
    reading = Reading(tmp_path, Tokenizer(encoder / "tokenizer.json", 256), 40, 0.1, 1.0)
    examples, held_out = CommonSense(recipe(tmp_path / "student")).examples(source, reading)
    events = whenabouts.load(tmp_path / "teacher")(text).events
    assert len(events) >= 3
    assert not held_out
    for head in ("duration", "frequency", "upper_bound", "typical_time"):
        said = [list(getattr(event, head).probabilities.values()) for event in events]
        np.testing.assert_allclose(Batch.of(examples).targets[head].wanted, said, atol=2e-3)


def test_the_command_draws_and_explains(recipe, tmp_path, run, toy_model):
    train(recipe(tmp_path / "model"))
    (tmp_path / "own.rules").write_text("mine 1: DUR(e, $u) -> FREQ(e, decade)\n")
    arguments = ["typical", "Ann paid after Bob left.", "--explain", "-m", tmp_path / "model"]
    code, out, _ = run(*arguments, "--rules", tmp_path / "own.rules")
    assert code == 0
    assert all(part in out for part in ("paid", "lasts", "█", "decade*", "mine"))
    events = json.loads(run(*arguments, "--json")[1])["events"]
    assert "d_f" in {rule["family"] for rule in events[0]["rules"]}
    code, _, err = run("typical", "Ann paid.", "-m", toy_model)
    assert code == 1
    assert "has no commonsense tower" in err


def test_two_step_rules_are_grounded_on_the_two_events_of_a_masked_connective(recipe, encoder, tmp_path):
    (tmp_path / "r").write_text("dd_d 0.8: HRCHY(e1, e2, during) & DUR(e2, $u) -> DUR(e1, <= $u)\n")
    task = CommonSense(recipe(tmp_path, rules=str(tmp_path / "r")))
    tokenizer = Tokenizer(encoder / "tokenizer.json", 256)
    ((_, example),) = task.from_tuples([DURING], tokenizer)
    assert example.ids[slice(*example.rows[0])].tolist() == [tokenizer.mask]
    assert example.ids[slice(*example.rows[2])].tolist() == tokenizer.alone("lunch")[0].ids[1:-1].tolist()

    def loss(*durations):
        batch = Batch.of([example, example])
        logits = {head: torch.zeros(4, len(labels)) for head, labels in DIMENSIONS.items()}
        logits["hierarchy"] = 50 * torch.eye(5)[[0, 0]]
        logits["duration"] = 50 * torch.eye(9)[[UNITS.index(unit) for unit in durations]]
        return float(task.loss(logits, batch, batch))

    assert loss("minute", "hour", "minute", "hour") == pytest.approx(0, abs=1e-5)
    assert loss("minute", "hour", "year", "hour") == pytest.approx(0.8 / 2, abs=1e-5)


def test_the_draw_is_even_over_labels_and_prefers_short_sentences():
    sizes = {"day": 20, "year": 20, "second": 2}
    tuples = [
        MinedTuple("a" * n, (0, 1), "duration", unit)
        for unit, size in sizes.items()
        for n in range(size, 0, -1)
    ]
    drawn = draw(tuples, {"duration": 12})
    assert Counter(t.value for t in drawn) == {"day": 5, "year": 5, "second": 2}
    assert max(len(t.sentence) for t in drawn) == 5


@pytest.mark.parametrize(
    ("labels", "wanted"),
    [
        ("noon friday", {"noon": 0.5, "friday": 0.5}),
        ("february", {"february": 0.7, "winter": 0.3}),
        ("march", {"march": 0.7, "spring": 0.3}),
        ("winter", {"december": 0.1, "january": 0.1, "february": 0.1, "winter": 0.7}),
    ],
)
def test_a_month_and_its_season_are_taught_together(recipe, encoder, tmp_path, monkeypatch, labels, wanted):
    for side, text in (("TRAINING", "Ann *paid."), ("HELD_OUT", "Bob *left.")):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.tsv").write_text(f"{text}\tminute\t-\t{labels}\n")
        monkeypatch.setattr(typical_events, side, tmp_path / side)
    reading = Reading(tmp_path, Tokenizer(encoder / "tokenizer.json", 256), 40, 0.1, 1.0)
    (taught,), (held_out,) = CommonSense(recipe(tmp_path)).examples(Source(corpus="typical"), reading)
    assert taught.ids.tolist() != held_out.ids.tolist()
    shares = zip(DIMENSIONS["typical_time"], taught.targets["typical_time"].wanted[0], strict=True)
    assert {label: share for label, share in shares if share} == pytest.approx(wanted)
    assert not taught.targets["frequency"].weights.any()


def test_an_epoch_can_be_picked_by_distance(recipe, encoder, tmp_path):
    by_loss, by_distance = (CommonSense(recipe(tmp_path, pick=pick)) for pick in ("loss", "distance"))
    nap = MinedTuple("Ann slept.", (4, 9), "duration", "hour")
    ((_, example),) = by_loss.from_tuples([nap], Tokenizer(encoder / "tokenizer.json", 256))
    near, far = (
        {"duration": (sureness * np.eye(9, dtype=np.float32)[[unit]], example.targets["duration"])}
        for unit, sureness in ((3, 9), (8, 1))
    )
    assert by_loss.judge(near).score < by_loss.judge(far).score
    assert [by_distance.judge(each).score for each in (near, far)] == [-1, -6]
