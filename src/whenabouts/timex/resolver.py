"""Putting the mentions of one text on the calendar, in reading order."""

from collections.abc import Sequence
from dataclasses import replace

from whenabouts.errors import InputError, unknown
from whenabouts.results.doc import Notice, Time
from whenabouts.scales import STATUSES
from whenabouts.text.parsed import Text
from whenabouts.timex import cues, recurrence
from whenabouts.timex.clocks import in_part
from whenabouts.timex.dates import is_date
from whenabouts.timex.finder import is_one_day
from whenabouts.timex.meanings import Clock, Day, Fixed, Mention, Named, Numeric, Point, Shift
from whenabouts.timex.moments import ALL, CLOCK_UNITS, NOTHING, Moment
from whenabouts.timex.placing import place
from whenabouts.timex.reference import Reference
from whenabouts.timex.story import (
    day_of,
    era_moment,
    has_year,
    is_narrative,
    is_weekday,
    next_time,
    roughly_after,
    speaks_from_now,
)

# Before this hour, "3:30" is as likely to be in the afternoon as to be on the 24-hour clock.
_EARLIEST_USUAL_HOUR = 7


def resolve(
    text: str | Text,
    mentions: Sequence[Mention],
    reference: Reference | None,
    statuses: Sequence[str | None] | None = None,
    day_first: bool | None = None,
) -> tuple[tuple[Time, ...], tuple[Notice, ...]]:
    """One `Time` for each of `find(text)`'s mentions, and what a reader should know about them.

    `statuses[i]` is the status of the event that governs mention i, or None: it chooses between last and
    next Friday. `day_first` says how to read 03/04/2021. Parts that cannot be known are X.
    """
    statuses = [None] * len(mentions) if statuses is None else statuses
    if len(statuses) != len(mentions):
        raise InputError(f"Give one status for each mention: {len(statuses)} for {len(mentions)} mentions.")
    for status in statuses:
        if status is not None and status not in STATUSES:
            raise InputError(unknown("status", status, STATUSES))
    text = Text.of(text)
    tidy = text.tidy
    inner = [mention.at(*tidy.inward(mention.start, mention.end)) for mention in mentions]
    reader = _Reader(tidy.text, inner, reference, statuses, day_first)
    times = tuple(
        replace(reader.read(index), start=each.start, end=each.end, text=text[each.start, each.end])
        for index, each in enumerate(mentions)
    )
    notices = reader.notices
    open_ids = tuple(
        time.id
        for time, mention in zip(times, mentions, strict=True)
        if isinstance(mention.meaning, Point) and time.value.startswith("XX")
    )
    if reference is None and open_ids:
        message = (
            "No reference date was given, so the unknown parts of relative dates are left as X. "
            "Give the date of writing with --date or date=."
        )
        notices.append(Notice(kind="no_reference_date", message=message, about=open_ids))
    return times, tuple(notices)


