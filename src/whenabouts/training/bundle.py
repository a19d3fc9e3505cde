"""Making a trained tower into a model's own encoder, which needs neither a download nor a conversion."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from whenabouts.encoder import pretrained
from whenabouts.encoder.folder import ENCODER, AdapterSpec, Bundle, ModelConfig, open_model, tower_file
from whenabouts.errors import ModelError
from whenabouts.files import atomic_folder, sha256
from whenabouts.training.folders import check_output, finish

_WORDS = "embeddings.word_embeddings.weight"


def bundle(model: str | Path, output: str | Path, *, trunk_layers: int) -> None:
    """Write a model of one tower as a folder that holds its encoder, in 16 bits with 8-bit word vectors.

    The tower's layers become the encoder's. Towers that are trained later share the lowest `trunk_layers`.
    """
    source, output = open_model(model), Path(output).resolve()
    if len(source.config.towers) != 1:
        raise ModelError(
            f"The model in {source.path} has {len(source.config.towers)} towers, and only one can become the "
            "encoder. Bundle a model of one tower, and train the others on the result."
        )
    ((name, tower),) = source.config.towers.items()
    if tower.adapter.kind == "none" or any(head.kind == "marks" for head in tower.heads.values()):
        raise ModelError(
            f"The {name} tower depends on where the trunk ends, so it cannot become the encoder."
        )
    files = pretrained.encoder_of(source)
    layers = pretrained.Architecture.read(files / pretrained.CONFIG).layers
    if not 1 <= trunk_layers < layers:
        raise ModelError(f"trunk_layers must be from 1 to {layers - 1}, not {trunk_layers}.")
    check_output(output)

    weights = source.weights(name)
    merged = pretrained.EncoderWeights(files, weights, tower.adapter.scale)
    heads = {key: _halved(key, value) for key, value in weights.items() if key.startswith("heads.")}
    with atomic_folder(output) as folder:
        (folder / ENCODER).mkdir()
        for file in (pretrained.CONFIG, pretrained.TOKENIZER):
            shutil.copyfile(files / file, folder / ENCODER / file)
        (folder / ENCODER / pretrained.WEIGHTS).write_bytes(save(dict(_narrowed(merged)), {"format": "pt"}))
        tower_file(folder, name).write_bytes(save(heads))
        checksums = {file: sha256(folder / ENCODER / file) for file in pretrained.FILES}
        # The adapter is an empty LoRA, so that a recipe can start from this tower with its default one.
        tower = tower.model_copy(
            update={"sha256": sha256(tower_file(folder, name)), "adapter": AdapterSpec()}
        )
        config = ModelConfig(
            format=2,
            encoder=source.config.encoder.model_copy(
                update={"checksums": checksums, "trunk_layers": trunk_layers}
            ),
            window_tokens=source.config.window_tokens,
            towers={name: tower},
            bundle=Bundle(),
        )
        finish(folder, config)


def _narrowed(weights: pretrained.EncoderWeights) -> Iterator[tuple[str, np.ndarray]]:
    for name in weights.names():
        if name == _WORDS:
            steps = np.maximum(np.abs(weights[name]).max(axis=1, keepdims=True), np.float32(1e-9)) / 127
            yield name + pretrained.CODES, np.rint(weights[name] / steps).astype(np.int8)
            yield name + pretrained.STEPS, steps
        elif name.startswith(("embeddings.", "encoder.")) and name.endswith((".weight", ".bias")):
            yield name, _halved(name, weights[name])


def _halved(name: str, tensor: np.ndarray) -> np.ndarray:
    if not np.abs(tensor).max() <= np.finfo(np.float16).max:
        raise ModelError(f"The tensor {name} has values that 16 bits cannot hold.")
    return tensor.astype(np.float16)
