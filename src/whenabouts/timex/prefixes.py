"""ISO prefixes, which are a chronology's dates: YYYY, YYYY-MM, YYYY-MM-DD and YYYY-MM-DDTHH:MM."""

import re
from functools import lru_cache

from whenabouts.timex.values import DAY, Interval, calendar_day, duration_seconds, interval, iso, midnight

#: From the coarsest to the finest, and how many characters each cuts from the end of a whole prefix.
PRECISIONS = {"year": 12, "month": 9, "day": 6, "minute": 0}

_YEARS_AND_MONTHS = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?=$|[\dT])")
# A shift that is below this share of the origin's own length seldom leaves it.
_NEGLIGIBLE = 0.26


def prefix_at(moment: float, precision: str) -> str:
    whole = iso(moment // 60 * 60, clock=True)
    return whole[: len(whole) - PRECISIONS[precision]]


@lru_cache(maxsize=4096)
def extent(prefix: str) -> Interval:
    """The stretch of the calendar that a prefix names. Raises ValueError for anything else."""
    found = interval(prefix)
    if found is None or prefix not in (prefix_at(found.start, precision) for precision in PRECISIONS):
        raise ValueError(f"{prefix!r} is not YYYY, YYYY-MM, YYYY-MM-DD or YYYY-MM-DDTHH:MM")
    return found


def precision_of(prefix: str) -> str:
    return "minute" if "T" in prefix else ("year", "month", "day")[prefix.lstrip("-").count("-")]


@lru_cache(maxsize=4096)
def prefix_of(value: str) -> str | None:
    """The finest prefix that holds a TIMEX3 or ISO value, or at least its middle: a week gives its month.

    None for a value that is not on the calendar, or is longer than a year.
    """
    found = interval(value)
    if found is None or found.end - found.start > 366 * DAY:
        return None
    if found.clock:
        return prefix_at(found.start, "minute")
    days = (found.end - found.start) / DAY
    return prefix_at((found.start + found.end) / 2, "day" if days <= 1 else "month" if days <= 31 else "year")


@lru_cache(maxsize=4096)
def coarsened(prefix: str, precision: str) -> str:
    """`prefix`, cut to `precision` if it is finer."""
    return prefix[: len(prefix) - max(0, PRECISIONS[precision] - PRECISIONS[precision_of(prefix)])]


def compatible(a: str, b: str) -> bool:
    """Whether one date lies within the other."""
    return a.startswith(b) or b.startswith(a)


def signed_seconds(offset: str) -> float | None:
    """The length of "P3D" or "-PT2H"; None where it is unknown, as in "PXD"."""
    seconds = duration_seconds(offset.lstrip("+-"))
    return -seconds if seconds and offset.startswith("-") else seconds


def shifted(prefix: str, offset: str) -> str | None:
    """The date that lies `offset` after `prefix`, no finer than either supports. None for a vague offset."""
    seconds, origin = signed_seconds(offset), extent(prefix)
    if seconds is None:
        return None
    length, amount = origin.end - origin.start, offset.lstrip("+-")
    if not seconds:
        return prefix if "T" in amount else coarsened(prefix, "day")
    if abs(seconds) < _NEGLIGIBLE * length:
        return prefix
    calendar = _YEARS_AND_MONTHS.fullmatch(amount)
    if calendar:
        year, month, _ = calendar_day(origin.start)
        months = (12 * int(calendar[1] or 0) + int(calendar[2] or 0)) * (1 if seconds > 0 else -1)
        moment = midnight(year, month + months) + max(0, length / 2 - 15 * DAY)
        return coarsened(prefix_at(moment, "month" if calendar[2] else "year"), precision_of(prefix))
    supported = "minute" if "T" in amount else "day" if abs(seconds) < 366 * DAY else "year"
    middle = origin.start if origin.clock else origin.start + length / 2
    return coarsened(prefix_at(middle + seconds, supported), precision_of(prefix))
