"""Users' own labelled texts: JSON Lines in the shape of whenabouts' output."""

from pathlib import Path

from pydantic import BaseModel, ValidationError, model_validator

from whenabouts.corpora.annotated import CONVENTIONS, Annotated, in_text_order
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError, describe, unknown
from whenabouts.results.doc import FORMAT, Time
from whenabouts.scales import CONTAINMENTS, RELATIONS, STATUSES
from whenabouts.text.spans import Span


class _Marked(BaseModel):
    id: str | None = None
    start: int
    end: int
    text: str | None = None

    @property
    def span(self) -> Span:
        return self.start, self.end


class _Status(BaseModel):
    label: str


class _Event(_Marked):
    status: _Status | None = None
    times: list[str] = []


class _Time(_Marked):
    type: str = ""
    value: str = ""


class _Relation(BaseModel):
    source: str
    target: str
    label: str
    containment: str | None = None


class _Record(BaseModel):
    format: int = FORMAT
    id: object = None
    text: str
    events: list[_Event]
    times: list[_Time] = []
    relations: list[_Relation] = []

    @model_validator(mode="after")
    def _check(self) -> "_Record":
        if self.format > FORMAT:
            raise ValueError(f"format {self.format} is newer than this release reads; upgrade whenabouts")
        for marked in (*self.events, *self.times):
            found = self.text[marked.start : marked.end]
            if not 0 <= marked.start < marked.end <= len(self.text) or not found.strip():
                raise ValueError(f"the span {list(marked.span)} is empty or outside the text")
            if marked.text not in (None, found):
                raise ValueError(f"the span {list(marked.span)} holds {found!r}, not {marked.text!r}")
        events, times = ([m.id for m in group if m.id is not None] for group in (self.events, self.times))
        if len(set(events + times)) < len(events + times):
            raise ValueError("two events or times have the same id")
        for kind, names, choices in (
            ("status", [event.status.label for event in self.events if event.status], STATUSES),
            ("time id", [name for event in self.events for name in event.times], times),
            ("event id", [name for r in self.relations for name in (r.source, r.target)], events),
            ("relation", [r.label for r in self.relations], RELATIONS),
            ("containment", [r.containment for r in self.relations if r.containment], CONTAINMENTS),
        ):
            if wrong := set(names) - set(choices):
                raise ValueError(unknown(kind, min(wrong), choices))
        return self


def read_results(path: Path) -> list[Annotated]:
    """Each record must list all of its events; statuses, relations and times are optional."""
    documents = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                documents.append(_annotate(_Record.model_validate_json(line)))
            except ValidationError as error:
                raise DataError(f"{path}, line {number}: {describe(error.errors())}") from error
    return documents


def _annotate(record: _Record) -> Annotated:
    spans = {marked.id: marked.span for marked in (*record.events, *record.times)}
    return Annotated(
        document=record.text if record.id is None else str(record.id),
        text=record.text,
        events=tuple(sorted({event.span for event in record.events})),
        conventions=CONVENTIONS,
        statuses={event.span: frozenset([event.status.label]) for event in record.events if event.status},
        relations=in_text_order((spans[r.source], spans[r.target], r.label) for r in record.relations),
        containments=in_text_order(
            (spans[r.source], spans[r.target], r.containment or "none")
            for r in record.relations
            if "containment" in r.model_fields_set
        ),
        times=tuple(
            Time(
                id=t.id or "",
                start=t.start,
                end=t.end,
                text=record.text[t.start : t.end],
                type=t.type,
                value=t.value,
            )
            for t in record.times
        ),
        time_links=frozenset((event.span, spans[name]) for event in record.events for name in event.times),
    )
