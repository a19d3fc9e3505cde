"""Putting a document's stamps on the calendar, each with the help of those before it."""

import datetime
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from whenabouts.text.structure.stamps import Stamp

_DAY = datetime.timedelta(days=1)
#: Minutes by which a log may step back and still be on the same day.
_STEP_BACK = 6 * 60
_HALF_A_DAY = 12 * 60


def in_order(stamp: Stamp, day_first: bool | None) -> Stamp:
    """`stamp` with its day and month settled. Unless told, the day is first only in 03.04.2021."""
    if stamp.either_order and (stamp.either_order == "." if day_first is None else day_first):
        return replace(stamp, month=stamp.day, day=stamp.month)
    return stamp


def order_by_sequence(stamps: Iterable[Stamp], today: datetime.date | None) -> bool | None:
    """Whether the day is first, if only one reading has the dates in order, or else ends on `today`."""
    dated = [stamp for stamp in stamps if stamp.year and stamp.day]
    fitting, ending = [], []
    for day_first in (True, False):
        days = [(each.year, each.month, each.day) for each in (in_order(stamp, day_first) for stamp in dated)]
        fitting += [day_first] * all(a <= b for a, b in pairwise(days))
        ending += [day_first] * bool(today and days[-1:] == [(today.year, today.month, today.day)])
    return next((orders[0] for orders in (fitting, ending) if len(orders) == 1), None)


def day_of(stamp: Stamp, near: datetime.date | None, today: datetime.date | None) -> datetime.date | None:
    """The day that `stamp` names. What it leaves out comes from `near`, in the text, or else `today`."""
    if stamp.days_ago is not None:
        return today - stamp.days_ago * _DAY if today and today.year > 1 else None
    if stamp.day is None:
        if stamp.weekday is None or near is None:
            return None
        return near + (stamp.weekday - near.weekday()) % 7 * _DAY
    guide = near or today
    if stamp.year and stamp.month:
        return datetime.date(stamp.year, stamp.month, stamp.day)
    if guide is None or not (stamp.month or near):
        return None
    if stamp.month:
        months = [(guide.year + step, stamp.month) for step in (-1, 0, 1)]
    else:
        months = [(guide.year, guide.month), (guide.year + guide.month // 12, guide.month % 12 + 1)]
    days = []
    for year, month in months:
        with suppress(ValueError):
            days.append(datetime.date(year, month, stamp.day))
    fitting = [day for day in days if stamp.weekday in (None, day.weekday())]
    if near is None:
        # Records look back, though an agenda may look a little ahead.
        return min(fitting, key=lambda day: max((guide - day).days, (day - guide).days * 5), default=None)
    # Entries go forwards more often than back.
    back = 2 if stamp.month else 30
    return min(
        fitting or days, key=lambda day: max((day - guide).days, (guide - day).days * back), default=None
    )


def minutes(clock: Sequence[int]) -> int:
    return clock[0] * 60 + clock[1]


def runs_backwards(stamps: Iterable[Stamp]) -> bool:
    """Whether a log has its latest line first, as a status page does."""
    steps = [
        (minutes(b.clock) - minutes(a.clock)) % (24 * 60) for a, b in pairwise(s for s in stamps if s.clock)
    ]
    return sum(1 if step > 24 * 60 - _STEP_BACK else -1 if step else 0 for step in steps) > 0


def next_clock(
    stamp: Stamp, day: datetime.date, last: Sequence[int], *, backwards: bool
) -> tuple[datetime.date, tuple[int, ...]]:
    """The day and the time of a line that has only a clock, after one at `last` on `day`."""
    clock = stamp.clock
    if not last:
        return day, clock
    behind = minutes(last) - minutes(clock)
    if backwards:
        return (day - _DAY if behind < -_HALF_A_DAY else day), clock
    # 1:15 after 11:30 is in the afternoon, while 00:10 after 23:50 is on the next day.
    if stamp.twelve_hour and clock[0] and _STEP_BACK < behind <= _HALF_A_DAY + 60:
        return day, (clock[0] + 12, *clock[1:])
    return (day + _DAY if behind > _STEP_BACK else day), clock


def written(day: datetime.date, clock: Sequence[int] = ()) -> str:
    return day.isoformat() + ("T" + ":".join(f"{part:02}" for part in clock) if clock else "")
