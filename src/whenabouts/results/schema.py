"""The shape of a result's JSON. `python -m whenabouts.results.schema` prints it as a JSON Schema.

Each model mirrors the value of the same name in `doc.py`. Unknown keys pass, since a later release
may add fields without changing `format`.
"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, StrictStr
from pydantic.json_schema import GenerateJsonSchema

from whenabouts import scales
from whenabouts.results.doc import FORMAT

#: The published copy of `json_schema()`.
SCHEMA_FILE = Path(__file__).with_name("result.schema.json")

Count = Annotated[StrictInt, Field(ge=0)]
Probability = Annotated[float, Field(strict=True, ge=0, le=1)]
Seconds = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Ids = tuple[StrictStr, ...]

# Type checkers want a Literal's values spelt out, which would be a second copy of each scale.
_one_of: Any = Literal
Status: Any = _one_of[scales.STATUSES]
Unit: Any = _one_of[scales.UNITS]
TimeOfDay: Any = _one_of[scales.TIMES_OF_DAY]
Weekday: Any = _one_of[scales.WEEKDAYS]
Month: Any = _one_of[scales.MONTHS]
Season: Any = _one_of[scales.SEASONS]
TypicalTime: Any = _one_of[scales.TYPICAL_TIMES]
Order: Any = _one_of[scales.RELATIONS]
Factuality: Any = _one_of[scales.FACTUALITIES]
Basis: Any = _one_of[scales.BASES]
AnswerKind: Any = _one_of[scales.ANSWER_KINDS]
Prefix = Annotated[StrictStr, Field(pattern=r"^-?\d{4,}(-\d\d(-\d\d(T\d\d:\d\d)?)?)?$")]


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Choice(Shape):
    """A label, and the distribution that it was chosen from."""

    label: StrictStr
    probabilities: dict[StrictStr, Probability]


class StatusChoice(Choice):
    """Whether an event is over, under way or to come. "other" is negated, hypothetical or generic."""

    label: Status


class UnitChoice(Choice):
    """A unit of time, and its distribution."""

    label: Unit


class TimeOfDayChoice(Choice):
    """A time of day, and its distribution."""

    label: TimeOfDay


class WeekdayChoice(Choice):
    """A weekday, and its distribution."""

    label: Weekday


class MonthChoice(Choice):
    """A month, and its distribution."""

    label: Month


class SeasonChoice(Choice):
    """A season, and its distribution."""

    label: Season


class TypicalTimeChoice(Choice):
    """A time of day, weekday, month or season, and one distribution over all of them."""

    label: TypicalTime


class When(Shape):
    """The earliest and latest start of an event in ISO 8601; null leaves that side open."""

    earliest: StrictStr | None
    latest: StrictStr | None
    because: Ids
    """The ids of the times, events and blocks behind the bounds, and "date" for the date of writing."""


class Marked(Shape):
    start: Count
    end: Count
    text: StrictStr
    """The result's text from start up to end."""


class Event(Marked):
    """Something that happens or holds. The fields from duration on say what is typical of such an event."""

    id: StrictStr
    phrase: StrictStr
    """A few words around the event, with its subject."""
    sentence: Count
    """An index into the sentences."""
    probability: Probability
    """That the word is an event; 1 for a given one."""
    rank: Count
    """The place in the timeline, from 1. Events that start together share one. 0 is not yet ranked."""
    status: StatusChoice
    times: Ids
    """The time expressions that the text ties to this event."""
    when: When
    stated_duration: StrictStr | None = None
    """How long the text says that it lasts, as a TIMEX3 value."""
    stated_frequency: StrictStr | None = None
    """How often the text says that it recurs, as a TIMEX3 value."""
    duration: UnitChoice | None = None
    frequency: UnitChoice | None = None
    """The time between two occurrences."""
    upper_bound: UnitChoice | None = None
    """The period that it falls within."""
    time_of_day: TimeOfDayChoice | None = None
    weekday: WeekdayChoice | None = None
    month: MonthChoice | None = None
    season: SeasonChoice | None = None
    typical_time: TypicalTimeChoice | None = None


class Offset(Shape):
    """How far a time lies from an event."""

    value: StrictStr
    """A signed ISO 8601 duration. An unknown number is X."""
    origin: Literal["event", "admission", "surgery", "birth", "start", "previous"]
    """What it counts from: "event" is named by the text, and "previous" is the story's last event."""
    start: Count | None = None
    """With end, the span of the words that name the event."""
    end: Count | None = None


class Time(Marked):
    """A time expression. Its type, value, mod, freq and quant follow TIMEX3."""

    id: StrictStr
    type: Literal["DATE", "TIME", "DURATION", "SET"]
    value: StrictStr
    """An unknown part is X."""
    mod: StrictStr | None = None
    freq: StrictStr | None = None
    quant: StrictStr | None = None
    reference: StrictStr | None = None
    """What the value was counted from: "date" for the date of writing, a block's id, or a time's id."""
    inferred: StrictBool = False
    """Whether its year or its day was guessed from the context."""
    offset: Offset | None = None


