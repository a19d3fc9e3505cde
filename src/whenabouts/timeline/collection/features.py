"""Which mentions of two profiles might be one event, and the features of each such pair.

Every feature is symmetric, so it does not matter which profile comes first.
"""

from typing import NamedTuple

import numpy as np

from whenabouts.timeline.collection.bags import cosines
from whenabouts.timeline.collection.profiles import BAGS, SCALE, Profile

# A pair is scored if its words are alike, or it is among a mention's few best by a rough similarity.
_ALIKE, _BEST, _ROUGHLY = 0.45, 3, 0.3
# The bags whose disagreement, where both mentions have one, tells two events apart.
_TELLING = [BAGS.index(name) for name in ("actor", "near_names", "names", "near_numbers", "numbers", "times")]
_KINDRED = [BAGS.index(name) for name in ("stems", "roots", "groups")]


class Pairs(NamedTuple):
    """The numbers of mentions in the collection, and [pairs, features]."""

    left: np.ndarray
    right: np.ndarray
    features: np.ndarray


def compare(a: Profile, b: Profile) -> Pairs:
    """The candidate pairs of two profiles, or of one with itself."""
    every = cosines(a.bags, b.bags)
    bags = dict(zip(BAGS, every, strict=True))
    vectors = a.vectors.astype(np.float32) @ b.vectors.astype(np.float32).swapaxes(1, 2) / SCALE**2
    mentions = vectors[3]
    is_kin = (bags["roots"] > 0) | (bags["groups"] > 0)
    agree = (a.dates[:, :1] < b.dates[:, 1]) & (b.dates[:, 0] < a.dates[:, 1:2])
    rough = 0.4 * np.maximum(mentions, 0.7 * is_kin) + 0.2 * (
        vectors[0] + vectors[2] + bags["title"] + agree / 2
    )
    if a is b:
        np.fill_diagonal(rough, 0)
    by_row, by_column = np.sort(rough, axis=1)[:, ::-1], np.sort(rough, axis=0)[::-1].T
    cut = np.minimum(by_row[:, :_BEST].min(axis=1)[:, None], by_column[:, :_BEST].min(axis=1))
    is_one_row = a.rows[:, None] == b.rows
    chosen = is_kin | is_one_row | (mentions > _ALIKE) | (rough >= np.maximum(cut, _ROUGHLY))
    i, j = np.nonzero(np.triu(chosen, 1) if a is b else chosen)

    behind = by_row[i, 0] - rough[i, j], by_column[j, 0] - rough[i, j]
    own, both = every[:, i, j], (a.bags.filled[i] & b.bags.filled[j]).T
    topics = [1.0] * 4 if a is b else [*cosines(a.topics, b.topics).ravel(), a.topic @ b.topic]
    apart = abs(a.day - b.day)
    whole = [a is b, *topics, np.isfinite(apart), np.nan_to_num(np.log1p(apart)) / 5]
    whole += sorted((a.length, b.length))
    columns = [
        *own,
        *(own[_KINDRED] > 0),
        *(both[_TELLING] & (own[_TELLING] == 0)),
        *vectors[:, i, j],
        is_one_row[i, j],
        rough[i, j],
        np.minimum(*behind),
        np.maximum(*behind),
        *_dates(a.dates[i], b.dates[j]),
    ]
    features = np.hstack(
        [
            np.array(columns, np.float32).T,
            np.minimum(a.traits[i], b.traits[j]),
            np.maximum(a.traits[i], b.traits[j]),
            np.tile(np.array(whole, np.float32), (len(i), 1)),
        ]
    )
    return Pairs(a.numbers[i], b.numbers[j], features)


def _dates(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    """How far the rows' dates agree. Comparisons with NaN are false, so an undated row gives zeros."""
    gap = np.maximum(a[:, 0] - b[:, 1], b[:, 0] - a[:, 1])
    agree, clash = gap < 0, gap >= 0
    coarser = np.maximum(a[:, 1] - a[:, 0], b[:, 1] - b[:, 0])
    sure, stated = np.minimum(a[:, 2], b[:, 2]), a[:, 3] * b[:, 3]
    days = np.where(clash, np.log1p(np.abs(gap)), 0) / 3
    return [
        np.isnan(a[:, 0]) & np.isnan(b[:, 0]),
        agree * sure,
        agree & (coarser <= 1),
        agree * stated,
        clash * sure,
        clash * stated,
        days * sure,
        days * stated,
    ]
