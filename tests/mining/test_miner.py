import gzip
import json
import random

import pytest

from whenabouts.errors import InputError
from whenabouts.mining import Caps, mine, miner, read_tuples


def corpus(path, texts):
    lines = "".join(json.dumps({"id": f"r{i}", "text": text}) + "\n" for i, text in enumerate(texts))
    path.write_bytes(gzip.compress(lines.encode()) if path.suffix == ".gz" else lines.encode())
    return path


def test_every_sentence_is_accounted_for(tmp_path):
    texts = [
        "She swam for an hour. It was cold.",
        "She swam for an hour.",
        "She swam for two hours.",
        "He did not sleep for days.",
        "He walked for days over the hills and far away from home.",
    ]
    report = mine([corpus(tmp_path / "tales.jsonl.gz", texts)], tmp_path / "out", max_words=8, workers=1)
    assert report.sentences == {"parsed": 3, "no cue": 1, "duplicate": 1, "too long": 1}
    assert report.dropped == {"duplicate": 1, "no event": 1}
    assert report.by_label()["duration"]["hour"] == 1
    (mined,) = read_tuples(tmp_path / "out")
    assert (mined.sentence, mined.source, mined.id) == ("She swam.", "tales", "r0")


def test_plain_text_is_read_by_paragraph(tmp_path):
    (tmp_path / "diary.txt").write_text("It rained.\n\nThe dog barked\nfor an hour.\n")
    mine([tmp_path / "diary.txt"], tmp_path / "out", workers=1)
    assert [(t.sentence, t.id) for t in read_tuples(tmp_path / "out")] == [("The dog barked.", 3)]


def test_caps_hold_for_each_source_and_verb(tmp_path):
    names = ["Ann", "Tom", "Sue", "Bob"]
    first = corpus(tmp_path / "a.jsonl", [f"{name} slept for an hour." for name in names])
    second = corpus(tmp_path / "b.jsonl", [f"{name} danced for an hour." for name in names])
    caps, verb_caps = Caps.parse(["duration=1", "b:3"]), Caps.parse(["2"])
    report = mine([first, second], tmp_path / "out", caps=caps, verb_caps=verb_caps, workers=1)
    assert report.tuples == {("a", "duration", "hour"): 1, ("b", "duration", "hour"): 2}
    assert (report.sentences["at cap"], report.dropped["verb cap"]) == (4, 1)


def test_the_number_of_workers_changes_nothing(tmp_path, monkeypatch):
    for name, small in (("_CHUNK_CHARACTERS", 100), ("_BATCH_SENTENCES", 3), ("_WINDOW", 3)):
        monkeypatch.setattr(miner, name, small)
    pick = random.Random(0).choice
    verbs, times = ["slept", "did not eat", "danced"], ["for an hour", "every day", "on Monday"]
    path = corpus(tmp_path / "a.jsonl", [f"Group {i} {pick(verbs)} {pick(times)}." for i in range(90)])
    reports = [mine([path], tmp_path / f"out{n}", caps=Caps.parse(["9"]), workers=n) for n in (1, 2)]
    assert reports[0] == reports[1]
    assert reports[0].sentences["at cap"] > 0
    assert (tmp_path / "out1").read_bytes() == (tmp_path / "out2").read_bytes() != b""


@pytest.mark.parametrize("line", ["{", '{"body": "x"}', '{"text": 3}'])
def test_a_bad_record_is_named_and_the_old_output_stays(tmp_path, line):
    (tmp_path / "a.jsonl").write_text(f'{{"text": "Hi."}}\n{line}\n')
    (tmp_path / "out").write_text("old")
    with pytest.raises(InputError, match="line 2"):
        mine([tmp_path / "a.jsonl"], tmp_path / "out", workers=1, overwrite=True)
    assert (tmp_path / "out").read_text() == "old"


def test_mistakes_are_refused_before_the_run(tmp_path):
    path = corpus(tmp_path / "a.jsonl", ["Hi."])
    with pytest.raises(InputError, match="both a corpus and the output"):
        mine([path], path)
    with pytest.raises(InputError, match="is not a file"):
        mine([path, tmp_path / "absent.txt"], tmp_path / "out")
    with pytest.raises(InputError, match="Unknown source in a cap 'b'"):
        mine([path], tmp_path / "out", caps=Caps.parse(["b:3"]))
    with pytest.raises(InputError, match="Unknown dimension"):
        Caps.parse(["size=3"])


def test_only_tuples_are_replaced_unasked(tmp_path):
    path, output = corpus(tmp_path / "a.jsonl.gz", ["She swam for an hour."]), tmp_path / "notes.txt"
    output.write_text("My notes.")
    with pytest.raises(InputError, match="--overwrite"):
        mine([path], output, workers=1)
    assert output.read_text() == "My notes."
    for overwrite in (True, False):
        assert mine([path], output, workers=1, overwrite=overwrite).tuples.total() == 1
