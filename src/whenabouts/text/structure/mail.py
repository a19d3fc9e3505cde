"""Where a mail message starts: its header, or the line that introduces its quotation."""

import re
from collections.abc import Sequence

from whenabouts.text.structure.draft import HIDDEN, Draft, Line, Segment
from whenabouts.text.structure.stamps import Stamp, read_stamp

_FIELD = re.compile(
    rf"[*{HIDDEN}]{{0,2}}(from|to|cc|bcc|sent|date|date sent|sent on|subject|re|reply-to|sender"
    rf"|importance|priority"
    r"|attachments?|message-id|in-reply-to|references|received|return-path|mime-version|content-[a-z-]+|x-[\w-]+)"
    rf"[*{HIDDEN}]{{0,2}}\s?:[*{HIDDEN}]{{0,2}}\s*",
    re.I,
)
_DATE_FIELDS = ("sent", "date sent", "sent on", "date")
_RULE = re.compile(
    r"[-_=\s]*+(?:original (?:message|appointment)|(?:begin )?forwarded message"
    r"|forwarded by .{1,100})[-_=:\s]*+"
    r"|_{10,}|-{20,}",
    re.I,
)
_REPLY = re.compile(r"(?:re|fwd?|aw)\s?:", re.I)
_ADDRESS = re.compile(r"\s?[<\[(](?:mailto:)?\s?[^\s<>@]{1,64}@[^<>]{1,200}[>\])]{1,2}")
# Each is matched against lines that are joined by spaces. The stamp starts at `when`.
_ATTRIBUTIONS = [
    re.compile(form, re.I)
    for form in (
        r"(?:-++\s)?(?:on|at)\s(?P<when>.{6,200}?)\s(?:wrote|writes)\s?(?::|-++)",
        r"(?P<author>[^:]{1,100}?)\s(?:wrote|writes)\s(?:on|at)\s(?P<when>.{6,60}):",
        r"quoting\s(?P<author>[^:]{1,100}?)\s\((?P<when>\d.{6,40})\):",
        r"(?P<when>\d{4}-\d\d-\d\d\s.{1,150}@[^<>]{1,100}>):",
    )
]
_OPENING = re.compile(r"(?:-++\s)?(?:on|at|quoting)\s|\d{4}-|.{1,100}\swr(?:ote|ites)\s(?:on|at)\b", re.I)
#: A field, or the line that introduces a quotation, may be wrapped over this many lines.
_WRAPPED_LINES = 6
_FRONT_MATTER = re.compile(r"\ufeff?(---|\+\+\+)[ \t]*\r?\n[\w-]+ ?[:=].*?\n\1[ \t]*(?=\r?\n|\Z)", re.DOTALL)
_FRONT_DATE = re.compile(r"""^(?:date|published|pub(?:lish)?_?date|created)\s?[:=]\s*["']?""", re.I | re.M)


def front_matter(text: str) -> tuple[int, Stamp | None]:
    """Where Markdown's front matter ends, or 0, and the date that it states."""
    match = _FRONT_MATTER.match(text)
    if match is None:
        return 0, None
    stamps = (read_stamp(text, key.end(), match.end()) for key in _FRONT_DATE.finditer(text, 0, match.end()))
    return match.end(), next((stamp for stamp in stamps if stamp and stamp.year and stamp.day), None)


def find_mail(draft: Draft, lines: Sequence[Line]) -> list[Line]:
    """Record and hide each header. Returns the other lines."""
    rest: list[Line] = []
    at = unmatched = 0
    while at < len(lines):
        fields, stop = _fields(lines, at) if at >= unmatched else ({}, at)
        if _is_header(draft.text, fields):
            start = rest.pop().start if rest and _RULE.fullmatch(rest[-1].text) else lines[at].start
            _add_header(draft, fields, start, lines[stop - 1])
            at = stop
        elif after := _attribution(draft, lines, at):
            at = after
        else:
            rest.append(lines[at])
            at, unmatched = at + 1, max(stop, unmatched)
    return rest


_Fields = dict[str, list[Line]]


