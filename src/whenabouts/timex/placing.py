"""Choosing which Friday, which March and which summer a name stands for."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from whenabouts.timex import holidays
from whenabouts.timex.cues import FUTURE, PAST, UNSURE
from whenabouts.timex.meanings import Named
from whenabouts.timex.moments import ALL, BC_EPOCH, PERIODS, Moment

#: A past tense is weak evidence against a date this many days ahead: "said it is payable Nov. 15".
_NEAR_DAYS = 62


def place(named: Named, anchor: Moment, tense: int, *, firm: bool = False) -> Moment:
    """The occurrence of `named` nearest to `anchor`, on the side that it, or else `tense`, says.

    Unless `firm`, a tense is overruled where it would pass over a near date for one almost a year away.
    """
    if named.year is not None and named.year < 0:
        return replace(_in_year(named, BC_EPOCH + named.year + 1), epoch=BC_EPOCH)
    if named.year is not None:
        return _in_year(named, _full_year(named, anchor))
    moment = _relative(named, anchor, tense, firm)
    return replace(moment, epoch=anchor.epoch) if anchor.epoch else moment


def recurs_yearly(named: Named) -> bool:
    """Whether it names a place in a year, as "3 March" does and "Friday" does not."""
    return bool(named.month or named.holiday or named.period in PERIODS)


def occurrences(named: Named, anchor: Moment) -> list[Moment]:
    """The times that `named` comes round in the anchor's year and in the years beside it."""
    return [replace(one, epoch=anchor.epoch) for one in _yearly(named, anchor.day, 1)]


def _relative(named: Named, anchor: Moment, tense: int, firm: bool) -> Moment:
    if named.within:
        holder = anchor.shifted(named.within.unit, int(named.within.amount))
        if named.within.unit == "week":
            return _in_week(named, holder)
        named, anchor = replace(named, direction=0), holder
        if holder.grain == "month" and (named.week or named.nth or named.day == -1):
            if "month" not in holder.known:
                return holder.as_grain("week" if named.week else "day")
            named = replace(named, month=holder.day.month)
    if recurs_yearly(named) or named.week:
        if "year" not in anchor.known:
            return _in_year(named, None)
        if anchor.grain in ("decade", "century"):
            return _in_year(named, None)
        if named.within or anchor.grain == "year":
            return _in_year(named, anchor.day.year + (named.direction or 0))
        reach = 8 if (named.month, named.day) == (2, 29) else 2
        return _choose(named, list(_yearly(named, anchor.day, reach)), anchor.day, tense, firm)
    if named.day:
        moment = _day_of_month(named, anchor.as_grain("day") if not named.within else anchor, tense)
        return replace(moment, grain=named.widened or "day")
    return _weekly(named, anchor, tense)


def _full_year(named: Named, anchor: Moment) -> int:
    year = named.year or 0
    if not named.short_year:
        return year
    # Up to 20 years ahead of the anchor; without one, the POSIX rule that 69 is 1969.
    latest = anchor.day.year + 20 if "year" in anchor.known else 2068
    return latest - (latest - year) % 100


def _in_year(named: Named, year: int | None) -> Moment:
    """Raises ValueError for 29 February in a common year."""
    moment = _unwidened(named, year)
    if named.widened == "weekend":  # That of a Monday or a Tuesday is the one before it.
        moment = replace(moment, day=moment.day - timedelta(days=2 * (moment.day.weekday() < 2)))
    return replace(moment, grain=named.widened) if named.widened else moment


def _nth_week(named: Named, year: int) -> date:
    """A week belongs to the month and the year that hold its Thursday, as in ISO 8601."""
    assert named.week
    if named.month or named.week < 0:
        return holidays.nth_weekday(year, named.month or 12, 3, named.week)
    return date.fromisocalendar(year, named.week, 4)


def _unwidened(named: Named, year: int | None) -> Moment:
    known = ALL if year is not None else ALL - {"year", "weekday"}
    stand_in = 2000 if year is None else year
    if named.week:
        return Moment(_nth_week(named, stand_in), "week", known)
    if named.holiday:
        return Moment(holidays.movable(named.holiday, stand_in), known=ALL if year else frozenset())
    if named.period:
        grain = {"Q": "quarter", "H": "half"}.get(named.period[0], "season")
        return Moment(date(stand_in, PERIODS[named.period][0], 1), grain, known)
    if named.month is None:
        return Moment(date(stand_in, 7, 1), "year", known)
    if named.nth and named.weekday is not None:
        day = holidays.nth_weekday(stand_in, named.month, named.weekday, named.nth)
        return Moment(day, known=ALL if year else frozenset({"month"}))
    if named.day is None:
        return Moment(date(stand_in, named.month, 15), "month", known)
    if named.day < 0:
        known = known - {"day"} if year is None and named.month == 2 else known
        return Moment(date(stand_in, named.month, 1) + relativedelta(day=31), "day", known)
    return Moment(date(stand_in, named.month, named.day), "day", known)


