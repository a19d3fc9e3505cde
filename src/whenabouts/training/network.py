"""The trainable model: an encoder from transformers, cut into trunk and tower, with heads on top."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel
from transformers.utils import logging as transformers_logging

from whenabouts.encoder import pretrained
from whenabouts.encoder.branches import attention_bias
from whenabouts.encoder.folder import AdapterSpec, HeadSpec
from whenabouts.encoder.heads import DISTANCES, FEATURES_HEAD, distances, pooling
from whenabouts.training.examples import Batch, Example

# In 16 bits, a CPU compiles a kernel for each new shape of product, which can take longer than the product.
# So the layers get their rows in multiples of this, and the small heads work in 32 bits.
_ROWS = 32


class SpanHead(nn.Module):
    def __init__(self, hidden: int, spec: HeadSpec) -> None:
        super().__init__()
        self.project = nn.Linear(hidden, spec.width) if spec.width else None
        self.output = nn.Linear(spec.width or hidden, len(spec.labels))

    def forward(self, vectors: Tensor, rows: np.ndarray, spans: np.ndarray) -> Tensor:
        chosen = vectors[spans[:, 0]]
        return self.output(chosen if self.project is None else self.project(chosen).relu())


class PairHead(nn.Module):
    """An MLP on [x, y, x*y] and the distance between the two spans."""

    def __init__(self, hidden: int, spec: HeadSpec) -> None:
        super().__init__()
        self.project = nn.Linear(hidden, spec.width)
        self.first, self.second, self.both = (nn.Linear(spec.width, spec.width) for _ in range(3))
        self.distance = nn.Embedding(DISTANCES, spec.width)
        nn.init.zeros_(self.distance.weight)
        self.output = nn.Linear(spec.width, len(spec.labels))

    def forward(self, vectors: Tensor, rows: np.ndarray, spans: np.ndarray) -> Tensor:
        projected = self.project(vectors)
        first, second = projected[spans[:, 0]], projected[spans[:, 1]]
        apart = self.distance(torch.as_tensor(distances(rows, spans), device=vectors.device))
        return self.output(
            (self.first(first) + self.second(second) + self.both(first * second) + apart).relu()
        )


class FeatureEmbedding(nn.Module):
    """A vector for each feature. They start small beside the trunk's output, which the tower knows."""

    def __init__(self, hidden: int, spec: HeadSpec) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.04 * torch.randn(hidden, len(spec.labels)))

    def forward(self, features: np.ndarray) -> Tensor:
        return functional.linear(torch.as_tensor(features).to(self.weight), self.weight)


_HEADS = {"span": SpanHead, "pair": PairHead, "marks": FeatureEmbedding}


class _AttentionMask(NamedTuple):
    """One sequence's length and, if it has branches, the [length, length] bias that keeps them apart."""

    length: int
    bias: Tensor | None

    @classmethod
    def of(cls, parts: Sequence[int], device: torch.device) -> "_AttentionMask":
        if len(parts) == 1:
            return cls(parts[0], None)
        bias = attention_bias(parts)
        bias[:, : parts[0]] = 0
        return cls(sum(parts), torch.as_tensor(bias, device=device))


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, dropout: float) -> Tensor:
    if query.device.type != "cpu":
        return functional.scaled_dot_product_attention(query, key, value, bias, dropout)
    # On a CPU, attention's backward pass is several times slower in 16 bits.
    with torch.autocast("cpu", enabled=False):
        return functional.scaled_dot_product_attention(
            query.float(), key.float(), value.float(), bias, dropout
        )


def _filled(rows: Tensor) -> Tensor:
    if rows.device.type != "cpu" or not torch.is_autocast_enabled("cpu"):
        return rows
    return functional.pad(rows, (0, 0, 0, -len(rows) % _ROWS))


