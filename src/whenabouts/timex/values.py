"""What a TIMEX3 value means: a stretch of the calendar, a stretch of a day, or a number of seconds.

A moment is a count of seconds from 0001-01-01T00:00 on the wall clock, in the proleptic Gregorian
calendar. Plain numbers are used because `datetime` has no years before 1.
"""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from whenabouts.scales import UNIT_SECONDS

HOUR = 3_600
DAY = 24 * HOUR

# The calendar, weekdays included, repeats every 400 years: any year can borrow one that `date` knows.
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097

#: First and last month. Seasons are northern and meteorological; a winter starts in its value's year.
_MONTH_RUNS = {
    "SP": (3, 5), "SU": (6, 8), "FA": (9, 11), "WI": (12, 14),
    "Q1": (1, 3), "Q2": (4, 6), "Q3": (7, 9), "Q4": (10, 12),
    "H1": (1, 6), "H2": (7, 12),
}  # fmt: skip
#: Hours from the midnight that starts the value's day. A night is kept to the day that names it.
_DAY_PARTS = {"MO": (0, 12), "MI": (11, 14), "AF": (12, 18), "EV": (17, 24), "NI": (18, 24), "DT": (6, 20)}

_DATE = re.compile(
    r"(?P<era>BC|-)?(?P<year>\d{1,4}X{0,3})(?:-(?P<part>\w{2,3})(?:-(?P<day>\w{1,2}))?)?", re.A
)
_CLOCK = re.compile(
    r"(?P<hour>\d\d)(?::(?P<minute>\d\d|XX)(?::(?:XX|(?P<second>\d\d(?:[.,]\d{1,9})?)))?)?"
    r"(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?",
    re.A,
)
_AMOUNT = re.compile(r"(\d{1,15}(?:\.\d{1,15})?)([A-Z]+?)(?=\d|$)", re.A)
_YEAR = UNIT_SECONDS["year"]
_DATE_UNITS = {
    "ML": 1_000 * _YEAR, "L": 1_000 * _YEAR, "CE": 100 * _YEAR, "C": 100 * _YEAR,
    "DE": 10 * _YEAR, "E": 10 * _YEAR, "Y": _YEAR, "Q": _YEAR / 4, "M": _YEAR / 12,
    "W": 7 * DAY, "WE": 2 * DAY, "D": DAY, "NI": DAY, "H": HOUR,
}  # fmt: skip
_CLOCK_UNITS = {"H": HOUR, "M": 60, "S": 1}


@dataclass(frozen=True, slots=True)
class Interval:
    """The moments from `start` up to, but without, `end`."""

    start: float
    end: float
    #: Whether a clock time was stated. A part of the day, such as "morning", is not one.
    clock: bool = False
    #: Seconds east of UTC, where a zone was stated. `start` and `end` are on that zone's wall clock.
    offset: int | None = None


@lru_cache(maxsize=4096)
def interval(value: str, mod: str | None = None) -> Interval | None:
    """The stretch of the calendar that a DATE or TIME value, or an ISO 8601 date or date-time, names.

    Unknown trailing parts widen it: "2024-XX-XX" is 2024. A `mod` of START, MID or END keeps that half.
    None where the value has no place on the calendar: an unknown year, PAST_REF, a duration, 30 February.
    """
    day_part, _, clock_part = value.replace(" ", "T").partition("T")
    found = _days(day_part)
    if found is None:
        return None
    within = _within_day(clock_part) if found.end - found.start == DAY else None
    if within:
        found = replace(within, start=found.start + within.start, end=found.start + within.end)
    return _narrowed(found, mod)


def time_of_day(value: str) -> Interval | None:
    """The time in a value such as "XXXX-XX-XXT09:30" or "2024-02-12TMO", counted from its day's midnight."""
    return _within_day(value.partition("T")[2])


def duration_seconds(value: str) -> float | None:
    """The length of a DURATION value such as "P3D" or "PT1H30M"; None where it is unknown, as in "PXD"."""
    if not value.startswith("P"):
        return None
    days, _, clock = value[1:].partition("T")
    total = 0.0
    for text, units in ((days, _DATE_UNITS), (clock, _CLOCK_UNITS)):
        amounts = _AMOUNT.findall(text)
        if "".join(map("".join, amounts)) != text or any(unit not in units for _, unit in amounts):
            return None
        total += sum(float(amount) * units[unit] for amount, unit in amounts)
    return total if days or clock else None


def midnight(year: int, month: int = 1, day: int = 1) -> int:
    """The moment at which a day starts. Year 0 is 1 BC, and month 13 is the next January."""
    carry, month_index = divmod(month - 1, 12)
    cycles, year_index = divmod(year + carry - 1, _CYCLE_YEARS)
    return (date(year_index + 1, month_index + 1, day).toordinal() - 1 + cycles * _CYCLE_DAYS) * DAY


