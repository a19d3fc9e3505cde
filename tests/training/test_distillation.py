"""A student that learns from a teacher's labels on raw text, and is then bundled with its own encoder."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

import whenabouts
from whenabouts.encoder import conversion, hub
from whenabouts.errors import ModelError, RecipeError
from whenabouts.training.bundle import bundle
from whenabouts.training.examples import Targets
from whenabouts.training.losses import set_loss
from whenabouts.training.run import train
from whenabouts.training.teacher import Teacher

TEXT = "Ann paid after Bob left. Cy slept before Dee ran."


@pytest.fixture(scope="module")
def raw(toy_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("raw") / "raw.jsonl"
    texts = [json.loads(line)["text"] for line in toy_file.read_text().splitlines()]
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


@pytest.fixture(scope="module")
def bundled(toy_model, toy_recipe, toy_file, tmp_path_factory, tiny_cache):
    """The toy model as a bundle, with one more tower trained on that."""
    folder = tmp_path_factory.mktemp("bundled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        bundle(toy_model, folder / "one", trunk_layers=2)
        start = {"model": str(folder / "one")}
        recipe = toy_recipe(folder / "two", {"epochs": 1}, task="phrase", encoder=None, start=start)
        train(recipe.model_copy(update={"data": [recipe.data[0].model_copy(update={"share": 0.3})]}))
    return folder / "two"


def labels(doc):
    return [(e.text, e.status.label) for e in doc.events], [r.label for r in doc.relations]


def chances(doc):
    return [item.probability for item in (*doc.events, *doc.relations)]


def test_a_student_learns_what_only_the_teacher_has_labelled(toy_model, toy_recipe, toy_file, raw, tmp_path):
    data = [{"path": toy_file, "weight": 1e-6, "per_epoch": 0.01}, {"path": raw, "teacher": str(toy_model)}]
    verdict = train(toy_recipe(tmp_path / "student", {"epochs": 10}, data=data))
    assert verdict.figures["order F1"] == verdict.figures["status accuracy"] == 100
    assert "model-labelled" in (tmp_path / "student/README.md").read_text()


def test_the_teacher_says_what_its_pipeline_says(toy_model):
    soft_labels, doc = (
        Teacher(str(toy_model)).narrative([TEXT])[TEXT],
        whenabouts.load(toy_model).predict(TEXT),
    )
    spans = {event.id: (event.start, event.end) for event in doc.events}
    assert [span for (span,), _ in soft_labels["status"]] == list(spans.values())
    expected = {(spans[r.source], spans[r.target]): r.probability for r in doc.relations}
    assert {pair: max(shares) for pair, shares in soft_labels["order"]} == pytest.approx(expected, abs=1e-3)


def test_cached_labels_follow_the_teacher_s_checksum(toy_model, tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    teacher = shutil.copytree(toy_model, tmp_path / "teacher")
    first = Teacher(str(teacher)).narrative([TEXT])
    with monkeypatch.context() as patch:
        patch.delattr(Teacher, "_runtime")
        assert Teacher(str(toy_model)).narrative([TEXT]) == first
    config = json.loads((teacher / "config.json").read_text())
    config["towers"]["narrative"]["adapter"]["alpha"] /= 4
    (teacher / "config.json").write_text(json.dumps(config))
    assert Teacher(str(teacher)).narrative([TEXT]) != first


def test_a_distribution_is_learnt_by_cross_entropy_and_a_set_by_its_mass():
    wanted = np.array([[0.25, 0.75, 0], [1, 1, 0]], np.float32)
    targets = Targets(np.zeros((2, 1), int), wanted, np.ones((2, 3), bool), np.array([2, 1], np.float32))
    loss = set_loss(torch.tensor([[0.5, 0.3, 0.2]] * 2).log(), targets)
    assert float(loss) == pytest.approx(-0.5 * np.log(0.5) - 1.5 * np.log(0.3) - np.log(0.8))


@pytest.mark.parametrize(
    ("task", "source", "message"),
    [
        ("narrative", {"corpus": "raw/news"}, "needs a teacher"),
        ("narrative", {"corpus": "tempeval", "teacher": "base"}, "raw/newswire"),
        ("phrase", {"corpus": "raw/news", "teacher": "base"}, "cannot learn from a teacher"),
    ],
)
def test_a_teacher_in_the_wrong_place(toy_recipe, tmp_path, task, source, message):
    with pytest.raises(RecipeError, match=message):
        train(toy_recipe(tmp_path / "out", task=task, data=[source]))


def test_a_bundle_gives_its_source_s_results_with_no_cache_and_no_converter(
    bundled, toy_model, tmp_path, monkeypatch
):
    expected = whenabouts.load(toy_model)(TEXT)
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    code = (
        f"import json, sys, whenabouts; doc = whenabouts.load({str(bundled)!r})({TEXT!r})\n"
        "assert not {'torch', 'huggingface_hub', 'onnx'} & set(sys.modules)\n"
        "print(json.dumps(doc.to_dict()))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    doc = whenabouts.Doc.from_dict(json.loads(done.stdout))
    assert labels(doc) == labels(expected)
    assert chances(doc) == pytest.approx(chances(expected), abs=0.03)
    assert not list((tmp_path / "cache").rglob("*.onnx"))


def test_a_bundle_with_graphs_of_another_release_is_converted(bundled, monkeypatch, tmp_path):
    expected = whenabouts.load(bundled)(TEXT)
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path))
    monkeypatch.setattr(conversion, "_VERSION", 99)
    assert chances(whenabouts.load(bundled)(TEXT)) == pytest.approx(chances(expected), abs=2e-4)
    assert list(tmp_path.rglob("*.onnx"))


def test_a_bundle_loads_from_the_hub_s_cache_of_links(bundled, monkeypatch, tmp_path):
    def fetch(repository, revision, name, newest=False):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(bundled / name)
        return tmp_path / name

    monkeypatch.setattr(hub, "fetch_file", fetch)
    assert labels(whenabouts.load("someone/model")(TEXT)) == labels(whenabouts.load(bundled)(TEXT))


@pytest.mark.parametrize(
    "file", ["encoder/model.safetensors", "encoder/tokenizer.json", "trunk.*", "tower-narr*"]
)
def test_a_damaged_bundle_names_the_file(bundled, tmp_path, file):
    (path,) = shutil.copytree(bundled, tmp_path / "copy").glob(file)
    path.write_bytes(path.read_bytes() + b" ")
    with pytest.raises(ModelError, match=f"{path.name} is missing or does not match"):
        whenabouts.load(tmp_path / "copy")


def test_a_bundled_tower_can_be_trained_further_in_place(bundled, toy_recipe, tmp_path):
    copy = shutil.copytree(bundled, tmp_path / "copy")
    start, slow = {"model": str(copy), "tower": "narrative"}, {"epochs": 1, "learning_rate": 1e-6}
    assert train(toy_recipe(copy, slow, encoder=None, start=start, adapter={})).figures["order F1"] == 100
    assert labels(whenabouts.load(copy)(TEXT)) == labels(whenabouts.load(bundled)(TEXT))


def test_bundling_loses_nothing(bundled, toy_model, tmp_path, run):
    (tmp_path / "notes.txt").write_text("mine")
    for model, layers, message in [
        (bundled, 1, "has 2 towers"),
        (toy_model, 3, "from 1 to 2"),
        (toy_model, 1, "holds files"),
    ]:
        code, _, err = run("bundle", model, "-o", tmp_path, "--trunk-layers", layers)
        assert (code, message in err) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
