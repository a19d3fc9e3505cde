"""Rules for dates in digits: "2019-03-04", "4.3.19", "04Mar2019", "3/4"."""

import re
from dataclasses import replace

from whenabouts.timex.lexicon import (
    month_number,
    words,
)
from whenabouts.timex.meanings import Fixed, Meaning, Mention, Named, Numeric, Point
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.common import LABELS, MEASURES, is_date, is_introduced
from whenabouts.timex.vocabulary import MONTH_NAMES, WEEKDAY_NAMES

RULES = Rules()

#: Words that make the digits after them a date.
_DATING = words("on since until due dated date dt dob deadline effective") | WEEKDAY_NAMES.keys()
#: In a case note or a ticket, these have a date a few words after them: "Started chemo 6/3".
_NOTED = words(
    "admitted readmitted discharged hospitalized hospitalised started restarted stopped discontinued seen "
    "saw diagnosed performed done removed placed inserted given taken drawn reported approved denied "
    "received sent filed signed paid shipped delivered ordered opened closed resolved completed transferred "
    "intubated extubated presented returned died born vaccinated began onset appt appointment surgery "
    "scheduled"
)
#: These make it a share, a score or a dose.
_GRADED = words(
    "pain score scored rated strength power murmur grade vision acuity bp dose tab tablet at to of about "
    "only up down with in tests cultures"
)


def _ends_a_note(match: Match) -> bool:
    is_labelled = match.before() in (*LABELS, *_GRADED) or not match.before().isalpha()
    return match.pauses() and not is_labelled


def _is_noted(match: Match) -> bool:
    """Whether digits end a note of what was done, as its date."""
    if not match.pauses() or match.before()[:1] == "#":
        return False
    for distance in range(1, 5):
        key = match.before(distance)
        if key in _NOTED or key in _GRADED or not key.isalpha():
            return key in _NOTED
    return False


@RULES.add("#iso")
def _iso_date(match: Match) -> Point | None:
    source = match.source()
    parts = (source[:4], source[4:6], source[6:]) if source.isdigit() else re.findall("[0-9]+", source)
    year, month, day = map(int, parts)
    valid = 1000 <= year < 3000 and is_date(month, day, year)
    return Point(Named(year=year, month=month, day=day)) if valid else None


@RULES.add("#decimal")
def _basic_date(match: Match) -> Meaning | list[Mention] | None:
    is_dated = match.before() in _DATING and re.fullmatch("(19|20)[0-9]{6}", match.source())
    return _iso_date(match) if is_dated else None


@RULES.add("#isoweek")
def _iso_week(match: Match) -> Fixed | None:
    return Fixed("DATE", match.source().upper()) if 1 <= int(match.source()[-2:]) <= 53 else None


@RULES.add("#logdate")
def _log_date(match: Match) -> Point | None:
    source = match.source().casefold()
    day, year = re.findall("[0-9]+", source)
    day, year = (year, day) if len(day) == 4 else (day, year)
    name = re.sub(r"[-/.0-9]", "", source)
    month = month_number(name) if name in MONTH_NAMES else 0
    named = Named(year=int(year), month=month, day=int(day), short_year=len(year) == 2)
    return Point(named) if is_date(month, int(day), int(year)) else None


@RULES.add("#numeric")
def _numeric_date(match: Match) -> list[Mention] | None:
    source = match.source()
    first, second, year = map(int, re.findall("[0-9]+", source))
    # 1.2.10 is a version and 6-3-10 a score, unless the sentence treats them as dates.
    introduced = match.before() in (*_DATING, "from", "till", "by") or match.after() == "#clock"
    introduced = introduced or match.text_before(8).lower().endswith(("w.e.f. ", "dt. ", "date: "))
    introduced = introduced or (match.before() in _NOTED and _is_noted(match))
    padded = len(source) == 8 and "0" in (source[0], source[3]) and match.before() not in LABELS
    if match.before() in ("version", "v", "§"):
        return None
    valid = is_date(first, second, year) or is_date(second, first, year)
    point = Point(Numeric(first, second, year, short_year=year < 100, dotted="." in source))
    doubtful = year < 100 and "/" not in source and not (introduced or padded)
    return [match.mention(point, doubtful=doubtful)] if valid else None


@RULES.add(
    "first:(#day) second:(#day) year:(#year)",
    "year:(#year) month:(#day) second:(#day)",
    "both:(#slashed | #fraction) , year:(#year)",
)
def _spaced_date(match: Match) -> Point | None:
    numbers = list(map(int, re.findall("[0-9]+", match.source())))
    in_row = {match.before(), match.after()} & {"#day", "#integer", "#year", "#decimal"}
    introduced = match.before() in (*_DATING, "from", "by") or match.opens_line() or match["both"]
    if len(numbers) != 3 or in_row or "\n" in match.source() or not introduced or match.after() in MEASURES:
        return None
    if match["month"]:
        year, month, day = numbers
        return Point(Named(year=year, month=month, day=day)) if is_date(month, day, year) else None
    first, second, year = numbers
    valid = is_date(first, second, year) or is_date(second, first, year)
    return Point(Numeric(first, second, year)) if valid else None


@RULES.add("#slashed", "#fraction")
def _slashed_date(match: Match) -> Point | list[Mention] | None:
    left, _, right = match.source().partition("/")
    if not right:
        return None
    first, second = int(left), int(right)
    if 1 <= first <= 12 and 1900 <= second < 2100 and match.before() not in LABELS:
        return Point(Named(year=second, month=first))
    if 1900 <= first < 2100 and second in (first + 1, (first + 1) % 100):
        whole = match.mention(Point(Named(year=first)))
        last = Mention(whole.end - len(right), whole.end, Point(Named(year=first + 1)))
        return [replace(whole, end=whole.start + len(left)), last]
    if 1900 <= first < 2100 and 1 <= second <= 12 and is_introduced(match):
        return Point(Named(year=first, month=second))
    before, after = match.before(), match.after()
    if (
        after in ("of", "history", "hx", "ago")
        or after in MEASURES
        or not (is_date(first, second) or is_date(second, first))
    ):
        return None
    # Fractions and scores have no leading zero, and seldom a denominator of 13 or more.
    unlike_fraction = "0" in (left[0], right[0]) or (max(first, second) > 12 and match.source() != "24/7")
    is_share = first < second <= 4 or second == 10
    at_a_time = (
        after == "#clock"
        or "am" in (match.after(2), match.after(3))
        or "pm" in (match.after(2), match.after(3))
    )
    introduced = (
        before in _DATING
        or (before in (",", ":", "(") and match.before(2) in _DATING)
        or (unlike_fraction and before in words("from by till through before after for starting back"))
        or (match.opens_line() and (after == ":" or (unlike_fraction and after == "#dash")))
        or at_a_time
        or (_is_noted(match) and (unlike_fraction or not is_share))
        or (len(left) == len(right) == 2 and "0" in (left[0], right[0]) and _ends_a_note(match))
        or (after == "at" and match.after(2) == "#clock")
    )
    return [match.mention(Point(Numeric(first, second, None)), doubtful=not introduced)]
