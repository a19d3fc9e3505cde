"""Following an analysis from another thread, and stopping it between two passes through the encoder."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_request: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)
_listener: ContextVar[Callable[[float], None] | None] = ContextVar("progress", default=None)


class Cancelled(BaseException):
    """Nobody waits for the result. It is no Exception, so that no handler takes it for one text's failure."""


@contextmanager
def cancelled_by(request: threading.Event) -> Iterator[None]:
    """Within the block, `check_cancelled` raises once `request` is set."""
    token = _request.set(request)
    try:
        yield
    finally:
        _request.reset(token)


def check_cancelled() -> None:
    if (request := _request.get()) and request.is_set():
        raise Cancelled


@contextmanager
def progress_to(listener: Callable[[float], None]) -> Iterator[None]:
    """Within the block, `listener` is told what share of a text has been read."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_progress(share: float) -> None:
    if listener := _listener.get():
        listener(share)
