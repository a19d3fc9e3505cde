"""Dates and offsets in ISO 8601, written for people: "9 Feb 2024", "Mar–May 2019", "3 days before"."""

import calendar
import datetime
import re
from dataclasses import dataclass

from whenabouts.scales import MONTHS
from whenabouts.timex.prefixes import extent, precision_of
from whenabouts.timex.values import interval, iso

_ISO = re.compile(r"(-?\d{4,})-(\d\d)-(\d\d)(?:T(\d\d:\d\d(?::\d\d)?)(Z|[+-]\d\d:\d\d)?)?")
_AMOUNT = re.compile(r"(X|\d+(?:\.\d+)?)([A-WYZ]+)")
_DATE_UNITS = {
    "ML": "millennium", "L": "millennium", "CE": "century", "C": "century", "DE": "decade", "E": "decade",
    "Y": "year", "Q": "quarter", "M": "month", "W": "week", "WE": "weekend", "D": "day", "NI": "night",
}  # fmt: skip
_CLOCK_UNITS = {"H": "hour", "M": "minute", "S": "second"}
_DEPTHS = {"year": 1, "month": 2, "day": 3}
_PLURALS = {"century": "centuries", "millennium": "millennia"}


def plural(unit: str) -> str:
    """Of a unit of time: "hours", "centuries"."""
    return _PLURALS.get(unit, f"{unit}s")


def year_name(year: int) -> str:
    """Year 0 is 1 BC."""
    return f"{1 - year} BC" if year < 1 else f"AD {year}" if year < 1000 else str(year)


def month_name(month: int) -> str:
    """The same three letters in every locale."""
    return MONTHS[month - 1][:3].title()


@dataclass(frozen=True, slots=True)
class _End:
    """One bound, and how coarsely it can be written: 1 as a year, 2 as a month, 3 as a day."""

    year: int
    month: int
    day: int
    clock: str
    zone: str
    depth: int

    def parts(self, depth: int) -> list[str]:
        return [year_name(self.year), month_name(self.month), str(self.day)][:depth]

    def written(self, depth: int) -> str:
        return " ".join(filter(None, [*reversed(self.parts(depth)), self.clock]))


def _read(bound: str, *, last: bool) -> _End:
    found = _ISO.fullmatch(bound)
    if not found:
        raise ValueError(f"{bound!r} is not an ISO 8601 date or date-time.")
    year, month, day = map(int, found.groups()[:3])
    edge = (12, calendar.monthrange(2000 + year % 400, month)[1]) if last else (1, 1)
    depth = 3 if found[4] or day != edge[1] else 2 if month != edge[0] else 1
    zone = " UTC" + found[5].removeprefix("Z") if found[5] else ""
    return _End(year, month, day, found[4] or "", zone, depth)


def write_day(bound: str) -> str:
    """One date or date-time, in full."""
    end = _read(bound, last=False)
    return end.written(3) + end.zone


def write_date(date: str) -> str:
    """A row's date or a date of writing, as finely as it is given: "2019", "Jun 2019", "5 Mar 2024 14:02"."""
    found = interval(date)
    if found is None:
        return date
    if found.clock:
        return write_day(iso(found.start, clock=True, offset=found.offset))
    return _read(iso(found.start), last=False).written(_DEPTHS.get(precision_of(date), 3))


def write_period(date: str, end: str | None) -> str:
    """A row's date and its end: "9–12 Feb 2024", "5 Mar 2024 14:02–14:47"."""
    first, last = write_date(date), write_date(end or date)
    if end is None or first == last:
        return first
    if "T" in end and date.partition("T")[0] == end.partition("T")[0] and "T" in date:
        return f"{first}–{end.partition('T')[2]}"
    if precision_of(date) == precision_of(end) != "minute":
        low, high = (_read(iso(extent(each).start), last=False) for each in (date, end))
        shared = 0 if low.year != high.year else 1 if low.month != high.month else 2
        first = " ".join(reversed(low.parts(_DEPTHS[precision_of(date)])[shared:]))
    return f"{first} – {last}" if " " in first else f"{first}–{last}"


def write_length(offset: str) -> str:
    """The words that go before an offset's origin: "3 days before", "some hours after"."""
    days, _, clock = offset.lstrip("+-P").partition("T")
    amounts = [
        (amount, units.get(unit) or _CLOCK_UNITS.get(unit))
        for part, units in ((days, _DATE_UNITS), (clock, _CLOCK_UNITS))
        for amount, unit in _AMOUNT.findall(part)
    ]
    words = [
        f"{'some' if amount == 'X' else amount} {unit if amount == '1' else plural(unit)}"
        for amount, unit in amounts
        if unit and amount.strip("0.")
    ]
    if amounts and not words:
        return "at the time of" if clock else "on the day of"
    return " ".join([*(words or ["some time"]), "before" if offset.startswith("-") else "after"])


def first_moment(prefix: str) -> datetime.datetime | None:
    """When a row's date starts; None for a year that `datetime` lacks."""
    seconds = extent(prefix).start
    if not 0 <= seconds <= (datetime.datetime.max - datetime.datetime.min).total_seconds():
        return None
    return datetime.datetime.min + datetime.timedelta(seconds=seconds)


def write_bounds(earliest: str | None, latest: str | None) -> str:
    """Inclusive bounds in the fewest words that lose nothing; empty where both sides are open."""
    low = _read(earliest, last=False) if earliest else None
    high = _read(latest, last=True) if latest else None
    if low and high:
        return _write_range(low, high) + (low.zone or high.zone)
    if low:
        return f"from {low.written(low.depth)}{low.zone}"
    return f"by {high.written(high.depth)}{high.zone}" if high else ""


def _write_range(low: _End, high: _End) -> str:
    depth = max(low.depth, high.depth)
    first, last = low.written(depth), high.written(depth)
    if first == last:
        return first
    if low.clock or high.clock:
        if low.parts(3) == high.parts(3):
            return f"{first if low.clock else first + ' 00:00'}–{high.clock or '23:59'}"
    elif depth == 1:
        if low.year >= 1000 and low.year % 10 == 0 and low.year % 100 and high.year == low.year + 9:
            return f"{low.year}s"
    elif low.year == high.year:
        shared = 2 if low.month == high.month else 1
        first = " ".join(reversed(low.parts(depth)[shared:]))
    return f"{first} – {last}" if " " in first else f"{first}–{last}"
