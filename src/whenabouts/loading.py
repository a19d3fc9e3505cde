"""Loading a model."""

from pathlib import Path
from typing import TYPE_CHECKING

from whenabouts.encoder.folder import open_model
from whenabouts.encoder.runtime import Runtime

if TYPE_CHECKING:
    from whenabouts.pipeline import Pipeline


def load(
    model: str | Path = "base",
    *,
    rules: str | Path = "sleer",
    typical: bool = True,
    day_first: bool | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> "Pipeline":
    """Load a shipped model by its name, a model folder, or a hub id.

    `rules` is a rule file for the typical labels to obey. `typical=False` leaves those labels out, and
    saves a pass through the encoder. `day_first` says how to read 03/04/2021; left unsaid, such a date warns.
    `threads` is how many cores the encoder may use; left unsaid, it uses them all. `device` is "cpu",
    "openvino" for OpenVINO on the CPU, or "cuda" for ONNX Runtime's CUDA provider.
    """
    runtime = Runtime(open_model(model), threads=threads, device=device)
    for tower in runtime.folder.config.towers:
        if tower == "narrative" or (typical and tower == "commonsense"):
            runtime.tower(tower)
    # The graphs are now opening in the background, which hides the cost of these imports.
    from whenabouts.pipeline import Pipeline

    pipeline = Pipeline(runtime, rules=rules, typical=typical, day_first=day_first)
    runtime.wait()
    return pipeline
