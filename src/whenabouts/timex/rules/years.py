"""Rules for years: "1863", "431 to 404 BC", "1990-95", "FY18"."""

import re

from whenabouts.timex.lexicon import (
    WEAK_PREPOSITIONS,
    YEAR,
    read_year,
    words,
)
from whenabouts.timex.meanings import Mention, Named, Point
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.clocks import is_clock_before_weekday
from whenabouts.timex.rules.common import CLOCK_WORDS, LABELS, MEASURES, dated, is_introduced

RULES = Rules()

#: The rest of a name such as 2019-nCoV; "2019-era" and "2010-Present" hold years.
_CODE_TAIL = re.compile(r"[-‐‑][A-Za-z]{1,9}[A-Z]")


@RULES.add(
    "(first:(<whole>) (<to> | <and> | <slash>))? year:(<whole> <era>)",
    "first:(ad <whole>) (<to> | <and>) year:(<whole>)",
    "year:(ad <whole>)",
)
def _years_of_era(match: Match) -> list[Mention] | None:
    last = read_year(match)
    if not last:
        return None
    first = (read_year(match, "first") or 0) * (1 if last > 0 else -1)
    if match["first"] and not (first and first < last):
        return None
    years = {"first": first, "year": last}
    return [match.mention(Point(Named(year=year)), name) for name, year in years.items() if year]


@RULES.add("#integer")
def _year_without_era(match: Match) -> list[Mention] | None:
    introduced = is_introduced(match) or match.before() in (
        "by",
        "from",
        "of",
        "to",
        "and",
        "before",
        "after",
    )
    counts = not match.pauses() and not match.beside_name(1)
    if not introduced or counts or not 100 <= int(match.source()) < 1000:
        return None
    return [match.mention(Point(Named(year=int(match.source()))), doubtful=True)]


@RULES.add("the year year:(#integer)")
def _early_year(match: Match) -> Point | None:
    year = int(match.source("year"))
    return Point(Named(year=year)) if year >= 100 and match.after() not in MEASURES else None


@RULES.add("(the years)? first:(#year) #dash last:(#year | #day | #integer)")
def _years(match: Match) -> Point | list[Mention] | None:
    first, digits = int(match.source("first")), match.source("last")
    last = int(digits) + (first // 100 * 100 if len(digits) == 2 else 0)
    if match.after() in MEASURES or match.before() in LABELS or "#dash" in (match.before(), match.after()):
        return []
    if first < last <= first + 150:
        return [
            match.mention(Point(Named(year=year)), name) for year, name in ((first, "first"), (last, "last"))
        ]
    if len(digits) == 2 and 1 <= int(digits) <= 12 and first >= 1900:
        return Point(Named(year=first, month=int(digits)))
    return None if " " in match.source() else []


@RULES.add(
    f"known:(the? (fiscal | calendar) year? | the year | the years | fy | cy) year:({YEAR})",
    "(fy | cy) short:(#day | #integer)",
    f"year:({YEAR})",
)
def _year(match: Match) -> Point | None:
    if digits := match.source("short"):
        return Point(Named(year=int(digits), short_year=True)) if len(digits) == 2 else None
    if not (year := read_year(match)):
        return None
    if match["known"] or _is_year(match, year):
        return dated(match, Named())
    return None


def _is_year(match: Match, year: int) -> bool:
    before, after = match.before(), match.after()
    if match["year"].startswith("two") and not (is_introduced(match) and year > 2000):
        return False
    if before == "about" and year % 50 and match.pauses():
        return True
    is_heading = before == "#" and match.text_before(1) == " "
    if (before in LABELS and not is_heading) or (before == "." and match.before(2) == "no"):
        return False
    if after in CLOCK_WORDS or (before == "around" and match.before(2) == "at"):
        return False
    if after in MEASURES and not (
        before in ("in", "since") and after in words("people men women children per")
    ):
        return False
    if before == "#dash" and match.before(2) in ("#integer", "#decimal", "#code"):
        return False  # The end of a telephone number.
    start = match.tokens[match.found.start()].start
    if match.text[start - 1 : start] in ("-", ":", "[") and (
        before in (":", "[") or match.text[start - 2].isupper()
    ):
        return False  # localhost:2000, sshd[1990], CVE-2021.
    if is_clock_before_weekday(match) or _CODE_TAIL.match(
        match.text, match.tokens[match.found.end() - 1].end
    ):
        return False
    if is_introduced(match):
        return True
    counts = after.endswith("s") and after not in words(
        "was is has as its his this onwards afterwards towards"
    )
    is_modifier = before in words("the its their his her a an #possessive")
    if counts and not is_modifier and (before, match.before(2)) != ("and", "#year"):
        return False
    if 1900 <= year < 2060:
        return not (
            before == "at" or (match.beside_name(1) and match.after(2) in words("street avenue st ave"))
        )
    if match["year"] != "#year":
        return False
    if is_modifier:  # "The 1863 treaty", but not "the 1500 soldiers".
        return year < 1900 and bool(year % 50 or (year > 1600 and not counts))
    stands_alone = match.opens_line() and (after in (":", "#dash", "#paragraph") or is_heading)
    is_circa = before == "." and match.before(2) in ("c", "ca")
    linked = before in WEAK_PREPOSITIONS or before in words("and or ( around circa")
    is_life_date = before in words("born died married founded baptised baptized buried") and match.pauses()
    return is_life_date or linked or stands_alone or is_circa or after == "#possessive"
