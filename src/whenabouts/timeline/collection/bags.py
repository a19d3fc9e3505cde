"""Bags of words as sparse matrices, and their cosines."""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

# The top bits of a term give way to the number of its kind, so one sorted array serves all kinds.
_SHIFT = 58
_MASK = (1 << _SHIFT) - 1


class Bags(NamedTuple):
    """Rows by terms, which are sorted. A row has a bag of each kind, of unit length or empty."""

    terms: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray
    #: [rows, kinds]: whether the bag has any term.
    filled: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[Mapping[int, float]]]) -> "Bags":
        bags = list(chain.from_iterable(rows))
        sizes = np.array(list(map(len, bags)))
        owners = np.repeat(np.arange(len(bags)), sizes)
        places, kinds = np.divmod(owners, len(rows[0]))
        keys = np.fromiter(chain.from_iterable(bags), np.int64)
        terms, columns = np.unique(kinds << _SHIFT | keys & _MASK, return_inverse=True)
        weights = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.float32)
        weights /= np.sqrt(np.bincount(owners, weights**2, len(bags)))[owners]
        filled = sizes.reshape(len(rows), -1) > 0
        return cls(terms, places.astype(np.int16), columns.astype(np.int32), weights, filled)


def cosines(a: Bags, b: Bags) -> np.ndarray:
    """[kinds, rows of a, rows of b]"""
    shared, *places = np.intersect1d(a.terms, b.terms, assume_unique=True, return_indices=True)
    left, right = map(_dense, (a, b), places)
    edges = shared.searchsorted(np.arange(a.filled.shape[1] + 1) << _SHIFT).tolist()
    return np.stack([left[low:high].T @ right[low:high] for low, high in pairwise(edges)])


def _dense(bags: Bags, shared: np.ndarray) -> np.ndarray:
    """[shared terms, rows]. The other terms fall into one more line, which is cut off."""
    lines = np.full(len(bags.terms), len(shared))
    lines[shared] = np.arange(len(shared))
    matrix = np.zeros((len(shared) + 1, len(bags.filled)), np.float32)
    matrix[lines[bags.columns], bags.rows] = bags.weights
    return matrix[:-1]
