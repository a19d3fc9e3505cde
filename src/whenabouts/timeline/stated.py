"""The window that its own time expressions give to the start of each event."""

import bisect
import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from whenabouts.errors import InputError
from whenabouts.results.chains import CALENDAR, Anchor
from whenabouts.results.doc import Doc, Event, Time
from whenabouts.timeline.blocks import Setting
from whenabouts.timeline.clocks import clock_runs
from whenabouts.timeline.cues import Cue, CueReader
from whenabouts.timeline.wording import between, distance
from whenabouts.timex.values import DAY, HOUR, Interval, interval, time_of_day

_LIST_JOINT = re.compile(r"(?:,|(?:, )?(?:and|or|&)(?: again| then)?)(?: (?:on|in|at))?(?: the)?")
# Words that may stand between an event and two dates that plainly both belong to it.
_ONE_CLAUSE = re.compile(
    r"(?:(?!(?:and|but|or|that|which|who|when|while|after|before|than|of|according)\b)[\w',(–—-]++ ?){0,5}$"
)
_WESTERNMOST = 10 * HOUR
_SIDES = {"PAST_REF": "finished", "PRESENT_REF": "ongoing", "FUTURE_REF": "future"}


@dataclass(frozen=True, slots=True)
class Bound:
    """One end of a window, on the document's wall clock, with the evidence and the way it was written."""

    moment: float
    because: tuple[str, ...] = ()
    clock: bool = False
    offset: int | None = None


OPEN_LOW, OPEN_HIGH = Bound(-math.inf), Bound(math.inf)


@dataclass(frozen=True, slots=True)
class Window:
    """A start at `low` or later, and before `high`."""

    low: Bound = OPEN_LOW
    high: Bound = OPEN_HIGH

    def __and__(self, other: "Window") -> "Window":
        low = other.low if other.low.moment > self.low.moment else self.low
        return Window(low, other.high if other.high.moment < self.high.moment else self.high)

    @property
    def is_empty(self) -> bool:
        return self.low.moment >= self.high.moment


OPEN = Window()


@dataclass(frozen=True, slots=True)
class Stated:
    """What the text itself says about the start of one event."""

    #: On the calendar.
    window: Window
    #: The same window as numbers or, failing one, a window in a run of clock times.
    anchor: Anchor | None
    #: The event's status, or for "other" the one that a word such as "recently" gives it.
    side: str
    side_because: tuple[str, ...]
    #: An expression that was kept, and one that cannot hold with it.
    clash: tuple[Time, Time] | None
    #: When it was told, which `side` is relative to: the date of its message, or that of the document.
    written: Window | None = None


