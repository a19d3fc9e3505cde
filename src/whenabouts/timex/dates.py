"""Rules for dates that are named: "3 March 2019", "last Friday", "the third quarter", "the 1990s"."""

import calendar
import re
from dataclasses import replace

from whenabouts.scales import MONTHS, WEEKDAYS
from whenabouts.timex import holidays
from whenabouts.timex.clocks import is_clock_before_weekday
from whenabouts.timex.lexicon import (
    DECADE_WORDS,
    MODIFIER_WORDS,
    ORDINAL,
    SEASON_CODES,
    STEP,
    TIME_PREPOSITIONS,
    WEAK_PREPOSITIONS,
    YEAR,
    either,
    month_number,
    read_step,
    read_year,
    weekday_number,
    words,
)
from whenabouts.timex.meanings import Fixed, Mention, Named, Numeric, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.vocabulary import SEASON_NAMES, UNIT_WORDS, parse_ordinal

RULES = Rules()

_DAY = f"(#day | {ORDINAL})"
_AND_YEAR = f"((, | of)? year:({YEAR}))?"
#: Words that make the number before them a quantity.
_MEASURES = UNIT_WORDS.keys() | words(
    "% percent per million billion thousand dollars euros pounds yen usd eur gbp km kilometres kilometers "
    "miles metres meters feet ft m kg g tons tonnes acres people men women children times points ms mb gb kb "
    "bytes rpm mhz hz px x sq square calories words pages"
)
#: Words that make the number after them a name or a quantity.
_LABELS = words(
    "no number flight room suite order port error code id pid page line route model version build ticket "
    "issue invoice bill resolution section rule form box ext extension windows iso rfc unit item "
    "about approximately nearly almost than least over some = + * / $ € £ ¥ #"
)
#: The rest of a name such as 2019-nCoV; "2019-era" and "2010-Present" hold years.
_CODE_TAIL = re.compile(r"[-‐‑][A-Za-z]{1,9}[A-Z]")
_ALSO_VERBS = words("may march mar august jan dec sep")
_ALSO_NAMES = words("april may june august")


def is_date(month: int, day: int, year: int | None = None) -> bool:
    """Whether the calendar has that day, in `year` or else in some year."""
    return 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year or 2000, month)[1]


def _dated(match: Match, named: Named) -> Point:
    """`named`, with the year or the "last" and "next" that the match holds."""
    if match["year"]:
        named = replace(named, year=read_year(match), short_year=match["year"] == "#elided")
    if match["step"]:
        direction, from_story = read_step(match["step"])
        named = replace(named, direction=direction, from_story=from_story)
    return Point(named)


def _introduced(match: Match) -> bool:
    return match.before() in TIME_PREPOSITIONS or match.before() in MODIFIER_WORDS


@RULES.add("#iso")
def _iso_date(match: Match) -> Point | None:
    source = match.source()
    parts = (source[:4], source[4:6], source[6:]) if source.isdigit() else re.findall("[0-9]+", source)
    year, month, day = map(int, parts)
    valid = 1000 <= year < 3000 and is_date(month, day, year)
    return Point(Named(year=year, month=month, day=day)) if valid else None


@RULES.add("#isoweek")
def _iso_week(match: Match) -> Fixed | None:
    return Fixed("DATE", match.source().upper()) if 1 <= int(match.source()[-2:]) <= 53 else None


@RULES.add("#logdate")
def _log_date(match: Match) -> Point | None:
    day, name, year = re.split("[-/]", match.source().casefold())
    month = month_number(name) if name.isascii() else 0
    named = Named(year=int(year), month=month, day=int(day), short_year=len(year) == 2)
    return Point(named) if is_date(month, int(day), int(year)) else None


@RULES.add("#numeric")
def _numeric_date(match: Match) -> Point | None:
    source = match.source()
    first, second, year = map(int, re.findall("[0-9]+", source))
    # 1.2.10 is a version and 6-3-10 a score, unless the sentence treats them as dates.
    doubtful = year < 100 and "/" not in source and match.before() not in ("on", "dated", "since", "until")
    if doubtful or match.before() in ("version", "v"):
        return None
    valid = is_date(first, second, year) or is_date(second, first, year)
    return Point(Numeric(first, second, year, short_year=year < 100)) if valid else None


