"""The classifiers on top of a tower, in NumPy. `training.network` holds their trainable twins."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from whenabouts.encoder.folder import HeadSpec, Weights
from whenabouts.results.doc import Choice

_DISTANCE_EDGES = np.array([-32, -16, -8, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 17, 33])
DISTANCES = len(_DISTANCE_EDGES) + 1
FEATURES_HEAD = "marks"

# The number of BLAS threads belongs to the process, so callers take turns to lower and restore it.
_BLAS_TURN = threading.Lock()


def distances(rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[pairs]: the bucket of each pair's signed distance in tokens."""
    return _DISTANCE_EDGES.searchsorted(rows[pairs[:, 1], 0] - rows[pairs[:, 0], 0], side="right")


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


def all_rounded(probabilities: np.ndarray) -> list:
    """`rounded` for a whole array, as nested lists."""
    return probabilities.astype(np.float64).round(4).tolist()


def choices(
    labels: Sequence[str], probabilities: np.ndarray, chosen: np.ndarray | None = None
) -> list[Choice]:
    """For each row of [items, labels], the label `chosen`, or else the likeliest, with its distribution."""
    places = probabilities.argmax(axis=1) if chosen is None else chosen
    return [
        Choice(labels[place], dict(zip(labels, row, strict=True)))
        for place, row in zip(places.tolist(), all_rounded(probabilities), strict=True)
    ]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """For NumPy's products: idle BLAS threads would spin on the cores that the encoder needs next."""
    with _BLAS_TURN:
        # `limit` would cost more than a small product does.
        counts = [(library, library.get_num_threads()) for library in _blas().lib_controllers]
        for library, _ in counts:
            library.set_num_threads(1)
        try:
            yield
        finally:
            for library, count in counts:
                library.set_num_threads(count)


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    with one_thread():
        return left @ right.T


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
        # Summed in place, for [pairs, width] is the largest array here.
        hidden = self._linear(head, "first", projected)[first]
        hidden += self._linear(head, "second", projected)[second]
        hidden += self._linear(head, "both", projected[first] * projected[second])
        hidden += self._weights[f"heads.{head}.distance.weight"][distances(rows, pairs)]
        return self._linear(head, "output", np.maximum(hidden, 0, out=hidden))

    def embed(self, features: np.ndarray) -> np.ndarray:
        """[tokens, width] from [tokens, features]."""
        return _product(features, self._weights[f"heads.{FEATURES_HEAD}.weight"])

    def _linear(self, head: str, layer: str, values: np.ndarray) -> np.ndarray:
        name = f"heads.{head}.{layer}"
        result = _product(values, self._weights[f"{name}.weight"])
        result += self._weights[f"{name}.bias"]
        return result


def span_vectors(states: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """[spans, width]: the mean of each span's token vectors."""
    if not len(rows):
        return np.empty((0, states.shape[1]), np.float32)
    vectors = states[rows[:, 0]].astype(np.float32, copy=False)
    # Most words are one token.
    for span in np.flatnonzero(rows[:, 1] - rows[:, 0] > 1).tolist():
        first, stop = rows[span].tolist()
        vectors[span] = states[first:stop].sum(axis=0) / (stop - first)
    return vectors
