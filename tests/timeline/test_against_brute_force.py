"""Random documents and graphs, checked against transitive closure."""

import itertools
import math
import random

import pytest

from whenabouts.results.chains import label_by_rank
from whenabouts.timeline import graph as graph_module
from whenabouts.timeline.dating import CARRYING_PROBABILITY
from whenabouts.timeline.graph import StartGraph
from whenabouts.timeline.order import CHAINING_EQUAL

INF = math.inf


def closure(count, links):
    """For each pair with a path of (a, label, b) links: whether some such path has a strict step."""
    strict = {(node, node): False for node in range(count)}
    for a, label, b in links:
        for pair in {"before": [(a, b)], "after": [(b, a)], "equal": [(a, b), (b, a)]}[label]:
            strict[pair] = strict.get(pair, False) or label != "equal"
    for via, a, b in itertools.product(range(count), repeat=3):
        if (a, via) in strict and (via, b) in strict:
            strict[a, b] = strict.get((a, b), False) or strict[a, via] or strict[via, b]
    return strict


def by_dates(windows):
    pairs = itertools.permutations(range(len(windows)), 2)
    return [(a, "before", b) for a, b in pairs if windows[a][1] <= windows[b][0]]


def possible(count, links):
    strict = closure(count, links)
    return not any(strict[node, node] for node in range(count))


@pytest.mark.parametrize("gap", [16, 1 << 256])
def test_the_graph_accepts_exactly_the_possible_links(monkeypatch, gap):
    monkeypatch.setattr(graph_module, "_GAP", gap)  # A small gap makes the places run out.
    rng = random.Random(0)
    for _ in range(60):
        count = rng.randint(2, 10)
        lows = [rng.randrange(6) for _ in range(count)]
        windows = [rng.choice([(low, low + 2), (low, INF), (-INF, low), *[(-INF, INF)] * 6]) for low in lows]
        graph, links = StartGraph(windows), by_dates(windows)
        for _ in range(25):
            (a, b), label = rng.sample(range(count), 2), rng.choice(["before"] * 5 + ["equal"])
            accepted = (graph.add_before if label == "before" else graph.add_equal)(a, b)
            assert accepted == possible(count, [*links, (a, label, b)])
            links += [(a, label, b)] * accepted
            roots = graph.roots()
            assert all(roots.index(root) < roots.index(near) for root in roots for near in graph.later[root])


def random_case(rng):
    """Marked-up text, each event's window in years, and relations as (a, label, b, probability)."""
    parts, windows = [], []
    for _ in range(rng.randint(1, 8)):
        year, word = rng.randint(2021, 2027), rng.choice(["from", "by", "after", "", "", ""])
        parts.append(f"[x|{rng.choice(['finished', 'finished', 'ongoing', 'future', 'other'])}]")
        parts.append(f"{word} {{y|{year}}}." if word else ".")
        ends = {"from": (year, year + 1), "by": (-INF, year + 1), "after": (year + 1, INF), "": (-INF, INF)}
        windows.append(ends[word])
    relations = []
    for a, b in itertools.combinations(range(len(windows)), 2):
        if b - a <= 3 and rng.random() < 0.7:
            label = rng.choice(["before", "before", "after", "after", "equal", "vague"])
            relations.append((a, label, b, rng.uniform(CHAINING_EQUAL if label == "equal" else 0.7, 1)))
    return " ".join(parts), windows, relations


@pytest.mark.parametrize("seed", range(8))
def test_arrange_matches_a_greedy_closure(arranged, seed):
    rng = random.Random(seed)
    for _ in range(40):
        text, windows, relations = random_case(rng)
        count, date = len(windows), rng.choice([None, "2024-02-12"])
        doc = arranged(text, *(f"e{a + 1} {label} e{b + 1} {p}" for a, label, b, p in relations), date=date)
        dated, kept, sure = by_dates(windows), [], []
        for a, label, b, p in sorted(relations, key=lambda relation: -relation[3]):
            if label != "vague" and possible(count, [*dated, *kept, (a, label, b)]):
                kept.append((a, label, b))
                sure += [(a, label, b)] * (p >= CARRYING_PROBABILITY)
        strict, ranks = closure(count, dated + kept), [event.rank for event in doc.events]

        assert set(ranks) == set(range(1, max(ranks) + 1))
        for (a, label, b, _), final in zip(relations, doc.relations, strict=True):
            stays_vague = label == "vague" and not {(a, "before", b), (b, "before", a)} & set(dated)
            assert final.label == ("vague" if stays_vague else label_by_rank(ranks[a], ranks[b]))
            assert final.overruled == (None if final.label == label else label)

        for a, b in itertools.permutations(range(count), 2):
            found = doc.relation(doc.events[a], doc.events[b])
            expected = {(True, True): "equal", (True, False): "before", (False, True): "after"}
            assert found.label == expected.get(((a, b) in strict, (b, a) in strict), "vague")
            assert (found.label == "equal") == (ranks[a] == ranks[b])
            assert bool(found.chain) == (found.label != "vague")
            at = a
            for step in found.chain:
                source, target = int(step.source[1:]) - 1, int(step.target[1:]) - 1
                inverse = {"before": "after", "after": "before"}.get(step.label, "equal")
                evidence = dated if step.times else kept
                assert source == at
                assert (source, step.label, target) in evidence or (target, inverse, source) in evidence
                at = target
            if found.chain:
                assert (at, found.label) == (b, label_by_rank(ranks[a], ranks[b]))

        whens = [(event.when.earliest or "", event.when.latest or "9999") for event in doc.events]
        for a, b in itertools.product(range(count), repeat=2):
            assert ranks[a] > ranks[b] or whens[a][0] <= whens[b][1]
        if date is None:
            reach = closure(count, sure)
            for node, event in enumerate(doc.events):
                low = max(windows[a][0] for a, b in reach if b == node)
                high = min(windows[b][1] for a, b in reach if a == node)
                assert event.when.earliest == (f"{low}-01-01" if low > -INF else None)
                assert event.when.latest == (f"{high - 1}-12-31" if high < INF else None)
