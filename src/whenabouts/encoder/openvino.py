"""Running a graph with OpenVINO, in bf16 on a processor that has it."""

import os
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import ModuleType

import numpy as np

from whenabouts.errors import MissingExtraError

# OpenVINO reports its own import to Google Analytics. From this release on, a variable stops all of that.
_QUIET_TELEMETRY = (2026, 5, 1)


def import_openvino() -> ModuleType:
    """OpenVINO, with its telemetry off. It is never imported beside a release that would report anyway."""
    missing = MissingExtraError('The device "openvino"', "openvino")
    try:
        if tuple(map(int, version("openvino-telemetry").split(".")[:3])) < _QUIET_TELEMETRY:
            raise missing
        os.environ.setdefault("OPENVINO_TELEMETRY_OPTOUT", "1")
        import openvino
    except (PackageNotFoundError, ModuleNotFoundError) as error:
        raise missing from error
    return openvino


def precision(capabilities: list[str]) -> str:
    """Left to itself, OpenVINO would take float16 on Arm, whose range cannot hold the attention mask."""
    return "bf16" if "BF16" in capabilities else "f32"


class OpenVinoGraph:
    def __init__(self, graph: Path, threads: int | None) -> None:
        core = import_openvino().Core()
        settings = {
            "INFERENCE_PRECISION_HINT": precision(core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")),
            "INFERENCE_NUM_THREADS": threads or 0,
            # Every worker of a batch would pin itself to the same first cores.
            "ENABLE_CPU_PINNING": False,
        }
        self._model = core.compile_model(graph, "CPU", settings)
        count, _, width = self._model.input("past").partial_shape
        self.no_past = np.empty((count.get_length(), 0, width.get_length()), np.float32)

    def __call__(self, feed: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        # A request serves one thread at a time, and a server has several.
        results = self._model.create_infer_request().infer(feed, share_inputs=True)
        return results["output"], results["memory"]
