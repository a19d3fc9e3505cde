"""`whenabouts chronology`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whenabouts import view
from whenabouts.cli import options
from whenabouts.cli.output import FORMAT_OPTION, All, Corrections, File, Output, Top
from whenabouts.errors import InputError
from whenabouts.outputs import check_output, check_suffix
from whenabouts.view.terminal import printable

if TYPE_CHECKING:
    from whenabouts.batch.collecting import Collector

Format = StrEnum("Format", view.CHRONOLOGY_FORMATS)  # type: ignore[misc]


def chronology(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Files, folders, records, or the output of batch; or -."),
    ],
    date: Annotated[
        str | None, typer.Option(help="The date of documents that have none: 2024-02-12.")
    ] = None,
    model: options.Model = "base",
    format: Annotated[Format | None, FORMAT_OPTION] = None,
    output: File = "-",
    all: All = False,
    top: Top = None,
    corrections: Corrections = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the rows as training labels (.jsonl).")
    ] = None,
    day_first: options.DayFirst = None,
    text_key: Annotated[str | None, typer.Option(help='The key or column of texts, if not "text".')] = None,
    date_key: Annotated[str | None, typer.Option(help='The key or column of dates, if not "date".')] = None,
    id_key: Annotated[str | None, typer.Option(help='The key or column of ids, if not "id".')] = None,
    cache: options.Cache = True,
    device: options.Device = "cpu",
) -> None:
    """Make one chronology of many documents: a row for each event, citing every source that tells it."""
    out = Output.checked(output, format, [*inputs, corrections], all=all, top=top)
    if labels:
        check_suffix(labels, [".jsonl"])
        check_output(labels, [*inputs, corrections])
        if labels.resolve() == Path(output).resolve():
            raise typer.BadParameter("--labels and --output name the same file.")
    from whenabouts.batch.inputs import Inputs
    from whenabouts.batch.records import Keys
    from whenabouts.timeline.corrections import read_corrections

    given = read_corrections(corrections) if corrections else None
    collector = open_collector(model, date, day_first, cache, device)
    keys = Keys(text=text_key, date=date_key, id=id_key)
    own = tuple(Path(each) for each in (corrections, labels, output) if each and each != "-")
    result = collector.chronology(Inputs(paths(inputs), keys, own), given)
    if not result.sources:
        raise InputError(f"There is no document in {', '.join(inputs)}.")
    out.write(result, Path(inputs[0]).resolve().name if len(inputs) == 1 and inputs != ["-"] else None, given)
    if labels:
        from whenabouts.corpora.corrected import write_labels

        write_labels(result, labels)
    if out.format in view.SHOWS_WARNINGS:
        for notice in result.warnings:
            if notice.kind == "unreadable" or notice.kind.startswith("correction"):
                print(f"Warning: {printable(notice.message)}", file=sys.stderr)
    if collector.skipped:
        raise typer.Exit(1)


def paths(inputs: list[str]) -> list[str | Path]:
    """On the command line nothing is a text."""
    return [each if each == "-" else Path(each) for each in inputs]


def open_collector(
    model: str, date: str | None, day_first: bool | None, cache: bool, device: str
) -> "Collector":
    from whenabouts import loading
    from whenabouts.batch.collecting import Collector
    from whenabouts.encoder.folder import open_model

    return Collector(
        lambda: loading.load(model, typical=False, day_first=day_first, device=device),
        lambda: open_model(model),
        day_first=day_first,
        date=date,
        cache=cache,
        progress=True,
        device=device,
    )
