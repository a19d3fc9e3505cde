"""The training loop. A run depends only on its recipe and data: resuming gives what an unbroken run gives."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, Generic, Protocol

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from whenabouts.errors import RecipeError
from whenabouts.training.checkpoint import Checkpoint, State
from whenabouts.training.examples import AnyExample, Pool, epoch_batches, sized_batches
from whenabouts.training.progress import Progress
from whenabouts.training.recipe import Recipe
from whenabouts.training.task import Verdict

_log = logging.getLogger(__name__)
_LARGEST_GRADIENT = 1.0


class Objective(Protocol[AnyExample]):
    """What the loop trains: a network with a `trained()` of its named parameters, its loss and its score."""

    network: Any

    def loss(self, model: nn.Module, part: list[AnyExample], whole: list[AnyExample]) -> Tensor:
        """What `part` adds to the loss of `whole`. `model` is the network, wrapped for this process."""

    def judge(self, held_out: list[AnyExample]) -> Verdict: ...


class Loop(Generic[AnyExample]):
    """`items` says how much of `training.batch_size` an example takes up."""

    def __init__(
        self,
        recipe: Recipe,
        objective: Objective[AnyExample],
        accelerator: Accelerator,
        items: Callable[[AnyExample], int] = lambda _: 1,
    ) -> None:
        self._recipe, self._objective, self._accelerator, self._items = recipe, objective, accelerator, items
        network = objective.network
        self._parameters = network.trained()
        options = recipe.training
        self._rates = options.learning_rate, options.head_learning_rate or options.learning_rate
        groups = [
            {"params": [p for name, p in self._parameters.items() if name.startswith("heads.") == heads]}
            for heads in (False, True)
        ]
        optimizer = torch.optim.AdamW(
            groups, weight_decay=options.weight_decay, fused=accelerator.device.type == "cuda"
        )
        self._model, self._optimizer = accelerator.prepare(network, optimizer)

    def run(
        self, pools: Sequence[Pool[AnyExample]], held_out: list[AnyExample], checkpoint: Checkpoint
    ) -> State:
        """Train, from the checkpoint if there is one, and return the best epoch or mean."""
        options = self._recipe.training
        epochs = [self._batches(pools, epoch) for epoch in range(options.epochs)]
        steps = [batch for epoch in epochs for batch in epoch]
        epoch_ends = list(accumulate(map(len, epochs)))
        first_averaged = len(steps) - round(options.average * len(steps))
        state = checkpoint.load(self._parameters, self._optimizer)
        if state.step:
            _log.info("Resuming after step %d of %d", state.step, len(steps))
        progress, saved, smoothed = (
            Progress("training", len(steps), "steps", state.step),
            time.monotonic(),
            0.0,
        )
        self._model.train()
        for examples in steps[state.step :]:
            loss = self._step(examples, state.step, len(steps))
            smoothed = 0.98 * smoothed + 0.02 * loss if smoothed else loss
            state.step += 1
            progress.advance(1, f"(loss {smoothed:.3f})")
            if not self._accelerator.is_main_process:
                continue
            if state.step > first_averaged:
                self._average(state.mean_weights, state.step - first_averaged)
            if state.step in epoch_ends:
                self._judge(state, held_out, f"Epoch {epoch_ends.index(state.step) + 1}")
            if state.step == len(steps) and state.mean_weights:
                for name, parameter in self._parameters.items():
                    parameter.data.copy_(state.mean_weights[name])
                self._judge(state, held_out, f"The mean of the last {len(steps) - first_averaged} steps")
            if state.step in epoch_ends or time.monotonic() - saved >= options.checkpoint_seconds:
                checkpoint.save(state, self._parameters, self._optimizer)
                saved = time.monotonic()
        return state

    def _batches(self, pools: Sequence[Pool[AnyExample]], epoch: int) -> list[list[AnyExample]]:
        options, seed = self._recipe.training, self._recipe.seed
        if options.batch_size:
            return sized_batches(pools, options.batch_size, self._items, seed, epoch)
        return epoch_batches(pools, options.batch_tokens, seed, epoch)

    def _step(self, examples: list[AnyExample], step: int, steps: int) -> float:
        accelerator = self._accelerator
        process, processes = accelerator.process_index, accelerator.num_processes
        # Seeding each step spares the checkpoint the generators' states.
        torch.manual_seed(
            int(np.random.SeedSequence([self._recipe.seed, step, process]).generate_state(1)[0])
        )
        scale = min((step + 1) / max(self._recipe.training.warmup * steps, 1), (steps - step) / steps)
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * scale

        # A process that the batch leaves idle must still join in the exchange of gradients.
        mine = examples[process::processes]
        loss = self._objective.loss(self._model, mine or examples[:1], examples)
        # Gradients are averaged over the processes, and the parts must be summed.
        loss = loss * (processes if mine else 0)
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self._parameters.values(), _LARGEST_GRADIENT)
        # Reading the loss waits for a GPU, so it comes after all that can be queued.
        if not math.isfinite(value := float(loss.detach())):
            raise RecipeError(f"The loss is not finite at step {step + 1}. Lower the learning rate.")
        self._optimizer.step()
        self._optimizer.zero_grad()
        return value

    @torch.no_grad()
    def _average(self, means: dict[str, torch.Tensor], count: int) -> None:
        """Take the weights into `means`, as their `count`th."""
        for name, parameter in self._parameters.items():
            if name in means:
                means[name].lerp_(parameter, 1 / count)
            else:
                means[name] = parameter.clone()

    def _judge(self, state: State, held_out: list[AnyExample], title: str) -> None:
        self._objective.network.eval()
        verdict = self._objective.judge(held_out)
        self._model.train()
        if figures := ", ".join(f"{name} {value:.4g}" for name, value in verdict.figures.items()):
            _log.info("%s, held out: %s", title, figures)
        if state.best is None or verdict.score >= state.best.score:
            state.best = verdict
            state.best_weights = {name: p.detach().cpu().clone() for name, p in self._parameters.items()}
