"""Putting the application on a port."""

import asyncio
import ipaddress
import socket
from collections.abc import Collection

import uvicorn
from fastapi import FastAPI

from whenabouts.errors import InputError

#: How long a stopping server with no work left waits for clients that are slow to send or to read.
GRACE_SECONDS = 2.0


def listen(host: str = "127.0.0.1", port: int = 8000) -> socket.socket:
    """An open socket; port 0 takes any free one. Opened first, it shows a busy port before a model loads."""
    if not host:
        # To the system, no address means all of them; here it is more likely an unset shell variable.
        raise InputError("The host is empty. Name an address, such as 127.0.0.1.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another host or port."
        ) from error
    # asyncio sets this only on sockets of its own making, and without it each reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """The URL of a listening socket."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def trusted_hosts(address: str, named: Collection[str] = ()) -> set[str] | None:
    """The `hosts` of `create_app` for a server that is bound to the IP `address`. None allows any."""
    if not named and not ipaddress.ip_address(address).is_loopback:
        return None
    return {"localhost", "127.0.0.1", "::1", address, *named}


class _Server(uvicorn.Server):
    """uvicorn waits for ever for a stalled client, and its own time limit would cancel accepted work too."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        cutting = asyncio.create_task(self._cut_off_stalled())
        try:
            await super().shutdown(sockets)
        finally:
            cutting.cancel()

    async def _cut_off_stalled(self) -> None:
        assert isinstance(self.config.app, FastAPI)
        queue, clock = self.config.app.state.queue, asyncio.get_running_loop().time
        last_busy = clock()
        while clock() - last_busy < GRACE_SECONDS:
            await asyncio.sleep(0.05)
            last_busy = clock() if queue.running else last_busy
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def make_server(app: FastAPI) -> uvicorn.Server:
    """`run(sockets=[listener])` serves until a signal comes, and then finishes the requests that it took."""
    return _Server(uvicorn.Config(app, log_level="warning", server_header=False, ws="none"))
