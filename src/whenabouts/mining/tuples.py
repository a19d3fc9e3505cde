"""A mined tuple, and the JSON Lines file that holds many."""

import json
from collections.abc import Iterator
from dataclasses import MISSING, dataclass, fields
from pathlib import Path

from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError, unknown
from whenabouts.scales import DIMENSIONS
from whenabouts.text.spans import Span

FORMAT = 1


@dataclass(frozen=True, slots=True)
class MinedTuple:
    """What one phrase says of one event. Spans are half-open offsets into `sentence`.

    A hierarchy tuple reads "`event` `connective` `other`"; no other has those two spans.
    """

    sentence: str
    event: Span
    dimension: str
    value: str
    original: str = ""
    phrase: str = ""
    source: str = ""
    id: str | int = ""
    connective: Span | None = None
    other: Span | None = None

    def __post_init__(self) -> None:
        for name in ("sentence", "dimension", "value", "original", "phrase", "source"):
            if not isinstance(getattr(self, name), str):
                raise DataError(f'"{name}" must be a string.')
        if type(self.id) not in (str, int):
            raise DataError('"id" must be a string or an integer.')
        if self.dimension not in DIMENSIONS:
            raise DataError(unknown("dimension", self.dimension, DIMENSIONS))
        if self.value not in DIMENSIONS[self.dimension]:
            raise DataError(unknown(f"{self.dimension} value", self.value, DIMENSIONS[self.dimension]))
        self._check_span("event")
        if self.dimension == "hierarchy":
            self._check_span("connective")
            self._check_span("other")
        elif self.connective is not None or self.other is not None:
            raise DataError('Only a hierarchy tuple has "connective" and "other".')

    def _check_span(self, name: str) -> None:
        span, length = getattr(self, name), len(self.sentence)
        is_pair = isinstance(span, tuple) and [type(offset) for offset in span] == [int, int]
        if not (is_pair and 0 <= span[0] < span[1] <= length):
            raise DataError(f'"{name}" must be [start, end] with 0 <= start < end <= {length}, not {span}.')

    def to_dict(self) -> dict[str, object]:
        """The tuple as one line of a tuples file holds it."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        present = {name: value for name, value in values.items() if value is not None}
        return {"format": FORMAT} | {k: list(v) if isinstance(v, tuple) else v for k, v in present.items()}


def from_dict(record: object) -> MinedTuple:
    """The inverse of `MinedTuple.to_dict`."""
    if not isinstance(record, dict):
        raise DataError("A tuple must be a JSON object.")
    version = record.pop("format", None)
    if type(version) is not int or version < 1:
        raise DataError(f'"format" must be {FORMAT}, not {version!r}.')
    if version > FORMAT:
        raise DataError(f"Format {version} is newer than this version reads ({FORMAT}): upgrade whenabouts.")
    names = [field.name for field in fields(MinedTuple)]
    for key in record:
        if key not in names:
            raise DataError(unknown("key", key, names))
    for field in fields(MinedTuple):
        if field.default is MISSING and field.name not in record:
            raise DataError(f'"{field.name}" is missing.')
    return MinedTuple(**{k: tuple(v) if isinstance(v, list) else v for k, v in record.items()})  # type: ignore[arg-type]


def read_tuples(path: str | Path) -> Iterator[MinedTuple]:
    """Stream the tuples of a (gzipped) JSON Lines file, or of a folder of shards in order of name.

    A bad line raises `DataError` with its number.
    """
    if Path(path).is_dir():
        if not (shards := sorted(Path(path).glob("part-*.jsonl"))):
            raise DataError(f"{path} is a folder without shards of tuples, such as part-00000000.jsonl.")
        for shard in shards:
            yield from read_tuples(shard)
        return
    for number, line in enumerate(read_lines(Path(path)), 1):
        if line.strip():
            try:
                yield from_dict(json.loads(line))
            except (ValueError, RecursionError) as error:
                raise DataError(f"{path}, line {number}: not JSON ({error}).") from None
            except DataError as error:
                raise DataError(f"{path}, line {number}: {error}") from None
