"""The project's model-labelled answers to TORQUE's unanswered questions, and questions on other passages."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from whenabouts.corpora import chronologies
from whenabouts.corpora.standoff import articles, checksum, rows_in
from whenabouts.corpora.torque import Passage
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.text.spans import Span

ANSWERS = chronologies.LABELS.with_name("torque")
WRITTEN = ANSWERS / "written"
#: The raw corpus that the written questions are on.
CORPUS = "newswire"
#: The probability of a word that the labeller marked as doubtful.
DOUBTFUL = 0.5

_WORD = re.compile(r"(\d+)-(\d+)(\??)")
_LINE = re.compile(rf"([0-9a-f]{{8}})\t([0-9a-f]{{8}})\t(-|{_WORD.pattern}(?: {_WORD.pattern})*)")

Key = tuple[str, str]


def key_of(passage: str, question: str) -> Key:
    return checksum(passage), checksum(question)


def read_answers() -> dict[Key, dict[Span, float]]:
    """The probability of each word of each answer."""
    answers = {}
    for path in sorted(ANSWERS.glob("*.tsv")):
        for number, line in enumerate(read_lines(path), 1):
            if not line.strip():
                continue
            if not (cells := _LINE.fullmatch(line.strip())):
                raise DataError(
                    f"{path}:{number}: write two checksums and the spans, with tabs between them."
                )
            answers[cells[1], cells[2]] = _words(cells[3])
    return answers


def read_written(data: Path) -> tuple[list[Passage], dict[Key, dict[Span, float]]]:
    """Passages of newswire, whose questions count as unanswered by people, and the answers to those."""
    texts = dict(articles(data, CORPUS))
    passages = []
    answers: dict[Key, dict[Span, float]] = {}
    for place, row in rows_in(WRITTEN):
        try:
            text = texts.get(row["document"], "")[slice(*row["span"])]
            asked = {question: _words(answer) for question, answer in row["questions"].items()}
            if checksum(text) != row["crc32"]:
                raise DataError(f"The corpus {CORPUS} lacks the text that {place} labels.")
        except (KeyError, TypeError, AttributeError) as error:
            raise DataError(f"{place} is not a passage with its questions: {error!r}.") from error
        events = tuple(sorted({span for words in asked.values() for span in words}))
        passages.append(Passage(row["document"], text, events, (), (), tuple(asked)))
        answers |= {key_of(text, question): words for question, words in asked.items()}
    return passages, answers


def as_spans(words: Mapping[Span, float]) -> str:
    return " ".join(f"{a}-{b}{'?' * (chance < 1)}" for (a, b), chance in sorted(words.items())) or "-"


def as_lines(answers: Mapping[Key, Mapping[Span, float]]) -> Iterable[str]:
    return ("\t".join([*key, as_spans(words)]) + "\n" for key, words in answers.items())


def _words(spans: str) -> dict[Span, float]:
    return {(int(start), int(end)): DOUBTFUL if doubt else 1.0 for start, end, doubt in _WORD.findall(spans)}
