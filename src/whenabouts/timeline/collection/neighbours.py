"""Choosing which documents to compare: each with the few that share its rarer words and its dates."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from whenabouts.timeline.collection.profiles import Profile

_NEIGHBOURS = 12
# A profile is indexed under this many terms, and through each meets this many others on either side in time.
_TERMS, _REACH = 80, 40
# Writing in the same days raises a similarity by up to this share, which fades over about a month.
_TIMELY, _DAYS = 0.5, 30


def neighbours(profiles: Sequence[Profile]) -> list[tuple[int, int]]:
    """Pairs of profiles of different sources, in order. Their number grows as that of the profiles does."""
    if len(profiles) <= _NEIGHBOURS + 1:
        every = combinations(range(len(profiles)), 2)
        return [(a, b) for a, b in every if profiles[a].source != profiles[b].source]
    days, sources = np.array([each.day for each in profiles]), np.array([each.source for each in profiles])
    frequency = Counter(term for each in profiles for term in each.terms)
    postings: dict[int, list[tuple[int, float]]] = defaultdict(list)
    entries = defaultdict(list)
    for at in np.argsort(days, kind="stable").tolist():
        for term, weight in _keywords(profiles[at], frequency, len(profiles)):
            entries[at].append((term, weight, len(postings[term])))
            postings[term].append((at, weight))
    index = {term: np.array(listed) for term, listed in postings.items()}
    pairs: set[tuple[int, int]] = set()
    for at, own in entries.items():
        met = [
            index[term][max(0, place - _REACH) : place + _REACH + 1] * (1, weight)
            for term, weight, place in own
        ]
        found, products = np.concatenate(met).T
        others, places = np.unique(found.astype(np.int64), return_inverse=True)
        timely = np.nan_to_num(np.exp(-abs(days[others] - days[at]) / _DAYS))
        scores = np.bincount(places, products) * (1 + _TIMELY * timely)
        ranked = others[np.argsort(-scores, kind="stable")]
        best = ranked[sources[ranked] != sources[at]][:_NEIGHBOURS].tolist()
        pairs.update((min(at, other), max(at, other)) for other in best)
    return sorted(pairs)


def _keywords(profile: Profile, frequency: Counter[int], count: int) -> list[tuple[int, float]]:
    """The weightiest terms that another profile has too, by TF-IDF."""
    weights = {term: own * math.log(1 + count / frequency[term]) for term, own in profile.terms.items()}
    length = math.hypot(*weights.values())
    shared = ((term, weight / length) for term, weight in weights.items() if frequency[term] > 1)
    return heapq.nlargest(_TERMS, shared, key=lambda item: item[1])
