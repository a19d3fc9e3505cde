"""The chronology on sets that people labelled. Each is scored only on what its labels cover."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from whenabouts.corpora import maccrobat, tdg
from whenabouts.corpora.chronologies import Labelled
from whenabouts.evaluation.chronology_scores import Scored, count, match, rows_of, rows_of_labels
from whenabouts.evaluation.metrics import f1, mean, percentage
from whenabouts.evaluation.report import Score, score
from whenabouts.pipeline import Pipeline
from whenabouts.text.sentences import split_sentences

_FAR, _BACK = "order, more than one sentence apart", "order, where the later is told first"
_FOUND, _KEYED, _KEYS = "events found", "events in key rows", "key rows an article"

#: Each measure's metric, and what the rows of `_trivial` do about it.
_MEASURES: Mapping[str, tuple[Callable[[np.ndarray], float], str]] = {
    _FOUND: (percentage, ""),
    "order": (percentage, "text order"),
    _FAR: (percentage, "text order"),
    _BACK: (percentage, "text order"),
    "dates right": (percentage, "the date of writing"),
    "dates wrong": (percentage, "the date of writing"),
    "merge F1": (f1, "the same word"),
    _KEYED: (percentage, "every row"),
    _KEYS: (mean, "every row"),
}

_Counts = dict[str, np.ndarray]


def tdg_scores(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    measures = (_FOUND, "order", _FAR, _BACK, "dates right", "dates wrong", _KEYED, _KEYS)
    return _scores(nlp, tdg.read(data, "dev" if held_out else "test"), measures)


def maccrobat_scores(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    measures = (_FOUND, "order", _FAR, _BACK, "merge F1")
    return _scores(nlp, maccrobat.read(data, "dev" if held_out else "test"), measures)


def _scores(nlp: Pipeline, documents: Sequence[Labelled], measures: Sequence[str]) -> list[Score]:
    ours, trivial = [], []
    for labels in tqdm(documents, unit="document", leave=False, disable=None):
        rows = rows_of(nlp(labels.text, date=labels.date))
        ours.append(_counts(labels, rows))
        trivial.append(_counts(labels, _trivial(labels, rows)))
    scores = []
    for name in measures:
        metric, baseline = _MEASURES[name]
        theirs = (baseline, [each[name] for each in trivial]) if baseline else None
        scores.append(score(name, metric, [each[name] for each in ours], theirs))
    return scores


def _counts(labels: Labelled, rows: Sequence[Scored]) -> _Counts:
    keys = sum(row.key for row in rows)
    if "coreference" not in labels.covers:
        # Such labels list each mention of an event apart, so a row stands for every one of its own.
        rows = [replace(row, mentions=[span]) for row in rows for span in sorted(row.mentions)]
    matched = match(rows_of_labels(labels), rows)
    starts = [start for start, _ in split_sentences(labels.text)]
    told = [min(row.mentions)[0] for row in labels.rows]
    sentence = [bisect_right(starts, at) for at in told]
    right = {(a, b): matched[a] < matched[b] for a, b in labels.settled if a in matched and b in matched}
    shares = {
        _FOUND: [place in matched for place in range(len(told))],
        _FAR: [flag for (a, b), flag in right.items() if abs(sentence[a] - sentence[b]) > 1],
        _BACK: [flag for (a, b), flag in right.items() if told[a] > told[b]],
    }
    counts = count(labels, rows)
    return {
        **counts,
        **{name: np.array([sum(flags), len(flags)]) for name, flags in shares.items()},
        _KEYED: counts["recall of key rows"],
        _KEYS: np.array([keys, 1]),
    }


def _trivial(labels: Labelled, rows: Sequence[Scored]) -> list[Scored]:
    """The same mentions in text order, all key, and dated on the day of writing.

    Where coreference is labelled, those with the same word are merged.
    """
    groups: dict[object, list[tuple[int, int]]] = {}
    for start, end in sorted(span for row in rows for span in row.mentions):
        name = labels.text[start:end].lower() if "coreference" in labels.covers else start
        groups.setdefault(name, []).append((start, end))
    return [Scored(mentions, labels.date) for mentions in groups.values()]
