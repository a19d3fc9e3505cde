"""The training loop. A run depends only on its recipe and data: resuming gives what an unbroken run gives."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from accelerate import Accelerator

from whenabouts.errors import RecipeError
from whenabouts.training.activations import Activations
from whenabouts.training.checkpoint import Checkpoint, State
from whenabouts.training.examples import Batch, Example, Pool, Targets, batches, epoch_batches
from whenabouts.training.network import Network
from whenabouts.training.progress import Progress
from whenabouts.training.recipe import Recipe
from whenabouts.training.task import Predictions, Task

_log = logging.getLogger(__name__)
_LARGEST_GRADIENT = 1.0


class Loop:
    def __init__(
        self,
        recipe: Recipe,
        task: Task,
        network: Network,
        accelerator: Accelerator,
        activations: Activations | None,
    ) -> None:
        self._recipe, self._task, self._network = recipe, task, network
        self._accelerator, self._activations = accelerator, activations
        self._parameters = network.trained()
        options = recipe.training
        self._rates = options.learning_rate, options.head_learning_rate or options.learning_rate
        groups = [
            {"params": [p for name, p in self._parameters.items() if name.startswith("heads.") == heads]}
            for heads in (False, True)
        ]
        optimizer = torch.optim.AdamW(groups, weight_decay=options.weight_decay)
        self._model, self._optimizer = accelerator.prepare(network, optimizer)

    def run(self, pools: Sequence[Pool], held_out: Sequence[Example], checkpoint: Checkpoint) -> State:
        """Train, from the checkpoint if there is one, and return the best epoch or mean."""
        options = self._recipe.training
        epochs = [
            epoch_batches(pools, options.batch_tokens, self._recipe.seed, n) for n in range(options.epochs)
        ]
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

    def _step(self, examples: Sequence[Example], step: int, steps: int) -> float:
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
        part = Batch.of(mine or examples[:1])
        self._model.train()
        loss = self._task.loss(self._model(part, self._hidden(part)), part, Batch.of(examples))
        if not torch.isfinite(loss):
            raise RecipeError(f"The loss is not finite at step {step + 1}. Lower the learning rate.")
        # Gradients are averaged over the processes, and the parts must be summed.
        loss = loss * (processes if mine else 0)
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self._parameters.values(), _LARGEST_GRADIENT)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return float(loss.detach())

    @torch.no_grad()
    def _average(self, means: dict[str, torch.Tensor], count: int) -> None:
        """Take the weights into `means`, as their `count`th."""
        for name, parameter in self._parameters.items():
            if name in means:
                means[name].lerp_(parameter, 1 / count)
            else:
                means[name] = parameter.clone()

    def _judge(self, state: State, held_out: Sequence[Example], title: str) -> None:
        verdict = self._task.judge(self.predict(held_out))
        figures = ", ".join(f"{name} {value:.4g}" for name, value in verdict.figures.items())
        _log.info("%s, held out: %s", title, figures)
        if state.best is None or verdict.score >= state.best.score:
            state.best = verdict
            state.best_weights = {name: p.detach().cpu().clone() for name, p in self._parameters.items()}

    @torch.no_grad()
    def predict(self, examples: Sequence[Example]) -> Predictions:
        self._network.eval()
        logits, targets = defaultdict(list), defaultdict(list)
        for group in batches(examples, self._recipe.training.batch_tokens):
            batch = Batch.of(group)
            for head, values in self._network(batch, self._hidden(batch)).items():
                logits[head].append(values.float().cpu().numpy())
                targets[head].append(batch.targets[head])
        return {
            head: (np.concatenate(logits[head]), Targets.join(parts, [0] * len(parts)))
            for head, parts in targets.items()
        }

    def _hidden(self, batch: Batch) -> torch.Tensor | None:
        cached = self._activations
        return cached.read(batch.examples, self._accelerator.device) if cached else None
