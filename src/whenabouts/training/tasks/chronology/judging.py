"""Scoring held-out documents through the shipped decoder, and fitting its constants on them."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from whenabouts.encoder.folder import Weights
from whenabouts.encoder.heads import sigmoid
from whenabouts.evaluation import chronology_scores as scoring
from whenabouts.timeline.chronology.decoder import decode
from whenabouts.timeline.chronology.model import ChronologyModel
from whenabouts.timeline.chronology.settings import Settings
from whenabouts.training.task import Verdict
from whenabouts.training.tasks.chronology.targets import Example

_MERGES, _KEYS = (-1.5, -1.0, -0.5), (0.25, 0.3, 0.35, 0.4, 0.45)
_SHOWN = (
    "row F1",
    "recall of key rows",
    "dates right",
    "dates wrong",
    "order",
    "merge F1",
    "title F1, over words",
)

_Rows = list[list[scoring.Scored]]


class Judge:
    def __init__(self, weights: Weights, examples: Sequence[Example]) -> None:
        model = ChronologyModel({name: each.astype(np.float32) for name, each in weights.items()}, Settings())
        self._examples = examples
        self._scores = [model.scores(each.graph, model.project(each.words)) for each in examples]

    def rows(self, settings: Settings) -> _Rows:
        return [
            scoring.rows_of(replace(each.graph.nodes.doc, chronology=decode(each.graph, scores, settings)))
            for each, scores in zip(self._examples, self._scores, strict=True)
        ]

    def figures(self, rows: _Rows) -> dict[str, float]:
        counts = [scoring.count(each.labels, own) for each, own in zip(self._examples, rows, strict=True)]
        return {
            name: metric(np.sum([each[name] for each in counts], 0))
            for name, metric in scoring.MEASURES.items()
        }

    def verdict(self, settings: Settings) -> Verdict:
        figures = self.figures(self.rows(settings))
        return Verdict(_merit(figures), {name: figures[name] for name in _SHOWN}, asdict(settings))

    def fitted(self, settings: Settings) -> Settings:
        """The thresholds that score best, one after the other, and then the calibration."""
        tried = {merge: self.rows(replace(settings, merge=merge)) for merge in _MERGES}
        merge = max(tried, key=lambda merge: _merit(self.figures(tried[merge])))

        def keyed(threshold: float) -> _Rows:
            return [[replace(row, key=row.importance >= threshold) for row in own] for own in tried[merge]]

        key = max(_KEYS, key=lambda threshold: _merit(self.figures(keyed(threshold))))
        slope, bias = self._calibration(tried[merge])
        return replace(settings, merge=merge, key=key, confidence_slope=slope, confidence_bias=bias)

    def _calibration(self, rows: _Rows) -> tuple[float, float]:
        """Platt scaling, by Newton's method. A date where the labels have none counts as not right."""
        sure, right = [], []
        for example, own in zip(self._examples, rows, strict=True):
            gold = scoring.rows_of_labels(example.labels)
            for place, index in scoring.match(gold, own).items():
                if date := own[index].date:
                    sure.append(min(max(own[index].confidence, 1e-3), 1 - 1e-3))
                    right.append(date.startswith(gold[place].date or "none"))
        inputs = np.column_stack([np.log(sure) - np.log1p(-np.array(sure)), np.ones(len(sure))])
        # The pull towards no change keeps a handful of documents from giving a wild fit.
        fit = prior = np.array([1.0, 0.0])
        for _ in range(30):
            chances = sigmoid(inputs @ fit)
            curvature = inputs.T * (chances * (1 - chances)) @ inputs + np.eye(2)
            fit = fit - 0.5 * np.linalg.solve(curvature, inputs.T @ (chances - right) + fit - prior)
        return round(float(fit[0]), 3), round(float(fit[1]), 3)


def _merit(figures: dict[str, float]) -> float:
    """Row F1 above all. A missing row costs a reader more than a needless one, so recall counts again."""
    others = (
        figures["recall of key rows"]
        + figures["merge F1"]
        + figures["order"]
        + figures["title F1, over words"]
    )
    return figures["row F1"] + 0.15 * others
