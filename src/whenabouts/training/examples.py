"""What the loop trains on, whatever the task: token sequences, spans in them, and labels for the heads."""

import random
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from whenabouts.encoder.branches import Branch
from whenabouts.errors import RecipeError
from whenabouts.text.windows import pack


@dataclass(frozen=True)
class Targets:
    """The items that one head must label."""

    #: [items, 1] for a span head and [items, 2] for a pair head: indices of spans.
    spans: np.ndarray
    #: [items, labels]: above 0 on the right labels.
    wanted: np.ndarray
    #: [items, labels]: the labels that the source chose among.
    among: np.ndarray
    #: [items]
    weights: np.ndarray

    @classmethod
    def join(cls, parts: Sequence["Targets"], offsets: Sequence[int]) -> "Targets":
        return cls(
            np.concatenate([part.spans + offset for part, offset in zip(parts, offsets, strict=True)]),
            np.concatenate([part.wanted for part in parts]),
            np.concatenate([part.among for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )


@dataclass(frozen=True)
class Example:
    ids: np.ndarray
    #: [spans, 2]: half-open ranges of what the tower reads: `ids`, and then each branch with its echoes.
    rows: np.ndarray
    targets: Mapping[str, Targets]
    branches: Sequence[Branch] = ()

    def __len__(self) -> int:
        """How many tokens the tower reads."""
        return len(self.ids) + sum(map(len, self.branches))

    @property
    def parts(self) -> list[np.ndarray]:
        """The token ids that the trunk reads: the prefix's, and each branch's."""
        return [self.ids, *(branch.ids for branch in self.branches)]


@dataclass(frozen=True)
class Batch:
    """Examples packed end to end."""

    examples: Sequence[Example]
    rows: np.ndarray
    targets: Mapping[str, Targets]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Batch":
        tokens = np.cumsum([0, *map(len, examples)])
        spans = np.cumsum([0, *(len(example.rows) for example in examples)])
        targets = {}
        for head in sorted({head for example in examples for head in example.targets}):
            having = [index for index, example in enumerate(examples) if head in example.targets]
            targets[head] = Targets.join([examples[i].targets[head] for i in having], spans[having].tolist())
        rows = np.concatenate(
            [example.rows + offset for example, offset in zip(examples, tokens, strict=False)]
        )
        return cls(examples, rows, targets)


#: Whatever a task trains on. Its length counts against a batch's tokens.
AnyExample = TypeVar("AnyExample", bound=Sized)


@dataclass(frozen=True)
class Pool(Generic[AnyExample]):
    """One source's training examples, and the share of them that an epoch draws."""

    examples: Sequence[AnyExample]
    per_epoch: float


def batches(examples: Sequence[AnyExample], budget: int) -> list[list[AnyExample]]:
    """Consecutive examples, `budget` tokens at a time."""
    return list(pack(examples, len, budget))


def epoch_batches(
    pools: Sequence[Pool[AnyExample]], budget: int, seed: int, epoch: int
) -> list[list[AnyExample]]:
    """An epoch's batches, of `budget` tokens."""
    return batches(_draw(pools, seed, epoch), budget)


def sized_batches(
    pools: Sequence[Pool[AnyExample]], size: int, items: Callable[[AnyExample], int], seed: int, epoch: int
) -> list[list[AnyExample]]:
    """An epoch's batches, of at most `size` items unless one example has more.

    Examples without items serve an auxiliary objective. They are dealt out over the batches of the others,
    which are thus the same with that objective as without it.
    """
    primary, auxiliary = (
        _draw(
            [Pool([e for e in p.examples if bool(items(e)) == counted], p.per_epoch) for p in pools],
            seed,
            epoch,
        )
        for counted in (True, False)
    )
    steps = list(pack(primary, items, size))
    if not steps:
        raise RecipeError("training.batch_size finds none of the items that it counts. Use batch_tokens.")
    return [[*step, *auxiliary[index :: len(steps)]] for index, step in enumerate(steps)]


def _draw(pools: Sequence[Pool[AnyExample]], seed: int, epoch: int) -> list[AnyExample]:
    """An epoch's examples, shuffled. A pool that is drawn in part takes turns, so that all of it is seen."""
    drawn: list[AnyExample] = []
    for index, pool in enumerate(pools):
        order = random.Random(f"{seed} pool {index}").sample(pool.examples, len(pool.examples))
        count = int(np.ceil(pool.per_epoch * len(order)))
        drawn += (order[place % len(order)] for place in range(epoch * count, (epoch + 1) * count))
    random.Random(f"{seed} epoch {epoch}").shuffle(drawn)
    return drawn
