"""The pair model: the probability that two mentions are one event. One model serves every model folder."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from whenabouts.encoder.heads import sigmoid
from whenabouts.files import atomic_file

SHIPPED_FILE = Path(__file__).with_name("pairs.safetensors")


@dataclass(frozen=True, eq=False)
class PairModel:
    """A perceptron with one hidden layer, beside a linear path."""

    #: [features, hidden], [hidden], [hidden], [features], []
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    linear: np.ndarray
    bias: np.ndarray
    #: The mean probability, over their pairs of mentions, from which two clusters are merged.
    threshold: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        units = np.maximum(features @ self.hidden + self.hidden_bias, 0)
        return sigmoid(units @ self.output + features @ self.linear + self.bias)

    def save(self, path: Path) -> None:
        arrays = {
            each.name: np.array(getattr(self, each.name), np.float32, order="C") for each in fields(self)
        }
        with atomic_file(path) as partial:
            partial.write_bytes(save(arrays))


@cache
def shipped_model() -> PairModel:
    return PairModel(**load_file(SHIPPED_FILE))
