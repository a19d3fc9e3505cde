"""The OpenVINO back end. Nothing here imports it but through the product, which turns its telemetry off."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import PackageNotFoundError
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import whenabouts
from whenabouts.encoder import openvino as backend

needs_extra = pytest.mark.skipif(not find_spec("openvino"), reason='needs the "openvino" extra')
EXAMPLES = [path.read_text("utf-8") for path in sorted(Path(__file__).parents[2].glob("examples/*.txt"))]
QUESTION = "What happened after the pipe burst?"


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    """A module in OpenVINO's place, which notes the environment that it was imported in."""
    (tmp_path / "openvino.py").write_text("import os; seen = dict(os.environ)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if "OPENVINO" not in k})
    monkeypatch.setitem(sys.modules, "openvino", None)
    del sys.modules["openvino"]


@pytest.mark.usefixtures("stand_in")
def test_telemetry_is_off_before_openvino_is_imported(monkeypatch):
    monkeypatch.setattr(backend, "version", lambda _: "2026.10.0")
    assert backend.import_openvino().seen["OPENVINO_TELEMETRY_OPTOUT"] == "1"


@pytest.mark.usefixtures("stand_in")
@pytest.mark.parametrize("installed", [None, "2025.2.0"])
def test_without_the_extra_the_error_names_it_and_nothing_is_imported(run, monkeypatch, installed):
    def version(name):
        if installed is None:
            raise PackageNotFoundError(name)
        return installed

    monkeypatch.setattr(backend, "version", version)
    code, _, message = run("timeline", "--text", "It rained.", "--model", "small", "--device", "openvino")
    assert code == 1 and 'pip install ".[openvino]"' in message
    assert "openvino" not in sys.modules


def test_bf16_is_used_where_the_processor_has_it_and_float16_never():
    assert backend.precision(["BF16", "FP32", "FP16"]) == "bf16"
    assert backend.precision(["FP32", "FP16", "INT8"]) == "f32"


@pytest.fixture(scope="module")
def nlp():
    return whenabouts.load("small", device="openvino", threads=1)


def labels(doc):
    events = [(e.start, e.end, e.status.label, e.duration.label, e.when) for e in doc.events]
    rows = [(row.title, row.date, row.events, row.key) for row in doc.chronology]
    return events, rows, [relation.label for relation in doc.relations], [a.events for a in doc.answers]


@needs_extra
def test_in_float32_the_labels_are_those_of_the_default_device(monkeypatch):
    monkeypatch.setattr(backend, "precision", lambda _: "f32")
    models = [whenabouts.load("small", device=device, threads=1) for device in ("cpu", "openvino")]
    text = "The plant closed on Friday after a pipe burst. Engineers repaired it two days later."
    usual, other = (model(text, date="2024-02-12", questions=[QUESTION]) for model in models)
    assert len(usual.events) >= 3 and usual.answers[0].events and labels(other) == labels(usual)
    # A question for the tower is a branch, which reads the keys and values that its window left.
    ids, bias = np.arange(2000, 2012), np.zeros((12, 24), np.float32)
    usual, other = (
        runtime._trunk(runtime.depth()).run(
            {"ids": ids, "positions": np.arange(12), "bias": bias, "past": runtime.read_prefix(ids).memory}
        )
        for runtime in (model.runtime for model in models)
    )
    np.testing.assert_allclose(other, usual, atol=1e-4)


@needs_extra
def test_a_result_does_not_depend_on_the_texts_before_it_or_beside_it(nlp):
    alone = [nlp(text).to_dict() for text in EXAMPLES]
    assert len(alone) > 1 and [doc.to_dict() for doc in nlp.pipe(EXAMPLES[::-1])] == alone[::-1]
    with ThreadPoolExecutor(3) as pool:
        assert [doc.to_dict() for doc in pool.map(nlp, EXAMPLES)] == alone


@needs_extra
def test_a_chronology_takes_no_cached_result_of_another_device(nlp, tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path))
    for model in (nlp, whenabouts.load("small", typical=False, threads=1), nlp):
        model.chronology(["It rained on Friday."])
    assert len(list((tmp_path / "results").iterdir())) == 2
