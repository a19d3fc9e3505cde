"""The stretch of time that a question names: "in March 2021", "on Tuesday", "between 10:00 and 10:30"."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from whenabouts import timex
from whenabouts.questions.chronicle import Entry
from whenabouts.results.doc import Time
from whenabouts.timex.prefixes import extent, prefix_at
from whenabouts.timex.values import DAY, Interval, interval, midnight

_LINK = re.compile(
    r"\b(?:(?P<before>before|prior to|earlier than)|(?P<after>after|later than)|(?P<since>since|from)"
    r"|(?P<by>by|until|till|up to)|(?P<between>between)|in|on|at|during|for)\s+$",
    re.I,
)
_RANGE = re.compile(r"\s*(?:to|until|till|through|[-–—])\s*", re.I)
_WEEKDAY = re.compile(r"XXXX-WXX-(\d)(.*)")
_MONDAY = midnight(2001)


@dataclass(frozen=True)
class Period:
    stretches: tuple[tuple[float, float], ...]

    def holds(self, date: str | None) -> bool | None:
        """Whether a date lies inside; None where it is too coarse to tell, or missing."""
        if date is None:
            return None
        own = extent(date)
        if any(start <= own.start and own.end <= end for start, end in self.stretches):
            return True
        return None if any(own.start < end and start < own.end for start, end in self.stretches) else False


@dataclass(frozen=True)
class Phrase:
    """A question's time expressions. They may lack a year or a day, which the rows then supply."""

    words: str
    link: str | None
    times: tuple[Time, ...]
    #: The same, as counted from the date of writing.
    resolved: tuple[Time, ...]

    def around(self, date: str | None) -> Period | None:
        """The period, with what it lacks taken from `date`."""
        pairs = zip(self.times, self.resolved, strict=True)
        values = [_filled(own.value, date) if _says_something(own) else dated.value for own, dated in pairs]
        return self._period(values)

    def among(self, dates: Sequence[str]) -> Period | None:
        """The period in a chronology that has these dates."""
        if whole := self.around(None):
            return whole
        nearest = self._period(time.value for time in self.resolved)
        if nearest and any(map(nearest.holds, dates)) and not self.is_open:
            return nearest
        fillings = Counter(filter(None, map(self.around, dates)))
        if not fillings:
            return nearest
        if self.is_open:
            return fillings.most_common(1)[0][0]
        return Period(tuple(stretch for period in fillings for stretch in period.stretches))

    def is_stated_for(self, entry: Entry) -> bool:
        """Whether the text gives an undated row this very time: "3 May", in a text with no year."""
        told = [time.value for mention in entry.mentions for time in mention.tied]
        asked = tuple(time.value for time in self.times if _says_something(time))
        return self.link is None and any(value.startswith(asked) for value in told)

    @property
    def is_open(self) -> bool:
        return self.link not in (None, "between")

    def _period(self, values: Iterable[str | None]) -> Period | None:
        found = [_placed(value, time.mod) for value, time in zip(values, self.times, strict=True)]
        placed = [each for each in found if each]
        if len(placed) < len(found):
            return None
        if self.link is None:
            return Period(tuple((each.start, each.end) for each in placed))
        start, end = min(each.start for each in placed), max(each.end for each in placed)
        sides = {"before": (-math.inf, start), "after": (end, math.inf), "since": (start, math.inf)}
        return Period(({**sides, "by": (-math.inf, end), "between": (start, end)}[self.link],))


def read_phrase(question: str, date: str | None, day_first: bool | None) -> Phrase | None:
    """None if the question has no date or time."""
    bare, resolved = (
        tuple(time for time in timex.find_times(question, written, day_first)[0] if _is_point(time))
        for written in (None, date)
    )
    if not bare:
        return None
    lead = _LINK.search(question[: bare[0].start])
    link = lead.lastgroup if lead else None
    if len(bare) == 2:
        joint = question[bare[0].end : bare[1].start]
        if _RANGE.fullmatch(joint) or (link in ("after", "before") and re.search("before|after", joint)):
            link = "between"
    words = question[lead.start() if lead else bare[0].start : bare[-1].end]
    return Phrase(words, link, bare, resolved if len(resolved) == len(bare) else bare)


def _is_point(time: Time) -> bool:
    return time.type in ("DATE", "TIME") and not time.value.endswith("_REF")


def _says_something(time: Time) -> bool:
    """Unlike "yesterday", which is nothing without the date of writing."""
    return any(map(str.isdigit, time.value))


def _placed(value: str | None, mod: str | None) -> Interval | None:
    return interval(value, mod) if value and not value.startswith("X") else None


def _filled(value: str, date: str | None) -> str | None:
    if not value.startswith("X"):
        return value
    if date is None:
        return None
    if weekday := _WEEKDAY.fullmatch(value):
        if len(date) < len("YYYY-MM-DD"):
            return None
        day = extent(date).start // DAY * DAY
        return prefix_at(day + (int(weekday[1]) - 1 - (day - _MONDAY) // DAY % 7) * DAY, "day") + weekday[2]
    unknown = len(value) - len(value.lstrip("X-"))
    lacking = value[:unknown].rstrip("-")
    return date[: len(lacking)] + value[len(lacking) :] if len(date) >= len(lacking) else None
