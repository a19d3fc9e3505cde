"""Analysing the inputs of a chronology, each once: a document that was read before comes from the cache."""

import copy
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from whenabouts.batch.dates import read_date
from whenabouts.batch.inputs import Inputs
from whenabouts.batch.records import Record
from whenabouts.batch.sources import file_digest
from whenabouts.batch.stored import ResultCache
from whenabouts.documents import Document, read
from whenabouts.encoder.folder import ModelFolder
from whenabouts.errors import InputError
from whenabouts.questions.answering import checked_questions
from whenabouts.questions.collection import answer_all
from whenabouts.questions.matcher import open_matcher
from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Answer, Doc, Notice
from whenabouts.timeline.collection.merging import merge
from whenabouts.timeline.corrections.applying import correct
from whenabouts.timeline.corrections.file import Given, read_corrections
from whenabouts.timex import parse_reference

if TYPE_CHECKING:
    from whenabouts.pipeline import Pipeline

#: The kind of warning for an input that was skipped.
UNREADABLE = "unreadable"


@dataclasses.dataclass
class Collector:
    """`load` is called only if a document has to be read. `date` serves documents that have none."""

    load: Callable[[], "Pipeline"]
    folder: Callable[[], ModelFolder]
    day_first: bool | None = None
    date: str | None = None
    cache: bool = True
    progress: bool = False
    #: Where `load` runs the model. Another device's results can differ, so they are cached apart.
    device: str = "cpu"
    skipped: list[Notice] = dataclasses.field(default_factory=list)

    def chronology(self, inputs: Inputs, corrections: Given | None = None) -> Chronology:
        checked = None if corrections is None else read_corrections(corrections)
        merged = self._merged(self.documents(inputs))
        return merged if checked is None else correct(merged, checked)

    def answers(
        self, inputs: Inputs, questions: Sequence[str], corrections: Given | None = None
    ) -> tuple[Chronology, tuple[Answer, ...]]:
        asked, checked = (
            checked_questions(questions),
            None if corrections is None else read_corrections(corrections),
        )
        docs = list(self.documents(inputs))
        merged = self._merged(docs)
        merged = merged if checked is None else correct(merged, checked)
        matcher, results = open_matcher(self.folder().path), [doc for _, doc in docs]
        return merged, answer_all(merged, asked, matcher, docs=results, day_first=self.day_first)

    def _merged(self, documents: Iterable[tuple[str, Doc]]) -> Chronology:
        merged = merge(documents)
        if self.skipped and not merged.sources:
            more = len(self.skipped) - 5
            causes = " ".join(notice.message for notice in self.skipped[:5]) + f" And {more:,} more." * (
                more > 0
            )
            raise InputError(f"No input could be read. {causes}")
        return dataclasses.replace(merged, warnings=(*self.skipped, *merged.warnings))

    def documents(self, inputs: Inputs) -> Iterator[tuple[str, Doc]]:
        """Each document's name and result. One that cannot be read is noted in `skipped`."""
        parse_reference(self.date)
        listed = inputs.listed()
        with tqdm(unit="document", leave=False, disable=None if self.progress else True) as bar:
            if not bar.disable:
                bar.reset(sum(inputs.count(given) for _, given in listed))
            for name, content in (item for each in listed for item in inputs.items(*each)):
                name = name.encode(errors="replace").decode()  # A file's name need not be Unicode.
                try:
                    doc = self._result(name, content)
                except InputError as error:
                    cause = str(error).encode(errors="replace").decode()
                    self.skipped.append(Notice(kind=UNREADABLE, message=f"{name} was skipped. {cause}"))
                else:
                    yield name, doc
                bar.update()

    def _result(self, name: str, content: Path | Record | Doc | InputError) -> Doc:
        if isinstance(content, InputError):
            raise content
        if isinstance(content, Doc):
            return content
        key = self._key(content) if self.cache else None
        if key and (doc := self._cache.get(key)):
            return doc
        if isinstance(content, Path):
            text, written, events = read(content, name=name), None, None
        else:
            text, events = content.document or content.text, content.events
            written = read_date(content.date, self.day_first)
        own = text.date if isinstance(text, Document) else None
        doc = self._nlp(text, date=written or (None if own else self.date), events=events)
        if key:
            self._cache.put(key, doc)
        return doc

    def _key(self, content: Path | Record) -> Any:
        if isinstance(content, Record):
            is_listed = isinstance(
                content.events, list | tuple | None
            )  # An iterator's repr does not tell it.
            return is_listed and repr((content.document or content.text, content.date, content.events))
        try:
            return content.suffix.lower(), file_digest(content)
        except OSError:
            return None  # Reading it gives the message.

    @cached_property
    def _nlp(self) -> "Pipeline":
        nlp = copy.copy(self.load())
        nlp.typical = False  # A chronology has no use for it.
        return nlp

    @cached_property
    def _cache(self) -> ResultCache:
        return ResultCache(
            [self.folder().config.model_dump(mode="json"), self.day_first, self.date, self.device]
        )
