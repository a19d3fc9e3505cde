"""CSV, TSV and Excel files. A table is one document, whose rows are its blocks."""

import csv
import datetime
import io
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator

from whenabouts import limits
from whenabouts.documents.decoding import decode
from whenabouts.documents.document import Document, Part, assemble, table_row
from whenabouts.errors import InputError

_EXCEL_SEPARATOR = re.compile(r'"?sep=([^"\s]|\t)"?[ ]*(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE_ROWS = 200


def read_csv(data: bytes, name: str) -> Document:
    text = decode(data, name)
    limits.check_length(text, name)
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS))
    if stated := _EXCEL_SEPARATOR.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max("\t;,|", key=lambda mark: _regularity(text, mark))
    # Tab-separated files are often written with no quoting at all.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=separator != "\t"
    )
    try:
        return assemble(_rows(reader), name)
    except csv.Error as error:
        raise InputError(
            f"{name} has a quoted cell that does not end at its closing quote, "
            f'by line {reader.line_num}. Close it, and write a quote inside it as "".'
        ) from error


def _regularity(text: str, separator: str) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in itertools.islice(rows, _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(rows: Iterable[list[str]]) -> Iterator[Part]:
    for cells in rows:
        yield table_row(cells)


def read_excel(data: bytes, name: str) -> Document:
    """Each visible sheet in turn, under its name where there are several. A formula gives its saved value."""
    import openpyxl

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are of styles and extensions, which hold no text.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        parts, count, size = [], 0, 0
        for sheet in sheets:
            parts += [Part(sheet.title, "heading", 1)] * (len(sheets) > 1)
            sheet.reset_dimensions()
            for row in sheet.iter_rows():
                count += max(1, len(row))
                if count > limits.TABLE_CELLS:
                    raise InputError(
                        f"{name} has more than the limit of {limits.TABLE_CELLS:,} cells. Split it."
                    )
                cells = [_shown(cell.value, cell.number_format or "") for cell in row]
                size += sum(map(len, cells))
                limits.check_size(size, name)
                parts += [table_row(cells)] * any(cells)
    return assemble(parts, name)


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, datetime.datetime):
        if value.time() != datetime.time():
            value = (value + datetime.timedelta(milliseconds=500)).replace(microsecond=0)
            return value.isoformat(" ", "seconds" if value.second else "minutes")
        # A cell that shows "Mar 2021" holds the first of that month.
        is_month = re.fullmatch(r"(?:\[[^\]]*\])?(?:m+\W+y+|y+\W+m+)(?:;@)?", number_format, re.I)
        return value.date().isoformat()[: 7 if is_month else None]
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if value.second else "minutes")
    return "" if value is None else str(value)
