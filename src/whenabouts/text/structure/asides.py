"""Marks that tell nothing: citations, footnote marks, emphasis, a transcript's offsets."""

import re
from collections.abc import Sequence

from whenabouts.text.layout import ITEM
from whenabouts.text.structure.draft import Draft, Line
from whenabouts.text.structure.stamps import MONTHS, WEEKDAYS, read_stamp

_YEAR = r"(?:1[5-9]|20)\d\d"
_NO_AUTHOR = "|".join(
    [
        *MONTHS,
        *WEEKDAYS,
        *(month[:3] for month in MONTHS),
        "sept",
        "spring",
        "summer",
        "autumn",
        "fall",
        "winter",
    ]
)
_SURNAME = rf"(?!(?i:{_NO_AUTHOR})\b)[A-Z][\w'’-]{{1,30}}"
_AUTHORS = (
    rf"{_SURNAME}(?:(?:(?:,\s{_SURNAME}){{0,4}},?\s(?:and|&)\s{_SURNAME}|\set\sal\.?),?|,)\s{_YEAR}[a-z]?"
    r"(?:[,:]\s?(?:pp?\.\s?)?\d[\d–-]{0,10})?"
)
_SOURCE = (
    r"(?i:sources?:|see\s|cf\.|refs?[.:]|citing\s|retrieved\s|accessed\s|ex\.\s|exhibit\s|dkt\.|ibid|photo:)"
)
_CITATION = re.compile(
    rf"\({_SOURCE}[^()]{{0,200}}\)|\[{_SOURCE}[^\[\]]{{0,200}}\]|[(\[]{_AUTHORS}(?:;\s{_AUTHORS}){{0,10}}[)\]]"
    rf"|(?<=et al\.\s)\({_YEAR}[a-z]?\)|(?<=[.!?] )\[[^\[\]\n]{{0,80}}\b{_YEAR}\b[^\[\]\n]{{0,20}}\](?![(:])"
    rf"|\b(?:Retrieved|Accessed)\s(?:on\s)?[\w ,/-]{{0,20}}{_YEAR}[\d-]{{0,6}}\."
    # Law reports: 410 U.S. 113 (1973), 12 F.3d 45 (9th Cir. 1998), [1998] 2 AC 12.
    rf"|\b\d{{1,4}}\s(?:[A-Z][A-Za-z]{{0,6}}\.\s?){{1,4}}(?:\d[a-z]{{1,2}}\s)?\d{{1,5}}(?:,\s[\d–-]{{1,11}})?"
    rf"\s\([^()]{{0,40}}{_YEAR}\)|[\[(]{_YEAR}[\])]\s(?:\d{{1,2}}\s)?[A-Z][A-Z.]{{1,7}}\s(?:[A-Z][a-z]{{1,5}}\s)?\d{{1,5}}\b"
)
_FOOTNOTE = re.compile(
    r"(?<=[\d.,;])(?:\[\^?\d{1,3}\])++(?![(:])|(?<=[\d.,;])(?<![×x] 10)(?<![×x]10)[⁰¹²³⁴-⁹]++"
)
_STRONG = re.compile(r"(?<![\w*])(\*\*|__)(?=\S)[^\n]{1,300}?(?<=\S)(\1)(?![\w*])")
_LINK = re.compile(r"(!?\[)[^\[\]\n]{1,300}(\]\([^\s()]{1,500}\))")

_OFFSET = r"\d\d?:[0-5]\d(?::[0-5]\d)?(?:[.,]\d{1,3})?"
_CUE = re.compile(rf"{_OFFSET}\s-->\s{_OFFSET}.*")
_BRACKETED = re.compile(rf"[\[(]({_OFFSET})(?:\s?[-–]\s?{_OFFSET})?[\])](?!\s<)")
_LEADING = re.compile(rf"({_OFFSET})(?:\Z|\s[-–]?\s?(?=[A-Z][\w .'-]{{0,30}}:\s))")
_TRAILING = re.compile(rf"(?:[A-Z][\w.'-]{{0,20}}\s{{1,4}}|\d\s{{1,4}}){{1,4}}({_OFFSET})")
_LOG_LEVEL = re.compile(r"\b(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b")
_RECORDING = re.compile(r"\b(?:transcript|recording|interview|podcast|speaker \d)", re.I)


def hide_asides(draft: Draft) -> None:
    text = draft.text
    for match in _CITATION.finditer(text):
        start = match.start()
        draft.hide(start - (text[start - 1 : start] == " "), match.end())
    for match in _FOOTNOTE.finditer(text):
        draft.hide(*match.span())
    for pattern in (_STRONG, _LINK):
        for match in pattern.finditer(text):
            draft.hide(*match.span(1))
            draft.hide(*match.span(2))
    draft.apply()


def hide_offsets(draft: Draft, lines: Sequence[Line]) -> bool:
    """Hide a transcript's offsets, which look like clock times, and say whether there were any.

    They start near zero, or the text says at its top that it is a transcript.
    """
    found: list[tuple[Line, int, int, str]] = []
    for line in lines:
        if ":" not in line.text:
            continue
        if _CUE.fullmatch(line.text):
            found.append((line, line.start, line.end, "0:00"))
        elif match := _LEADING.match(line.text) or _TRAILING.fullmatch(line.text):
            found.append((line, line.start + match.start(1), line.start + match.end(1), match[1]))
        else:
            found += [
                (line, line.start + each.start(), line.start + each.end(), each[1])
                for each in _BRACKETED.finditer(line.text)
            ]
    if not found or _LOG_LEVEL.search(found[0][0].text):
        return False
    first = found[0][3]
    stamps = (read_stamp(line.text.lstrip("[")) for line in lines if line.start < found[0][0].start)
    follows_clock = any(stamp and stamp.clock for stamp in stamps)
    is_announced = _RECORDING.search(draft.text, 0, min(found[0][2] + 20, 500))
    if follows_clock or int(first.partition(":")[0]) > (3 if is_announced else 0):
        return False
    for line, start, end, _ in found:
        draft.hide(start, end + (draft.text[end : end + 1] == " "))
        if start == line.start and end < line.end:
            draft.breaks[end + (draft.text[end] == " ")] = ITEM
    return True
