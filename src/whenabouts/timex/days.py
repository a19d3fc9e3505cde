"""Putting a date on the calendar: choosing what it counts from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from whenabouts.timex import cues
from whenabouts.timex.context import Context
from whenabouts.timex.cues import FUTURE, PAST, UNSURE
from whenabouts.timex.meanings import Day, Named, Numeric, Shift
from whenabouts.timex.moments import ALL, CLOCK_UNITS, NOTHING, Moment
from whenabouts.timex.placing import place, recurs_yearly
from whenabouts.timex.settings import ASIDE, FLASHBACK, MAIN, QUOTATION
from whenabouts.timex.story import (
    Placed,
    has_year,
    is_weekday,
    roughly_after,
    speaks_from_now,
)
from whenabouts.timex.years import Vote, choose_year

#: The vote of the date of writing, where the story's last time has about 2.
_WRITING_IN_NEWS, _WRITING_IN_A_STORY = 1.2, 0.03
#: The share of its vote that an earlier date keeps, in news, for each sentence that has passed.
_FADING_IN_NEWS = 0.7
#: How many of the following mentions may say which year is being told.
_LOOK_AHEAD = 10
_UNKNOWN = Placed(Moment(known=NOTHING))


def read_day(context: Context, index: int, day: Day) -> Placed:
    """The place of a day, a week, a month or a longer stretch."""
    if isinstance(day, Shift):
        return _shifted(context, index, day)
    if isinstance(day, Numeric):
        day, doubt = context.order.read(day)
        if doubt:
            context.notice(doubt[0], index, doubt[1])
    return _named(context, index, day)


def _shifted(context: Context, index: int, shift: Shift) -> Placed:
    source = _story_source(context, index, shift) if shift.from_story else _speaker(context, index, shift)
    anchor = source.moment
    if shift.vague:
        return source.to(roughly_after(anchor, shift.unit), guessed=True)
    if shift.unit == "year" and anchor.grain == "decade":
        return source.to(anchor.shifted("decade", round(shift.amount / 10)))
    # Results are compared with the same quarter "a year earlier".
    if shift == Shift("year", -1, from_story=True) and anchor.grain == "quarter":
        return source.to(anchor.shifted("quarter", -4))
    return source.to(anchor.shifted(shift.unit, int(shift.amount)))


def _speaker(context: Context, index: int, day: Shift | Named) -> Placed:
    """What "next year" counts from: the writing, unless a story's own people or past tense say it."""
    last = context.reached(index)
    if last is None:
        return context.writing(index)
    if isinstance(day, Shift) and day.definite:
        tells = context.is_narrative(index) or context.is_far(index, last)
        return last.placed if tells and not context.looks_ahead(index) else context.writing(index)
    if not context.is_narrative(index) or not context.is_far(index, last):
        return context.writing(index)
    if context.settings[index].thread == QUOTATION:
        if context.settings[index].sentence - last.setting.sentence <= 1:
            return last.placed.to(last.moment, guessed=True)
        return last.placed.to(last.moment.as_grain("year"), guessed=True)
    step = day.amount if isinstance(day, Shift) else day.direction
    mention = context.mentions[index]
    source = context.text[mention.start : mention.end].lower()
    # "This year" is the story's after "in", or where the story goes on afterwards.
    goes_on = any(
        abs(later.year - last.moment.year) <= 1 for _, later in islice(_stated_ahead(context, index), 1)
    )
    introduced = cues.word_before(context.text, mention) in ("in", "on", "during", "from")
    points = source.startswith("this") and (introduced or goes_on)
    if (points or (step and step > 0)) and context.tense(index) == PAST:
        return last.placed.to(last.moment, guessed=True)
    return context.writing(index)


