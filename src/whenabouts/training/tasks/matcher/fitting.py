"""Fitting the matcher's three small models."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from whenabouts.questions.lexicon import WIDTH
from whenabouts.questions.linking import CANDIDATES, Features, Ranker
from whenabouts.questions.parsing import (
    CONTINUES,
    OPENS,
    OPERATIONS,
    OUTSIDE,
    Linear,
    Parse,
    Parser,
    question_features,
    tokenize,
    word_features,
)

_KINDS, _HIDDEN = 4, 32
_BATCH = 96
# A feature that is seen less often is noise, and most of the file's size.
_SEEN = 4


def fit_parser(parses: Sequence[Parse]) -> Parser:
    questions, operations, words, tags = [], [], [], []
    for parse in parses:
        spans, tokens = tokenize(parse.question)
        questions.append(question_features(tokens))
        operations.append(list(OPERATIONS).index(parse.operation))
        if parse.spans:
            words += word_features(tokens, parse.operation)
            inside = [next((a for a in parse.spans if a[0] <= start < a[1]), None) for start, _ in spans]
            for own, last in zip(inside, [None, *inside], strict=False):
                tags.append(OUTSIDE if own is None else CONTINUES if own == last else OPENS)
    return Parser(_fit_linear(questions, operations, len(OPERATIONS), 64), _fit_linear(words, tags, 3, 512))


def _fit_linear(examples: Sequence[Sequence[str]], labels: Sequence[int], classes: int, batch: int) -> Linear:
    """Multinomial logistic regression by AdaGrad, with features dropped at random."""
    counts = Counter(name for example in examples for name in example)
    known = {name: at for at, name in enumerate(name for name, count in counts.items() if count >= _SEEN)}
    rows = np.full((len(examples), max(map(len, examples))), len(known))
    for row, example in zip(rows, examples, strict=True):
        row[: len(example)] = [known.get(name, len(known)) for name in example]
    inputs, targets = torch.from_numpy(rows), torch.tensor(labels)
    bag = nn.EmbeddingBag(len(known) + 1, classes, mode="sum", padding_idx=len(known))
    nn.init.zeros_(bag.weight)
    optimizer = torch.optim.Adagrad(bag.parameters(), 0.25, initial_accumulator_value=0.1)
    for _ in range(6):
        for chosen in torch.randperm(len(inputs)).split(batch * 2):
            kept = inputs[chosen].masked_fill(torch.rand(len(chosen), inputs.shape[1]) < 0.2, len(known))
            optimizer.zero_grad()
            functional.cross_entropy(bag(kept), targets[chosen], reduction="sum").backward()
            optimizer.step()
    return Linear(known, bag.weight.detach().numpy()[:-1])


class TrainableRanker(nn.Module):
    """`linking.Ranker`, over padded batches."""

    def __init__(self, pair_features: int, row_features: int, dropout: float) -> None:
        super().__init__()
        self.kind = nn.Linear(WIDTH, _KINDS)
        self.pair = nn.Linear(pair_features + _KINDS, _HIDDEN)
        self.attention = nn.Linear(pair_features + _KINDS, 1)
        self.row = nn.Linear(2 * _HIDDEN + row_features, _HIDDEN)
        self.score = nn.Linear(_HIDDEN, 1)
        self.dropout = nn.Dropout(dropout)

    def forward(self, pairs: Tensor, vectors: Tensor, own: Tensor, shown: Tensor) -> Tensor:
        """[batch, rows + 1] log-probabilities, the last of which is that of no row."""
        kinds = self.kind(functional.dropout(vectors, 0.4, self.training)).tanh()
        pairs = torch.cat([pairs, kinds[:, None].expand(-1, pairs.shape[1], -1, -1)], 3)
        states = self.pair(pairs).relu()
        pooled = torch.cat([(self.attention(pairs).softmax(2) * states).sum(2), states.amax(2), own], 2)
        scores = self.score(self.dropout(self.row(pooled).relu()))[..., 0].masked_fill(~shown, -1e4)
        return functional.pad(scores, (0, 1)).log_softmax(1)


def batches(examples: Sequence[tuple[Features, Sequence[int]]]) -> Iterator[list[Tensor]]:
    """The ranker's inputs and then the right answers, for arguments with the same number of words."""
    for words in sorted({len(features.vectors) for features, _ in examples}):
        columns = []
        for features, right in examples:
            if len(features.vectors) == words:
                more = CANDIDATES - len(features.rows)
                is_right = [row in right for row in features.rows]
                columns.append(
                    (
                        np.pad(features.pairs, ((0, more), (0, 0), (0, 0))) if more else features.pairs,
                        features.vectors,
                        np.pad(features.own, ((0, more), (0, 0))) if more else features.own,
                        np.arange(CANDIDATES) < len(features.rows),
                        np.array([*is_right, *[False] * more, not any(is_right)]),
                    )
                )
        yield [torch.from_numpy(np.stack(column)) for column in zip(*columns, strict=True)]


def fit_ranker(
    examples: Sequence[tuple[Features, Sequence[int]]],
    networks: int,
    epochs: int,
    rate: float,
    dropout: float,
) -> Ranker:
    """An example is an argument's features and the rows that it names. Their summed probability is raised."""
    groups, states = list(batches(examples)), []
    for _ in range(networks):
        network = TrainableRanker(groups[0][0].shape[3], groups[0][2].shape[2], dropout)
        optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
        steps = epochs * sum(-(-len(group[0]) // _BATCH) for group in groups)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, steps)
        for _ in range(epochs):
            parts = [
                (group, part) for group in groups for part in torch.randperm(len(group[0])).split(_BATCH)
            ]
            for at in torch.randperm(len(parts)).tolist():
                *inputs, right = (column[parts[at][1]] for column in parts[at][0])
                optimizer.zero_grad()
                (-network(*inputs).masked_fill(~right, -1e4).logsumexp(1).sum() / _BATCH).backward()
                optimizer.step()
                schedule.step()
        states.append(network.state_dict())
    return Ranker({name: np.stack([state[name].numpy() for state in states]) for name in states[0]})


def fit_logistic(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic regression with a unit Gaussian prior, by Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (chances * (1 - chances)) @ features + np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (labels - chances) - weights)
    return weights
