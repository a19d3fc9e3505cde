import operator
import os
from concurrent.futures import Future
from itertools import count, islice

import pytest

from whenabouts.errors import WhenaboutsError
from whenabouts.workers import in_order, pool, run_here


class Slow(Future):
    """Is not done until it is waited for."""

    def __init__(self, function, job):
        super().__init__()
        self.result = lambda: function(job)


@pytest.mark.parametrize(
    ("submit", "eager", "lead"), [(run_here, False, 5), (run_here, True, 1), (Slow, True, 5)]
)
def test_results_keep_their_order_and_jobs_are_drawn_only_so_far_ahead(submit, eager, lead):
    jobs = count()
    assert list(islice(in_order(submit, operator.neg, jobs, 5, eager=eager), 20)) == [
        (n, -n) for n in range(20)
    ]
    assert next(jobs) == 19 + lead


def test_a_pool_gives_results_in_order_and_names_the_job_that_killed_a_worker():
    with pool(2, threads=1, where=lambda job: f"at job {job}") as submit:
        assert list(in_order(submit, operator.neg, range(50), 8)) == [(n, -n) for n in range(50)]
        with pytest.raises(WhenaboutsError, match=r"died \(exit code 7\) at job 7"):
            submit(os._exit, 7).result()
