import numpy as np

from whenabouts.events.time_links import choose_ties, within_reach


def logits(*odds):
    return np.stack([np.zeros_like(odds, float), np.array(odds, float)], axis=-1)


def test_each_clause_keeps_its_own_time():
    assert choose_ties(logits([3, 3], [3, 3]), np.array([[0, 5, 0], [0, 0, 5]])) == [[0], [1]]


def test_an_event_without_a_time_shares_one_only_if_the_link_is_sure():
    assert choose_ties(logits([3, 0.1, 2]), np.array([[0, 0, 0, 5]])) == [[2, 0]]


def test_a_time_may_belong_to_no_event():
    assert choose_ties(logits([-1]), np.array([[4, 0]])) == [[]]
    assert choose_ties(logits([-1, -2], [-1, 0.5]), None) == [[], [1]]


def test_a_date_reaches_a_later_clause_only_from_the_front():
    assert within_reach("born in 1920 and grew", (8, 12), [(0, 4), (17, 21)], [0, 1]) == [0]
    assert within_reach("In 1990 met and wed", (3, 7), [(8, 11), (16, 19)], [0, 1]) == [0, 1]
    assert within_reach("met and wed in 1990", (15, 19), [(0, 3), (8, 11)], [1, 0]) == [1, 0]
