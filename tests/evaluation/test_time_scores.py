import random

import pytest

from whenabouts.evaluation.time_scores import TimeCounts, count_times, time_scores
from whenabouts.results.doc import Time

GOLD = [(0, 6, "DATE", "2020"), (10, 20, "DATE", "2021"), (30, 40, "DURATION", "P1D"), (50, 55, "SET", "P1W")]


def test_each_measure_counts_what_it_should():
    predicted = [
        Time(id="t1", start=0, end=6, text="", type="DATE", value="2020"),
        (12, 20, "TIME", "2021"),
        (30, 40, "DURATION", "P2D"),
        (55, 60, "SET", "P1W"),
        (70, 75, "DATE", "2020"),
    ]
    assert count_times(predicted, GOLD) == TimeCounts(
        gold=4, predicted=5, strict=2, relaxed=3, type=2, value=2
    )


def test_one_expression_matches_only_one():
    assert count_times([(0, 20, "DATE", "2021")], GOLD[:2]) == TimeCounts(2, 1, 0, 1, 1, 0)
    assert count_times([(0, 2, "DATE", "2020"), (3, 6, "DATE", "2020")], GOLD[:1]) == TimeCounts(
        1, 2, 0, 1, 1, 1
    )


def test_scores_are_micro_averaged():
    scores = time_scores([TimeCounts(4, 5, 2, 3, 2, 2), TimeCounts(1, 0)])
    assert scores == pytest.approx({"strict_f1": 40, "relaxed_f1": 60, "type_f1": 40, "value_f1": 40})
    assert set(time_scores([]).values()) == {0}


def test_gold_in_any_order_scores_100():
    shuffled = random.Random(0).sample(GOLD, len(GOLD))
    assert set(time_scores([count_times(shuffled, GOLD)]).values()) == {100}
