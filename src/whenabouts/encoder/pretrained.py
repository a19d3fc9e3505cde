"""The files of a pretrained BERT or RoBERTa encoder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from whenabouts.encoder import hub
from whenabouts.encoder.folder import ENCODER, ENCODER_FILES, EncoderSpec, ModelFolder, Weights
from whenabouts.errors import ModelError, unknown
from whenabouts.files import sha256

CONFIG, TOKENIZER, WEIGHTS = FILES = ENCODER_FILES
#: A bundled encoder keeps its largest table as 8-bit codes, with the size of a step for each row.
CODES, STEPS = ".codes", ".steps"
_FAMILIES = ("bert", "roberta", "xlm-roberta")


@dataclass(frozen=True)
class Architecture:
    layers: int
    hidden: int
    heads: int
    epsilon: float
    #: RoBERTa counts positions from just after its padding index.
    first_position: int
    #: The longest sequence, special tokens included.
    longest: int

    @classmethod
    def read(cls, file: Path) -> "Architecture":
        config = json.loads(file.read_bytes())
        if config.get("model_type") not in _FAMILIES:
            raise ModelError(unknown("kind of encoder", config.get("model_type"), _FAMILIES))
        if config["hidden_act"] != "gelu" or config.get("position_embedding_type", "absolute") != "absolute":
            raise ModelError(f"{file}: only encoders with GELU and absolute positions are supported.")
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        return cls(
            layers=config["num_hidden_layers"],
            hidden=config["hidden_size"],
            heads=config["num_attention_heads"],
            epsilon=config.get("layer_norm_eps", 1e-12),
            first_position=first,
            longest=config["max_position_embeddings"] - first,
        )


def locate_encoder(name: str, revision: str | None) -> Path:
    """The folder that holds the encoder's files, downloaded first if `name` is a hub id."""
    folder = Path(name)
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith("."):
            raise ModelError(f"The encoder folder {name} does not exist. Restore it, or correct its path.")
        folder = hub.fetch_file(name, revision, CONFIG).parent
        for file in (TOKENIZER, WEIGHTS):
            hub.fetch_file(name, folder.name, file)  # The folder is named for the commit.
    for file in FILES:
        if not (folder / file).is_file():
            raise ModelError(
                f"The encoder in {folder} has no {file}. Save it again with transformers' save_pretrained; "
                "pickled weights (.bin) are never read."
            )
    return folder


def verified_encoder(spec: EncoderSpec) -> Path:
    """The encoder's folder, once every file has passed its checksum."""
    folder = locate_encoder(spec.name, spec.revision)
    for name in FILES:
        if sha256(folder / name) != spec.checksums.get(name):
            raise ModelError(
                f"{folder / name} does not match the checksum that the model expects of {spec.name}: it is "
                f"damaged, or another version. Delete {(folder / name).resolve()} so that it is downloaded "
                "again, or restore the file that the model was trained with."
            )
    return folder


def encoder_of(model: ModelFolder) -> Path:
    """The verified folder of a model's encoder, which is inside the model's own if that is a bundle."""
    if not model.config.bundle:
        return verified_encoder(model.config.encoder)
    for name in FILES:
        model.verified(model.path / ENCODER / name, model.config.encoder.checksums.get(name))
    return model.path / ENCODER


def lora_names(name: str) -> tuple[str, str]:
    """The two factors, in order, whose product updates the weight `name`."""
    layer = name.removesuffix(".weight")
    return f"{layer}.lora_B.weight", f"{layer}.lora_A.weight"


class EncoderWeights:
    """The encoder's tensors, read one at a time, under the names that a bare `BertModel` gives them.

    A `tower`'s tensors replace them, and its LoRA updates are added, times `scale`.
    """

    def __init__(self, folder: Path, tower: Weights | None = None, scale: float = 1.0) -> None:
        self._tower, self._scale = tower or {}, scale
        self._file = safe_open(folder / WEIGHTS, framework="numpy")
        stored = self._file.keys()
        self._names = {_bare(name): name for name in stored}

    def names(self) -> list[str]:
        return [name.removesuffix(CODES) for name in self._names if not name.endswith(STEPS)]

    def coded(self) -> list[str]:
        """The tensors that are stored as codes, which transformers cannot read."""
        return [name.removesuffix(CODES) for name in self._names if name.endswith(CODES)]

    def __getitem__(self, name: str) -> np.ndarray:
        tensor = self._tower[name] if name in self._tower else self._pretrained(name)
        up, down = lora_names(name)
        return tensor + self._tower[up] @ self._tower[down] * self._scale if up in self._tower else tensor

    def _pretrained(self, name: str) -> np.ndarray:
        if name + CODES in self._names:
            return self[name + CODES] * self[name + STEPS]
        if name not in self._names:
            raise ModelError(f"The encoder's {WEIGHTS} has no tensor {name}: it is not BERT or RoBERTa.")
        return self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)


def _bare(name: str) -> str:
    name = re.sub(r"^(bert|roberta)\.", "", name)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
