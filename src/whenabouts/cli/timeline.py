"""`whenabouts timeline`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from whenabouts import view
from whenabouts.cli import options
from whenabouts.cli.output import FORMAT_OPTION, All, Corrections, File, Output, Top
from whenabouts.results.chronology import Chronology
from whenabouts.view.terminal import printable

_FORMATS = (*view.FORMATS, *view.BINARY_FORMATS)
Format = StrEnum("Format", _FORMATS)  # type: ignore[misc]


def timeline(
    file: Annotated[str | None, typer.Argument(metavar="FILE", help=options.FILE_HELP)] = None,
    text: Annotated[str | None, typer.Option(help="The text itself, in place of FILE.")] = None,
    date: options.Date = None,
    model: options.Model = "base",
    format: Annotated[Format | None, FORMAT_OPTION] = None,
    output: File = "-",
    all: All = False,
    top: Top = None,
    corrections: Corrections = None,
    chronology: Annotated[
        bool, typer.Option("--chronology", help="In CSV and JSON, give the chronology with its citations.")
    ] = False,
    day_first: options.DayFirst = None,
    typical: Annotated[
        bool | None,
        typer.Option(
            help="Whether to say what is typical of each event; it takes longer. "
            "Default: only in the JSON and the CSV of events."
        ),
    ] = None,
    rules: options.Rules = "sleer",
    device: options.Device = "cpu",
) -> None:
    """List the key events of a text in the order in which they happen, with their dates."""
    if (file is None) == (text is None):
        raise typer.BadParameter("Give exactly one of FILE (or - for standard input) and --text.")
    # Whatever can be wrong with the request shows before the model is loaded.
    out = Output.checked(output, format, [file, rules, corrections], all=all, top=top, formats=_FORMATS)
    if out.format in ("timeml", "tieval") and (top or chronology):
        raise typer.BadParameter("TimeML marks every event of the text: it takes no --top or --chronology.")
    from whenabouts.loading import load
    from whenabouts.timex import parse_reference

    parse_reference(date)
    given = None
    if corrections:
        from whenabouts.timeline.corrections import correct_doc, read_corrections

        given = read_corrections(corrections)
    title = None if file in (None, "-") else printable(Path(str(file)).name)
    as_rows = {"json": chronology, "csv": chronology or all or top or given}.get(out.format)
    if typical is None:
        typical = out.format in ("json", "csv") and not as_rows
    content = text if text is not None else options.read_input(str(file))
    doc = load(model, rules=rules, typical=typical, day_first=day_first, device=device)(content, date=date)
    if given:
        doc = correct_doc(doc, given, title)
    out.write(Chronology.of(doc, title) if as_rows else doc, title, given)
