"""Settling numbers that are times only among their like, by the expressions that came before them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from whenabouts.timex.meanings import Clock, Mention, Named, Numeric, Point

#: For how many characters a text is taken to keep to a way of writing.
_HABIT = 1_500
_LIST_LINK = re.compile(r",? ?(?:(?:and|or|to|through|thru|until|&|[-–]) ?)?\(?", re.IGNORECASE)
_BEFORE_A_CLOCK = re.compile(r"\b(?:by|until|till|from|to|and|between|around|before|after) \Z", re.IGNORECASE)


def confirmed(text: str, mentions: Iterable[Mention]) -> Iterator[Mention]:
    """`mentions` without the doubtful ones that nothing bears out."""
    last: Mention | None = None
    ancient_year, ancient_end, military_end = 0, -_HABIT, -_HABIT
    for mention in mentions:
        point = mention.meaning
        if not isinstance(point, Point):
            yield mention
            continue
        year = point.day.year if isinstance(point.day, Named) else None
        is_military = mention.start - military_end < _HABIT
        if mention.doubtful and year:
            if mention.start - ancient_end >= _HABIT or abs(abs(ancient_year) - year) > 60:
                continue
            year *= 1 if ancient_year > 0 else -1
            mention = replace(mention, meaning=Point(Named(year=year)))
        elif mention.doubtful and isinstance(point.day, Numeric):
            if not (last and _LIST_LINK.fullmatch(text, last.end, mention.start)):
                continue
        elif mention.doubtful and not is_military:
            continue
        elif year and is_military and (clock := _as_clock(text, mention, year)):
            mention = replace(mention, meaning=Point(clock=clock))
        if year and year < 1_000:
            ancient_year, ancient_end = year, mention.end
        if point.clock and point.clock.military:
            military_end = mention.end
        last = mention
        yield mention


def _as_clock(text: str, mention: Mention, year: int) -> Clock | None:
    """Among times such as "0930 hours", "until 1800" is six in the evening. A round one is, at least."""
    is_round = mention.end - mention.start == 4 and year % 5 == 0 and year % 100 < 60
    if (
        not is_round
        or 2000 < year < 2030
        or not _BEFORE_A_CLOCK.search(text, max(0, mention.start - 9), mention.start)
    ):
        return None
    return Clock(hour=year // 100, minute=year % 100, military=True)
