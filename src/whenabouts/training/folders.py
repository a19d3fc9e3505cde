"""Writing a model folder's config, card and graphs, and making sure that nothing else is overwritten."""

from pathlib import Path

from whenabouts.encoder.conversion import Graphs
from whenabouts.encoder.folder import (
    CARD,
    CONFIG,
    ENCODER,
    Bundle,
    ModelConfig,
    ModelFolder,
    open_model,
)
from whenabouts.errors import RecipeError
from whenabouts.files import sha256
from whenabouts.outputs import check_writable
from whenabouts.training.card import write_card


def check_output(output: Path) -> None:
    """The whole folder will be replaced, so it must hold nothing but an earlier model."""
    check_writable(output)
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if (output / CONFIG).is_file():
        known = {output / name for name in (CONFIG, CARD, ENCODER, *open_model(output).config.files())}
        if set(output.rglob("*")) <= known:
            return
    raise RecipeError(
        f"The output {output} holds files that are not a whenabouts model. Choose another folder."
    )


def finish(folder: Path, config: ModelConfig) -> None:
    """Complete a folder that has its weights."""
    if config.bundle:
        graphs = Graphs(ModelFolder(folder, config)).linked()
        for name, graph in graphs.items():
            (folder / name).write_bytes(graph)
        bundle = Bundle(graphs={name: sha256(folder / name) for name in graphs})
        config = config.model_copy(update={"bundle": bundle})
    (folder / CONFIG).write_text(config.to_json(), encoding="utf-8")
    (folder / CARD).write_text(write_card(config), encoding="utf-8")
