"""The model folder: `config.json`, a safetensors file for each tower, and a model card."""

import hashlib
import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors.numpy import load_file

from whenabouts.encoder import hub
from whenabouts.errors import ModelError, describe
from whenabouts.files import sha256

#: Format 2 adds `bundle`, and 3 a tower's own `trunk_layers`. A model is written in the first that holds it.
FORMAT = 3
CONFIG = "config.json"
CARD = "README.md"
#: The subfolder in which a bundled model keeps its encoder.
ENCODER = "encoder"
ENCODER_FILES = ("config.json", "tokenizer.json", "model.safetensors")
SHIPPED = Path(__file__).parents[1] / "models"

Weights = dict[str, np.ndarray]
_log = logging.getLogger(__name__)


class Strict(BaseModel):
    """A frozen record in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class EncoderSpec(Strict):
    """The pretrained encoder: a hub id or a folder, and the SHA-256 of each of its files."""

    name: str
    revision: str | None = None
    checksums: dict[str, str]
    trunk_layers: int = Field(ge=0)


class AdapterSpec(Strict):
    """How a tower differs from the encoder's upper layers: by a LoRA update, in full, or not at all."""

    kind: Literal["lora", "full", "none"] = "lora"
    rank: int = Field(default=16, ge=1)
    alpha: float = Field(default=32, gt=0)

    @property
    def scale(self) -> float:
        return self.alpha / self.rank


class HeadSpec(Strict):
    """A classifier over one span's vector or over two. A span head of width 0 is linear.

    The kind "marks" is no classifier: it has a vector for each label, to add to the tower's input.
    """

    kind: Literal["span", "pair", "marks"]
    labels: tuple[str, ...]
    width: int = Field(ge=0)


class Provenance(Strict):
    """What the model card says of a tower's training."""

    data: dict[str, str] = {}
    held_out: dict[str, float] = {}


class TowerSpec(Strict):
    sha256: str
    adapter: AdapterSpec
    heads: dict[str, HeadSpec]
    #: Decoding constants that were fitted on held-out documents.
    settings: dict[str, float] = {}
    provenance: Provenance = Provenance()
    #: The SHA-256 of each tower whose output this one learnt from, as it was then.
    trained_against: dict[str, str] = {}
    #: In place of the encoder's. Such a tower reads a text again, through a trunk of this depth.
    trunk_layers: int | None = Field(default=None, ge=0)


class Bundle(Strict):
    """Says that the folder holds its own encoder, trained from the one that `encoder.name` names."""

    #: The SHA-256 of each ONNX graph in the folder.
    graphs: dict[Annotated[str, Field(pattern=r"^[^/\\]+\.onnx$")], str] = {}


class ModelConfig(Strict):
    format: int = 1
    encoder: EncoderSpec
    window_tokens: int = Field(ge=8)
    towers: dict[str, TowerSpec]
    bundle: Bundle | None = None

    def files(self) -> list[str]:
        """What the folder needs beside its config, as relative paths."""
        towers = [tower_file(Path(), tower).name for tower in self.towers]
        if self.bundle is None:
            return towers
        return [*towers, *self.bundle.graphs, *(f"{ENCODER}/{name}" for name in ENCODER_FILES)]

    def trunk_layers(self, tower: str) -> int:
        """How many frozen layers lie under a tower."""
        own = self.towers[tower].trunk_layers
        return self.encoder.trunk_layers if own is None else own

    def to_json(self) -> str:
        has_depths = any(spec.trunk_layers is not None for spec in self.towers.values())
        config = self.model_copy(update={"format": 3 if has_depths else 2 if self.bundle else 1})
        empty = {
            name: {key for key in ("trained_against", "trunk_layers") if getattr(spec, key) in ({}, None)}
            for name, spec in self.towers.items()
        }
        unused: dict[str, Any] = {"towers": empty} if self.bundle else {"towers": empty, "bundle": True}
        return config.model_dump_json(indent=1, exclude=unused) + "\n"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    config: ModelConfig

    def tower(self, name: str) -> TowerSpec:
        if name not in self.config.towers:
            raise ModelError(
                f"The model in {self.path} has no {name} tower, only: {', '.join(self.config.towers)}. "
                "Train one with a recipe whose [start] names this model, or use another model."
            )
        return self.config.towers[name]

    def checksum(self) -> str:
        """Of all that decides the model's output. What is cached of that output is filed under it."""
        unused: dict[str, Any] = {"towers": {"__all__": {"provenance"}}, "encoder": {"name", "revision"}}
        return hashlib.sha256(self.config.model_dump_json(exclude=unused).encode()).hexdigest()

    def warn_if_stale(self, name: str) -> None:
        """Say so if a tower that `name` was trained against has been replaced since."""
        for other, checksum in self.tower(name).trained_against.items():
            if other not in self.config.towers or self.config.towers[other].sha256 != checksum:
                _log.warning(
                    f"The {name} tower in {self.path} was trained against another {other} tower than the one "
                    f"beside it, so its results may be worse. Train the {name} tower again from this model."
                )

    def weights(self, tower: str) -> Weights:
        """A tower's tensors as float32, once the file has passed its checksum."""
        file = self.verified(tower_file(self.path, tower), self.tower(tower).sha256)
        return {name: tensor.astype(np.float32) for name, tensor in load_file(file).items()}

    def verified(self, file: Path, expected: str | None) -> Path:
        if not file.is_file() or sha256(file) != expected:
            raise ModelError(
                f"{file} is missing or does not match its checksum in {CONFIG}. "
                "Copy the model folder again, or reinstall whenabouts if the model came with it."
            )
        return file


def tower_file(folder: Path, tower: str) -> Path:
    return folder / f"{tower}.safetensors"


def open_model(name: str | Path) -> ModelFolder:
    """Open a shipped model by its name, a folder, or a hub id."""
    path = _locate(name)
    try:
        raw = json.loads((path / CONFIG).read_bytes())
    except OSError as error:
        raise ModelError(f"{path} is not a model folder: it has no readable {CONFIG}.") from error
    except ValueError as error:
        raise ModelError(f"{path / CONFIG} is damaged ({error}). Copy the model folder again.") from error
    version = raw.get("format") if isinstance(raw, dict) else None
    if not isinstance(version, int):
        raise ModelError(f"{path} is not a whenabouts model: its {CONFIG} has no format version.")
    if version > FORMAT:
        raise ModelError(
            f"The model in {path} has format {version}, and this release reads up to {FORMAT}. "
            "Upgrade whenabouts."
        )
    try:
        return ModelFolder(path, ModelConfig.model_validate(raw))
    except ValidationError as error:
        raise ModelError(f"{path / CONFIG} is damaged: {describe(error.errors())}") from error


def _locate(name: str | Path) -> Path:
    shipped = sorted(config.parent.name for config in SHIPPED.glob(f"*/{CONFIG}"))
    if name in shipped:
        return SHIPPED / name
    if Path(name).is_dir():
        return Path(name)
    if isinstance(name, str) and (published := hub.parse_id(name)):
        return _fetch(*published)
    raise ModelError(
        f"There is no model {str(name)!r}. Give a shipped model ({', '.join(shipped)}), "
        "a model folder, or a hub id such as owner/name or owner/name@revision."
    )


def _fetch(repository: str, revision: str | None) -> Path:
    """A model folder that is published on the hub."""
    path = hub.fetch_file(repository, revision, CONFIG, newest=True).parent
    for name in open_model(path).config.files():
        hub.fetch_file(repository, path.name, name)
    return path
