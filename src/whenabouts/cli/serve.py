"""`whenabouts serve`."""

import sys
from typing import Annotated

import typer

from whenabouts.cli import options


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    max_bytes: Annotated[int, typer.Option(min=1, help="The largest request; a larger gets 413.")] = 200_000,
    max_queue: Annotated[int, typer.Option(min=0, help="How many may wait; one more gets 503.")] = 16,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another host name to answer to, as behind a proxy. Repeatable."),
    ] = None,
    model: options.Model = "base",
    day_first: options.DayFirst = None,
    typical: options.Typical = True,
    rules: options.Rules = "sleer",
    threads: Annotated[int | None, typer.Option(min=1, help="Cores for the model. Default: all.")] = None,
    device: options.Device = "cpu",
) -> None:
    """Serve an HTTP API, and a page that makes a chronology of pasted text and dropped files."""
    from whenabouts.integrations import server
    from whenabouts.loading import load

    with server.listen(host, port) as listener:
        nlp = load(model, rules=rules, typical=typical, day_first=day_first, threads=threads, device=device)
        hosts = server.trusted_hosts(listener.getsockname()[0], allow_host or ())
        app = server.create_app(nlp, max_bytes=max_bytes, max_queue=max_queue, hosts=hosts)
        print(f"Serving on {server.address_of(listener)}  (Ctrl-C stops)", file=sys.stderr, flush=True)
        server.make_server(app).run(sockets=[listener])
