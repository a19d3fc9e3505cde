"""Bytes to text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

from whenabouts.errors import InputError

_GZIP = b"\x1f\x8b"
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_AS_TEXT = "Save it as plain text first."
_OTHER_FORMATS = {
    b"%PDF-": "a PDF, not text. Extract its text first, with pdftotext for example.",
    b"PK\x03\x04": f"a binary file: a Word, Excel or OpenDocument file, or a ZIP archive. {_AS_TEXT}",
    b"\xd0\xcf\x11\xe0": f"a binary file of Word, Excel or Outlook. {_AS_TEXT}",
    b"{\\rtf": f"in Rich Text Format. {_AS_TEXT}",
    _GZIP: "a binary file, compressed with gzip. Unpack it first.",
}
# No text has these, while logs do have bells, backspaces and escapes.
_CONTROLS = re.compile("[\0-\x06\x10-\x19]")


def refuse_known_formats(data: bytes, name: str) -> None:
    """Say what a file is, and how to get its text, if it starts as a PDF or an office document does."""
    for start, description in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{name} is {description}")


def decode(data: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with its line ends untouched."""
    refuse_known_formats(data, name)
    for encoding in _encodings(data):
        if encoding == "cp1252":
            _refuse_damaged_utf8(data, name)
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            # Almost any bytes decode in the other encodings, so there the result has to look like text.
            if "\0" not in text and (encoding == "utf-8-sig" or _is_legible(text)):
                return text
    if 0 < data.count(0) <= len(data) // 100 and _is_legible(
        data[:10_000].replace(b"\0", b"").decode("latin-1")
    ):
        line = data.count(b"\n", 0, data.index(0)) + 1
        raise InputError(f"{name} has a NUL byte on line {line}, as only a binary file should. Remove it.")
    raise InputError(f"{name} is a binary file, or text in an unknown encoding. Save it as UTF-8 text.")


def _refuse_damaged_utf8(data: bytes, name: str) -> None:
    """One bad byte must not turn every other accent and quote of a UTF-8 file into Windows-1252's garble."""
    text = data.decode(errors="replace")
    bad = text.count("\ufffd")
    if 0 < bad < len(text) - len(text.encode("ascii", "ignore")) - bad:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise InputError(f"{name} is UTF-8 but for damaged bytes, the first on line {line}. Mend them.")


def _is_legible(text: str) -> bool:
    sample = text[:10_000]
    return len(_CONTROLS.findall(sample)) <= len(sample) // 100


def _encodings(data: bytes) -> list[str]:
    if data.startswith(_MARKS):
        return ["utf-16"]
    if b"\0" in data:
        from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

        # English text comes in these; left to guess among all code pages, a detector misreads short files.
        guess = from_bytes(data, cp_isolation=["utf_16_le", "utf_16_be"]).best()
        return [guess.encoding] if guess else []
    return ["utf-8-sig", "cp1252"]


def open_file(path: Path) -> BinaryIO:
    """`path`, open for reading bytes."""
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path | str) -> str:
    """The whole text of a file."""
    with open_file(Path(path)) as file:
        return decode(file.read(), str(path))


def read_lines(path: Path | str) -> Iterator[str]:
    """The lines of a file, which may be gzipped, one at a time and with their line ends."""
    with open_file(Path(path)) as file:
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