def calendar_day(moment: float) -> tuple[int, int, int]:
    """The year, month and day in which a moment falls."""
    cycles, day_index = divmod(int(moment // DAY), _CYCLE_DAYS)
    day = date.fromordinal(day_index + 1)
    return day.year + cycles * _CYCLE_YEARS, day.month, day.day


def iso(moment: float, *, clock: bool = False, offset: int | None = None, seconds: bool = False) -> str:
    """A moment in ISO 8601: its day, and with `clock` its time and zone. 44 BC is the year -0043.

    Seconds are written where they are not zero, or with `seconds`.
    """
    year, month, day = calendar_day(moment)
    text = f"{'-' if year < 0 else ''}{abs(year):04}-{month:02}-{day:02}"
    if not clock:
        return text
    minutes, second = divmod(int(moment % DAY), 60)
    text += f"T{minutes // 60:02}:{minutes % 60:02}" + (f":{second:02}" if second or seconds else "")
    if offset is None:
        return text
    hours, minutes = divmod(abs(offset) // 60, 60)
    return text + (f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "Z")


def _days(text: str) -> Interval | None:
    match = _DATE.fullmatch(text)
    if not match or len(match["year"]) > 4:
        return None
    digits = match["year"].rstrip("X")
    years = 10 ** (4 - len(digits))  # "199" and "199X" are a decade, "19" is a century.
    year = int(digits) * years
    if match["era"] == "BC":
        year = 1 - (year + years - 1)
    elif match["era"]:
        year = -year
    if years > 1:
        return Interval(midnight(year), midnight(year + years))
    try:
        return _within_year(year, match["part"] or "XX", match["day"] or "XX")
    except ValueError:
        return None


def _within_year(year: int, part: str, day: str) -> Interval:
    """Raises ValueError for a month, week or day that does not exist."""
    if "X" in part:
        return Interval(midnight(year), midnight(year + 1))
    if part in _MONTH_RUNS:
        first, last = _MONTH_RUNS[part]
        return Interval(midnight(year, first), midnight(year, last + 1))
    if part.startswith("W"):
        cycles, year_index = divmod(year - 1, _CYCLE_YEARS)
        first, last = (1, 7) if "X" in day else (6, 7) if day == "WE" else (int(day), int(day))
        start = date.fromisocalendar(year_index + 1, int(part[1:]), first).toordinal() - 1
        start += cycles * _CYCLE_DAYS
        return Interval(start * DAY, (start + last - first + 1) * DAY)
    month = int(part)
    if not 1 <= month <= 12:
        raise ValueError(f"There is no month {month}.")
    if "X" in day:
        return Interval(midnight(year, month), midnight(year, month + 1))
    start = midnight(year, month, int(day))
    return Interval(start, start + DAY)


def _within_day(text: str) -> Interval | None:
    if text in _DAY_PARTS:
        first, last = _DAY_PARTS[text]
        return Interval(first * HOUR, last * HOUR)
    match = _CLOCK.fullmatch(text)
    if not match:
        return None
    start: float = int(match["hour"]) * HOUR
    length: float = HOUR
    minute = (match["minute"] or "XX").replace("XX", "")
    second = (match["second"] or "").replace(",", ".")
    if minute:
        start, length = start + int(minute) * 60, 60
    if second:
        # A moment is a float, which resolves no finer than a millisecond with room to spare.
        start, length = start + float(second[:6]), 10.0 ** -len(second[3:6])
    if start > DAY or int(minute or 0) > 59 or float(second or 0) >= 61:
        return None
    return Interval(start, start + length, clock=True, offset=_offset(match["zone"]))


def _offset(zone: str | None) -> int | None:
    if zone is None:
        return None
    digits = zone[1:].replace(":", "").ljust(4, "0")
    seconds = int(digits[:2]) * HOUR + int(digits[2:]) * 60
    return -seconds if zone[0] == "-" else seconds


def _narrowed(whole: Interval, mod: str | None) -> Interval:
    """Halves, not thirds: writers differ on where "early" ends, and a wide bound beats a wrong one."""
    length = whole.end - whole.start
    if mod not in ("START", "MID", "END") or whole.clock:
        return whole
    step = 1 if length <= DAY else DAY
    quarter, half = length // 4 // step * step, length // 2 // step * step
    if length > 360 * DAY:  # Cut years and decades between months, and so not on 2 July.
        year, month, _ = calendar_day(whole.start)
        months = round(length / UNIT_SECONDS["month"])
        marks = [midnight(year, month + months * fourth // 4) for fourth in range(5)]
        first = ("START", "MID", "END").index(mod)
        return Interval(marks[first], marks[first + 2])
    cut_start, cut_end = {"START": (0, half), "MID": (quarter, quarter), "END": (half, 0)}[mod]
    return Interval(whole.start + cut_start, whole.end - cut_end)
