from types import SimpleNamespace

import pytest

from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.evaluation import public_chronologies
from whenabouts.evaluation.chronology_scores import Scored, count

TEXT = "The dam burst. Farms flooded. Crews came. It had cracked in May. The breach grew."


def span(word):
    return TEXT.index(word), TEXT.index(word) + len(word)


def labelled(rows, order, covers):
    gold = [
        GoldRow(mentions=list(map(span, words.split())), date=date, date_known=bool(date))
        for words, date in rows
    ]
    return Labelled(id="dam", text=TEXT, date="2020-06-02", covers=covers, rows=gold, order=order)


def model(*rows):
    """Stands in for a pipeline that gives these rows: their words, date, and whether they are key."""
    events = [SimpleNamespace(id=w, start=span(w)[0], end=span(w)[1]) for row in rows for w in row[0].split()]
    rest = {"confidence": 0.5, "factuality": "happened", "title": "", "importance": 0.5}
    chronology = [
        SimpleNamespace(events=words.split(), date=date, key=key, **rest) for words, date, key in rows
    ]
    return lambda text, date: SimpleNamespace(events=events, chronology=chronology)


def figures(scores):
    return {
        each.measure: (round(each.value), each.items, each.baseline and round(each.baseline))
        for each in scores
    }


@pytest.mark.parametrize(("held_out", "split"), [(False, "test"), (True, "dev")])
def test_tdg_scores_every_mention_of_a_merged_row(monkeypatch, held_out, split):
    rows = [
        ("burst", "2020-06-02"),
        ("flooded", None),
        ("came", None),
        ("cracked", "2020-05"),
        ("breach", "2020-06-02"),
    ]
    labels = labelled(rows, [(3, 0, 1, 2)], ("date", "order"))
    monkeypatch.setattr("whenabouts.corpora.tdg.read", lambda data, name: {split: [labels]}[name])
    nlp = model(
        ("burst breach", "2020-06-02", True), ("cracked", "2019-05", False), ("flooded", "2020", True)
    )
    assert figures(public_chronologies.tdg_scores(nlp, None, held_out)) == {
        "events found": (80, 5, None),
        "order": (50, 4, 50),
        "order, more than one sentence apart": (50, 2, 0),
        "order, where the later is told first": (50, 2, 0),
        "dates right": (67, 3, 67),
        "dates wrong": (33, 3, 33),
        "events in key rows": (60, 5, 80),
        "key rows an article": (2, 1, 4),
    }


def test_maccrobat_scores_order_and_merging(monkeypatch):
    rows = [("burst breach", None), ("flooded", None), ("cracked", None)]
    labels = labelled(rows, [(2, 0, 1)], ("coreference", "order"))
    monkeypatch.setattr("whenabouts.corpora.maccrobat.read", lambda data, name: [labels])
    nlp = model(("cracked", None, True), ("burst breach", None, True), ("flooded", None, False))
    assert figures(public_chronologies.maccrobat_scores(nlp, None, False)) == {
        "events found": (100, 3, None),
        "order": (100, 3, 33),
        "order, more than one sentence apart": (100, 2, 0),
        "order, where the later is told first": (100, 2, 0),
        "merge F1": (100, 1, 0),
    }


@pytest.mark.parametrize(("known", "counts"), [(True, [1, 1]), (False, [0, 0])])
def test_a_date_is_held_against_a_row_only_where_the_labels_say_that_it_has_none(known, counts):
    labels = Labelled(id="dam", text=TEXT, rows=[GoldRow(mentions=[span("burst")], date_known=known)])
    assert (
        count(labels, [Scored([span("burst")], "2020")])["dated where the labels have no date"].tolist()
        == counts
    )
