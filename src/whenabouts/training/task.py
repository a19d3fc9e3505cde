"""What a kind of training supplies to the one loop."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import ValidationError
from torch import Tensor

from whenabouts.corpora.splits import HeldBackText, is_held_out, is_sampled
from whenabouts.encoder.folder import HeadSpec, ModelFolder, Strict
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import RecipeError, describe
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.recipe import Recipe, Source

_Options = TypeVar("_Options", bound=Strict)

#: For each head, its logits on the held-out examples, and their labels.
Predictions = Mapping[str, tuple[np.ndarray, Targets]]


@dataclass(frozen=True)
class Verdict:
    """How an epoch did on the held-out documents. The epoch with the highest `score` is exported."""

    score: float
    figures: dict[str, float]
    settings: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading:
    """What a task needs to turn a source into examples."""

    data: Path
    tokenizer: Tokenizer
    window_tokens: int
    held_out: float
    #: Scales every source's share, for a quick trial.
    sample: float
    #: The model that the recipe starts from.
    start: ModelFolder | None = None

    @cached_property
    def test_text(self) -> HeldBackText:
        return HeldBackText(self.data)

    def uses(self, source: Source, document: str) -> bool:
        return is_sampled(document, source.share * self.sample)

    def holds_out(self, document: str) -> bool:
        return is_held_out(document, self.held_out)


class Task(ABC):
    #: The name of the tower that the task trains.
    tower: str
    heads: Mapping[str, HeadSpec]
    #: Whether `examples` makes use of a source's teacher.
    takes_teacher = False
    #: The towers of the [start] model whose output this one reads. Their checksums are stored with it.
    depends_on: tuple[str, ...] = ()
    #: Whether the tower may have a trunk of its own. Those that every text goes through share one.
    takes_own_trunk = False
    #: Without held-out documents, `judge` gets no predictions, and the last weights are kept.
    needs_held_out = True

    @abstractmethod
    def __init__(self, recipe: Recipe) -> None: ...

    @abstractmethod
    def examples(self, source: Source, reading: Reading) -> tuple[list[Example], list[Example]]:
        """A source's training examples and its held-out ones."""

    def items(self, example: Example) -> int:
        """How much of `training.batch_size` an example takes up; 0 if its objective is auxiliary."""
        return 1

    @abstractmethod
    def loss(self, logits: Mapping[str, Tensor], part: Batch, whole: Batch) -> Tensor:
        """What `part` adds to the loss of `whole`. With several processes, each has a part of the batch."""

    @abstractmethod
    def judge(self, predictions: Predictions) -> Verdict: ...


def read_options(recipe: Recipe, shape: type[_Options]) -> _Options:
    try:
        return shape.model_validate(recipe.options)
    except ValidationError as error:
        keys = ", ".join(shape.model_fields) or "none"
        raise RecipeError(f"[options]: {describe(error.errors())} This task's keys: {keys}.") from error
