"""`whenabouts mine`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from whenabouts.errors import InputError

_CAP = "[SOURCE:][DIMENSION=]N"


def mine(
    corpora: Annotated[
        list[Path], typer.Argument(help='Text, or JSON Lines with "text"; either may be gzipped.')
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The tuples file to write (JSON Lines).")],
    cap: Annotated[
        list[str] | None,
        typer.Option(metavar=_CAP, help="Most tuples of one label from one source. Repeatable."),
    ] = None,
    verb_cap: Annotated[
        list[str] | None, typer.Option(metavar=_CAP, help="The same, for one verb. Repeatable.")
    ] = None,
    max_words: Annotated[int, typer.Option(min=1, help="Skip and count longer sentences.")] = 40,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes. Default: one for each core.")] = None,
) -> None:
    """Mine (sentence, event, dimension, value) tuples from raw text, and print their counts as JSON."""
    from whenabouts import mining

    try:
        caps, verb_caps = mining.Caps.parse(cap or ()), mining.Caps.parse(verb_cap or ())
    except InputError as error:
        raise typer.BadParameter(str(error)) from None

    def show(report: mining.MiningReport) -> None:
        counts = f"{report.sentences.total():,} sentences read, {report.tuples.total():,} tuples"
        print(counts, end="\r", file=sys.stderr)

    report = mining.mine(
        corpora,
        output,
        caps=caps,
        verb_caps=verb_caps,
        max_words=max_words,
        workers=workers,
        progress=show if sys.stderr.isatty() else None,
    )
    print(
        f"Wrote {report.tuples.total():,} tuples from {report.sentences.total():,} sentences.",
        file=sys.stderr,
    )
    print(json.dumps(report.to_dict(), indent=2))
