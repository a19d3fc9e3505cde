"""Training the question tower: its sources, its losses and its trunk."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
import torch

import whenabouts
from whenabouts.corpora import torque_labels as labels
from whenabouts.corpora.splits import is_held_out
from whenabouts.encoder.folder import open_model
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import RecipeError
from whenabouts.evaluation.benchmarks import evaluate
from whenabouts.training.examples import Batch
from whenabouts.training.recipe import read_recipe
from whenabouts.training.run import train
from whenabouts.training.task import Reading
from whenabouts.training.tasks.questions import Questions

RECIPES = Path(__file__).parents[4] / "recipes"


def test_the_tower_learns_and_is_scored_end_to_end(model, data):
    scores = {s.measure: s for s in evaluate("torque", model=model, data=data)}
    assert [s.value for s in scores.values()] == [100, 100, 100]
    assert scores["TORQUE F1"].baseline == pytest.approx(100 / 3)
    assert (scores["TORQUE EM"].items, scores["TORQUE C"].items) == (45, 15)
    assert evaluate("torque", model=model, data=data, held_out=True)[0].value == 100


@pytest.mark.parametrize("recorded", [True, False])
def test_a_question_tower_warns_once_its_narrative_tower_is_retrained(
    model, toy_recipe, tmp_path, caplog, recorded
):
    start = shutil.copytree(model, tmp_path / "start")
    config = json.loads((start / "config.json").read_text())
    record = config["towers"]["questions"].pop("trained_against")
    assert record == {"narrative": config["towers"]["narrative"]["sha256"]}
    if not recorded:
        (start / "config.json").write_text(json.dumps(config))
    warning = "was trained against another narrative tower"
    whenabouts.load(start).ask("Ann paid.", "What has already finished?")
    assert warning not in caplog.text

    origin = {"model": str(start), "tower": "narrative"}
    train(toy_recipe(tmp_path / "new", {"epochs": 1}, encoder=None, start=origin), sample=0.3)
    assert caplog.text.count(warning) == 1
    whenabouts.load(tmp_path / "new").ask("Ann paid.", "What has already finished?")
    assert caplog.text.count(warning) == 2


def test_shared_reading_needs_a_model_to_start_from(toy_recipe, tmp_path):
    with pytest.raises(RecipeError, match="narrative tower"):
        train(toy_recipe(tmp_path / "out", task="questions"))


@pytest.fixture
def partial(tmp_path, data, passages):
    """The made-up TORQUE as a partial file: only its held-out passages answer "before" or "after"."""
    folder = shutil.copytree(data, tmp_path / "data")
    (folder / "torque/train.json").unlink()
    with (folder / "torque/train-partial.jsonl").open("w") as file:
        for number, (text, events, questions) in enumerate(passages):
            hidden = [] if is_held_out(f"doc{number}") else questions[:2]
            row = {
                "id": number,
                "document": f"doc{number}",
                "passage": text,
                "events": events,
                "events_unsure": [],
            }
            row["questions"] = [
                {"question": q, "answer": a, "answer_unsure": [], "warmup": None}
                for q, a in questions[len(hidden) :]
            ]
            print(json.dumps(row | {"unanswered": [{"question": q} for q, _ in hidden]}), file=file)
    return folder


def test_a_teacher_answers_the_unanswered_questions(model, toy_model, partial, tmp_path):
    changes = [
        f"output={tmp_path / 'out'}",
        f"start.model={toy_model}",
        "adapter.rank=4",
        "options.disjoint=1",
    ]
    changes += ["training={epochs=4, learning_rate=0.01, batch_tokens=512}"]
    changes += [f"data=[{{corpus='torque', teacher='{model}'}}]"]
    assert train(read_recipe(RECIPES / "questions.toml", changes), data=partial).figures["exact match"] == 100


def test_the_rule_charges_for_an_event_that_is_both_before_and_after(model, data):
    start = open_model(model)
    reading = Reading(data, Runtime(start).tokenizer, 40, 0.1, 0.2, start)
    losses = []
    for weight in (0, 2):
        recipe = read_recipe(RECIPES / "questions.toml", [f"options={{disjoint={weight}}}"])
        task = Questions(recipe)
        batch = Batch.of(task.examples(recipe.data[0], reading)[0][:3])
        sure = {head: torch.tensor([[0.2, 0.8]] * len(t.weights)).log() for head, t in batch.targets.items()}
        losses.append(float(task.loss(sure, batch, batch)))
    assert losses[1] - losses[0] == pytest.approx(2 * (0.8 + 0.8 - 1), abs=1e-5)


def test_labels_answer_the_unanswered_questions_and_those_on_other_passages(
    toy_model, partial, passages, tmp_path, monkeypatch
):
    """People answer no "before" in training. The labels answer it here, and "after" on other passages."""
    folder, rows, records, answers = tmp_path / "labels", [], [], {}
    (folder / "written").mkdir(parents=True)
    for number, (text, _, (before, after, _)) in enumerate(passages):
        answers[labels.key_of(text, before[0])] = dict.fromkeys(map(tuple, before[1]), 1.0)
        records.append({"id": f"doc{number}", "text": f"Monday. {text}"})
        spans = labels.as_spans(dict.fromkeys(map(tuple, after[1]), 1.0))
        place = {"document": f"doc{number}", "span": [8, 8 + len(text)], "crc32": labels.checksum(text)}
        rows.append(place | {"questions": {after[0]: spans}})
    (folder / "1.tsv").write_text("".join(labels.as_lines(answers)))
    (folder / "written/1.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (partial / "corpus").mkdir()
    (partial / "corpus/newswire.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, records)).encode())
    )
    monkeypatch.setattr(labels, "ANSWERS", folder)
    monkeypatch.setattr(labels, "WRITTEN", folder / "written")

    changes = [f"output={tmp_path / 'out'}", f"start.model={toy_model}", "adapter.rank=4"]
    changes += ["training={epochs=5, learning_rate=0.01, batch_tokens=256}", "options={labelled=1}"]
    changes += ["data=[{corpus='torque'}, {corpus='torque-written'}]"]
    assert train(read_recipe(RECIPES / "questions.toml", changes), data=partial).figures["exact match"] == 100
    credits = open_model(tmp_path / "out").tower("questions").provenance.data
    assert all("model-labelled" in credits[name] for name in ("torque-answers", "torque-written"))


def test_a_tower_may_have_a_trunk_of_its_own(deeper, model, data):
    folder = open_model(deeper)
    assert (folder.config.format, open_model(model).config.format) == (3, 1)
    assert [folder.config.trunk_layers(name) for name in ("narrative", "questions")] == [1, 2]
    assert {name.split(".")[2] for name in folder.weights("questions") if "lora" in name} == {"2"}
    shipped = evaluate("torque", model=deeper, data=data, held_out=True)[0]
    assert shipped.value == pytest.approx(
        folder.tower("questions").provenance.held_out["answer F1"], abs=0.01
    )
    assert shipped.value > shipped.baseline + 40


def test_a_tower_that_every_text_goes_through_keeps_the_shared_trunk(deeper, toy_recipe, tmp_path):
    recipe = toy_recipe(tmp_path / "out", encoder=None, start={"model": str(deeper), "tower": "questions"})
    with pytest.raises(RecipeError, match=r"Set start\.trunk_layers to 1"):
        train(recipe)
