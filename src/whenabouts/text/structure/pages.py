"""Running headers, footers and page numbers, and words that are hyphenated at a line's end."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from whenabouts.text.layout import WRAP, has_stop
from whenabouts.text.structure.draft import HIDDEN, Draft, Line
from whenabouts.text.structure.stamps import MONTHS, WEEKDAYS, find_days, read_stamp

_NUMBER = re.compile(r"(?<![\d:])\d{1,4}(?![\d:])")
_PAGE = r"page\s\d{1,4}(?:\s?(?:of|/)\s?\d{1,4})?"
_PAGE_NUMBER = re.compile(rf"[-–—\[(]?\s?(?:{_PAGE}|\d{{1,3}}(?:\s?(?:of|/)\s?\d{{1,3}})?)\s?[-–—\])]?", re.I)
_PAGE_LABEL = re.compile(rf"(?:\A|\s\s|\t|\s[-–—|·]\s)[\[(]?{_PAGE}[\])]?(?:\Z|\s\s|\t|\s[-–—|·]\s)", re.I)
_LONGEST_HEADER = 200
#: How many lines at the top of a page, and at its foot, may be furniture.
EDGE_LINES = 3

_SPLIT_WORD = re.compile(
    r"(?<![\w-])([^\W\d_]{2,30}+)([-‐\u00ad][^\S\r\n]*+(?:\r?\n|\r)[ \t\u2060]*+)([a-z]{2,30}+)"
)
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_COMPOUND_START = re.compile(
    r"non|self|well|ill|co|ex|mid|anti|semi|half|all|off|on|long|short|high|low|full|cross|post|vice|so"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|third"
)
_COMPOUND_END = re.compile(
    r"and|or|to|up|off|out|old|based|owned|term|year|month|week|day|hour|scale|related"
)
# Syllables that are no words, so that a hyphen beside one can only be the typesetter's.
_PREFIX = re.compile(
    r"a[bcdfglprs]|co[lmnr]|d(?:e|is)|e[fmns]|i[mr]|o[bcp]|su[cfgp]|[a-z]{3,}(?:[^aeiouy][iu]|[aeiou]c)"
)
_SUFFIX = re.compile(
    r"[a-z]?(?:ed|ings?|ers?|ions?|ments?|ness|ly|ity|ities|able|ible|ous|ive|ally|ated?|ations?|ished"
    r"|i[sz]ed?|[ae]nces?|ture|ies)|[^aeiou](?:al|[ae]nts?)|cil|ple|ble"
)


def is_page_number(line: str) -> bool:
    """Whether a line at the edge of a page is its number, or a header that holds it."""
    return len(line) <= _LONGEST_HEADER and bool(_PAGE_NUMBER.fullmatch(line) or _PAGE_LABEL.search(line))


def running_lines(pages: Sequence[Sequence[str]]) -> set[tuple[int, int]]:
    """The page and the place of each line that recurs at this edge of the pages, or counts them."""
    found = set()
    places: defaultdict[tuple[object, ...], set[tuple[int, int]]] = defaultdict(set)
    for page, lines in enumerate(pages):
        for place, line in enumerate(lines):
            if is_page_number(line):
                found.add((page, place))
            elif len(line) <= _LONGEST_HEADER:
                for key in _forms(" ".join(line.split()), page):
                    places[key].add((page, place))
    filled = sum(map(bool, pages))
    for same in places.values():
        # Left and right pages may differ, and so may chapters.
        if len({page for page, _ in same}) >= max(2, min(4, filled / 3)):
            found |= same
    return found


def _forms(line: str, page: int) -> Iterator[tuple[object, ...]]:
    """What a line shares with its like on other pages: all of it, or all but a number that counts on."""
    yield (line,)
    dates = [range(stamp.start, stamp.end) for stamp in find_days(line, 0, len(line))]
    for number in _NUMBER.finditer(line):
        if not any(number.start() in date for date in dates):
            yield line[: number.start()], int(number[0]) - page, line[number.end() :]


def hide_page_furniture(draft: Draft) -> None:
    """Hide the headers and footers of a text that was printed, so that a sentence runs on over a page."""
    if "\f" not in draft.text and not re.search(_PAGE, draft.text, re.I):
        return
    lines = draft.lines()
    pages: list[list[int]] = [[0]] if lines else []
    for number, (line, following) in enumerate(pairwise(lines), 1):
        if "\f" in draft.text[line.end : following.start]:
            pages.append([])
        pages[-1].append(number)
    furniture = {
        number
        for number, line in enumerate(lines)
        if len(line.text) <= _LONGEST_HEADER and _PAGE_LABEL.search(line.text) and not has_stop(line.text)
    }
    for side in (1, -1) if len(pages) > 1 else ():
        edges = [page[::side][:EDGE_LINES] for page in pages]
        running = running_lines([[lines[number].text for number in edge] for edge in edges])
        for page, edge in enumerate(edges):
            for place, number in enumerate(edge):
                if (page, place) not in running:
                    break
                furniture.add(number)
    for number in furniture:
        draft.hide(lines[number].start, lines[number].end)
    body = [number for number in range(len(lines)) if number not in furniture]
    for before, after in pairwise(body):
        is_turn = after > before + 1 or "\f" in draft.text[lines[before].end : lines[after].start]
        if is_turn and runs_on(lines[before].text, lines[after].text):
            _join(draft, lines[before], lines[after])
    draft.apply()


def runs_on(line: str, following: str) -> bool:
    """Whether a sentence goes on from the foot of a page or a column to the top of the next."""
    if has_stop(line) or "\t" in line.strip() + following or following[0] in "-•*#":
        return False
    last = line.rsplit(maxsplit=1)[-1]
    if following[0].islower() or last[-1] in ",-":
        return True
    stamp = read_stamp(following)
    stands_alone = stamp and (stamp.clock or stamp.end == len(following))
    return not stands_alone and (last.islower() or len(line) > 50)


def _join(draft: Draft, line: Line, following: Line) -> None:
    draft.write(line.end, HIDDEN * (following.start - line.end - 1) + "\n")
    draft.breaks[following.start] = WRAP


class Hyphens:
    """Tells the hyphen of "on-/call" from that of "Sep-/tember", by the other words of the text."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> set[str]:
        return {
            *_WORD.findall(_SPLIT_WORD.sub(" ", self._text).lower()),
            *MONTHS,
            *WEEKDAYS,
            "yesterday",
            "tomorrow",
        }

    def is_soft(self, head: str, tail: str, *, typeset: bool) -> bool:
        """Whether the two are one word. An editor breaks lines at hyphens, while a typesetter adds them."""
        head = head.lower()
        if f"{head}-{tail}" in self._words:
            return False
        if head + tail in self._words:
            return True
        if _COMPOUND_START.fullmatch(head) or _COMPOUND_END.fullmatch(tail) or {head, tail} <= self._words:
            return False
        return typeset or bool(_PREFIX.fullmatch(head) or _SUFFIX.fullmatch(tail))


def join_split_words(draft: Draft, block_starts: Container[int]) -> None:
    """Mask the hyphen and the line end within a word, as soft hyphens."""
    hyphens = Hyphens(draft.text)
    for match in _SPLIT_WORD.finditer(draft.text):
        if match.start(3) in block_starts:
            continue
        if match[2][0] == "\u00ad" or hyphens.is_soft(match[1], match[3], typeset=False):
            draft.write(match.start(2), "\u00ad" * len(match[2]))
