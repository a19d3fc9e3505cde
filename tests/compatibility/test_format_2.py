"""Every later release must open format-2/model: the narrative tower of format-1's toy model, bundled."""

import json
from pathlib import Path

import pytest

import whenabouts

HERE = Path(__file__).parent


def test_a_bundled_model_gives_the_result_of_the_model_that_it_was_made_from():
    stored = json.loads((HERE / "format-1/result.json").read_bytes())
    doc = whenabouts.load(HERE / "format-2/model")(stored["text"], date=stored["date"])
    assert [(e.text, e.status.label) for e in doc.events] == [
        (e["text"], e["status"]["label"]) for e in stored["events"]
    ]
    assert [r.label for r in doc.relations] == [r["label"] for r in stored["relations"]]
    # Its weights have fewer bits.
    assert [r.probability for r in doc.relations] == pytest.approx(
        [r["probability"] for r in stored["relations"]], abs=0.01
    )