def _with_echoes(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
    """For each token of the tower: its place in the trunk's output, and its features."""
    sources, features, done = [], [], 0
    for example in examples:
        prefix, done = done, done + len(example.ids)
        sources.append(np.arange(prefix, done))
        features.append(np.zeros((len(example.ids), example.branches[0].features.shape[1]), np.float32))
        for branch in example.branches:
            sources += [np.arange(done, done + len(branch.ids)), prefix + branch.echoes]
            features.append(branch.features)
            done += len(branch.ids)
    return np.concatenate(sources), np.concatenate(features)


class Network(nn.Module):
    """Sequences are packed end to end, so none is padded to another's length."""

    def __init__(
        self,
        folder: Path,
        trunk_layers: int,
        adapter: AdapterSpec,
        heads: Mapping[str, HeadSpec],
        dropout: float,
        attention_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.architecture = pretrained.Architecture.read(folder / pretrained.CONFIG)
        self.trunk_layers = trunk_layers
        # It would list the language-model head's weights as unused, on every run.
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        transformer = AutoModel.from_pretrained(
            folder,
            add_pooling_layer=False,
            use_safetensors=True,
            dtype=torch.float32,
            hidden_dropout_prob=dropout,
        ).requires_grad_(False)
        stored = pretrained.EncoderWeights(folder)
        for name in stored.coded():
            transformer.get_parameter(name).copy_(torch.from_numpy(stored[name]))
        self.embeddings, self.encoder = transformer.embeddings, transformer.encoder
        for layer in self.encoder.layer[trunk_layers:]:
            if adapter.kind == "lora":
                targets = ["query", "key", "value", "dense"]
                inject_adapter_in_model(
                    LoraConfig(r=adapter.rank, lora_alpha=adapter.alpha, target_modules=targets), layer
                )
            elif adapter.kind == "full":
                layer.requires_grad_(True)
        self.embeddings.requires_grad_(adapter.kind == "full" and trunk_layers == 0)
        self._tower = range(
            trunk_layers, trunk_layers if adapter.kind == "none" else self.architecture.layers
        )
        self.dropout = nn.Dropout(dropout)
        self._attention_dropout = attention_dropout
        self.heads = nn.ModuleDict(
            {name: _HEADS[spec.kind](self.architecture.hidden, spec) for name, spec in heads.items()}
        )

    def trained(self) -> dict[str, nn.Parameter]:
        """The parameters that training changes, under the names that a tower's file gives them."""
        return {name.replace(".default", ""): p for name, p in self.named_parameters() if p.requires_grad}

    def narrow(self, dtype: torch.dtype) -> None:
        """Round the frozen matrices for good. Mixed precision would otherwise round them at every step."""
        for module in self.encoder.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.to(dtype)

    def trunk(self, examples: Sequence[Example]) -> Tensor:
        """[tokens, hidden]: the embeddings and the frozen layers."""
        device, shape = self.embeddings.word_embeddings.weight.device, self.architecture
        ids = torch.as_tensor(np.concatenate([part for e in examples for part in e.parts]), device=device)[
            None
        ]
        places = [
            part
            for e in examples
            for part in (np.arange(len(e.ids)), *(b.positions(len(e.ids), shape.longest) for b in e.branches))
        ]
        positions = torch.as_tensor(np.concatenate(places) + shape.first_position, device=device)[None]
        hidden = self.embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))[
            0
        ]
        masks = [_AttentionMask.of(list(map(len, example.parts)), device) for example in examples]
        for layer in self.encoder.layer[: self.trunk_layers]:
            hidden = self._layer(layer, hidden, masks, None)
        return hidden

    def forward(self, batch: Batch, hidden: Tensor | None = None) -> dict[str, Tensor]:
        """Each head's [items, labels] logits. `hidden` is the trunk's output, where that was cached."""
        hidden = self.trunk(batch.examples) if hidden is None else hidden
        if FEATURES_HEAD in self.heads:
            sources, features = _with_echoes(batch.examples)
            with torch.autocast("cpu", enabled=False):
                hidden = hidden[sources] + self.heads[FEATURES_HEAD](features)
        masks = [
            _AttentionMask.of([len(e.ids), *map(len, e.branches)], hidden.device) for e in batch.examples
        ]
        means = pooling(batch.rows, len(hidden))
        judged = np.concatenate([targets.spans.ravel() for targets in batch.targets.values()])
        needed = np.flatnonzero(means[judged].any(axis=0))
        for index in self._tower:
            hidden = self._layer(
                self.encoder.layer[index], hidden, masks, needed if index == self._tower[-1] else None
            )
        if not self._tower:
            hidden = hidden[needed]
        with torch.autocast("cpu", enabled=False):
            hidden = hidden.float()
            vectors = self.dropout(torch.as_tensor(means[:, needed]).to(hidden) @ hidden)
            return {
                head: self.heads[head](vectors, batch.rows, targets.spans)
                for head, targets in batch.targets.items()
                if head in self.heads
            }

    def _layer(
        self, layer: Any, hidden: Tensor, masks: Sequence[_AttentionMask], only: np.ndarray | None
    ) -> Tensor:
        """One transformer layer. With `only`, the output has just those tokens, at a fraction of the cost."""
        hidden = _filled(hidden)
        asking = hidden if only is None else _filled(hidden[only])
        lengths = counts = [mask.length for mask in masks]
        biases = [mask.bias for mask in masks]
        if only is not None:
            starts = np.cumsum([0, *lengths])
            kept = np.split(only, np.searchsorted(only, starts[1:-1]))
            counts = list(map(len, kept))
            biases = [
                b if b is None else b[rows - at] for b, rows, at in zip(biases, kept, starts, strict=False)
            ]
        attention, heads = layer.attention.self, self.architecture.heads

        def split(values: Tensor, sizes: list[int]) -> Sequence[Tensor]:
            return values[: sum(sizes)].unflatten(1, (heads, -1)).transpose(0, 1)[None].split(sizes, dim=2)

        parts = zip(
            split(attention.query(asking), counts),
            split(attention.key(hidden), lengths),
            split(attention.value(hidden), lengths),
            biases,
            strict=True,
        )
        dropout = self._attention_dropout if self.training else 0.0
        context = torch.cat([_attend(*part, dropout) for part in parts], dim=2)
        attended = layer.attention.output(_filled(context[0].transpose(0, 1).flatten(1)), asking)
        return layer.output(layer.intermediate(attended), attended)[: sum(counts)]
