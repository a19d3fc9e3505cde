"""What a block is, from how it opens: a heading, a dateline, a diary entry, a log line or a list item."""

import re
from dataclasses import replace

from whenabouts.text.layout import BULLET, COLOUR_CODE, LOG_LEVEL, has_stop
from whenabouts.text.structure.draft import HIDDEN, Segment
from whenabouts.text.structure.stamps import Stamp, find_days, read_stamp

_DECOR = rf"(?:[*_`{HIDDEN}]|{COLOUR_CODE})*+"
_HASHES = re.compile(r"(#{1,6})\s++")
_UNDERLINE = re.compile(r"[-=_*~]{3,}")
_LEAD = re.compile(
    rf"(?:#{{1,6}}\s++|[-=—─]{{2,}}+\s?)?(?:(?:{BULLET})\s*+)?{_DECOR}{LOG_LEVEL}?(?P<bracket>[\[(])?{_DECOR}"
    r"(?:(?:approx\.?|approximately|about|around|ca?\.)\s|~\s?|day\s\d{1,3}\s?[-–—:,(]\s?)?",
    re.I,
)
_WEB_LOG = re.compile(r"\S{1,45}\s-\s\S{1,40}\s\[")
_NOTE = rf"{_DECOR}(?:\s\([^()\n]{{1,40}}\))?[\])]?{_DECOR}"
_NOTHING_MORE = re.compile(rf"{_NOTE}[.:]?{_DECOR}[\s#=—─-]*+")
_SEPARATOR = re.compile(
    rf"{_NOTE}(?:(?P<stop>\.(?:\s?(?:--|[—–])|\s)|(?<=\.)(?:--|[—–]))|:|\s?(?:--|[—–|])|\s-\s|\t|\s\s)"
)
_RANGE = re.compile(r"\s?(?:[-–]|to|until)\s?(?=\d)")
_NEXT_WORD = re.compile(rf"{_NOTE}[,\s]*+(\w*)")
# After these, the date or the time was the subject of a sentence.
_GOES_ON = re.compile(
    r"was|is|will|would|had|has|saw|marked|marks|brought|came|found|seem(?:ed|s)|and|or|to|in|on|at|of|for|when|but|that"
)
_PLACE = r"[^\W\d_][\w.'’-]{0,25}(?:,? [^\W\d_][\w.'’-]{0,25}){0,4}?"
_AGENCY = r"(?:\s\([\w /-]{2,25}\))?"
_DATELINE = re.compile(rf"(?P<place>{_PLACE}){_AGENCY}(?:,\s|\s?(?:--|[-–—])\s?|\s\()")
_DASH = re.compile(rf"\)?{_AGENCY}(?:\s/\w+/)?\s?(?:--|[–—]|-\s|_\s)\s?")
_NO_PLACE = re.compile(
    r"(?:on|in|at|by|from|since|until|after|before|last|next|this|yesterday|today|then|later|however|\w+day"
    r"|updated?|edited|due|deadline|revised|end|start|resolved)\b",
    re.I,
)
_BYLINE = re.compile(
    rf"{_DECOR}(?:(?:first\s)?(?:published|posted|dated?|issued|written)(?:\son)?{_DECOR}:?{_DECOR}\s++"
    r"|by\s[\w .'’-]{3,40}?(?:,|\s[-–—|·•]|\son)\s)",
    re.I,
)
_TITLE_END = re.compile(r"(?:\s[-–—|]\s|[:,]\s|\s\(|\s(?:of|on|for)\s|\A)\Z")


def leading_stamp(text: str, start: int, end: int) -> tuple[Stamp, str] | None:
    """The stamp that opens a line, and how: "alone", before a "stop" as in a diary, or in an "entry"."""
    lead = _WEB_LOG.match(text, start, end) or _LEAD.match(text, start, end)
    stamp = read_stamp(text, lead.end(), end) if lead else None
    if stamp is None or lead is None:
        return None
    after = stamp.end
    if (link := _RANGE.match(text, after, end)) and (last := read_stamp(text, link.end(), end)):
        if stamp.clock and last.clock:
            stamp, after = replace(stamp, end=last.end), last.end
        elif last.has_date:
            return None
    elif link and not stamp.clock and text[link.start()] != " ":
        return None  # "October 29-30"
    is_bare = not (stamp.year or stamp.clock or (stamp.day and stamp.month))
    if _NOTHING_MORE.fullmatch(text, after, end):
        return stamp, "alone"
    if stamp.days_ago is not None and not stamp.clock:
        return None
    if separator := _SEPARATOR.match(text, after, end):
        if separator["stop"] and not stamp.names_day:
            return (stamp, "entry") if stamp.clock or (stamp.year and not stamp.month) else None
        return None if is_bare and stamp.month else (stamp, "stop" if separator["stop"] else "entry")
    word = _NEXT_WORD.match(text, after, end)
    is_digits = stamp.day and stamp.year and not any(map(str.isalpha, text[stamp.start : stamp.end]))
    is_set_off = lead.end() > start or text[after : after + 1] == HIDDEN
    is_label = stamp.clock or is_digits or (is_set_off and stamp.day and stamp.month)
    return (stamp, "entry") if is_label and not (word and _GOES_ON.fullmatch(word[1])) else None


