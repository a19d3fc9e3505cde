"""The lines of a file of records. One that cannot be decoded spoils only its own record."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple, cast

from whenabouts.documents.decoding import decode, refuse_known_formats
from whenabouts.errors import InputError

_GZIP = b"\x1f\x8b"
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_RECORDS = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook, a document or an archive. Save it as CSV",
    (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "is compressed, but not with gzip. Unpack it first",
    (b"PAR1",): "is Parquet, which can be read only from a plain file. Pass that file",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Line(NamedTuple):
    """A line with its line end. If it has an `error`, `text` is as much as could be made out."""

    number: int
    text: str
    error: str | None = None


def read_lines(stream: BinaryIO, name: str) -> Iterator[Line]:
    """The lines of a stream, which may be gzipped. LF, CRLF and CR each end one."""
    source: io.BufferedReader | gzip.GzipFile = (
        stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(cast(io.RawIOBase, stream))
    )
    try:
        if source.peek(2).startswith(_GZIP):
            source = gzip.GzipFile(fileobj=source)
        head = source.peek(8)
        for signatures, remedy in _NOT_RECORDS.items():
            if head.startswith(signatures):
                raise InputError(f"{name} {remedy}.")
        refuse_known_formats(head, name)
        wide = head.startswith(_MARKS)
        encoding, errors = ("utf-16", "surrogatepass") if wide else ("utf-8", "surrogateescape")
        with io.TextIOWrapper(source, encoding=encoding, errors=errors, newline="") as lines:
            for number, text in enumerate(lines, 1):
                # Files that were joined end to end have a byte-order mark each.
                line = Line(number, text.removeprefix("\ufeff"))
                yield line if wide or not _SURROGATE.search(text) else _decode_again(line)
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
