"""Rules for the idioms of speech: "a week on Friday", "two Sundays ago", "3 this morning"."""

import re
from dataclasses import replace

from whenabouts.timex.lexicon import (
    CARDINAL,
    DAY_PARTS,
    month_number,
    weekday_number,
    words,
)
from whenabouts.timex.meanings import Clock, Fixed, Mention, Named, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.clocks import in_part
from whenabouts.timex.rules.common import dated, is_date
from whenabouts.timex.rules.lengths import duration_value, read_count
from whenabouts.timex.vocabulary import UNIT_WORDS, parse_number

RULES = Rules()

_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_NEAR = "near:(yesterday | today | tomorrow)"
_DISTANCE = f"count:({CARDINAL} | a) unit:(week | weeks | fortnight | month | months | year | years)"
#: In the same clause, these make "a week on Friday" a length or a rate, and then a day.
_MEASURES = re.compile(
    r"(?:\b(?:for|in|within|of|by|than|to|once|twice|times|hours|days|nights|takes?|spend)"
    r"|[0-9]) \Z|\b(?:\w{3,}ed|was|were|had|took|spent|got|lost|won|began)\b[^.,;]*\Z",
    re.IGNORECASE,
)


def _distance(match: Match, sign: int) -> Shift | None:
    count = read_count(match) if match["count"] else 1
    unit, multiple = UNIT_WORDS[match["unit"]]
    return Shift(unit, sign * count * multiple) if count and not count % 1 else None


def _day(match: Match, direction: int) -> Shift | Named:
    if match["near"]:
        return Shift("day", _DAYS[match["near"]])
    return Named(weekday=weekday_number(match["weekday"]), direction=direction)


@RULES.add(
    f"{_DISTANCE} ((on | this | next) weekday:(<weekday>) | near:(today | tomorrow))",
    "(weekday:(<weekday>) | near:(today | tomorrow)) unit:(week | fortnight)",
)
def _weeks_ahead(match: Match) -> Point | None:
    """The British "a week on Friday" and "Friday week" are a week after the coming Friday."""
    plus = _distance(match, 1)
    if plus is None or not match.pauses() or _MEASURES.search(match.text_before(60)):
        return None
    if match.before() in ("last", "next", "this") or (match["weekday"] and plus.unit != "week"):
        return None
    return Point(_day(match, 1), plus=plus)


@RULES.add(
    f"{_DISTANCE} ago ({_NEAR} | last weekday:(<weekday>))",
    "count:(a) unit:(week | fortnight) last weekday:(<weekday>)",
    "(last weekday:(<weekday>) | near:(yesterday)) unit:(week | fortnight)",
)
def _weeks_back(match: Match) -> Point | None:
    is_length = match.before() in words("for in within of by than once twice times hours days took spent")
    plus = _distance(match, -1)
    if plus is None or is_length or not match.pauses():
        return None
    if match["weekday"] and plus.unit != "week":
        return None
    return Point(_day(match, -1), plus=plus)


@RULES.add("count:(<small> | #day) (weekday:(<weekdays>) | weekends) ago")
def _occurrences_ago(match: Match) -> Point:
    further = 1 - (read_count(match) or 1)
    if match["weekday"]:
        return Point(_day(match, -1), plus=Shift("week", further))
    return Point(Named(period="WE", within=Shift("week", further - 1)))


@RULES.add(
    "weekday:(<weekday>) way:(next | last | just gone | coming)",
    "the weekday:(<weekday>) story:(before | after)",
)
def _weekday_and_side(match: Match) -> Point | None:
    if not match.pauses() or (match.after().isalnum() and match.after() not in words("at and but")):
        return None
    direction = 1 if match["way"] in ("next", "coming") or match["story"] == "after" else -1
    weekday = weekday_number(match["weekday"])
    return Point(Named(weekday=weekday, direction=direction, from_story=bool(match["story"])))


@RULES.add("the night before last")
def _night_before_last(match: Match) -> Point | None:
    return Point(Shift("day", -2), Clock(part="NI")) if match.pauses() else None


@RULES.add("the morrow")
def _morrow(match: Match) -> Point:
    return Point(Shift("day", 1, from_story=True))


@RULES.add(
    "hour:(<hour>) (o clock)? (day:(this | last | yesterday | tomorrow) part:(morning | afternoon | evening)"
    " | last night:(night))",
    "hour:(<hour>) o clock tonight:(tonight)",
)
def _hour_of_a_part(match: Match) -> Point | None:
    hour = int(parse_number(match.words("hour")) or 0)
    is_timed = match.before() in words("around until till since") or "clock" in match.source()
    is_timed = is_timed or (
        match.before() == "about" and match.before(2) in words("came left arrived here home")
    )
    if not is_timed or hour > 12:
        return None
    step = {"last": -1, "this": 0, **_DAYS}[match["day"] or ("last" if match["night"] else "this")]
    clock = Clock(hour=hour, twelve_hour=True, spoken=True)
    return Point(Shift("day", step), in_part(clock, DAY_PARTS[match["part"] or "night"]))


@RULES.add(
    "hour:(#day) minute:(#day | #integer) half:(<meridiem>)",
    "thirty:(half) after hour:(<hour>) half:(<meridiem>)",
)
def _spaced_clock(match: Match) -> Point | None:
    hour, minute = int(parse_number(match.words("hour")) or 0), match.source("minute") or "30"
    if match.before() not in ("at", "around", "about") or hour > 12 or len(minute) != 2 or int(minute) > 59:
        return None
    return Point(clock=Clock(hour=hour % 12 + 12 * (match["half"] == "pm"), minute=int(minute)))


@RULES.add("this (eve | part:(aft))")
def _short_part(match: Match) -> Point | None:
    return Point(Shift("day"), Clock(part="AF" if match["part"] else "EV")) if match.pauses() else None


@RULES.add("date:(month:(<month>) day:(#day | #nth)) <stop> year:(#year)")
def _stop_for_a_comma(match: Match) -> list[Mention] | None:
    """One date is meant by "June 19. 2020", unless the year opens a sentence or a line."""
    month, day = month_number(match["month"]), int(match.source("day").rstrip("stndrhSTNDRH"))
    opens = not match.pauses() or match.after() in words("was is will had : #dash") or "\n" in match.source()
    if opens or not is_date(month, day, int(match.source("year"))):
        return None
    # The year stays outside the extent, which would else cross the end of a sentence.
    return [match.mention(dated(match, Named(month=month, day=day)), "date")]


@RULES.add("end month:(<month>) year:(#year)?")
def _end_of_month(match: Match) -> list[Mention] | None:
    if match.before() not in words("by due at until till before") or not match.pauses():
        return None
    return [replace(match.mention(dated(match, Named(month=month_number(match["month"])))), mod="END")]


@RULES.add("a (moment | minute or two) ago", "(ages | moments) ago", "the other (week | month)")
def _some_time_ago(match: Match) -> Fixed | None:
    return Fixed("DATE", "PAST_REF") if match.source().endswith("ago") or match.pauses() else None


@RULES.add("a good unit:(hour | minute | fortnight)")
def _good_length(match: Match) -> Fixed | None:
    unit, multiple = UNIT_WORDS[match["unit"]]
    is_length = match.before() in words("for took takes take spent lasted waited")
    return Fixed("DURATION", duration_value([(multiple, unit)])) if is_length else None
