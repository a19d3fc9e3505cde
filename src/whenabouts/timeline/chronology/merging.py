"""Event coreference: which mentions are of one event."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from whenabouts.timeline.chronology.features import Pairs

# Below this, one pair's log-odds would veto a merge that all the others want.
_FLOOR = -4.0


def cluster(
    events: int, pairs: Pairs, logits: np.ndarray, threshold: float, penalty: Callable[[int, int], float]
) -> list[list[int]]:
    """Average-link clustering, from the surest pair down. `penalty` is taken from a pair's log-odds."""
    # The sum and the number of the scored pairs between two clusters. Going through a cluster's mentions for
    # each pair would be quadratic in a text that repeats itself.
    links: defaultdict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
    likely = np.flatnonzero(logits > threshold)
    is_involved = np.zeros(events, dtype=bool)
    is_involved[pairs.left[likely]] = is_involved[pairs.right[likely]] = True
    needed = is_involved[pairs.left] & is_involved[pairs.right]
    for a, b, logit in zip(
        *(each[needed].tolist() for each in (pairs.left, pairs.right, logits)), strict=True
    ):
        links[a][b] = links[b][a] = max(logit - penalty(a, b), _FLOOR) if logit > _FLOOR else _FLOOR, 1
    clusters = {event: [event] for event in range(events)}
    owner = list(range(events))
    for pair in likely[np.argsort(-logits[likely], kind="stable")].tolist():
        small, large = sorted(
            (owner[pairs.left[pair]], owner[pairs.right[pair]]), key=lambda at: len(clusters[at])
        )
        if small == large or links[small][large][0] / links[small][large][1] <= threshold:
            continue
        for other, (total, count) in links.pop(small).items():
            del links[other][small]
            if other != large:
                own_total, own_count = links[large].get(other, (0.0, 0))
                links[large][other] = links[other][large] = own_total + total, own_count + count
        for event in clusters[small]:
            owner[event] = large
        clusters[large] += clusters.pop(small)
    return sorted(map(sorted, clusters.values()))
