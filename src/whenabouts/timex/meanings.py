"""What a time expression says, before it is put on the calendar."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Fixed:
    """A value that needs no context: a duration, a recurrence, a decade, PRESENT_REF."""

    type: str
    value: str


@dataclass(frozen=True, slots=True)
class Shift:
    """A number of units from the reference date, or from the time that the story has reached.

    "Yesterday" is Shift("day", -1), and "that year" is Shift("year", 0, from_story=True).
    """

    unit: str
    amount: float = 0
    from_story: bool = False
    #: "A few days ago": `amount` gives only the direction.
    vague: bool = False
    #: "The year", with no more said: the story's where one is being told, and else that of the writing.
    definite: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Named:
    """A place in the calendar, of which the text may name only a part: "Friday", "3 March", "spring"."""

    #: 44 BC is -44.
    year: int | None = None
    month: int | None = None
    #: -1 for the last of its month.
    day: int | None = None
    #: Monday is 0.
    weekday: int | None = None
    #: A part of a year as TIMEX3 spells it (Q1, H2, SU), or WE for a weekend.
    period: str | None = None
    holiday: str | None = None
    #: Which `weekday` of `month`: 2 for the second, -1 for the last.
    nth: int | None = None
    #: -1 for "last", 0 for "this", 1 for "next".
    direction: int | None = None
    from_story: bool = False
    #: The stretch that holds it: "June *last year*", "Tuesday *of next week*".
    within: Shift | None = None
    #: The year was written with two digits, so its century is open.
    short_year: bool = False
    #: "week" for "the week of 3 March", and "weekend" for "Labor Day weekend".
    widened: str | None = None
    #: Which week of the month or else the year: 2 for the second, -1 for the last.
    week: int | None = None


@dataclass(frozen=True, slots=True)
class Numeric:
    """A date in digits, whose first two numbers are the day and the month in either order."""

    first: int
    second: int
    year: int | None
    short_year: bool = False
    #: Those who write 03.04.2021 put the day first.
    dotted: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Clock:
    """A time of day: on the clock, a part of the day (MO, AF, EV, NI), or both."""

    hour: int | None = None
    minute: int = 0
    second: int | None = None
    part: str | None = None
    #: Minutes east of UTC.
    zone: int | None = None
    #: "At 3:30", with nothing to say whether that is before or after noon.
    twelve_hour: bool = False
    #: Not in digits with a colon: "half past three", "3 o'clock".
    spoken: bool = False
    #: In four digits: "1805".
    military: bool = False


Day = Shift | Named | Numeric


def is_one_day(day: Day) -> bool:
    """Whether `day` names a single day, which a time of day can then be a part of."""
    if isinstance(day, Named):
        return not day.widened and (day.day, day.weekday, day.holiday) != (None, None, None)
    return isinstance(day, Numeric) or (day.unit == "day" and not day.vague)


@dataclass(frozen=True, slots=True)
class Point:
    """A date, a time of day, or a time of day on a date."""

    day: Day | None = None
    clock: Clock | None = None
    #: The distance from `day`: "*two weeks from* tomorrow".
    plus: Shift | None = None
    #: The weekday on one side of `day`: "*the Friday before* Christmas".
    beside: Named | None = None


@dataclass(frozen=True, slots=True)
class Elapsed:
    """A time that is counted from an event: "hospital day 4", "the night before" the vote, "T+15 min"."""

    unit: str
    amount: float
    #: As in `Offset`. Where it is None, the words after the mention name the event.
    origin: str | None = None
    #: The part of the day, if one is named.
    part: str | None = None
    #: "Day 4" is three days after its origin, but "day 4 after surgery" is four.
    ordinal: bool = False


@dataclass(frozen=True, slots=True)
class Loose:
    """Wording about time that has no TIMEX3 value: "one day", "most of the night". `find` leaves it out."""

    #: One of `phrase_spans.KINDS`.
    kind: str


Meaning = Fixed | Point | Elapsed | Loose


@dataclass(frozen=True, slots=True)
class Mention:
    """A time expression at `text[start:end]`, in code points."""

    start: int
    end: int
    meaning: Meaning
    mod: str | None = None
    #: Whether it is a time only among its like: "10/21" in a list of dates, "in 218" after "220 BC".
    doubtful: bool = False

    def at(self, start: int, end: int) -> "Mention":
        """The same mention at other offsets."""
        return replace(self, start=start, end=end)
