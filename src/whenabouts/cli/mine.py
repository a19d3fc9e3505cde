"""`whenabouts mine`."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from whenabouts.errors import InputError

_CAP = "[SOURCE:][DIMENSION=]N"


def mine(
    corpora: Annotated[
        list[Path], typer.Argument(help='Text, or JSON Lines with "text"; either may be gzipped.')
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The tuples file to write (JSON Lines). With --ray, a folder."),
    ],
    cap: Annotated[
        list[str] | None,
        typer.Option(metavar=_CAP, help="Most tuples of one label from one source. Repeatable."),
    ] = None,
    verb_cap: Annotated[
        list[str] | None, typer.Option(metavar=_CAP, help="The same, for one verb. Repeatable.")
    ] = None,
    max_words: Annotated[int, typer.Option(min=1, help="Skip and count longer sentences.")] = 40,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes. Default: one for each core.")] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Ray cluster at HOST:PORT, or auto.")
    ] = None,
    shard_size: Annotated[
        int | None, typer.Option(min=1, help="With --ray, the tuples in a shard. Default: 100,000.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="With --ray, go on with a run that was cut short.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the output. Without --ray, old tuples always are.")
    ] = False,
) -> None:
    """Mine (sentence, event, dimension, value) tuples from raw text, and print their counts as JSON."""
    if ray is None and (resume or shard_size):
        raise typer.BadParameter(f"{'--resume' if resume else '--shard-size'} needs --ray.")
    from whenabouts import mining

    try:
        caps, verb_caps = mining.Caps.parse(cap or ()), mining.Caps.parse(verb_cap or ())
    except InputError as error:
        raise typer.BadParameter(str(error)) from None

    def show(report: mining.MiningReport) -> None:
        counts = f"{report.sentences.total():,} sentences read, {report.tuples.total():,} tuples"
        print(counts, end="\r", file=sys.stderr)

    run: Callable[..., mining.MiningReport] = mining.mine
    if ray is not None:
        from whenabouts.integrations.ray_mining import SHARD_TUPLES, mine_on_ray

        size = shard_size or SHARD_TUPLES
        run = partial(mine_on_ray, address=ray, shard_size=size, resume=resume)
    with redirect_stdout(sys.stderr):  # Ray prints its news of dead workers.
        report = run(
            corpora,
            output,
            caps=caps,
            verb_caps=verb_caps,
            max_words=max_words,
            workers=workers,
            overwrite=overwrite,
            progress=show if sys.stderr.isatty() else None,
        )
    print(
        f"Wrote {report.tuples.total():,} tuples from {report.sentences.total():,} sentences.",
        file=sys.stderr,
    )
    print(json.dumps(report.to_dict(), indent=2))