@RULES.add("#slashed", "#fraction")
def _slashed_date(match: Match) -> Point | list[Mention] | None:
    left, _, right = match.source().partition("/")
    if not right:
        return None
    first, second = int(left), int(right)
    if 1 <= first <= 12 and 1900 <= second < 2100 and match.before() not in _LABELS:
        return Point(Named(year=second, month=first))
    if 1900 <= first < 2100 and second in (first + 1, (first + 1) % 100):
        whole = match.mention(Point(Named(year=first)))
        last = Mention(whole.end - len(right), whole.end, Point(Named(year=first + 1)))
        return [replace(whole, end=whole.start + len(left)), last]
    introduced = match.before() in ("on", "since", "until", "due", "dated", *WEEKDAYS)
    if introduced and match.after() != "of" and (is_date(first, second) or is_date(second, first)):
        return None if match.after() in _MEASURES else Point(Numeric(first, second, None))
    return None


@RULES.add(
    f"month:(<month>) the? day:({_DAY}) {_AND_YEAR}",
    f"month:(<month>) the? day:({_DAY})",
    f"the? day:({ORDINAL}) (day? of)? month:(<month>) {_AND_YEAR}",
    f"day:(#day) month:(<month>) {_AND_YEAR}",
    "day:(#day) month:(<month>)",
    f"week:(the week of) month:(<month>) day:(#day | #nth) {_AND_YEAR}",
    f"week:(the week of) day:(#day | #nth) month:(<month>) {_AND_YEAR}",
)
def _month_and_day(match: Match) -> Point | None:
    month, day = month_number(match["month"]), parse_ordinal(match.words("day")) or 0
    ends_in_number = match.source()[-1].isdigit() or match["day"].isalpha()
    if ends_in_number and match.after() in _MEASURES and not (match["year"] and match.after() == "people"):
        return None
    looks_like_verb = match["month"] in _ALSO_VERBS and match.source("month").islower()
    if looks_like_verb and not (match["year"] or _introduced(match)):
        return None
    if not is_date(month, day, read_year(match)):
        return None
    return _dated(match, Named(month=month, day=day, whole_week=bool(match["week"])))


@RULES.add(
    f"first:(month:(<month>) from:(#day | #nth)) (<to> | and | or) last:(to:(#day | #nth) {_AND_YEAR})",
    f"first:(from:(#day | #nth)) (<to> | and | or)"
    f" last:(the? to:(#day | #nth) of? month:(<month>) {_AND_YEAR})",
)
def _days_of_one_month(match: Match) -> list[Mention] | None:
    month = month_number(match["month"])
    first, last = (parse_ordinal(match.words(name)) or 0 for name in ("from", "to"))
    if match.source("month").islower() and match["month"] in _ALSO_VERBS:
        return None
    if first >= last or not is_date(month, last, read_year(match)):
        return None
    if match.source()[-1].isdigit() and match.after() in (*_MEASURES, *MONTHS, "am", "pm"):
        return None
    return [
        match.mention(_dated(match, Named(month=month, day=day)), name)
        for day, name in ((first, "first"), (last, "last"))
    ]


@RULES.add(f"the day:({ORDINAL})")
def _day_alone(match: Match) -> Point | None:
    # "On the 3rd floor" goes on with a noun; a date is followed by a pause or a new clause.
    follows = match.after()
    pauses = not follows.isalpha() or follows in words("at and the he she it they we i when but to a")
    introduced = match.before() in ("on", "until", "since", "by", *WEEKDAYS)
    day = parse_ordinal(match.words("day")) or 0
    return (
        Point(Named(day=day)) if match["day"] == "#nth" and introduced and pauses and 0 < day < 32 else None
    )


