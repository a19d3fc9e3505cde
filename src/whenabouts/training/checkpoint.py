"""A run's state, in one safetensors file: weights, optimiser moments, and the best weights so far."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import broadcast_object_list
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from whenabouts.encoder.cache import fingerprint
from whenabouts.errors import RecipeError
from whenabouts.files import atomic_file
from whenabouts.training.recipe import Recipe
from whenabouts.training.task import Verdict


@dataclass
class State:
    step: int = 0
    best: Verdict | None = None
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    #: The mean of the weights after each step that `training.average` covers.
    mean_weights: dict[str, Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    #: Stands for the recipe and its data. A run resumes only from a checkpoint with the same one.
    fingerprint: str

    @classmethod
    def of(
        cls, recipe: Recipe, inputs: Sequence[object], restart: bool, accelerator: Accelerator
    ) -> "Checkpoint":
        """The one beside a recipe's output. `inputs` are JSON values that stand for its encoder and data."""
        settings = recipe.model_dump(
            mode="json", exclude={"output": True, "training": {"checkpoint_seconds"}}
        )
        output = recipe.output.resolve()
        checkpoint = cls(output.with_name(f"{output.name}.checkpoint"), fingerprint(settings, *inputs))
        if restart and accelerator.is_main_process:
            checkpoint.path.unlink(missing_ok=True)
        return checkpoint

    def save(
        self, state: State, parameters: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer
    ) -> None:
        tensors = {f"best/{name}": tensor for name, tensor in state.best_weights.items()}
        tensors |= {f"mean/{name}": tensor for name, tensor in state.mean_weights.items()}
        for name, parameter in parameters.items():
            tensors[f"weights/{name}"] = parameter.detach()
            tensors |= {f"{key}/{name}": value for key, value in optimizer.state.get(parameter, {}).items()}
        facts = {
            "fingerprint": self.fingerprint,
            "step": state.step,
            "best": state.best and asdict(state.best),
        }
        with atomic_file(self.path) as partial:
            save_file(tensors, partial, metadata={"state": json.dumps(facts)})

    def load(self, parameters: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer) -> State:
        """Restore the weights and the optimiser, if there is a checkpoint.

        The first process wrote it, so it reads it for all: other machines need not see its folder.
        """
        (found,) = broadcast_object_list([self._read() if PartialState().is_main_process else None])
        if found is None:
            return State()
        if isinstance(found, RecipeError):
            raise found
        facts, tensors = found
        state = State(facts["step"], facts["best"] and Verdict(**facts["best"]))
        for key, tensor in tensors.items():
            part, name = key.split("/")
            parameter = parameters[name]
            if part == "best":
                state.best_weights[name] = tensor
            elif part == "mean":
                state.mean_weights[name] = tensor.to(parameter.device)
            elif part == "weights":
                parameter.data.copy_(tensor)
            else:
                optimizer.state[parameter][part] = tensor.to(parameter.device)
        return state

    def _read(self) -> tuple[dict[str, Any], dict[str, Tensor]] | RecipeError | None:
        """An error is returned, so that every process can raise it."""
        if not self.path.exists():
            return None
        try:
            file = safe_open(self.path, framework="pt")
        except SafetensorError:
            return RecipeError(f"The checkpoint {self.path} is damaged. Pass --restart to begin anew.")
        facts, stored = json.loads(file.metadata()["state"]), file.keys()
        if facts["fingerprint"] != self.fingerprint:
            return RecipeError(
                f"{self.path} belongs to another recipe or other data. "
                "Choose another output to keep it, or pass --restart to discard it."
            )
        return facts, {key: file.get_tensor(key).clone() for key in stored}
