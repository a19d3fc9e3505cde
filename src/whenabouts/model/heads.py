"""The classifiers on top of a tower, in NumPy. `training.network` holds their trainable twins."""

from collections.abc import Mapping, Sequence

import numpy as np

from whenabouts.doc import Choice
from whenabouts.model.folder import HeadSpec, Weights

_DISTANCE_EDGES = np.array([-32, -16, -8, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 17, 33])
DISTANCES = len(_DISTANCE_EDGES) + 1
MARKS_HEAD = "marks"


def distances(rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[pairs]: the bucket of each pair's signed distance in tokens."""
    return np.digitize(rows[pairs[:, 1], 0] - rows[pairs[:, 0], 0], _DISTANCE_EDGES)


def pooling(rows: np.ndarray, tokens: int) -> np.ndarray:
    """[spans, tokens]: the matrix that gives each span the mean of its tokens' vectors."""
    places = np.arange(tokens)
    inside = ((rows[:, :1] <= places) & (places < rows[:, 1:])).astype(np.float32)
    return inside / inside.sum(axis=1, keepdims=True)


def softmax(logits: np.ndarray, axis: int = -1) -> np.ndarray:
    exponentials = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return exponentials / exponentials.sum(axis=axis, keepdims=True)


def log_odds(logits: np.ndarray) -> np.ndarray:
    """[items] from the [items, 2] logits of "no" and "yes"."""
    return logits[:, 1] - logits[:, 0]


def sigmoid(odds: np.ndarray | float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -odds))


def rounded(probability: float | np.floating) -> float:
    """A probability as results give it. Further digits would be noise from the order of additions."""
    return round(float(probability), 4)


def choice(labels: Sequence[str], probabilities: np.ndarray, chosen: int | None = None) -> Choice:
    """The label `chosen`, or else the likeliest, with its distribution."""
    label = labels[int(probabilities.argmax()) if chosen is None else chosen]
    return Choice(label, dict(zip(labels, map(rounded, probabilities.tolist()), strict=True)))


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left @ right.T. A threaded BLAS would spin on the cores that the encoder is about to need."""
    return np.einsum("ij,kj->ik", left, right)


class Heads:
    def __init__(self, specs: Mapping[str, HeadSpec], weights: Weights) -> None:
        self.specs = specs
        self._weights = {name: value for name, value in weights.items() if name.startswith("heads.")}

    def spans(self, head: str, vectors: np.ndarray) -> np.ndarray:
        """[spans, labels] logits from [spans, width] vectors."""
        if self.specs[head].width:
            vectors = np.maximum(self._linear(head, "project", vectors), 0)
        return self._linear(head, "output", vectors)

    def pairs(self, head: str, vectors: np.ndarray, rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """[pairs, labels] logits; `pairs` is [pairs, 2] and indexes `vectors` and their token `rows`."""
        projected = self._linear(head, "project", vectors)
        first, second = pairs.T
        hidden = (
            self._linear(head, "first", projected)[first]
            + self._linear(head, "second", projected)[second]
            + self._linear(head, "both", projected[first] * projected[second])
            + self._weights[f"heads.{head}.distance.weight"][distances(rows, pairs)]
        )
        return self._linear(head, "output", np.maximum(hidden, 0))

    def embed(self, marks: np.ndarray) -> np.ndarray:
        """[tokens, width] from [tokens, marks]."""
        return _product(marks, self._weights[f"heads.{MARKS_HEAD}.weight"])

    def _linear(self, head: str, layer: str, values: np.ndarray) -> np.ndarray:
        name = f"heads.{head}.{layer}"
        return _product(values, self._weights[f"{name}.weight"]) + self._weights[f"{name}.bias"]


def span_vectors(states: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """[spans, width]: the mean of each span's token vectors."""
    means = [states[first:stop].mean(axis=0) for first, stop in rows]
    return np.array(means, dtype=np.float32).reshape(len(rows), states.shape[1])