def goes_on(line: str) -> bool:
    """Whether a line continues the sentence that a date on the line above began."""
    return (
        line[0] in ",;"
        or bool(_GOES_ON.fullmatch(line.split(maxsplit=1)[0]))
        or bool(re.match(r"\d{4}\b(?![-/])", line))
    )


def dateline(text: str, start: int, end: int) -> tuple[Stamp, int] | None:
    """The stamp of "PORTVILLE, 12 March 2024 - A ship ..." or "Published 12 March 2024", and its end."""
    if (label := _BYLINE.match(text, start, end)) and (stamp := read_stamp(text, label.end(), end)):
        return (stamp, end) if stamp.day and _NOTHING_MORE.fullmatch(text, stamp.end, end) else None
    for day in find_days(text, start, min(end, start + 90)):
        for at in dict.fromkeys((_weekday_start(text, start, day.start), day.start)):
            place = _DATELINE.fullmatch(text, start, at)
            stamp = read_stamp(text, at, end)
            if not (place and stamp) or _NO_PLACE.match(place["place"]):
                continue
            words = place["place"].split()
            is_name = words[0][0].isupper() and words[-1][0].isupper()
            if (dash := _DASH.match(text, stamp.end, end)) and (is_name or text[start:end].islower()):
                return stamp, dash.end()
            if is_name and "," in place[0][-2:] and _NOTHING_MORE.fullmatch(text, stamp.end, end):
                return stamp, end
        break
    return None


def _weekday_start(text: str, start: int, day: int) -> int:
    weekday = re.search(r"(?i)\b[a-z]{3,6}day,?\s\Z", text[start:day])
    return start + weekday.start() if weekday else day


def classify(text: str, segment: Segment, *, is_underlined: bool = False) -> Segment:
    """`segment`, which is a paragraph so far, with the kind and the stamp that its opening shows."""
    start, end = segment.start, segment.end
    hashes = _HASHES.match(text, start, end)
    stamp, how = leading_stamp(text, start, end) or (None, "")
    if hashes or is_underlined or how == "alone":
        level = len(hashes[1]) if hashes else 2 if is_underlined else None
        return as_heading(text, replace(segment, level=level))
    if how == "stop" and stamp:
        return replace(segment, kind="entry", stamp=replace(stamp, clock=()))  # That is the time of writing.
    if stamp and stamp.clock:
        return replace(segment, kind="log_line", stamp=stamp)
    if stamp or re.match(BULLET, text[start : start + 6]):
        return replace(segment, kind="list_item", stamp=stamp)
    content = text[start:end].strip(HIDDEN)
    is_title = (
        len(content) <= 80 and len(content.split()) <= 8 and content[:1].isupper() and "\n" not in content
    )
    if is_title and (content[-1].isalnum() or content[-1] == ")") and not has_stop(content):
        return replace(segment, kind="heading")
    return segment


def as_heading(text: str, segment: Segment) -> Segment:
    """`segment` as a heading, with the stamp that it opens or ends with."""
    start, end = segment.start, segment.end
    stamp = (leading_stamp(text, start, end) or (None,))[0]
    if stamp is None and len(days := list(find_days(text, start, end))) == 1:
        at = _weekday_start(text, start, days[0].start)
        last = read_stamp(text, at, end)
        if last and _NOTHING_MORE.fullmatch(text, last.end, end) and _TITLE_END.search(text[start:at]):
            stamp = last
    return replace(segment, kind="heading", stamp=stamp)


def is_alone(text: str, segment: Segment) -> bool:
    """Whether a block is its stamp and no more."""
    return (leading_stamp(text, segment.start, segment.end) or (None, ""))[1] == "alone"


def is_underline(line: str) -> bool:
    return bool(_UNDERLINE.fullmatch(line))
