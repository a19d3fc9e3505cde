"""`whenabouts train`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from whenabouts.cli import options
from whenabouts.errors import MissingExtraError

_EXTRA = ("torch", "transformers", "peft", "accelerate")


def train(
    recipe: Annotated[
        Path, typer.Argument(help="A TOML recipe, or a shipped one's name: narrative, paper/sleer-bert.")
    ],
    data: options.Data = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Overrides the recipe's output.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Overrides a key: training.epochs=2."),
    ] = None,
    sample: Annotated[
        float, typer.Option(min=0, max=1, help="Use this share of the data, for a trial.")
    ] = 1.0,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard the checkpoint, and begin anew.")
    ] = False,
) -> None:
    """Train a tower and write a model folder. Run again, it resumes from its checkpoint."""
    from whenabouts.training.recipe import read_recipe

    plan = read_recipe(recipe, overrides)
    if output:
        plan = plan.model_copy(update={"output": output})
    try:
        from whenabouts.training import run
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA:
            raise
        raise MissingExtraError("Training", "train") from error
    if verdict := run.train(plan, data=data, sample=sample, restart=restart):
        print(json.dumps({"model": str(plan.output), "held_out": verdict.figures}, indent=2))
