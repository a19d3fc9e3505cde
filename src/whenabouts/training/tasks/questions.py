"""Dong et al. (2022): answering temporal questions, helped by part of speech and question constraints."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from whenabouts.corpora import torque
from whenabouts.corpora.torque_labels import Key, key_of, read_answers, read_written
from whenabouts.encoder.folder import HeadSpec, Strict
from whenabouts.encoder.heads import FEATURES_HEAD, log_odds, sigmoid
from whenabouts.errors import RecipeError
from whenabouts.evaluation.torque import answer_scores
from whenabouts.logic import ANSWERS, load_rules
from whenabouts.questions.features import FEATURES
from whenabouts.questions.reader import ANSWER, CANDIDATE_FLOOR, GROUNDED, NOTHING, TOWER, choose_answer
from whenabouts.text.spans import Span
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.losses import soft_cross_entropy
from whenabouts.training.recipe import Recipe, Source
from whenabouts.training.task import Predictions, Reading, Task, Verdict, read_options
from whenabouts.training.tasks import question_examples as build
from whenabouts.training.tasks.question_examples import CONSTRAINT, DISJOINT, POS, Asked, TeacherAnswer
from whenabouts.training.tasks.question_labels import CONSTRAINTS, TAGS, Tagged, as_scored, tag_texts
from whenabouts.training.teacher import Teacher

_WRITTEN = "torque-written"
_NO_YES = ("no", "yes")
# The share of people's own questions that may be refused, as naming something that the text lacks.
_REFUSED = 0.015


class Options(Strict):
    #: "joint" is the paper's: question and passage together, every word a candidate, and linear heads.
    reading: Literal["shared", "joint"] = "shared"
    #: λ1 and λ2 of equation 1. At 0 the head is left out.
    pos: float = Field(default=0.0, ge=0)
    constraint: float = Field(default=0.0, ge=0)
    #: The weights of the two heads that only shared reading has.
    nothing: float = Field(default=0.3, gt=0)
    grounded: float = Field(default=0.15, gt=0)
    #: The weight of the rule that no event is both before and after another.
    disjoint: float = Field(default=0.0, ge=0)
    #: The weight of a teacher's answer, where a person's has 1, and what its log-odds are divided by.
    taught: float = Field(default=1.0, gt=0)
    temperature: float = Field(default=1.0, gt=0)
    #: The weight of the project's model-labelled answers. A teacher answers only what they leave.
    labelled: float = Field(default=0.0, ge=0)
    #: The tower judges the words whose log-odds of being an event reach this. Events reach 0.
    candidate_floor: float = Field(default=0.0, le=0)
    #: The share of the training documents to learn from. The held-out ones stay whole, for comparison.
    ratio: float = Field(default=1.0, gt=0, le=1)


class Questions(Task):
    tower = TOWER
    takes_own_trunk = True

    def __init__(self, recipe: Recipe) -> None:
        self._options = options = read_options(recipe, Options)
        self.takes_teacher = self._shared = options.reading == "shared"
        self.depends_on = ("narrative",) if self._shared else ()
        if options.disjoint and not self._shared:
            raise RecipeError(
                'options.disjoint compares questions that are read together: it needs reading = "shared".'
            )
        if (options.labelled or options.candidate_floor) and not self._shared:
            raise RecipeError('options.labelled and options.candidate_floor need reading = "shared".')
        self._rules = load_rules("answers", ANSWERS) if options.disjoint else None
        if self._shared and (recipe.start is None or recipe.adapter.kind == "none"):
            raise RecipeError(
                'reading = "shared" needs an adapter, and a [start] model with a narrative tower.'
            )
        heads = {
            ANSWER: HeadSpec(kind="span", labels=_NO_YES, width=192 if self._shared else 0),
            POS: HeadSpec(kind="span", labels=TAGS, width=0),
            CONSTRAINT: HeadSpec(kind="span", labels=CONSTRAINTS, width=0),
        }
        if self._shared:
            heads |= {
                CONSTRAINT: HeadSpec(kind="pair", labels=CONSTRAINTS, width=64),
                NOTHING: HeadSpec(kind="span", labels=_NO_YES, width=64),
                GROUNDED: HeadSpec(kind="span", labels=_NO_YES, width=64),
                FEATURES_HEAD: HeadSpec(kind="marks", labels=FEATURES, width=0),
            }
        self.heads = {name: head for name, head in heads.items() if self._weight(name)}
        # In the order of the held-out examples, for `judge` to group the items by question.
        self._held_out: list[Asked] = []

    def _weight(self, head: str) -> float:
        return getattr(self._options, head, 1.0)

    def examples(self, source: Source, reading: Reading) -> tuple[list[Example], list[Example]]:
        if source.corpus not in ("torque", _WRITTEN):
            raise RecipeError(
                f'The task questions reads corpus = "torque" and corpus = "{_WRITTEN}", and no other source.'
            )
        if source.corpus == _WRITTEN and not self._options.labelled:
            raise RecipeError(
                f"The answers of {_WRITTEN} are model-labelled. Give options.labelled a weight."
            )
        sides: tuple[list[Example], list[Example]] = [], []
        for passage, example, asked in self._read(source, reading):
            held = reading.holds_out(passage.document)
            if held or random.Random(passage.document).random() < self._options.ratio:
                targets = {head: items for head, items in example.targets.items() if self._weight(head)}
                sides[held].append(replace(example, targets=targets))
                self._held_out += asked if held and source.select else []
        return sides

    def _read(
        self, source: Source, reading: Reading
    ) -> Iterator[tuple[torque.Passage, Example, list[Asked]]]:
        if source.corpus == _WRITTEN:
            passages, labels = read_written(reading.data)
            # Only people's labels judge a tower.
            passages = [p for p in passages if not reading.holds_out(p.document)]
        else:
            passages = torque.read_answered(reading.data)
            labels = read_answers() if self._options.labelled else {}
        passages = [p for p in passages if reading.uses(source, p.document)]
        texts = [passage.text for passage in passages]
        tags = tag_texts(texts)
        floor = self._options.candidate_floor
        docs = build.narrate(reading.start, texts, floor) if self._shared and reading.start else {}
        taught_on = [p for p in passages if not reading.holds_out(p.document)]
        soft_labels = self._soft_labels(source, taught_on, tags, labels)
        others = build.verbs_by_tag(passages, tags)
        for given in passages:
            words = tags[given.text]
            questions = (replace(q, answer=as_scored(q.answer, words)) for q in given.questions)
            passage = replace(given, questions=tuple(questions))
            if self._shared:
                absent = build.decoy(passage, words, others)
                taught = () if reading.holds_out(passage.document) else soft_labels.pop(passage.text, ())
                made = build.shared_examples(
                    passage, docs[passage.text], words, absent, reading, source.weight, taught
                )
            else:
                made = build.joint_examples(
                    passage, words, reading, source.weight, pairs=CONSTRAINT in self.heads
                )
            yield from ((passage, example, asked) for example, asked in made)

    def _soft_labels(
        self,
        source: Source,
        passages: Sequence[torque.Passage],
        tags: Mapping[str, Sequence[Tagged]],
        labels: Mapping[Key, Mapping[Span, float]],
    ) -> dict[str, list[TeacherAnswer]]:
        """Answers to the questions that have none: the project's labels, or else the teacher's."""
        weight = self._options.labelled
        found = {p.text: list(build.labelled_answers(p, tags[p.text], labels, weight)) for p in passages}
        if not source.teacher:
            return found

        def chance(odds: float) -> float:
            return float(sigmoid(odds / self._options.temperature))

        left = ((p.text, [q for q in p.unanswered if key_of(p.text, q) not in labels]) for p in passages)
        for text, each in Teacher(source.teacher).answers(left).items():
            found[text] += [
                TeacherAnswer(
                    a.question,
                    {s: chance(o) for s, o in a.odds.items()},
                    chance(a.nothing),
                    self._options.taught,
                )
                for a in each
            ]
        return found

    def items(self, example: Example) -> int:
        """Its questions. A pair of questions that is read only for its constraint has none."""
        return len(example.branches) or int(ANSWER in example.targets)

    def loss(self, logits: Mapping[str, Tensor], part: Batch, whole: Batch) -> Tensor:
        """Equation 1: L_p + λ1 · L_pos + λ2 · L_qc, with the terms that shared reading adds."""
        terms = [
            self._weight(head) * soft_cross_entropy(logits[head], targets) / len(whole.targets[head].weights)
            for head, targets in part.targets.items()
            if head in self.heads
        ]
        if self._rules and DISJOINT in part.targets:
            pairs = np.searchsorted(part.targets[ANSWER].spans[:, 0], part.targets[DISJOINT].spans)
            before, after = (logits[ANSWER].float().softmax(dim=1)[side] for side in pairs.T)
            share = len(pairs) / len(whole.targets[DISJOINT].weights)
            terms.append(
                share * self._options.disjoint * self._rules.loss({"BEFORE": before, "AFTER": after})
            )
        return torch.stack(terms).sum()

    def judge(self, predictions: Predictions) -> Verdict:
        logits, targets = predictions[ANSWER]
        cuts = np.cumsum([asked.items for asked in self._held_out])[:-1]
        odds = np.split(log_odds(logits), cuts)
        settings: dict[str, float] = {}
        chosen = [np.flatnonzero(values > 0) for values in odds]
        if self._shared:
            nothing = log_odds(predictions[NOTHING][0])

            def decoded(settings: Mapping[str, float]) -> list[np.ndarray]:
                return [choose_answer(*pair, settings) for pair in zip(odds, nothing, strict=True)]

            grid = product((0.0, -0.5, 0.5, -1.0), (1.0, 1.3, 0.75))
            settings = max(
                ({"answer_bias": bias, "nothing_weight": weight} for bias, weight in grid),
                key=lambda settings: self._scores(decoded(settings), targets).sum(),
            )
            chosen = decoded(settings)
        overlap, exact = self._scores(chosen, targets).tolist()
        figures = {"answer F1": overlap, "exact match": exact}
        for head in (POS, CONSTRAINT):
            if head in predictions:
                values, wanted = predictions[head][0], predictions[head][1].wanted
                figures[f"{head} accuracy"] = 100 * float((values.argmax(1) == wanted.argmax(1)).mean())
        if self._shared:
            settings["grounded_floor"], caught = _floor(predictions.get(GROUNDED))
            figures["absent events noticed, %"] = caught
        if self._options.candidate_floor:
            settings[CANDIDATE_FLOOR] = self._options.candidate_floor
        return Verdict(overlap + exact, figures, settings)

    def _scores(self, chosen: Sequence[np.ndarray], targets: Targets) -> np.ndarray:
        """Mean F1 and exact match. An answer that is no candidate counts as missed."""
        scores, start = [], 0
        for asked, picked in zip(self._held_out, chosen, strict=True):
            part = slice(start, start := start + asked.items)
            sure = targets.weights[part] > 0
            gold = {*np.flatnonzero(targets.wanted[part, 1] * sure).tolist(), *range(-asked.missed, 0)}
            scores.append(answer_scores({index for index in picked.tolist() if sure[index]}, [gold]))
        return 100 * np.mean(scores, axis=0)


def _floor(predicted: tuple[np.ndarray, Targets] | None) -> tuple[float, float]:
    """The log-odds below which a question is refused, and the percentage of the decoys that this refuses."""
    if predicted is None:
        return 0.0, 0.0
    odds, is_real = log_odds(predicted[0]), predicted[1].wanted[:, 1] > 0
    floor = min(float(np.quantile(odds[is_real], _REFUSED)), 0.0)
    return floor, 100 * float((odds[~is_real] < floor).sum() / max((~is_real).sum(), 1))
