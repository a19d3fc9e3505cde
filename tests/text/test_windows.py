from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from whenabouts.text.windows import cut_windows, pack

LENGTHS = st.lists(st.integers(1, 30), max_size=20)


def test_windows_overlap_by_one_sentence():
    assert cut_windows([4, 4, 4, 4, 4], 12) == [range(0, 3), range(2, 5)]
    assert cut_windows([50], 12) == [range(0, 1)]
    assert cut_windows([], 12) == []


@given(LENGTHS, st.integers(1, 60))
def test_all_neighbours_share_a_window(lengths, budget):
    windows = cut_windows(lengths, budget)
    assert {index for window in windows for index in window} == set(range(len(lengths)))
    assert [pair for window in windows for pair in pairwise(window)] == list(pairwise(range(len(lengths))))
    assert all(len(window) <= 2 or sum(lengths[i] for i in window) <= budget for window in windows)


@given(LENGTHS, st.integers(1, 60))
def test_packing_keeps_every_item_in_order_and_within_budget(lengths, budget):
    runs = list(pack(range(len(lengths)), lengths.__getitem__, budget))
    assert [index for run in runs for index in run] == list(range(len(lengths)))
    assert all(len(run) == 1 or 0 < sum(lengths[i] for i in run) <= budget for run in runs)