def _story_source(context: Context, index: int, shift: Shift) -> Placed:
    if shift.unit in (*CLOCK_UNITS, "day"):
        anchor = context.day_reached(index)
    elif shift.amount:
        anchor = context.reached(index)
    else:  # "That year" is the last one that was named, in a flashback too.
        named = (one for one in context.story.recent(context.blocks[index]) if one.setting.thread != ASIDE)
        anchor = next(named, None) or context.reached(index)
    last = next(context.story.recent(context.blocks[index]), None)
    if last and context.same_sentence(last.index, index) and last.setting.thread != ASIDE and last.standing:
        # "It had shut in 1850 and opened two years later." Two looks back both count from the story.
        fits = last.moment.is_day or shift.unit not in (*CLOCK_UNITS, "day")
        anchor = last if fits and shift.amount >= 0 else anchor
    if anchor:
        return anchor.placed
    # "A week later he left", with no date before it, is not a week after the writing. But news compares
    # with "a year earlier", and a dated block is itself the story's day.
    compares = shift.amount < 0 and shift.unit in ("year", "quarter", "month") and not shift.vague
    in_block = context.blocks[index] and (shift.amount <= 0 or shift.unit in CLOCK_UNITS)
    is_near = compares or in_block or shift.definite or context.looks_ahead(index)
    writing = context.writing(index)
    return writing.to(writing.moment, guessed=True) if is_near else _UNKNOWN


def _named(context: Context, index: int, named: Named) -> Placed:
    writing = context.writing(index)
    if named.year is not None:
        last = context.reached(index) if named.short_year and "year" not in writing.moment.known else None
        return Placed(place(named, (last or writing).moment, UNSURE))
    if named.within:
        holder = _shifted(context, index, named.within)
        return holder.to(place(replace(named, within=Shift(named.within.unit)), holder.moment, UNSURE))
    if named.direction is None and (placed := _by_range(context, index, named)):
        return placed
    tense = context.tense(index)
    source = _speaker(context, index, named) if speaks_from_now(named) else writing
    if named.from_story or source is not writing:
        last = context.reached(index) if recurs_yearly(named) else context.day_reached(index)
        source = last.placed if last and named.from_story else source
        return source.to(place(named, source.moment, UNSURE if named.weekday is None else FUTURE))
    from_writing = writing.to(_from_writing(context, index, named, tense), guessed=named.direction is None)
    if speaks_from_now(named):
        return from_writing
    if recurs_yearly(named):
        return _in_best_year(context, index, named, tense, from_writing) or from_writing
    if context.dateline and writing.moment.known == NOTHING and is_weekday(named):
        return context.dateline.to(place(named, context.dateline.moment, tense), guessed=True)
    return _in_story(context, index, named, tense) or from_writing


def _from_writing(context: Context, index: int, named: Named, tense: int) -> Moment:
    # "Agreed to sell by March": the event is over, but the date is its horizon.
    horizon = cues.word_before(context.text, context.mentions[index]) in (
        "by",
        "until",
        "to",
        "for",
        "through",
    )
    if named.period and named.period[0] in "QH" and tense == PAST:
        horizon = True
    # What stands under a dated heading may go on from that date in the past tense.
    firm = context.statuses[index] in ("finished", "future") and not horizon and not context.blocks[index]
    return place(named, context.writing(index).moment, tense, firm=firm)


def _leaning(context: Context, index: int, tense: int) -> int:
    """The direction in which a mention steps from the story's time."""
    if (
        context.settings[index].thread == FLASHBACK
        or cues.word_before(context.text, context.mentions[index]) == "since"
    ):
        return PAST
    return FUTURE if tense == FUTURE else UNSURE


