"""Finding the mentions that only repeat others: a message that is quoted, forwarded or filed twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from whenabouts.results.chronology import Passage, Source
from whenabouts.timeline.collection.profiles import Unit
from whenabouts.timex.prefixes import compatible

# Two writers may hit on the same sentence if it has fewer letters than this.
_DISTINCTIVE = 40
# A sentence that recurs, as in a log, is looked for among this many of its latest uses.
_REMEMBERED = 50
_NOT_LETTERS = re.compile(r"[\W_]+")


class _Use(NamedTuple):
    number: int
    mention: Passage
    date: str | None
    written: str | None
    is_quoted: bool


def find_copies(units: Sequence[Unit], sources: Mapping[str, Source]) -> Iterator[tuple[int, int]]:
    """The number of each mention that repeats another, and that of the other."""
    uses = defaultdict(list)
    for number, (row, mention, _) in enumerate(units):
        source, (first, last) = sources[mention.source], mention.sentence
        text, start = source.text, mention.start
        before, after = text[max(first, start - 300) : start], text[start : min(last, start + 300)]
        is_quoted = text[text.rfind("\n", 0, start) + 1 : start].lstrip().startswith(">")
        written = mention.date or (source.date and source.date[:16])
        uses[_letters(before)[-100:], _letters(after)[:100]].append(
            _Use(number, mention, row.date, written, is_quoted)
        )
    for sides, alike in uses.items():
        alike.sort(key=lambda use: (use.is_quoted, not use.written, use.written or "", use.number))
        originals: list[_Use] = []
        is_distinctive = sum(map(len, sides)) >= _DISTINCTIVE
        for use in alike:
            found = [
                each for each in originals[-_REMEMBERED:] if _repeats(use, each, is_distinctive, sources)
            ]
            if found:
                yield use.number, min(found, key=lambda each: _clash(use.written, each.written)).number
            else:
                originals.append(use)


def _repeats(use: _Use, original: _Use, is_distinctive: bool, sources: Mapping[str, Source]) -> bool:
    if use.is_quoted:  # Its own date may be wrong, if "yesterday" was counted from the reply.
        return not (
            original.is_quoted and use.mention.source == original.mention.source and not is_distinctive
        )
    if _clash(use.date, original.date):
        return False
    own, other = use.mention, original.mention
    is_same_message = "T" in (use.written or "") and (use.written, own.author) == (
        original.written,
        other.author,
    )
    if own.source == other.source:
        return is_same_message and is_distinctive and bool(own.author)
    is_same_file = own.start == other.start and sources[own.source].text == sources[other.source].text
    return is_distinctive or is_same_message or (is_same_file and not _clash(use.written, original.written))


def _clash(a: str | None, b: str | None) -> bool:
    return bool(a and b and not compatible(a, b))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()
