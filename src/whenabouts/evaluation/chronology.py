"""The benchmark of the chronology, on the project's model-labelled documents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from whenabouts.corpora.chronologies import Labelled, read_split
from whenabouts.evaluation.chronology_scores import MEASURES, Scored, count, rows_of, rows_of_labels
from whenabouts.evaluation.report import Score, score
from whenabouts.pipeline import Pipeline
from whenabouts.results.doc import Doc
from whenabouts.timeline import arrange
from whenabouts.timeline.relations import unreconciled
from whenabouts.timex.prefixes import coarsened

_BY_GENRE = ("row F1", "recall of key rows", "dates right", "dates wrong", "order", "merge F1")

_Counts = Mapping[str, np.ndarray]


def chronology(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    documents = read_split(data, "dev" if held_out else "test")
    docs = (nlp(each.text, date=each.date) for each in tqdm(documents, unit="document", disable=None))
    return scores_of(documents, docs, read_split(data, "dev" if held_out else "test", "second"))


def scores_of(documents: Sequence[Labelled], docs: Iterable[Doc], second: Sequence[Labelled]) -> list[Score]:
    """Over all documents and by genre, beside plain rules, and beside a `second` labelling's agreement."""
    counts = [
        (count(labels, rows_of(doc)), count(labels, by_plain_rules(doc)))
        for labels, doc in zip(documents, docs, strict=True)
    ]
    scores = [_score(name, name, counts) for name in MEASURES]
    first = {each.id: each for each in documents}
    if agreed := [count(first[each.id], rows_of_labels(each)) for each in second]:
        for at, (name, metric) in enumerate(MEASURES.items()):
            if (total := np.sum([each[name] for each in agreed], axis=0))[-1]:
                scores[at] = replace(
                    scores[at], published=f"{metric(total):.1f}, the ceiling: a second labelling"
                )
    for genre in sorted({each.genre for each in documents}):
        own = [both for labels, both in zip(documents, counts, strict=True) if labels.genre == genre]
        scores += [_score(f"{genre}: {name}", name, own) for name in _BY_GENRE]
    return scores


def _score(title: str, name: str, counts: Sequence[tuple[_Counts, _Counts]]) -> Score:
    ours, rules = ([both[side][name] for both in counts] for side in (0, 1))
    return score(title, MEASURES[name], ours, ("plain rules", rules))


def by_plain_rules(doc: Doc) -> list[Scored]:
    """A row for each event but the reporting verbs, where an undated one carries the last date told."""
    relations = tuple(map(unreconciled, doc.relations))
    rows = rows_of(arrange(replace(doc, relations=relations, chronology=())))
    last = None
    for at in sorted(range(len(rows)), key=lambda at: rows[at].mentions[0]):
        last = rows[at].date or (last and coarsened(last, "day"))
        rows[at] = replace(rows[at], date=last)
    return rows
