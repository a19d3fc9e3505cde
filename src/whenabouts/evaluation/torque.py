"""TORQUE, end to end, under the official scoring (Ning et al. 2020)."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from pathlib import Path

import numpy as np
from tqdm import tqdm

from whenabouts.corpora import torque
from whenabouts.corpora.splits import is_held_out
from whenabouts.corpora.torque_scoring import Item, Sheet, read_dev, read_test
from whenabouts.encoder.heads import FEATURES_HEAD
from whenabouts.errors import DataError
from whenabouts.evaluation.metrics import percentage
from whenabouts.evaluation.report import Score, score
from whenabouts.files import write_text
from whenabouts.pipeline import Pipeline
from whenabouts.questions.joint import answer_jointly
from whenabouts.questions.reader import TOWER
from whenabouts.text.spans import Span
from whenabouts.text.words import find_words, overlaps

MEASURES = ("F1", "EM", "C")
_PUBLISHED = {"F1": (72.2, 67.6), "EM": (44.5, 39.6), "C": (28.7, 24.3)}
_CONSISTENT = 0.8


def answer_scores(predicted: Set[int], answers: Iterable[Set[int]]) -> tuple[float, float]:
    """The best F1 against any one person's answer, and whether one is matched exactly. Both empty is 1."""
    best = max(
        2 * len(predicted & gold) / (len(predicted) + len(gold)) if predicted or gold else 1.0
        for gold in answers
    )
    return best, float(best == 1)


def sheet_counts(sheets: Sequence[Sheet], predicted: Sequence[Sequence[Set[int]]]) -> dict[str, np.ndarray]:
    """For each measure, [passages, 2]: the sum of the scores, and their number.

    C counts the contrast groups in which every question has an F1 of 0.8 or more.
    """
    rows = []
    for sheet, answers in zip(sheets, predicted, strict=True):
        unsure = sheet.unsure or [frozenset()] * len(answers)
        scores = [
            answer_scores(said - doubt, item.answers)
            for item, said, doubt in zip(sheet.items, answers, unsure, strict=True)
        ]
        groups = defaultdict(list)
        for item, (overlap, _) in zip(sheet.items, scores, strict=True):
            if item.group is not None:
                groups[item.group].append(overlap >= _CONSISTENT)
        totals = np.sum(scores, axis=0)
        rows.append(
            [
                (totals[0], len(scores)),
                (totals[1], len(scores)),
                (sum(map(all, groups.values())), len(groups)),
            ]
        )
    return dict(zip(MEASURES, np.array(rows).transpose(1, 0, 2), strict=True))


def predict(nlp: Pipeline, sheets: Sequence[Sheet]) -> list[list[set[int]]]:
    """Each question's answer, as tokens. A question that gets a warning is answered with nothing."""
    is_shared = FEATURES_HEAD in nlp.runtime.folder.tower(TOWER).heads
    predicted = []
    for sheet in tqdm(sheets, unit="text", leave=False, disable=None, delay=1):
        questions = [item.question for item in sheet.items]
        if is_shared:
            answers = nlp(sheet.text, questions=questions).answers
            spans = [[(match.start, match.end) for match in answer] for answer in answers]
        else:
            spans = answer_jointly(nlp.runtime, sheet.text, questions)
        predicted.append([_tokens(sheet.tokens, answer) for answer in spans])
    return predicted


def read_sheets(data: Path, held_out: bool) -> list[Sheet]:
    """The dev split, or the held-out training passages. Those have one answer each, and partial groups."""
    if not held_out:
        return read_dev(data)
    if sheets := [_sheet(passage) for passage in torque.read_answered(data) if is_held_out(passage.document)]:
        return sheets
    raise DataError("No passage of TORQUE's training file falls in the held-out part: the file is too small.")


def torque_scores(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Answers from raw text: no events are given."""
    sheets = read_sheets(data, held_out)
    counts = sheet_counts(sheets, predict(nlp, sheets))
    silent = sheet_counts(sheets, [[set() for _ in sheet.items] for sheet in sheets])
    return [
        score(
            f"TORQUE {measure}",
            percentage,
            counts[measure],
            ("always nothing", silent[measure]),
            published="" if held_out else "{}, RoBERTa-base; {}, BERT-base".format(*_PUBLISHED[measure]),
        )
        for measure in MEASURES
    ]


def write_predictions(nlp: Pipeline, data: Path, output: Path) -> int:
    """Answer the test split in the leaderboard's format, a 0 or 1 for each token. Returns their number."""
    sheets = read_test(data)
    labels = {
        item.name: [int(index in said) for index in range(len(sheet.tokens))]
        for sheet, answers in zip(sheets, predict(nlp, sheets), strict=True)
        for item, said in zip(sheet.items, answers, strict=True)
    }
    write_text(output, json.dumps(labels) + "\n")
    return len(labels)


def _tokens(tokens: Sequence[Span], spans: Iterable[Span]) -> set[int]:
    """The first token under each span."""
    under = ([index for index, token in enumerate(tokens) if overlaps(token, [span])] for span in spans)
    return {indices[0] for indices in under if indices}


def _sheet(passage: torque.Passage) -> Sheet:
    words = find_words(passage.text, (0, len(passage.text)))
    sizes = Counter(question.group for question in passage.questions)
    items = [
        Item(
            "",
            q.text,
            (frozenset(_tokens(words, q.answer - q.unsure)),),
            q.group if sizes[q.group] > 1 else None,
        )
        for q in passage.questions
    ]
    return Sheet(passage.text, words, items, [frozenset(_tokens(words, q.unsure)) for q in passage.questions])
