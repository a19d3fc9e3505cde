"""Lengths of time as ISO 8601 durations and in words."""

import re

from whenabouts.scales import UNIT_SECONDS
from whenabouts.timex.prefixes import coarsened, extent, precision_of
from whenabouts.timex.values import DAY, calendar_day

_CODES = {"second": "PT{}S", "minute": "PT{}M", "hour": "PT{}H", "day": "P{}D", "week": "P{}W"}
_CODES |= {"month": "P{}M", "year": "P{}Y", "decade": "P{}0Y", "century": "P{}00Y"}
_NAMES = {"Y": "year", "M": "month", "W": "week", "D": "day", "DE": "decade", "CE": "century", "NI": "night"}
_CLOCK_NAMES = {"H": "hour", "M": "minute", "S": "second"}
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?|X)(DE|CE|NI|[A-Z])")
# A count of the unit asked for is given alone if rounding moves it by less than this share.
_ROUNDING = 0.08


def one(unit: str) -> str:
    return _CODES[unit].format(1)


def as_duration(seconds: float, unit: str | None = None) -> str:
    """In `unit` where that is near enough, and otherwise in the one or two units that people would use."""
    if unit and abs((count := seconds / UNIT_SECONDS[unit]) - round(count)) <= _ROUNDING * count:
        return _CODES[unit].format(round(count))
    if seconds < 60:
        return f"PT{round(seconds)}S"
    if seconds < 3 * DAY and seconds % DAY:
        return "PT" + _parts(round(seconds / 60), 60, "HM")
    if seconds < 100 * DAY:
        return f"P{round(seconds / DAY)}D"
    return "P" + _parts(round(seconds / UNIT_SECONDS["month"]), 12, "YM")


def _parts(count: int, base: int, codes: str) -> str:
    return "".join(f"{part}{code}" for part, code in zip(divmod(count, base), codes, strict=True) if part)


def in_words(duration: str) -> str:
    """P1Y5M is "1 year 5 months"."""
    words = []
    for part, names in zip(duration[1:].partition("T")[::2], (_NAMES, _CLOCK_NAMES), strict=True):
        for count, code in _AMOUNT.findall(part):
            if code not in names:
                return duration
            plural = "centuries" if code == "CE" else f"{names[code]}s"
            words.append(f"{'some' if count == 'X' else count} {names[code] if count == '1' else plural}")
    return " ".join(words) or duration


def apart(first: str, second: str, unit: str | None = None) -> tuple[float, str]:
    """The seconds from one ISO prefix to another, and the precision that both support.

    Days are counted on the calendar where `unit` is a day or more: 23:00 to 01:00 is a day.
    """
    if unit and UNIT_SECONDS[unit] >= DAY and coarsened(first, "day") != coarsened(second, "day"):
        first = coarsened(first, "day")
    precision = max(precision_of(first), precision_of(second), key=UNIT_SECONDS.__getitem__)
    start, end = (extent(coarsened(date, precision)).start for date in (first, second))
    if precision in ("minute", "day"):
        return end - start, precision
    (year, month, _), (last_year, last_month, _) = calendar_day(start), calendar_day(end)
    return (12 * (last_year - year) + last_month - month) * UNIT_SECONDS["month"], precision
