"""The TempEval-3 documents, with the labels that MATRES and TimeBank-Dense add to them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from whenabouts.corpora.annotated import Annotated, in_text_order
from whenabouts.corpora.location import remedy, require
from whenabouts.corpora.timeml import TimeMl, parse_timeml
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.scales import RELATIONS

_FOLDERS = {"timebank": "TimeBank", "aquaint": "AQUAINT", "platinum": "te3-platinum"}
# An event that includes another starts first.
_DENSE_DIRECTIONS = {"b": "before", "a": "after", "i": "before", "ii": "after"}
_DENSE_CONTAINMENTS = {"b": "none", "a": "none", "s": "none", "i": "contains", "ii": "during"}


def read_training(data: Path) -> list[Annotated]:
    """TimeBank and AQUAINT."""
    dense = rows_by_document(require(data, "tempeval3/TimebankDense.full.txt"), columns=4)
    documents = _read(data, "timebank") + _read(data, "aquaint")
    return [_with_dense(document, dense[document.annotated.document]) for document in documents]


def read_platinum(data: Path) -> list[Annotated]:
    """The test documents."""
    return [document.annotated for document in _read(data, "platinum")]


def platinum_names(data: Path) -> set[str]:
    return set(rows_by_document(require(data, "matres/platinum.txt"), columns=6))


def _read(data: Path, split: str) -> list[TimeMl]:
    labels = rows_by_document(require(data, f"matres/{split}.txt"), columns=6)
    folder = f"tempeval3/{_FOLDERS[split]}"
    # A folder with some of its documents would give a score that looks like any other.
    for name in labels:
        if not (data / folder / f"{name}.tml").exists():
            raise DataError(f"{data / folder / name}.tml is missing. {remedy(data, folder)}")
    documents = []
    for path in sorted(require(data, folder).glob("*.tml")):
        document = parse_timeml(path)
        links = []
        for _, _, first, second, label in labels[path.stem]:
            if label.lower() not in RELATIONS:
                raise DataError(f"matres/{split}.txt has the unknown label {label!r} in {path.stem}.")
            # MATRES numbers event instances. Four of its training rows name one that does not exist.
            if f"ei{first}" in document.spans and f"ei{second}" in document.spans:
                links.append((document.spans[f"ei{first}"], document.spans[f"ei{second}"], label.lower()))
        documents.append(
            replace(document, annotated=replace(document.annotated, relations=in_text_order(links)))
        )
    return documents


def _with_dense(document: TimeMl, rows: list[list[str]]) -> Annotated:
    annotated, spans = document.annotated, document.spans
    links = [
        (spans[first], spans[second], label)
        for first, second, label in rows
        if first[0] == second[0] == "e" and first in spans and second in spans
    ]
    inside = {
        (spans[event], spans[time])
        for first, second, label in rows
        for event, time, wanted in ((first, second, "ii"), (second, first, "i"))
        if (event[0], time[0]) == ("e", "t") and label in (wanted, "s") and event in spans and time in spans
    }

    def relabel(labels: dict[str, str]) -> dict:
        return in_text_order((a, b, labels[label]) for a, b, label in links if label in labels)

    return replace(
        annotated,
        directions={**annotated.directions, **relabel(_DENSE_DIRECTIONS)},
        containments={**annotated.containments, **relabel(_DENSE_CONTAINMENTS)},
        time_links=annotated.time_links | inside,
    )


def rows_by_document(path: Path, columns: int) -> defaultdict[str, list[list[str]]]:
    """The rows of a tab-separated file, grouped by their first column."""
    rows = defaultdict(list)
    for number, line in enumerate(read_lines(path), 1):
        if cells := line.split():
            if len(cells) != columns:
                raise DataError(f"{path}, line {number}: expected {columns} columns, found {len(cells)}.")
            rows[cells[0]].append(cells[1:])
    return rows
