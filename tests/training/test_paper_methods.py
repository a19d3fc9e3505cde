"""The options that make `recipes/paper/` the methods as printed, on hand-made tensors."""

from pathlib import Path

import numpy as np
import pytest
import torch

from whenabouts.encoder.folder import AdapterSpec, HeadSpec
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import InputError, RecipeError
from whenabouts.logic import load_rules, parse_rules
from whenabouts.mining import MinedTuple
from whenabouts.scales import DIMENSIONS, TYPICAL_TIMES, UNITS
from whenabouts.training.examples import Batch, Example, Pool, Targets, sized_batches
from whenabouts.training.network import Network
from whenabouts.training.recipe import read_recipe
from whenabouts.training.tasks.events import Narrative
from whenabouts.training.tasks.questions import Questions
from whenabouts.training.tasks.typical import CommonSense

PAPER = Path(__file__).parents[2] / "recipes/paper"
DURING = MinedTuple(
    "Ann paid during lunch.", (4, 8), "hierarchy", "during", connective=(9, 15), other=(16, 21)
)
LUNCH = MinedTuple("Bob had lunch.", (8, 13), "duration", "minute")


@pytest.fixture(scope="module")
def tokenizer(encoder):
    return Tokenizer(encoder / "tokenizer.json", 256)


def sleer(*changes):
    return CommonSense(read_recipe(PAPER / "sleer-roberta.toml", [f"options.{change}" for change in changes]))


def example(number, head, weights=(1,)):
    ones = np.ones((len(weights), 2))
    targets = Targets(np.zeros((len(weights), 1), int), ones, ones > 0, np.array(weights))
    return Example(np.array([number]), np.array([[0, 1]]), {head: targets})


def test_a_sum_over_groundings_grows_with_them_and_a_mean_does_not():
    rules = parse_rules("r 0.5: DUR(e, hour) -> FREQ(e, day)")
    probabilities = {"DUR": np.eye(9)[[2, 2, 2, 0]], "FREQ": np.eye(9)[[3, 4, 4, 4]]}
    assert rules.loss(probabilities) == pytest.approx(0.5 * 2 / 4)
    assert rules.loss(probabilities, reduction="sum") == pytest.approx(0.5 * 2)
    with pytest.raises(InputError, match="reduction"):
        rules.loss(probabilities, reduction="total")


@pytest.mark.parametrize(
    ("reduction", "expected"), [("sum", (0.8 + 2 * 0.1) / 2), ("mean", 0.8 + 0.1 * 2 / 3)]
)
def test_equation_8_sums_the_ground_rules_of_a_tuple(tokenizer, tmp_path, reduction, expected):
    (tmp_path / "r").write_text(
        "two 0.8: HRCHY(e1, e2, during) & DUR(e2, $u) -> DUR(e1, <= $u)\n"
        "one 0.1: DUR(e, >= hour) -> FREQ(e, century)\n"
    )
    task = sleer(f"rules={tmp_path / 'r'}", f"reduction={reduction}")
    batch = Batch.of([example for _, example in task.from_tuples([DURING, LUNCH], tokenizer)])
    logits = {head: 50 * torch.eye(len(labels))[[0, 0, 0]] for head, labels in DIMENSIONS.items()}
    logits["hierarchy"] = 50 * torch.eye(5)[[0]]
    logits["duration"] = 50 * torch.eye(9)[[UNITS.index(unit) for unit in ("year", "hour", "minute")]]
    assert float(task.loss(logits, batch, batch)) == pytest.approx(expected, abs=1e-5)


def test_hard_rules_carry_a_duration_from_one_sentence_into_another(tokenizer):
    def durations(task, **options):
        tuples = [DURING, LUNCH, LUNCH, MinedTuple("Eve had lunch.", (8, 13), "duration", "year")]
        made = task.from_tuples(tuples, tokenizer, **options)
        targets = [e.targets["duration"] for document, e in made if document == DURING.sentence]
        return [t.wanted[0].tolist() for t in targets if t.weights.any()]

    assert durations(sleer("logic=hard")) == [[0.5, 0.5, 0, 0, 0, 0, 0, 0, 0]]
    assert durations(sleer("logic=hard"), holds_out=lambda document: "had" in document) == []
    assert durations(sleer("logic=hard", "two_step=false")) == durations(sleer()) == []


def test_table_2_bars_a_monthly_event_from_a_season_however_long_it_lasts():
    labels = {
        "DUR": [UNITS.index("week")],
        "FREQ": [UNITS.index("month")],
        "TYP": [TYPICAL_TIMES.index("summer")],
    }
    assert sleer().rules.violations(labels).tolist() == [True]
    assert sleer("strict_season=false").rules.violations(labels).tolist() == [False]
    assert len(sleer().rules) == len(load_rules())
    assert sleer().rules.families == load_rules().families


def test_constraint_pairs_change_neither_the_steps_nor_their_questions():
    task = Questions(read_recipe(PAPER / "dong-torque.toml"))
    questions = [example(number, "answer") for number in range(30)]
    pairs = [example(number, "constraint") for number in range(30, 130)]

    def steps(examples):
        return [
            [int(e.ids[0]) for e in step] for step in sized_batches([Pool(examples, 1)], 12, task.items, 1, 0)
        ]

    without, both = steps(questions), steps(pairs + questions)
    assert list(map(len, without)) == [12, 12, 6]
    assert [[number for number in step if number < 30] for step in both] == without
    assert sorted(number for step in both for number in step) == list(range(130))
    with pytest.raises(RecipeError, match="batch_size"):
        steps(pairs)


def test_matres_is_batched_by_labelled_pairs():
    recipe = read_recipe(PAPER / "dong-matres.toml")
    windows = [example(number, "order", [1, 1, 0, 1, 1, 1]) for number in range(6)]
    steps = sized_batches([Pool(windows, 1)], recipe.training.batch_size, Narrative(recipe).items, 1, 0)
    assert list(map(len, steps)) == [2, 2, 2]


def test_dropout_acts_only_in_training_and_only_above_the_trunk(encoder, tokenizer):
    wanted = np.ones((1, 2), np.float32)
    targets = {"head": Targets(np.array([[0]]), wanted, wanted > 0, np.ones(1))}
    batch = Batch.of([Example(tokenizer.alone("Ann paid Bob.")[0].ids, np.array([[1, 2]]), targets)])
    heads = {"head": HeadSpec(kind="span", labels=("no", "yes"), width=0)}

    def is_steady(*rates):
        network = Network(encoder, 1, AdapterSpec(), heads, *rates).eval()
        trunk, logits = network.trunk(batch.examples), network(batch)["head"]
        assert torch.equal(network(batch)["head"], logits)
        assert torch.equal(network.train().trunk(batch.examples), trunk)
        return torch.equal(network(batch)["head"], logits)

    assert is_steady(0.0, 0.0)
    assert not is_steady(0.0, 0.5)
    assert not is_steady(0.5, 0.0)
