"""Putting a date or a time of day on the calendar, and finding the day of a time that names none."""

from dataclasses import replace

from whenabouts.timex import cues
from whenabouts.timex.context import Context
from whenabouts.timex.days import read_day
from whenabouts.timex.meanings import Clock, Day, Named, Point, Shift, is_one_day
from whenabouts.timex.moments import ALL, Moment
from whenabouts.timex.placing import place
from whenabouts.timex.rules.clocks import in_part
from whenabouts.timex.settings import FLASHBACK, MAIN, PLAN
from whenabouts.timex.story import (
    Anchor,
    Placed,
)

# Before this hour, "3:30" is as likely to be in the afternoon as to be on the 24-hour clock.
_EARLIEST_USUAL_HOUR = 7
_HALF_A_DAY = 12 * 3_600


def read_point(context: Context, index: int, point: Point) -> Placed:
    """The place of a mention. Raises OverflowError or ValueError where the calendar has none."""
    if point.day is None:
        assert point.clock
        placed = _bare_clock(context, index, point.clock)
    else:
        placed = replace(read_day(context, index, point.day), past_midnight=False)
        _check(context, index, point.day, placed.moment)
        if point.beside:
            placed = placed.to(place(point.beside, placed.moment, cues.UNSURE))
        if point.plus:
            moved = placed.moment.shifted(point.plus.unit, int(point.plus.amount))
            placed = placed.to(replace(moved, grain="day") if placed.moment.known >= ALL else moved)
        if point.clock:
            placed = placed.to(placed.moment.at(_on_one_clock(context, index, point.clock)))
    context.remember(index, placed)
    return placed


def _bare_clock(context: Context, index: int, clock: Clock) -> Placed:
    """A time with no day takes the day that its sentence names, or else the day the story has reached."""
    end = context.mentions[index + 1].meaning if context.ends_range(index + 1) else None
    if clock.zone is None and isinstance(end, Point) and end.clock:
        clock = replace(clock, zone=end.clock.zone)
    last = next(context.story.recent(context.blocks[index]), None)
    in_sentence = last and last.moment.is_day and context.same_sentence(last.index, index)
    if entry := _entry_above(context, index, clock):
        last, in_sentence = entry, False
    elif not (
        last
        and in_sentence
        and last.setting.thread in (MAIN, FLASHBACK, PLAN, context.settings[index].thread)
    ):
        last = _clock_day(context, index)
        has_day = bool(last and last.moment.is_day) or _is_stamp(context, index, clock)
        if ahead := _day_ahead(context, index, has_day=has_day):
            return ahead.to(ahead.moment.at(_on_one_clock(context, index, clock)))
    source = last.placed if last else context.writing(index)
    source = source.to(source.moment, guessed=not in_sentence)
    following = _after(source, clock, in_range=context.ends_range(index)) if last else None
    return following or source.to(source.moment.at(_on_one_clock(context, index, clock)))


def _is_stamp(context: Context, index: int, clock: Clock) -> bool:
    """Whether a time is that of its own log line or message, and so has that one's day."""
    own = context.writing(index).moment.clock
    return bool(context.blocks[index] and own and (own.hour, own.minute) == (clock.hour, clock.minute))


def _entry_above(context: Context, index: int, clock: Clock) -> Anchor | None:
    """A log's line follows the line above, whatever other days that one tells of."""

    def opens_line(at: int) -> bool:
        start = context.mentions[at].start
        return start == 0 or context.text[start - 1] in "\n\t"

    if not (clock.military and opens_line(index)):
        return None
    told = context.story.recent(context.blocks[index])
    return next((one for one in told if one.moment.is_day and opens_line(one.index)), None)


def _clock_day(context: Context, index: int) -> Anchor | None:
    """A year or a month that lies before the story's day is background to a run of clock times."""
    last = context.day_reached(index)
    if last is None or last.moment.is_day or context.same_sentence(last.index, index):
        return last
    day = context.story.day_reached(context.settings[index], context.blocks[index], days_only=True)
    if day and (day.moment.clock or "year" not in last.moment.known):
        return day if day.moment.months > last.moment.months - 3 else last
    return None if context.blocks[index] else last


def _on_one_clock(context: Context, index: int, clock: Clock) -> Clock:
    """Settle a.m. or p.m. by the words nearby. Failing those, digits stand and "at six" has no hour."""
    if not clock.twelve_hour:
        return clock
    floor = context.mentions[index - 1].end if index else 0
    ceiling = context.mentions[index + 1].start if index + 1 < len(context.mentions) else len(context.text)
    if part := cues.part_of_day(context.text, context.mentions[index], floor, ceiling):
        return in_part(clock, part)
    if part := _before_message(context, index, clock):
        return in_part(clock, part)
    if clock.spoken:
        context.notice("ambiguous_time", index, "could be a.m. or p.m., so only its day is given.")
        return Clock()
    if (clock.hour or 0) < _EARLIEST_USUAL_HOUR:
        context.notice("ambiguous_time", index, "could be a.m. or p.m., and was read as a.m.")
    return clock


def _before_message(context: Context, index: int, clock: Clock) -> str | None:
    """The half of the day for "it left at 7" in a message: not after it was sent, nor else before dawn."""
    sent, last = context.writing(index).moment, context.day_reached(index)
    on_its_day = context.days[index] in (None, Shift("day")) and (not last or last.moment.day == sent.day)
    if sent.seconds is None or not on_its_day or context.tense(index) != cues.PAST:
        return None
    early = 3_600 * ((clock.hour or 0) % 12) + 60 * clock.minute
    if early + _HALF_A_DAY <= sent.seconds:
        return "AF" if early < 3_600 * _EARLIEST_USUAL_HOUR else None
    return "MO" if 3_600 <= early <= sent.seconds else None


def _day_ahead(context: Context, index: int, *, has_day: bool) -> Placed | None:
    """The day in "from 9 to 11 a.m. on Monday", which comes after the time that it is the day of."""
    if not context.same_sentence(index, index + 1) or (has_day and not context.ends_range(index + 1)):
        return None
    day = context.days[index + 1]
    if day is None or not is_one_day(day) or (isinstance(day, Shift) and day.from_story):
        return None
    notices = len(context.notices)
    placed = read_day(context, index + 1, day)
    del context.notices[notices:]  # They come again when that mention is read.
    return replace(placed, reference=f"t{index + 2}")


def _check(context: Context, index: int, day: Day, moment: Moment) -> None:
    if not isinstance(day, Named) or day.weekday is None or not moment.known >= ALL:
        return
    if day.day == moment.day.day and day.weekday != moment.day.weekday():
        context.notice("wrong_weekday", index, f"was read as {moment.day}, which is another day of the week.")


def _after(last: Placed, clock: Clock, *, in_range: bool) -> Placed | None:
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
