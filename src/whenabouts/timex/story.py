"""The time that a story has reached, kept as its recent times and how far each still sets the scene."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from whenabouts.timex.meanings import Clock, Day, Mention, Named, Numeric, Point, Shift, is_one_day
from whenabouts.timex.moments import BC_EPOCH, CLOCK_UNITS, Moment
from whenabouts.timex.placing import days_to
from whenabouts.timex.settings import ASIDE, FLASHBACK, MAIN, PLAN, QUOTATION, Setting

#: How many times are remembered, which keeps resolving linear.
_MEMORY = 16
#: How far a digression sets the scene for the story around it, where the story's own times count 1.
_DIGRESSIONS = {PLAN: 0.2, FLASHBACK: 0.06, QUOTATION: 0.03, ASIDE: 0.004}
#: The share of their weight that earlier times lose to a later one.
_DISPLACED = 0.75
#: The least weight of the last heading that has a date.
_HEADING = 0.2
#: The standing of a bare year that lies eight years or more before the story, and of one that adds less.
_FAR_BACK, _BACK = 0.05, 0.4
_ERAS = ("decade", "century")


@dataclass(frozen=True, slots=True)
class Placed:
    """A moment, and how it was come by."""

    moment: Moment
    #: The id of what it was counted from, if of anything.
    reference: str | None = None
    #: Whether its year or its day is a guess.
    inferred: bool = False
    #: Whether it was counted from the date of writing, or from that of its block.
    from_writing: bool = False
    #: Whether its clock has run past a midnight since a day was last named.
    past_midnight: bool = False

    def to(self, moment: Moment, *, guessed: bool = False) -> "Placed":
        """Another moment that rests on the same ground."""
        return Placed(moment, self.reference, self.inferred or guessed, self.from_writing, self.past_midnight)


@dataclass(frozen=True, slots=True)
class Anchor:
    """An earlier time of the text, from which a later one may be counted."""

    index: int
    #: Its `reference` is this time's own id.
    placed: Placed
    setting: Setting
    #: The id of the dated block that it stands in.
    block: str | None
    mod: str | None = None
    #: Below 1 for a time that the story only glances at, whatever its thread.
    standing: float = 1.0

    @property
    def moment(self) -> Moment:
        return self.placed.moment


class Story:
    """The times told so far. A dated block sees only its own; the text around it sees them all."""

    def __init__(self) -> None:
        self._anchors: deque[Anchor] = deque(maxlen=_MEMORY)
        #: The last time of the main thread, which outlasts any run of digressions.
        self._main: Anchor | None = None

    def add(self, anchor: Anchor) -> None:
        """Go on to a time."""
        if self._main and self._main.block == anchor.block and not anchor.setting.in_heading:
            anchor = replace(anchor, standing=anchor.standing * _after_leap(self._main.moment, anchor.moment))
        if anchor.setting.thread == MAIN and anchor.standing > 0.5:
            self._main = anchor
        self._anchors.append(anchor)

    def recent(self, block: str | None) -> Iterator[Anchor]:
        """The remembered times, the latest first."""
        forgotten = [self._main] if self._main and self._main.index < self._anchors[0].index else []
        return (one for one in (*reversed(self._anchors), *forgotten) if block in (None, one.block))

    def weighed(self, setting: Setting, block: str | None) -> Iterator[tuple[Anchor, float]]:
        """The remembered times, each with how far it sets the scene for a mention in `setting`."""
        left, heading = 1.0, _HEADING
        for anchor in self.recent(block):
            share = _share(anchor, setting)
            yield anchor, share * max(left, heading * anchor.setting.in_heading)
            heading *= not (anchor.setting.in_heading and anchor.standing > 0.5)
            left *= 1 - _DISPLACED * share

    def reached(self, setting: Setting, block: str | None) -> Anchor | None:
        """Where the story stands: what "two years later" counts from."""
        for anchor in self.recent(block):
            if _continues(anchor, setting) and anchor.standing > 0:
                return anchor
        return next((one for one in self.recent(block) if one.standing > 0), None)

    def day_reached(self, setting: Setting, block: str | None, *, days_only: bool) -> Anchor | None:
        """What "the next day" counts from. A month or a year that holds the last day does not displace it."""
        last = self.reached(setting, block)
        if last is None or last.moment.is_day:
            return last
        days = [one for one in self.recent(block) if one.moment.is_day and one.standing > 0]
        day = next((one for one in days if _continues(one, setting)), days[0] if days and days_only else None)
        is_background = last.standing <= _FAR_BACK and last.setting.sentence != setting.sentence
        return day if days_only or (day and (is_background or _holds(last.moment, day.moment))) else last


def _continues(anchor: Anchor, setting: Setting) -> bool:
    """Whether a mention in `setting` is told in the main thread of `anchor`, or in its digression."""
    thread, sentences = anchor.setting.thread, setting.sentence - anchor.setting.sentence
    if thread == MAIN or (thread == PLAN and not sentences):
        return True
    return thread == setting.thread and sentences <= (0 if thread == ASIDE else 1)


def _share(anchor: Anchor, setting: Setting) -> float:
    if anchor.setting.is_modifier and setting.thread != ASIDE:
        return 0.1 if anchor.setting.sentence == setting.sentence else 0.02 * anchor.standing
    if anchor.setting.sentence == setting.sentence and anchor.setting.thread != ASIDE:
        return max(anchor.standing, 0.5) * (1 if _continues(anchor, setting) else 0.4)
    return anchor.standing * (1 if _continues(anchor, setting) else _DIGRESSIONS[anchor.setting.thread])


def _after_leap(last: Moment, moment: Moment) -> float:
    """The standing of a bare year far from a story that is told by the day or month: it is background."""
    if moment.grain in _ERAS:
        return 0.05
    if moment.grain != "year" or last.grain in ("year", *_ERAS) or "year" not in last.known & moment.known:
        return 1.0
    years = moment.year - last.year
    return _FAR_BACK if years <= -8 else _BACK if years <= 0 or years >= 8 else 1.0


def _holds(stretch: Moment, day: Moment) -> bool:
    if "year" not in stretch.known & day.known or stretch.epoch != day.epoch:
        return False
    if stretch.grain in ("week", "weekend"):
        return stretch.day.isocalendar()[:2] == day.day.isocalendar()[:2]
    return stretch.year == day.year if stretch.grain == "year" else days_to(stretch, day.day) == 0


def day_of(mention: Mention) -> Day | None:
    """The day that a mention names, if it names one."""
    return mention.meaning.day if isinstance(mention.meaning, Point) else None


def has_year(day: Day | None) -> bool:
    """Whether the text spells out its year."""
    return isinstance(day, Named | Numeric) and day.year is not None


def is_weekday(day: Day | None) -> bool:
    """Whether it is a day of the week and no more."""
    return isinstance(day, Named) and day == Named(weekday=day.weekday)


def is_narrative(days: Sequence[Day | None]) -> bool:
    """Whether a text counts from its own dates, as a report or a life does; news counts from its writing."""
    telling = [day for day in days if has_year(day) or is_weekday(day) or speaks_from_now(day)]
    weight = sum(1 if has_year(day) else -0.5 if is_weekday(day) else -3 for day in telling)
    opens_on_a_day = bool(telling) and telling[0] is not None and is_one_day(telling[0])
    if bool(telling) and has_year(telling[0]) and weight + (opens_on_a_day - 0.75) > 0:
        return True
    # One "today" does not make news of a text that is told by full dates.
    return weight + 2 * sum(has_year(day) and is_one_day(day) for day in telling if day) > 4


def speaks_from_now(day: Day | None) -> bool:
    """Whether it is of the kind of "yesterday" and "last Friday", which only make sense near the writing."""
    if isinstance(day, Shift):
        return not (day.from_story or day.definite)
    if isinstance(day, Named) and day.within:
        return speaks_from_now(day.within)
    return isinstance(day, Named) and not day.from_story and day.direction is not None


def era_moment(value: str) -> Moment | None:
    """Where a decade or a century leaves the story."""
    digits = value.removeprefix("BC")
    if not digits.isdigit():
        return None
    middle, grain = int(digits.ljust(4, "5")), _ERAS[len(digits) == 2]
    if digits == value:
        return Moment(date(middle, 7, 1), grain)
    return Moment(date(BC_EPOCH + 1 - middle, 7, 1), grain, epoch=BC_EPOCH) if middle < BC_EPOCH else None


def roughly_after(anchor: Moment, unit: str) -> Moment:
    """What is known of "a few days later": only what a few days are unlikely to change."""
    kept = {"day": {"year", "month"}, "week": {"year"}, "month": {"year"}}.get(unit, set())
    if unit in CLOCK_UNITS:
        return anchor.at(Clock())
    moment = anchor.as_grain(unit)
    return replace(moment, known=moment.known & kept)
