import json

import numpy as np
import pytest
import torch

from whenabouts.errors import DataError
from whenabouts.questions.lexicon import WIDTH
from whenabouts.questions.linking import Features, Ranker
from whenabouts.questions.matcher import open_matcher
from whenabouts.results.doc import Choice, Doc, Event
from whenabouts.results.rows import Row
from whenabouts.training.recipe import Recipe
from whenabouts.training.run import train
from whenabouts.training.tasks.matcher.fitting import TrainableRanker, batches

CLAUSES = {"Ann sold": "the sale", "Bob resigned": "the resignation", "Cy arrived": "the arrival"}


def test_the_ranker_computes_what_was_trained():
    torch.manual_seed(1)
    network, chance = TrainableRanker(7, 5, dropout=0.1).eval(), np.random.default_rng(1)
    features = Features(
        [4, 2, 9], *(chance.random(shape, np.float32) for shape in [(3, 2, 7), (2, WIDTH), (3, 5)])
    )
    ((*inputs, right),) = batches([(features, [2])])
    ranker = Ranker({name: weight.numpy()[None] for name, weight in network.state_dict().items()})
    assert ranker(features) == pytest.approx(network(*inputs).exp()[0, :3].tolist(), abs=1e-5)
    assert right[0].nonzero().tolist() == [[1]]


def _document(number):
    """A labelled document, and a result for it."""
    clauses = list(CLAUSES)[number % 3 :] + list(CLAUSES)[: number % 3]
    text, events, questions = " ".join(f"{clause}." for clause in clauses), [], []
    sentences = [(text.index(clause), text.index(clause) + len(clause) + 1) for clause in clauses]
    for row, clause in enumerate(clauses):
        start, word, name = text.index(clause.split()[1]), clause.split()[1], CLAUSES[clause]
        place = {"start": start, "end": start + len(word), "sentence": row}
        status = Choice("finished", {"finished": 1, "ongoing": 0, "future": 0, "other": 0})
        events.append(Event(id=f"e{row}", text=word, phrase=clause, probability=1, status=status, **place))
        argument = {"start": 9, "end": 9 + len(name), "row": row}
        questions.append(
            {"question": f"When was {name}?", "operation": "when", "kind": "date", "arguments": [argument]}
        )
    labelled = {
        "id": str(number),
        "split": "dev" if number < 3 else "train",
        "text": text,
        "rows": [{"mentions": [[event.start, event.end]]} for event in events],
        "order": [[0, 1, 2]],
        "questions": questions,
    }
    rows = tuple(Row(id=f"r{event.id}", title=event.phrase, events=(event.id,)) for event in events)
    doc = Doc(id=str(number), text=text, sentences=tuple(sentences), events=tuple(events), chronology=rows)
    return labelled, doc.to_dict()


def _recipe(folder, numbers):
    for name, lines in zip(("labels", "results"), zip(*map(_document, numbers), strict=True), strict=True):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return Recipe(
        task="matcher",
        output=folder / "out",
        start={"model": "small"},
        training={"epochs": 20, "learning_rate": 0.01},
        options={"results": [folder / "results.jsonl"], "per_frame": 1, "networks": 1},
        data=[{"path": folder / "labels.jsonl"}],
    )


def test_a_matcher_learns_a_toy_set_and_reloads(tmp_path):
    verdict = train(_recipe(tmp_path, range(12)), data=tmp_path)
    assert verdict.figures == {"operation accuracy": 100, "right row first": 100}
    assert open_matcher(tmp_path / "out").parser("When was the sale?").arguments == ["the sale"]


def test_it_needs_held_out_documents(tmp_path):
    with pytest.raises(DataError, match="held-out"):
        train(_recipe(tmp_path, range(3, 6)), data=tmp_path)
