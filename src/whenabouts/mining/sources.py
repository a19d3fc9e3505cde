"""Streaming the texts of a corpus file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from whenabouts.documents.decoding import read_lines
from whenabouts.errors import InputError
from whenabouts.text.surrogates import SURROGATE

#: Plain text with no blank line is cut at the first line end past this size, to keep memory flat.
_PARAGRAPH_CHARACTERS = 100_000


class Record(NamedTuple):
    source: str
    id: str | int
    text: str


def source_name(path: Path) -> str:
    """The corpus's name: "news" for news.jsonl.gz."""
    return Path(path.name.removesuffix(".gz")).stem


def read_records(path: Path) -> Iterator[Record]:
    """The records of a JSON Lines file, or the paragraphs of a text. An absent id is the line number."""
    is_json = path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))
    return _json_records(path) if is_json else _paragraphs(path)


def _json_records(path: Path) -> Iterator[Record]:
    source = source_name(path)
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: not JSON ({error}).") from None
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise InputError(f'{path}, line {number}: a record must be an object with a string "text".')
        name = number if record.get("id") is None else record["id"]
        # JSON can spell half a surrogate pair, which neither the parser nor UTF-8 accepts.
        text = SURROGATE.sub("?", record["text"])
        yield Record(source, name if type(name) in (str, int) else json.dumps(name), text)


def _paragraphs(path: Path) -> Iterator[Record]:
    lines: list[str] = []
    first = size = 0
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            first = first if lines else number
            lines.append(line.rstrip())
            size += len(line)
        if lines and (not line.strip() or size > _PARAGRAPH_CHARACTERS):
            yield Record(source_name(path), first, "\n".join(lines))
            lines, size = [], 0
    if lines:
        yield Record(source_name(path), first, "\n".join(lines))
