import numpy as np

from whenabouts.model.ties import choose_ties


def anchors(*odds):
    return np.stack([np.zeros_like(odds, float), np.array(odds, float)], axis=-1)


def test_each_clause_keeps_its_own_time():
    assert choose_ties(anchors([3, 3], [3, 3]), np.array([[0, 5, 0], [0, 0, 5]])) == [[0], [1]]


def test_an_event_without_a_time_shares_one_only_if_the_link_is_sure():
    assert choose_ties(anchors([3, 0.1, 2]), np.array([[0, 0, 0, 5]])) == [[2, 0]]


def test_a_time_may_belong_to_no_event():
    assert choose_ties(anchors([-1]), np.array([[4, 0]])) == [[]]
    assert choose_ties(anchors([-1, -2], [-1, 0.5]), None) == [[], [1]]
