"""How a story moves through time: what kind of text it is, and where a step leads from where it stands."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from whenabouts.timex.finder import is_one_day
from whenabouts.timex.meanings import Clock, Day, Mention, Named, Numeric, Point, Shift
from whenabouts.timex.moments import CLOCK_UNITS, NOTHING, Moment

_HALF_A_DAY = 12 * 3_600


def day_of(mention: Mention) -> Day | None:
    """The day that a mention names, if it names one."""
    return mention.meaning.day if isinstance(mention.meaning, Point) else None


def has_year(day: Day | None) -> bool:
    """Whether the text spells out its year."""
    return isinstance(day, Named | Numeric) and day.year is not None


def is_weekday(day: Day | None) -> bool:
    """Whether it is a day of the week and no more."""
    return isinstance(day, Named) and day == Named(weekday=day.weekday)


def is_narrative(days: Sequence[Day | None]) -> bool:
    """Whether a text counts from its own dates, as a report or a life does; news counts from its writing."""
    telling = [day for day in days if has_year(day) or is_weekday(day) or speaks_from_now(day)]
    weight = sum(1 if has_year(day) else -0.5 if is_weekday(day) else -3 for day in telling)
    opens_on_a_day = bool(telling) and telling[0] is not None and is_one_day(telling[0])
    return bool(telling) and has_year(telling[0]) and weight + (opens_on_a_day - 0.75) > 0


def speaks_from_now(day: Day | None) -> bool:
    """Whether it is of the kind of "yesterday" and "last Friday", which only make sense near the writing."""
    if isinstance(day, Shift):
        return not day.from_story
    return isinstance(day, Named) and not day.from_story and (day.direction is not None or bool(day.within))


def era_moment(value: str) -> Moment | None:
    """Where a decade, a century or a year BC leaves the story."""
    if value.startswith("BC"):
        return Moment(grain="year", known=NOTHING)
    if not value.isdigit():
        return None
    return Moment(date(int(value.ljust(4, "5")), 7, 1), "decade" if len(value) == 3 else "century")


def next_time(last: Moment, clock: Clock, *, in_range: bool) -> Moment:
    """`clock` as the time that follows `last`: 00:10 after 23:50 is on the next day."""
    moment = last.at(clock)
    behind = (last.seconds or 0) - (moment.seconds or 0)
    # 1:15 after 11:30 is in the afternoon, but 9:10 after 9:30 is a step back.
    if clock.twelve_hour and clock.hour and clock.hour < 12 and behind > _HALF_A_DAY / 2:
        later = last.at(replace(clock, hour=clock.hour + 12))
        if (later.seconds or 0) >= (last.seconds or 0) - _HALF_A_DAY / 4:
            return later
    if behind > _HALF_A_DAY or (in_range and behind > 0):
        return last.shifted("day", 1).at(clock)
    return moment


def roughly_after(anchor: Moment, unit: str) -> Moment:
    """What is known of "a few days later": only what a few days are unlikely to change."""
    if unit in CLOCK_UNITS:
        return anchor.at(Clock())
    kept = {"day": {"year", "month"}, "week": {"year"}, "month": {"year"}}.get(unit, set())
    moment = anchor.as_grain(unit)
    return replace(moment, known=moment.known & kept)
