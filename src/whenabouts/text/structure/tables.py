"""Tables, whose cells are parted by tabs or bars, and the column that dates their rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from whenabouts.text.layout import ITEM, PARAGRAPH
from whenabouts.text.structure.draft import HIDDEN, Draft, Line, Segment
from whenabouts.text.structure.stamps import Stamp, read_stamp

_RULE = re.compile(r"[|+:\s]*+-[-|+:=\s]*+")
_CELLS = {"\t": re.compile(r"[^\t]*+(?:\t|\Z)"), "|": re.compile(r"(?:\\\||[^|])*+(?:\||\Z)")}
_PADDING = f" \t\xa0|*_`~{HIDDEN}"
_AFTER_STAMP = re.compile(r"[.:?]?(?:\s?\([^()]{0,30}\))?")
_WHEN = re.compile(r"\b(?:date|when|day|time|timestamp|datetime|year|occurred)\b", re.I)
_OTHER_DATE = re.compile(
    r"\b(?:due|deadline|birth|dob|updated?|modified|expir\w+|target|end|until|entered|logged|recorded|reported)\b",
    re.I,
)
_LENGTH = re.compile(r"\b(?:duration|elapsed|pace|length|offset|lap|split)\b", re.I)
_AUTHOR = re.compile(r"author|sender|from|speaker|user(?:name)?", re.I)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_DITTO = ('"', "〃", "ditto", "same")


class _Cell(NamedTuple):
    start: int
    text: str
    stamp: Stamp | None


def find_tables(draft: Draft, lines: Sequence[Line]) -> list[Line]:
    """Record each row, and hide the header. Returns the other lines."""
    taken: set[int] = set()
    for mark, run in _runs(draft.text, lines):
        rules = [line for line in run if _RULE.fullmatch(line.text)]
        body = [line for line in run if not _RULE.fullmatch(line.text)]
        rows = [_cells(draft.text, line, mark) for line in body]
        if not rows or (mark == "\t" and not _is_table(rows)):
            continue
        taken.update(line.start for line in run)
        for line in rules:
            draft.hide(line.start, line.end)
        _add_rows(draft, body, rows, is_ruled=bool(rules), mark=mark)
    return [line for line in lines if line.start not in taken]


def _runs(text: str, lines: Sequence[Line]) -> Iterator[tuple[str, list[Line]]]:
    run: list[Line] = []
    last = ""
    for line in lines:
        mark = "\t" if "\t" in line.text else "|" if " | " in line.text or line.text[0] == "|" else ""
        if (
            run and (_RULE.fullmatch(line.text) or (last == "\t" and text[line.end : line.end + 1] == "\t"))
        ) or (run and last == "\t" and text[line.start - 1] == "\t" and line.after_blank):
            mark = last
        if run and (mark != last or (mark == "|" and line.after_blank)):
            if len(run) > 1 or last == "\t" or run[0].text[0] == "|":
                yield last, run
            run = []
        if mark:
            run.append(line)
        last = mark
    if len(run) > 1 or (run and (last == "\t" or run[0].text[0] == "|")):
        yield last, run


def _cells(text: str, line: Line, mark: str) -> list[_Cell]:
    start = line.start + (line.text[0] == "|")
    while mark == "\t" and start and text[start - 1] == "\t":
        start -= 1
    cells = []
    for match in _CELLS[mark].finditer(text, start, line.end):
        if match[0]:
            content = match[0].strip(_PADDING)
            at = match.start() + match[0].index(content)
            stamp = read_stamp(text, at, at + len(content))
            fills = stamp and _AFTER_STAMP.fullmatch(text, stamp.end, at + len(content))
            cells.append(_Cell(at, content, stamp if fills else None))
    return cells


def _is_table(rows: Sequence[Sequence[_Cell]]) -> bool:
    """Tabs also stand for spaces, and follow the numbers of a list."""
    has_stamp = any(
        cell.stamp and (cell.stamp.day or cell.stamp.clock or not n)
        for row in rows
        for n, cell in enumerate(row)
    )
    is_regular = len(rows) > 1 and len({len(row) for row in rows}) == 1 and len(rows[0][0].text) > 3
    has_dates = any(_WHEN.search(cell.text) and len(cell.text) < 30 for cell in rows[0]) and len(rows) > 1
    return (has_stamp or is_regular or has_dates) and any(" " in cell.text for row in rows for cell in row)


def _add_rows(
    draft: Draft, lines: Sequence[Line], rows: list[list[_Cell]], *, is_ruled: bool, mark: str
) -> None:
    """A row of labels begins a table, so tables that follow one another are told apart."""
    starts = [
        at
        for at, row in enumerate(rows)
        if _is_header(row, rows[at + 1 : at + 3], is_ruled and not at, at == 0)
    ]
    for first, stop in zip([0, *starts], [*starts, len(rows)], strict=True):
        if first == stop:
            continue
        labels = [cell.text for cell in rows[first]] if first in starts else []
        if labels:
            draft.add(
                Segment(
                    start=lines[first].start, end=lines[first].end, kind="header", depth=lines[first].depth
                )
            )
            draft.hide(lines[first].start, lines[first].end)
            first += 1
        columns = _date_columns(labels, rows[first:stop])
        year = next(
            (int(found[0]) for n in columns if n < len(labels) and (found := _YEAR.search(labels[n]))), None
        )
        author = next((n for n, label in enumerate(labels) if _AUTHOR.fullmatch(label)), None)
        named = columns[:1] or [n for n, label in enumerate(labels) if label.lower() in ("date", "when")]
        above = None
        for line, row in zip(lines[first:stop], rows[first:stop], strict=True):
            above = stamp = _row_stamp(row, columns, year, above)
            name = (
                row[author].text
                if author is not None and author < len(row) and not row[author].stamp
                else None
            )
            draft.add(
                Segment(
                    start=line.start,
                    end=line.end,
                    kind="table_row",
                    stamp=stamp,
                    author=name or None,
                    unreadable=None
                    if stamp
                    else next((row[n].text for n in named if n < len(row)), None) or None,
                    depth=line.depth,
                )
            )
            _part_cells(draft, line, row, columns if stamp else (), mark)


def _is_header(
    row: Sequence[_Cell], below: Sequence[Sequence[_Cell]], is_ruled: bool, is_first: bool
) -> bool:
    if not below or any(cell.stamp for cell in row):
        return False
    are_labels = all(len(cell.text.split()) <= 5 and not cell.text.endswith(".") for cell in row)
    dated = {
        n for other in below for n, cell in enumerate(other) if cell.stamp and n < len(row) and row[n].text
    }
    if is_first and are_labels and any(cell.text.lower() == "date" for cell in row):
        return True
    return is_ruled or (are_labels and any(is_first or _WHEN.search(row[n].text) for n in dated))


def _date_columns(labels: Sequence[str], rows: Sequence[Sequence[_Cell]]) -> list[int]:
    """The column of dates, the column of clock times, or both."""
    days: list[tuple[bool, bool, int]] = []
    clocks: list[tuple[bool, bool, int]] = []
    for column in range(max(map(len, rows), default=0)):
        label = (labels[column] if column < len(labels) else "").replace("_", " ")
        cells = [row[column] for row in rows if column < len(row) and row[column].text]
        stamps = [cell.stamp for cell in cells if cell.stamp]
        is_named, fine = bool(_WHEN.search(label)), sum(bool(stamp.day or stamp.clock) for stamp in stamps)
        if not stamps or _LENGTH.search(label) or (not is_named and len(stamps) * 2 < len(cells)):
            continue
        if not is_named and not any(stamp.month or stamp.clock for stamp in stamps) and (label or column):
            continue  # 1999 may be a price.
        if not _OTHER_DATE.search(label):
            has_date = any(stamp.has_date for stamp in stamps)
            (days if has_date else clocks).append((not fine, not is_named, column))
    return [min(found)[-1] for found in (days, clocks) if found]


def _row_stamp(
    row: Sequence[_Cell], columns: Sequence[int], year: int | None, above: Stamp | None
) -> Stamp | None:
    cells = [row[column] for column in columns if column < len(row)]
    if not cells:
        return None
    stamp, clock = cells[0].stamp, cells[-1].stamp
    if cells[0].text.lower() in _DITTO:
        stamp = above
    elif cells[0].text and stamp is None:
        return None
    if stamp and clock and stamp.names_day and len(cells) > 1:
        stamp = replace(stamp, clock=clock.clock, twelve_hour=clock.twelve_hour)
    stamp = stamp or clock
    return replace(stamp, year=year) if stamp and stamp.month and not stamp.year else stamp


def _part_cells(draft: Draft, line: Line, row: Sequence[_Cell], columns: Sequence[int], mark: str) -> None:
    """A row's date stays in the sentence of the cell beside it, while any other date stands alone."""
    if mark == "|":
        draft.write(line.start, re.sub(r"(?<!\\)\|", "\t", line.text))
    filled = [(column, cell) for column, cell in enumerate(row) if cell.text]
    for (before, left), (column, cell) in pairwise(filled):
        if columns and before not in columns and column not in columns:
            draft.breaks[cell.start] = PARAGRAPH if left.stamp or cell.stamp else ITEM
