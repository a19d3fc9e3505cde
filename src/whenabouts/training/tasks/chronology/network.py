"""The document model in torch, and its losses."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from whenabouts.encoder.folder import Weights
from whenabouts.timeline.chronology import titles
from whenabouts.timeline.chronology.network import (
    FACTUALITY,
    KEY,
    LEADING,
    Network,
    Operations,
    members,
    shapes,
)
from whenabouts.timeline.chronology.scores import Scores
from whenabouts.training.tasks.chronology.targets import Choices, Example, Flags

#: The weight of one item of each head. Pairs are many, and nearly all of them are easy.
_WEIGHTS = {
    "key": 0.5,
    "factuality": 0.4,
    "date": 1.0,
    "origin": 1.0,
    "coreference": 0.6,
    "order": 0.15,
    "title": 0.3,
}
_NEVER = -1e4


class Trainable(nn.Module):
    """Its forward pass gives the summed loss of some examples."""

    def __init__(self, examples: Sequence[Example], dropout: float, networks: int = 1) -> None:
        super().__init__()
        self._dropout = dropout
        sizes = shapes(examples[0].words.shape[1])
        self._names = [f"{number}:{name}" for number in range(networks) for name in sizes]
        fixed: dict[str, np.ndarray] = {}
        for kind, vectors in (
            ("nodes", [e.graph.vectors for e in examples]),
            ("words", [e.words[::8] for e in examples]),
        ):
            stacked = np.concatenate(vectors).astype(np.float32)
            fixed |= {f"{kind}.mean": stacked.mean(0), f"{kind}.scale": 1 / (stacked.std(0) + 1e-3)}
        self.values = nn.ParameterList(
            nn.Parameter(
                torch.tensor(fixed[name]) if name in fixed else _initial(name, shape), name not in fixed
            )
            for _ in range(networks)
            for name, shape in sizes.items()
        )

    def _named(self) -> dict[str, nn.Parameter]:
        return dict(zip(self._names, self.values, strict=True))

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self._named().items() if parameter.requires_grad}

    def weights(self) -> Weights:
        """As they are stored: in half precision."""
        return {name: parameter.detach().cpu().half().numpy() for name, parameter in self._named().items()}

    def load(self, weights: Weights) -> None:
        for name, parameter in self._named().items():
            parameter.data.copy_(torch.from_numpy(weights[name]))

    def networks(self) -> list[Network]:
        operations = _Torch(self.values[0].device, self._dropout * self.training)
        return [Network(weights, operations) for weights in members(self._named())]

    def forward(self, examples: Sequence[Example]) -> Tensor:
        losses = [
            example.weight * _WEIGHTS[head] * loss
            for network in self.networks()
            for example in examples
            for head, loss in _losses(network, example).items()
        ]
        return torch.stack(losses).sum()


def _initial(name: str, shape: tuple[int, ...]) -> Tensor:
    if name.endswith((".bias", ".distances")):
        # Few pairs of mentions corefer, and learning that first would flatten the head.
        return torch.full(shape, -4.0 * (name == "coreference.output.bias"))
    if name.endswith(".weight"):
        return (
            torch.randn(shape)
            * (0.2 if name.endswith((".merge.weight", ".narrow.weight", ".output.weight")) else 0.6)
            / shape[0] ** 0.5
        )
    return torch.randn(shape) * (0.08 if name.endswith(".features") else 0.5)


class _Torch(Operations):
    def __init__(self, device: torch.device, dropout: float) -> None:
        self._device, self._dropout = device, dropout

    def array(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self._device).float()

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts))

    def take(self, rows: Tensor, chosen: np.ndarray) -> Tensor:
        return rows.index_select(0, torch.as_tensor(chosen % len(rows), device=self._device))

    def embed(self, table: Tensor, features: np.ndarray) -> Tensor:
        # A product with one-hot rows is several times as fast to differentiate as a look-up.
        used = int(features.max(initial=0)) + 1
        hot = table.new_zeros(len(features), used).scatter_(
            1, torch.as_tensor(features, device=self._device).long(), 1
        )
        return hot @ table[:used]

    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def softmax(self, values: Tensor) -> Tensor:
        return values.softmax(-1)

    def normalised(self, values: Tensor) -> Tensor:
        return functional.layer_norm(values, values.shape[-1:])

    def dropout(self, values: Tensor, share: float = 1.0) -> Tensor:
        rate = self._dropout * share
        return values * ((torch.rand_like(values) >= rate) / (1 - rate)) if rate else values


def _losses(network: Network, example: Example) -> dict[str, Tensor]:
    scores = Scores.of(
        example.graph, network, network.words(example.words) if len(example.title_pairs) else None
    )
    losses = {
        "key": _flag_loss(scores.events[:, KEY], example.key)
        + _flag_loss(scores.events[:, LEADING], example.leading),
        "factuality": _choice_loss(scores.events[:, FACTUALITY], example.factuality),
        "date": _choice_loss(scores.dates, example.dates),
        "origin": _choice_loss(scores.origins, example.origins),
        "coreference": _flag_loss(scores.coreference, example.coreference),
        "order": _flag_loss(scores.order, example.order),
    }
    if len(pairs := example.title_pairs):
        logits = scores.titles(pairs)
        losses["title"] = (
            crf_loss(logits, pairs.left, example.title_words)
            + _choice_loss(logits[:, titles.ACTOR_OPENS], example.actor_opens)
            + _choice_loss(logits[:, titles.ACTOR_CLOSES], example.actor_closes)
        )
    return losses


def _flag_loss(logits: Tensor, flags: Flags) -> Tensor:
    right, weights = (torch.as_tensor(each).to(logits) for each in (flags.right, flags.weights))
    return functional.binary_cross_entropy_with_logits(logits, right, weights, reduction="sum")


def _choice_loss(logits: Tensor, choices: Choices) -> Tensor:
    """-log of the summed probability of the right choices."""
    padded = torch.cat([logits.reshape(-1), logits.new_full((1,), _NEVER)])
    offered = padded[torch.as_tensor(choices.offered, device=logits.device)]
    right = offered.masked_fill(torch.as_tensor(~choices.right, device=logits.device), _NEVER)
    return (offered.logsumexp(1) - right.logsumexp(1)) @ torch.as_tensor(choices.weights).to(logits)


def crf_loss(logits: Tensor, owners: np.ndarray, inside: np.ndarray) -> Tensor:
    """The negative log-likelihood of titles. `owners` says whose word each row of `logits` is."""
    _, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
    # One word beyond each sentence, which is in no title, closes its last stretch.
    steps = np.arange(2 ** int(sizes.max()).bit_length())
    places = np.where(steps < sizes[:, None], firsts[:, None] + steps, -1)
    beyond = logits.new_tensor([[_NEVER, 0, 0]])
    within, opens, closes = torch.cat([logits[:, : titles.ACTOR_OPENS], beyond])[places].unbind(-1)
    closed = functional.pad(closes[:, :-1], (1, 0))
    # [titles, words, from, to]: the scores of going between outside (0) and inside (1) at each word.
    moves = torch.stack([torch.zeros_like(within), within + opens, closed, within], -1).unflatten(-1, (2, 2))
    states = np.append(inside, False)[places].astype(np.int64)
    taken = torch.as_tensor(2 * np.pad(states[:, :-1], ((0, 0), (1, 0))) + states, device=logits.device)
    earned = moves.flatten(-2).gather(-1, taken[..., None]).sum()
    while moves.shape[1] > 1:  # The forward algorithm, by halves.
        moves = (moves[:, 0::2, :, :, None] + moves[:, 1::2, None]).logsumexp(3)
    return moves[:, 0, 0, 0].sum() - earned
