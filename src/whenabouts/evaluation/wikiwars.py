"""The values of time expressions in history articles, where most years must be inferred from the story."""

import re
from pathlib import Path

import numpy as np

from whenabouts.corpora.wikiwars import read_wikiwars
from whenabouts.evaluation.metrics import percentage
from whenabouts.evaluation.report import Score, score
from whenabouts.evaluation.time_scores import Timex, pair_times
from whenabouts.pipeline import Pipeline

_ALL, _FOUND = "values right", "of the expressions found"
_STATED, _INFERRED = "of dates that state their year", "of dates whose year must be inferred"
_ON_THE_CALENDAR = re.compile(r"(?:BC)?[0-9]{2}")
_STATES_YEAR = re.compile(r"[0-9]{3}|centur", re.IGNORECASE)


def wikiwars(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """The share of gold expressions that get exactly their value. `held_out` is the other articles."""
    counts: dict[str, list[np.ndarray]] = {measure: [] for measure in (_ALL, _FOUND, _STATED, _INFERRED)}
    for article in read_wikiwars(data, test=not held_out):
        for found, gold in pair_times(nlp(article.text, date=article.date).times, article.times):
            if gold:
                right = found is not None and found.value == gold.value
                for measure in _measures(article.text, gold, is_found=found is not None):
                    counts[measure].append(np.array([right, 1]))
    return [score(measure, percentage, units) for measure, units in counts.items() if units]


def _measures(text: str, gold: Timex, *, is_found: bool) -> list[str]:
    measures = [_ALL, _FOUND] if is_found else [_ALL]
    if _ON_THE_CALENDAR.match(gold.value):
        measures.append(_STATED if _STATES_YEAR.search(text, gold.start, gold.end) else _INFERRED)
    return measures
