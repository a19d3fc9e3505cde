"""Scores of coreference. A clustering is given as each mention's cluster, with the mentions in one order."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

Clustering = Sequence[Hashable]


def pair_counts(gold: Clustering, predicted: Clustering, documents: Clustering) -> np.ndarray:
    """[right, predicted, gold] over the pairs of mentions in different documents."""

    def across(clusters: Iterable[Hashable]) -> int:
        listed = list(clusters)
        return _pairs(listed) - _pairs(zip(listed, documents, strict=True))

    return np.array([across(zip(gold, predicted, strict=True)), across(predicted), across(gold)])


def _pairs(clusters: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(clusters).values())


def conll_counts(gold: Clustering, predicted: Clustering) -> np.ndarray:
    """The numerators and denominators of recall and precision for MUC, B³ and CEAF-e; then the mentions."""
    shared, golds, ours = Counter(zip(gold, predicted, strict=True)), Counter(gold), Counter(predicted)
    count, links = len(gold), len(gold) - len(shared)
    cubed = [
        sum(size**2 / sizes[key[side]] for key, size in shared.items())
        for side, sizes in enumerate((golds, ours))
    ]
    aligned = _best_matching({(a, b): 2 * size / (golds[a] + ours[b]) for (a, b), size in shared.items()})
    muc = [links, count - len(golds), links, count - len(ours)]
    return np.array([*muc, cubed[0], count, cubed[1], count, aligned, len(golds), aligned, len(ours), count])


def conll_f1(counts: np.ndarray) -> float:
    """The mean F1 of the three measures, singletons included (Pradhan et al. 2014)."""
    recall, precision = (counts[:12:2] / np.maximum(counts[1:12:2], 1)).reshape(3, 2).T
    return 100 * float(np.mean(2 * recall * precision / np.maximum(recall + precision, 1e-9)))


def _best_matching(weights: dict[tuple[Hashable, Hashable], float]) -> float:
    """The weight of the best one-to-one matching, by each left node's best alternating path in turn."""
    edges = defaultdict(list)
    for (left, right), weight in weights.items():
        edges[left].append((right, weight))
    owners: dict[Hashable, Hashable] = {}
    for start in edges:
        # For each left node that the path displaces: the gain so far, and the matches that lead there.
        reached: dict[Hashable, tuple[float, dict[Hashable, Hashable]]] = {start: (0.0, {})}
        best, queue = reached[start], [start]
        for left in queue:
            gain, moves = reached[left]
            best = max(best, (gain, moves), key=lambda path: path[0])
            for right, weight in edges[left]:
                if right in moves:
                    continue
                if right not in owners:
                    best = max(best, (gain + weight, moves | {right: left}), key=lambda path: path[0])
                    continue
                owner = owners[right]
                further = gain + weight - weights[owner, right]
                if owner not in reached or further > reached[owner][0] + 1e-12:
                    reached[owner] = further, moves | {right: left}
                    queue.append(owner)
        owners |= best[1]
    return sum(weights[left, right] for right, left in owners.items())
