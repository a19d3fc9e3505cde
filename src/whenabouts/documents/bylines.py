"""The line that says when a note or a comment was written: "Ana Ruiz commented on 3 May 2021"."""

import re

from whenabouts.text.structure.stamps import Stamp, read_stamp

#: A byline is among the first lines of its block, and no longer than this.
_LINES, _LONGEST = 3, 120
_LINE = re.compile(r"[^\r\n]+")
_NAME = r"@?[\w.'’\[\]-]{1,30}(?: [\w.'’()-]{1,30}){0,3}?"
_LEAD = re.compile(
    rf"[ \t*_#>-]*+(?:{_NAME} (?:commented|replied|added a (?:comment|note)|opened this(?: \w+){{0,2}})"
    rf"|(?:opened|created|raised|logged|submitted|posted|comment|reply|note) (?:by|from) {_NAME}"
    r"(?= on | at |,| ?:| [-–—·|])"
    r"|(?:created|opened|gesendet|envoyé|enviado|inviato|verzonden) ?(?=:)"
    r"|(?:visit|session|comment|note|update|entry) #?\d{1,3}(?= [-–—|]))"
    r"(?: on| at|,| ?:| [-–—·|])? {1,3}",
    re.I,
)
#: No sentence goes on after the date: at most another field does.
_END = re.compile(r"[*_:.]{0,2}\s*\Z|(?: [-–—·|(]| {2}|\t)")
_SIGNATURE = re.compile(r" [-–—|] [A-Z][\w.'’-]{0,20}(?: [A-Z][\w.'’-]{1,20}){1,2}(?: \([^()]{1,30}\))?\s*")


def find_byline(text: str, start: int, end: int) -> Stamp | None:
    """The stamp of the byline that heads a block, if one does."""
    for _, line in zip(range(_LINES), _LINE.finditer(text, start, end), strict=False):
        if len(line[0]) > _LONGEST:
            break
        lead = _LEAD.match(text, *line.span())
        stamp = read_stamp(text, lead.end() if lead else line.start(), line.end())
        if not (stamp and stamp.month and stamp.day):
            continue
        if _END.match(text, stamp.end, line.end()) if lead else _is_signed(text, stamp, line.end()):
            return stamp
    return None


def _is_signed(text: str, stamp: Stamp, end: int) -> bool:
    """Whether a line is only a moment and a name: "9 Mar 2021 16:00 - A. Ruiz"."""
    return bool(stamp.clock and _SIGNATURE.fullmatch(text, stamp.end, end))
