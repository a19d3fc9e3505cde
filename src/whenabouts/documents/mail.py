"""Mail: one message, or a mailbox. Each message is written out under its header, as a thread is."""

import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from typing import cast

from whenabouts.documents.decoding import decode
from whenabouts.documents.document import Document, Part, assemble
from whenabouts.documents.html import html_parts
from whenabouts.errors import InputError
from whenabouts.results.doc import Notice

_ENVELOPE = re.compile(rb"^From \S+ +\w{3},? .*\d{4}.*\r?\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_FIELDS = ("From", "Date", "To", "Cc", "Subject")
_SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


def read_mail(data: bytes, name: str) -> Document:
    """The file's own date is that of its message, or of its latest."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\0" in data[:100]:
        data = decode(data, name).encode()
    sources = (
        [_ESCAPED_FROM.sub(rb"\1", each) for each in _ENVELOPE.split(data)[1:]]
        if _ENVELOPE.match(data)
        else [data]
    )
    messages = [
        cast(EmailMessage, email.message_from_bytes(each, policy=email.policy.default)) for each in sources
    ]
    if data and not any(field in messages[0] for field in _FIELDS):
        raise InputError(
            f"{name} is not a mail message: it has no From, To, Date or Subject. If it is text, name it .txt."
        )
    if len(messages) == 1 and messages[0].get_content_type() in _SEALED:
        raise InputError(f"{name} is encrypted. Open it in a mail program, and save it decrypted.")
    unread: list[str] = []
    parts = [part for message in messages for part in _parts(message, name, unread)]
    warnings = [
        Notice(kind="attachment", message=f"{each} was not read. Save it, and give it as a file.")
        for each in unread
    ]
    return assemble(parts, name, max(filter(None, map(_date, messages)), default=None), warnings)


def _date(message: EmailMessage) -> str | None:
    with suppress(ValueError, TypeError, OverflowError):
        return parsedate_to_datetime(str(message["Date"])).isoformat(timespec="minutes")
    return None


def _parts(message: EmailMessage, name: str, unread: list[str]) -> Iterator[Part]:
    fields = {field: " ".join(str(message[field]).split()) for field in _FIELDS if field in message}
    # Without a sender the header would not be known for one.
    header = "\n".join(
        f"{field}: {value}" for field, value in ({"From": "unknown"} | fields).items() if value
    )
    yield Part(header.encode(errors="surrogateescape").decode(errors="replace") if fields else "", "header")
    forwarded: list[EmailMessage] = []
    for part in _leaves(message):
        kind = part.get_content_type()
        if kind == "message/rfc822":
            forwarded.append(cast(EmailMessage, part.get_payload(0)))
        elif kind in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename()):
            text = _text(part, name)
            yield from html_parts(text, mark_quotes=True) if kind == "text/html" else [Part(text.strip("\n"))]
        elif kind not in _SIGNATURES and (part.get_filename() or not kind.startswith("image/")):
            label = f'"{part.get_filename()}"' if part.get_filename() else f"of type {kind}"
            unread.append(f"The attachment {label}")
    for each in forwarded:
        yield from _parts(each, name, unread)


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """The parts that a mail program shows: of alternatives, plain text unless it is all but empty."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = cast(list[EmailMessage], list(part.iter_parts()))
    if part.get_content_subtype() == "alternative":
        shown = [list(_leaves(child)) for child in children]
        texts = [
            leaves
            for leaves in shown
            if leaves and leaves[0].get_content_type() in ("text/plain", "text/html")
        ]
        chosen = next(
            (leaves for leaves in texts if len(str(leaves[0].get_payload()).split()) > 1),
            texts[-1] if texts else [],
        )
        yield from chosen
        yield from (
            leaf for leaves in shown if leaves is not chosen for leaf in leaves if leaf.get_filename()
        )
    else:
        for child in children:
            yield from _leaves(child)


def _text(part: EmailMessage, name: str) -> str:
    data = cast(bytes, part.get_payload(decode=True))
    try:
        text = data.decode(part.get_content_charset("utf-8"))
    except (LookupError, UnicodeError):  # Mail often states no charset, or the wrong one.
        text = decode(data, name)
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed" and str(part.get_param("delsp")).lower() == "yes":
        return re.sub(r"(?<!\n--) \n>* ?", "", text)
    return text
