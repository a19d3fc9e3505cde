"""How well mentions in different documents are merged, with the events given."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np

from whenabouts.batch.collecting import Collector
from whenabouts.batch.inputs import Inputs
from whenabouts.corpora import ecbplus
from whenabouts.corpora.document_sets import Report, read_written
from whenabouts.errors import DataError
from whenabouts.evaluation.coreference import conll_counts, conll_f1, pair_counts
from whenabouts.evaluation.metrics import f1, precision, recall
from whenabouts.evaluation.report import Score, score
from whenabouts.pipeline import Pipeline
from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Doc
from whenabouts.text.roots import stem
from whenabouts.timeline.collection.merging import merge

_BASELINE = "same stems"


def ecbplus_scores(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """A story's reports are merged alone, and then mixed with those of the topic's other, similar story."""
    topics = list(ecbplus.read_topics(data, "dev" if held_out else "test").values())
    docs = _read(nlp, topics)
    stories = [story for topic in topics for story in by_story(topic)]
    alone, mixed = (
        [
            (reports, found(reports, merge((each.name, docs[each.name]) for each in reports)))
            for reports in sets
        ]
        for sets in (stories, topics)
    )
    scores = [
        _score("one story: pair F1", f1, across, alone),
        _score("one story: pair precision", precision, across, alone),
        _score("one story: pair recall", recall, across, alone),
        _score("one story: CoNLL F1", conll_f1, _conll, alone),
        _score("two similar stories: pair F1", f1, across, mixed),
        _score("two similar stories: CoNLL F1", conll_f1, _conll, mixed),
    ]
    if held_out:
        written = list(read_written("dev").values())
        docs = _read(nlp, written)
        sets = [(own, found(own, merge((each.name, docs[each.name]) for each in own))) for own in written]
        scores.append(_score("written sets: pair F1", f1, across, sets))
    return scores


def by_story(reports: Iterable[Report]) -> list[list[Report]]:
    stories = defaultdict(list)
    for report in reports:
        stories[report.story].append(report)
    return list(stories.values())


def found(reports: Sequence[Report], chronology: Chronology) -> list[Hashable]:
    """The row of each labelled mention."""
    names = {source.id: source.name for source in chronology.sources}
    rows = {(names[each.source], each.start, each.end): row.id for row in chronology for each in row.mentions}
    return [rows[report.name, *span] for report in reports for span in report.mentions]


def across(reports: Sequence[Report], predicted: Sequence[Hashable]) -> np.ndarray:
    return pair_counts(
        _gold(reports), predicted, [report.name for report in reports for _ in report.mentions]
    )


def _conll(reports: Sequence[Report], predicted: Sequence[Hashable]) -> np.ndarray:
    return conll_counts(_gold(reports), predicted)


def _gold(reports: Sequence[Report]) -> list[str]:
    return [event for report in reports for event in report.mentions.values()]


def _by_stems(reports: Sequence[Report]) -> list[Hashable]:
    return [
        tuple(map(stem, each.text[start:end].split())) for each in reports for start, end in each.mentions
    ]


def _score(
    name: str,
    metric: Callable[[np.ndarray], float],
    count: Callable[[Sequence[Report], Sequence[Hashable]], np.ndarray],
    sets: Sequence[tuple[Sequence[Report], Sequence[Hashable]]],
) -> Score:
    baseline = [count(reports, _by_stems(reports)) for reports, _ in sets]
    return score(name, metric, [count(*each) for each in sets], (_BASELINE, baseline))


def _read(nlp: Pipeline, sets: Iterable[Sequence[Report]]) -> dict[str, Doc]:
    collector = Collector(lambda: nlp, lambda: nlp.runtime.folder, cache=False, progress=True)
    docs = dict(collector.documents(Inputs([report.record for reports in sets for report in reports])))
    if collector.skipped:
        raise DataError(collector.skipped[0].message)
    return docs
