"""A stretch of the calendar as a linear axis, with round ticks. Moments are those of `timex.values`."""

import math
from dataclasses import dataclass

from whenabouts.results.doc import When
from whenabouts.scales import UNIT_SECONDS
from whenabouts.timex.values import DAY, HOUR, calendar_day, interval, iso, midnight
from whenabouts.view.dates import month_name, write_bounds, year_name

_MOST_TICKS = 6
# Months and years have shorter names than days, and so may stand closer.
_SHORT_NAMES = 0.88
_SECOND_STEPS = (
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800,
    HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY,
)  # fmt: skip
_MONTH_STEPS = (1, 2, 3, 6, *(12 * years * 10**power for power in range(4) for years in (1, 2, 5)))


def start_window(when: When, zone: int | None) -> tuple[float, float]:
    """The moments that `when` allows, as a half-open range on the wall clock of `zone`, if there is one."""
    ends = [-math.inf, math.inf]
    for side, bound in enumerate((when.earliest, when.latest)):
        if bound and (span := interval(bound)):
            shift = 0 if span.offset is None or zone is None else zone - span.offset
            ends[side] = (span.start, span.end)[side] + shift
    return ends[0], ends[1]


@dataclass(frozen=True, slots=True)
class Axis:
    """The moments from `start` to `end`, drawn from 0 to 1."""

    start: float
    end: float

    def place(self, moment: float) -> float:
        """Below 0 or above 1 for a moment that is off the axis."""
        return (moment - self.start) / (self.end - self.start)

    def ticks(self, *, days: bool = True) -> list[tuple[float, str]]:
        """Round moments, each with its place and name. Without `days`, midnight is 00:00 and not a date."""
        least = (self.end - self.start) / _MOST_TICKS
        if step := next((step for step in _SECOND_STEPS if step >= least), None):
            moments = range(math.ceil(self.start / step) * step, math.ceil(self.end), step)
            return [(self.place(moment), _moment_name(moment, step, days)) for moment in moments]
        step = next(step for step in _MONTH_STEPS if step * UNIT_SECONDS["month"] >= least * _SHORT_NAMES)
        first, last = calendar_day(self.start)[0], calendar_day(self.end)[0]
        ticks = []
        for count in range(first * 12 // step * step, last * 12 + 12, step):
            year, month = divmod(count, 12)
            if 0 <= (at := self.place(midnight(year, month + 1))) < 1:
                ticks.append((at, month_name(month + 1) if month else year_name(year)))
        return ticks


def period_name(start: float, end: float) -> str:
    """A heading for the moments from `start` up to `end`, in days, months or years."""
    last = max(start, end - 1)
    (year, month, _), (last_year, last_month, _) = calendar_day(start), calendar_day(last)
    if end - start > 2 * UNIT_SECONDS["year"]:
        start, last = midnight(year), midnight(last_year + 1) - 1
    elif end - start > 2 * UNIT_SECONDS["month"]:
        start, last = midnight(year, month), midnight(last_year, last_month + 1) - 1
    return write_bounds(iso(start), iso(last))


def _moment_name(moment: int, step: int, days: bool) -> str:
    if days and moment % DAY == 0:
        _, month, day = calendar_day(moment)
        return f"{day} {month_name(month)}"
    return iso(moment, clock=True, seconds=step < 60).partition("T")[2]
