"""The messages of a chat, as WhatsApp, Slack, IRC, Teams and their like export or copy them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from whenabouts.text.structure.draft import HIDDEN, Draft, Line, Segment
from whenabouts.text.structure.stamps import Stamp, read_stamp

_DIRECTION = "\u200e\u200f\u202a\u202c"
_OPEN = re.compile(rf"[{_DIRECTION}]?[\[(]?")
_PERSON = r"@?[^\W\d][\w.'’-]{0,25}(?:,? \(?[^\W\d][\w.'’-]{0,25}\)?| \d\b){0,3}"
_NICK = re.compile(r"[\])]?\s{1,3}(?:<[ @+%~&]?(?P<author>[^\s<>]{1,30})>|\*\s(?=\S))\s?")
_WHATSAPP = re.compile(rf"(?:\]\s|\s-\s)(?:(?P<author>[^:\n]{{1,40}}):(?:\s[{_DIRECTION}]?|\Z))?")
_SPEAKER = re.compile(
    rf"[\])]?(?:\s[-–|])?\s{{1,3}}{HIDDEN}*+(?P<author>{_PERSON}){HIDDEN}*+:{HIDDEN}*+(?:\s|\Z)"
)
_ALONE = re.compile(rf"\]\s(?P<author>{_PERSON})")
_GAP = re.compile(rf"{HIDDEN}*+(?:,|\s[-–—·•|])?\s{{1,8}}[\[(]?")
_CLOSE = re.compile(r"[\])]?(?:\s\(?edited\)?)?\Z|[\])]:?\s{1,3}", re.I)
_NAME = re.compile(_PERSON)
_CLOCK = re.compile(r"\d:\d\d|\d\s?[ap]m", re.I)
_PERSONAL = re.compile(r"\b(?:i|me|my|we|our|you|your|thanks|ok|hi)\b", re.I)
_LABEL = re.compile(
    r"\b(?:trace|debug|info|notice|warn|warning|error|critical|fatal|alerts?|alarm|note|update[ds]?|status|incident"
    r"|outage|impact|action|event|resolved|resolution|mitigation|mitigated|monitoring|investigating|identified"
    r"|detect(?:ed|ion)|deploy(?:ment|ed)?|rollback|fix|cause|start(?:ed)?|end(?:ed)?|time|date|duration|published"
    r"|posted|sent|kernel|timeline|log|begin|opened|closed|at|on|by|the|in|from|to|until|about|around|of|and)\b",
    re.I,
)
_DIVIDER = re.compile(
    r"[-*=\s]*+(?:day changed(?: to)?|log opened|begin logging at|session start:)\s|[-=—─]{2,}+\s?", re.I
)
_DIVIDER_END = re.compile(r"[-*=—─\s]*+")


class _Message(NamedTuple):
    line: Line
    #: Where what was said begins.
    body: int
    stamp: Stamp
    author: str | None
    #: Whether only a chat is written like this. Otherwise it could be a log, or a list.
    is_sure: bool


def find_chat(draft: Draft, lines: Sequence[Line]) -> list[Line]:
    """Record each message's first line, and hide its stamp and its author. Returns the other lines."""
    messages = [message for at in range(len(lines)) if (message := _message(draft.text, lines, at))]
    sure = [message for message in messages if message.is_sure and message.author]
    unsure = [message for message in messages if not message.is_sure]
    is_chat = bool(sure) or (bool(unsure) and _is_talk(draft.text, lines, unsure))
    if not is_chat:
        return list(lines)
    if sure and unsure and not _is_talk(draft.text, lines, unsure):
        messages = [message for message in messages if message.is_sure]
    for line, body, stamp, author, _ in messages:
        end = max(body, line.end)
        draft.add(
            Segment(start=line.start, end=end, kind="message", stamp=stamp, author=author, depth=line.depth)
        )
        draft.hide(line.start, body)
    taken = {message.line.start for message in messages} | {message.body for message in messages}
    rest = [line for line in lines if line.start not in taken and line.end not in taken]
    return [line for line in rest if not _divider(draft, line)]


