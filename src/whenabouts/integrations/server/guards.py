"""What a request must pass before the model sees it: its host, its size, and a place in the queue."""

import asyncio
import json
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import TypeVar

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whenabouts.cancellation import Cancelled, cancelled_by

_T = TypeVar("_T")
#: How many times `max_bytes` an upload may be, since a file is mostly fonts, images and markup.
UPLOAD_FACTOR = 50
#: The same for the page's routes, which carry the results of many files.
PAGE_FACTOR, PAGE_PREFIX = 250, "/page"


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """Every error has this one shape."""
    return Response(json.dumps({"error": message}), status, headers, "application/json")


class Gate:
    """Middleware that refuses a foreign host name, a body that is too large, and one that is not JSON."""

    def __init__(self, app: ASGIApp, *, max_bytes: int, hosts: Collection[str] | None) -> None:
        self._app, self._max_bytes = app, max_bytes
        self._hosts = None if hosts is None else {host.lower().strip("[]") for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_host(headers.get("host", ""))
            allowed = self._max_bytes * _factor(scope["path"])
            body = await self._read(headers, receive, allowed)
            if body:
                _check_type(headers.get("content-type", ""))
        except HTTPException as error:
            return await refusal(error.status_code, error.detail)(scope, receive, send)
        if body is None:
            return None
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    def _check_host(self, header: str) -> None:
        # A web page can reach a loopback server by pointing its own domain name at 127.0.0.1.
        host = header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]
        if self._hosts is not None and host.lower() not in self._hosts:
            raise HTTPException(400, f"This server does not answer to {host!r}. Allow it with --allow-host.")

    async def _read(self, headers: Headers, receive: Receive, allowed: int) -> bytes | None:
        """The body, or None if the client left. A chunked one states no length, so its bytes are counted."""
        stated, body = headers.get("content-length", ""), bytearray()
        _check_size(int(stated) if stated.isdecimal() else 0, allowed)
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            _check_size(len(body), allowed)
            if not message.get("more_body"):
                return bytes(body)
        return None


def _factor(path: str) -> int:
    if path.rpartition("/")[0].endswith(PAGE_PREFIX):
        return PAGE_FACTOR
    return UPLOAD_FACTOR if path.endswith("/upload") else 1


def check_text(text: str, name: str, max_bytes: int) -> None:
    """A file may be large, but the model's work is bounded as it is for any other request."""
    if len(text) > max_bytes:
        raise HTTPException(
            413,
            f"{name} has more than {max_bytes:,} characters of text. "
            "Send it in parts, or start the server with a higher --max-bytes.",
        )


def _check_size(size: int, allowed: int) -> None:
    if size > allowed:
        raise HTTPException(
            413,
            f"The request is larger than {allowed:,} bytes. "
            "Send the text in parts, or start the server with a higher --max-bytes.",
        )


def _check_type(header: str) -> None:
    # A browser lets any site post a form here, but not JSON.
    if header.partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")


class WorkQueue:
    """Runs jobs one at a time, in order, off the event loop. One job already uses every core."""

    def __init__(self, size: int) -> None:
        #: How many jobs may wait behind the one that runs.
        self.size = size
        # Only the event loop's thread touches these.
        self._taken = 0
        self._turn = asyncio.Lock()

    @property
    def running(self) -> int:
        return min(self._taken, 1)

    @property
    def waiting(self) -> int:
        return self._taken - self.running

    async def run(self, request: Request, job: Callable[[], _T]) -> _T:
        """The job's result once its turn has come, or 503 at once if there is no place for it.

        The request's body must have been read. If its client leaves, the place is freed and the job stopped.
        """
        if self._taken > self.size:
            raise HTTPException(
                503, "The server is busy, and its queue is full. Try again shortly.", {"Retry-After": "1"}
            )
        left, waiting = threading.Event(), anyio.CancelScope()

        async def watch() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            left.set()
            waiting.cancel()

        self._taken += 1
        watcher = asyncio.create_task(watch())
        try:
            # A cancel scope waits for a thread that has begun, so two jobs never run at once.
            with waiting, suppress(Cancelled), cancelled_by(left):
                async with self._turn:
                    return await run_in_threadpool(job)
            raise HTTPException(499, "The client left before its reply.")
        finally:
            watcher.cancel()
            self._taken -= 1
