"""The `._.whenabouts` attributes of spaCy's Doc, Span and Token.

All that they keep in `user_data` is strings, so `DocBin(store_user_data=True)`, `Doc.to_bytes` and
`nlp.pipe(n_process=...)` carry them. The frozen values are rebuilt from JSON when they are asked for.
"""

import datetime
import json
from collections.abc import Iterable
from functools import lru_cache

from spacy import tokens

from whenabouts.errors import InputError
from whenabouts.results.doc import Doc, Event, Time
from whenabouts.results.rows import Row
from whenabouts.timex import parse_reference

_RESULT, _DATE, _QUESTIONS = "whenabouts.result", "whenabouts.date", "whenabouts.questions"


def register_extensions() -> None:
    """Adding the component does this. Call it yourself to read stored docs without the component."""
    tokens.Doc.set_extension("whenabouts", getter=_result, force=True)
    tokens.Doc.set_extension("whenabouts_date", getter=_date, setter=_set_date, force=True)
    tokens.Doc.set_extension("whenabouts_questions", getter=_questions, setter=_set_questions, force=True)
    tokens.Span.set_extension("whenabouts", getter=_of_span, force=True)
    tokens.Token.set_extension("whenabouts", getter=_of_token, force=True)
    for kind in (tokens.Span, tokens.Token):
        kind.set_extension("whenabouts_row", getter=_row, force=True)


def store(doc: tokens.Doc, result: Doc) -> None:
    """Make `result` the value of `doc._.whenabouts`."""
    doc.user_data[_RESULT] = json.dumps(result.to_dict(), ensure_ascii=False, separators=(",", ":"))


class _Opened:
    """A result, with its events and times by id and by the characters that they cover."""

    def __init__(self, stored: str) -> None:
        self.result = Doc.from_dict(json.loads(stored))
        # Events come last, and so win where one lies inside a time.
        found: list[Event | Time] = [*self.result.times, *self.result.events]
        self.by_id = {item.id: item for item in found}
        self.rows = {event: row for row in self.result.chronology for event in row.events}
        # A row's span lies on the mention that its title quotes.
        self.by_id |= {row.id: self.by_id[row.events[0]] for row in self.rows.values()}
        self.by_span = {(item.start, item.end): item for item in found}
        self.by_offset = {offset: item for item in found for offset in range(item.start, item.end)}


# A loop over a doc's spans or tokens asks for the same result many times.
_open = lru_cache(maxsize=8)(_Opened)


def _opened(doc: tokens.Doc) -> _Opened | None:
    if _RESULT not in doc.user_data:
        return None
    opened = _open(doc.user_data[_RESULT])
    # `Span.as_doc(copy_user_data=True)` hands the whole text's result to a part of it.
    length = doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0
    return opened if length == len(opened.result.text) else None


def _result(doc: tokens.Doc) -> Doc | None:
    opened = _opened(doc)
    return opened.result if opened else None


def _of_span(span: tokens.Span) -> Event | Time | None:
    """The event or time that the span was made for, or else the one with exactly its characters."""
    if not (opened := _opened(span.doc)):
        return None
    named = opened.by_id.get(span.id_) if span.id else None
    if named and named.start < span.end_char and span.start_char < named.end:
        return named
    return opened.by_span.get((span.start_char, span.end_char))


def _of_token(token: tokens.Token) -> Event | Time | None:
    """The first event or time that shares a character with the token."""
    if not (opened := _opened(token.doc)):
        return None
    return next(filter(None, map(opened.by_offset.get, range(token.idx, token.idx + len(token)))), None)


def _row(part: tokens.Span | tokens.Token) -> Row | None:
    """The row of the chronology that the event there is a mention of."""
    opened, found = _opened(part.doc), part._.whenabouts
    return opened.rows.get(found.id) if opened and found else None


def _date(doc: tokens.Doc) -> str | None:
    return doc.user_data.get(_DATE)


def _set_date(doc: tokens.Doc, date: str | datetime.date | None) -> None:
    parse_reference(date)
    doc.user_data[_DATE] = date.isoformat() if isinstance(date, datetime.date) else date


def _questions(doc: tokens.Doc) -> tuple[str, ...] | None:
    listed = doc.user_data.get(_QUESTIONS)
    return None if listed is None else tuple(listed)


def _set_questions(doc: tokens.Doc, questions: Iterable[str] | None) -> None:
    listed = list(questions) if isinstance(questions, Iterable) and not isinstance(questions, str) else None
    if questions is not None and (listed is None or not all(isinstance(each, str) for each in listed)):
        raise InputError(f"whenabouts_questions must be a list of strings, not {questions!r}.")
    doc.user_data[_QUESTIONS] = listed
