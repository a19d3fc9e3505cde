"""Self-attention over sequences that are packed end to end.

A sequence is given as the lengths of its parts: a prefix, then branches, which see it and themselves.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from whenabouts.encoder.branches import attention_bias
from whenabouts.training.tensors import beside

Parts = Sequence[Sequence[int]]
# cuDNN's kernel is left out, for it plans each new shape anew. The others copy a mask that is not aligned.
_KERNELS, _ALIGNMENT = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH], 16


class Attention(Protocol):
    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, only: np.ndarray | None, dropout: float
    ) -> Tensor:
        """The context, from [tokens, hidden] projections. With `only`, `query` has just those tokens."""


def attention_for(sequences: Parts, heads: int, hidden: Tensor) -> Attention:
    return Sequential(sequences, heads) if hidden.device.type == "cpu" else Padded(sequences, heads, hidden)


class Sequential:
    """One sequence at a time, which spends no arithmetic on padding: for a CPU."""

    def __init__(self, sequences: Parts, heads: int) -> None:
        self._heads, self._lengths = heads, list(map(sum, sequences))
        self._biases = [_branch_bias(parts) if len(parts) > 1 else None for parts in sequences]

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, only: np.ndarray | None, dropout: float
    ) -> Tensor:
        lengths = counts = self._lengths
        biases = self._biases
        if only is not None:
            starts = np.cumsum([0, *lengths])
            kept = np.split(only, np.searchsorted(only, starts[1:-1]))
            counts = list(map(len, kept))
            biases = [
                b if b is None else b[rows - at] for b, rows, at in zip(biases, kept, starts, strict=False)
            ]

        def split(values: Tensor, sizes: list[int]) -> Sequence[Tensor]:
            by_head = values[: sum(sizes)].float().unflatten(1, (self._heads, -1)).transpose(0, 1)
            return by_head[None].split(sizes, dim=2)

        parts = zip(split(query, counts), split(key, lengths), split(value, lengths), biases, strict=True)
        # On a CPU, attention's backward pass is several times slower in 16 bits.
        with torch.autocast("cpu", enabled=False):
            context = torch.cat([functional.scaled_dot_product_attention(*p, dropout) for p in parts], dim=2)
        return context[0].transpose(0, 1).flatten(1)


class Padded:
    """All sequences in one call, padded to the longest: for a GPU, where a call costs more than its work."""

    def __init__(self, sequences: Parts, heads: int, like: Tensor) -> None:
        lengths = np.array(list(map(sum, sequences)))
        inside = np.arange(lengths.max() + -lengths.max() % _ALIGNMENT) < lengths[:, None]
        owners = np.full(inside.shape, -1)
        owners[inside] = np.concatenate([np.repeat(np.arange(len(parts)), parts) for parts in sequences])
        keys = beside(like, owners)[:, None, None]
        self._seen = (keys == 0) | (keys == keys.transpose(2, 3))
        self._heads, self._places = heads, beside(like, np.flatnonzero(inside))
        self._biases: dict[torch.dtype, Tensor] = {}

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, only: np.ndarray | None, dropout: float
    ) -> Tensor:
        count, _, length, _ = self._seen.shape
        asking = self._places if only is None else self._places[beside(query, only)]

        def pad(values: Tensor, places: Tensor) -> Tensor:
            padded = values.new_zeros(count * length, values.shape[1])
            padded.index_copy_(0, places, values[: len(places)])
            return padded.view(count, length, self._heads, -1).transpose(1, 2)

        if query.dtype not in self._biases:
            self._biases[query.dtype] = torch.where(self._seen, 0.0, -torch.inf).to(query.dtype)
        projections = pad(query, asking), pad(key, self._places), pad(value, self._places)
        with sdpa_kernel(_KERNELS):
            context = functional.scaled_dot_product_attention(
                *projections, self._biases[query.dtype], dropout
            )
        return context.transpose(1, 2).reshape(count * length, -1).index_select(0, asking)


def _branch_bias(parts: Sequence[int]) -> Tensor:
    bias = attention_bias(parts)
    bias[:, : parts[0]] = 0
    return torch.from_numpy(bias)
