"""Putting a time of day that names no day after the time before it."""

from dataclasses import replace

from whenabouts.timex.meanings import Clock
from whenabouts.timex.rules.clocks import in_part
from whenabouts.timex.story import Placed

_HALF_A_DAY = 12 * 3_600


def after(last: Placed, clock: Clock, *, in_range: bool) -> Placed | None:
    """`clock` as the time that follows `last`. None where `last` has no time of day that could settle it."""
    day, before = last.moment, last.moment.clock
    if before is None:
        return None
    if clock.hour is None:
        next_day = clock.part == "MO" and (before.part in ("EV", "NI") or (before.hour or 0) >= 17)
        return last.to(day.shifted("day", int(next_day)).at(clock))
    if day.seconds is None:
        if before.part == "NI" and not clock.twelve_hour and clock.hour < 6:
            return last.to(day.shifted("day", 1).at(clock))
        return last.to(day.at(in_part(clock, before.part))) if before.part else None
    if clock.zone not in (None, before.zone) and before.zone is not None:
        day = day.shifted("minute", (clock.zone or 0) - before.zone)
    clock = clock if clock.zone is not None else replace(clock, zone=before.zone)
    moment = day.at(clock)
    behind = (day.seconds or 0) - (moment.seconds or 0)
    # 1:15 after 11:30 is in the afternoon, but 9:10 after 9:30 is a step back.
    if clock.twelve_hour and clock.hour and clock.hour < 12 and behind > _HALF_A_DAY / 2:
        later = day.at(replace(clock, hour=clock.hour + 12))
        if (later.seconds or 0) >= (day.seconds or 0) - _HALF_A_DAY / 4:
            return last.to(later)
    if behind > _HALF_A_DAY or (in_range and behind > 0):
        return replace(last.to(day.shifted("day", 1).at(clock)), past_midnight=True)
    # Having gone on from 23:50 to 00:10, a report that says 23:55 has stepped back over that midnight.
    if last.past_midnight and -behind > 1.75 * _HALF_A_DAY and not in_range:
        return replace(last.to(day.shifted("day", -1).at(clock)), past_midnight=False)
    return last.to(moment)
