"""Analysing texts with a loaded model."""

import datetime
import operator
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from whenabouts import limits, timex
from whenabouts.documents import Document
from whenabouts.documents.blocks import date_blocks
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import InputError, unknown
from whenabouts.events.narrative import Narrative, StateReader, WindowReader, read_narrative
from whenabouts.logic import Explanation, RuleSet, load_rules
from whenabouts.questions.answering import Answerer, Result, checked_questions, is_for_the_tower
from whenabouts.questions.collection import answer_all
from whenabouts.questions.focus import SHORT
from whenabouts.questions.matcher import Matcher, open_matcher
from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Answer, Block, Doc, Event, Notice
from whenabouts.text.language import seems_foreign
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.text.surrogates import refuse_surrogates
from whenabouts.timeline import arrange
from whenabouts.timeline.chronology.model import ChronologyModel, open_chronology
from whenabouts.timeline.chronology.vectors import Vectors
from whenabouts.timex.offsets import origin_words
from whenabouts.typical import commonsense

if TYPE_CHECKING:
    from whenabouts.batch.collecting import Collector
    from whenabouts.batch.inputs import Input, Inputs
    from whenabouts.timeline.corrections.file import Given

_RECORD_KEYS = ("text", "id", "date", "events", "questions")
_NOT_ENGLISH = Notice(
    kind="not_english",
    message="The text does not seem to be English. Only English is supported, so the result is unreliable.",
)


