"""Chats that Slack, Teams and Telegram export as JSON. Each message is written as a line of a chat."""

import datetime
import html
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from whenabouts.documents.document import Document, Part, assemble
from whenabouts.documents.html import html_parts
from whenabouts.errors import InputError
from whenabouts.results.doc import Notice

_IN_UTC = Notice(
    kind="time_zone",
    message='The export gives its times in UTC, so near midnight a writer\'s "today" may be a day off.',
)


def read_json(text: str, name: str) -> Document:
    """A chat. Other JSON is refused, since its keys and values are no prose."""
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = None
    items = found.get("messages", found.get("value")) if isinstance(found, dict) else found
    messages = list(filter(None, map(_message, items))) if isinstance(items, list) else []
    if not messages:
        raise InputError(f"{name} holds JSON records, not one text. For JSON Lines, use `whenabouts batch`.")
    messages.sort(key=lambda message: message[0].replace(tzinfo=None))
    # Only a chat is written "[date, time] author:", whatever its authors are called.
    parts = (
        Part(f"[{sent:%Y-%m-%d, %H:%M}] {author.replace(':', ' ')[:40]}: {said.strip()}", "message")
        for sent, author, said in messages
    )
    return assemble(parts, name, warnings=[_IN_UTC] if messages[0][0].tzinfo else [])


def _message(item: Any) -> tuple[datetime.datetime, str, str] | None:
    with suppress(AttributeError, KeyError, TypeError, ValueError, OverflowError, OSError):
        if "ts" in item:
            profile: Mapping[str, str] = item.get("user_profile") or {}
            author = profile.get("real_name") or item.get("user_name") or item.get("username") or item["user"]
            said = html.unescape(re.sub(r"<[^<>|]*\|([^<>]*)>", r"\1", item["text"]))
            return datetime.datetime.fromtimestamp(float(item["ts"]), datetime.UTC), str(author), said
        if "createdDateTime" in item:
            sent = datetime.datetime.fromisoformat(item["createdDateTime"])
            said = "\n".join(part.text for part in html_parts(item["body"]["content"]))
            return sent, str(item["from"]["user"]["displayName"]), said
        pieces = item["text"] if isinstance(item["text"], list) else [item["text"]]
        said = "".join(piece if isinstance(piece, str) else piece["text"] for piece in pieces)
        return datetime.datetime.fromisoformat(item["date"]), str(item["from"]), said
    return None
