"""Which line breaks the writer meant, and which only wrap a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

#: What stands for a line break in a tidy text. A LINE may yet be a ragged wrap; an ITEM is surely meant.
WRAP, LINE, ITEM, PARAGRAPH = " ", "\n", "\n\t", "\n\n"
#: Soft hyphens, zero-width spaces and byte-order marks.
INVISIBLE = "\u00ad\u200b\u2060\ufeff"
#: What colours a log that was saved from a terminal.
COLOUR_CODE = r"\x1b\[[0-9;]{0,30}[mK]"

_COLOUR_CODE = re.compile(COLOUR_CODE)
_VISIBLE = rf"[^\s{INVISIBLE}]"
_LINE = re.compile(rf"{_VISIBLE}(?:[^\r\n\f\u2028\u2029]*{_VISIBLE})?")
_NEWLINE = re.compile(r"\r{0,2}\n|[\r\f\u2028]")

_DOTS = "•◦▪▫‣·●○■□►➢✓"
BULLET = rf"[{_DOTS}]|(?:[-*+–—#>]+|\(?\d\d?[.)]|\(?[a-h]\))\s"
_BULLET = re.compile(BULLET)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_CLOCK = r"\d\d?:\d\d\b"
_DAY = (
    rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{{0,6}},?\s)?(?:\d{{1,4}}[-/.](?:\d\d?|{_MONTH})[-/.]\d{{1,4}}"
    rf"|(?:{_MONTH}\s\s?\d\d?|\d\d?\s{_MONTH})(?:,?\s\d{{4}})?|{_MONTH}\s\d{{4}}|[12]\d{{3}})"
)
LOG_LEVEL = r"(?:\[?(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)[\]:]?\s{1,5})"
# No prose starts a line like this: "[09:30] ...", "INFO 2024-03-05 ...", "Mar  5 09:30:01 ...", "1988: ...".
_ENTRY = re.compile(
    rf"(?:{LOG_LEVEL}\[?|\[)(?:{_DAY}[\]\sT:,]|{_CLOCK})|\S{{1,45}}\s-\s\S{{1,40}}\s\[{_DAY}:"
    rf"|{_DAY},?[\sT]{_CLOCK}:\d\d|(?:{_DAY}|{_CLOCK}(?:\s?[aApP]\.?[mM]\.?)?)(?::\s|\t)"
)
# Wrapped prose may, so these count only among their like or after a stop.
_STAMP = re.compile(rf"\d{{4}}-\d\d-\d\d|{_CLOCK}(?!\s?[ap]\.?m\b)")
_WEAK_STAMP = re.compile(rf"{_CLOCK}|{_DAY}(?:,?\s{_CLOCK}|\s[-–—]\s)|\d{{1,4}}[/.]\d\d?[/.]\d{{1,4}}\s")
_UNDERLINE = re.compile(r"[-=_*~]{3,}")
_HEADING = re.compile(r"#{1,6}\s")
_STOP = re.compile(r"""[.!?:]["”’')\]]{0,3}\Z""")
_ABBREVIATION = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|No|Mrs?|Ms|Dr|St|Gov|Sen|Rep|Gen|[A-Z]|[ap]\.m"
    r"|mrs?|dr|prof)\.\Z"
)
_NEVER_LAST = frozenset({"the", "a", "an", "of", "and", "at", "by", "from", "since", "until", "with"})
#: A text is taken to be wrapped at the usual width or more, unless its own lines show a narrower margin.
_NARROWEST_WRAP, _USUAL_WRAP, _WIDEST_WRAP = 12, 40, 200


def line_breaks(text: str) -> dict[int, str]:
    """For the offset of each line's first visible character, the kind of break that comes before it."""
    kinds: dict[int, str] = {}
    is_wrapped = False
    after_stops = []
    paragraphs = list(_paragraphs(text))
    bare = [[_COLOUR_CODE.sub("", line[0]).strip() or line[0] for line in lines] for lines in paragraphs]
    margin, has_case = _narrow_margin(bare), not text.islower()
    for lines, words in zip(paragraphs, bare, strict=True):
        kinds[lines[0].start()] = PARAGRAPH
        judged = _judge(words, margin, has_case)
        for (line, following), kind in zip(pairwise(lines), judged, strict=True):
            kinds[following.start()] = kind
            if kind == WRAP and has_stop(line[0]):
                after_stops.append(following.start())
            elif kind == WRAP:
                is_wrapped = True
    # A text that never breaks inside a sentence has a line for each sentence or paragraph.
    return kinds if is_wrapped else kinds | dict.fromkeys(after_stops, LINE)


