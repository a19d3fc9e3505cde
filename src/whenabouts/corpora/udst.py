"""UDS-T (Vashishtha et al. 2019): duration and timing of predicates in the English Web Treebank."""

import csv
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.corpora.annotated import Annotated, in_text_order
from whenabouts.corpora.detokenize import detokenize
from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_lines
from whenabouts.scales import UNITS
from whenabouts.text.spans import Span

_TABLE = "UDS_T_v1.0/time_eng_ud_v1.2_2015_10_30.tsv"
# Confidence runs from 0 to 4, and the sliders from 0 to 100.
_CONFIDENT = 3
_CLEAR_GAP = 10


@dataclass(frozen=True)
class Predicate:
    """One person's judgement of one predicate."""

    sentence_number: int
    sentence: str
    span: Span
    #: A unit of `scales.UNITS`; "instantaneous" counts as a second and "forever" as a century.
    duration: str
    duration_confidence: float
    begin: int
    end: int


@dataclass(frozen=True)
class Judgement:
    document: str
    first: Predicate
    second: Predicate
    confidence: float


def read_judgements(data: Path, split: str) -> Iterator[Judgement]:
    """The rows of "train", "dev" or "test", less the 1% or so that do not align with the text."""
    name = f"udst/en-ud-{split}.conllu"
    sentences = list(_sentences(require(data, f"{name}.gz" if (data / f"{name}.gz").exists() else name)))
    with zipfile.ZipFile(require(data, "udst/UDS_T_v1.0.zip")) as archive, archive.open(_TABLE) as table:
        for row in csv.DictReader(io.TextIOWrapper(table, encoding="utf-8"), delimiter="\t"):
            if row["Split"] == split:
                first, second = _predicate(row, 1, sentences), _predicate(row, 2, sentences)
                if first and second:
                    confidence = float(row["Relation.Confidence"] or 0)
                    yield Judgement(f"udst-{split}-{row['Document.ID']}", first, second, confidence)


def read_training(data: Path) -> list[Annotated]:
    """The training documents, with the order and containment that people were confident of."""
    documents = defaultdict(list)
    for judgement in read_judgements(data, "train"):
        documents[judgement.document].append(judgement)
    return [_annotate(name, judgements) for name, judgements in sorted(documents.items())]


def _annotate(document: str, judgements: list[Judgement]) -> Annotated:
    sentences = {p.sentence_number: p.sentence for j in judgements for p in (j.first, j.second)}
    text, offsets = "", {}
    for number in sorted(sentences):
        offsets[number] = len(text)
        text += sentences[number] + "\n\n"

    def place(predicate: Predicate) -> Span:
        offset = offsets[predicate.sentence_number]
        return offset + predicate.span[0], offset + predicate.span[1]

    directions, containments = [], []
    for judgement in judgements:
        first, second = judgement.first, judgement.second
        if judgement.confidence >= _CONFIDENT:
            if abs(first.begin - second.begin) >= _CLEAR_GAP:
                directions.append(
                    (place(first), place(second), "before" if first.begin < second.begin else "after")
                )
            nesting = "contains" if _spans(first, second) else "during" if _spans(second, first) else "none"
            containments.append((place(first), place(second), nesting))
    return Annotated(
        document=document,
        text=text,
        directions=in_text_order(directions),
        containments=in_text_order(containments),
    )


def _spans(outer: Predicate, inner: Predicate) -> bool:
    longer = (outer.end - outer.begin) - (inner.end - inner.begin) >= _CLEAR_GAP
    return longer and outer.begin <= inner.begin and inner.end <= outer.end


def _predicate(row: dict[str, str], side: int, sentences: list[tuple[str, list[Span]]]) -> Predicate | None:
    number, token = int(row[f"Sentence{side}.ID"].split()[1]), int(row[f"Pred{side}.Token"])
    if number > len(sentences) or token >= len(sentences[number - 1][1]):
        return None
    text, spans = sentences[number - 1]
    start, end = spans[token]
    if text[start:end] not in row[f"Pred{side}.Text"] and text[start:end].lower() != row[f"Pred{side}.Lemma"]:
        return None
    return Predicate(
        sentence_number=number,
        sentence=text,
        span=(start, end),
        duration=UNITS[min(max(int(row[f"Pred{side}.Duration"]) - 1, 0), len(UNITS) - 1)],
        duration_confidence=float(row[f"Pred{side}.Duration.Confidence"] or 0),
        begin=int(row[f"Pred{side}.Beg"]),
        end=int(row[f"Pred{side}.End"]),
    )


def _sentences(path: Path) -> Iterator[tuple[str, list[Span]]]:
    words: list[str] = []
    for line in read_lines(path):
        cells = line.split("\t")
        if cells[0].isdigit():
            words.append(cells[1])
        elif words and not line.strip():
            yield detokenize(words)
            words = []
    if words:
        yield detokenize(words)