@RULES.add(f"month:(<month>) (, | of)? year:({YEAR})", f"{STEP} month:(<month>)", "month:(<month>)")
def _month(match: Match) -> Point | None:
    name, lower = match["month"], match.source("month").islower()
    if match["year"]:
        if match.after() in UNIT_WORDS:
            return None
    elif match["step"]:
        if (lower and name in _ALSO_VERBS) or (match.after() == "#day" and not match.beside_name(1)):
            return None
    elif name not in MONTHS or name in ("may", "march") or name in _ALSO_NAMES:
        linked = match.before() in (*WEAK_PREPOSITIONS, "and", "or", "#dash") or match.after() == "#dash"
        listed = match.before() in ("and", "or") and match.before(2) not in MONTHS
        named = (match.beside_name(1) and match.after() not in MONTHS) or (listed and _speaks(match))
        if _introduced(match) and match.before() != "on":
            if lower and name in _ALSO_VERBS and match.before() != "in":
                return None
        elif lower or named or name not in MONTHS or not (linked or _stands_as_month(match)):
            return None
    return _dated(match, Named(month=month_number(name)))


def _speaks(match: Match) -> bool:
    """Whether the next word is a verb whose subject the match would be."""
    return match.after().endswith("ed") or match.after() in words("said says asks told thought who")


def _stands_as_month(match: Match) -> bool:
    """Whether April, May or March is a month although no preposition says so."""
    if match.before() in ("the", "its", "a", "an", "their"):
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


@RULES.add(f"{STEP}? weekday:(<weekday>)")
def _weekday(match: Match) -> Point | None:
    name = match["weekday"]
    if name not in WEEKDAYS:
        before_date = any(
            match.after(distance) in ("#day", "#nth", "#iso", "#numeric", "#clock")
            or match.after(distance)[:3] in [month[:3] for month in MONTHS]
            for distance in ((2,) if match.after() == "," else (1,))
        )
        introduced = match.before() in ("on", "until") or match["step"] in ("last", "next")
        if not match.source("weekday")[0].isupper() or not (before_date or introduced):
            return None
        if not before_date and match.beside_name(1):
            return None
    elif match.after() in words("times telegraph herald mirror school") or (
        match.beside_name(-1) and match.before() in words("super black bloody cyber")
    ):
        return None
    return _dated(match, Named(weekday=weekday_number(name)))


@RULES.add(f"the? nth:(<ordinal> | last) weekday:(<weekday>) (of | in) month:(<month>) {_AND_YEAR}")
def _weekday_of_month(match: Match) -> Point | None:
    nth = parse_ordinal(match.words("nth")) or -1
    named = Named(month=month_number(match["month"]), weekday=weekday_number(match["weekday"]), nth=nth)
    return _dated(match, named) if nth <= 4 else None


@RULES.add(f"{STEP}? name:({either(holidays.NAMES)}) (of? year:(#year))?")
def _holiday(match: Match) -> Point | None:
    if match.after() in words("tree trees island card cards egg eggs present presents lights costume bunny"):
        return None
    if match["name"] in holidays.FIXED:
        month, day = holidays.FIXED[match["name"]]
        return _dated(match, Named(month=month, day=day))
    return _dated(match, Named(holiday=match["name"])) if match.source("name")[0].isupper() else None


@RULES.add(f"({STEP} | the)? weekend")
def _weekend(match: Match) -> Point | None:
    return None if match.before() == "a" else _dated(match, Named(period="WE"))


@RULES.add(f"({STEP} | the (early | late)?)? season:(<season>) (of? year:({YEAR}))?")
def _season(match: Match) -> Point | None:
    name = match["season"]
    if not (match["year"] or match["step"] in ("last", "next", "this past", "this coming")):
        introduced = _introduced(match) or match.before() in ("by", "over", "for", "through", "of")
        # A fall and a spring are things too, and the Arab Spring is a name.
        if name in ("fall", "spring") and (
            not (introduced or match["step"] == "this") or match.after() in ("of", "from")
        ):
            return None
        if not (introduced or match["step"] or match.source()[:3].lower() == "the"):
            return None
        if match.source("season").istitle() and match.beside_name(1):
            return None
    return _dated(match, Named(period=SEASON_CODES[SEASON_NAMES[name]]))


