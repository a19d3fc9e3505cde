"""What the rules for dates share."""

import calendar
from dataclasses import replace

from whenabouts.timex.lexicon import (
    MODIFIER_WORDS,
    TIME_PREPOSITIONS,
    YEAR,
    read_step,
    read_year,
    words,
)
from whenabouts.timex.meanings import Named, Point
from whenabouts.timex.notation import Match
from whenabouts.timex.vocabulary import UNIT_WORDS

AND_YEAR = f"((, | (of | in) (the year)?)? year:({YEAR}))?"
#: Words that make the four digits before them a time of day.
CLOCK_WORDS = words("am pm hrs hours h z")
#: Words that make the number before them a quantity.
MEASURES = UNIT_WORDS.keys() | words(
    "% percent per million billion thousand dollars euros pounds yen usd eur gbp km kilometres kilometers "
    "miles metres meters feet ft m kg g tons tonnes acres people men women children times points ms mb gb kb "
    "bytes rpm mhz hz px x sq square calories words pages"
)
#: Words that make the number after them a name or a quantity.
LABELS = words(
    "no number flight room suite order port error code id pid page line route model version build ticket "
    "issue invoice bill resolution section rule form box ext extension windows iso rfc unit item "
    "about approximately nearly almost than least over some = + * / $ € £ ¥ #"
)


def is_date(month: int, day: int, year: int | None = None) -> bool:
    """Whether the calendar has that day, in `year` or else in some year."""
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year or 2000, month)[1]


def dated(match: Match, named: Named) -> Point:
    """`named`, with the year or the "last" and "next" that the match holds."""
    if match["year"]:
        named = replace(named, year=read_year(match), short_year=match["year"] == "#elided")
    if match["step"]:
        direction, from_story = read_step(match["step"])
        named = replace(named, direction=direction, from_story=from_story)
    return Point(named)


def is_introduced(match: Match) -> bool:
    """Whether a word such as "in" or "late" stands before it."""
    return match.before() in TIME_PREPOSITIONS or match.before() in MODIFIER_WORDS
