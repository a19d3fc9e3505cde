"""Where each event goes on the page's chart.

One text may speak of decades and of minutes, which no single axis can show. So the timeline is cut into
sections. One with stated dates has a linear calendar axis at a scale of its own; one without counts steps.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from whenabouts.results.chains import CALENDAR
from whenabouts.results.doc import Doc, Event, When
from whenabouts.scales import UNIT_SECONDS
from whenabouts.timex.values import HOUR, duration_seconds, interval
from whenabouts.view.axis import Axis, period_name, start_window
from whenabouts.view.wording import Row

#: The most steps in a section that counts them, and the most dated ones on a calendar.
_STEPS, _DATED_STEPS = 20, 24
#: The longest run of undated steps that stays on a calendar: at its edge, and between two of its dates.
_AT_EDGE, _BETWEEN = 4, 12
#: Two dates closer than this share of their axis are hard to tell apart.
_RESOLUTION = 0.04
#: A new section is worth it where it saves this many halvings of the distance between crowded dates.
_SECTION_COST = 2.5
#: What it costs, in the same halvings, for a date's own window to be too narrow to see.
_BLUR_COST = 0.2
#: The share of the width that an undated step takes at the edge of a calendar.
_NUDGE = 0.04
#: In a section of steps, the share of the width that is kept for the last bar.
_LONGEST_BAR = 0.3


@dataclass(frozen=True, slots=True)
class Mark:
    """An event on its section's axis, which runs from 0 to 1. Ends may lie beyond it."""

    row: Row
    at: float
    #: The earliest and latest start.
    window: tuple[float, float] | None = None
    #: Where the event's duration takes it.
    until: float | None = None


@dataclass(frozen=True, slots=True)
class Section:
    """Consecutive events under one axis."""

    title: str
    #: "calendar", "clock" for times on an unknown day, or "order".
    kind: str
    ticks: list[tuple[float, str]]
    marks: list[Mark]
    #: Where the reference date falls, if on this axis.
    now: float | None = None


@dataclass(slots=True)
class _Step:
    """The events of one rank. If dated, they start from `low` to `high` on an `axis` as in `Anchor`."""

    rows: list[Row]
    axis: int | None = None
    low: float = -math.inf
    high: float = math.inf
    #: Each event's own bounds, with their axis.
    windows: dict[str, tuple[int, float, float]] = field(default_factory=dict)
    #: The calendar bounds that this step and all the others leave it.
    floor: float = -math.inf
    ceiling: float = math.inf

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


def lay_out(doc: Doc, rows: Sequence[Row]) -> list[Section]:
    """Cut rows in timeline order into sections. Within each, later events lie further right."""
    # As in the ranks, times without a zone are in the first one that is stated.
    spans = map(interval, [*(time.value for time in doc.times), doc.date or ""])
    zone = next((span.offset for span in spans if span and span.offset is not None), None)
    steps = _steps(doc, rows, zone)
    now = sum(start_window(When(doc.date, doc.date), zone)) / 2 if doc.date else math.nan
    sections = []
    for part in _parts(steps):
        if any(step.axis is not None for step in part):
            sections.append(_on_calendar(part, now))
        else:
            size = math.ceil(len(part) / math.ceil(len(part) / _STEPS))
            sections += [_in_order(part[at : at + size]) for at in range(0, len(part), size)]
    return sections


def _steps(doc: Doc, rows: Sequence[Row], zone: int | None) -> list[_Step]:
    clocks = {anchor.event: anchor for anchor in doc.anchors if anchor.axis != CALENDAR}
    steps = [_Step(list(tied)) for _, tied in itertools.groupby(rows, key=lambda row: row.event.rank)]
    for step in steps:
        for row in step.rows:
            axis, (low, high) = CALENDAR, start_window(row.event.when, zone)
            step.floor, step.ceiling = max(step.floor, low), min(step.ceiling, high)
            if clock := clocks.get(row.event.id):
                axis, low, high = clock.axis, clock.low, clock.high
            elif row.when.quoted or not row.when.text:
                continue
            step.windows[row.event.id] = axis, low, high
            if row.when.stated and math.isfinite(high - low) and step.axis in (None, axis):
                step.axis, step.low, step.high = axis, max(step.low, low), min(step.high, high)
    # What comes after 5 March and is dated "2024" cannot be drawn in January.
    for earlier, later in itertools.pairwise(steps):
        later.floor = max(later.floor, earlier.floor)
    for later, earlier in itertools.pairwise(reversed(steps)):
        earlier.ceiling = min(earlier.ceiling, later.ceiling)
    for step in steps:
        if step.axis == CALENDAR and step.floor < step.ceiling:
            step.low, step.high = step.floor, step.ceiling
    return steps


