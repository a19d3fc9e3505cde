"""Decoding the narrative tower."""

from collections.abc import Mapping, Sequence

import numpy as np

EVENT_HEADS = ("event_timeml", "event_torque")


def event_logits(logits: Sequence[np.ndarray], settings: Mapping[str, float]) -> np.ndarray:
    """[words]: the log-odds of being an event, blended from the heads of the two conventions."""
    timeml, torque = (head[:, 1] - head[:, 0] for head in logits)
    return (1 - settings["event_blend"]) * timeml + settings["event_blend"] * torque + settings["event_bias"]
