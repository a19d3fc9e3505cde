"""The project's model-labelled answers to TORQUE's unanswered questions. Their GUIDELINE.md has the format."""

import re
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from whenabouts.corpora import chronologies
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.text.spans import Span

ANSWERS = chronologies.LABELS.with_name("torque")
#: The probability of a word that the labeller marked as doubtful.
DOUBTFUL = 0.5

_WORD = re.compile(r"(\d+)-(\d+)(\??)")
_LINE = re.compile(rf"([0-9a-f]{{8}})\t([0-9a-f]{{8}})\t(-|{_WORD.pattern}(?: {_WORD.pattern})*)")

Key = tuple[str, str]


def key_of(passage: str, question: str) -> Key:
    """Labels hold no text, so checksums stand for it."""
    return f"{zlib.crc32(passage.encode()):08x}", f"{zlib.crc32(question.encode()):08x}"


def read_answers(folder: Path = ANSWERS) -> dict[Key, dict[Span, float]]:
    """The probability of each word of each answer."""
    answers = {}
    for path in sorted(folder.glob("*.tsv")):
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            if not (cells := _LINE.fullmatch(line.strip())):
                raise DataError(
                    f"{path}:{number}: write two checksums and the spans, with tabs between them."
                )
            answers[cells[1], cells[2]] = {
                (int(start), int(end)): DOUBTFUL if doubt else 1.0
                for start, end, doubt in _WORD.findall(cells[3])
            }
    return answers


def as_lines(answers: Mapping[Key, Mapping[Span, float]]) -> Iterable[str]:
    for key, words in answers.items():
        spans = (f"{start}-{end}{'?' * (chance < 1)}" for (start, end), chance in sorted(words.items()))
        yield "\t".join([*key, " ".join(spans) or "-"]) + "\n"
