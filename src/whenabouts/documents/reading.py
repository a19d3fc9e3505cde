"""A user's file as one text: plain text as it is, HTML and Markdown for what a reader sees."""

import re
from pathlib import Path
from typing import BinaryIO

from whenabouts import limits
from whenabouts.documents.decoding import decode, open_file, refuse_known_formats
from whenabouts.errors import InputError

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
MARKDOWN_SUFFIXES = (".md", ".markdown")

_HTML_START = re.compile(
    r"(?>\s*(?:<\?xml[^>]*>|<!--.*?-->))*+\s*<(?:!doctype\s+html|html|head|body|meta|article|div|h1|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


def read_document(path: Path | str) -> str:
    """The text of a plain, HTML or Markdown file. A PDF, a binary file or an oversized one is refused."""
    with open_file(Path(path)) as file:
        return stream_document(file, str(path), suffix=Path(path).suffix)


def stream_document(stream: BinaryIO, name: str, *, suffix: str = "") -> str:
    """The same for an open stream, which messages call `name`. HTML is also known by how it starts."""
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        refuse_known_formats(data, name)
        raise InputError(
            f"{name} is larger than the limit of {limits.FILE_BYTES:,} bytes for one text. "
            "Split it into parts, such as chapters."
        )
    text = decode(data, name)
    if suffix.lower() in MARKDOWN_SUFFIXES:
        from whenabouts.documents.markup import markdown_text

        limits.check_length(text, name)
        text = markdown_text(text)
    elif suffix.lower() in HTML_SUFFIXES or _HTML_START.match(text):
        from whenabouts.documents.markup import html_text

        text = html_text(text)
    limits.check_length(text, name)
    return text
