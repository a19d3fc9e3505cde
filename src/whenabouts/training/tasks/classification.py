"""Fine-tuning one yes-or-no head, on TimeBank's durations or on MC-TACO: SLEER's two downstream tasks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field
from torch import Tensor

from whenabouts.corpora import mctaco, tacolm
from whenabouts.corpora.splits import fold_of
from whenabouts.encoder.classify import BIAS, CONTEXT, HEAD, LABELS, Encoded, encode_spans
from whenabouts.encoder.folder import HeadSpec, Strict
from whenabouts.encoder.heads import FEATURES_HEAD, log_odds
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import RecipeError
from whenabouts.evaluation.metrics import percentage
from whenabouts.evaluation.transfer import question_counts
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.losses import soft_cross_entropy
from whenabouts.training.recipe import Recipe, Source
from whenabouts.training.task import Predictions, Reading, Task, Verdict, read_options
from whenabouts.typical.mctaco import encode_candidates, encode_pair, encode_prose
from whenabouts.typical.quantities import FEATURES

_Sides = tuple[list[Example], list[Example]]
FOLDS = 5


class TimeBankOptions(Strict):
    #: The tower's name. The benchmark scores every tower whose name starts with its own.
    tower: str = Field("timebank", pattern=r"^timebank[a-z0-9_-]*$")


class McTacoOptions(Strict):
    tower: str = Field("mctaco", pattern=r"^mctaco[a-z0-9_-]*$")
    #: Whether the sentence is read before its question. It is more than half of the tokens.
    context: bool = True
    #: "pair" is the paper's: the tokenizer's pair of question and answer, judged at the first token. "joint"
    #: reads them as prose, which suits a deep trunk. "shared" reads the question once for all its answers.
    reading: Literal["pair", "joint", "shared"] = "joint"
    #: What is added to the log-odds of "yes", as cross-validation found it. With it, nothing is held out.
    bias: float | None = None
    #: For cross-validation: the fold of MC-TACO's sentences, from 0, that training leaves out.
    fold: int | None = Field(None, ge=0, lt=FOLDS)


class _YesOrNo(Task):
    takes_own_trunk = True

    def loss(self, logits: Mapping[str, Tensor], part: Batch, whole: Batch) -> Tensor:
        return soft_cross_entropy(logits[HEAD], part.targets[HEAD]) / len(whole.targets[HEAD].weights)


class TimeBank(_YesOrNo):
    """Whether an event lasts longer than a day, from its vector. The stated times stay in the text."""

    heads = {HEAD: HeadSpec(kind="span", labels=LABELS, width=0)}  # noqa: RUF012

    def __init__(self, recipe: Recipe) -> None:
        self.tower = read_options(recipe, TimeBankOptions).tower

    def examples(self, source: Source, reading: Reading) -> _Sides:
        if source.corpus != "timebank":
            raise RecipeError(
                'The task timebank reads one source only: write corpus = "timebank" under [[data]].'
            )
        sides: _Sides = [], []
        for sentence, events in tacolm.by_sentence(tacolm.read_timebank(reading.data, "train")).items():
            if reading.uses(source, sentence):
                encoded = encode_spans(reading.tokenizer, sentence, [event.span for event in events])
                example = _example(encoded, [event.longer for event in events], source.weight)
                sides[reading.holds_out(sentence)].append(example)
        return sides

    def judge(self, predictions: Predictions) -> Verdict:
        logits, targets = predictions[HEAD]
        accuracy = 100 * float((logits.argmax(axis=1) == targets.wanted.argmax(axis=1)).mean())
        return Verdict(accuracy, {"accuracy": accuracy})


class McTaco(_YesOrNo):
    """Whether one answer is plausible. The question's category is not seen."""

    def __init__(self, recipe: Recipe) -> None:
        self._options = options = read_options(recipe, McTacoOptions)
        self.tower, self.needs_held_out = options.tower, options.bias is None
        heads = {HEAD: HeadSpec(kind="pair", labels=LABELS, width=256)}
        if options.reading == "pair":
            heads[HEAD] = HeadSpec(kind="span", labels=LABELS, width=128)
        if options.reading == "shared":
            heads[FEATURES_HEAD] = HeadSpec(kind="marks", labels=FEATURES, width=0)
        self.heads = heads
        # In the order of the held-out examples, for `judge` to group by question.
        self._held_out: list[mctaco.Candidate] = []

    def examples(self, source: Source, reading: Reading) -> _Sides:
        if source.corpus not in ("mctaco", "plausible"):
            raise RecipeError(
                'The task mctaco reads corpus = "mctaco" and corpus = "plausible", and no other source.'
            )
        sides: _Sides = [], []
        is_public = source.corpus == "mctaco"
        candidates = mctaco.read_candidates(reading.data, "dev") if is_public else [*mctaco.read_plausible()]
        for indices in mctaco.questions(candidates):
            group = [candidates[index] for index in indices]
            is_left_out = is_public and fold_of(group[0].sentence, FOLDS) == self._options.fold
            if reading.uses(source, group[0].sentence) and not is_left_out:
                # Only people's labels judge a tower.
                held = is_public and self.needs_held_out and reading.holds_out(group[0].sentence)
                sides[held].extend(self._examples(group, reading.tokenizer, source.weight))
                self._held_out += group if held and source.select else []
        return sides

    def _examples(
        self, group: Sequence[mctaco.Candidate], tokenizer: Tokenizer, weight: float
    ) -> Iterator[Example]:
        context, question = group[0].sentence if self._options.context else "", group[0].question
        if FEATURES_HEAD in self.heads:
            encoded, branches = encode_candidates(
                tokenizer, context, question, [c.answer for c in group], FEATURES
            )
            yield replace(_example(encoded, [c.plausible for c in group], weight), branches=branches)
        else:
            encode = encode_pair if self._options.reading == "pair" else encode_prose
            for c in group:
                yield _example(encode(tokenizer, context, question, c.answer), [c.plausible], weight)

    def judge(self, predictions: Predictions) -> Verdict:
        """Scores are by question, so the best threshold need not be even odds: it is fitted here."""
        context = {CONTEXT: float(self._options.context)}
        if self._options.bias is not None:
            return Verdict(0.0, {}, context | {BIAS: self._options.bias})
        odds = log_odds(predictions[HEAD][0])

        def verdict(bias: float) -> Verdict:
            counts = question_counts(self._held_out, odds + bias > 0)
            figures = {measure: percentage(rows.sum(axis=0)) for measure, rows in counts.items()}
            return Verdict(sum(figures.values()), figures, context | {BIAS: bias})

        return max(map(verdict, (0.0, 0.4, -0.4, 0.8)), key=lambda each: each.score)


def _example(encoded: Encoded, answers: Sequence[bool], weight: float) -> Example:
    wanted = np.eye(len(LABELS), dtype=np.float32)[np.array(answers, dtype=int)]
    weights = np.full(len(answers), weight, np.float32)
    targets = Targets(encoded.items, wanted, np.ones_like(wanted, bool), weights)
    return Example(encoded.ids, encoded.rows, {HEAD: targets})
