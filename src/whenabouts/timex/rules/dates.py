"""Rules for days and months that are named: "3 March 2019", "the 28th of that month", "last Friday"."""

import re
from dataclasses import replace

from whenabouts.scales import MONTHS, WEEKDAYS
from whenabouts.timex.lexicon import (
    DAY_PARTS,
    ORDINAL,
    STEP,
    WEAK_PREPOSITIONS,
    YEAR,
    month_number,
    read_step,
    read_year,
    weekday_number,
    words,
)
from whenabouts.timex.meanings import Mention, Named, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.common import AND_YEAR, CLOCK_WORDS, MEASURES, dated, is_date, is_introduced
from whenabouts.timex.vocabulary import MONTH_NAMES, UNIT_WORDS, parse_ordinal

RULES = Rules()

_DAY = f"(#day | {ORDINAL})"
_WEEK_OF = "(the? (week | weekend) (of | commencing | beginning | starting) | w <slash> c)"
_ALSO_VERBS = words("may march mar august jan dec sep")
_ALSO_NAMES = words("april may june august")


def _widened(match: Match) -> str | None:
    return None if not match["week"] else "weekend" if "weekend" in match["week"] else "week"


@RULES.add(
    f"month:(<month>) the? day:({_DAY}) {AND_YEAR}",
    f"month:(<month>) the? day:({_DAY})",
    f"the? day:({ORDINAL}) (day? of)? month:(<month>) {AND_YEAR}",
    f"the? day:({ORDINAL}) (day? of)? month:(<month>)",
    f"day:(#day) of? month:(<month>) {AND_YEAR}",
    "day:(#day) of? month:(<month>)",
    "day:(#day) month:(<month>) early:(#integer | #day)",
    f"night:(#slashed | #fraction) month:(<month>) {AND_YEAR}",
    f"month:(<month>) (day:(#brief) | <slash> number:(#day)) {AND_YEAR}",
    f"the? day:(#brief) of? month:(<month>) {AND_YEAR}",
    "year:(#year) month:(<month>) day:(#day | #nth)",
    f"week:({_WEEK_OF}) month:(<month>) day:(#day | #nth) {AND_YEAR}",
    f"week:({_WEEK_OF}) the? day:(#day | #nth) of? month:(<month>) {AND_YEAR}",
)
def _month_and_day(match: Match) -> Point | None:
    spelt = match.words("day") or match.words("number")
    if match["night"]:  # "The night of 3/4 May" starts on the 3rd.
        spelt, _, following = match.source("night").partition("/")
        spelt = spelt if following and int(following) == int(spelt) + 1 else ""
    if match["day"] == "#brief":  # "June 3d", as old letters have it.
        spelt = spelt[:-1] if spelt.endswith(("2d", "3d")) else ""
    month, day = month_number(match["month"]), parse_ordinal(spelt) or 0
    if match.source()[-1].isdigit() and match.after() in CLOCK_WORDS:
        return None
    if spelt.isalpha() and match.source().lower().endswith(spelt) and match.beside_name(1):
        return None  # "By May the Second Army had left."
    year_first = match["year"] and match.source().startswith(match.source("year"))
    if year_first and (is_introduced(match) or "\n" in match.source() or match.after() in (",", "#year")):
        return None  # "In 2019 March 3 was a Sunday."
    if match["early"]:
        year = int(match.source("early"))
        short = len(match.source("early")) == 2 and "\n" not in match.source()
        short = short and (len(match["month"]) == 3 or (match.before() == "on" and match.after() != ","))
        ends = match.after() in ("", ".", ",", ")", ";", "#paragraph", "#clock", "at")
        is_year = (short or 100 <= year < 1000) and ends and is_date(month, day, year)
        return Point(Named(year=year, month=month, day=day, short_year=short)) if is_year else None
    ends_in_number = match.source()[-1].isdigit() or match["day"].isalpha()
    if ends_in_number and match.after() in MEASURES and not (match["year"] and match.after() == "people"):
        return None
    looks_like_verb = match["month"] in _ALSO_VERBS and match.source("month").islower()
    if looks_like_verb and not (match["year"] or is_introduced(match)):
        return None
    if not is_date(month, day, read_year(match)):
        return None
    return dated(match, Named(month=month, day=day, widened=_widened(match)))


