"""What the project's label files share. They hold no third-party text, so a checksum stands for it."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def rows_in(folder: Path) -> Iterator[tuple[str, Any]]:
    """Each record of a folder's JSON Lines files, after its file and line."""
    for path in sorted(folder.glob("*.jsonl")):
        for number, line in enumerate(read_lines(path), 1):
            try:
                if line.strip():
                    yield f"{path}:{number}", json.loads(line)
            except ValueError as error:
                raise DataError(f"{path}:{number} is not JSON: {error}.") from error


def articles(data: Path, corpus: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each document of a raw corpus."""
    records = map(json.loads, read_lines(require(data, f"corpus/{corpus}.jsonl.gz")))
    return ((str(record["id"]), record["text"]) for record in records)
