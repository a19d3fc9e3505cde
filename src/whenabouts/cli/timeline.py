"""`whenabouts timeline`."""

import shutil
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from whenabouts import view
from whenabouts.cli import options
from whenabouts.files import write_text
from whenabouts.outputs import check_output
from whenabouts.results.doc import Doc
from whenabouts.view.terminal import printable

Format = StrEnum("Format", view.FORMATS)  # type: ignore[misc]


def timeline(
    file: Annotated[str | None, typer.Argument(metavar="FILE", help=options.FILE_HELP)] = None,
    text: Annotated[str | None, typer.Option(help="The text itself, in place of FILE.")] = None,
    date: options.Date = None,
    model: options.Model = "base",
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="Default: what the suffix of OUT suggests, or table."),
    ] = None,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="OUT", help="The file to write, or - for standard output."),
    ] = "-",
    day_first: options.DayFirst = None,
    typical: options.Typical = True,
    rules: options.Rules = "sleer",
    device: options.Device = "cpu",
) -> None:
    """List the events of a text in the order in which they happen, with their dates and durations."""
    if (file is None) == (text is None):
        raise typer.BadParameter("Give exactly one of FILE (or - for standard input) and --text.")
    from whenabouts.loading import load
    from whenabouts.timex import parse_reference

    # Whatever can be wrong with the request shows before the model is loaded.
    parse_reference(date)
    source = None if file in (None, "-") else Path(str(file))
    check_output(output, [file, rules])
    content = text if text is not None else options.read_input(str(file))
    doc = load(model, rules=rules, typical=typical, day_first=day_first, device=device)(content, date=date)

    chosen, title = format or view.format_of(output), printable(source.name) if source else None
    if output != "-":
        write_text(Path(output), view.render(doc, chosen, title=title))
    elif sys.stdout.isatty():
        _show(doc, chosen, title)
    else:
        sys.stdout.write(view.render(doc, chosen, title=title))
    sys.stdout.flush()
    if chosen not in view.SHOWS_WARNINGS:
        for notice in doc.warnings:
            print(f"Warning: {printable(notice.message)}", file=sys.stderr)


def _show(doc: Doc, format: str, title: str | None) -> None:
    """On a terminal the table is fitted and coloured, and no format passes on the text's control codes."""
    if format == "table":
        from rich.console import Console

        from whenabouts.view.table import render_table

        console = Console()
        colour = not (console.is_dumb_terminal or console.no_color or console.legacy_windows)
        shown = render_table(doc, width=shutil.get_terminal_size().columns, colour=colour)
    else:
        shown = printable(view.render(doc, format, title=title).replace("\r\n", "\n"))
    encoding = sys.stdout.encoding
    sys.stdout.write(shown.encode(encoding, "replace").decode(encoding))
