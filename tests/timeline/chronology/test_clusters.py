from itertools import combinations
from statistics import mean

import numpy as np
import pytest

from whenabouts.timeline.chronology.features import Pairs
from whenabouts.timeline.chronology.merging import cluster


@pytest.mark.parametrize("seed", range(20))
def test_the_running_sums_give_the_clusters_of_averaging_afresh(seed):
    draw = np.random.default_rng(seed)
    scores = {pair: draw.uniform(-3, 3) for pair in combinations(range(14), 2) if draw.random() < 0.5}
    clusters = [{event} for event in range(14)]
    for pair in sorted((pair for pair in scores if scores[pair] > 0), key=scores.get, reverse=True):
        one, other = (next(each for each in clusters if event in each) for event in pair)
        between = [score for ends, score in scores.items() if one & {*ends} and other & {*ends}]
        if one is not other and mean(between) > 0.25:
            clusters.remove(other)
            one |= other
    right, left = np.array(list(scores)).T
    pairs, logits = Pairs(left, right, np.empty((len(left), 0))), np.array(list(scores.values()))
    assert cluster(14, pairs, logits, 0, lambda a, b: 0.25) == sorted(map(sorted, clusters))
