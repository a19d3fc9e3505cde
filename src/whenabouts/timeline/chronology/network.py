"""The document model: a small transformer over nodes, and the heads that score nodes and their pairs.

It is written once, over the few operations in which NumPy and torch differ. Training supplies torch's.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from whenabouts.encoder.heads import softmax
from whenabouts.scales import FACTUALITIES
from whenabouts.timeline.chronology.candidates import NAMING, SPECIALS
from whenabouts.timeline.chronology.features import FEATURES, VALUES, Pairs, codes, signed
from whenabouts.timeline.chronology.nodes import Nodes
from whenabouts.timex.prefixes import PRECISIONS

#: A NumPy array or a torch tensor.
Array = Any

WIDTH, LAYERS, _ATTENTION_HEADS, _PAIR_WIDTH, _WORD_WIDTH = 128, 2, 4, 64, 128
#: A node attends to this many on either side.
_REACH = 48
_CHUNK = 4096
_NAMED = 3.0
#: The outputs of each head that scores pairs.
PAIR_HEADS = {"date": len(PRECISIONS), "origin": 1, "coreference": 1, "order": 1, "title": 5}
#: The outputs of the head that scores events: is it of a key row, is it that row's title, and its factuality.
KEY, LEADING, FACTUALITY = 0, 1, slice(2, 2 + len(FACTUALITIES))


def shapes(encoder: int) -> dict[str, tuple[int, ...]]:
    """The shape of every weight, for an encoder of that width. A matrix is [inputs, outputs]."""
    table = FEATURES * VALUES
    found: dict[str, tuple[int, ...]] = {
        "nodes.mean": (2 * encoder,), "nodes.scale": (2 * encoder,),
        "words.mean": (encoder,), "words.scale": (encoder,),
        "nodes.features": (table, WIDTH), "specials": (len(SPECIALS), WIDTH),
        "coreference.cosine": (1, _PAIR_WIDTH),
    }  # fmt: skip
    layers = {
        "nodes": (2 * encoder, WIDTH),
        "words": (encoder, _WORD_WIDTH),
        "title.event": (WIDTH, _WORD_WIDTH),
        "event.hidden": (WIDTH, WIDTH),
        "event.output": (WIDTH, FACTUALITY.stop),
    }
    for layer in range(LAYERS):
        found[f"{layer}.distances"] = table, _ATTENTION_HEADS
        layers |= {f"{layer}.attend": (WIDTH, 3 * WIDTH), f"{layer}.merge": (WIDTH, WIDTH)}
        layers |= {f"{layer}.widen": (WIDTH, 2 * WIDTH), f"{layer}.narrow": (2 * WIDTH, WIDTH)}
    for head, outputs in PAIR_HEADS.items():
        found[f"{head}.features"] = table, _PAIR_WIDTH
        layers |= dict.fromkeys(
            (f"{head}.left", f"{head}.right"), (_WORD_WIDTH if head == "title" else WIDTH, 2 * _PAIR_WIDTH)
        )
        layers |= {f"{head}.both": (_PAIR_WIDTH, _PAIR_WIDTH), f"{head}.output": (_PAIR_WIDTH, outputs)}
    for name, shape in layers.items():
        found |= {f"{name}.weight": shape, f"{name}.bias": shape[1:]}
    return found


def members(weights: Mapping[str, Array]) -> list[dict[str, Array]]:
    """The weights of each network of an ensemble, which are stored as `NUMBER:NAME`."""
    found: dict[str, dict[str, Array]] = {}
    for key, weight in sorted(weights.items()):
        number, _, name = key.partition(":")
        if name:
            found.setdefault(number, {})[name] = weight
    return list(found.values())


class Operations:
    """NumPy's. Dropout is for training alone."""

    def array(self, values: np.ndarray) -> Array:
        return values.astype(np.float32, copy=False)

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts)

    def take(self, rows: Array, chosen: np.ndarray) -> Array:
        return rows.take(chosen, axis=0)

    def embed(self, table: Array, features: np.ndarray) -> Array:
        """[items, width]: the sum of the table's rows for each item's features."""
        first, *others = features.T.astype(np.intp, order="C")
        total = table.take(first, axis=0)
        for column in others:
            total += table.take(column, axis=0)
        return total

    def relu(self, values: Array) -> Array:
        return np.maximum(values, 0)

    def softmax(self, values: Array) -> Array:
        return softmax(values)

    def normalised(self, values: Array) -> Array:
        centred = values - values.mean(-1, keepdims=True)
        return centred / np.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5)

    def dropout(self, values: Array, share: float = 1.0) -> Array:
        return values


