"""The objectives. Each is a weighted sum over items, which the task divides by the batch's total weight."""

import numpy as np
import torch
from torch import Tensor

from whenabouts.training.examples import Targets
from whenabouts.training.tensors import beside


def set_loss(logits: Tensor, targets: Targets) -> Tensor:
    """-log P(a right label | one of the labels chosen among).

    This is cross-entropy where one label is right and all were on offer. It also lets a source say
    "anything but future", or "before rather than after", and nothing more. Where `wanted` is a teacher's
    distribution, it is the cross-entropy against that.
    """
    logits = logits.float()
    right = logits.masked_fill(beside(logits, targets.wanted <= 0), -torch.inf)
    offered = logits.masked_fill(beside(logits, ~targets.among), -torch.inf)
    is_soft = beside(logits, np.asarray((targets.wanted % 1 > 0).any(axis=1)))
    shares = beside(logits, targets.wanted / np.maximum(targets.wanted.sum(1, keepdims=True), 1e-9))
    earned = torch.where(is_soft, (shares * logits).sum(1), right.logsumexp(1))
    return (offered.logsumexp(1) - earned).mul(beside(logits, targets.weights)).sum()


def soft_cross_entropy(logits: Tensor, targets: Targets) -> Tensor:
    """Cross-entropy against a distribution over the labels."""
    logits = logits.float()
    weighted = beside(logits, targets.wanted * targets.weights[:, None])
    return -(weighted * logits.log_softmax(1)).sum()


def ordinal_labels(gold: int, count: int, spread: float) -> np.ndarray:
    """[count]: a bell of width `spread` around `gold`, so that a near miss costs less than a far one."""
    offsets = np.arange(count) - gold
    mass = np.exp(-0.5 * (offsets / spread) ** 2) if spread else (offsets == 0).astype(float)
    return mass / mass.sum()
