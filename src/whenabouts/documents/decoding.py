"""Bytes to text: a whole file, or a line at a time."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

from whenabouts.errors import InputError
from whenabouts.text.surrogates import SURROGATE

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
_NOT_LINES = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook, a document or an archive. Save it as CSV or text",
    (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "is compressed, but not with gzip. Unpack it first",
    (b"PAR1",): "is Parquet, which can be read only from a plain file. Pass that file",
}
# English text comes in these; left to choose among all code pages, a detector misreads short files.
# Without a NUL, a short text must not pass for UTF-16, and however many symbols it has, it is text.
_WITH_NULS: dict[str, Any] = {"cp_isolation": ["utf_16", "utf_16_le", "utf_16_be"]}
_WITHOUT_NULS: dict[str, Any] = {"cp_isolation": ["utf_8", "utf_16", "cp1252"], "threshold": 100}


class Line(NamedTuple):
    """A line with its line end. If it has an `error`, `text` is as much as could be made out."""

    number: int
    text: str
    error: str | None = None


def refuse_known_formats(data: bytes, name: str) -> None:
    """Say what a file is, and how to get its text, if it starts as a PDF or an office document does."""
    for start, description in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{name} is {description}")


def decode(data: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with its line ends untouched."""
    refuse_known_formats(data, name)
    from charset_normalizer import from_bytes  # Slow to import, and `--help` has no use for it.

    matches = from_bytes(data, preemptive_behaviour=False, **(_WITH_NULS if 0 in data else _WITHOUT_NULS))
    # The matches come best first, but nearly any bytes are valid Windows-1252, so it goes last.
    match = min(matches, key=lambda each: each.could_be_from_charset == ["cp1252"], default=None)
    if match is None or "\0" in (text := str(match)):
        if 0 in data:
            line = data.count(b"\n", 0, data.index(0)) + 1
            raise InputError(
                f"{name} has a NUL byte on line {line}, as only a binary file should. {_AS_TEXT}"
            )
        _refuse_damaged_utf8(data, name)
        raise InputError(f"{name} is a binary file, or text in an unknown encoding. Save it as UTF-8 text.")
    if match.could_be_from_charset == ["cp1252"]:
        _refuse_damaged_utf8(data, name)
    return text


def _refuse_damaged_utf8(data: bytes, name: str) -> None:
    """One bad byte must not turn every other accent and quote of a UTF-8 file into Windows-1252's garble."""
    text = data.decode(errors="replace")
    bad = text.count("\ufffd")
    if 0 < bad < len(text) - len(text.encode("ascii", "ignore")) - bad:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise InputError(f"{name} is UTF-8 but for damaged bytes, the first on line {line}. Mend them.")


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
        for line in stream_lines(file, str(path)):
            if line.error:
                raise InputError(f"{path}: {line.error}")
            yield line.text


def stream_lines(stream: BinaryIO, name: str) -> Iterator[Line]:
    """The lines of a stream, which may be gzipped. LF, CRLF and CR each end one.

    One that cannot be decoded spoils only itself, so that a batch can go on with the next record.
    """
    source: io.BufferedReader | gzip.GzipFile = (
        stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(cast(io.RawIOBase, stream))
    )
    try:
        if source.peek(2).startswith(_GZIP):
            source = gzip.GzipFile(fileobj=source)
        head = source.peek(8)
        for signatures, remedy in _NOT_LINES.items():
            if head.startswith(signatures):
                raise InputError(f"{name} {remedy}.")
        refuse_known_formats(head, name)
        wide = head.startswith(_MARKS)
        encoding, errors = ("utf-16", "surrogatepass") if wide else ("utf-8", "surrogateescape")
        with io.TextIOWrapper(source, encoding=encoding, errors=errors, newline="") as lines:
            for number, text in enumerate(lines, 1):
                # Files that were joined end to end have a byte-order mark each.
                line = Line(number, text.removeprefix("\ufeff"))
                yield line if wide or not SURROGATE.search(text) else _decode_again(line)
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        raise InputError(f"{name} is damaged or cut short: {error}.") from error


def _decode_again(line: Line) -> Line:
    data = line.text.encode(errors="surrogateescape")
    if b"\0" not in data:  # With one, a damaged line could pass for UTF-16.
        try:
            return Line(line.number, decode(data, "The line"))
        except InputError:
            pass
    problem = f"Line {line.number} has bytes that are neither UTF-8 nor Windows-1252. Save the file as UTF-8."
    return Line(line.number, data.decode(errors="replace"), problem)
