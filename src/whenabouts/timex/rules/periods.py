"""Rules for holidays and named stretches: "week 31 of 2020", "spring", "the third quarter", "the 1990s"."""

import re
from dataclasses import replace

from whenabouts.timex import holidays
from whenabouts.timex.lexicon import (
    DAY_PARTS,
    DECADE_WORDS,
    ORDINAL,
    SEASON_CODES,
    STAGE,
    STEP,
    YEAR,
    either,
    month_number,
    read_step,
    weekday_number,
    words,
)
from whenabouts.timex.meanings import Fixed, Mention, Named, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.common import AND_YEAR, dated, is_introduced
from whenabouts.timex.vocabulary import MONTH_NAMES, SEASON_NAMES, parse_ordinal

RULES = Rules()

_NTH_OF = "the? nth:(<ordinal> | last | final) (weekday:(<weekday>) | full? week | weekend:(weekend))"


@RULES.add(
    f"{_NTH_OF} (of | in) month:(<month>) {AND_YEAR}",
    f"{_NTH_OF} ((of | in) year:(#year) | (of | in)? (near:(the? <step>) | the) holder:(month | year))",
    "(calendar? week | wk | cw) nth:(#day | #integer)"
    " ((of | in | ,)? year:(#year) | of? near:(<step>) holder:(year))",
    "(calendar week | cw) nth:(#day | #integer)",
)
def _weekday_or_week_of(match: Match) -> Point | None:
    nth = parse_ordinal(match.words("nth")) or -1
    in_month = bool(match["month"]) or match["holder"] == "month"
    if (
        nth > (4 if in_month else 53)
        or match.words("nth").strip("0") == ""
        or (match["weekday"] and not in_month)
    ):
        return None
    within = None
    if match["near"]:
        within = Shift(match["holder"], *read_step(match["near"]))
    elif match["holder"] or not (match["month"] or match["year"]):
        within = Shift(match["holder"] or "year", definite=True)
    named = Named(month=month_number(match["month"]) if match["month"] else None, within=within)
    if match["weekday"]:
        return dated(match, replace(named, weekday=weekday_number(match["weekday"]), nth=nth))
    if match["weekend"]:
        return dated(match, replace(named, weekday=5, nth=nth, widened="weekend")) if in_month else None
    return dated(match, replace(named, week=nth))


@RULES.add(f"{STEP}? name:({either(holidays.NAMES)}) wide:(weekend | week)? ((of | ,)? year:(#year))?")
def _holiday(match: Match) -> Point | None:
    if match.after() in words("tree trees island card cards egg eggs present presents lights costume bunny"):
        return None
    name, widened = match["name"], match["wide"] or None
    in_name = match.beside_name(1) and match.after() not in (*DAY_PARTS, *MONTH_NAMES) and not match.pauses()
    if (in_name and not match["year"]) or match.before() in words("white father merry happy bill"):
        return None
    if name == "new year #possessive" and not match.pauses():
        return None
    if name in holidays.FIXED:
        month, day = holidays.FIXED[name]
        is_named = name != "nye" or match.source("name").isupper()
        return dated(match, Named(month=month, day=day, widened=widened)) if is_named else None
    is_named = match.source("name")[0].isupper() or name != "thanksgiving" or match.before() in ("on", "for")
    return dated(match, Named(holiday=name, widened=widened)) if is_named else None


@RULES.add(f"({STEP} | the)? weekend")
def _weekend(match: Match) -> Point | None:
    return None if match.before() == "a" else dated(match, Named(period="WE"))


