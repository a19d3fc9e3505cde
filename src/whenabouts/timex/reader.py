"""Putting dates and times of day on the calendar: choosing what each one counts from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from whenabouts.results.doc import Notice, Offset
from whenabouts.timex import cues, hours
from whenabouts.timex.cues import FUTURE, PAST, UNSURE
from whenabouts.timex.meanings import Clock, Day, Mention, Named, Numeric, Point, Shift, is_one_day
from whenabouts.timex.moments import ALL, CLOCK_UNITS, NOTHING, Moment
from whenabouts.timex.numerics import DateOrder
from whenabouts.timex.placing import place, recurs_yearly
from whenabouts.timex.reference import BlockDate, Reference
from whenabouts.timex.rules.clocks import in_part
from whenabouts.timex.settings import ASIDE, FLASHBACK, MAIN, PLAN, QUOTATION, read_settings
from whenabouts.timex.story import (
    Anchor,
    Placed,
    Story,
    day_of,
    has_year,
    is_narrative,
    is_weekday,
    roughly_after,
    speaks_from_now,
)
from whenabouts.timex.values import DAY, duration_seconds
from whenabouts.timex.years import Vote, choose_year

# Before this hour, "3:30" is as likely to be in the afternoon as to be on the 24-hour clock.
_EARLIEST_USUAL_HOUR = 7
#: The vote of the date of writing, where the story's last time has about 2.
_WRITING_IN_NEWS, _WRITING_IN_A_STORY = 1.2, 0.03
#: The share of its vote that an earlier date keeps, in news, for each sentence that has passed.
_FADING_IN_NEWS = 0.7
#: How many of the following mentions may say which year is being told.
_LOOK_AHEAD = 10
#: A mention this many characters into its sentence, as after "On", still opens it.
_OPENING = 8
_UNKNOWN = Placed(Moment(known=NOTHING))


class Reader:
    """Reads a text's mentions in order, remembering the time that the story has reached."""

    def __init__(
        self,
        text: str,
        mentions: Sequence[Mention],
        reference: Reference | None,
        blocks: Sequence[BlockDate | None],
        statuses: Sequence[str | None],
        day_first: bool | None,
    ) -> None:
        self.text, self.mentions, self.statuses = text, mentions, statuses
        self.notices: list[Notice] = []
        self.story, self.settings = Story(), read_settings(text, mentions)
        self.blocks = [block.id if block else None for block in blocks]
        self.days = [day_of(mention) for mention in mentions]
        self.order = DateOrder(self.days, day_first)
        dates = {None: reference} | {block.id: block.reference for block in blocks if block}
        self._writings = {
            name: Placed(Moment.of(date), name or "date", from_writing=True) for name, date in dates.items()
        }
        days_by_block = defaultdict(list)
        for index, name in enumerate(self.blocks):
            if not self._fits_a_story(index):
                days_by_block[name].append(self.days[index])
        self._narrative = {
            name: not date or is_narrative(days_by_block[name]) for name, date in dates.items()
        }
        #: A date that stands alone on the first line. Weekdays lie around it, not only after it.
        self._dateline: Placed | None = None

    def read(self, index: int, point: Point) -> Placed:
        """The place of a mention. Raises OverflowError or ValueError where the calendar has none."""
        if point.day is None:
            assert point.clock
            placed = self._bare_clock(index, point.clock)
        else:
            placed = replace(self._day(index, point.day), past_midnight=False)
            self._check(index, point.day, placed.moment)
            if point.plus:
                moved = placed.moment.shifted(point.plus.unit, int(point.plus.amount))
                placed = placed.to(replace(moved, grain="day") if placed.moment.known >= ALL else moved)
            if point.clock:
                placed = placed.to(placed.moment.at(self._on_one_clock(index, point.clock)))
        self.remember(index, placed)
        return placed

    def remember(self, index: int, placed: Placed) -> None:
        """Let later mentions count from this one."""
        mention, day, setting, standing = self.mentions[index], self.days[index], self.settings[index], 1.0
        moment = placed.moment
        if isinstance(day, Shift) and day.from_story and day.amount < 0:
            setting = setting._replace(thread=FLASHBACK if setting.thread == MAIN else setting.thread)
        elif isinstance(day, Shift) and (day.from_story or day.definite) and not day.amount:
            standing = float(moment.clock is not None)  # "That year" leaves the story where it is.
        elif placed.from_writing and speaks_from_now(day) and self._is_far(index, self._reached(index)):
            setting = setting._replace(thread=ASIDE)  # "In a hall that is a library today."
        elif moment.grain == "year" and self._ends_range(index):
            standing = 0.3  # A text that names 1955-1963 goes on to tell of those years from the first.
        own = replace(placed, reference=f"t{index + 1}")
        self.story.add(Anchor(index, own, setting, self.blocks[index], mention.mod, standing))
        if index == 0 and has_year(day) and moment.is_day and moment.clock is None:
            alone = (
                not self.text[: mention.start].strip() and self.text[mention.end : mention.end + 1] in "\n"
            )
            self._dateline = own if alone else None

    def pass_offset(self, index: int, offset: Offset) -> None:
        """After "on hospital day 4" the story stands on a day that only its events can tell."""
        seconds = duration_seconds(offset.value.lstrip("-"))
        last = self._reached(index)
        opens = index == 0 or not self._same_sentence(index - 1, index)
        if last and last.moment.clock and not self._opens_sentence(index):
            return  # A run of clock times goes on.
        if last and opens and seconds and seconds >= DAY and self._is_narrative(index):
            lost = roughly_after(last.moment, "week" if seconds < 60 * DAY else "year").as_grain("day")
            placed = Placed(lost, f"t{index + 1}", inferred=True)
            self.story.add(Anchor(index, placed, self.settings[index], self.blocks[index], standing=0.3))

    def _fits_a_story(self, index: int) -> bool:
        """Whether a word such as "today" is no sign of news: "is a museum today", "next year it fell"."""
        day = self.days[index]
        if not speaks_from_now(day):
            return False
        if self.settings[index].thread == QUOTATION:
            return True
        step = day.amount if isinstance(day, Shift) else day.direction if isinstance(day, Named) else None
        if day == Shift("day"):
            return cues.is_present(self.text, self.mentions[index])
        is_yearly = isinstance(day, Named) or (isinstance(day, Shift) and day.unit == "year")
        return bool(step and step > 0) and is_yearly and self._tense(index) == PAST

    def _opens_sentence(self, index: int) -> bool:
        start = self.mentions[index].start
        return start < _OPENING or cues.ends_sentence(self.text, start - _OPENING, start)

    def _writing(self, index: int) -> Placed:
        return self._writings[self.blocks[index]]

    def _is_narrative(self, index: int) -> bool:
        return self._narrative[self.blocks[index]]

    def _reached(self, index: int) -> Anchor | None:
        return self.story.reached(self.settings[index], self.blocks[index])

    def _day_reached(self, index: int) -> Anchor | None:
        days_only = not self._is_narrative(index) and not self._is_far(index, self._reached(index), near=True)
        return self.story.day_reached(self.settings[index], self.blocks[index], days_only=days_only)

    def _is_far(self, index: int, anchor: Anchor | None, *, near: bool = False) -> bool:
        """Whether the story lies years before the writing. With `near`, `anchor` must have just been told."""
        now = self._writing(index).moment
        if anchor is None or "year" not in anchor.moment.known or anchor.placed.from_writing:
            return False
        if near or not self._is_narrative(index):
            just_told = self.settings[index].sentence - anchor.setting.sentence <= 1
            if not just_told or anchor.moment.grain not in ("day", "month"):
                return False
        return "year" not in now.known or now.year - anchor.moment.year > 1

    def _same_sentence(self, first: int, second: int) -> bool:
        return second < len(self.mentions) and self.settings[first].sentence == self.settings[second].sentence

    def _ends_range(self, index: int) -> bool:
        """Whether mention `index` is the second end of a range."""
        return 0 < index < len(self.mentions) and cues.is_range(
            self.text, *self.mentions[index - 1 : index + 1]
        )

    def _tense(self, index: int) -> int:
        return cues.tense(self.text, self.mentions[index], self.statuses[index])

    def _looks_ahead(self, index: int) -> bool:
        return self._tense(index) == FUTURE and cues.looks_ahead_from_writing(self.text, self.mentions[index])

    def _day(self, index: int, day: Day) -> Placed:
        if isinstance(day, Shift):
            return self._shifted(index, day)
        if isinstance(day, Numeric):
            day, doubt = self.order.read(day)
            if doubt:
                self._notice(doubt[0], index, doubt[1])
        return self._named(index, day)

    def _shifted(self, index: int, shift: Shift) -> Placed:
        source = self._story_source(index, shift) if shift.from_story else self._speaker(index, shift)
        anchor = source.moment
        if shift.vague:
            return source.to(roughly_after(anchor, shift.unit), guessed=True)
        if shift.unit == "year" and anchor.grain == "decade":
            return source.to(anchor.shifted("decade", round(shift.amount / 10)))
        # Results are compared with the same quarter "a year earlier".
        if shift == Shift("year", -1, from_story=True) and anchor.grain == "quarter":
            return source.to(anchor.shifted("quarter", -4))
        return source.to(anchor.shifted(shift.unit, int(shift.amount)))

    def _speaker(self, index: int, day: Shift | Named) -> Placed:
        """What "next year" counts from: the writing, unless a story's own people or past tense say it."""
        last = self._reached(index)
        if last is None:
            return self._writing(index)
        if isinstance(day, Shift) and day.definite:
            tells = self._is_narrative(index) or self._is_far(index, last)
            return last.placed if tells and not self._looks_ahead(index) else self._writing(index)
        if not self._is_narrative(index) or not self._is_far(index, last):
            return self._writing(index)
        if self.settings[index].thread == QUOTATION:
            if self.settings[index].sentence - last.setting.sentence <= 1:
                return last.placed.to(last.moment, guessed=True)
            return last.placed.to(last.moment.as_grain("year"), guessed=True)
        step = day.amount if isinstance(day, Shift) else day.direction
        mention = self.mentions[index]
        source = self.text[mention.start : mention.end].lower()
        points = "this" in source and cues.word_before(self.text, mention) in ("in", "on", "during", "from")
        if (points or (step and step > 0)) and self._tense(index) == PAST:
            return last.placed.to(last.moment, guessed=True)
        return self._writing(index)

    def _story_source(self, index: int, shift: Shift) -> Placed:
        if shift.unit in (*CLOCK_UNITS, "day"):
            anchor = self._day_reached(index)
        elif shift.amount:
            anchor = self._reached(index)
        else:  # "That year" is the last one that was named, in a flashback too.
            named = (one for one in self.story.recent(self.blocks[index]) if one.setting.thread != ASIDE)
            anchor = next(named, None) or self._reached(index)
        last = next(self.story.recent(self.blocks[index]), None)
        if last and self._same_sentence(last.index, index) and last.setting.thread != ASIDE and last.standing:
            # "It had shut in 1850 and opened two years later." Two looks back both count from the story.
            fits = last.moment.is_day or shift.unit not in (*CLOCK_UNITS, "day")
            anchor = last if fits and shift.amount >= 0 else anchor
        if anchor:
            return anchor.placed
        # "A week later he left", with no date before it, is not a week after the writing. But news compares
        # with "a year earlier", and a dated block is itself the story's day.
        compares = shift.amount < 0 and shift.unit in ("year", "quarter", "month") and not shift.vague
        in_block = self.blocks[index] and (shift.amount <= 0 or shift.unit in CLOCK_UNITS)
        is_near = compares or in_block or shift.definite or self._looks_ahead(index)
        writing = self._writing(index)
        return writing.to(writing.moment, guessed=True) if is_near else _UNKNOWN

    def _named(self, index: int, named: Named) -> Placed:
        writing = self._writing(index)
        if named.year is not None:
            last = self._reached(index) if named.short_year and "year" not in writing.moment.known else None
            return Placed(place(named, (last or writing).moment, UNSURE))
        if named.within:
            holder = self._shifted(index, named.within)
            return holder.to(place(replace(named, within=Shift(named.within.unit)), holder.moment, UNSURE))
        if named.direction is None and (placed := self._by_range(index, named)):
            return placed
        tense = self._tense(index)
        source = self._speaker(index, named) if speaks_from_now(named) else writing
        if named.from_story or source is not writing:
            last = self._reached(index) if recurs_yearly(named) else self._day_reached(index)
            source = last.placed if last and named.from_story else source
            return source.to(place(named, source.moment, UNSURE if named.weekday is None else FUTURE))
        from_writing = writing.to(self._from_writing(index, named, tense), guessed=named.direction is None)
        if speaks_from_now(named):
            return from_writing
        if recurs_yearly(named):
            return self._in_best_year(index, named, tense, from_writing) or from_writing
        if self._dateline and writing.moment.known == NOTHING and is_weekday(named):
            return self._dateline.to(place(named, self._dateline.moment, tense), guessed=True)
        return self._in_story(index, named, tense) or from_writing

    def _from_writing(self, index: int, named: Named, tense: int) -> Moment:
        # "Agreed to sell by March": the event is over, but the date is its horizon.
        horizon = cues.word_before(self.text, self.mentions[index]) in ("by", "until", "to", "for", "through")
        if named.period and named.period[0] in "QH" and tense == PAST:
            horizon = True
        # What stands under a dated heading may go on from that date in the past tense.
        firm = self.statuses[index] in ("finished", "future") and not horizon and not self.blocks[index]
        return place(named, self._writing(index).moment, tense, firm=firm)

    def _leaning(self, index: int, tense: int) -> int:
        """The direction in which a mention steps from the story's time."""
        if (
            self.settings[index].thread == FLASHBACK
            or cues.word_before(self.text, self.mentions[index]) == "since"
        ):
            return PAST
        return FUTURE if tense == FUTURE else UNSURE

    def _in_best_year(self, index: int, named: Named, tense: int, from_writing: Placed) -> Placed | None:
        setting, is_story = self.settings[index], self._is_narrative(index)
        own = _WRITING_IN_A_STORY if is_story else _WRITING_IN_NEWS
        votes = []
        for anchor, weight in self.story.weighed(setting, self.blocks[index]):
            if not is_story:
                weight *= _FADING_IN_NEWS ** max(0, setting.sentence - anchor.setting.sentence - 1)
                weight *= 0.15 if anchor.moment.grain == "year" else 1
            if anchor.placed.from_writing and not is_story:
                own += 2 * weight
            elif weight > 0.001:
                votes.append(Vote(anchor.placed, weight, anchor.mod))
        own = own if votes else max(own, _WRITING_IN_NEWS / 2)
        ahead = list(islice(self._stated_ahead(index), 2))
        for later, moment in ahead[:1]:
            if is_story and moment.grain in ("day", "month", "season"):
                weight = 0.5 if self._same_sentence(index, later) else 0.04
                votes.append(Vote(Placed(moment, f"t{later + 1}"), weight, follows=True))
        if not votes:
            return None
        side = PAST if tense == PAST else UNSURE
        if tense == FUTURE and self._looks_ahead(index):
            side = FUTURE
        return choose_year(
            named, votes, leaning=self._leaning(index, tense),
            next_dates=[moment for _, moment in ahead] if is_story else [],
            from_writing=(from_writing, own) if "year" in from_writing.moment.known else None,
            writing=self._writing(index).moment, side=side,
        )  # fmt: skip

    def _stated_ahead(self, index: int) -> Iterator[tuple[int, Moment]]:
        """The next dates of the main thread that state their year."""
        for later in range(index + 1, min(len(self.mentions), index + 1 + _LOOK_AHEAD)):
            day = self.days[later]
            if (
                has_year(day)
                and self.settings[later].thread == MAIN
                and self.blocks[later] == self.blocks[index]
            ):
                named = self.order.read(day)[0] if isinstance(day, Numeric) else day
                assert isinstance(named, Named)
                try:
                    yield later, place(named, self._writing(index).moment, UNSURE)
                except (OverflowError, ValueError):
                    continue

    def _in_story(self, index: int, named: Named, tense: int) -> Placed | None:
        """A weekday, a weekend or a day of the month that goes on from the story's day, if it does."""
        last = self._day_reached(index)
        now = self._writing(index).moment
        if last is None or not (self._is_narrative(index) or self._is_far(index, last)):
            return None
        if not named.day and not last.moment.is_day:
            return None
        if now.known == ALL:
            is_digression = last.setting.thread not in (MAIN, self.settings[index].thread)
            looks_ahead = self._looks_ahead(index)
            if (
                looks_ahead
                or "year" not in last.moment.known
                or (is_digression and self._is_far(index, last))
            ):
                return None
        side = self._leaning(index, tense) or FUTURE
        start = last.moment.as_grain("day")
        if named.day and side == FUTURE and start.day.day - named.day <= 15:
            named = replace(named, direction=0)
        elif is_weekday(named) and tense != FUTURE:
            # A report that has gone on from Tuesday to Wednesday may go back to that Tuesday.
            told = (one.moment for one in self.story.recent(self.blocks[index]) if one.moment.is_day)
            if any(
                0 < (start.day - one.day).days <= 3 and one.day.weekday() == named.weekday for one in told
            ):
                side = PAST
        moment = place(named, start, side)
        # A story that is told in the past stops at the day of writing.
        is_over = now.known != ALL or moment.months <= now.months or tense == FUTURE
        return last.placed.to(moment, guessed=True) if is_over else None

    def _by_range(self, index: int, named: Named) -> Placed | None:
        """One end of a range, placed by the other: "from November to February 2019"."""
        start = next(self.story.recent(self.blocks[index]), None)
        if start and start.index == index - 1 and self._ends_range(index):
            is_list = "and" in self.text[self.mentions[index - 1].end : self.mentions[index].start]
            if start.moment.grain not in ("year", "decade", "century"):
                if not is_weekday(named) or is_weekday(self.days[index - 1]):
                    return start.placed.to(place(named, start.moment, FUTURE, firm=not is_list))
                return None
        end = self.days[index + 1] if self._ends_range(index + 1) else None
        end = self.order.read(end)[0] if isinstance(end, Numeric) else end
        if isinstance(end, Named) and (end.year or end.within) and (end.month or end.period):
            last = self._named(index + 1, end)
            return Placed(place(named, last.moment, PAST, firm=True), f"t{index + 2}", last.inferred)
        return None

    def _bare_clock(self, index: int, clock: Clock) -> Placed:
        """A time with no day takes the day that its sentence names, or else the day the story has reached."""
        end = self.mentions[index + 1].meaning if self._ends_range(index + 1) else None
        if clock.zone is None and isinstance(end, Point) and end.clock:
            clock = replace(clock, zone=end.clock.zone)
        last = next(self.story.recent(self.blocks[index]), None)
        in_sentence = last and last.moment.is_day and self._same_sentence(last.index, index)
        if not (
            last
            and in_sentence
            and last.setting.thread in (MAIN, FLASHBACK, PLAN, self.settings[index].thread)
        ):
            last = self._clock_day(index)
            if ahead := self._day_ahead(index, has_day=bool(last and last.moment.is_day)):
                return ahead.to(ahead.moment.at(self._on_one_clock(index, clock)))
        source = last.placed if last else self._writing(index)
        source = source.to(source.moment, guessed=not in_sentence)
        following = hours.after(source, clock, in_range=self._ends_range(index)) if last else None
        return following or source.to(source.moment.at(self._on_one_clock(index, clock)))

    def _clock_day(self, index: int) -> Anchor | None:
        """A year or a month that lies before the story's day is background to a run of clock times."""
        last = self._day_reached(index)
        if last is None or last.moment.is_day or self._same_sentence(last.index, index):
            return last
        day = self.story.day_reached(self.settings[index], self.blocks[index], days_only=True)
        if day and (day.moment.clock or "year" not in last.moment.known):
            return day if day.moment.months > last.moment.months - 3 else last
        return None if self.blocks[index] else last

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

    def _day_ahead(self, index: int, *, has_day: bool) -> Placed | None:
        """The day in "from 9 to 11 a.m. on Monday", which comes after the time that it is the day of."""
        if not self._same_sentence(index, index + 1) or (has_day and not self._ends_range(index + 1)):
            return None
        day = self.days[index + 1]
        if day is None or not is_one_day(day) or (isinstance(day, Shift) and day.from_story):
            return None
        notices = len(self.notices)
        placed = self._day(index + 1, day)
        del self.notices[notices:]  # They come again when that mention is read.
        return replace(placed, reference=f"t{index + 2}")

    def _check(self, index: int, day: Day, moment: Moment) -> None:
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
