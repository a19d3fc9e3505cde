"""`whenabouts bundle`."""

from pathlib import Path
from typing import Annotated

import typer


def bundle(
    model: Annotated[str, typer.Argument(help="A model of one tower, whose layers become the encoder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    trunk_layers: Annotated[int, typer.Option(help="How many layers the towers that follow will share.")],
) -> None:
    """Give a trained model its own compact encoder, so that it needs no download."""
    from whenabouts.training.bundle import bundle

    bundle(model, output, trunk_layers=trunk_layers)
