"""Analysing records in several processes, with the results in the order of the records."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from whenabouts.batch.analysis import Result, Settings
from whenabouts.batch.records import Record
from whenabouts.workers import in_order, pool, usable_cores

#: How many records may be under way, for each worker, behind a slow one.
AHEAD = 32

Analyse = Callable[[Iterable[Record]], Iterator[Result]]

#: In a worker process, the analysis with its model loaded.
_analysis: Callable[[Record], Result]


@contextmanager
def analysing(settings: Settings, workers: int) -> Iterator[Analyse]:
    """Load the model, here or in each of several processes, and yield a lazy map of records to results."""
    if workers == 1:
        yield partial(map, partial(settings.analyse, settings.load()))
        return
    threads = max(1, usable_cores() // workers)
    with pool(workers, threads, prepare=partial(_load, settings, threads), where=_place) as submit:
        yield lambda records: (
            result for _, result in in_order(submit, _analyse, records, AHEAD * workers, eager=True)
        )


def _load(settings: Settings, threads: int) -> None:
    global _analysis
    _analysis = partial(settings.analyse, settings.load(threads))


def _analyse(record: Record) -> Result:
    return _analysis(record)


def _place(record: Record) -> str:
    return f"at the record on line {record.line}"