@RULES.add(
    f"first:(month:(<month>) from:(#day | #nth)) (, middle:(#day | #nth) ,?)? link:(<to> | <and>)?"
    f" last:(to:(#day | #nth) {AND_YEAR})",
    f"first:(the? from:(#day | #nth)) (, middle:(#day | #nth) ,?)? link:(<to> | <and> | <slash>)?"
    f" last:(the? to:(#day | #nth) of? month:(<month>) {AND_YEAR})",
)
def _days_of_one_month(match: Match) -> list[Mention] | None:
    month = month_number(match["month"])
    first, last = (parse_ordinal(match.words(name)) or 0 for name in ("from", "to"))
    if match.source("month").islower() and match["month"] in _ALSO_VERBS:
        return None
    if not (match["link"] or re.search("[a-z]-[0-9]", match.source())):  # "5th-7th" has no token for it.
        return None
    if first >= last or not is_date(month, last, read_year(match)):
        return None
    if match.source()[-1].isdigit() and match.after() in (*MEASURES, *MONTHS, "am", "pm"):
        return None
    middle = parse_ordinal(match.words("middle")) or 0
    if match["middle"] and not first < middle < last:
        return None
    return [
        match.mention(dated(match, Named(month=month, day=day)), name)
        for day, name in ((first, "first"), (middle, "middle"), (last, "last"))
        if day
    ]


@RULES.add(
    f"first:(the? from:(#day | #nth)) (<to> | and) last:(the? to:(#day | #nth) (of | in)? {STEP} month)",
)
def _days_of_a_near_month(match: Match) -> list[Mention] | None:
    first, last = (parse_ordinal(match.words(name)) or 0 for name in ("from", "to"))
    if not 0 < first < last < 32 or match.before() not in ("from", "between", "on"):
        return None
    month = Shift("month", *read_step(match["step"]))
    return [
        match.mention(Point(Named(day=day, within=month)), name)
        for day, name in ((first, "first"), (last, "last"))
    ]


@RULES.add(
    f"the? day:({ORDINAL} | last) word:(day)? of ({STEP} | the) month",
    "the? day:(#nth | #day) of? the? letter:(inst | instant | ult | ultimo | prox | proximo)",
    f"the? day:(last) word:(day) of month:(<month>) {AND_YEAR}",
)
def _day_of_a_near_month(match: Match) -> Point | None:
    day = parse_ordinal(match.words("day")) or -1
    if day > 31 or (match["day"] == "last" and not match["word"]):
        return None
    if match["month"]:
        return dated(match, Named(month=month_number(match["month"]), day=day))
    if match["letter"]:
        month = Shift("month", {"i": 0, "u": -1, "p": 1}[match["letter"][0]])
    else:
        month = Shift("month", *read_step(match["step"])) if match["step"] else Shift("month", definite=True)
    return Point(Named(day=day, within=month))


@RULES.add(f"weekday:(<weekday>) ,? the? day:({ORDINAL} | #day)", f"week:({_WEEK_OF}) the day:(#nth)")
def _weekday_and_day(match: Match) -> Point | None:
    day = parse_ordinal(match.words("day")) or 0
    if not 0 < day < 32 or not match.pauses() or match.after() in ("#dash", ":", "to", "or", "and", "in"):
        return None
    if match["week"]:
        return Point(Named(day=day, widened=_widened(match)))
    if match["day"] != "#nth" and (" the " not in match.source().lower()) == match["day"][0].isalpha():
        return None
    if match["weekday"] not in WEEKDAYS and not match.source()[0].isupper():
        return None
    if match["day"] == "#day" and (day <= 12 or "," in match.source()):
        return None  # "Friday 7" may be an hour.
    return Point(Named(day=day, weekday=weekday_number(match["weekday"])))


def _counts(key: str) -> bool:
    """Whether a word after an ordinal is what it counts, as in "the 12th century"."""
    return key.isalpha() and key not in words("and but the he she it they we i when there")


@RULES.add(f"the day:({ORDINAL})")
def _day_alone(match: Match) -> Point | None:
    # "On the 3rd floor" goes on with a noun; a date is followed by a pause or a new clause.
    follows = match.after()
    of_a_part = match.before() == "of" and match.before(2) in (*DAY_PARTS, "hours")
    is_clear = of_a_part and not match.beside_name(1) and follows not in (*UNIT_WORDS, "anniversary")
    pauses = match.pauses() or is_clear or follows == "#clock"
    introduced = of_a_part or match.before() in ("on", "until", "till", "since", "by", *WEEKDAYS)
    if match.before() in ("for", "from", "before", "after", "of", "dated"):
        introduced = introduced or follows in ("", ".", "?", "at") or match.before(2) in ("letter", "yours")
    opens_range = (
        match.before() in ("between", "from") and follows in ("and", "to") and match.after(3) == "#nth"
    )
    ends_range = (
        match.before() in ("and", "to")
        and match.before(2) == "#nth"
        and match.before(4) in ("between", "from")
    )
    introduced = introduced or ends_range or (opens_range and not _counts(match.after(4)))
    day = parse_ordinal(match.words("day")) or 0
    return (
        Point(Named(day=day)) if match["day"] == "#nth" and introduced and pauses and 0 < day < 32 else None
    )


