"""A record's date, however it is spelt, as ISO 8601. What could be read in two ways is refused."""

import datetime
import re
from contextlib import suppress

from dateutil import parser

from whenabouts.errors import InputError
from whenabouts.timex import parse_reference

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d/])")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})([/.-])(\d{1,2})\2(\d{1,2})(?!\d)")
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# dateutil reads GMT+1 as POSIX does, an hour west; people mean an hour east.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
# A part that the date leaves out comes from the default, so two defaults show which parts those are.
_DEFAULTS = (datetime.datetime(2000, 1, 1, 0), datetime.datetime(2004, 3, 2, 1))
_LONGEST = 100


class _Spelling(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        # dateutil's own century moves with today's date, and a corpus must read the same next year.
        return year if century_specified else _full_year(year)


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= 69 else 2000)


def read_date(value: object, day_first: bool | None = None) -> str | None:
    """`value` in ISO 8601, or None if it is blank. A string that is ISO 8601 already is left as it is."""
    if isinstance(value, datetime.date):
        # Data frames store a plain date as its midnight.
        return value.isoformat().removesuffix("T00:00:00")
    if not value or (isinstance(value, str) and value.isspace()):
        return None
    if isinstance(value, str):
        with suppress(InputError):
            parse_reference(value)
            return value
        if len(value) <= _LONGEST and (spelt := _respell(" ".join(value.split()), day_first)):
            return spelt
    shown = repr(value) if len(repr(value)) <= _LONGEST else f"{repr(value)[:_LONGEST]}…"
    cause = "is not a whole date that exists"
    if _NUMBER.fullmatch(str(value).strip()):
        cause = "is a number: a year alone, a Unix time or a spreadsheet's serial number"
    raise InputError(f"The date {shown} {cause}. Write it like 2024-02-12 or 2024-02-12T09:30.")


def _respell(value: str, day_first: bool | None) -> str | None:
    def zone(name: str | None, offset: int | None) -> datetime.tzinfo | None:
        if offset is None and name:
            raise InputError(
                f"The date {value!r} has the zone name {name}, and such names can be ambiguous. "
                "Write an offset, such as -05:00."
            )
        return None if offset is None else datetime.timezone(datetime.timedelta(seconds=offset))

    try:
        if found := _YEAR_FIRST.search(value):
            day = datetime.date(int(found[1]), int(found[3]), int(found[4]))
            text = value.replace(found[0], day.isoformat())
        elif found := _YEAR_LAST.search(value):
            text = value.replace(found[0], _settle(found, day_first).isoformat())
        elif _MONTH.search(value):
            text = value
        else:
            return None
        text = _BEFORE_OFFSET.sub("", text)
        one, other = (parser.parse(text, _Spelling(), default=at, tzinfos=zone) for at in _DEFAULTS)
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        return None
    if one.date() != other.date():
        return None
    if one.hour != other.hour:
        return one.date().isoformat()
    return one.isoformat(timespec="auto" if one.second or one.microsecond else "minutes")


def _settle(found: re.Match[str], day_first: bool | None) -> datetime.date:
    """The day that a date like 03/04/2021 means."""
    first, second, year = int(found[1]), int(found[3]), _full_year(int(found[4]))
    readings = {}
    for order, (month, day) in {True: (second, first), False: (first, second)}.items():
        with suppress(ValueError):
            readings[order] = datetime.date(year, month, day)
    days = sorted(set(readings.values()))
    if not days:
        raise ValueError("no such day")
    if day_first is not None:
        if day_first not in readings:
            flag = "--day-first" if day_first else "--month-first"
            raise InputError(f"The date {found[0]!r} does not exist with {flag}. Write it like {days[0]}.")
        return readings[day_first]
    if len(days) == 1 and len(found[4]) == 4:
        return days[0]
    other = days[1] if len(days) > 1 else "a date with its year first"
    raise InputError(
        f"The date {found[0]!r} could be {days[0]} or {other}. Pass --day-first or --month-first."
    )
