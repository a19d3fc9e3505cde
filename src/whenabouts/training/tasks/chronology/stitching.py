"""Model stitching: a document model carried over to another encoder, by a linear map of its states."""

from collections.abc import Sequence

import numpy as np

from whenabouts.encoder.folder import Weights
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import RecipeError
from whenabouts.text.parsed import Text
from whenabouts.timeline.chronology.model import TOWER
from whenabouts.training.tasks.chronology.reading import NARRATIVE

_RIDGE = 0.02


def stitched(fresh: Weights, donor: Runtime, own: Runtime, texts: Sequence[str]) -> Weights:
    """The donor's weights, with first layers that give from `own` states what they gave from the donor's.

    Both runtimes are cached ones. `fresh` says how the `own` states are standardised.
    """
    weights, budget = donor.folder.weights(TOWER), own.folder.config.window_tokens
    windows = [
        [w.ids for text in texts for w in each.tokenizer.windows(Text(text), budget)] for each in (own, donor)
    ]
    if len(windows[0]) != len(windows[1]) or not all(map(np.array_equal, *windows)):
        raise RecipeError("options.stitch needs a model with the same tokenizer as start.model.")
    ours, theirs = (_states(runtime, windows[0]) for runtime in (own, donor))
    members = sorted({name.partition(":")[0] for name in weights if ":" in name})
    for kind in ("nodes", "words"):
        # A word's vector is the trunk's, which is the first half of a node's.
        inputs = _standardised(ours, fresh, f"0:{kind}")
        inputs = np.hstack([inputs, np.ones((len(inputs), 1), np.float32)])
        gram = inputs.T @ inputs + _RIDGE * len(inputs) * np.diag([*[1.0] * (inputs.shape[1] - 1), 0])
        for layer in (f"{member}:{kind}" for member in members):
            outputs = (
                _standardised(theirs, weights, layer) @ weights[f"{layer}.weight"] + weights[f"{layer}.bias"]
            )
            solved = np.linalg.solve(gram, inputs.T @ outputs).astype(np.float32)
            weights |= {f"{layer}.weight": solved[:-1], f"{layer}.bias": solved[-1]}
            weights |= {f"{layer}.{part}": fresh[f"0:{kind}.{part}"] for part in ("mean", "scale")}
    return weights


def _states(runtime: Runtime, windows: Sequence[np.ndarray]) -> np.ndarray:
    feeds = (runtime.read_prefix(ids).feed for ids in windows)
    return np.concatenate([np.hstack([feed["hidden"], feed[NARRATIVE]])[1:-1] for feed in feeds])


def _standardised(states: np.ndarray, weights: Weights, layer: str) -> np.ndarray:
    mean, scale = weights[f"{layer}.mean"], weights[f"{layer}.scale"]
    return (states[:, : len(mean)] - mean) * scale