class Block(Shape):
    """A part of the text's structure. Blocks do not overlap."""

    id: StrictStr
    kind: StrictStr
    """paragraph, heading, list_item, table_row, log_line, entry, message, dateline, header or footnote."""
    start: Count
    end: Count
    page: Count | None = None
    """In a PDF or a printed text, the page on which it starts, from 1."""
    date: StrictStr | None = None
    """Its own date or the one that it inherits, as a prefix of ISO 8601 without a zone."""
    author: StrictStr | None = None
    dates_events: StrictBool = False
    """Whether the date is that of the block's events. Otherwise it is only what "yesterday" counts from."""
    level: Count | None = None
    """For a heading that is marked as one: 1 is the highest."""


class Relation(Shape):
    """How the start of the source event compares with that of the target, which comes later in the text."""

    source: StrictStr
    target: StrictStr
    label: Order
    probability: Probability
    containment: Literal["contains", "during"] | None = None
    """Where the source spans the target, or lies inside it."""
    overruled: Order | None = None
    """The model's own label, where the timeline replaced it."""


class RowOffset(Shape):
    """How long after another row a row starts."""

    origin: StrictStr = Field(alias="from")
    value: StrictStr
    """A signed ISO 8601 duration."""


class Conflict(Shape):
    """Another date that a row's mentions give."""

    date: Prefix
    events: Ids = ()
    because: Ids = ()


class Row(Shape):
    """One real-world event, however often the text mentions it."""

    id: StrictStr
    title: StrictStr
    events: Ids
    """Its mentions. The first is the one that the title quotes. A row that a user added may have none."""
    actor: StrictStr | None = None
    date: Prefix | None = None
    """The best single answer for its start, as fine as the text supports."""
    end: Prefix | None = None
    basis: Basis | None = None
    because: Ids = ()
    """The times, events and blocks that the date comes from, and "date" for the date of writing."""
    offset: RowOffset | None = None
    confidence: Probability = 0
    """That the date is right; 0 without one."""
    importance: Probability = 0
    key: StrictBool = False
    """Whether a reader would list it."""
    factuality: Factuality = "happened"
    conflicts: tuple[Conflict, ...] = ()
    note: StrictStr | None = None
    """A user's remark, from the corrections."""
    corrected: Ids = ()
    """What a user changed: fields' names, and "order", "merged", "split" or "added"."""


class Match(Marked):
    """One event of an answer."""

    event: StrictStr
    probability: Probability
    """That the event belongs to the answer."""
    source: StrictStr = "text"
    """Is "text" where the model read the event with the question, "timeline" where order leads to it."""
    when: When = When(earliest=None, latest=None, because=())


class Answer(Shape):
    """An answer and its evidence. No events, and no warning, means that the answer is "nothing"."""

    question: StrictStr
    kind: AnswerKind = "events"
    value: StrictBool | StrictStr | None = None
    """An ISO prefix for a date, a boolean for a yes or no, an ISO duration for a length."""
    text: StrictStr = ""
    """The answer in one plain sentence."""
    rows: Ids = ()
    """The chronology's rows that hold the events, in time order."""
    events: Ids
    matches: tuple[Match, ...]
    about: Ids = ()
    """The events that the question names."""
    warning: StrictStr | None = None
    """Why the question was not answered."""


class Notice(Shape):
    """Something that a reader of the result should know, and the ids that it concerns."""

    kind: StrictStr
    message: StrictStr
    about: Ids = ()


class Anchor(Shape):
    """The text puts an event's start at low or later, and before high; null leaves that side open.

    The numbers are seconds, and serve only to compare anchors on one axis. For dates, read the event's when.
    """

    event: StrictStr
    axis: StrictInt
    """0 is the calendar. Each run of clock times on an unknown day has an axis of its own."""
    low: Seconds | None
    high: Seconds | None
    low_because: Ids
    high_because: Ids


class Result(Shape):
    """One text, as whenabouts analysed it. Offsets are half-open code points; lists are in text order."""

    format: Annotated[StrictInt, Field(ge=1, le=FORMAT)]
    id: Any = None
    """As given."""
    text: StrictStr
    date: StrictStr | None = None
    """When the text was written, in ISO 8601."""
    blocks: tuple[Block, ...] = ()
    """Early results lack this key."""
    sentences: tuple[tuple[Count, Count], ...]
    """The start and end of each."""
    events: tuple[Event, ...]
    times: tuple[Time, ...]
    relations: tuple[Relation, ...]
    """One for each pair of events in the same or the next sentence."""
    chronology: tuple[Row, ...] = ()
    """In time order. Every event is in exactly one row. Early results lack this key."""
    answers: tuple[Answer, ...] = ()
    """One for each question, in their order. Early results lack this key."""
    warnings: tuple[Notice, ...]
    anchors: tuple[Anchor, ...] = ()
    """What the stated times say of each event's start. Early results lack this key."""


class _Untitled(GenerateJsonSchema):
    """A field's title would only repeat its name."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema(shape: type[Shape] = Result) -> dict[str, Any]:
    """The JSON Schema, draft 2020-12, of `Doc.to_dict()` or another shape."""
    return {"$schema": _Untitled.schema_dialect, **shape.model_json_schema(schema_generator=_Untitled)}


def main() -> None:
    print(json.dumps(json_schema(), indent=2))


if __name__ == "__main__":
    main()