@RULES.add(
    f"month:(<month>) (, | of | <slash>)? year:({YEAR})",
    "year:(#year) month:(<month>)",
    f"{STEP} month:(<month>)",
    "month:(<month>)",
)
def _month(match: Match) -> Point | None:
    name, lower = match["month"], match.source("month").islower()
    if match["year"]:
        if match.after() in UNIT_WORDS or match.after() in CLOCK_WORDS:
            return None
        is_reversed = match.source()[0].isdigit()
        if is_reversed and (lower or "\n" in match.source() or not match.pauses() or match.after() == "was"):
            return None
    elif match["step"]:
        is_verb = lower and name in _ALSO_VERBS and match.after() not in ("", ".", "!", "?")
        if is_verb or (match.after() == "#day" and not match.beside_name(1)):
            return None
    elif name not in MONTHS or name in ("may", "march") or name in _ALSO_NAMES:
        linked = match.before() in (*WEAK_PREPOSITIONS, "and", "or", "#dash") or match.after() == "#dash"
        listed = match.before() in ("and", "or") and match.before(2) not in MONTHS
        named = (match.beside_name(1) and match.after() not in MONTHS) or (listed and _speaks(match))
        in_months = any(
            side(1) in ("and", "or", "to", "/", "#dash", "through") and side(2) in MONTH_NAMES
            for side in (match.before, match.after)
        )
        of_a_year = match.after() in ("last", "this", "next") and match.after(2) == "year"
        is_plain = lower and name not in _ALSO_VERBS and linked
        if (in_months and not lower and not named) or of_a_year or is_plain:
            return dated(match, Named(month=month_number(name)))
        if name not in (*MONTHS, "jan", "mar") and match.before() in WEAK_PREPOSITIONS and not named:
            return dated(match, Named(month=month_number(name)))
        if is_introduced(match) and match.before() != "on":
            if lower and name in _ALSO_VERBS and match.before() != "in":
                return None
        elif lower or named or name not in MONTHS or not (linked or _stands_as_month(match)):
            return None
    return dated(match, Named(month=month_number(name)))


def _speaks(match: Match) -> bool:
    """Whether the next word is a verb whose subject the match would be."""
    return match.after().endswith("ed") or match.after() in words("said says asks told thought who")


def _stands_as_month(match: Match) -> bool:
    """Whether April, May or March is a month although no preposition says so."""
    if match.before() in ("the", "its", "a", "an", "their", "annual"):
        return match.after() not in ("on", "for", "of")
    if (match["month"], match.after()) in (("march", "on"), ("march", "for")):
        return False
    if match.after() in ("last", "this", "next"):
        return True
    speaks = _speaks(match) or match.after() == "and"
    opens = not match.before().isalnum() and match.before() != ","
    return match["month"] != "may" and not (
        match.beside_name(-1) or speaks or (opens and match.after() != "was")
    )


@RULES.add("the? (weekday:(<weekday>) | weekend) way:(after next | before last)")
def _two_weeks_away(match: Match) -> Point | None:
    if not match.pauses():
        return None
    named = Named(weekday=weekday_number(match["weekday"])) if match["weekday"] else Named(period="WE")
    step = 1 if match["way"] == "after next" else -1
    if match["weekday"]:
        return Point(replace(named, direction=step), plus=Shift("week", step))
    return Point(replace(named, within=Shift("week", 1 if step > 0 else -2)))


@RULES.add(f"{STEP}? weekday:(<weekday>)")
def _weekday(match: Match) -> Point | None:
    name = match["weekday"]
    if name not in WEEKDAYS:
        before_date = any(
            match.after(distance) in ("#day", "#nth", "#iso", "#numeric", "#clock")
            or match.after(distance)[:3] in [month[:3] for month in MONTHS]
            for distance in ((2,) if match.after() == "," else (1,))
        )
        introduced = match.before() in ("on", "until", "till") or match["step"] in ("last", "next")
        is_word = name in ("sat", "sun", "wed", "mon")
        before_date = before_date or match.after() in (*DAY_PARTS, "#slashed", "#logdate")
        if is_word and name != "sun" and match["step"] == "this":
            introduced = match.pauses()
        if is_word and not match.source("weekday")[0].isupper():
            is_said = bool(match["step"]) and introduced
            if not (is_said or (name != "sun" and (introduced or match.after() in DAY_PARTS))):
                return None
        elif not (before_date or introduced or (not is_word and name not in ("thu", "weds"))):
            return None
        if not before_date and match.beside_name(1):
            return None
    elif match.after() in words("times telegraph herald mirror school") or (
        match.beside_name(-1) and match.before() in words("super black bloody cyber")
    ):
        return None
    return dated(match, Named(weekday=weekday_number(name)))