def _parts(steps: list[_Step]) -> Iterator[list[_Step]]:
    """The steps of each calendar, and the runs of undated steps that are left between."""
    groups = _group_dates(steps)
    cuts = [0]
    for before, after in itertools.pairwise([None, *groups, None]):
        start, stop = before[-1] + 1 if before else 0, after[0] if after else len(steps)
        # How many steps at each end of the run could go on the calendar there.
        run = steps[start:stop] if stop - start <= _AT_EDGE else []
        joins_before = _joining(run, [steps[at] for at in before or ()])
        joins_after = _joining(run[::-1], [steps[at] for at in after or ()])
        if before and after and joins_before + joins_after >= stop - start:
            cuts.append(_parting(steps, start, stop, range(stop - joins_after, start + joins_before + 1)))
        else:
            cuts += [start + joins_before, stop - joins_after]
    return (steps[start:stop] for start, stop in itertools.pairwise([*cuts, len(steps)]) if start < stop)


def _joining(run: list[_Step], group: list[_Step]) -> int:
    """How many undated steps, from the first on, belong beside a group of dated ones.

    Those do that are told next to one of its events, and whose bounds would not stretch its axis much.
    """
    if not group:
        return 0
    first, last = group[0], group[-1]
    reach = (last.high - first.low) / 2
    told = {row.event.sentence + near for step in group for row in step.rows for near in (-1, 0, 1)}

    def belongs(step: _Step) -> bool:
        fits = first.axis != CALENDAR or (
            step.floor <= last.high + reach and step.ceiling >= first.low - reach
        )
        return fits and any(row.event.sentence in told for row in step.rows)

    return len(list(itertools.takewhile(belongs, run)))


def _parting(steps: list[_Step], start: int, stop: int, cuts: range) -> int:
    """Where to part the undated steps between two calendars: each goes with the date that is told nearer."""

    def apart(first: int, second: int) -> int:
        a, b = steps[first].rows[0].event, steps[second].rows[0].event
        return abs(a.start - b.start)

    def cost(cut: int) -> int:
        return sum(apart(at, start - 1 if at < cut else stop) for at in range(start, stop))

    return min(cuts, key=cost)


def _group_dates(steps: list[_Step]) -> list[list[int]]:
    """The indices of the dated steps, in the fewest groups that leave their dates far enough apart to see."""
    dated = [at for at, step in enumerate(steps) if step.axis is not None]
    gaps = [0.0] + [steps[b].middle - steps[a].middle for a, b in itertools.pairwise(dated)]
    best = [(0.0, 0)]
    for stop in range(1, len(dated) + 1):
        last, options = steps[dated[stop - 1]], []
        for start in range(stop - 1, max(stop - _DATED_STEPS, 0) - 1, -1):
            visible = (last.high - steps[dated[start]].low) * _RESOLUTION
            crowding = sum(math.log2(visible / gap) for gap in gaps[start + 1 : stop] if 0 < gap < visible)
            # A clock time reads as a point, so its one minute need not show.
            widths = (max(steps[at].high - steps[at].low, HOUR) for at in dated[start:stop])
            crowding += _BLUR_COST * sum(math.log2(visible / width) for width in widths if width < visible)
            # Of two cuts that are otherwise as good, the one at the longer pause wins.
            pause = math.log2(max(gaps[start], 1)) / 40
            options.append((best[start][0] + _SECTION_COST + crowding - pause, start))
            if steps[dated[start - 1]].axis != last.axis or dated[start] - dated[start - 1] - 1 > _BETWEEN:
                break
        best.append(min(options))
    groups, stop = [], len(dated)
    while stop:
        groups.append(dated[best[stop][1] : stop])
        stop = best[stop][1]
    return groups[::-1]


