import math
import random
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from whenabouts.results.doc import When
from whenabouts.timeline.chronology.agreement import row_bounds
from whenabouts.timeline.chronology.features import Pairs
from whenabouts.timeline.chronology.merging import cluster
from whenabouts.timeline.chronology.ordering import order_rows
from whenabouts.timeline.chronology.titles import best_path

OPEN = (-math.inf, math.inf)


@pytest.mark.parametrize("seed", range(40))
def test_no_preference_puts_a_row_against_the_dates(seed):
    draw = random.Random(seed)
    starts = [draw.randrange(20) for _ in range(12)]
    bounds = [
        draw.choice([OPEN, (at, at + draw.randint(1, 6)), (at, math.inf), (-math.inf, at)]) for at in starts
    ]
    order = order_rows(bounds, [(a, b, draw.gauss(0, 9)) for a, b in combinations(range(12), 2)])
    assert sorted(order) == list(range(12))
    assert not any(bounds[later][1] <= bounds[earlier][0] for earlier, later in combinations(order, 2))


@pytest.mark.parametrize("seed", range(10))
def test_preferences_that_agree_are_all_met(seed):
    wanted = random.Random(seed).sample(range(9), 9)
    assert order_rows([OPEN] * 9, [(a, b, 1.0) for a, b in combinations(wanted, 2)]) == wanted


def test_the_weakest_link_of_a_cycle_gives_way():
    assert order_rows([OPEN] * 3, [(0, 1, 0.1), (1, 2, 1), (2, 0, 1)]) == [1, 2, 0]


def merged(logits, penalty=lambda a, b: 0):
    later, earlier = np.array(list(logits)).T
    return cluster(
        3, Pairs(later, earlier, np.zeros((len(later), 1))), np.array(list(logits.values())), 0, penalty
    )


def test_mentions_merge_by_their_mean_and_do_not_chain():
    assert merged({(1, 0): 3.0, (2, 0): -0.5, (2, 1): 2.0}) == [[0, 1, 2]]
    assert merged({(1, 0): 3.0, (2, 0): -3.0, (2, 1): 1.0}) == [[0, 1], [2]]


def test_dates_that_differ_part_all_but_the_surest_mentions():
    assert merged({(1, 0): 2.0, (2, 1): 5.0}, lambda a, b: 3) == [[0], [1, 2]]


@pytest.mark.parametrize("seed", range(30))
def test_the_title_is_the_best_of_all_that_hold_the_event(seed):
    logits, own = np.random.default_rng(seed).normal(size=(6, 5)), seed % 6

    def merit(path):
        edges = enumerate(pairwise([False, *path, False]))
        marks = [logits[at, 1] if now else logits[at - 1, 2] for at, (before, now) in edges if before != now]
        return logits[list(path), 0].sum() + sum(marks)

    paths = [path for path in product([False, True], repeat=6) if path[own]]
    assert tuple(best_path(logits, own)) == max(paths, key=merit)


def test_a_bound_that_the_date_goes_against_is_dropped():
    kept, against = When(None, "2020-12-31", ("date",)), When("2021-01-01", "2021-12-31", ("t2",))
    assert row_bounds("2020-05", [kept, against])[1] == [kept, When()]