@RULES.add(
    "the? (year:(#year) | ago:(year (ago | earlier)))?"
    " fiscal? nth:(<ordinal> | final) fiscal? of:(quarter | half)",
    f"the? fiscal? nth:(<ordinal> | final | last) fiscal? of:(quarter | half) of? fiscal? year:({YEAR})",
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
    return _dated(match, Named(period=f"{match['of'][0].upper()}{nth}", within=within))


@RULES.add(
    "period:(q1 | q2 | q3 | q4) (of? year:(#year | #elided))?",
    "period:(h1 | h2) year:(#year)",
    "year:(#year) period:(q1 | q2 | q3 | q4 | h1 | h2)",
)
def _short_part_of_year(match: Match) -> Point | None:
    if not match["year"] and match.after() in (":", ".", ")") and not _introduced(match):
        return None  # The number of a question.
    return _dated(match, Named(period=match["period"].upper()))


@RULES.add("the? (early | mid | late)? decade:(<decade>)")
def _decade(match: Match) -> Fixed | None:
    source = match.source("decade")
    year = DECADE_WORDS.get(match["decade"]) or int(re.sub("[^0-9]", "", source))
    if year < 100:
        # "In her 80s" is an age, and "30s" a timeout.
        if not (match.source().lower().startswith("the") or source[0] in "'’‘"):
            return None
        year += 2000 if year < 20 else 1900
    whole_century = year % 100 == 0 and year < 2000
    return Fixed("DATE", str(year)[: 2 if whole_century else 3])


@RULES.add(f"the? (early | mid | late)? nth:({ORDINAL}) century era:(bc | bce | ad | ce)?")
def _century(match: Match) -> Fixed | None:
    nth = parse_ordinal(match.words("nth"))
    return Fixed("DATE", f"{'BC' if match['era'].startswith('b') else ''}{nth - 1:02d}") if nth else None


@RULES.add(
    "year:(#year | #integer | #day) era:(bc | bce | ad | ce)", "era:(ad) year:(#year | #integer | #day)"
)
def _year_of_era(match: Match) -> Fixed | Point | None:
    year = int(match.source("year"))
    if not year or not match.source("era").isupper():
        return None
    return Fixed("DATE", f"BC{year:04d}") if match["era"].startswith("b") else Point(Named(year=year))


@RULES.add("the year year:(#integer)")
def _early_year(match: Match) -> Point | None:
    year = int(match.source("year"))
    return Point(Named(year=year)) if year >= 100 and match.after() not in _MEASURES else None


@RULES.add("first:(#year) #dash last:(#year | #day | #integer)")
def _years(match: Match) -> Point | list[Mention] | None:
    first, digits = int(match.source("first")), match.source("last")
    last = int(digits) + (first // 100 * 100 if len(digits) == 2 else 0)
    if match.after() in _MEASURES or match.before() in _LABELS or "#dash" in (match.before(), match.after()):
        return []
    if first < last <= first + 150:
        return [
            match.mention(Point(Named(year=year)), name) for year, name in ((first, "first"), (last, "last"))
        ]
    if len(digits) == 2 and 1 <= int(digits) <= 12 and first >= 1900:
        return Point(Named(year=first, month=int(digits)))
    return None if " " in match.source() else []


@RULES.add(f"known:(the? (fiscal | calendar) year? | the year | fy) year:({YEAR})", f"year:({YEAR})")
def _year(match: Match) -> Point | None:
    year = read_year(match) or 0
    if match["known"] or _is_year(match, year):
        return _dated(match, Named())
    return None


def _is_year(match: Match, year: int) -> bool:
    before, after = match.before(), match.after()
    if match["year"].startswith("two") and not (_introduced(match) and year > 2000):
        return False
    if before in _LABELS or (before == "." and match.before(2) == "no"):
        return False
    if after in _MEASURES and not (before in ("in", "since") and after in words("people men women children")):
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
    if _introduced(match):
        return True
    counts = after.endswith("s") and after not in words("was is has as its his this")
    if counts and before not in words("the its their his her a"):
        return False
    if 1900 <= year < 2060:
        return not (
            before == "at" or (match.beside_name(1) and match.after(2) in words("street avenue st ave"))
        )
    return match["year"] == "#year" and (before in WEAK_PREPOSITIONS or before in words("and ( around circa"))
