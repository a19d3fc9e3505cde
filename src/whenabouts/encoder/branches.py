"""Branches: short sequences that attend to a stem, which never attends to them, nor they to each other.

So a text is read once for any number of questions, and no answer depends on what else was asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_APART = np.float32(-1e9)


@dataclass(frozen=True)
class Branch:
    ids: np.ndarray
    #: Tokens of the stem whose trunk output the tower reads again after `ids`, now in sight of them.
    echoes: np.ndarray
    #: [ids + echoes, marks]: features, which the tower embeds and adds to its input.
    marks: np.ndarray

    def __len__(self) -> int:
        return len(self.ids) + len(self.echoes)

    def positions(self, stem: int, longest: int) -> np.ndarray:
        """A branch carries on from the stem's end, as far as the encoder has positions."""
        return np.arange(len(self.ids), dtype=np.int64) + min(stem, longest - len(self.ids))


def attention_bias(lengths: Sequence[int], stem: int = 0) -> np.ndarray:
    """[tokens, stem + tokens]: 0 where a token of these sequences may look, which is the stem and its own."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    own = np.where(owners[:, None] == owners, np.float32(0), _APART)
    return np.pad(own, ((0, 0), (stem, 0)))
