import numpy as np
import pytest

from whenabouts.evaluation.metrics import bootstrap, f1, mean, order_counts, precision, recall
from whenabouts.evaluation.report import as_table, score


def test_vague_is_no_relation():
    counts = order_counts(
        ["before", "after", "vague", "vague", "equal"], ["before", "vague", "after", "vague", "after"]
    )
    assert counts.tolist() == [1, 3, 3]
    assert (precision(np.array([1, 2, 4])), recall(np.array([1, 2, 4]))) == (50, 25)
    assert f1(counts) == pytest.approx(100 / 3)
    assert f1(order_counts([], [])) == 0


def test_the_bootstrap_is_seeded_and_agrees_with_the_normal_interval():
    units = np.column_stack([np.random.default_rng(1).normal(size=400), np.ones(400)])
    centre, error = units[:, 0].mean(), units[:, 0].std() / 20
    assert bootstrap(units, mean) == bootstrap(units, mean)
    assert bootstrap(units, mean) == pytest.approx((centre - 1.96 * error, centre + 1.96 * error), abs=0.01)


def test_the_table_has_the_baseline_and_interval_beside_the_score():
    units = np.array([[1, 2, 2], [2, 4, 4]])
    assert as_table([score("F1", f1, units, ("guess", units * [0, 1, 1]))]).splitlines() == [
        "| measure | score | 95% interval | items | baseline    |",
        "|---------|-------|--------------|-------|-------------|",
        "| F1      | 50.0  | 50.0 to 50.0 | 6     | 0.0 (guess) |",
    ]
