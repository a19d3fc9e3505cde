"""The chronology as a table, for a terminal or a pipe."""

import io

from rich.cells import cell_len

from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Doc
from whenabouts.view.dates import plural
from whenabouts.view.entries import Entry, Listing
from whenabouts.view.selection import Selection
from whenabouts.view.terminal import printable
from whenabouts.view.wording import counted

_SHARES = {"When": 0.3, "Notes": 0.25, "Source": 0.2}
_UNLIMITED = 1_000_000

#: Each column's cells: a text and its style.
_Columns = dict[str, list[tuple[str, str]]]


def render_table(
    doc: Doc | Chronology,
    *,
    width: int | None = None,
    colour: bool = False,
    all: bool = False,
    top: int | None = None,
) -> str:
    """The key rows, or `all`, or the `top` ones, in time order. Without a `width`, each takes one line."""
    chronology = Chronology.of(doc) if isinstance(doc, Doc) else doc
    listing = Listing(chronology, Selection(all, top))
    entries, hidden = listing.entries, len(chronology) - len(listing.entries)
    rest = [f"{counted(hidden, 'more event')} with --all."] if hidden else []
    if not entries:
        return " ".join(["No key events found." if hidden else "No events found.", *rest]) + "\n"
    columns: _Columns = {
        "#": [(str(number), "dim") for number in range(1, len(entries) + 1)],
        "When": [(entry.marked, _date_style(entry)) for entry in entries],
        "Event": [(entry.title, "" if entry.row.key else "dim") for entry in entries],
        "Notes": [("; ".join(entry.remarks), "yellow") for entry in entries],
    }
    if len(chronology.sources) > 1:
        columns["Source"] = [(_source(entry), "dim") for entry in entries]
    if isinstance(doc, Doc):
        lengths = {f"s1:{event.id}": plural(event.duration.label) for event in doc.events if event.duration}
        columns["Typically lasts"] = [(lengths.get("".join(e.row.events[:1]), ""), "dim") for e in entries]
    columns = {
        name: [(printable(text), style) for text, style in cells]
        for name, cells in columns.items()
        if any(text for text, _ in cells)
    }
    legend = [*listing.legend, *rest]
    lines = _fitted(columns, legend, width, colour) if width or colour else _aligned(columns, legend)
    return "".join(line.rstrip() + "\n" for line in lines)


def _date_style(entry: Entry) -> str:
    return "red" if entry.conflicts else "bold" if entry.row.date and not entry.marks else ""


def _source(entry: Entry) -> str:
    first, *rest = list(map(str, entry.sources)) or [""]
    return f"{first} (+{len(rest)})" if rest else first


def _aligned(columns: _Columns, legend: list[str]) -> list[str]:
    """What `_fitted` gives with no limit and no colour, for which rich takes a tenth of a second."""
    padded = []
    for name, cells in columns.items():
        texts = [name, *(text for text, _ in cells)]
        widest = max(map(cell_len, texts))
        gaps = [(text, " " * (widest - cell_len(text))) for text in texts]
        padded.append([gap + text if name == "#" else text + gap for text, gap in gaps])
    header, *lines = map("  ".join, zip(*padded, strict=True))
    return [header, "─" * cell_len(header), *lines, *(["", *legend] if legend else [])]


def _fitted(columns: _Columns, legend: list[str], width: int | None, colour: bool) -> list[str]:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim"
    )
    for name in columns:
        table.add_column(
            name,
            justify="right" if name == "#" else "left",
            no_wrap=name == "#",
            overflow="fold",
            # One long date or note must not squeeze every title.
            max_width=max(int(width * _SHARES[name]), 10) if width and name in _SHARES else None,
        )
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*(Text.assemble(cell) for cell in cells))

    buffer = io.StringIO()
    console = Console(
        file=buffer,
        width=width or _UNLIMITED,
        height=1,  # Given only a width, rich would drop it on a dumb terminal.
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
        legacy_windows=False,
    )
    console.print(table)
    if legend:
        console.print(Text("\n".join(["", *legend]), "dim"))
    return buffer.getvalue().splitlines()
