import json
import random
from itertools import pairwise, product

import numpy as np
import pytest
import torch

import whenabouts
from whenabouts.corpora.chronologies import Labelled
from whenabouts.encoder.folder import open_model
from whenabouts.timeline.chronology.model import ChronologyModel
from whenabouts.timeline.chronology.scores import Scores
from whenabouts.timeline.chronology.settings import Settings
from whenabouts.training.recipe import Recipe
from whenabouts.training.run import train
from whenabouts.training.tasks.chronology.detection import cross_fitted
from whenabouts.training.tasks.chronology.network import Trainable, crf_loss
from whenabouts.training.tasks.chronology.reading import CachedRuntime, GraphReader
from whenabouts.training.tasks.chronology.targets import Example


def labelled(number):
    """Only the second event is listed, and it has the year that the first sentence states."""
    draw = random.Random(number)
    year, (one, other) = str(draw.randint(1950, 2020)), draw.sample(["paid", "left", "called", "ran"], 2)
    text = f"Ann {one} before Bob ate. In {year}. Cy {other} after Dee slept."
    start = text.index("Cy")
    row = {"mentions": [[start + 3, start + 3 + len(other)]], "date": year, "basis": "context"}
    row |= {"title": [[start, start + 3 + len(other)]], "actor": [start, start + 2]}
    return {"id": str(number), "text": text, "rows": [row]}


def test_a_toy_chronology_is_learnt_saved_and_loaded(toy_model, tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_text("".join(json.dumps(labelled(number)) + "\n" for number in range(24)))
    training = {"epochs": 3, "learning_rate": 3e-3, "batch_tokens": 24, "dropout": 0, "held_out": 0.2}
    recipe = {"task": "chronology", "output": tmp_path / "model", "start": {"model": str(toy_model)}}
    train(Recipe.model_validate(recipe | {"training": training, "data": [{"path": path}]}))

    unseen = labelled(99)
    doc = whenabouts.load(tmp_path / "model")(unseen["text"])
    [row], [gold] = [row for row in doc.chronology if row.key], unseen["rows"]
    assert (row.title, row.actor) == (unseen["text"][slice(*gold["title"][0])], "Cy")
    assert (row.date, row.basis, row.because) == (gold["date"], "context", ("t1",))

    # Stitched to its own encoder and all but untrained, it says the same.
    training |= {"epochs": 1, "learning_rate": 1e-9}
    recipe |= {"output": tmp_path / "stitched", "options": {"stitch": str(tmp_path / "model")}}
    train(Recipe.model_validate(recipe | {"training": training, "data": [{"path": path}]}))
    again = whenabouts.load(tmp_path / "stitched")(unseen["text"]).chronology
    assert [(each.title, each.date) for each in again if each.key] == [(row.title, row.date)]


def test_torch_and_numpy_agree_on_a_text_longer_than_the_attention(toy_model):
    text = " ".join(labelled(number)["text"] for number in range(30))
    runtime = CachedRuntime(open_model(toy_model))
    detector, _ = cross_fitted(runtime, [Labelled.model_validate(labelled(0))], seed=0)
    graph, words = GraphReader(runtime).read(text, "2021-01-01", detector)
    assert len(graph.vectors) > 100
    trainable = Trainable([Example(Labelled(id="long", text=text, rows=()), graph, words)], 0.5).eval()
    weights = {name: weight.astype(np.float32) for name, weight in trainable.weights().items()}
    trainable.load(weights)
    model, [network] = ChronologyModel(weights, Settings()), trainable.networks()
    ours, theirs = model.scores(graph, model.project(words)), Scores.of(graph, network, None)
    for head in ("events", "dates", "coreference", "order"):
        np.testing.assert_allclose(getattr(ours, head), getattr(theirs, head).detach(), atol=1e-3)


@pytest.mark.parametrize("words", [1, 4, 5])
def test_the_titles_loss_is_the_likelihood_among_all_titles(words):
    logits = np.random.default_rng(words).normal(size=(words, 5))

    def merit(path):
        edges = enumerate(pairwise([False, *path, False]))
        marks = [logits[at, 1] if now else logits[at - 1, 2] for at, (before, now) in edges if before != now]
        return logits[list(path), 0].sum() + sum(marks)

    paths = list(product([False, True], repeat=words))
    loss = crf_loss(torch.tensor(logits), np.zeros(words, dtype=int), np.array(paths[-1]))
    assert float(loss) == pytest.approx(np.logaddexp.reduce(list(map(merit, paths))) - merit(paths[-1]))
