"""Labelled chronologies: JSON Lines, one document a line. docs/chronology-labels.md has the format."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from whenabouts.corpora.location import require
from whenabouts.corpora.splits import is_held_out
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError, describe
from whenabouts.text.spans import Span
from whenabouts.timex.prefixes import extent

FORMAT = 1
_PACKAGE = Path(__file__).parents[1]
#: The project's own labels: inside the package once it is installed, and beside `src/` in a checkout.
LABELS = (_PACKAGE if (_PACKAGE / "labels").is_dir() else _PACKAGE.parents[1]) / "labels" / "chronology"

Aspect = Literal["key", "title", "date", "factuality", "coreference", "order"]
_Date = Annotated[str, AfterValidator(lambda date: extent(date) and date)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)


class GoldOffset(_Strict):
    origin: int = Field(alias="from")
    value: str


class GoldRow(_Strict):
    #: The first is the one that the title quotes.
    mentions: tuple[Span, ...] = Field(min_length=1)
    title: tuple[Span, ...] = ()
    actor: Span | None = None
    date: _Date | None = None
    end: _Date | None = None
    #: False where the labels do not say when it was. Otherwise no `date` means that the text gives none.
    date_known: bool = True
    basis: Literal["stated", "context", "computed", "corrected"] | None = None
    offset: GoldOffset | None = None
    factuality: Literal["happened", "claimed", "planned", "negated", "hypothetical"] = "happened"
    key: bool = True


class Argument(_Strict):
    """The words of a question that name an event, and that event's row if it has one."""

    start: int
    end: int
    row: int | None


class GoldQuestion(_Strict):
    question: str
    operation: str
    kind: Literal["events", "date", "yesno", "length"]
    arguments: tuple[Argument, ...] = ()
    value: bool | str | None = None
    rows: tuple[int, ...] = ()
    refused: bool = False


class Labelled(_Strict):
    """A document and its chronology. Rows are named by their index."""

    format: Literal[1] = 1
    id: str
    genre: str = "other"
    split: Literal["train", "dev", "test"] | None = None
    date: str | None = None
    text: str = ""
    #: In place of `text`: the first `length` characters of the record `id` in this file of the data folder.
    file: str | None = None
    source: str | None = None
    length: int | None = None
    sha256: str | None = None
    #: What the labels say. With "key" they are complete: an event in no row is one that a reader leaves out.
    covers: tuple[Aspect, ...] = get_args(Aspect)
    rows: tuple[GoldRow, ...]
    #: Chains of rows, each of which starts before the next.
    order: tuple[tuple[int, ...], ...] = ()
    questions: tuple[GoldQuestion, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> "Labelled":
        if bool(self.text) == bool(self.file and self.length):
            raise ValueError("give either text, or file and length")
        for row in self.rows:
            for start, end in (*row.mentions, *row.title, *filter(None, [row.actor])):
                if not 0 <= start < end <= (self.length or len(self.text)):
                    raise ValueError(f"the span [{start}, {end}] is empty or outside the text")
        origins = [row.offset.origin for row in self.rows if row.offset]
        for index in (*origins, *(index for chain in self.order for index in chain)):
            if not 0 <= index < len(self.rows):
                raise ValueError(f"there is no row {index}")
        return self

    def is_for_tuning(self, share: float) -> bool:
        """By its split. Of the documents without one, `share` are drawn."""
        return self.split == "dev" if self.split else is_held_out(self.id, share)

    @cached_property
    def settled(self) -> frozenset[tuple[int, int]]:
        """The pairs of rows of which the first starts earlier: by the chains, the dates, and transitivity."""
        later: list[set[int]] = [set() for _ in self.rows]
        for chain in self.order:
            for place, index in enumerate(chain):
                later[index].update(chain[place + 1 :])
        dated = [(index, extent(row.date)) for index, row in enumerate(self.rows) if row.date]
        for index, own in dated:
            later[index].update(other for other, theirs in dated if own.end <= theirs.start)
        for middle, beyond in enumerate(later):
            for reached in later:
                if middle in reached:
                    reached |= beyond
        return frozenset((a, b) for a, reached in enumerate(later) for b in reached if a not in later[b])


def read_chronologies(path: Path, data: Path) -> list[Labelled]:
    """The documents of a file, or of every file in a folder, each with its text."""
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    return _with_texts([document for file in files for document in _read(file)], data)


def read_for_training(path: Path, data: Path) -> list[Labelled]:
    """Those documents, but for a test split."""
    return [each for each in read_chronologies(path, data) if each.split != "test"]


def read_split(data: Path, split: str, labelling: str = "first") -> list[Labelled]:
    """One split of the project's own labels. Some documents have a "second", independent labelling."""
    return [each for each in read_chronologies(LABELS / labelling, data) if each.split == split]


def _read(path: Path) -> Iterator[Labelled]:
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip():
                yield Labelled.model_validate_json(line)
        except ValidationError as error:
            raise DataError(f"{path}, line {number}: {describe(error.errors())}") from error


def _with_texts(documents: Sequence[Labelled], data: Path) -> list[Labelled]:
    wanted = defaultdict(set)
    for document in documents:
        if document.file:
            wanted[document.file].add(document.id)
    records: dict[str, Any] = {
        record["id"]: record
        for file, ids in wanted.items()
        for record in map(json.loads, read_lines(require(data, file)))
        if record["id"] in ids
    }
    filled = []
    for document in documents:
        text = document.text or records.get(document.id, {}).get("text", "")[: document.length]
        if document.sha256 not in (None, hashlib.sha256(text.encode()).hexdigest()) or not text:
            raise DataError(f"{data / (document.file or '')} lacks the text that {document.id} labels.")
        filled.append(document.model_copy(update={"text": text}))
    return filled
