"""Categorical features, as the network takes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

#: The most values that a feature has, and the most features that an item has.
VALUES, FEATURES = 16, 32

_SIGNED = np.array([-24, -11, -6, -3, -2, -1, 0, 1, 2, 3, 4, 7, 12, 25])
_COUNTS = np.array([1, 2, 3, 5, 9, 17])


@dataclass(frozen=True)
class Pairs:
    """Pairs of vectors to score, grouped by `left`."""

    left: np.ndarray
    right: np.ndarray
    #: [pairs, features]
    codes: np.ndarray

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: slice | np.ndarray) -> "Pairs":
        return Pairs(self.left[chosen], self.right[chosen], self.codes[chosen])

    def of(self, left: int) -> slice:
        """Where the pairs of one left side lie."""
        return slice(*self.left.searchsorted([left, left + 1]).tolist())


def codes(columns: Sequence[ArrayLike] | np.ndarray) -> np.ndarray:
    """[items, features]: each value's row in an embedding table that the features share."""
    values = np.array(columns, dtype=np.int16).T
    assert values.shape[1] <= FEATURES and (not values.size or 0 <= values.min() <= values.max() < VALUES)
    return np.ascontiguousarray(values + VALUES * np.arange(values.shape[1], dtype=np.int16))


def signed(distances: ArrayLike) -> np.ndarray:
    """The bucket of a distance with a direction. Those near 0 have one each."""
    return _SIGNED.searchsorted(distances, side="right")


def counted(counts: ArrayLike) -> np.ndarray:
    return _COUNTS.searchsorted(counts, side="right")


def place_in(value: object, choices: Sequence[object]) -> int:
    """From 1; 0 for any other value."""
    return choices.index(value) + 1 if value in choices else 0


def numbered(values: Sequence[object]) -> np.ndarray:
    """A number for each value, so that arrays can compare them."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)


def flattened(candidates: Sequence[Sequence[int]], owners: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The two sides of the pairs of each owner with each of its candidates."""
    left = np.repeat(np.array(owners, dtype=np.int64), [len(each) for each in candidates])
    return left, np.array([other for each in candidates for other in each], dtype=np.int64)
