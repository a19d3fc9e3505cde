"""The learned parts of answering from a chronology, and their file. They need no pass through an encoder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from whenabouts.errors import ModelError
from whenabouts.files import atomic_file
from whenabouts.questions.linking import Ranker
from whenabouts.questions.parsing import OPERATIONS, Linear, Parser

FORMAT = 1
#: A model folder that holds a file of this name uses it in place of the shipped one.
FILE = "matcher.safetensors"
_LINEAR = ("classifier", "tagger")


@dataclass(frozen=True)
class Matcher:
    parser: Parser
    ranker: Ranker
    #: The weights of `ordering.order_features`.
    order: np.ndarray
    #: For each kind of answer, the chance of being right below which it is refused.
    thresholds: Mapping[str, float]

    def save(self, path: Path) -> None:
        tensors = {"order": self.order, **{f"ranker.{k}": v for k, v in self.ranker.weights.items()}}
        about = {"format": FORMAT, "operations": list(OPERATIONS), "thresholds": self.thresholds}
        for name in _LINEAR:
            linear: Linear = getattr(self.parser, name)
            tensors[name] = linear.weights.astype(np.float16)
            tensors[f"{name}.features"] = np.frombuffer("\n".join(linear.features).encode(), np.uint8)
        with atomic_file(path) as partial:
            save_file(tensors, partial, {"matcher": json.dumps(about)})


def open_matcher(model: Path | None = None) -> Matcher:
    """The model folder's own matcher, or else the shipped one."""
    return _read(model / FILE) if model and (model / FILE).is_file() else _shipped()


@cache
def _shipped() -> Matcher:
    return _read(Path(__file__).with_name(FILE))


def _read(path: Path) -> Matcher:
    try:
        with safe_open(path, "np") as file:
            about = json.loads((file.metadata() or {})["matcher"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if (about["format"], about["operations"]) != (FORMAT, list(OPERATIONS)):
            raise ModelError(f"{path} was trained for another release. Train it again, or remove it.")
        names = (tensors[f"{name}.features"].tobytes().decode().split("\n") for name in _LINEAR)
        numbered = ({feature: at for at, feature in enumerate(features)} for features in names)
        parser = Parser(*map(Linear, numbered, (tensors[name] for name in _LINEAR)))
        ranker = {name[7:]: tensor for name, tensor in tensors.items() if name.startswith("ranker.")}
        return Matcher(parser, Ranker(ranker), tensors["order"], about["thresholds"])
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"{path} is not a question matcher: {error}") from error