def _paragraphs(text: str) -> Iterator[list[re.Match[str]]]:
    """The lines between blank lines, without their margins."""
    lines: list[re.Match[str]] = []
    for line in _LINE.finditer(text):
        gap = text[lines[-1].end() : line.start()] if lines else ""
        if "\u2029" in gap or len(_NEWLINE.findall(gap)) > 1:
            yield lines
            lines = []
        lines.append(line)
    if lines:
        yield lines


def _narrow_margin(paragraphs: Sequence[Sequence[str]]) -> int:
    """The width of the paragraphs that are plainly wrapped sentences, up to the usual width."""
    widths = [
        _longest(lines)
        for lines in paragraphs
        if any(has_stop(line) for line in lines[1:])
        and any(b[0].islower() or a.rsplit(maxsplit=1)[-1] in _NEVER_LAST for a, b in pairwise(lines))
    ]
    return min(_USUAL_WRAP, max(_NARROWEST_WRAP, *widths)) if widths else _USUAL_WRAP


def _longest(lines: Sequence[str]) -> int:
    # A long address stands out beyond the margin, and says nothing of where that is.
    return max((len(line) for line in lines if len(line.split(maxsplit=1)) > 1), default=0)


def _judge(lines: Sequence[str], margin: int, has_case: bool) -> Iterator[str]:
    """The kind of each break between the lines of one paragraph."""
    longest = _longest(lines)
    width = max(margin, longest)
    opening = lines[0]
    for number, (line, following) in enumerate(pairwise(lines)):
        # Wrapping breaks a line only where the next word does not fit; any other break was meant.
        needed = len(line) + 1 + len(following.split(maxsplit=1)[0])
        is_short = needed < 0.85 * width
        is_unfinished = line.rsplit(maxsplit=1)[-1] in _NEVER_LAST or (
            following[0].islower() and (has_case or needed > 0.6 * width)
        )
        if _starts_item(opening, line, following, is_short):
            kind = ITEM
        elif is_unfinished or line.endswith(",") or (line[-1] in "-‐‑" and line[-2:-1].isalnum()):
            kind = WRAP
        elif number == 0 and longest >= _USUAL_WRAP and (is_short or (needed <= longest and _is_title(line))):
            kind = ITEM  # A headline.
        else:
            kind = LINE if is_short or longest > _WIDEST_WRAP else WRAP
        if kind != WRAP:
            opening = following
        yield kind


def _starts_item(opening: str, line: str, following: str, is_short: bool) -> bool:
    """Whether `following` starts a list item or a log entry. `opening` began the block that `line` is in."""
    if _HEADING.match(line) or _UNDERLINE.fullmatch(line) or _UNDERLINE.fullmatch(following):
        return True
    ends_in_lower_case_word = line[-1].isalpha() and line.rsplit(maxsplit=1)[-1].islower()
    is_over = has_stop(line) or (is_short and not ends_in_lower_case_word)
    if _BULLET.match(following):
        return is_over or following[0] in _DOTS or _is_item(opening)
    if _ENTRY.match(following):
        return is_over or _is_item(opening) or not ends_in_lower_case_word
    if _STAMP.match(following):
        return is_over or _is_stamped(opening)
    return bool(_WEAK_STAMP.match(following)) and _is_stamped(opening)


def _is_stamped(line: str) -> bool:
    return bool(_ENTRY.match(line) or _STAMP.match(line) or _WEAK_STAMP.match(line))


def _is_item(line: str) -> bool:
    return bool(_BULLET.match(line)) or _is_stamped(line)


def has_stop(line: str) -> bool:
    return bool(_STOP.search(line[-4:])) and not _ABBREVIATION.search(line[-12:])


def _is_title(line: str) -> bool:
    """Whether a line is In Title Case or IN CAPITALS, and has no mark at its end."""
    long_words = [word for word in line.split() if len(word) > 4]
    return line[-1].isalnum() and len(long_words) > 2 and not any(word[0].islower() for word in long_words)
