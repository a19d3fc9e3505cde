"""Scores, as functions of counts that add up over documents, and their bootstrap intervals."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

_RESAMPLES = 2_000


def set_counts(gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> np.ndarray:
    """[right, predicted, gold]"""
    gold, predicted = set(gold), set(predicted)
    return np.array([len(gold & predicted), len(predicted), len(gold)])


def order_counts(gold: Iterable[str], predicted: Iterable[str]) -> np.ndarray:
    """MATRES's counts: every pair is kept, and "vague" is no relation."""

    def stated(labels: Iterable[str]) -> Iterable[Hashable]:
        return (item for item in enumerate(labels) if item[1] != "vague")

    return set_counts(stated(gold), stated(predicted))


def precision(counts: np.ndarray) -> float:
    return 100 * float(counts[0] / max(counts[1], 1))


def recall(counts: np.ndarray) -> float:
    return 100 * float(counts[0] / max(counts[2], 1))


def f1(counts: np.ndarray) -> float:
    return 200 * float(counts[0] / max(counts[1] + counts[2], 1))


def mean(counts: np.ndarray) -> float:
    """From [sum, items]."""
    return float(counts[0] / max(counts[1], 1))


def percentage(counts: np.ndarray) -> float:
    """From [right, items]."""
    return 100 * mean(counts)


def bootstrap(
    units: Sequence[np.ndarray] | np.ndarray, score: Callable[[np.ndarray], float]
) -> tuple[float, float]:
    """A seeded 95% interval for `score` of the summed counts, resampling whole units such as documents."""
    counts = np.asarray(units)
    random = np.random.default_rng(0)
    scores = [
        score(counts[random.integers(len(counts), size=len(counts))].sum(axis=0)) for _ in range(_RESAMPLES)
    ]
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)


def paired_bootstrap(
    ours: np.ndarray, theirs: np.ndarray, score: Callable[[np.ndarray], float]
) -> tuple[float, float]:
    """The interval of our score less theirs, from the counts of two systems on the same units."""
    return bootstrap(np.stack([ours, theirs], axis=1), lambda both: score(both[0]) - score(both[1]))