def _on_calendar(steps: list[_Step], now: float) -> Section:
    dated = [at for at, step in enumerate(steps) if step.axis is not None]
    first, last = steps[dated[0]], steps[dated[-1]]
    length = max(last.high - first.low, 1)
    # A lone clock time is shown within an hour: an axis of its sixty seconds would say nothing.
    margin = HOUR / 2 if length == UNIT_SECONDS["minute"] else 0
    length += 2 * margin
    moments = _moments(steps, dated, length * _NUDGE)
    ends = [
        moment + seconds
        for step, moment in zip(steps, moments, strict=True)
        for row in step.rows
        if row.duration.stated and (seconds := _seconds(row.event)) and seconds < 2 * length
    ]
    start, end = min(first.low - margin, moments[0]), max(first.low - margin + length, moments[-1], *ends)
    axis = Axis(start - (end - start) * 0.05, end + (end - start) * 0.08)
    marks = []
    for step, moment in zip(steps, moments, strict=True):
        for row in step.rows:
            on, low, high = step.windows.get(row.event.id, (None, 0, 0))
            window = (axis.place(low), axis.place(high)) if on == first.axis else None
            seconds = _seconds(row.event)
            until = None if seconds is None else axis.place(moment + seconds)
            marks.append(Mark(row, axis.place(moment), window, until))
    if first.axis != CALENDAR:
        return Section("Day not stated", "clock", axis.ticks(days=False), marks)
    shown = axis.place(now) if 0 <= axis.place(now) <= 1 else None
    return Section(period_name(first.low, last.high), "calendar", axis.ticks(), marks, shown)


def _moments(steps: list[_Step], dated: list[int], nudge: float) -> list[float]:
    """A moment for each step: dated ones within their windows, the rest spread between or beside them."""
    known: dict[int, float] = {}
    previous = -math.inf
    for (low, high), group in itertools.groupby(dated, key=lambda at: (steps[at].low, steps[at].high)):
        alike = list(group)
        for at in alike:
            share = (at - alike[0] + 1) / (alike[-1] - alike[0] + 2)
            known[at] = previous = max(previous, low + (high - low) * share)
    for a, b in itertools.pairwise(dated):
        known.update((at, known[a] + (known[b] - known[a]) * (at - a) / (b - a)) for at in range(a + 1, b))
    first, last = dated[0], dated[-1]
    known.update((at, known[first] - (first - at) * nudge) for at in range(first))
    known.update((at, known[last] + (at - last) * nudge) for at in range(last + 1, len(steps)))
    if steps[first].axis != CALENDAR:
        return [known[at] for at in range(len(steps))]
    return [min(max(known[at], step.floor), step.ceiling) for at, step in enumerate(steps)]


def _in_order(steps: list[_Step]) -> Section:
    width = (1 - _LONGEST_BAR) / max(len(steps), 8)
    places = [0.04 + number * width for number in range(len(steps))]
    marks = []
    for step, at in zip(steps, places, strict=True):
        for row in step.rows:
            seconds = _seconds(row.event)
            # Steps have no length in time, so a bar grows with the logarithm of the duration.
            share = None if seconds is None else math.log(2 + seconds) / math.log(UNIT_SECONDS["century"])
            marks.append(Mark(row, at, until=None if share is None else at + 0.015 + share * _LONGEST_BAR))
    ticks = [(at, str(step.rows[0].event.rank)) for step, at in zip(steps, places, strict=True)]
    return Section("Order only", "order", ticks[:: math.ceil(len(steps) / 7)], marks)


def _seconds(event: Event) -> float | None:
    """The length of an event's bar. A vague stated length, such as "for weeks", has none."""
    if event.stated_duration:
        return duration_seconds(event.stated_duration)
    return UNIT_SECONDS[event.duration.label] if event.duration else None
