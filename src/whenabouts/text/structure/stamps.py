"""Stamps: the dates and clock times that head a line, a cell or a message, as opposed to those in prose."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_NAME = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_MONTH = rf"(?P<name>{_NAME})(?![a-z])"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|d)?(?![a-z\d]|:\d)"
_FULL_YEAR = r"(?P<year>1[5-9]\d\d|2[01]\d\d)(?!\d)"
_YEAR = rf"(?:\s?,?\s{{1,3}}{_FULL_YEAR})?"
_DAYS = [
    re.compile(form, re.I)
    for form in (
        rf"{_FULL_YEAR}(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)(?!\d)",
        r"(?P<first>[0-3]?\d)(?P<mark>[-/.])(?P<second>[0-3]?\d)(?P=mark)(?P<year>[12]\d{3}|\d\d)(?!\.?\d)",
        rf"(?P<day>[0-3]?\d)(?P<mark>[-/]){_MONTH}(?P=mark)(?P<year>\d{{4}}|\d\d)(?!\d)",
        rf"{_FULL_YEAR}[- ]{_MONTH}[- ]{_DAY}",
        rf"(?:the\s)?{_DAY}\.?\s{{1,2}}(?:of\s)?{_MONTH}(?:\.(?=,?\s\d))?{_YEAR}",
        rf"{_MONTH}\.?\s{{1,2}}(?:the\s)?{_DAY}{_YEAR}",
    )
]
_PARTS = [
    re.compile(form, re.I)
    for form in (
        rf"{_MONTH}\.?,?\s{_FULL_YEAR}",
        rf"{_FULL_YEAR}-(?P<month>0[1-9]|1[0-2])(?![\d-])",
        rf"{_FULL_YEAR}(?![-/.,:]\d|\w)",
        rf"(?P<day>[0-3]?\d)(?:st|nd|rd|th)\b(?!\s[a-z])(?:\s?,?\s{_FULL_YEAR})?",
        r"(?P<first>[0-3]?\d)(?P<mark>/)(?P<second>[0-3]?\d)(?=,?\s\d\d?:\d\d)",
        r"(?P<relative>today|yesterday)\b",
        _MONTH,
    )
]
_WEEKDAY = re.compile(rf"({'|'.join(WEEKDAYS)}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)(?![a-z])", re.I)
_WEEKDAY_AFTER = re.compile(rf",?\s\(?({'|'.join(WEEKDAYS)})\b\)?|\s\({_WEEKDAY.pattern}\)", re.I)
_ZONE = (
    r"\s?\(?(?:(?i:utc|gmt)(?:\s?[+-]\d\d?(?::?\d\d)?)?|[ECMP][SD]?T|[CEW]ES?T|[BIJK]ST|A[EC][SD]T|NZ[SD]T|Z)\b\)?"
    r"|\s?[+-]\d{4}\b(?:\s\([A-Z]{2,5}\))?|\s?\+\d\d:\d\d|(?<=:\d\d:\d\d)-\d\d:00(?!:)"
)
_HALF = r"\s?(?P<half>[aApP])(?:\.\s?[mM]\b\.?|[mM]\b)"
_CLOCKS = [
    re.compile(rf"{form}(?P<zone>{_ZONE})?")
    for form in (
        rf"(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d{{1,9}})?)?(?!\d)(?:{_HALF})?",
        rf"(?P<hour>[01]?\d)(?:\.(?P<minute>[0-5]\d))?{_HALF}",
        r"(?P<hour>[0-2]\d)[.:h]?(?P<minute>[0-5]\d)(?:\s?(?:hrs|hours|h)\b|(?=Z\b|\sUTC\b))",
    )
]
_JOINT = re.compile(
    r"T(?=\d)|:\s?(?=\d\d?:)|\.?,?\s{0,3}(?:(?:at|@|[-–|])\s{1,2})?(?:(?:about|around)\s|~)?", re.I
)
_ON = re.compile(r"\.?,?\s{0,2}(?:on\s)?", re.I)
_TRAILING_YEAR = re.compile(rf"\s{_FULL_YEAR}(?!\s[a-z])")
_CANDIDATE = re.compile(rf"(?<![\w./:-])(?:\d|(?:{_NAME})\b)", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class Stamp:
    """The parts that `text[start:end]` states."""

    start: int
    end: int
    year: int | None = None
    month: int | None = None
    day: int | None = None
    #: Monday is 0.
    weekday: int | None = None
    #: For 03/04/2021, the mark between the numbers: `month` and `day` may be the other way round.
    either_order: str | None = None
    #: 0 for "Today" and 1 for "Yesterday".
    days_ago: int | None = None
    #: Hour, minute and, if stated, second.
    clock: tuple[int, ...] = ()
    #: "3:30", with nothing to say whether that is before or after noon.
    twelve_hour: bool = False
    #: Whether a.m., p.m. or a zone shows the clock to be no offset into a recording.
    is_time_of_day: bool = False

    @property
    def names_day(self) -> bool:
        return (self.day, self.weekday, self.days_ago) != (None, None, None)

    @property
    def has_date(self) -> bool:
        """Whether it states more than a clock time."""
        return self.names_day or self.year is not None or self.month is not None


def read_stamp(text: str, start: int = 0, end: int | None = None) -> Stamp | None:
    """The stamp that begins at `start`, if one does."""
    end = len(text) if end is None else end
    if clock := _with_clock(Stamp(start=start, end=start), text, start, end):
        day = _read_day(text, _skip(_ON, text, clock.end, end), end)
        return replace(_merged(day, clock), start=start) if day and day.day and day.month else clock
    day = _read_day(text, start, end)
    if day is None or not day.names_day:
        return day
    stamp = _with_clock(day, text, _skip(_JOINT, text, day.end, end), end) or day
    if stamp.clock and not stamp.year and (year := _TRAILING_YEAR.match(text, stamp.end, end)):
        return replace(stamp, year=int(year["year"]), end=year.end())  # Tue Mar  5 09:30:01 2024
    return stamp


def find_days(text: str, start: int, end: int) -> Iterator[Stamp]:
    """Each day with its month that the stretch names."""
    done = start
    for candidate in _CANDIDATE.finditer(text, start, end):
        if candidate.start() >= done and (stamp := _first_form(_DAYS, text, candidate.start(), end)):
            done = stamp.end
            yield stamp


def find_months(text: str) -> Iterator[Stamp]:
    """Each month that is named with its year, as in "May 2022" or "January 14-19, 2026"."""
    for match in re.finditer(rf"\b{_MONTH}\.?(?:\s\d\d?\s?[-–]\s?\d\d?)?,?\s{_FULL_YEAR}", text, re.I):
        yield Stamp(
            start=match.start(), end=match.end(), year=int(match["year"]), month=_month(match["name"])
        )


def _month(name: str) -> int:
    return next(
        (number for number, month in enumerate(MONTHS, 1) if month.startswith(name[:3].casefold())), 1
    )


def _merged(day: Stamp, clock: Stamp) -> Stamp:
    return replace(day, clock=clock.clock, twelve_hour=clock.twelve_hour, is_time_of_day=clock.is_time_of_day)


def _skip(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    match = pattern.match(text, start, end)
    return match.end() if match else start


def _read_day(text: str, start: int, end: int) -> Stamp | None:
    weekday = _WEEKDAY.match(text, start, end)
    at = _skip(_ON, text, weekday.end(), end) if weekday else start
    stamp = _first_form(_DAYS, text, at, end) or _first_form(_PARTS, text, at, end)
    if weekday and not (stamp and (stamp.day or stamp.days_ago is not None)):
        if weekday[0].lower() in ("sun", "sat", "wed") and not text[at : at + 1].isdigit():
            return None
        stamp = Stamp(start=start, end=weekday.end())
    if stamp and not weekday and stamp.day and (weekday := _WEEKDAY_AFTER.match(text, stamp.end, end)):
        stamp = replace(stamp, end=weekday.end())
    if stamp and weekday:
        name = (weekday[1] or weekday[2])[:3].casefold()
        number = next((number for number, day in enumerate(WEEKDAYS) if day.startswith(name)), None)
        return replace(stamp, start=start, weekday=number)
    return stamp


def _first_form(forms: list[re.Pattern[str]], text: str, start: int, end: int) -> Stamp | None:
    match = next(filter(None, (form.match(text, start, end) for form in forms)), None)
    if match is None:
        return None
    found = {key: value for key, value in match.groupdict().items() if value}
    year, month, day = (int(found[key]) if key in found else None for key in ("year", "month", "day"))
    if "name" in found:
        month = _month(found["name"])
    if year is not None and year < 100:
        year += 1900 if year >= 69 else 2000
    either_order = None
    if "first" in found:
        month, day = int(found["first"]), int(found["second"])
        if month > 12:
            month, day = day, month
        elif day <= 12 and day != month:
            either_order = found["mark"]
    try:
        datetime.date(year or 2000, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return None
    days_ago = int(found["relative"].lower() != "today") if "relative" in found else None
    return Stamp(
        start=start, end=match.end(), year=year, month=month, day=day, either_order=either_order,
        days_ago=days_ago,
    )  # fmt: skip


def _with_clock(stamp: Stamp, text: str, start: int, end: int) -> Stamp | None:
    match = next(filter(None, (form.match(text, start, end) for form in _CLOCKS)), None)
    if match is None or int(match["hour"]) > 23:
        return None
    found = match.groupdict()
    hour, half, second = int(match["hour"]), found.get("half"), found.get("second")
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half in "pP")
    is_time_of_day = bool(half or match["zone"])
    return replace(
        stamp,
        end=match.end(),
        clock=(hour, int(match["minute"] or 0), *([int(second)] if second else [])),
        twelve_hour=not is_time_of_day and len(match["hour"]) == 1,
        is_time_of_day=is_time_of_day,
    )
