"""A pool of worker processes, with results in the order of their jobs. `batch` and `mine` both use it.

Each worker has a pipe of its own, where the standard pools share a queue. So a worker that dies is known by
its job, and workers whose parent was killed see the pipe close and end.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from whenabouts.errors import WhenaboutsError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
#: Starts `function(job)`.
Submit = Callable[[Callable[[Any], Any], Any], Future[Any]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_here(function: Callable[[_Job], _Result], job: _Job) -> Future[_Result]:
    """A `Submit` that needs no pool."""
    future: Future[_Result] = Future()
    future.set_result(function(job))
    return future


def in_order(
    submit: Submit,
    function: Callable[[_Job], _Result],
    jobs: Iterable[_Job],
    ahead: int,
    *,
    eager: bool = False,
) -> Iterator[tuple[_Job, _Result]]:
    """Each job with its result. `ahead` jobs are kept under way; `eager` gives a result once it is done."""
    running: deque[tuple[_Job, Future[_Result]]] = deque()
    for job in jobs:
        running.append((job, submit(function, job)))
        while len(running) == ahead or (eager and running and running[0][1].done()):
            oldest, future = running.popleft()
            yield oldest, future.result()
    yield from ((job, future.result()) for job, future in running)


@contextmanager
def pool(
    workers: int,
    threads: int,
    *,
    prepare: Callable[[], object] = object,
    where: Callable[[Any], str] = lambda job: "at its work",
) -> Iterator[Submit]:
    """Start processes of `threads` cores, and call `prepare` in each. `where` names a job that kills one."""
    crew: list[_Worker] = []
    idle: SimpleQueue[_Worker] = SimpleQueue()
    waiters = ThreadPoolExecutor(workers)

    def call(function: Callable[[Any], Any], job: Any) -> Any:
        worker = idle.get()
        try:
            return worker.call(function, job, where(job))
        finally:
            idle.put(worker)

    try:
        with _inherited(threads):
            crew.extend(_Worker(prepare) for _ in range(workers))
        for worker in crew:
            worker.receive("while starting")
            idle.put(worker)
        yield lambda function, job: waiters.submit(call, function, job)
    finally:
        for worker in crew:
            worker.process.kill()
        waiters.shutdown(cancel_futures=True)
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


class _Worker:
    """It has one job at a time, so neither end of its pipe can block on writing to the other."""

    def __init__(self, prepare: Callable[[], object]) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, prepare), daemon=True)
        with theirs:
            self.process.start()

    def call(self, function: Callable[[Any], Any], job: Any, where: str) -> Any:
        with suppress(ConnectionError):  # `receive` reports the death.
            self.pipe.send((function, job))
        return self.receive(where)

    def receive(self, where: str) -> Any:
        try:
            reply = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(5)
            code = self.process.exitcode or 0
            how = f"signal {-code}" if code < 0 else f"exit code {code}"
            raise WhenaboutsError(
                f"A worker process died ({how}) {where}. If memory ran out, use fewer --workers."
            ) from None
        if isinstance(reply, Exception):
            raise reply
        return reply


def _serve(pipe: Connection, prepare: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        pipe.send(_outcome(prepare))
        while True:
            pipe.send(_outcome(*pipe.recv()))


def _outcome(function: Callable[..., object], *arguments: object) -> object:
    try:
        return function(*arguments)
    except (WhenaboutsError, OSError) as error:
        return error