class DateReader:
    """Reads the stated dates of one document onto one clock.

    That clock is in `zone`: the one that "19:00 (17:00 UTC)" implies, or else the first that the text
    states, or else that of the reference date. Values without a zone are taken to be on it already.
    """

    def __init__(self, doc: Doc) -> None:
        self._text = doc.text
        self._starts = [event.start for event in doc.events]
        self._cues = CueReader(doc.text, doc.times)
        self._runs = clock_runs(doc)
        dates = [time for time in doc.times if time.type in ("DATE", "TIME")]
        self._spans = {time.id: span for time in dates if (span := interval(time.value, time.mod))}
        reference = None if doc.date is None else _reference(doc.date)
        spans = [*self._spans.values(), *filter(None, [reference])]
        zones = [*self._merge_twins(dates), *(span.offset for span in spans)]
        self.zone = next((zone for zone in zones if zone is not None), None)
        self.reference = self._window(reference, Cue.WITHIN, ("date",)) if reference else None

    def read(self, event: Event, tied: Sequence[Time], setting: Setting | None = None) -> Stated:
        """What the expressions tied to `event`, and its dated block, say about its start."""
        side, side_because = event.status.label, tuple[str, ...]()
        for time in tied:
            # These words are too loose to overrule a tense: "he soon left" is not in the future.
            if time.value in _SIDES and side in ("other", _SIDES[time.value]):
                side, side_because = _SIDES[time.value], (time.id,)
        times = self._cues.with_ranges(tied)
        if setting:  # A stamp is the block's, and dates an event only as the block does.
            times = [time for time in times if time.id not in setting.stamps]
        window, clash = self._combine(event, self._on_calendar(event, times))
        written = self.reference
        if setting:
            own = self._window(setting.span, Cue.WITHIN, (*setting.stamps, setting.block.id))
            narrowed = window & own
            if setting.holds and not narrowed.is_empty:
                window = narrowed
            elif not setting.block.dates_events:
                written = own
            elif side == "future" and window == OPEN:
                written = own  # A plan in a log lies after its line, not after the report.
        axis, placed = CALENDAR, window
        if window == OPEN and (clocks := [time for time in times if time.id in self._runs]):
            axis = self._runs[min(clocks, key=lambda time: distance(event, time)).id][0]
            readings = [
                (time, self._window(replace(span, offset=None), self._cues.cue(event, time), (time.id,)))
                for time in clocks
                for run, span in [self._runs[time.id]]
                if run == axis
            ]
            placed, clash = self._combine(event, readings)
        anchor = None if placed == OPEN else _anchor(event, axis, placed)
        return Stated(window, anchor, side, side_because, clash, written)

    def _merge_twins(self, dates: Sequence[Time]) -> list[int]:
        """Read "19:00 (17:00 UTC)" as one time, the local one, and return the zones that such pairs imply."""
        zones = []
        for first, second in itertools.pairwise(dates):
            if between(self._text, first, second) not in ("(", "local time (", "local ("):
                continue
            for local, twin in ((first, second), (second, first)):
                here, there = self._spans.get(local.id), self._spans.get(twin.id)
                if here and there and here.clock and here.offset is None and there.offset is not None:
                    # Only the clocks are compared: the bracketed time seldom states its own day.
                    ahead = int(here.start - there.start) + there.offset
                    zones.append((ahead + _WESTERNMOST) % DAY - _WESTERNMOST)
                    self._spans[twin.id] = here
        return zones

    def _on_calendar(self, event: Event, times: Sequence[Time]) -> list[tuple[Time, Window]]:
        spans = {time: self._spans[time.id] for time in times if time.id in self._spans}
        readings = {time: self._reading(event, time, span, (time.id,)) for time, span in spans.items()}
        days = [time for time, span in spans.items() if span.end - span.start == DAY]
        if len(days) == 1 and self._cues.cue(event, days[0]) is Cue.WITHIN:
            # "On Monday it failed at 09:30": the event's one day completes its clock times.
            day = spans[days[0]].start
            for time in times:
                if time.type == "TIME" and time not in spans and (clock := time_of_day(time.value)):
                    span = replace(clock, start=day + clock.start, end=day + clock.end)
                    readings[time] = self._reading(event, time, span, (days[0].id, time.id))
        return list(readings.items())

    def _reading(self, event: Event, time: Time, span: Interval, because: tuple[str, ...]) -> Window:
        window = self._window(span, self._cues.cue(event, time), because)
        is_current = (
            self.reference and not (window & self.reference).is_empty and window.high is not OPEN_HIGH
        )
        in_passing = not span.clock and not self._cues.names_a_beginning(time)
        if event.status.label == "ongoing" and is_current and in_passing:
            return Window(high=window.high)  # What "is running today" may have begun long ago.
        return window

    def _window(self, span: Interval, cue: Cue, because: tuple[str, ...]) -> Window:
        shift = 0 if span.offset is None or self.zone is None else self.zone - span.offset
        start, end = (Bound(at + shift, because, span.clock, span.offset) for at in (span.start, span.end))
        match cue:
            case Cue.WITHIN:
                return Window(start, end)
            case Cue.BEFORE:
                return Window(high=start)
            case Cue.NOT_AFTER:
                return Window(high=end)
            case Cue.AFTER if not span.clock:
                return Window(low=end)
            case Cue.AFTER | Cue.NOT_BEFORE:
                return Window(low=start)
        return OPEN

    def _combine(
        self, event: Event, readings: list[tuple[Time, Window]]
    ) -> tuple[Window, tuple[Time, Time] | None]:
        """Intersect the readings, nearest first, leaving out any that the nearer ones exclude."""
        window, clash = OPEN, None
        kept: list[tuple[Time, Window]] = []
        for time, reading in sorted(self._join_lists(readings), key=lambda item: distance(event, item[0])):
            rival = next((other for other, held in kept if (held & reading).is_empty), None)
            if rival is None:
                window &= reading
                kept.append((time, reading))
            elif clash is None and self._is_textual(event, rival, time):
                clash = rival, time
        return window, clash

    def _join_lists(self, readings: list[tuple[Time, Window]]) -> list[tuple[Time, Window]]:
        """What happened "on Monday and Tuesday" started on Monday; with "or", on either day."""
        joined: list[tuple[Time, Window]] = []
        previous = None
        for time, window in sorted(readings, key=lambda item: item[0].start):
            joint = (between(self._text, previous, time) or "") if previous else ""
            if _LIST_JOINT.fullmatch(joint) and (joined[-1][1] & window).is_empty:
                first, second = sorted((joined[-1][1], window), key=lambda item: item.low.moment)
                joined[-1] = joined[-1][0], Window(first.low, second.high) if "or" in joint else first
            else:
                joined.append((time, window))
            previous = time
        return joined

    def _is_textual(self, event: Event, a: Time, b: Time) -> bool:
        """Whether a clash is the writer's, and not a date that the model took from a neighbouring event."""
        clocks = time_of_day(a.value), time_of_day(b.value)
        if all(clocks) and self._cues.in_one_range(a, b):
            return False  # "From 22:00 to 02:00" passes midnight.
        if all(clocks) and not all(clock and clock.clock for clock in clocks):
            return False  # A part of the day has no sharp edges.
        if len({clock.offset is None for clock in clocks if clock}) > 1:
            return False  # The zone of one of them is a guess.
        if self._cues.is_attribute(a) or self._cues.is_attribute(b):
            return False  # In "announced his 2020 candidacy in 2013", one date is the noun's.
        parts: list[Time | Event] = [a, b, event]
        parts.sort(key=lambda part: part.start)
        gaps = [between(self._text, *pair) for pair in itertools.pairwise(parts)]
        if not all(gap is not None and _ONE_CLAUSE.match(gap) for gap in gaps):
            return False
        first, last = parts[0].start, parts[-1].start
        return bisect.bisect_right(self._starts, last) - bisect.bisect_left(self._starts, first) == 1


def _anchor(event: Event, axis: int, window: Window) -> Anchor:
    low, high = window.low, window.high
    return Anchor(
        event=event.id, axis=axis, low=low.moment, high=high.moment,
        low_because=low.because, high_because=high.because,
    )  # fmt: skip


def _reference(date: str) -> Interval | None:
    try:
        parsed = datetime.fromisoformat(date)
    except ValueError:
        raise InputError(f"The date {date!r} is not an ISO date or date-time, such as 2024-02-12.") from None
    if len(date) <= len("YYYY-MM-DD"):
        return interval(parsed.date().isoformat())
    return interval(parsed.isoformat(timespec="seconds" if parsed.second else "minutes"))
