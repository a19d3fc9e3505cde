import os
import re
from pathlib import Path

import numpy as np
import pytest

from whenabouts.corpora import torque_scoring
from whenabouts.corpora.torque_scoring import Item, Sheet, align, read_dev, treebank_tokens
from whenabouts.evaluation.metrics import paired_bootstrap, percentage
from whenabouts.evaluation.torque import answer_scores, sheet_counts


@pytest.mark.parametrize(
    ("said", "answers", "scores"),
    [
        (set(), [{1}, set()], (1, 1)),
        (set(), [{1}], (0, 0)),
        ({1}, [set()], (0, 0)),
        ({1, 2}, [{1, 2, 3}, {4}], (0.8, 0)),
        ({4}, [{1, 2, 3}, {4}], (1, 1)),
    ],
)
def test_an_answer_is_scored_against_the_nearest_persons(said, answers, scores):
    assert answer_scores(said, answers) == scores


def test_a_group_is_consistent_from_an_f1_of_0_8():
    gold = (frozenset({1, 2, 3}),)
    items = [Item("", "", gold, group) for group in ("a", "a", "b", "b", None)]
    counts = sheet_counts([Sheet("", [], items)], [[{1, 2}, {1, 2, 3}, {1, 2, 3}, {1}, set()]])
    assert counts["F1"].tolist() == [[pytest.approx(3.3), 5]]
    assert (counts["EM"].tolist(), counts["C"].tolist()) == ([[2, 5]], [[1, 2]])


def test_tokens_are_cut_and_found_as_in_the_official_files():
    text = 'He didn\'t say "stop." Mr. Li left.'
    tokens = treebank_tokens(text)
    assert tokens == ["He", "did", "n't", "say", "@", "stop", ".", "@", "Mr.", "Li", "left", "."]
    assert "".join(text[start:end] for start, end in align(text, tokens)) == text.replace(" ", "")
    assert align("a b c", ["a", "c", "b"]) == [(0, 1), (1, 1), (2, 3)]


@pytest.mark.parametrize(
    "tokens",
    ["She called it a 'small price ' .", "''Nobody came , '' he said .", "Plan ' B ' failed—twice ."],
)
def test_quotes_and_dashes_are_cut_as_by_the_nltk_of_the_official_files(tokens):
    text = re.sub(r" (?=[.,]|'' |' [.f])|(?<=Plan ') ", "", tokens)
    assert treebank_tokens(text) == tokens.split()


def test_punkt_cuts_the_sentences_where_it_is_installed(tmp_path, monkeypatch, caplog):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(torque_scoring, "_tokenizers", torque_scoring._tokenizers.__wrapped__)
    assert treebank_tokens("It shut.") == ["It", "shut", "."] and "punkt_tab" in caplog.text
    (model := tmp_path / "tokenizers/punkt_tab/english").mkdir(parents=True)
    for name in ("collocations.tab", "ortho_context.tab", "sent_starters.txt"):
        (model / name).touch()
    (model / "abbrev_types.txt").write_text("xyz")
    assert treebank_tokens("Ask Xyz. Li left. er so") == ["Ask", "Xyz.", "Li", "left", ".", "er", "so"]


def test_pairing_sees_a_small_steady_gain():
    theirs = np.column_stack([np.random.default_rng(0).integers(0, 90, 50), np.full(50, 100)])
    assert paired_bootstrap(theirs + np.array([1, 0]), theirs, percentage) == pytest.approx((1, 1))


@pytest.mark.skipif("WHENABOUTS_DATA" not in os.environ, reason="needs the data sets")
def test_answering_nothing_scores_as_published():
    sheets = read_dev(Path(os.environ["WHENABOUTS_DATA"]))
    counts = sheet_counts(sheets, [[set() for _ in sheet.items] for sheet in sheets])
    assert (counts["F1"].sum(axis=0).tolist(), counts["C"].sum(axis=0)[1]) == ([488, 1483], 485)
