"""Bytes to text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from charset_normalizer import from_bytes

from whenabouts.errors import InputError

_GZIP = b"\x1f\x8b"
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# English text comes in these; left to guess among all code pages, a detector misreads short files.
_LEGACY = ["cp1252", "utf_16_le", "utf_16_be"]


def decode(data: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with its line ends untouched."""
    if data.startswith(b"%PDF-"):
        raise InputError(f"{name} is a PDF, not text. Extract its text first, with pdftotext for example.")
    try:
        text = data.decode("utf-16" if data.startswith(_MARKS) else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        text = str(from_bytes(data, cp_isolation=_LEGACY if b"\0" in data else _LEGACY[:1]).best() or "\0")
    if "\0" in text:
        raise InputError(f"{name} is a binary file, or text in an unknown encoding. Save it as UTF-8 text.")
    return text


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path | str) -> str:
    """The whole text of a file."""
    with _open(Path(path)) as file:
        return decode(file.read(), str(path))


def read_lines(path: Path | str) -> Iterator[str]:
    """The lines of a file, which may be gzipped, one at a time and with their line ends."""
    with _open(Path(path)) as file:
        yield from stream_lines(file, str(path))


def stream_lines(stream: BinaryIO, name: str) -> Iterator[str]:
    """The lines of an open binary stream, which may be gzipped."""
    source: io.BufferedReader | gzip.GzipFile = io.BufferedReader(cast(io.RawIOBase, stream))
    try:
        if source.peek(2).startswith(_GZIP):
            source = gzip.GzipFile(fileobj=source)
        if source.peek(2).startswith(_MARKS):
            yield from io.TextIOWrapper(source, encoding="utf-16", newline="\n")
        else:
            for number, line in enumerate(source, 1):
                yield decode(line, f"{name} (line {number})")
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        raise InputError(f"{name} is damaged or cut short: {error}.") from error
