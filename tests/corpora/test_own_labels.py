"""The project's model-labelled questions: the shipped files, and damaged ones."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.corpora import mctaco, ordered
from whenabouts.corpora import torque_labels as labels
from whenabouts.corpora.splits import is_held_out
from whenabouts.errors import DataError

TEXT = "Ann paid after Bob left."
SPANS = st.tuples(st.integers(0, 500), st.integers(0, 500))


@given(
    st.dictionaries(st.text(), st.dictionaries(SPANS, st.sampled_from([labels.DOUBTFUL, 1.0])), max_size=4)
)
def test_answers_are_read_as_they_were_written(tmp_path_factory, asked):
    folder = tmp_path_factory.mktemp("labels")
    answers = {labels.key_of(TEXT, question): words for question, words in asked.items()}
    (folder / "1.tsv").write_text("".join(labels.as_lines(answers)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(labels, "ANSWERS", folder)
        assert labels.read_answers() == answers


def test_the_shipped_labels_open_and_leave_the_held_out_documents_alone():
    assert len(labels.read_answers()) > 11_000
    rows = [
        json.loads(line) for path in labels.WRITTEN.glob("*.jsonl") for line in path.read_bytes().splitlines()
    ]
    assert len(rows) > 2_000
    assert not any(is_held_out(row["document"]) for row in rows)
    candidates = list(mctaco.read_plausible())
    assert len(mctaco.questions(candidates)) > 3_000
    assert 0.2 < sum(c.plausible for c in candidates) / len(candidates) < 0.45


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"span": [1, 24]}, "lacks the text"),
        ({"document": "b"}, "lacks the text"),
        ({"questions": 3}, "is not a passage"),
    ],
)
def test_questions_on_another_text_are_refused(tmp_path, monkeypatch, change, message):
    monkeypatch.setattr(labels, "WRITTEN", tmp_path)
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/newswire.jsonl.gz").write_bytes(
        gzip.compress(json.dumps({"id": "a", "text": TEXT}).encode())
    )
    row = {
        "document": "a",
        "span": [0, 24],
        "crc32": labels.checksum(TEXT),
        "questions": {"What?": "4-8 19-23?"},
    }
    (tmp_path / "1.jsonl").write_text(json.dumps(row))
    (passage,), answers = labels.read_written(tmp_path)
    assert (passage.text, passage.unanswered) == (TEXT, ("What?",))
    assert answers == {labels.key_of(TEXT, "What?"): {(4, 8): 1.0, (19, 23): 0.5}}
    (tmp_path / "1.jsonl").write_text(json.dumps(row | change))
    with pytest.raises(DataError, match=message):
        labels.read_written(tmp_path)


def test_an_empty_sentence_repeats_the_one_above(tmp_path, monkeypatch):
    monkeypatch.setattr(mctaco, "PLAUSIBLE", tmp_path)
    (tmp_path / "a.txt").write_text("It rained.|How long?|an hour|a second; a year\n|How often?|-|never\n")
    assert [(c.sentence, c.answer, c.plausible) for c in mctaco.read_plausible()] == [
        ("It rained.", "an hour", True),
        ("It rained.", "a second", False),
        ("It rained.", "a year", False),
        ("It rained.", "never", False),
    ]
    (tmp_path / "b.txt").write_text("|How long?|an hour|a year\n")
    with pytest.raises(DataError, match=r"b\.txt, line 1"):
        list(mctaco.read_plausible())


STORY = "Ann paid after Bob left. Cy sang. Di won."
PAID, LEFT, SANG, WON = (4, 8), (19, 23), (28, 32), (37, 40)


@pytest.mark.parametrize(
    ("chains", "pairs"),
    [
        (
            "19-23 < 4-8 28-32 < 37-40",
            {(PAID, LEFT): "after", (LEFT, SANG): "before", (SANG, WON): "before"},
        ),
        ("19-23 < 4-8; 37-40 < 28-32", {(PAID, LEFT): "after", (SANG, WON): "after"}),
        ("19-23 < 37-40; 37-40 < 4-8", {(PAID, LEFT): "after"}),
        ("19-23 < 4-8; 4-8 < 19-23", {}),
        ("", {}),
    ],
)
def test_chains_order_the_verbs_of_neighbouring_sentences(chains, pairs):
    assert ordered.directions(STORY, chains) == pairs


@given(st.permutations([PAID, LEFT, SANG, WON]))
def test_a_chain_read_backwards_reverses_every_pair(verbs):
    forwards, backwards = (
        ordered.directions(STORY, " < ".join(f"{a}-{b}" for a, b in verbs[::step])) for step in (1, -1)
    )
    assert len(forwards) == 4
    assert all({label, backwards[pair]} == {"before", "after"} for pair, label in forwards.items())


@pytest.mark.parametrize(
    ("change", "message"), [({"span": [1, 24]}, "lacks the text"), ({"span": 3}, r"1\.jsonl:2 is not a")]
)
def test_ordered_passages_are_cut_from_their_corpus_but_checks_are_not_learnt(
    tmp_path, monkeypatch, change, message
):
    monkeypatch.setattr(ordered, "ORDER", tmp_path)
    (tmp_path / "corpus").mkdir()
    record = json.dumps({"id": 7, "text": STORY})
    (tmp_path / "corpus/news.jsonl.gz").write_bytes(gzip.compress(record.encode()))
    row = {"corpus": "news", "document": "7", "span": [0, 24], "crc32": labels.checksum(TEXT)}
    row |= {"order": "19-23 < 4-8"}
    check = json.dumps(row | {"corpus": ordered.CHECK})
    (tmp_path / "1.jsonl").write_text(f"{check}\n{json.dumps(row)}")
    (passage,) = ordered.read_training(tmp_path)
    assert (passage.text, passage.directions) == (TEXT, {(PAID, LEFT): "after"})
    (tmp_path / "1.jsonl").write_text(f"{check}\n{json.dumps(row | change)}")
    with pytest.raises(DataError, match=message):
        ordered.read_training(tmp_path)


def test_no_ordered_passage_is_of_a_held_out_document():
    names = [row.document for _, row in ordered.read_rows()]
    assert len(names) > 1_500
    assert not any(map(is_held_out, names))
