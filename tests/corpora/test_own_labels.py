"""The project's model-labelled questions: the shipped files, and damaged ones."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.corpora import mctaco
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
    (tmp_path / labels.NEWSWIRE).write_bytes(gzip.compress(json.dumps({"id": "a", "text": TEXT}).encode()))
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