def _fields(lines: Sequence[Line], at: int) -> tuple[_Fields, int]:
    """The run of fields that starts at a line, each with the lines of its value, and the line after it."""
    fields: _Fields = {}
    while at < len(lines) and (key := _FIELD.match(lines[at].text)):
        name, line = key[1].lower(), lines[at]
        if name in fields and (name in ("from", *_DATE_FIELDS) or line.after_blank):
            break
        value = [line._replace(start=line.start + key.end(), text=line.text[key.end() :])]
        at += 1
        # A value goes on where another field follows with no gap, or where it is plainly unfinished.
        ahead = lines[at : at + _WRAPPED_LINES]
        stop = next((n for n, each in enumerate(ahead) if each.after_blank or _FIELD.match(each.text)), None)
        if stop is not None and not ahead[stop].after_blank:
            value += ahead[:stop]
        elif ahead and not _FIELD.match(ahead[0].text) and _goes_on(name, value[0].text, ahead[0]):
            value += ahead[:1]
        at += len(value) - 1
        fields[name] = [each for each in value if each.text] or value
    return fields, at


def _goes_on(name: str, value: str, following: Line) -> bool:
    if following.after_blank:
        return not value and name not in ("subject", "cc", "bcc")
    return not value or (name in _DATE_FIELDS and following.text[0].isdigit() and len(following.text) < 20)


def _value(lines: Sequence[Line]) -> str:
    return " ".join(" ".join(line.text for line in lines).replace(HIDDEN, "").split())


def _is_header(text: str, fields: _Fields) -> bool:
    people = [name for name in ("from", "to") if name in fields]
    # "From: 09:00" and "To: 17:00" are the hours of something.
    if not people or any((s := read_stamp(_value(fields[name]))) and (s.clock or s.year) for name in people):
        return False
    return not fields.keys().isdisjoint(_DATE_FIELDS) or ("from" in fields and "subject" in fields)


def _add_header(draft: Draft, fields: _Fields, start: int, last: Line) -> None:
    stamps = (read_stamp(_value(fields[name])) for name in _DATE_FIELDS if name in fields)
    stamp = next((stamp for stamp in stamps if stamp and stamp.names_day), None)
    author = author_of(_value(fields.get("from", [])))
    draft.add(
        Segment(
            start=start,
            end=last.end,
            kind="header",
            stamp=stamp,
            author=author,
            depth=last.depth,
            opens=last.depth,
        )
    )
    # A subject may be all that a message says. That of a reply only repeats another.
    subject = fields.get("subject", [])
    if len(_value(subject).split()) > 2 and not _REPLY.match(_value(subject)):
        draft.hide(start, subject[0].start)
        start = subject[-1].end
    draft.hide(start, last.end)


def _attribution(draft: Draft, lines: Sequence[Line], at: int) -> int | None:
    """Record "On 2 April 2022, Jess wrote:", if it starts at this line, and return the line after it."""
    first = lines[at]
    if not _OPENING.match(first.text):
        return None
    for stop in range(at + 1, min(at + _WRAPPED_LINES, len(lines)) + 1):
        last = lines[stop - 1]
        if stop > at + 1 and (last.after_blank or last.depth != first.depth):
            break
        if not last.text.endswith((":", "-")):
            continue
        joined = _value(lines[at:stop])
        match = next(filter(None, (form.fullmatch(joined) for form in _ATTRIBUTIONS)), None)
        stamp = read_stamp(joined, *match.span("when")) if match else None
        if not (match and stamp and stamp.day):
            continue
        depth = max(first.depth, lines[stop].depth if stop < len(lines) else 0)
        author = match.groupdict().get("author") or joined[stamp.end : match.end("when")]
        # "On 3 May 1920 the judge wrote:" is a part of the story.
        if not (stamp.clock or "@" in joined or depth > first.depth):
            break
        draft.add(
            Segment(
                start=first.start, end=last.end, kind="header", stamp=stamp, author=author_of(author),
                depth=first.depth, opens=depth,
            )
        )  # fmt: skip
        draft.hide(first.start, last.end)
        return stop
    return None


def author_of(sender: str) -> str | None:
    """The name in "Pat Example <pat@example.com>", or else the address."""
    marks = " ,\"'<>*"
    return _ADDRESS.sub("", sender).strip(marks) or sender.strip(marks) or None
