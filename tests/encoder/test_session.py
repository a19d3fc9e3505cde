"""Devices, and the shortcuts that a graph takes."""

import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

import whenabouts
from whenabouts.errors import InputError, ModelError


def test_an_unknown_device_lists_the_choices(toy_model):
    with pytest.raises(InputError, match="cuda"):
        whenabouts.load(toy_model, device="gpu")


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is here")
def test_cuda_never_falls_back_to_the_cpu(toy_model, monkeypatch, capsys):
    with pytest.raises(ModelError, match="pip install onnxruntime-gpu"):
        whenabouts.load(toy_model, device="cuda")
    listed = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("preloading"))
    with pytest.raises(ModelError, match="could not start its CUDA provider"):
        whenabouts.load(toy_model, device="cuda")
    assert "preloading" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(5))
def test_a_token_s_state_does_not_depend_on_which_others_are_wanted(toy_model, seed):
    runtime, draw = whenabouts.load(toy_model).runtime, np.random.default_rng(seed)
    feed = runtime.read([draw.integers(5, 200, size) for size in (12, 9)])
    firsts = draw.integers(0, 18, 3)
    rows = np.column_stack([firsts, firsts + draw.integers(1, 4, 3)])
    whole, part = (runtime.tower("narrative").states(feed, wanted) for wanted in (None, rows))
    for first, stop in rows:
        assert part[first:stop] == pytest.approx(whole[first:stop], abs=1e-5)


def test_telemetry_is_off_before_onnx_runtime_is_imported(monkeypatch, tmp_path):
    (tmp_path / "onnxruntime.py").write_text("import os, sys; sys.exit(os.environ['ORT_DISABLE_TELEMETRY'])")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    done = subprocess.run(
        [sys.executable, "-c", "from whenabouts import load"], cwd=tmp_path, capture_output=True
    )
    assert done.stderr.strip() == b"1"
