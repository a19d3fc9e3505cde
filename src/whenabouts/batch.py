"""Analysing a stream of JSON Lines records."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NoReturn

from whenabouts.doc import FORMAT, Doc, Notice
from whenabouts.errors import InputError
from whenabouts.pipeline import Pipeline


def analyse_lines(
    nlp: Pipeline, lines: Iterable[str], *, date: str | None = None
) -> Iterator[dict[str, Any]]:
    """One result for each record, in order. A bad record gives one with `line` and `error`.

    `date` serves the records that have none.
    """
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        record: dict[str, Any] = {}
        try:
            record = _parse(line)
            yield _analyse(nlp, record, date).to_dict()
        except InputError as error:
            yield {"format": FORMAT, "id": record.get("id"), "line": number, "error": str(error)}


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


def _parse(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This line is not JSON: {error}. Write one object a line.") from error
    if not isinstance(record, dict):
        raise InputError('A record must be a JSON object, such as {"text": "..."}.')
    return record


def _analyse(nlp: Pipeline, record: dict[str, Any], date: str | None) -> Doc:
    if "text" not in record:
        raise InputError(f'The record has no "text"; its keys are: {", ".join(record) or "none"}.')
    doc = nlp(
        record["text"], date=record.get("date") or date, events=record.get("events"), id=record.get("id")
    )
    if record.get("questions"):
        notice = Notice(
            kind="questions", message="This release does not answer questions; they were left out."
        )
        return replace(doc, warnings=(*doc.warnings, notice))
    return doc
