"""Grouping mentions by average linkage over the pairs that were scored."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

# What a pair of members whose documents were never compared counts for, as a pair of different events.
_UNCOMPARED = 0.1


@dataclass(slots=True)
class _Cluster:
    members: list[int]
    #: How many of its members each profile has.
    profiles: Counter[int]
    #: For each other cluster, the summed probability of the pairs between the two.
    links: dict[int, float] = field(default_factory=lambda: defaultdict(float))


def cluster(
    groups: Sequence[Sequence[int]],
    links: Iterable[tuple[int, int, float]],
    profile_of: Mapping[int, int],
    compared: Set[tuple[int, int]],
    threshold: float,
    may_join: Callable[[Sequence[int], Sequence[int]], bool],
) -> list[list[int]]:
    """Merge `groups` of members, the likeliest first. `compared` has the pairs of profiles, the lower first.

    A pair of members without a link counts as 0. A member in no profile goes with its group, and has no say.
    """
    home = {member: at for at, group in enumerate(groups) for member in group}
    clusters = {
        at: _Cluster(list(group), Counter(profile_of[member] for member in group if member in profile_of))
        for at, group in enumerate(groups)
    }
    for left, right, probability in links:
        if (a := home[left]) != (b := home[right]):
            clusters[a].links[b] += probability
            clusters[b].links[a] += probability

    heap: list[tuple[float, int, int]] = []

    def offer(a: int, b: int) -> None:
        one, other = clusters[a], clusters[b]
        total, pairs = one.links[b], one.profiles.total() * other.profiles.total()
        if total < threshold * max(1, _UNCOMPARED * pairs):
            return
        seen = sum(
            m * n
            for p, m in one.profiles.items()
            for q, n in other.profiles.items()
            if p == q or (min(p, q), max(p, q)) in compared
        )
        if (mean := total / (seen + _UNCOMPARED * (pairs - seen))) >= threshold:
            heapq.heappush(heap, (-mean, a, b))

    for a, one in clusters.items():
        for b in one.links:
            if a < b:
                offer(a, b)
    name = len(groups)
    while heap:
        _, a, b = heapq.heappop(heap)
        if a in clusters and b in clusters and may_join(clusters[a].members, clusters[b].members):
            one, other = clusters.pop(a), clusters.pop(b)
            joined = clusters[name] = _Cluster(one.members + other.members, one.profiles + other.profiles)
            for old, links_of in ((a, one.links), (b, other.links)):
                for third in links_of.keys() - {a, b}:
                    joined.links[third] += clusters[third].links.pop(old)
            for third, total in joined.links.items():
                clusters[third].links[name] = total
                offer(name, third)
            name += 1
    return sorted(sorted(each.members) for each in clusters.values())
