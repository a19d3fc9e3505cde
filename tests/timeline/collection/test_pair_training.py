"""Training the pair model, on results that are built by hand."""

import gzip
import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from whenabouts.corpora import document_sets
from whenabouts.corpora.document_sets import Report, read_stories
from whenabouts.errors import DataError
from whenabouts.timeline.collection.model import PairModel

pytest.importorskip("torch")
from whenabouts.training import merging

TEXTS = {
    "a": "The Kestrel roof [collapsed]. Dana [sued] the builder.",
    "b": "Dana [sued] in July, after the roof [collapsed]. A bridge [collapsed] in Leeds.",
    "c": "A Lisbon tunnel [collapsed].",
    "d": "The tunnel [collapsed] at night.",
}


def test_the_model_learns_a_toy_set_and_opens_again(told, tmp_path):
    docs = [told(TEXTS[name]) for name in "ab"]
    reports = [
        Report(name=name, text=doc.text, story="", mentions=dict(zip(spans, events, strict=True)))
        for name, doc, events in zip("ab", docs, ("RS", "SRB"), strict=True)
        for spans in [[(each.start, each.end) for each in doc.events]]
    ]
    features, targets = own = merging.examples(reports, docs)
    model = merging.fit({"written": own}, merging.Settings(steps=60, batch=32))
    model.save(tmp_path / "pairs.safetensors")
    again = PairModel(**load_file(tmp_path / "pairs.safetensors"))
    assert targets.sum() == 2 < len(targets) and ((again(features) > 0.5) == targets).all()


def test_articles_give_their_labelled_pairs_and_negatives_between_stories(told, tmp_path, monkeypatch):
    docs = {name: told(text) for name, text in TEXTS.items()}
    (tmp_path / "corpus").mkdir()
    records = (json.dumps({"id": name, "text": doc.text, "date": None}) for name, doc in docs.items())
    (tmp_path / "corpus/news.jsonl.gz").write_bytes(gzip.compress("\n".join(records).encode()))
    roof, _, again, bridge = (*docs["a"].events, *docs["b"].events[1:])
    same, different = ([[0, roof.start, 1, each.start]] for each in (again, bridge))
    labels = [
        {"split": "train", "articles": ["a", "b"], "same": same, "different": different},
        {"split": "train", "articles": ["c", "d"], "same": [], "different": []},
        {"split": "dev", "articles": ["gone"], "same": [], "different": []},
    ]
    (tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, labels)))
    monkeypatch.setattr(document_sets, "WRITTEN", tmp_path)
    stories = read_stories(tmp_path, "train")

    def results(report, given):
        return docs[report.name]

    assert sorted(merging.joined(merging.story_examples(stories, results))[1]) == [0, 1]
    _, targets = merging.joined(merging.unrelated_examples(stories, results, lambda each: np.ones(len(each))))
    assert len(targets) >= 3 and not targets.any()
    with pytest.raises(DataError, match="lacks the article gone"):
        read_stories(tmp_path, "dev")
