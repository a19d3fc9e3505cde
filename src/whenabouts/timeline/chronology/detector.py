"""A second detector, of the mentions that a chronology lists and the narrative tower passes over.

That tower learnt its events from news, and is shy of nouns such as "an MRI", "fever" or "the petition".
"""

from collections.abc import Sequence

import numpy as np

from whenabouts.encoder.folder import Weights
from whenabouts.text.spans import Span

PREFIX = "detector."
_WIDTH = 64
# Words with lower log-odds are hardly ever mentions.
_FLOOR = -6.0
# A missed row costs more than a needless mention, so a word is taken from a probability of 0.3.
_EAGERNESS = 0.85


def detector_shapes(hidden: int) -> dict[str, tuple[int, ...]]:
    shapes = {
        "mean": (2 * hidden,),
        "scale": (2 * hidden,),
        "hidden.weight": (2 * hidden, _WIDTH),
        "hidden.bias": (_WIDTH,),
        "output.weight": (_WIDTH,),
    }
    return {PREFIX + name: shape for name, shape in shapes.items()}


def doubtful(logits: np.ndarray) -> np.ndarray:
    """The words that the narrative tower's log-odds turn down, but not firmly."""
    return np.flatnonzero((logits > _FLOOR) & (logits < 0))


def prior(logits: np.ndarray) -> np.ndarray:
    """The log-odds of being a listed mention that the tower's own suggest. The perceptron corrects them."""
    return logits / 2 - 2


class Detector:
    def __init__(self, weights: Weights) -> None:
        self.weights = {name: weight for name, weight in weights.items() if name.startswith(PREFIX)}
        self._parts = {
            name.removeprefix(PREFIX): weight.astype(np.float32) for name, weight in self.weights.items()
        }

    def __call__(self, words: Sequence[Span], vectors: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """The words' log-odds of being events, raised for those that a chronology would list."""
        parts, chosen, raised = self._parts, doubtful(logits), logits.copy()
        inputs = (vectors[chosen] - parts["mean"]) * parts["scale"]
        hidden = np.maximum(inputs @ parts["hidden.weight"] + parts["hidden.bias"], 0)
        raised[chosen] = hidden @ parts["output.weight"] + prior(logits[chosen]) + _EAGERNESS
        return raised