class _Reader:
    """Reads a text's mentions in order, remembering the time that the story has reached."""

    def __init__(
        self,
        text: str,
        mentions: Sequence[Mention],
        reference: Reference | None,
        statuses: Sequence[str | None],
        day_first: bool | None,
    ) -> None:
        self.text, self.mentions, self.statuses, self.day_first = text, mentions, statuses, day_first
        self.now = Moment.of(reference)
        self.notices: list[Notice] = []
        #: Where the story stands, the last single day that it named, and the last mention of any kind.
        self.story: Moment | None = None
        self.story_day: Moment | None = None
        self.previous: Moment | None = None
        self.previous_index = self.story_index = -1
        #: The last day that was not told in the past perfect, and whether one that was came after it.
        self.main_day: Moment | None = None
        self.in_flashback = False
        #: A date that stands alone on the first line. Weekdays lie around it, not only after it.
        self.dateline: Moment | None = None
        days = [day_of(mention) for mention in mentions]
        self.is_narrative = reference is None or is_narrative(days)
        #: What the unambiguous numeric dates of this text show: True for 25/12, False for 12/25.
        self.orders = {
            day.first > 12 for day in days if isinstance(day, Numeric) and max(day.first, day.second) > 12
        }

    def read(self, index: int) -> Time:
        """The `Time` of a mention. Call it for each index in turn."""
        mention = self.mentions[index]
        meaning = mention.meaning
        if isinstance(meaning, Fixed):
            kind, value = meaning.type, meaning.value
            if kind == "DATE" and (era := era_moment(value)):
                self.story = self.previous = era
                self.story_index = self.previous_index = index
        elif isinstance(meaning.day, Shift) and meaning.day.vague and not meaning.day.from_story:
            kind, value = "DATE", "PAST_REF" if meaning.day.amount < 0 else "FUTURE_REF"
        else:
            try:
                moment = self._moment(index, meaning)
            except (OverflowError, ValueError):  # "Ten million years ago", or 29 February of a common year.
                is_far = isinstance(meaning.day, Shift) and meaning.day.amount
                side = (
                    "PAST_REF" if isinstance(meaning.day, Shift) and meaning.day.amount < 0 else "FUTURE_REF"
                )
                kind, value = "DATE", side if is_far else "XXXX-XX-XX"
            else:
                kind, value = "DATE" if moment.clock is None else "TIME", moment.value
                self._check(index, meaning.day, moment)
                self._remember(index, meaning, moment)
        source = self.text[mention.start : mention.end]
        time = Time(
            id=f"t{index + 1}", start=mention.start, end=mention.end, text=source, type=kind, value=value,
            mod=mention.mod,
        )  # fmt: skip
        return (
            replace(time, freq=recurrence.freq(source), quant=recurrence.quant(source))
            if kind == "SET"
            else time
        )

    def _remember(self, index: int, point: Point, moment: Moment) -> None:
        self.previous, self.previous_index = moment, index
        day = point.day
        # "Two days earlier" is a look back, after which the story goes on from where it was.
        if (
            isinstance(day, Shift)
            and day.from_story
            and (day.amount < 0 or (not day.amount and not point.clock))
        ):
            return
        if isinstance(day, Numeric) and "month" not in moment.known:
            self.story_day = None
        self.story, self.story_index = moment, index
        mention = self.mentions[index]
        if index == 0 and has_year(day) and moment.grain == "day" and moment.clock is None:
            alone = (
                not self.text[: mention.start].strip() and self.text[mention.end : mention.end + 1] in "\r\n"
            )
            self.dateline = moment if alone else None
        if moment.grain == "day":
            self.story_day = moment
            self.in_flashback = cues.is_past_perfect(self.text, mention)
            self.main_day = self.main_day if self.in_flashback else moment

    def _far(self, moment: Moment) -> bool:
        return self.now.known != ALL or abs(moment.day.year - self.now.day.year) > 1

    def _same_sentence(self, first: int, second: int) -> bool:
        if first < 0 or second >= len(self.mentions):
            return False
        return not cues.ends_sentence(self.text, self.mentions[first].end - 1, self.mentions[second].start)

    def _ends_range(self, index: int) -> bool:
        """Whether mention `index` is the second end of a range."""
        return 0 < index < len(self.mentions) and cues.is_range(
            self.text, *self.mentions[index - 1 : index + 1]
        )

    def _moment(self, index: int, point: Point) -> Moment:
        if point.day is None:
            assert point.clock
            return self._bare_clock(index, point.clock)
        moment = self._day(index, point.day)
        return moment.at(self._on_one_clock(index, point.clock)) if point.clock else moment

    def _day(self, index: int, day: Day) -> Moment:
        if isinstance(day, Shift):
            return self._shifted(index, day)
        if isinstance(day, Numeric):
            return self._numeric(index, day)
        return self._named(index, day)

    def _shifted(self, index: int, shift: Shift) -> Moment:
        anchor = self._story_anchor(index, shift) if shift.from_story else self.now
        if shift.vague:
            return roughly_after(anchor, shift.unit)
        if shift.unit == "year" and anchor.grain == "decade":
            return anchor.shifted("decade", round(shift.amount / 10))
        # Results are compared with the same quarter "a year earlier".
        if shift == Shift("year", -1, from_story=True) and anchor.grain == "quarter":
            return anchor.shifted("quarter", -4)
        return anchor.shifted(shift.unit, int(shift.amount))

    def _story_anchor(self, index: int, shift: Shift) -> Moment:
        anchor = self.story if shift.amount else self.previous
        if anchor and anchor.grain != "day" and shift.unit in (*CLOCK_UNITS, "day") and not self.is_narrative:
            anchor = self.story_day
        if anchor:
            return anchor
        # "A week later he left", with no date before it, is not a week after the writing.
        told = cues.tense(self.text, self.mentions[index], self.statuses[index]) != cues.FUTURE
        return (
            Moment(known=NOTHING) if told and shift.amount > 0 and shift.unit not in CLOCK_UNITS else self.now
        )

    def _named(self, index: int, named: Named) -> Moment:
        if named.year is not None:
            return place(named, self.now, cues.UNSURE)
        if named.direction is None and not named.within and (moment := self._by_range(index, named)):
            return moment
        status = self.statuses[index]
        tense = cues.tense(self.text, self.mentions[index], status)
        if named.from_story:
            return place(named, self.story or self.now, cues.FUTURE if named.weekday else cues.UNSURE)
        if self.dateline and self.now.known == NOTHING and is_weekday(named):
            return place(named, self.dateline, tense)
        if self.story and self._follows_story(index, named, tense):
            moment = place(named, self.story, cues.FUTURE)
            # A story that is told in the past stops at the day of writing.
            if self.now.known != ALL or moment.day <= self.now.day:
                return moment
        # "Agreed to sell by March": the event is over, but the date is its horizon.
        horizon = cues.word_before(self.text, self.mentions[index]) in ("by", "until", "to", "for", "through")
        if named.period and named.period[0] in "QH" and tense == cues.PAST:
            horizon = True
        return place(named, self.now, tense, firm=status in ("finished", "future") and not horizon)

    def _by_range(self, index: int, named: Named) -> Moment | None:
        """One end of a range, placed by the other: "from November to February 2019"."""
        start = self.previous if self.previous_index == index - 1 and self._ends_range(index) else None
        if start and start.grain not in ("year", "decade", "century"):
            if not is_weekday(named) or is_weekday(day_of(self.mentions[index - 1])):
                return place(named, start, cues.FUTURE, firm=True)
            return None
        end = day_of(self.mentions[index + 1]) if self._ends_range(index + 1) else None
        if isinstance(end, Named) and (end.year or end.within) and (end.month or end.period):
            return place(named, place(end, self.now, cues.UNSURE), cues.PAST, firm=True)
        return None

    def _follows_story(self, index: int, named: Named, tense: int) -> bool:
        """Whether a date without a year goes on from the story's time, and not from the reference date."""
        if not self.is_narrative or speaks_from_now(named) or self.story is None:
            return False
        by_weekday = not (named.month or named.holiday or named.day) and named.period in (None, "WE")
        if by_weekday and self.story.grain != "day":
            return False
        if self.now.known == ALL and (tense == cues.FUTURE or "year" not in self.story.known):
            return False
        if self.story.grain in ("decade", "century"):
            return False
        if self._same_sentence(self.story_index, index) and self._far(self.story):
            # "Founded on 4 March 1950, it closed on Friday."
            gap = self.text[self.mentions[self.story_index].end : self.mentions[index].start]
            return "," not in gap or not {"and", "then", "but"}.isdisjoint(gap.split())
        return True

    def _numeric(self, index: int, numeric: Numeric) -> Moment:
        first, second = numeric.first, numeric.second
        readings = {True: (second, first), False: (first, second)}
        possible = [order for order, reading in readings.items() if is_date(*reading)]
        order = self.day_first
        if len(possible) == 1 or first == second:
            if order is not None and order not in possible:
                expected, found = ("day", "month") if order else ("month", "day")
                problem = f"is not a date with the {expected} first, so it was read with the {found} first."
                self._notice("date_order", index, problem)
            order = possible[0]
        elif order is None:
            dotted = "." in self.text[self.mentions[index].start : self.mentions[index].end].split()[0][:6]
            order = next(iter(self.orders)) if len(self.orders) == 1 else dotted
            why = ", like the other dates in the text" if len(self.orders) == 1 else ""
            problem = (
                f"can be read in two ways, and was read with the {'day' if order else 'month'} first{why}. "
                "Choose with --day-first or day_first=."
            )
            self._notice("ambiguous_date", index, problem)
        month, day = readings[order]
        return self._named(
            index, Named(year=numeric.year, month=month, day=day, short_year=numeric.short_year)
        )

    def _bare_clock(self, index: int, clock: Clock) -> Moment:
        """A time with no day takes the day that its sentence names, or else the day the story has reached."""
        end = self.mentions[index + 1].meaning if self._ends_range(index + 1) else None
        if clock.zone is None and isinstance(end, Point) and end.clock:
            clock = replace(clock, zone=end.clock.zone)
        if self.previous and self.previous.grain == "day" and self._same_sentence(self.previous_index, index):
            day = self.previous
        elif ahead := self._day_ahead(index):
            return ahead.at(self._on_one_clock(index, clock))
        elif (
            self.in_flashback and self.main_day and not cues.is_past_perfect(self.text, self.mentions[index])
        ):
            day = self.main_day
        else:
            day = (self.story if self.is_narrative else self.story_day) or self.now
        before = day.clock if day is not self.now else None
        if before is None:
            return day.at(self._on_one_clock(index, clock))
        if clock.hour is None:
            next_day = clock.part == "MO" and (before.part in ("EV", "NI") or (before.hour or 0) >= 17)
            return day.shifted("day", int(next_day)).at(clock)
        if before.part:
            clock = in_part(clock, before.part)
        if day.seconds is None:
            return day.at(self._on_one_clock(index, clock))
        if clock.zone not in (None, before.zone) and before.zone is not None:
            day = day.shifted("minute", (clock.zone or 0) - before.zone)
        clock = clock if clock.zone is not None else replace(clock, zone=before.zone)
        return next_time(day, clock, in_range=self._ends_range(index))

    def _on_one_clock(self, index: int, clock: Clock) -> Clock:
        """Settle a.m. or p.m. by the words nearby. Failing those, digits stand and "at six" has no hour."""
        if not clock.twelve_hour:
            return clock
        floor = self.mentions[index - 1].end if index else 0
        ceiling = self.mentions[index + 1].start if index + 1 < len(self.mentions) else len(self.text)
        if part := cues.part_of_day(self.text, self.mentions[index], floor, ceiling):
            return in_part(clock, part)
        if clock.spoken:
            self._notice("ambiguous_time", index, "could be a.m. or p.m., so only its day is given.")
            return Clock()
        if (clock.hour or 0) < _EARLIEST_USUAL_HOUR:
            self._notice("ambiguous_time", index, "could be a.m. or p.m., and was read as a.m.")
        return clock

    def _day_ahead(self, index: int) -> Moment | None:
        """The day in "from 9 to 11 a.m. on Monday", which comes after the time that it is the day of."""
        if not self._same_sentence(index, index + 1) or (self.story_day and not self._ends_range(index + 1)):
            return None
        day = day_of(self.mentions[index + 1])
        if day is None or not is_one_day(day) or (isinstance(day, Shift) and day.from_story):
            return None
        notices = len(self.notices)
        moment = self._day(index + 1, day)
        del self.notices[notices:]  # They come again when that mention is read.
        return moment

    def _check(self, index: int, day: Day | None, moment: Moment) -> None:
        if not isinstance(day, Named) or day.weekday is None or not moment.known >= ALL:
            return
        if day.day == moment.day.day and day.weekday != moment.day.weekday():
            self._notice(
                "wrong_weekday", index, f"was read as {moment.day}, which is another day of the week."
            )

    def _notice(self, kind: str, index: int, problem: str) -> None:
        mention = self.mentions[index]
        source = " ".join(self.text[mention.start : mention.end].split())
        self.notices.append(Notice(kind=kind, message=f'"{source}" {problem}', about=(f"t{index + 1}",)))