class Network:
    def __init__(self, weights: Mapping[str, Array], operations: Operations | None = None) -> None:
        self._weights, self._do = weights, operations or Operations()

    def standardised(self, kind: str, vectors: np.ndarray) -> Array:
        """The encoder's vectors for "nodes" or "words", whose few huge dimensions would drown the others."""
        return (self._do.array(vectors) - self._weights[f"{kind}.mean"]) * self._weights[f"{kind}.scale"]

    def words(self, vectors: np.ndarray) -> Array:
        return self._linear("words", self._do.dropout(self.standardised("words", vectors)))

    def encode(self, nodes: Nodes, inputs: Array) -> Array:
        """[nodes + specials, WIDTH], from the nodes' standardised vectors."""
        do = self._do
        states = self._linear("nodes", do.dropout(inputs)) + do.embed(
            self._weights["nodes.features"], nodes.codes
        )
        states = do.take(states, nodes.in_order)
        places = np.stack([nodes.position, nodes.sentence, nodes.block])[:, nodes.in_order]
        for layer in range(LAYERS):
            attended = self._attend(layer, do.normalised(states), places)
            states = states + do.dropout(self._linear(f"{layer}.merge", attended), 0.5)
            hidden = do.relu(self._linear(f"{layer}.widen", do.normalised(states)))
            states = states + do.dropout(self._linear(f"{layer}.narrow", hidden), 0.5)
        return do.join([do.take(do.normalised(states), nodes.position), self._weights["specials"]])

    def _attend(self, layer: int, states: Array, places: np.ndarray) -> Array:
        do, size = self._do, WIDTH // _ATTENTION_HEADS
        parts = self._linear(f"{layer}.attend", states).reshape(len(states), -1, size).swapaxes(0, 1)
        queries, keys, values = parts.reshape(3, _ATTENTION_HEADS, len(states), size)
        attended = []
        for first in range(0, len(states), 2 * _REACH):
            own, seen = slice(first, first + 2 * _REACH), slice(max(0, first - _REACH), first + 3 * _REACH)
            apart = places[:, None, seen] - places[:, own, None]
            bias = do.embed(
                self._weights[f"{layer}.distances"], codes(signed(apart.reshape(len(places), -1)))
            )
            # The factor lets the few steps of training move a bias far enough to matter.
            bias = 4 * bias.swapaxes(0, 1).reshape(-1, *apart.shape[1:]) - do.array(
                1e4 * (abs(apart[0]) > _REACH)
            )
            attention = do.softmax(queries[:, own] @ keys[:, seen].swapaxes(1, 2) / size**0.5 + bias)
            attended.append((attention @ values[:, seen]).swapaxes(0, 1).reshape(-1, WIDTH))
        return do.join(attended)

    def events(self, states: Array) -> Array:
        """[events, outputs]: the logits at `KEY`, `LEADING` and `FACTUALITY`."""
        hidden = self._do.relu(self._linear("event.hidden", self._do.dropout(states, 0.5)))
        return self._linear("event.output", hidden)

    def pairs(self, head: str, states: Array, pairs: Pairs) -> Array:
        """[pairs, outputs] logits."""
        return self._pairs(head, states, states, pairs)

    def prior(self, origins: Pairs) -> Array:
        """[pairs]: an offset likely counts from the event that it names. Few are labelled."""
        return self._do.array(_NAMED * np.isin(origins.codes[:, 0], NAMING))

    def coreference(self, states: Array, inputs: Array, pairs: Pairs) -> Array:
        """[pairs] logits. The likeness of two mentions' vectors carries over to unseen words."""
        trunk = self._do.normalised(inputs[:, : inputs.shape[1] // 2])
        return self._pairs("coreference", states, states, pairs, trunk)[:, 0]

    def titles(self, states: Array, words: Array, triggers: np.ndarray, pairs: Pairs) -> Array:
        """[pairs, 5] logits for events with words. `triggers` has the index of each event's own word."""
        events = self._linear("title.event", states[: len(triggers)]) + self._do.take(words, triggers)
        return self._pairs("title", events, words, pairs)

    def _pairs(self, head: str, left: Array, right: Array, pairs: Pairs, alike: Array = None) -> Array:
        do, half, scores = self._do, _PAIR_WIDTH, []
        left = self._linear(f"{head}.left", do.dropout(left, 0.5))
        right = self._linear(f"{head}.right", do.dropout(right, 0.5))
        for first in range(0, max(len(pairs), 1), _CHUNK):
            part = pairs[first : first + _CHUNK]
            one, other = do.take(left, part.left), do.take(right, part.right)
            hidden = (
                self._linear(f"{head}.both", one[:, half:] * other[:, half:])
                + one[:, :half]
                + other[:, :half]
            )
            hidden = hidden + do.embed(self._weights[f"{head}.features"], part.codes)
            if alike is not None and len(part):
                hidden = hidden + 4 * self._cosines(alike, part) * self._weights["coreference.cosine"]
            scores.append(self._linear(f"{head}.output", do.relu(hidden)))
        return do.join(scores)

    def _cosines(self, vectors: Array, pairs: Pairs) -> Array:
        """[pairs, 1]. One product of the few distinct vectors is cheaper than one for each pair."""
        (left, rows), (right, columns) = (
            np.unique(side, return_inverse=True) for side in (pairs.left, pairs.right)
        )
        products = self._do.take(vectors, left) @ self._do.take(vectors, right).T / vectors.shape[1]
        return products[rows, columns][:, None]

    def _linear(self, name: str, values: Array) -> Array:
        return values @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
