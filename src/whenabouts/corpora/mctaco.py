"""MC-TACO (Zhou et al. 2019): questions on temporal common sense, each with candidate answers to judge."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.corpora import chronologies
from whenabouts.corpora.location import remedy, require
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError

#: The three of the five categories that SLEER reports.
ATTRIBUTES = ("Event Duration", "Frequency", "Typical Time")
#: The project's model-labelled questions of the same kind. Their GUIDELINE.md has the format.
PLAUSIBLE = chronologies.LABELS.with_name("plausible")
_FILES = {"dev": "mctaco/dev_3783.tsv", "test": "mctaco/test_9442.tsv"}


@dataclass(frozen=True)
class Candidate:
    sentence: str
    question: str
    answer: str
    plausible: bool
    category: str


def read_candidates(data: Path, split: str) -> list[Candidate]:
    """The rows of "test", or of "dev", which is the only training data."""
    path, candidates = require(data, _FILES[split]), []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            cells = line.rstrip("\r\n").split("\t")
            if len(cells) != 5 or cells[3] not in ("yes", "no"):
                raise DataError(
                    f"{path}, line {number}: expected a sentence, a question, an answer, yes or no, "
                    "and a category, with tabs between them."
                )
            candidates.append(Candidate(cells[0], cells[1], cells[2], cells[3] == "yes", cells[4]))
    if not candidates:
        raise DataError(f"{path} is empty. {remedy(data, _FILES[split])}")
    return candidates


def read_plausible() -> Iterator[Candidate]:
    """The model-labelled candidates. They have no category."""
    for path in sorted(PLAUSIBLE.glob("*.txt")):
        sentence = ""
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            cells = [cell.strip() for cell in line.split("|")]
            sentence = cells[0] or sentence
            if len(cells) != 4 or not all([sentence, *cells[1:]]):
                raise DataError(
                    f"{path}, line {number}: expected a sentence, a question, plausible answers and "
                    "implausible ones, with | between them."
                )
            for cell, plausible in ((cells[2], True), (cells[3], False)):
                for answer in map(str.strip, cell.split(";")):
                    if answer not in ("", "-"):
                        yield Candidate(sentence, cells[1], answer, plausible, "")


def questions(candidates: Iterable[Candidate]) -> list[list[int]]:
    """The indices of each question's candidates."""
    groups: dict[tuple[str, str], list[int]] = {}
    for index, candidate in enumerate(candidates):
        groups.setdefault((candidate.sentence, candidate.question), []).append(index)
    return list(groups.values())
