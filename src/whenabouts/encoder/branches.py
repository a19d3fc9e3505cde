"""Branches: short sequences that attend to a shared prefix, and never to each other.

So a text is read once for any number of questions, and no answer depends on what else was asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_APART = np.float32(-1e9)


@dataclass(frozen=True)
class Branch:
    ids: np.ndarray
    #: Tokens of the prefix whose trunk output the tower reads again after `ids`, now attending to them.
    echoes: np.ndarray
    #: [ids + echoes, features]: what the tower embeds and adds to its input.
    features: np.ndarray

    def __len__(self) -> int:
        return len(self.ids) + len(self.echoes)

    def positions(self, prefix: int, longest: int) -> np.ndarray:
        """A branch carries on from the prefix's end, as far as the encoder has positions."""
        return np.arange(len(self.ids), dtype=np.int64) + min(prefix, longest - len(self.ids))


def attention_bias(lengths: Sequence[int], prefix: int = 0) -> np.ndarray:
    """[tokens, prefix + tokens]: an additive attention mask. Each sequence sees the prefix and itself."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    own = np.where(owners[:, None] == owners, np.float32(0), _APART)
    return np.pad(own, ((0, 0), (prefix, 0)))
