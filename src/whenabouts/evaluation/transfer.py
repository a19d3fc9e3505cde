"""The benchmarks of fine-tuned towers: SLEER's extrinsic evaluation (its Table 5).

Each scores every tower whose name starts with its own, so that one model can hold a comparison.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whenabouts.corpora import tacolm
from whenabouts.corpora.mctaco import ATTRIBUTES, Candidate, questions, read_candidates
from whenabouts.corpora.splits import is_held_out
from whenabouts.encoder.classify import classify, encode_spans
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import DataError, ModelError
from whenabouts.evaluation.metrics import percentage
from whenabouts.evaluation.report import Score, score
from whenabouts.pipeline import Pipeline
from whenabouts.scales import UNITS
from whenabouts.typical.commonsense import TOWER, decode, typical_logits
from whenabouts.typical.mctaco import plausibility

_log = logging.getLogger(__name__)
_CONSTANTS = {"always no": False, "always yes": True}
_PUBLISHED = {"EM": "43.0, SLEER; 41.3, RoBERTa", "F1": "69.0, SLEER; 67.3, RoBERTa"}


def question_counts(candidates: Sequence[Candidate], said: np.ndarray) -> dict[str, np.ndarray]:
    """MC-TACO's "EM" and "F1", each as [questions, 2]: the question's score, and 1.

    EM needs every candidate right. F1 is over "yes", and is 1 where neither side says yes.
    """
    gold = np.array([candidate.plausible for candidate in candidates])
    exact, overlap = [], []
    for group in questions(candidates):
        right, total = (gold[group] & said[group]).sum(), gold[group].sum() + said[group].sum()
        exact.append([float((gold[group] == said[group]).all()), 1])
        overlap.append([2 * right / total if total else 1.0, 1])
    return {"EM": np.array(exact), "F1": np.array(overlap)}


def timebank(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Whether a TimeBank event lasts longer than a day.

    A model with no tower for this answers from its typical durations: "day" and above count as longer.
    """
    towers = [name for name in nlp.runtime.folder.config.towers if name.startswith("timebank")]
    events = tacolm.read_timebank(data, "train" if held_out else "test")
    sentences = tacolm.by_sentence([e for e in events if not held_out or is_held_out(e.sentence)])
    _check_some(len(sentences))
    gold = np.array([event.longer for group in sentences.values() for event in group])
    owner = np.repeat(np.arange(len(sentences)), [len(group) for group in sentences.values()])

    def counts(said: np.ndarray | bool) -> np.ndarray:
        return np.stack([np.bincount(owner, gold == said), np.bincount(owner)], axis=1)

    spans = [(text, [event.span for event in group]) for text, group in sentences.items()]
    if towers:
        sequences = [encode_spans(nlp.runtime.tokenizer, *each) for each in spans]
        answers = {name: odds > 0 for name, odds in classify(nlp.runtime, towers, sequences).items()}
    else:
        answers = {TOWER: decode(typical_logits(nlp.runtime, spans), nlp.rules)["DUR"] >= UNITS.index("day")}
    longer = bool(gold.mean() >= 0.5)
    baseline = f"always {'longer' if longer else 'shorter'}", counts(longer)
    published = "" if held_out else "83.8, SLEER; 81.1, RoBERTa"
    return [
        score(f"TimeBank accuracy, {name}", percentage, counts(said), baseline, published=published)
        for name, said in answers.items()
    ]


def mctaco(nlp: Pipeline, data: Path, held_out: bool) -> list[Score]:
    """Which answers to a question are plausible, on SLEER's three categories and on all five."""
    towers = _towers(nlp, "mctaco")
    candidates = read_candidates(data, "dev" if held_out else "test")
    candidates = [c for c in candidates if not held_out or is_held_out(c.sentence)]
    _check_some(len(candidates))
    for name in towers if held_out else ():
        trained = nlp.runtime.folder.tower(name).provenance
        if "mctaco" in trained.data and not trained.held_out:
            _log.warning(
                f"The {name} tower was trained with no questions held out, so it may have learnt these. "
                "For a fair score, use the test split or benchmarks/mctaco_folds.py."
            )
    answers = {name: candidate_odds(nlp.runtime, name, candidates) > 0 for name in towers}

    scores = []
    attributes = [index for index, c in enumerate(candidates) if c.category in ATTRIBUTES]
    for part, kept in (("three categories", attributes), ("all five", list(range(len(candidates))))):
        chosen = [candidates[index] for index in kept]
        constants = {name: question_counts(chosen, np.full(len(kept), v)) for name, v in _CONSTANTS.items()}
        for name in towers if kept else ():
            for measure, counts in question_counts(chosen, answers[name][kept]).items():
                options = ((constant, found[measure]) for constant, found in constants.items())
                baseline = max(options, key=lambda option: option[1][:, 0].sum())
                published = _PUBLISHED[measure] if kept is attributes and not held_out else ""
                title = f"MC-TACO {measure}, {part}, {name}"
                scores.append(score(title, percentage, counts, baseline, published=published))
    return scores


def candidate_odds(runtime: Runtime, tower: str, candidates: Sequence[Candidate]) -> np.ndarray:
    """[candidates]: a tower's log-odds that each is plausible."""
    groups, odds = questions(candidates), np.zeros(len(candidates))
    posed = [
        (candidates[group[0]].sentence, candidates[group[0]].question, [candidates[i].answer for i in group])
        for group in groups
    ]
    odds[np.concatenate(groups)] = plausibility(runtime, tower, posed)
    return odds


def _towers(nlp: Pipeline, benchmark: str) -> list[str]:
    folder = nlp.runtime.folder
    if towers := [name for name in folder.config.towers if name.startswith(benchmark)]:
        return towers
    raise ModelError(
        f"The model in {folder.path} has no tower that was fine-tuned on {benchmark}. "
        "Pass --model base, or train one with a recipe from recipes/transfer and name its output."
    )


def _check_some(count: int) -> None:
    if not count:
        raise DataError("No sentence of the training file falls in the held-out part: the file is too small.")
