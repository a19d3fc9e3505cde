"""A task that trains a tower of the encoder, as the loop takes it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from whenabouts.training.activations import Activations
from whenabouts.training.examples import Batch, Example, Targets, batches
from whenabouts.training.network import Network
from whenabouts.training.task import Task, Verdict


@dataclass
class TowerObjective:
    task: Task
    network: Network
    activations: Activations | None
    device: torch.device
    batch_tokens: int

    def loss(self, model: nn.Module, part: list[Example], whole: list[Example]) -> Tensor:
        batch = Batch.of(part)
        return self.task.loss(model(batch, self._hidden(batch)), batch, Batch.of(whole))

    @torch.no_grad()
    def judge(self, held_out: list[Example]) -> Verdict:
        logits, targets = defaultdict(list), defaultdict(list)
        for batch in map(Batch.of, batches(held_out, self.batch_tokens)):
            for head, values in self.network(batch, self._hidden(batch)).items():
                logits[head].append(values.float().cpu().numpy())
                targets[head].append(batch.targets[head])
        return self.task.judge(
            {
                head: (np.concatenate(logits[head]), Targets.join(parts, [0] * len(parts)))
                for head, parts in targets.items()
            }
        )

    def _hidden(self, batch: Batch) -> Tensor | None:
        return self.activations.read(batch.examples, self.device) if self.activations else None
