"""Raw text, for a teacher or as mined tuples, is kept clear of the test documents."""

import json

import pytest

from whenabouts.encoder.tokens import Tokenizer
from whenabouts.mining import MinedTuple
from whenabouts.training.documents import raw_texts
from whenabouts.training.recipe import Source
from whenabouts.training.task import Reading
from whenabouts.training.tasks.typical import CommonSense

LONG = "Ann paid the man who had mended the old roof of her mother's house before Bob left."
SHORT, DEV, CLEAN = "Max slept for an hour.", "Eve called the office twice.", "Dee ran for an hour."


@pytest.fixture
def reading(tmp_path, encoder):
    files = {
        "matres/platinum.txt": "",
        "tempeval3/te3-platinum/a.tml": f"<TimeML><TEXT>{LONG} {SHORT}</TEXT></TimeML>",
        "torque/dev.json": json.dumps(
            {"b": {"passage": DEV, "events": {"answer": {"indices": []}}, "question_answer_pairs": {}}}
        ),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(content)
    return Reading(tmp_path, Tokenizer(encoder / "tokenizer.json", 256), 40, held_out=0, sample=1)


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Source(path=path)


def test_a_teacher_is_not_shown_a_copy_of_a_test_document(reading, tmp_path):
    copy = "NEWS\n\n" + LONG.replace("'", "’").replace(" old ", "\nold  ") + " More follows."
    source = jsonl(tmp_path / "raw.jsonl", [{"text": text} for text in (copy, CLEAN, DEV, SHORT)])
    assert raw_texts(source, reading) == [CLEAN]


def test_a_tuple_mined_from_a_test_sentence_is_left_out(reading, toy_recipe, tmp_path):
    tuples = [
        MinedTuple("Max slept.", (4, 9), "duration", "hour", original=SHORT),
        MinedTuple("Dee ran.", (4, 7), "duration", "hour", original=CLEAN),
    ]
    source = jsonl(tmp_path / "tuples.jsonl", [t.to_dict() for t in tuples])
    (example,), _ = CommonSense(toy_recipe(tmp_path / "out", task="commonsense")).examples(source, reading)
    assert example.ids.tolist() == reading.tokenizer.alone("Dee ran.")[0].ids.tolist()


def test_a_test_set_that_is_absent_is_named_and_the_other_still_counts(reading, tmp_path, caplog):
    (tmp_path / "torque/dev.json").unlink()
    assert raw_texts(jsonl(tmp_path / "raw.jsonl", [{"text": DEV}, {"text": LONG}]), reading) == [DEV]
    assert "not checked against TORQUE's dev documents" in caplog.text
