"""A result's lists as pandas data frames. Every text gives the same columns and types."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from whenabouts.errors import InputError, MissingExtraError, unknown
from whenabouts.results.doc import Answer, Choice, Doc, Event, Time
from whenabouts.results.rows import Row
from whenabouts.scales import BASES, FACTUALITIES, STATUSES, TYPICAL_FIELDS, TYPICAL_TIMES, UNITS

if TYPE_CHECKING:
    import pandas

_Row = Mapping[str, Any]

_CHOICES = {"status": STATUSES, **TYPICAL_FIELDS, "typical_time": TYPICAL_TIMES}
_SPAN = {"start": "int64", "end": "int64", "text": "string"}
#: Each table's columns and their types. A tuple is the labels of a category.
_COLUMNS: Mapping[str, Mapping[str, str | tuple[str, ...]]] = {
    "events": {
        "id": "string", **_SPAN, "phrase": "string", "sentence": "int64", "probability": "float64",
        "rank": "int64", "times": "object",
        # Bounds stay text: they mix days, minutes and zones, and may lie before the year 1.
        "earliest": "string", "latest": "string", "because": "object",
        "stated_duration": "string", "stated_frequency": "string",
        **{
            column: kind
            for name, labels in _CHOICES.items()
            for column, kind in ((name, labels), (f"{name}_probability", "float64"))
        },
    },
    "times": {
        "id": "string", **_SPAN,
        **dict.fromkeys(["type", "value", "mod", "freq", "quant", "reference"], "string"),
        "inferred": "bool", "offset": "string", "origin": "string",
    },
    "chronology": {
        "id": "string", "title": "string", "actor": "string", "date": "string", "end": "string",
        "basis": BASES, "confidence": "float64", "key": "bool", "importance": "float64",
        "factuality": FACTUALITIES, "offset_from": "string", "offset": "string",
        "events": "object", "because": "object", "conflicts": "object",
    },
    "relations": {
        "source": "string", "target": "string", "label": "string", "probability": "float64",
        "containment": "string", "overruled": "string",
    },
    "answers": {
        "question": "string", "event": "string", "start": "Int64", "end": "Int64", "text": "string",
        "probability": "float64", "source": "string", "earliest": "string", "latest": "string",
        "about": "object", "warning": "string", "kind": "string", "value": "object", "answer": "string",
    },
    "warnings": {"kind": "string", "message": "string", "about": "object"},
}  # fmt: skip


def to_frame(doc: Doc, table: str = "events") -> "pandas.DataFrame":
    """One of the result's lists. The first column, `doc`, is its id, so that frames can be concatenated."""
    if not isinstance(table, str) or table not in _COLUMNS:
        raise InputError(unknown("table", table, _COLUMNS))
    try:
        import pandas
    except ImportError as error:
        raise MissingExtraError("A data frame", "pandas") from error

    flatten = _FLATTEN.get(table, lambda item: [_fields(item)])
    rows = [row for item in getattr(doc, table) for row in flatten(item)]
    columns = {"doc": pandas.Series([doc.id] * len(rows), dtype="object")}
    for name, kind in _COLUMNS[table].items():
        dtype = pandas.CategoricalDtype(kind, ordered=kind == UNITS) if isinstance(kind, tuple) else kind
        columns[name] = pandas.Series([row.get(name) for row in rows], dtype=dtype)
    return pandas.DataFrame(columns)


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _time_rows(time: Time) -> Iterator[_Row]:
    offset = time.offset
    yield _fields(time) | {"offset": offset and offset.value, "origin": offset and offset.origin}


def _event_rows(event: Event) -> Iterator[_Row]:
    row = _fields(event) | _fields(event.when)
    for name in _CHOICES:
        if isinstance(choice := row[name], Choice):
            row |= {name: choice.label, f"{name}_probability": choice.probabilities.get(choice.label)}
    yield row


def _answer_rows(answer: Answer) -> Iterator[_Row]:
    """A row for each match. A question without any keeps one, so that it does not vanish."""
    for match in [_fields(match) | _fields(match.when) for match in answer.matches] or [{}]:
        yield _fields(answer) | {"answer": answer.text, "text": None} | match


def _chronology_rows(row: Row) -> Iterator[_Row]:
    yield _fields(row) | {
        "offset_from": row.offset and row.offset.origin,
        "offset": row.offset and row.offset.value,
        "conflicts": tuple(conflict.date for conflict in row.conflicts),
    }


_FLATTEN: Mapping[str, Callable[[Any], Iterable[_Row]]] = {
    "events": _event_rows,
    "times": _time_rows,
    "chronology": _chronology_rows,
    "answers": _answer_rows,
}
