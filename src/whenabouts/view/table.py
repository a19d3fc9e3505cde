"""The timeline as a table, for a terminal or a pipe."""

import io

from rich.cells import cell_len

from whenabouts.results.doc import Doc
from whenabouts.view.terminal import printable
from whenabouts.view.wording import Label, Row, rows

_STATUS_STYLES = {"finished": "blue", "ongoing": "green", "future": "yellow", "other": "magenta"}
_SHARES = {"When": 0.25, "Lasts": 0.15}
_UNLIMITED = 1_000_000

#: Pieces of text, each with its style.
_Cell = list[tuple[str, str]]


def render_table(doc: Doc, *, width: int | None = None, colour: bool = False) -> str:
    """The events in timeline order. Without a `width`, each takes one line, however long.

    With `colour`, the event's word is bold; without, it stands between asterisks.
    """
    if not doc.events:
        return "No events found.\n"
    found = rows(doc)
    columns = {
        "#": [[(str(row.event.rank), "dim")] for row in found],
        "Event": [_phrase(row, colour) for row in found],
        "When": [_labels(row.when) for row in found],
        "Status": [[(row.event.status.label, _STATUS_STYLES[row.event.status.label])] for row in found],
        "Lasts": [_labels(row.duration, row.frequency) for row in found],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    legend = _legend(found)
    lines = _fitted(columns, legend, width, colour) if width or colour else _aligned(columns, legend)
    return "".join(line.rstrip() + "\n" for line in lines)


def _aligned(columns: dict[str, list[_Cell]], legend: str) -> list[str]:
    """What `_fitted` gives with no limit and no colour, for which rich takes a tenth of a second."""
    padded = []
    for name, cells in columns.items():
        texts = [name, *("".join(text for text, _ in cell) for cell in cells)]
        widest = max(map(cell_len, texts))
        gaps = [(text, " " * (widest - cell_len(text))) for text in texts]
        padded.append([gap + text if name == "#" else text + gap for text, gap in gaps])
    header, *lines = map("  ".join, zip(*padded, strict=True))
    return [header, "─" * cell_len(header), *lines, *(["", legend] if legend else [])]


def _fitted(columns: dict[str, list[_Cell]], legend: str, width: int | None, colour: bool) -> list[str]:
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
            no_wrap=name in ("#", "Status"),
            overflow="fold",
            # One long date must not squeeze every phrase.
            max_width=max(int(width * _SHARES[name]), 10) if width and name in _SHARES else None,
        )
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*(Text.assemble(*cell) for cell in cells))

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
        console.print(Text(f"\n{legend}", "dim"))
    return buffer.getvalue().splitlines()


def _phrase(row: Row, colour: bool) -> _Cell:
    before, word, after = map(printable, row.phrase)
    return [(before, ""), (word, "bold") if colour else (f"*{word}*", ""), (after, "")]


def _labels(*labels: Label) -> _Cell:
    pieces = []
    for label in labels:
        if label.text:
            pieces += [(", ", ""), (printable(label.text), "") if label.stated else (f"~{label.text}", "dim")]
    return pieces[1:]


def _legend(found: list[Row]) -> str:
    kinds = {
        "an inferred date": any(row.when.text and not row.when.stated for row in found),
        "a typical duration": any(row.duration.text and not row.duration.stated for row in found),
    }
    present = " or ".join(kind for kind, shown in kinds.items() if shown)
    return present and f"~ marks {present}, not a stated one."
