"""Reading CSV as people and spreadsheets save it."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from whenabouts.batch.records import Keys, Record, fold, listed
from whenabouts.documents.decoding import Line
from whenabouts.errors import InputError

#: How far down the header may be.
MAX_TITLE_LINES = 50
#: The longest cell, which bounds what an unclosed quote can swallow.
MAX_CELL_CHARACTERS = 2**24

_SEPARATORS = ",;\t|"
# A table of one column has no separator, so its commas are text.
_NO_SEPARATOR = "\x1f"
_EXCEL_SEPARATOR = re.compile(r'"?sep=([^"\s]|\t)"?\s*', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?")
_SPACED_CLOCK = re.compile(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) (?=[0-9]{2}:)")


@dataclass(frozen=True, slots=True)
class _Header:
    line: Line
    separator: str
    cells: list[str]


def read_csv(lines: Iterable[Line], keys: Keys, name: str) -> Iterator[Record]:
    """A record for each row under the header that is not empty."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    lines = iter(lines)
    top = list(islice(lines, MAX_TITLE_LINES + 1))
    header = _find_header(top, keys, name)
    columns = keys.columns(header.cells, name)
    # Given spans count from a cell's first character, so spaces before it are dropped only if they are the
    # file's habit.
    skip_spaces = "events" not in columns or f"{header.separator} " in header.line.text
    body = chain((line for line in top if line.number > header.line.number), lines)
    for number, cells, error in _rows(body, header, skip_spaces):
        trimmed = [cell.strip() for cell in cells]
        # Files that were joined end to end have a header each.
        repeated = len(cells) > 1 and trimmed == header.cells
        if error or (any(trimmed) and not repeated):
            yield _record(number, cells, header, columns, error)


def _split(text: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return []


def _find_header(top: list[Line], keys: Keys, name: str) -> _Header:
    """Of the rows that name the text's column, the first of those that name most of the others."""
    if not any(line.text.strip() for line in top):
        raise InputError(f"{name} is empty. A table needs a header that names its columns.")
    stated = _EXCEL_SEPARATOR.fullmatch(top[0].text)
    separators = stated[1] if stated else _SEPARATORS
    rows = [_Header(line, mark, _split(line.text, mark)) for line in top for mark in separators]
    wanted, text = {fold(key) for key in keys.names.values()}, fold(keys.names["text"])

    def filled(row: _Header) -> int:
        return sum(map(bool, row.cells))

    def known(row: _Header) -> int:
        return len(wanted.intersection(map(fold, row.cells)))

    def is_header(row: _Header) -> bool:
        # Under a row as wide as itself, a lone "text" is more likely a value than a name.
        above = (other for other in rows if other.line.number < row.line.number)
        under_table = any(
            other.separator == row.separator and filled(other) >= max(filled(row), 2) for other in above
        )
        return text in map(fold, row.cells) and (known(row) > 1 or not under_table)

    if candidates := list(filter(is_header, rows)):
        best = max(candidates, key=lambda row: (known(row), filled(row) > 1))
        return best if len(best.cells) > 1 else _Header(best.line, _NO_SEPARATOR, best.cells)
    if "\0" in top[0].text:
        raise InputError(f"{name} is binary, or UTF-16 without a byte-order mark. Save it as UTF-8 CSV.")
    likely = max(rows, key=lambda row: (known(row) - (text in map(fold, row.cells)), min(filled(row), 2)))
    raise InputError(
        f'{name} has no column "{keys.names["text"]}"; line {likely.line.number} has: '
        f"{listed(likely.cells)}. Name the column of texts with --text-key, or add a header."
    )


def _rows(
    lines: Iterator[Line], header: _Header, skip_spaces: bool
) -> Iterator[tuple[int, list[str], str | None]]:
    """Each row's first line number, its cells and what is wrong with it."""
    taken: list[Line] = []
    returned: deque[Line] = deque()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, None):
            taken.append(line)
            yield line.text

    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=header.separator, skipinitialspace=skip_spaces, strict=True)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as problem:
            # A stray quote spoils its own line only: the lines that it swallowed are read again.
            returned.extendleft(reversed(taken[1:]))
            first = taken[0]
            cells = first.text.rstrip("\r\n").split(header.separator)
            # Tab-separated files and plain lists are often written with no quoting at all.
            unquoted = header.separator in ("\t", _NO_SEPARATOR) and len(cells) == len(header.cells)
            if unquoted and first.text.count('"') % 2 == 0:
                yield first.number, cells, first.error
            else:
                yield first.number, _split(first.text, header.separator), _quoting_problem(problem)
        else:
            yield taken[0].number, cells, next((line.error for line in taken if line.error), None)


def _quoting_problem(problem: csv.Error) -> str:
    if "field limit" in str(problem):
        return f"A quote is never closed, or a cell has over {csv.field_size_limit():,} characters."
    return 'A quoted cell does not end at its closing quote. Close it, and write a quote inside it as "".'


def _record(
    number: int, cells: list[str], header: _Header, columns: dict[str, int], error: str | None
) -> Record:
    raw = {field: cells[place] for field, place in columns.items() if place < len(cells)}
    values: dict[str, Any] = {field: _LINE_END.sub("\n", cell.strip()) or None for field, cell in raw.items()}
    if not error and ("text" not in raw or any(cell.strip() for cell in cells[len(header.cells) :])):
        error = (
            f"The header has {len(header.cells)} cells and this row {len(cells)}. "
            f"Put double quotes around a cell that holds {header.separator!r} or a line break."
        )
    if not error and values.get("events"):
        try:
            values["events"] = json.loads(values["events"])
        except (ValueError, RecursionError):
            error = f"The events must be spans in JSON, such as [[4, 8]], not {listed([values['events']])!r}."
    if error:
        return Record(line=number, id=values.get("id"), error=error)
    values["text"] = raw["text"] if values.get("events") else values["text"] or ""
    if values.get("date"):
        values["date"] = _SPACED_CLOCK.sub(r"\1T", values["date"])
    return Record(line=number, **values)