def _is_talk(text: str, lines: Sequence[Line], messages: Sequence[_Message]) -> bool:
    """Whether lines of "14:02 Ana: ..." are people talking, and not a log with labels."""
    stamped = sum(1 for line in lines if (stamp := _leading(text, line)) and stamp.clock)
    if len(messages) * 2 <= stamped:
        return False
    stops = [*(message.line.start for message in messages[1:]), messages[-1].line.end + 200]
    is_personal = any(
        _PERSONAL.search(text, each.body, stop) for each, stop in zip(messages, stops, strict=True)
    )
    are_names = all((message.author or "").istitle() for message in messages)
    if len(messages) == 1:
        return is_personal and are_names and (stamped == 1 or messages[0].stamp.names_day)
    return is_personal or are_names


def _leading(text: str, line: Line) -> Stamp | None:
    opening = _OPEN.match(text, line.start, line.end)
    return read_stamp(text, opening.end() if opening else line.start, line.end)


def _message(text: str, lines: Sequence[Line], at: int) -> _Message | None:
    line = lines[at]
    if _CLOCK.search(line.text, 0, 100):
        stamp = _leading(text, line)
        return _stamp_first(text, line, stamp) if stamp and stamp.clock else _author_first(text, line)
    # The author on one line, and the stamp on the next.
    if at + 2 < len(lines) and _is_name(line.text) and line.text.istitle() and not lines[at + 1].after_blank:
        below = lines[at + 1]
        stamp = _leading(text, below)
        if (
            stamp
            and stamp.clock
            and _CLOSE.fullmatch(text, stamp.end, below.end)
            and not read_stamp(line.text)
        ):
            return _Message(line, below.end, stamp, line.text, False)
    return None


def _stamp_first(text: str, line: Line, stamp: Stamp) -> _Message | None:
    if match := _NICK.match(text, stamp.end, line.end):
        return _Message(line, match.end(), stamp, match["author"], True)
    has_comma = re.match(r"\d+[/.-]\d+[/.-]\d+, \d", text[stamp.start : stamp.end])
    if has_comma and (match := _WHATSAPP.match(text, stamp.end, line.end)):
        author = match["author"] and match["author"].strip(f"~ \u202f{_DIRECTION}")
        return _Message(line, match.end(), stamp, author, True)
    match = _SPEAKER.match(text, stamp.end, line.end) or _ALONE.fullmatch(text, stamp.end, line.end)
    if match and _is_name(match["author"]):
        return _Message(line, match.end(), stamp, match["author"], False)
    return None


def _author_first(text: str, line: Line) -> _Message | None:
    for gap in _GAP.finditer(text, line.start, min(line.end, line.start + 60)):
        stamp = read_stamp(text, gap.end(), line.end)
        if stamp and stamp.clock:
            author, close = text[line.start : gap.start()], _CLOSE.match(text, stamp.end, line.end)
            return _Message(line, close.end(), stamp, author, False) if close and _is_name(author) else None
    return None


def _is_name(text: str) -> bool:
    if not _NAME.fullmatch(text) or _LABEL.search(text) or text.endswith("."):
        return False
    words = text.split()
    return (
        (words[0][0].isupper() and not words[-1][0].islower())
        or len(words) == 1
        or (text.islower() and len(words) == 2)
    )


def _divider(draft: Draft, line: Line) -> bool:
    """Record and hide a line such as "--- Day changed Tue Aug 24 2021"."""
    lead = _DIVIDER.match(draft.text, line.start, line.end)
    stamp = read_stamp(draft.text, lead.end() if lead else line.start, line.end)
    if not (stamp and stamp.names_day and _DIVIDER_END.fullmatch(draft.text, stamp.end, line.end)):
        return False
    if not lead and stamp.day is None and not line.after_blank:
        return False  # A message of one word, such as "Friday".
    draft.add(Segment(start=line.start, end=line.end, kind="header", stamp=stamp, depth=line.depth))
    draft.hide(line.start, line.end)
    return True