class Pipeline:
    """A loaded model. Make one with `whenabouts.load`, and call it on a text."""

    def __init__(self, runtime: Runtime, *, rules: str | Path, typical: bool, day_first: bool | None) -> None:
        self.runtime = runtime
        self.typical = typical and commonsense.TOWER in runtime.folder.config.towers
        self.day_first = day_first
        # A user's file is checked at once. The shipped rules, whose parser is slow to build, can wait.
        if self.typical or rules != "sleer":
            self.rules = load_rules(rules)
        self.document_model: ChronologyModel | None = open_chronology(runtime)
        self._last_asked: Result | None = None

    @cached_property
    def rules(self) -> RuleSet:
        """The rules that typical labels obey."""
        return load_rules("sleer")

    @cached_property
    def matcher(self) -> Matcher:
        """What reads a question, and links its words to the chronology's rows."""
        return open_matcher(self.runtime.folder.path)

    def __repr__(self) -> str:
        return f"<whenabouts model in {self.runtime.folder.path}>"

    def __call__(
        self,
        text: str | Document,
        *,
        date: str | datetime.date | None = None,
        events: Iterable[Span] | None = None,
        id: Any = None,
        questions: Iterable[str] | None = None,
    ) -> Doc:
        """Analyse one text, or a document that `whenabouts.read` gave.

        `date` is when it was written, as an ISO 8601 date or date-time. `events` are (start, end) spans to
        use in place of detection. `id` is copied to the result. `questions` are answered in `Doc.answers`.
        """
        doc = self._answer(text, date, events, id, [] if questions is None else questions)
        return commonsense.add_typical(self.runtime, self.rules, doc) if self.typical and doc.events else doc

    def ask(
        self,
        text: "str | Document | Doc | Chronology | Path | Sequence[Input]",
        question: str,
        *,
        date: str | datetime.date | None = None,
        events: Iterable[Span] | None = None,
    ) -> Answer:
        """Answer one question about a text, a result, a chronology, or a list of what `chronology` takes.

        A result is not read again, unless the question is one for the question tower.
        """
        if isinstance(text, Path | list | tuple) and events is None:
            collector, inputs = self._collecting(text, date)
            return collector.answers(inputs, [question])[1][0]
        if not isinstance(text, Doc | Chronology):
            return self._answer(cast(str, text), date, events, None, [question]).answers[0]
        if date is not None or events is not None:
            raise InputError("A result has its own date and events. To change them, ask about its text.")
        if isinstance(text, Chronology):
            return answer_all(text, [question], self.matcher, day_first=self.day_first)[0]
        doc, parse = text, self.matcher.parser(*checked_questions([question]))
        if is_for_the_tower(parse, len(doc.sentences)):
            parsed, spans = _parsed(doc.text), [(event.start, event.end) for event in doc.events]
            answerer = self._read(parsed, doc.text, doc.date, spans, None, [question])[1]
            assert answerer is not None
            return answerer.answers(self._result(doc))[0]
        # The index of the rows is kept for the next question.
        last = self._last_asked
        result = self._last_asked = last if last and last.doc is doc else self._result(doc)
        return result.compute(question, parse)

    def _result(self, doc: Doc) -> Result:
        return Result(doc, self.matcher, self.day_first, self._typical_duration)

    def _typical_duration(self, doc: Doc, event: Event) -> str | None:
        if commonsense.TOWER not in self.runtime.folder.config.towers:
            return None
        alone = commonsense.add_typical(self.runtime, self.rules, replace(doc, events=(event,), relations=()))
        return alone.events[0].duration.label if alone.events[0].duration else None

    def predict(
        self,
        text: str | Document,
        *,
        date: str | datetime.date | None = None,
        events: Iterable[Span] | None = None,
        id: Any = None,
    ) -> Doc:
        """The first step of a call: the model's own relations, not yet made consistent, and no ranks."""
        return self._read(_parsed(text), text, date, events, id, [])[0]

    def _answer(
        self,
        text: str | Document,
        date: str | datetime.date | None,
        events: Iterable[Span] | None,
        id: Any,
        questions: Iterable[str],
    ) -> Doc:
        asked, parsed = checked_questions(questions), _parsed(text)
        predicted, answerer, vectors = self._read(parsed, text, date, events, id, asked)
        doc = arrange(predicted, parsed)
        if self.document_model and vectors and doc.events:
            doc = self.document_model(doc, parsed, vectors)
        return replace(doc, answers=answerer.answers(self._result(doc))) if answerer else doc

    def _read(
        self,
        text: Text,
        source: str | Document,
        date: str | datetime.date | None,
        events: Iterable[Span] | None,
        id: Any,
        questions: list[str],
    ) -> tuple[Doc, Answerer | None, Vectors | None]:
        document = source if isinstance(source, Document) else Document(text=source)
        reference = timex.parse_reference(date)
        date, notices = document.reference_date(date.isoformat() if isinstance(date, datetime.date) else date)
        reference = reference or timex.parse_reference(date)
        blocks, doubts = date_blocks(
            text, document.blocks, reference.day if reference else None, self.day_first
        )
        given = None if events is None else _checked_spans(events, text.original)
        mentions = timex.find(text)
        answerer = Answerer(self.runtime, self.matcher, text, questions) if questions else None
        stated = [(mention.start, mention.end) for mention in mentions]
        vectors = self.document_model.vectors(text, stated) if self.document_model else None
        reader = answerer.reader if answerer else None
        on_window, chosen = reader.read if reader else None, set()
        if reader and reader.floor < 0 and given is None and len(text.sentences) <= SHORT:
            # The tower judges words that the detector doubts, and those that answer become events.
            self.narrate(text, mentions, on_window=on_window, floor=reader.floor)
            on_window, chosen = None, {span for found in reader.findings for span in found.chosen}
        narrative = self.narrate(
            text,
            mentions,
            given,
            on_window,
            vectors.read if vectors else None,
            also=chosen,
        )
        statuses = [narrative.governing.get(index) for index in range(len(mentions))]
        times, warnings = timex.resolve(
            text, mentions, reference, statuses, self.day_first, block_dates=_block_dates(blocks, date)
        )
        warnings = (*document.warnings, *notices, *doubts, *warnings)
        doc = Doc(
            id=id,
            text=text.original,
            date=date,
            blocks=blocks,
            sentences=text.sentences,
            events=tuple(narrative.events),
            times=times,
            relations=tuple(narrative.relations),
            warnings=(_NOT_ENGLISH, *warnings) if seems_foreign(text.original) else warnings,
        )
        return doc, answerer, vectors

    def narrate(
        self,
        text: Text,
        mentions: Sequence[timex.Mention],
        given: Sequence[Span] | None = None,
        on_window: WindowReader | None = None,
        on_states: StateReader | None = None,
        *,
        floor: float = 0.0,
        also: Collection[Span] = (),
    ) -> Narrative:
        """`read_narrative` with this model's detectors. Training reads through it too."""
        return read_narrative(
            self.runtime,
            text,
            [(mention.start, mention.end) for mention in mentions],
            given,
            on_window,
            on_states=on_states,
            likely=origin_words(text, mentions),
            second_look=self.document_model.detector if self.document_model else None,
            floor=floor,
            also=also,
        )

    def chronology(
        self,
        inputs: "Iterable[Input] | Input",
        *,
        date: str | datetime.date | None = None,
        corrections: "Given | None" = None,
        cache: bool = True,
        progress: bool = False,
    ) -> Chronology:
        """One chronology of many documents: files, folders, texts, records as for `pipe`, or results.

        `date` serves documents that have none. `corrections` is a file, or its parsed JSON. With `cache`,
        each document's result is kept on disk. An input that cannot be read is named among the warnings.
        """
        own = (Path(corrections),) if isinstance(corrections, str | Path) else ()
        collector, given = self._collecting(inputs, date)
        return replace(collector, cache=cache, progress=progress).chronology(
            replace(given, exclude=own), corrections
        )

    def _collecting(
        self, inputs: "Iterable[Input] | Input", date: str | datetime.date | None
    ) -> tuple["Collector", "Inputs"]:
        from whenabouts.batch.collecting import Collector
        from whenabouts.batch.inputs import Inputs

        written = date.isoformat() if isinstance(date, datetime.date) else date
        collector = Collector(
            lambda: self, lambda: self.runtime.folder, self.day_first, written, device=self.runtime.device
        )
        return collector, Inputs(inputs)

    def explain(self, doc: Doc) -> dict[str, list[Explanation]]:
        """For each event's id, the rules that bear on it, with their truth under its distributions."""
        return commonsense.explain(self.rules, doc)

    def pipe(self, texts: Iterable[str | Document | Mapping[str, Any]]) -> Iterator[Doc]:
        """Analyse many texts, lazily and in order. An item is a text, or a mapping of a call's arguments."""
        if isinstance(texts, str | Document | Mapping):
            raise InputError("pipe takes many texts. For one, call the model itself: nlp(text).")
        return map(self._analyse, texts)

    def _analyse(self, item: str | Document | Mapping[str, Any]) -> Doc:
        if not isinstance(item, Mapping):
            return self(item)
        for key in item:
            if key not in _RECORD_KEYS:
                raise InputError(unknown("key", key, _RECORD_KEYS))
        if "text" not in item:
            raise InputError('The record has no "text".')
        return self(**item)


