from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from whenabouts.encoder import heads
from whenabouts.encoder.folder import HeadSpec


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("count", [0, 1, 40])
def test_a_span_has_the_mean_of_its_tokens(count):
    draw = np.random.default_rng(count)
    states = draw.standard_normal((30, 8), np.float32)
    before, firsts = states.copy(), draw.integers(0, 26, count)
    rows = np.column_stack([firsts, firsts + draw.integers(1, 5, count)])
    means = np.reshape([states[first:stop].mean(axis=0) for first, stop in rows], (count, 8))
    np.testing.assert_allclose(heads.span_vectors(states, rows), means, atol=1e-6)
    assert (states == before).all()


def test_an_array_is_rounded_as_each_of_its_numbers_would_be():
    numbers = np.random.default_rng(0).random(5000, np.float32)
    ties = (np.arange(5000, dtype=np.float32) + 0.5) / 10_000
    for array in (numbers, ties):
        assert heads.all_rounded(array) == [heads.rounded(number) for number in array]


def test_a_choice_is_the_given_label_or_else_the_likeliest():
    probabilities = np.array([[0.25, 0.75], [0.87504, 0.12496]], np.float32)
    assert [choice.label for choice in heads.choices("ab", probabilities)] == ["b", "a"]
    _, given = heads.choices("ab", probabilities, np.array([1, 1]))
    assert (given.label, given.probabilities) == ("b", {"a": 0.875, "b": 0.125})


def test_heads_use_one_blas_thread_and_leave_the_callers_number_as_it_was():
    seen = set()

    class Watched(np.ndarray):
        def __matmul__(self, other):
            seen.update(pool["num_threads"] for pool in heads._blas().info())
            return np.asarray(self) @ other

    weights = {"heads.h.output.weight": np.eye(2, 3), "heads.h.output.bias": np.ones(2)}
    linear = heads.Heads({"h": HeadSpec(kind="span", labels=("a", "b"), width=0)}, weights)
    vectors = np.array([[1.0, 2.0, 3.0]]).view(Watched)
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        linear.spans("h", vectors)
        assert blas_threads() == before
    before = blas_threads()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: linear.spans("h", vectors).tolist(), range(200)))
    assert blas_threads() == before
    assert results == [[[2, 3]]] * 200 and seen <= {1}
