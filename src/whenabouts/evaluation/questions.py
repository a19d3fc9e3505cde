"""Questions in readers' own words, against the answers that were written with the chronology's labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from whenabouts.corpora.chronologies import GoldQuestion, GoldRow, Labelled, read_split
from whenabouts.evaluation.metrics import percentage
from whenabouts.evaluation.report import Score, score
from whenabouts.pipeline import Pipeline
from whenabouts.questions.chronicle import Chronicle
from whenabouts.results.doc import Answer, Doc
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps
from whenabouts.timex.values import duration_seconds

KINDS = ("date", "yes or no", "length", "which came first", "list", "unanswerable")
OUTCOMES = ("right", "wrong", "refused")

_LENGTH_ERROR, _LIST_F1 = 0.2, 0.8


def kind_of(question: GoldQuestion) -> str:
    if question.refused:
        return "unanswerable"
    if question.operation in ("which_first", "which_last"):
        return "which came first"
    return {"yesno": "yes or no", "events": "list"}.get(question.kind, question.kind)


def outcome(labelled: Labelled, question: GoldQuestion, doc: Doc, answer: Answer) -> str:
    """A refusal is right where the labels refuse too."""
    if answer.warning or question.refused:
        return "wrong" if not answer.warning else "right" if question.refused else "refused"
    if answer.kind != question.kind:
        return "wrong"
    if question.kind == "date":
        is_right = str(answer.value).startswith(str(question.value))
    elif question.kind == "length":
        said, gold = (duration_seconds(str(value)) for value in (answer.value, question.value))
        is_right = said is not None and gold is not None and abs(said - gold) <= _LENGTH_ERROR * gold
    elif question.kind == "yesno":
        is_right = answer.value == question.value
    else:
        spans = {match.event: (match.start, match.end) for match in answer}
        listed = [[spans[event] for event in row.events if event in spans] for row in doc.chronology]
        gold_rows = [labelled.rows[row] for row in question.rows]
        is_right = _f1([each for each in listed if each], gold_rows) >= _LIST_F1
    return "right" if is_right else "wrong"


def _f1(listed: Sequence[Sequence[Span]], gold: Sequence[GoldRow]) -> float:
    """A row matches one labelled event at most, by a shared mention."""
    left = list(gold)
    for spans in listed:
        if hit := next((row for row in left if any(overlaps(span, row.mentions) for span in spans)), None):
            left.remove(hit)
    return 2 * (len(gold) - len(left)) / (len(listed) + len(gold)) if listed or gold else 1.0


def scored_questions(labelled: Labelled) -> list[GoldQuestion]:
    """What is typical has no labelled answer."""
    return [question for question in labelled.questions if question.operation != "typical"]


def rows_of_gold(labelled: Labelled, chronicle: Chronicle) -> list[list[int]]:
    """For each labelled event, the rows that share a mention with it. That of its first mention is first."""
    spans = [[(mention.start, mention.end) for mention in entry.mentions] for entry in chronicle.entries]
    return [
        list(
            dict.fromkeys(
                row for span in gold.mentions for row, own in enumerate(spans) if overlaps(span, own)
            )
        )
        for gold in labelled.rows
    ]


def tabulate(answered: Sequence[tuple[Labelled, Doc]]) -> list[Score]:
    """The scores of results that hold the answers to their documents' `scored_questions`."""
    counts = np.zeros((len(answered), len(KINDS), len(OUTCOMES)))
    for own, (labelled, doc) in zip(counts, answered, strict=True):
        for question, answer in zip(scored_questions(labelled), doc.answers, strict=True):
            own[KINDS.index(kind_of(question)), OUTCOMES.index(outcome(labelled, question, doc, answer))] += 1
    tables = {"all": counts.sum(axis=1), **dict(zip(KINDS, counts.transpose(1, 0, 2), strict=True))}
    return [
        score(f"{kind}: {name}", percentage, np.column_stack([table[:, at], totals])[totals > 0])
        for kind, table in tables.items()
        if (totals := table.sum(axis=1)).any()
        for at, name in enumerate(OUTCOMES[: 3 if kind == "all" else 2])
    ]


def question_scores(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Answers from raw text, for the test documents or the dev documents."""
    documents = read_split(data, "dev" if held_out else "test")
    return tabulate(
        [
            (each, nlp(each.text, date=each.date, questions=[q.question for q in scored_questions(each)]))
            for each in tqdm(documents, unit="text", leave=False, disable=None, delay=1)
        ]
    )
