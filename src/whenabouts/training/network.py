"""The trainable model: an encoder from transformers, cut into trunk and tower, with heads on top."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel
from transformers.utils import logging as transformers_logging

from whenabouts.encoder import pretrained
from whenabouts.encoder.folder import AdapterSpec, HeadSpec
from whenabouts.encoder.heads import DISTANCES, FEATURES_HEAD, distances
from whenabouts.training.attention import Attention, attention_for
from whenabouts.training.examples import Batch, Example
from whenabouts.training.tensors import beside, take

# In 16 bits, a CPU compiles a kernel for each new shape of product, which can take longer than the product.
# So the layers get their rows in multiples of this, and the small heads work in 32 bits.
_ROWS = 32


class SpanHead(nn.Module):
    def __init__(self, hidden: int, spec: HeadSpec) -> None:
        super().__init__()
        self.project = nn.Linear(hidden, spec.width) if spec.width else None
        self.output = nn.Linear(spec.width or hidden, len(spec.labels))

    def forward(self, vectors: Tensor, rows: np.ndarray, spans: np.ndarray) -> Tensor:
        chosen = take(vectors, spans[:, 0])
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
        first, second = take(projected, spans[:, 0]), take(projected, spans[:, 1])
        apart = self.distance(beside(vectors, distances(rows, spans)))
        return self.output(
            (self.first(first) + self.second(second) + self.both(first * second) + apart).relu()
        )


class FeatureEmbedding(nn.Module):
    """A vector for each feature. They start small beside the trunk's output, which the tower knows."""

    def __init__(self, hidden: int, spec: HeadSpec) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.04 * torch.randn(hidden, len(spec.labels)))

    def forward(self, features: np.ndarray) -> Tensor:
        return functional.linear(beside(self.weight, features), self.weight)


_HEADS = {"span": SpanHead, "pair": PairHead, "marks": FeatureEmbedding}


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


def _tokens_under(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of [spans, 2] ranges, one range after another, and where each range begins among them."""
    sizes = rows[:, 1] - rows[:, 0]
    offsets = np.cumsum(sizes) - sizes
    return np.repeat(rows[:, 0] - offsets, sizes) + np.arange(sizes.sum()), offsets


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

    def train(self, mode: bool = True) -> Self:
        """A trunk has no dropout: its output is the same whether it is cached or not."""
        super().train(mode)
        if self.trunk_layers:
            for module in (self.embeddings, *self.encoder.layer[: self.trunk_layers]):
                module.eval()
        return self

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
        table, shape = self.embeddings.word_embeddings.weight, self.architecture
        ids = beside(table, np.concatenate([part for e in examples for part in e.parts]))[None]
        places = [
            part
            for e in examples
            for part in (np.arange(len(e.ids)), *(b.positions(len(e.ids), shape.longest) for b in e.branches))
        ]
        positions = beside(table, np.concatenate(places) + shape.first_position)[None]
        hidden = self.embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))[
            0
        ]
        attend = attention_for([list(map(len, example.parts)) for example in examples], shape.heads, hidden)
        for layer in self.encoder.layer[: self.trunk_layers]:
            hidden = self._layer(layer, hidden, attend, None)
        return hidden

    def forward(self, batch: Batch, hidden: Tensor | None = None) -> dict[str, Tensor]:
        """Each head's [items, labels] logits. `hidden` is the trunk's output, where that was cached."""
        hidden = self.trunk(batch.examples) if hidden is None else hidden
        if FEATURES_HEAD in self.heads:
            sources, features = _with_echoes(batch.examples)
            with torch.autocast(hidden.device.type, enabled=False):
                hidden = take(hidden, sources) + self.heads[FEATURES_HEAD](features)
        parts = [[len(example.ids), *map(len, example.branches)] for example in batch.examples]
        attend = attention_for(parts, self.architecture.heads, hidden)
        judged = np.unique(np.concatenate([targets.spans.ravel() for targets in batch.targets.values()]))
        tokens, offsets = _tokens_under(batch.rows[judged])
        needed, members = np.unique(tokens, return_inverse=True)
        for index in self._tower:
            hidden = self._layer(
                self.encoder.layer[index], hidden, attend, needed if index == self._tower[-1] else None
            )
        if not self._tower:
            hidden = take(hidden, needed)
        with torch.autocast(hidden.device.type, enabled=False):
            vectors = self.dropout(
                functional.embedding_bag(beside(hidden, members), hidden.float(), beside(hidden, offsets))
            )
            return {
                head: self.heads[head](vectors, batch.rows[judged], judged.searchsorted(targets.spans))
                for head, targets in batch.targets.items()
                if head in self.heads
            }

    def _layer(self, layer: Any, hidden: Tensor, attend: Attention, only: np.ndarray | None) -> Tensor:
        """One transformer layer. With `only`, the output has just those tokens, at a fraction of the cost."""
        count, hidden = len(hidden if only is None else only), _filled(hidden)
        asking = hidden if only is None else _filled(take(hidden, only))
        own, dropout = layer.attention.self, self._attention_dropout if layer.training else 0.0
        context = attend(own.query(asking), own.key(hidden), own.value(hidden), only, dropout)
        attended = layer.attention.output(_filled(context), asking)
        return layer.output(layer.intermediate(attended), attended)[:count]
