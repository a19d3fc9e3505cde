"""The benchmarks by name."""

from collections.abc import Callable, Mapping
from pathlib import Path

from whenabouts.corpora.location import data_folder
from whenabouts.errors import InputError, unknown
from whenabouts.evaluation import (
    chronology,
    commonsense,
    merging,
    narrative,
    public_chronologies,
    questions,
    torque,
    transfer,
    wikiwars,
)
from whenabouts.evaluation.report import Score
from whenabouts.loading import load
from whenabouts.outputs import check_output, check_suffix
from whenabouts.pipeline import Pipeline

#: Each takes the model, the folder of data sets, and whether to score held-out data and not the test split.
BENCHMARKS: Mapping[str, Callable[[Pipeline, Path, bool], list[Score]]] = {
    "chronology": chronology.chronology,
    "matres": narrative.matres,
    "events": narrative.events,
    "status": narrative.status,
    "times": narrative.times,
    "wikiwars": wikiwars.wikiwars,
    "anchors": narrative.time_links,
    "containment": narrative.containment,
    "tdg": public_chronologies.tdg_scores,
    "maccrobat": public_chronologies.maccrobat_scores,
    "typical": commonsense.typical,
    "cloze": commonsense.cloze,
    "udst": commonsense.udst,
    "timebank": transfer.timebank,
    "mctaco": transfer.mctaco,
    "torque": torque.torque_scores,
    "ecbplus": merging.ecbplus_scores,
    "questions": questions.question_scores,
}


def evaluate(
    benchmark: str,
    *,
    model: str | Path = "base",
    data: Path | None = None,
    rules: str | Path = "sleer",
    held_out: bool = False,
    device: str = "cpu",
) -> list[Score]:
    """Score a model on a benchmark."""
    if benchmark not in BENCHMARKS:
        raise InputError(unknown("benchmark", benchmark, BENCHMARKS))
    # Typical labels feed into nothing else, and the benchmarks that score them ask for them.
    nlp = load(model, rules=rules, typical=False, device=device)
    return BENCHMARKS[benchmark](nlp, data_folder(data), held_out)


def predict_torque(
    output: Path, *, model: str | Path = "base", data: Path | None = None, device: str = "cpu"
) -> int:
    """Write a model's answers to TORQUE's unlabelled test split, and return their number."""
    check_suffix(output, [".json"])
    check_output(output, [data_folder(data) / "torque"])
    return torque.write_predictions(load(model, typical=False, device=device), data_folder(data), output)
