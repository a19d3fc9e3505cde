"""Stopping an analysis from another thread, between two passes through the encoder."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_request: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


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
