"""The speed benchmark runs and counts rightly. No time is asserted."""

import importlib.util
import os
from pathlib import Path

import numpy as np
import pytest

from whenabouts.encoder.branches import attention_bias

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the benchmark needs wait4")

ARTICLE = """<TimeML><DCT><TIMEX3 tid="t0" type="DATE" value="2024-02-12">today</TIMEX3></DCT>
<TEXT>Ann paid after Bob left. Max ran before Eve ate.</TEXT></TimeML>"""


ROOT = Path(__file__).parents[1]


def script(name):
    spec = importlib.util.spec_from_file_location(name, ROOT / f"benchmarks/{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def speed():
    return script("speed")


def test_useful_arithmetic_leaves_out_masked_attention_and_unwanted_outputs():
    feed = {"bias": attention_bias([2, 3]), "past": np.empty((4, 0, 8)), "only": np.array([0])}
    first_layer, last_layer = 5 * 12 * 64 + 2 * 8 * (2 * 2 + 3 * 3), 5 * 2 * 64 + 10 * 64 + 2 * 8 * 2
    assert script("speed_worker").useful_flops(feed, 8) == 2 * (first_layer + last_layer)


def test_a_figure_says_when_it_misses_its_target(speed):
    assert str(speed.Figure("a", 11, "{}x", "at least", 12)) == "| a | 11x | at least 12x: MISSED |"
    assert str(speed.Figure("a", 11, "{}x", "at most", 12)) == "| a | 11x | at most 12x |"


@pytest.fixture
def data(tmp_path):
    for name, content in {"tempeval3/te3-platinum/a.tml": ARTICLE, "matres/platinum.txt": ""}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(content)
    return str(tmp_path)


@pytest.mark.parametrize(("memory", "ratio", "code"), [(1, 12, 0), (3, 12, 1), (1, 11, 1)])
def test_the_exit_code_says_whether_any_target_was_missed(speed, data, monkeypatch, memory, ratio, code):
    monkeypatch.setattr(speed, "process_figures", lambda *_: [speed.Figure("a", memory, "{}", "at most", 2)])
    figures = [speed.Figure("b", ratio, "{}", "at least", 12), speed.Figure("c", 0, "{}")]
    monkeypatch.setattr(speed, "model_figures", lambda *_: figures)
    assert speed.main(["--data", data, "--released", str(ROOT)]) == code


def test_labels_are_known_by_their_place_in_the_text(speed):
    event = {"id": "e1", "start": 4, "status": {"label": "finished"}, "when": {"earliest": None}}
    row = {"events": ["e1"], "title": "Ann paid", "date": None, "key": True}
    found = speed.labels([{"events": [event], "relations": [], "chronology": [row]}])
    assert found == {
        (0, 4, "status"): "finished",
        (0, 4, "title"): "Ann paid",
        (0, 4, "date"): None,
        (0, 4, "key"): True,
    }


def test_the_whole_table_is_printed(speed, toy_model, data, monkeypatch, capsys):
    process, costs = speed.process, {}

    def once_for_each_command(command, *arguments, **options):
        if command not in costs:
            costs[command] = process(command, *arguments, **options)
        return costs[command]

    monkeypatch.setattr(speed, "process", once_for_each_command)
    models = ["--base", str(toy_model), "--small", str(toy_model)]
    speed.main(["--data", data, "--released", str(ROOT), *models, "--matrix", "64", "--runs", "1"])
    table = capsys.readouterr().out
    assert table.startswith("1 articles, 10 words") and costs.keys() == {"timeline", "--help", "batch"}
    assert " pairs, scaled from a sample of 100.0% of their tokens)" in table
    assert (table.count("at least"), table.count("at most")) == (4, 7)
