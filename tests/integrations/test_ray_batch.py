"""Shards and resuming, with the jobs run in this process. test_ray_cluster.py has a real cluster."""

import json
import shutil
from itertools import count
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from whenabouts.batch import Settings, Summary, run
from whenabouts.batch.output import lock_output
from whenabouts.errors import InputError, ModelError, WhenaboutsError
from whenabouts.integrations import ray_batch

WHOLE = Summary(records=30, failed=1, undated=29)


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch, fake, pretend_ray):
    def model(text, *, questions, **options):
        return fake(text, **options)

    model.day_first = None
    monkeypatch.setattr(Settings, "load", lambda settings, threads=None: model)
    monkeypatch.chdir(tmp_path)
    lines = ["{oops" if id == 3 else json.dumps({"id": id, "text": f"Zoë waited {id}."}) for id in range(30)]
    Path("in.jsonl").write_text("\n".join(lines))
    assert run("in.jsonl", "local.jsonl") == WHOLE


def on_ray(output="out", settings=None, source="in.jsonl", **options):
    return ray_batch.run_on_ray(source, output, settings, **{"shard_size": 4} | options)


def joined(folder="out"):
    return b"".join(shard.read_bytes() for shard in sorted(Path(folder).glob("part-*")))


def cut_short(pretend_ray, jobs, **options):
    pretend_ray.jobs, pretend_ray.limit = [], jobs
    with pytest.raises(KeyboardInterrupt):
        on_ray(**options)
    pretend_ray.limit = None


def test_a_run_cut_after_any_job_is_resumed_without_doing_one_twice(pretend_ray):
    for jobs in range(8):
        cut_short(pretend_ray, jobs)
        assert not Path("out").exists()
        assert on_ray(resume=True) == on_ray(resume=True) == WHOLE
        assert sorted(job.number for job in pretend_ray.jobs) == list(range(8))
        assert joined() == Path("local.jsonl").read_bytes()
        assert [file.name for file in Path("out").glob(".*")] == [".run"]
        shutil.rmtree("out")


def test_a_failure_at_any_change_to_the_files_is_resumed():
    for failing in count(1):
        Path(folder := f"{failing}").mkdir()
        Path(folder, "part-00000099.jsonl").write_text("old")
        changes = count(1)

        def flaky(change, failing=failing, changes=changes):
            def call(*arguments, **options):
                if next(changes) == failing:
                    raise OSError(28, "No space left on device")
                return change(*arguments, **options)

            return call

        with pytest.MonkeyPatch.context() as patch:
            for owner, name in ((Path, "replace"), (Path, "rename"), (shutil, "rmtree")):
                patch.setattr(owner, name, flaky(getattr(owner, name)))
            try:
                on_ray(folder, overwrite=True, shard_size=15)
                break
            except WhenaboutsError as error:
                assert "No space left" in str(error) and "--resume" in str(error)
        # The leave to overwrite is remembered, once the receipt is written.
        assert on_ray(folder, resume=True, overwrite=failing == 1, shard_size=15) == WHOLE
        assert joined(folder) == Path("local.jsonl").read_bytes()
        assert not Path(f"{folder}.partial").exists()
    assert failing > 8


def test_earlier_work_is_not_replaced_or_mixed_unasked(pretend_ray):
    cut_short(pretend_ray, 3)
    with pytest.raises(InputError, match="Pass --resume"):
        on_ray()
    for _ in ("unfinished", "finished"):
        with pytest.raises(InputError, match="differs in its --date, --shard-size"):
            on_ray(settings=Settings(date="2024-02-12"), resume=True, shard_size=5)
        assert on_ray(resume=True) == WHOLE
    Path("out/part-00000002.jsonl").unlink()
    for output in ("out", "local.jsonl"):
        with pytest.raises(InputError, match="Pass --overwrite"):
            on_ray(output, resume=True)

    before = joined()
    cut_short(pretend_ray, 1, overwrite=True, shard_size=10)
    assert joined() == before
    assert on_ray(resume=True, shard_size=10) == WHOLE
    assert (len(list(Path("out").glob("part-*"))), joined()) == (3, Path("local.jsonl").read_bytes())


def test_what_cannot_be_a_folder_of_shards_is_refused():
    Path("papers").mkdir()
    Path("papers/thesis.txt").write_text("mine")
    refusals = {
        "papers": "holds thesis.txt",
        "-": "Name a folder",
        ".": "cannot be replaced",
        "in.jsonl": "both",
    }
    for output, words in refusals.items():
        with pytest.raises(InputError, match=words):
            on_ray(output, overwrite=True)
    with pytest.raises(InputError, match="a pipe"):
        on_ray(source="-")
    with lock_output(Path("out").resolve()), pytest.raises(InputError, match="Another run is writing"):
        on_ray()
    assert Path("papers/thesis.txt").read_text() == "mine"


def test_every_parquet_shard_has_the_same_type_of_id():
    with Path("in.jsonl").open("a") as file:
        file.write('\n{"id": "last", "text": "It ended."}')
    assert on_ray("out.parquet") == run("in.jsonl", "local.parquet")
    assert pq.read_table("out.parquet").equals(pq.read_table("local.parquet"))


def test_long_texts_end_a_shard_early(pretend_ray, monkeypatch):
    monkeypatch.setattr(ray_batch, "SHARD_CHARACTERS", 20)
    on_ray()
    assert [[record.line for record in job.records] for job in sorted(pretend_ray.jobs)[:2]] == [
        [1, 2],
        [3, 4, 5],
    ]


def test_a_replaced_folder_keeps_its_mode_also_where_pathlib_knows_no_mounts(monkeypatch):
    monkeypatch.setattr(Path, "is_mount", lambda _: pytest.fail("Windows raises here under Python 3.11."))
    Path("out").mkdir(0o700)
    assert (on_ray(), Path("out").stat().st_mode & 0o777) == (WHOLE, 0o700)


def test_no_records_give_one_empty_shard_and_output_inside_the_input_is_not_read():
    Path("texts").mkdir()
    for _ in range(2):
        assert on_ray("texts/out", source="texts", resume=True) == Summary()
    assert Path("texts/out/part-00000000.jsonl").read_bytes() == b""


def test_a_node_with_other_rules_is_refused(monkeypatch):
    Path("my.rules").write_text("# here")
    monkeypatch.setattr(Settings, "load", lambda settings, threads: settings.rules.write_text("# there"))
    with pytest.raises(ModelError, match="differ here in its --rules"):
        on_ray(settings=Settings(rules="my.rules"))
