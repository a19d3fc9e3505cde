"""Mining in shards, with the jobs run in this process. test_ray_cluster.py has a real cluster."""

import json
import random
from pathlib import Path

import pytest

from whenabouts.errors import DataError, InputError
from whenabouts.integrations.ray_mining import mine_on_ray
from whenabouts.mining import Caps, ahead, mine, miner, read_tuples

CORPORA = ["a.jsonl", "b.jsonl"]


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch, pretend_ray):
    monkeypatch.chdir(tmp_path)
    for name, small in (("_CHUNK_CHARACTERS", 150), ("_BATCH_SENTENCES", 3), ("_WINDOW", 3)):
        monkeypatch.setattr(miner, name, small)
    pick = random.Random(0).choice
    verbs = ["slept", "did not eat", "danced"]
    times = ["for an hour", "every day", "for an hour on Monday", "after Zoë left", "well"]
    for name in CORPORA:
        texts = [f"Group {pick(range(9))} {pick(verbs)} {pick(times)}." for _ in range(45)]
        Path(name).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def joined():
    return b"".join(shard.read_bytes() for shard in sorted(Path("out").glob("part-*")))


@pytest.mark.parametrize(("caps", "verb_caps"), [([], []), (["4", "b:hierarchy=0"], ["3"]), (["0"], [])])
def test_the_tuples_and_counts_are_the_local_ones(caps, verb_caps):
    limits = {"caps": Caps.parse(caps), "verb_caps": Caps.parse(verb_caps)}
    local = mine(CORPORA, "local", workers=1, **limits)
    for _ in ("begun", "finished"):
        report = mine_on_ray(CORPORA, "out", shard_size=7, resume=True, **limits)
        assert json.dumps(report.to_dict()) == json.dumps(local.to_dict())
    assert joined() == Path("local").read_bytes()
    assert list(read_tuples("out")) == list(read_tuples("local"))
    assert len(list(Path("out").glob("part-*"))) == max(1, -(-local.tuples.total() // 7))


@pytest.mark.parametrize("jobs", [2, 13])
def test_a_resumed_run_parses_nothing_twice(pretend_ray, jobs):
    options = {"caps": Caps.parse(["4"]), "shard_size": 3}
    pretend_ray.limit = jobs
    with pytest.raises(KeyboardInterrupt):
        mine_on_ray(CORPORA, "out", **options)
    pretend_ray.limit = None
    with pytest.raises(InputError, match="Pass --resume"):
        mine_on_ray(CORPORA, "out", **options)
    with pytest.raises(InputError, match="differs in its input, --cap"):
        mine_on_ray(CORPORA[::-1], "out", shard_size=3, resume=True)
    report = mine_on_ray(CORPORA, "out", resume=True, **options)
    assert report == mine(CORPORA, "local", caps=options["caps"], workers=1)
    assert joined() == Path("local").read_bytes()
    assert sorted(job.number for job in pretend_ray.jobs) == list(range(len(pretend_ray.jobs)))


def test_a_label_that_filled_in_an_earlier_round_is_not_parsed(monkeypatch):
    parsed, parse = [], ahead.parse
    monkeypatch.setattr(ahead, "parse", lambda candidates: parsed.extend(candidates) or parse(candidates))
    texts = (f"Group {number} slept for an hour. Group {number} danced every day." for number in range(60))
    Path("c.txt").write_text("\n\n".join(texts))
    report = mine_on_ray(["c.txt"], "out", caps=Caps.parse(["duration=2"]))
    assert report.tuples == {("c", "duration", "hour"): 2, ("c", "frequency", "day"): 60}
    # Those of the first round: five chunks of two paragraphs.
    assert sum("slept" in candidate.sentence for candidate in parsed) == 10


def test_a_bad_record_is_named_and_no_output_appears():
    Path("b.jsonl").write_text('{"text": "Hi."}\n{\n')
    with pytest.raises(InputError, match=r"b\.jsonl, line 2"):
        mine_on_ray(CORPORA, "out")
    assert not Path("out").exists()
    with pytest.raises(DataError, match="without shards"):
        list(read_tuples("."))


def test_resume_without_ray_is_a_usage_error(run):
    code, _, err = run("mine", "a.jsonl", "-o", "out", "--resume")
    assert (code, "needs --ray" in err) == (2, True)
