"""The project's model-labelled events with their typical values. Their GUIDELINE.md has the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.corpora import chronologies
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError, unknown
from whenabouts.scales import TYPICAL_TIMES, UNITS
from whenabouts.text.spans import Span

TRAINING = chronologies.LABELS.with_name("typical")
#: Whole batches, since the events of one batch were written together and resemble each other.
HELD_OUT = TRAINING / "held-out"

_COLUMNS = {"duration": UNITS, "frequency": UNITS, "typical_time": TYPICAL_TIMES}
_HEADER = ["text", *_COLUMNS]
_MARKED = re.compile(r"[^*]*\*(\w+(?:-\w+)*)[^*]*")
_NONE = "-"


@dataclass(frozen=True)
class TypicalEvent:
    text: str
    span: Span
    #: The labels of each dimension in which the event has a typical value. Several are equally typical.
    values: dict[str, tuple[str, ...]]


def read_events(folder: Path) -> Iterator[TypicalEvent]:
    """The events of every TSV file in `folder`."""
    paths = sorted(folder.glob("*.tsv"))
    if not paths:
        raise DataError(f"{folder} has no .tsv files of typical values.")
    for path in paths:
        for number, line in enumerate(read_lines(path), 1):
            cells = [cell.strip() for cell in line.split("\t")]
            if cells != _HEADER and any(cells):
                yield _event(cells, f"{path}:{number}")


def _event(cells: list[str], place: str) -> TypicalEvent:
    if len(cells) != len(_HEADER):
        raise DataError(f"{place}: write {', '.join(_HEADER)}, with tabs between them.")
    marked = _MARKED.fullmatch(cells[0])
    if not marked:
        raise DataError(f"{place}: put one * in the text, just before the event word.")
    values = {}
    for (dimension, known), cell in zip(_COLUMNS.items(), cells[1:], strict=True):
        if cell not in (_NONE, ""):
            values[dimension] = tuple(cell.split())
            for label in values[dimension]:
                if label not in known:
                    raise DataError(f"{place}: {unknown(dimension, label, known)}")
    if "duration" not in values:
        raise DataError(f"{place}: every event needs a duration.")
    return TypicalEvent(cells[0].replace("*", ""), (marked.start(1) - 1, marked.end(1) - 1), values)