@RULES.add(f"({STEP} | the (early | late)?)? season:(<season>) ((of | ,)? year:({YEAR}))?")
def _season(match: Match) -> Point | None:
    name = match["season"]
    of_a_year = "year" in (match.after(2), match.after(3), match.after(4)) and match.after() in (
        "of",
        "next",
        "last",
    )
    stepped = match["step"] not in ("", "this", "that", "the last") or (
        match["step"] == "that" and match.pauses()
    )
    paired = any(
        side(1) in ("and", "or", "to") and side(2) in SEASON_NAMES for side in (match.before, match.after)
    )
    is_modifier = match.after() in words("offensive offensives campaign term semester") and name != "fall"
    if not (match["year"] or of_a_year or stepped or paired or is_modifier):
        introduced = is_introduced(match) or match.before() in words(
            "by over for through of spent into before"
        )
        # A fall and a spring are things too, and the Arab Spring is a name.
        if name in ("fall", "spring") and (
            not (introduced or match["step"] == "this") or match.after() in ("of", "from")
        ):
            return None
        if not (introduced or match["step"] or match.source()[:3].lower() == "the"):
            return None
        if match.source("season").istitle() and match.beside_name(1):
            return None
    return dated(match, Named(period=SEASON_CODES[SEASON_NAMES[name]]))


@RULES.add(
    "the? (year:(#year) | ago:(year (ago | earlier)))?"
    " fiscal? nth:(<ordinal> | final) fiscal? of:(quarter | half)",
    f"the? fiscal? nth:(<ordinal> | final | last | latter) fiscal? of:(quarter | half)"
    f" of? fiscal? year:({YEAR})",
    "way:(last | this | next) year #possessive fiscal? nth:(<ordinal> | final) of:(quarter | half)",
)
def _part_of_year(match: Match) -> Point | None:
    parts = 4 if match["of"] == "quarter" else 2
    nth = parse_ordinal(match.words("nth")) or parts
    of_a_year = match["year"] or match["way"] or "year" in (match.after(2), match.after(3))
    # Games have halves too.
    if nth > parts or (parts == 2 and not of_a_year):
        return None
    within = None
    if match["ago"] or match["way"]:
        within = Shift("year", read_step(match["way"] or "last")[0])
    return dated(match, Named(period=f"{match['of'][0].upper()}{nth}", within=within))


@RULES.add(
    "period:(q1 | q2 | q3 | q4) (of? year:(#year | #elided))?",
    "period:(h1 | h2) year:(#year)",
    "period:(#quarter) year:(#year | #elided)?",
    "year:(#year) period:(q1 | q2 | q3 | q4 | h1 | h2)",
)
def _short_part_of_year(match: Match) -> Point | None:
    if (
        not match["year"]
        and match.after() in (":", ".", ")")
        and not (is_introduced(match) or match.before() in ("of", "by"))
    ):
        return None  # The number of a question.
    if match["period"] == "#quarter":
        nth, _, year = match.source("period").upper().partition("Q")
        return dated(
            match, Named(period=f"Q{nth}", year=int(year) if year else None, short_year=len(year) == 2)
        )
    return dated(match, Named(period=match["period"].upper()))


@RULES.add("the? (early | mid | late)? century:(eighteen | nineteen)? decade:(<decade>) era:(<era>)?")
def _decade(match: Match) -> Fixed | None:
    source = match.source("decade")
    year = DECADE_WORDS.get(match["decade"]) or int(re.sub("[^0-9]", "", source))
    if match["era"]:
        return Fixed("DATE", f"{'BC' if match['era'][0] == 'b' else ''}{year // 10:03d}")
    if match["century"] and year < 100:
        year += 1800 if match["century"] == "eighteen" else 1900
    if 100 <= year < 1000:
        return None
    if year < 100:
        # "In her 80s" is an age, and "30s" a timeout.
        if not (match.source().lower().startswith("the") or source[0] in "'’‘"):
            return None
        year += 2000 if year < 20 else 1900
    whole_century = year % 100 == 0 and year < 2000
    return Fixed("DATE", str(year)[: 2 if whole_century else 3])


@RULES.add(
    f"(first:(the? {STAGE}? from:({ORDINAL})) (<to> | <and>))?"
    f" last:(the? {STAGE}? to:({ORDINAL}) (century | centuries) era:(<era>)?)"
)
def _centuries(match: Match) -> list[Mention] | None:
    era = "BC" if match["era"].startswith("b") else ""
    numbers = {name: parse_ordinal(match.words(nth)) for name, nth in (("first", "from"), ("last", "to"))}
    mentions = [
        match.mention(Fixed("DATE", f"{era}{nth - 1:02d}"), name) for name, nth in numbers.items() if nth
    ]
    return mentions or None