def _yearly(named: Named, near: date, reach: int) -> Iterator[Moment]:
    for year in range(near.year - reach, near.year + reach + 1):
        try:
            yield _in_year(named, year)
        except ValueError:
            continue


def days_to(moment: Moment, day: date) -> int:
    """The days from `day` to the nearest day of `moment`: 0 inside it, negative if it is over."""
    first = last = moment.day
    if months := {"month": 1, "quarter": 3, "season": 3, "half": 6}.get(moment.grain):
        first = first.replace(day=1)
        last = first + relativedelta(months=months, days=-1)
    return (first - day).days if day < first else min((last - day).days, 0)


def _choose(named: Named, options: list[Moment], day: date, tense: int, firm: bool) -> Moment:
    # "Tuesday, 3 March" leaves one of the nearby years.
    if named.weekday is not None and named.day:
        fitting = [
            one for one in options if one.day.weekday() == named.weekday and abs(one.day - day).days < 366
        ]
        options = fitting or options
    by_distance = sorted(((days_to(one, day), one) for one in options), key=lambda pair: abs(pair[0]))
    if not by_distance:
        raise ValueError("The calendar has no such day nearby.")
    nearest_distance, nearest = by_distance[0]
    if named.direction:
        # In March, February would be called "last month".
        just_past = nearest.grain == "month" and nearest.day == day.replace(day=15) - relativedelta(months=1)
        if just_past and day.month > 1 and not named.from_story:
            by_distance = by_distance[1:]
        return next((one for distance, one in by_distance if distance * named.direction > 0), nearest)
    if named.direction == 0 and named.period != "WI" and (nearest_distance > 0 or tense != PAST or not firm):
        return next((one for one in options if one.day.year == day.year), nearest)
    if not firm and abs(nearest_distance) <= _NEAR_DAYS and nearest.grain != "season":
        return nearest
    # With nothing to go by, texts tell of the past more often than of the future.
    side = tense or (PAST if nearest_distance > 2 * _NEAR_DAYS else UNSURE)
    return next((one for distance, one in by_distance if distance * side >= 0), nearest)


def _day_of_month(named: Named, anchor: Moment, tense: int) -> Moment:
    assert named.day
    if "month" not in anchor.known:
        return Moment(date(anchor.day.year, 1, named.day), known=(anchor.known & {"year"}) | {"day"})
    known = ALL if "year" in anchor.known else frozenset({"month", "day"})
    if named.within or "day" not in anchor.known or named.direction == 0:
        return Moment(anchor.day.replace(day=named.day), known=known)
    days = (anchor.day + relativedelta(months=months, day=named.day) for months in range(-2, 3))
    options = [Moment(day, known=known) for day in days if day.day == named.day]
    return _choose(replace(named, direction=None), options, anchor.day, tense, firm=True)


def _in_week(named: Named, week: Moment) -> Moment:
    if named.period == "WE":
        return replace(week, grain="weekend")
    day = week.day + timedelta(days=(named.weekday or 0) - week.day.weekday())
    return Moment(day, known=ALL if week.known >= ALL else frozenset({"weekday"}))


def _weekly(named: Named, anchor: Moment, tense: int) -> Moment:
    anchor = anchor.as_grain("day")
    today = anchor.day.weekday()
    if named.period == "WE":
        # On a weekday, "this weekend" is the coming one unless it is spoken of as over.
        over = today < 5 and (tense == PAST if named.direction == 0 else tense != FUTURE)
        weeks = -over if not named.direction else -1 if named.direction < 0 else int(today >= 4)
        return replace(anchor.shifted("week", weeks), grain="weekend")
    ahead = ((named.weekday or 0) - today) % 7
    if named.direction:
        days = (ahead or 7) if named.direction > 0 else ahead - 7
    elif ahead == 0 or tense == FUTURE or (tense != PAST and named.direction == 0 and today + ahead < 7):
        days = ahead
    else:
        days = ahead - 7
    known = anchor.shifted("day", days).known if "weekday" in anchor.known else anchor.known & {"year"}
    return Moment(anchor.day + timedelta(days=days), known=known | {"weekday"})
