"""One ONNX graph, open on a device."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from whenabouts.cancellation import check_cancelled
from whenabouts.encoder.openvino import OpenVinoGraph, import_openvino
from whenabouts.errors import InputError, ModelError, unknown

# Recent releases of ONNX Runtime send telemetry, and only this, set before the import, stops all of it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

Feed = dict[str, np.ndarray]

# TF32 would round each product to ten bits, and labels would then differ from the CPU's.
_PROVIDERS: dict[str, tuple[str, dict[str, str]]] = {
    "cpu": ("CPUExecutionProvider", {}),
    "cuda": ("CUDAExecutionProvider", {"use_tf32": "0"}),
}


def has_cuda() -> bool:
    """Whether this is the CUDA build of ONNX Runtime."""
    return _PROVIDERS["cuda"][0] in onnxruntime.get_available_providers()


def check_device(device: str) -> None:
    """Refuse a device whose software is not installed, and load the libraries of one that is."""
    if device == "openvino":
        import_openvino()
        return
    if device not in _PROVIDERS:
        raise InputError(unknown("device", device, [*_PROVIDERS, "openvino"]))
    if device == "cuda" and not has_cuda():
        raise ModelError(
            "This ONNX Runtime has no CUDA provider. Run `pip uninstall onnxruntime` and "
            '`pip install onnxruntime-gpu[cuda,cudnn]`, or use the device "cpu".'
        )
    if device == "cuda":
        # The system's loader does not look where pip puts CUDA and cuDNN. What is missing gets printed.
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()


class Session:
    """It opens in the background, so the graphs of a model open side by side."""

    def __init__(self, graph: Path, *, threads: int | None = None, device: str = "cpu") -> None:
        pool = ThreadPoolExecutor(1)
        self._opening = pool.submit(_open, graph, threads, device)
        pool.shutdown(wait=False)

    def wait(self) -> None:
        self._opening.result()

    def run(self, feed: Feed, only: np.ndarray | None = None) -> np.ndarray:
        return self.remember(feed, only)[0]

    def remember(self, feed: Feed, only: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The output for the tokens `only`, or for all, and the memory: a later feed's `past`."""
        check_cancelled()
        graph = self._opening.result()
        wanted = np.arange(len(feed["bias"]), dtype=np.int64) if only is None else only
        return graph({"past": graph.no_past} | feed | {"only": wanted})


class _OnnxRuntimeGraph:
    def __init__(self, graph: Path, threads: int | None, device: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0  # 0 is one for each core.
        # Sessions take turns, so the idle ones' threads must not spin.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(graph, options, providers=[_PROVIDERS[device]])
        # Where CUDA fails, at once or later, ONNX Runtime would carry on with the CPU.
        self._session.disable_fallback()
        if _PROVIDERS[device][0] not in self._session.get_providers():
            raise ModelError(
                "ONNX Runtime could not start its CUDA provider: there is no GPU, or CUDA or cuDNN is "
                'missing. Its own message is above. Mend that, or use the device "cpu".'
            )
        count, _, width = self._session.get_outputs()[1].shape
        self.no_past = np.empty((count, 0, width), np.float32)

    def __call__(self, feed: Feed) -> tuple[np.ndarray, np.ndarray]:
        output, memory = self._session.run(None, feed)
        return output, memory


def _open(graph: Path, threads: int | None, device: str) -> _OnnxRuntimeGraph | OpenVinoGraph:
    return (
        OpenVinoGraph(graph, threads) if device == "openvino" else _OnnxRuntimeGraph(graph, threads, device)
    )
