"""The formats of a file of results. Each is made from the run's JSON Lines, always to the same bytes."""

import csv
import gzip
import io
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

from whenabouts.outputs import check_suffix
from whenabouts.results.doc import Doc
from whenabouts.view import render
from whenabouts.view.csv import safe_cell

_Writer = Callable[[IO[bytes], IO[bytes]], None]
_RECORD_COLUMNS = ("record", "record_answers", "record_warnings", "record_error")


def converter(output: str | Path) -> Callable[[Path, Path], None] | None:
    """What makes the format that `output` names from a JSON Lines file, or None if it names that itself."""
    name = Path(output).name.lower()
    if name.endswith(".parquet"):
        from whenabouts.batch.parquet import write_parquet  # A missing extra must not wait for the end.

        return write_parquet
    check_suffix(output, _SUFFIXES)
    write = _WRITERS.get(Path(name.removesuffix(".gz")).suffix)
    if write is None and not name.endswith(".gz"):
        return None
    return partial(_convert, write or shutil.copyfileobj, name.endswith(".gz"))


def _convert(write: _Writer, zipped: bool, results: Path, output: Path) -> None:
    with results.open("rb") as lines, output.open("wb") as file:
        packing: Any = gzip.GzipFile("", "wb", 6, file, mtime=0) if zipped else nullcontext(file)
        with packing as stream:
            write(lines, stream)


def _write_array(lines: IO[bytes], file: IO[bytes]) -> None:
    file.write(b"[")
    for number, line in enumerate(lines):
        file.write((b",\n" if number else b"\n") + line.rstrip(b"\n"))
    file.write(b"\n]\n")


def _write_table(delimiter: str, lines: IO[bytes], file: IO[bytes]) -> None:
    # Without a byte-order mark, Excel reads UTF-8 as a legacy code page.
    text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
    (header,) = _cells(Doc(text=""))
    table = csv.writer(text, delimiter=delimiter)
    table.writerow([_RECORD_COLUMNS[0], *header, *_RECORD_COLUMNS[1:]])
    for number, line in enumerate(lines, 1):
        table.writerows(_rows(number, json.loads(line), len(header)))
    text.detach()


def _rows(number: int, result: dict[str, Any], width: int) -> Iterator[list[str]]:
    """A record's rows in the CSV view. One that has none gets a row all the same, so that it is not lost."""
    id = number if result["id"] is None else result["id"]
    name = safe_cell(id) if isinstance(id, str) else safe_cell(json.dumps(id, ensure_ascii=False))
    if "error" in result:
        yield [name, *[""] * width, "", "", safe_cell(f"Line {result['line']}: {result['error']}")]
        return
    doc = Doc.from_dict(result)
    answers = map(_answer, result["answers"])
    notes = [
        safe_cell(" | ".join(answers)),
        safe_cell(" | ".join(notice.message for notice in doc.warnings)),
        "",
    ]
    for cells in _cells(doc)[1:] or [[""] * width]:
        yield [name, *cells, *notes]
        notes = [""] * len(notes)


def _answer(answer: dict[str, Any]) -> str:
    events = ", ".join(match["text"] for match in answer["matches"])
    return f"{answer['question']} {answer['warning'] or answer.get('text') or events or 'Nothing.'}"


def _cells(doc: Doc) -> list[list[str]]:
    view = render(doc, "csv").removeprefix("\ufeff")
    csv.field_size_limit(max(csv.field_size_limit(), len(view)))
    return list(csv.reader(io.StringIO(view, newline="")))


_WRITERS: dict[str, _Writer] = {
    ".json": _write_array,
    ".csv": partial(_write_table, ","),
    ".tsv": partial(_write_table, "\t"),
}
_SUFFIXES = (*(plain + gz for gz in ("", ".gz") for plain in (".jsonl", ".ndjson", *_WRITERS)), ".parquet")
