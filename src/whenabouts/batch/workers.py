"""Analysing records in several processes, with the results in the order of the records.

Each worker has a pipe of its own, where the standard pools share a queue. So a worker that dies is known by
its record, and workers whose parent was killed see the pipe close and end.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from whenabouts.batch.analysis import Result, Settings
from whenabouts.batch.records import Record
from whenabouts.errors import WhenaboutsError

#: How many results may wait, for each worker, behind a slow record.
AHEAD = 32

Analyse = Callable[[Iterable[Record]], Iterator[Result]]


@contextmanager
def analysing(settings: Settings, workers: int) -> Iterator[Analyse]:
    """Load the model, here or in each of several processes, and yield a lazy map of records to results."""
    if workers == 1:
        yield partial(map, partial(settings.analyse, settings.load()))
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = max(1, cores // workers)
    crew: list[_Worker] = []
    try:
        with _inherited(threads):
            for _ in range(workers):
                crew.append(_Worker.start(settings, threads))
        for worker in crew:
            worker.receive()
        yield partial(_in_order, crew)
    finally:
        for worker in crew:
            worker.process.kill()
        for worker in crew:
            worker.process.join()
            worker.pipe.close()


@contextmanager
def _inherited(threads: int) -> Iterator[None]:
    """What a worker needs before its first import: fewer BLAS threads, and Ctrl-C left to its parent."""
    added = [name for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS") if name not in os.environ]
    os.environ.update(dict.fromkeys(added, str(threads)))
    in_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main else None
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
        for name in added:
            del os.environ[name]


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    #: The line of the last record that it was given.
    line: int | None = None

    @classmethod
    def start(cls, settings: Settings, threads: int) -> "_Worker":
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, settings, threads), daemon=True)
        with theirs:
            process.start()
        return cls(process, ours)

    def send(self, record: Record) -> None:
        self.line = record.line
        with suppress(ConnectionError):  # `receive` reports the death.
            self.pipe.send(record)

    def receive(self) -> Any:
        try:
            reply = self.pipe.recv()
        except (EOFError, OSError):
            raise WhenaboutsError(self._obituary()) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _obituary(self) -> str:
        self.process.join(5)
        code = self.process.exitcode or 0
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        when = "while loading the model" if self.line is None else f"at the record on line {self.line}"
        return f"A worker process died ({how}) {when}. If memory ran out, use fewer --workers."


def _serve(pipe: Connection, settings: Settings, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        try:
            nlp = settings.load(threads)
            pipe.send(None)
            while True:
                pipe.send(settings.analyse(nlp, pipe.recv()))
        except (WhenaboutsError, OSError) as error:
            pipe.send(error)


def _in_order(crew: list[_Worker], records: Iterable[Record]) -> Iterator[Result]:
    """A worker has one record at a time, so neither end of a pipe can block on writing to the other."""
    pending, idle = iter(records), list(crew)
    busy: dict[Any, tuple[_Worker, int]] = {}
    ready: dict[int, Result] = {}
    sent = given = 0
    while True:
        while idle and sent - given < AHEAD * len(crew) and (record := next(pending, None)):
            worker = idle.pop()
            worker.send(record)
            busy[worker.pipe] = worker, sent
            sent += 1
        if given in ready:
            yield ready.pop(given)
            given += 1
        elif busy:
            for pipe in wait(list(busy)):
                worker, place = busy.pop(pipe)
                ready[place] = worker.receive()
                idle.append(worker)
        else:
            return
