"""The options and the writing that `timeline` and `chronology` share."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whenabouts import view
from whenabouts.errors import InputError
from whenabouts.files import atomic_file
from whenabouts.outputs import check_output, check_suffix
from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Doc
from whenabouts.view.terminal import printable

if TYPE_CHECKING:
    from whenabouts.timeline.corrections import Corrections as Applied

File = Annotated[
    str, typer.Option("--output", "-o", metavar="OUT", help="The file to write, or - for standard output.")
]
All = Annotated[bool, typer.Option("--all", help="List every event, not only the key ones.")]
Top = Annotated[int | None, typer.Option(min=1, metavar="N", help="List the N most important events.")]
Corrections = Annotated[Path | None, typer.Option(metavar="FILE", help="Your corrections, to apply.")]
FORMAT_OPTION = typer.Option("--format", "-f", help="Default: what the suffix of OUT names, or table.")


@dataclass(frozen=True, slots=True)
class Output:
    """Where a result goes, in what format, and which of its rows."""

    path: str
    format: str
    all: bool = False
    top: int | None = None

    @staticmethod
    def checked(
        path: str,
        format: str | None,
        inputs: Iterable[str | Path | None],
        *,
        all: bool = False,
        top: int | None = None,
        formats: Sequence[str] = view.CHRONOLOGY_FORMATS,
    ) -> "Output":
        """Call this before any work. It refuses what could not be written, or would destroy an input."""
        if all and top is not None:
            raise typer.BadParameter("Give --all or --top, not both.")
        if format is None:
            check_suffix(path, [suffix for suffix, name in view.SUFFIXES.items() if name in formats])
        chosen = str(format or view.format_of(path))
        if chosen in view.BINARY_FORMATS and path == "-" and sys.stdout.isatty():
            raise InputError(f"A terminal cannot show {chosen}. Name a file: -o chronology.{chosen}")
        check_output(path, inputs)
        return Output(path, chosen, all, top)

    def write(
        self, result: Doc | Chronology, title: str | None = None, corrections: "Applied | None" = None
    ) -> None:
        """Write the result, and then its warnings to standard error. It has had the `corrections` already."""
        applied = (
            corrections.model_dump(mode="json", exclude_unset=True)["corrections"] if corrections else ()
        )
        exported = view.export(
            result, self.format, title=title, all=self.all, top=self.top, corrections=applied
        )
        if self.path != "-":
            with atomic_file(Path(self.path)) as partial:
                partial.write_bytes(exported.content)
        elif sys.stdout.isatty():
            self._show(result, exported.content.decode())
        elif self.format in view.BINARY_FORMATS:
            sys.stdout.buffer.write(exported.content)
        else:
            sys.stdout.write(exported.content.decode())
        sys.stdout.flush()
        for message in exported.messages:
            print(printable(message), file=sys.stderr)

    def _show(self, result: Doc | Chronology, content: str) -> None:
        """On a terminal the table is fitted and coloured, and no format passes on control codes."""
        if self.format == "table":
            from rich.console import Console

            from whenabouts.view.table import render_table

            console, width = Console(), shutil.get_terminal_size().columns
            colour = not (console.is_dumb_terminal or console.no_color or console.legacy_windows)
            shown = render_table(result, width=width, colour=colour, all=self.all, top=self.top)
        else:
            shown = printable(content.replace("\r\n", "\n"))
        encoding = sys.stdout.encoding
        sys.stdout.write(shown.encode(encoding, "replace").decode(encoding))
