"""Rebuilding a result from its JSON, and refusing JSON that is not one."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from whenabouts.errors import InputError, describe
from whenabouts.results import chronology_schema, schema
from whenabouts.results.chains import Anchor
from whenabouts.results.chronology import Chronology, CitedConflict, CitedRow, Passage, Source
from whenabouts.results.doc import (
    FORMAT,
    Answer,
    Block,
    Choice,
    Doc,
    Event,
    Match,
    Notice,
    Offset,
    Relation,
    Time,
    When,
)
from whenabouts.results.rows import Conflict, Row, RowOffset

_VALUES: Mapping[type, type] = {
    schema.Result: Doc,
    schema.Event: Event,
    schema.When: When,
    schema.Time: Time,
    schema.Offset: Offset,
    schema.Block: Block,
    schema.Relation: Relation,
    schema.Row: Row,
    schema.RowOffset: RowOffset,
    schema.Conflict: Conflict,
    schema.Answer: Answer,
    schema.Match: Match,
    schema.Notice: Notice,
    schema.Anchor: Anchor,
    chronology_schema.Chronology: Chronology,
    chronology_schema.Source: Source,
    chronology_schema.Passage: Passage,
    chronology_schema.CitedRow: CitedRow,
    chronology_schema.CitedConflict: CitedConflict,
    **dict.fromkeys(schema.Choice.__subclasses__(), Choice),
}
_PROBLEMS_SHOWN = 5


def read_result(result: Mapping[str, Any]) -> Doc:
    """The `Doc` that `to_dict` made `result` from. Keys that this release does not know are left out."""
    doc: Doc = read_shape(schema.Result, result)
    _check_spans(doc)
    _check_ids(doc)
    return doc


def read_shape(shape: type[BaseModel], result: Mapping[str, Any]) -> Any:
    """The frozen value that JSON of this shape stands for."""
    _check_format(result)
    try:
        return _value(shape.model_validate(dict(result)))
    except ValidationError as error:
        more = error.error_count() - _PROBLEMS_SHOWN
        raise malformed(
            describe(error.errors()[:_PROBLEMS_SHOWN]) + f" There are {more} more problems." * (more > 0)
        ) from error


def malformed(problem: str) -> InputError:
    return InputError(f"This is not a valid whenabouts result. {problem}")


def _check_format(result: object) -> None:
    if not isinstance(result, Mapping):
        advice = " Parse JSON text with json.loads first." if isinstance(result, str | bytes) else ""
        raise InputError(f"A result is a JSON object, not {type(result).__name__}.{advice}")
    if "format" not in result:
        raise malformed('It has no "format", which every result carries.')
    version = result["format"]
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"This result has format {version}, and this release reads up to {FORMAT}. Upgrade whenabouts."
        )
    if "error" in result and "text" not in result:
        raise InputError(f"This is the report of a record that failed, not a result: {result['error']}")


def _value(shape: Any) -> Any:
    """The frozen value for a checked piece of JSON."""
    if isinstance(shape, tuple):
        return tuple(map(_value, shape))
    if not isinstance(shape, BaseModel):
        return shape
    parts = {name: part if name == "id" else _value(part) for name, part in shape if name != "format"}
    if isinstance(shape, schema.Anchor):
        parts["low"] = -math.inf if shape.low is None else shape.low
        parts["high"] = math.inf if shape.high is None else shape.high
    return _VALUES[type(shape)](**parts)


def _check_spans(doc: Doc) -> None:
    def check(place: str, start: int, end: int) -> None:
        if not start < end <= len(doc.text):
            raise malformed(
                f"{place}: the span [{start}, {end}] is empty or outside the text, "
                f"which ends at {len(doc.text)}."
            )

    for at, span in enumerate(doc.sentences):
        check(f"sentences.{at}", *span)
    for at, block in enumerate(doc.blocks):
        check(f"blocks.{at}", block.start, block.end)
        if at and block.start < doc.blocks[at - 1].end:
            raise malformed(f"blocks.{at}: it starts before the end of the block before it.")
    groups: dict[str, Iterable[Event | Time | Match]] = {"events": doc.events, "times": doc.times}
    groups |= {f"answers.{at}.matches": answer.matches for at, answer in enumerate(doc.answers)}
    for name, group in groups.items():
        for at, marked in enumerate(group):
            check(f"{name}.{at}", marked.start, marked.end)
            if (found := doc.text[marked.start : marked.end]) != marked.text:
                raise malformed(f"{name}.{at}: the text has {found!r} at its span, not {marked.text!r}.")
    for at, time in enumerate(doc.times):
        if time.offset and (time.offset.start, time.offset.end) != (None, None):
            check(f"times.{at}.offset", time.offset.start or 0, time.offset.end or 0)
    for at, event in enumerate(doc.events):
        if doc.sentences and event.sentence >= len(doc.sentences):
            raise malformed(f"events.{at}: there is no sentence {event.sentence}.")


def _check_ids(doc: Doc) -> None:
    def check(place: str, names: Iterable[str], known: Collection[str], kind: str) -> None:
        for name in names:
            if name not in known:
                raise malformed(f"{place}: there is no {kind} {name!r}.")

    events, times = [event.id for event in doc.events], [time.id for time in doc.times]
    for name, count in Counter(events + times).most_common(1):
        if count > 1:
            raise malformed(f"{count} events or times have the id {name!r}.")
    event_ids, time_ids = set(events), set(times)
    evidence = event_ids | time_ids | {block.id for block in doc.blocks} | {"date"}
    for at, event in enumerate(doc.events):
        check(f"events.{at}.times", event.times, time_ids, "time")
        check(f"events.{at}.when.because", event.when.because, evidence, "time or event")
    for at, relation in enumerate(doc.relations):
        check(f"relations.{at}", (relation.source, relation.target), event_ids, "event")
    rows = {row.id for row in doc.chronology}
    for at, row in enumerate(doc.chronology):
        check(
            f"chronology.{at}.events",
            (*row.events, *(e for each in row.conflicts for e in each.events)),
            event_ids,
            "event",
        )
        check(
            f"chronology.{at}.because",
            (*row.because, *(t for each in row.conflicts for t in each.because)),
            evidence,
            "time or event",
        )
        check(f"chronology.{at}.offset", [row.offset.origin] if row.offset else [], rows, "row")
    if rows and sorted(name for row in doc.chronology for name in row.events) != sorted(events):
        raise malformed("chronology: every event must be in exactly one row.")
    for at, answer in enumerate(doc.answers):
        named = (*answer.events, *answer.about, *(match.event for match in answer.matches))
        check(f"answers.{at}", named, event_ids, "event")
        check(f"answers.{at}.rows", answer.rows, rows, "row")
    for at, anchor in enumerate(doc.anchors):
        check(f"anchors.{at}", [anchor.event], event_ids, "event")
        check(f"anchors.{at}", anchor.low_because + anchor.high_because, evidence, "time or event")
