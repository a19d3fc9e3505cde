import random
from itertools import count, islice

import pytest

from whenabouts.batch import Record, Settings, workers
from whenabouts.errors import ModelError


class Echo:
    """A worker that gives a record's line for its result."""

    def __init__(self):
        self.pipe = self

    def send(self, record):
        self.line = record.line

    def receive(self):
        return self.line


def test_results_keep_their_order_and_reading_waits_for_a_slow_record(monkeypatch):
    draw, leads = random.Random(0), []

    def finish_one(busy):
        return [draw.choice([worker for worker in busy if worker.line % 300] or busy)]

    def endless():
        for line in count():
            leads.append(line - len(results))
            yield Record(line=line)

    monkeypatch.setattr(workers, "wait", finish_one)
    results = []
    for result in islice(workers._in_order([Echo(), Echo(), Echo()], endless()), 1000):
        results.append(result)
    assert results == list(range(1000))
    assert max(leads) == 3 * workers.AHEAD - 1


def test_a_worker_s_failure_to_load_keeps_its_message(tmp_path):
    with (
        pytest.raises(ModelError, match="not a model folder"),
        workers.analysing(Settings(model=tmp_path), 2),
    ):
        pass