def _block_dates(blocks: Sequence[Block], date: str | None) -> list[timex.BlockDate]:
    """Each run of blocks that share a day or a time, unless it only repeats the document's date."""
    found = []
    for (own, dates_events, _), run in groupby(
        blocks, lambda block: (block.date, block.dates_events, block.author)
    ):
        if own and len(own) >= len("YYYY-MM-DD") and (dates_events or not (date or "").startswith(own)):
            first, *rest = run
            reference = timex.Reference(datetime.datetime.fromisoformat(own), has_clock="T" in own)
            found.append(timex.BlockDate(first.start, (rest or [first])[-1].end, first.id, reference))
    return found


def _parsed(text: object) -> Text:
    text = text.text if isinstance(text, Document) else text
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, not {type(text).__name__}.")
    limits.check_length(text)
    refuse_surrogates(text, "The text")
    return Text(text)


def _checked_spans(events: Iterable[Span], text: str) -> list[Span]:
    """The spans in text order, each once. An event of an earlier result may stand for its span."""
    spans = set()
    if isinstance(events, str | Mapping) or not isinstance(events, Iterable):
        raise InputError(f"events must be a list of [start, end] spans, not {events!r}.")
    for event in events:
        try:
            start, end = map(
                operator.index, (event["start"], event["end"]) if isinstance(event, Mapping) else event
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"An event must be [start, end], two whole numbers, not {event!r}.") from error
        if not 0 <= start < end <= len(text):
            raise InputError(
                f"The event span [{start}, {end}] is empty or outside the text, which ends at {len(text)}."
            )
        if text[start:end].isspace():
            raise InputError(f"The event span [{start}, {end}] holds no visible text.")
        spans.add((start, end))
    return sorted(spans)
