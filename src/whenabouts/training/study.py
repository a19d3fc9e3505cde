"""For the benchmarks that train a recipe many times over, and compare the models."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whenabouts.encoder.cache import fingerprint
from whenabouts.files import write_text
from whenabouts.loading import load
from whenabouts.pipeline import Pipeline
from whenabouts.training.recipe import Recipe
from whenabouts.training.run import train
from whenabouts.training.teacher import labelling_device


@dataclass(frozen=True)
class Study:
    """Models and their measurements are kept under `runs`, so a study resumes, and processes can share it."""

    runs: Path
    data: Path

    def model(self, recipe: Recipe) -> Path:
        """The folder of a recipe's model, which is trained unless it is there."""
        folder = self._folder(recipe)
        if not folder.exists():
            train(recipe.model_copy(update={"output": folder}), data=self.data)
            folder.with_name(f"{folder.name}.checkpoint").unlink()
        return folder

    def measured(self, recipe: Recipe, measure: Callable[[Pipeline], Any], *, keep: bool = True) -> Any:
        """The JSON value that `measure` gives of a recipe's model. Without `keep`, only that is kept."""
        folder = self._folder(recipe)
        file = folder.with_name(f"{folder.name}.json")
        if not file.exists():
            write_text(file, json.dumps(measure(load(self.model(recipe), device=labelling_device()))))
            if not keep:
                shutil.rmtree(folder)
        return json.loads(file.read_bytes())

    def _folder(self, recipe: Recipe) -> Path:
        return self.runs / f"{recipe.output.name}-{fingerprint(recipe.model_dump(mode='json'))}"
