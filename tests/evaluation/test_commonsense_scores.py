import os
from pathlib import Path

import numpy as np
import pytest

from whenabouts.corpora.mctaco import ATTRIBUTES, Candidate, read_candidates
from whenabouts.evaluation.commonsense import circular_distance, distance_score, one_way_distance
from whenabouts.evaluation.commonsense_statements import frequency_unit, statement
from whenabouts.evaluation.transfer import question_counts
from whenabouts.scales import UNITS


def test_the_published_scorer_wraps_one_way():
    gold, chosen = np.array([11, 0, 3]), np.array([0, 11, 5])
    assert one_way_distance(gold, chosen, 12).tolist() == [1, 11, 2]
    assert circular_distance(gold, chosen, 12).tolist() == [1, 1, 2]


def test_a_distance_stands_beside_the_best_constant():
    found = distance_score("d", UNITS, np.array([0, 2, 8]), np.array([1, 2, 6]), np.array([0, 0, 1]))
    assert (found.value, found.items, found.low, found.high) == (1, 3, 0.5, 2)
    assert (found.baseline, found.baseline_name) == (8 / 3, "always hour")


@pytest.mark.parametrize(
    ("question", "text", "verb"),
    [
        ("How often does she wash the car?", "She washes the car.", "washes"),
        ("How often does Ann's father usually fly ?", "Ann's father usually flies.", "flies"),
        ("How often do the club members plant trees?", "The club members plant trees.", "plant"),
        ("How many times a day did Bob Lee pray?", "Bob Lee did pray.", "pray"),
        ("How often are the painted doors cleaned?", "The painted doors are cleaned.", "cleaned"),
        ("How often has it been sold?", "It has been sold.", "sold"),
    ],
)
def test_a_question_becomes_a_statement(question, text, verb):
    found, span = statement(question)
    assert (found, found[slice(*span)]) == (text, verb)


@pytest.mark.parametrize(
    "question", ["How often are the games?", "How many cats has she?", "How often do ?", ""]
)
def test_an_unclear_question_is_left_out(question):
    assert statement(question) is None


@pytest.mark.parametrize(
    ("question", "answer", "unit"),
    [
        ("How often does he run?", "four times a year", "month"),
        ("How often does he run?", "he runs daily.", "day"),
        ("How many times a week does he run?", "5", "day"),
        ("How many times a week does he run?", "once", "week"),
        ("How often does he run?", "once", None),
        ("How often does he run?", "rarely", None),
    ],
)
def test_an_answer_becomes_a_unit(question, answer, unit):
    assert frequency_unit(question, answer) == unit


def test_mctaco_is_scored_by_question():
    gold = {"a": [True, True, False], "b": [False, False], "c": [False]}
    candidates = [Candidate("S", q, "", label, "Frequency") for q, labels in gold.items() for label in labels]
    counts = question_counts(candidates, np.array([True, False, False, False, False, True]))
    assert counts["EM"][:, 0].tolist() == [0, 1, 0]
    assert counts["F1"][:, 0].tolist() == [2 / 3, 1, 0]


@pytest.mark.skipif(not os.environ.get("WHENABOUTS_DATA"), reason="needs MC-TACO in WHENABOUTS_DATA")
def test_the_scorer_gives_the_authors_predictions_their_published_score():
    data = Path(os.environ["WHENABOUTS_DATA"])
    candidates = read_candidates(data, "test")
    said = np.array((data / "mctaco/roberta.output.txt").read_text().split()) == "yes"
    three = [index for index, candidate in enumerate(candidates) if candidate.category in ATTRIBUTES]
    for kept, expected in ((list(range(len(said))), [43.6, 72.3]), (three, [43.3, 70.8])):
        counts = question_counts([candidates[index] for index in kept], said[kept])
        assert [round(100 * counts[name][:, 0].mean(), 1) for name in ("EM", "F1")] == expected