def _in_best_year(
    context: Context, index: int, named: Named, tense: int, from_writing: Placed
) -> Placed | None:
    setting, is_story = context.settings[index], context.is_narrative(index)
    own = _WRITING_IN_A_STORY if is_story else _WRITING_IN_NEWS
    votes = []
    for anchor, weight in context.story.weighed(setting, context.blocks[index]):
        if not is_story:
            weight *= _FADING_IN_NEWS ** max(0, setting.sentence - anchor.setting.sentence - 1)
            weight *= 0.15 if anchor.moment.grain == "year" else 1
        if anchor.placed.from_writing and not is_story:
            own += 2 * weight
        elif weight > 0.001:
            votes.append(Vote(anchor.placed, weight, anchor.mod))
    own = own if votes else max(own, _WRITING_IN_NEWS / 2)
    ahead = list(islice(_stated_ahead(context, index), 2))
    for later, moment in ahead[:1]:
        if is_story and moment.grain in ("day", "month", "season"):
            weight = 0.5 if context.same_sentence(index, later) else 0.04
            votes.append(Vote(Placed(moment, f"t{later + 1}"), weight, follows=True))
    if not votes:
        return None
    side = PAST if tense == PAST else UNSURE
    if tense == FUTURE and context.looks_ahead(index):
        side = FUTURE
    end = context.days[index + 1] if context.ends_range(index + 1) else None
    lasts = (end.month - named.month) % 12 if isinstance(end, Named) and end.month and named.month else 0
    return choose_year(
        named, votes, leaning=_leaning(context, index, tense), lasts=lasts,
        next_dates=[moment for _, moment in ahead] if is_story else [],
        from_writing=(from_writing, own) if "year" in from_writing.moment.known else None,
        writing=context.writing(index).moment, side=side,
    )  # fmt: skip


def _stated_ahead(context: Context, index: int) -> Iterator[tuple[int, Moment]]:
    """The next dates of the main thread that state their year."""
    for later in range(index + 1, min(len(context.mentions), index + 1 + _LOOK_AHEAD)):
        day = context.days[later]
        if (
            has_year(day)
            and context.settings[later].thread == MAIN
            and context.blocks[later] == context.blocks[index]
        ):
            named = context.order.read(day)[0] if isinstance(day, Numeric) else day
            assert isinstance(named, Named)
            try:
                yield later, place(named, context.writing(index).moment, UNSURE)
            except (OverflowError, ValueError):
                continue


def _in_story(context: Context, index: int, named: Named, tense: int) -> Placed | None:
    """A weekday, a weekend or a day of the month that goes on from the story's day, if it does."""
    last = context.day_reached(index)
    now = context.writing(index).moment
    if last is None or not (context.is_narrative(index) or context.is_far(index, last)):
        return None
    if not named.day and not last.moment.is_day:
        return None
    if now.known == ALL:
        is_digression = last.setting.thread not in (MAIN, context.settings[index].thread)
        looks_ahead = context.looks_ahead(index)
        if looks_ahead or "year" not in last.moment.known or (is_digression and context.is_far(index, last)):
            return None
    side = _leaning(context, index, tense) or FUTURE
    start = last.moment.as_grain("day")
    if named.day and side == FUTURE and start.day.day - named.day <= 15:
        named = replace(named, direction=0)
    elif is_weekday(named) and tense != FUTURE:
        # A report that has gone on from Tuesday to Wednesday may go back to that Tuesday.
        told = (one.moment for one in context.story.recent(context.blocks[index]) if one.moment.is_day)
        if any(0 < (start.day - one.day).days <= 3 and one.day.weekday() == named.weekday for one in told):
            side = PAST
    moment = place(named, start, side)
    # A story that is told in the past stops at the day of writing.
    is_over = now.known != ALL or moment.months <= now.months or tense == FUTURE
    return last.placed.to(moment, guessed=True) if is_over else None


def _by_range(context: Context, index: int, named: Named) -> Placed | None:
    """One end of a range, placed by the other: "from November to February 2019"."""
    start = next(context.story.recent(context.blocks[index]), None)
    if start and start.index == index - 1 and context.ends_range(index):
        is_list = "and" in context.text[context.mentions[index - 1].end : context.mentions[index].start]
        if start.moment.grain not in ("year", "decade", "century"):
            if not is_weekday(named) or is_weekday(context.days[index - 1]):
                return start.placed.to(place(named, start.moment, FUTURE, firm=not is_list))
            return None
    end = context.days[index + 1] if context.ends_range(index + 1) else None
    end = context.order.read(end)[0] if isinstance(end, Numeric) else end
    if isinstance(end, Named) and (end.year or end.within) and (end.month or end.period):
        last = _named(context, index + 1, end)
        return Placed(place(named, last.moment, PAST, firm=True), f"t{index + 2}", last.inferred)
    return None
