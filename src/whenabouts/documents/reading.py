"""Which format a file has, and the one error for a file that its reader cannot make sense of."""

import re
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from whenabouts import limits
from whenabouts.documents.decoding import decode, open_file
from whenabouts.documents.document import Document
from whenabouts.errors import InputError

#: For each format, its reader, which is imported when it is needed, and what messages call it.
_READERS = {
    "pdf": ("pdf", "read_pdf", "a PDF"),
    "docx": ("word", "read_word", "a Word file"),
    "xlsx": ("tables", "read_excel", "an Excel file"),
    "csv": ("tables", "read_csv", "a table"),
    "mail": ("mail", "read_mail", "mail"),
    "html": ("html", "read_html", "HTML"),
    "markdown": ("markdown", "read_markdown", "Markdown"),
}
#: The format that a file's name stands for. That of a binary file is known from its content.
SUFFIXES = {
    **{".pdf": "pdf", ".docx": "docx", ".xlsx": "xlsx", ".csv": "csv", ".tsv": "csv"},
    **{".eml": "mail", ".mbox": "mail", ".html": "html", ".htm": "html", ".xhtml": "html"},
    **{".md": "markdown", ".markdown": "markdown"},
}
_HTML_START = re.compile(
    r"(?>\s*(?:<\?xml[^>]*>|<!--.*?-->))*+\s*<(?:!doctype\s+html|html|head|body|meta|article|div|h1|p|table)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# A thread that was pasted has headers too, but none of these.
_MAIL_START = re.compile(
    rb"From \S+ +\w{3},? .*\d{4}.*\r?\n[\w-]+:"
    rb"|(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,200}?(?i:MIME-Version|Received|Return-Path"
    rb"|Content-Transfer-Encoding): .*\n"
)
_JSON_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf|\s){0,1000}%PDF-")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read(source: Path | str | bytes, *, name: str | None = None) -> Document:
    """A file, given by its path or as its bytes: text, PDF, Word, mail, HTML, Markdown, a table or a chat.

    `name` is what messages call it. Its suffix tells Markdown and CSV from plain text. Raises InputError.
    """
    if isinstance(source, bytes):
        return _read(source, name or "The file", Path(name or "").suffix)
    with open_file(Path(source)) as file:
        return read_stream(file, name or str(source), suffix=Path(name or source).suffix)


def read_document(path: Path | str) -> str:
    """The text of a file: `read(path).text`."""
    return read(path).text


def read_stream(stream: BinaryIO, name: str, *, suffix: str = "") -> Document:
    """`read` for an open stream."""
    return _read(stream.read(limits.FILE_BYTES + 1), name, suffix)


def _read(data: bytes, name: str, suffix: str) -> Document:
    if len(data) > limits.FILE_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {limits.FILE_BYTES:,} bytes for one text. "
            "Split it into parts, such as chapters."
        )
    kind = _binary_format(data, name, suffix.lower()) or SUFFIXES.get(suffix.lower())
    if kind is None and _MAIL_START.match(data):
        kind = "mail"
    if kind is None:
        text = decode(data, name)
        if _JSON_START.match(text):
            from whenabouts.documents.chats import read_json

            return read_json(text, name)
        if not _HTML_START.match(text):
            limits.check_length(text, name)
            return Document(text=text)
    module, function, label = _READERS[kind or "html"]
    reader = getattr(import_module(f"whenabouts.documents.{module}"), function)
    try:
        document: Document = reader(data, name)
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # The libraries raise whatever a damaged file leads them into.
        cause = " ".join(str(error).split())[:100].rstrip(".") or type(error).__name__
        raise InputError(f"{name} is damaged, and cannot be read as {label}: {cause}.") from error
    return document


def _binary_format(data: bytes, name: str, suffix: str) -> str | None:
    if _PDF_START.match(data):
        return "pdf"
    if data.startswith(b"PK\x03\x04"):
        from whenabouts.documents.office import office_format

        return office_format(data, name)
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError(f"{name} is an encrypted Word or Excel file. Save a copy without its password.")
        raise InputError(
            f"{name} is in a binary format of Word, Excel or Outlook. Save it as DOCX, XLSX or EML."
        )
    if (kind := SUFFIXES.get(suffix)) in ("pdf", "docx", "xlsx"):
        cause = "does not start as one does: it is damaged, or has the wrong name" if data else "is empty"
        raise InputError(f"{name} is named as {_READERS[kind or ''][2]}, but {cause}.")
    return None
