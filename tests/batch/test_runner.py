"""Whole runs. Those that are killed are real processes, of stand_in.py."""

import json
import os
import runpy
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from whenabouts.batch import Settings, Source, Summary, run
from whenabouts.batch.output import Output
from whenabouts.encoder.folder import SHIPPED
from whenabouts.errors import InputError

SCRIPT = Path(__file__).with_name("stand_in.py")
STAND_IN = runpy.run_path(str(SCRIPT))
WHOLE = Summary(records=200, failed=1, undated=199)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(Settings, "load", STAND_IN["load"])
    monkeypatch.chdir(tmp_path)
    lines = [
        "{oops" if number == 3 else json.dumps({"id": number, "text": f"é{number}"}) for number in range(200)
    ]
    Path("in.jsonl").write_text("\n".join(lines))
    return tmp_path / "in.jsonl"


@pytest.fixture
def start(corpus):
    """Starts the command in a process group of its own, as a shell does."""
    started = []

    def start_command(stop, *options):
        command = [sys.executable, SCRIPT, "batch", corpus, *options]
        environment = os.environ | {"STOP": stop, "OMP_NUM_THREADS": "1"}
        started.append(
            subprocess.Popen(
                command,
                env=environment,
                stderr=subprocess.PIPE,
                text=True,
                process_group=0,
                # A shell that runs the tests in the background hands down an ignored SIGINT.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return started[-1]

    yield start_command
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def unbroken(suffix="jsonl"):
    assert run("in.jsonl", f"unbroken.{suffix}", overwrite=True) == WHOLE
    return Path(f"unbroken.{suffix}").read_bytes()


def resumed(output="out.jsonl"):
    assert run("in.jsonl", output, resume=True) == WHOLE
    assert not list(Path(output).parent.glob("*partial"))
    return Path(output).read_bytes()


def cut_short(size):
    """Leave a run that has written `size` bytes."""
    whole, output = unbroken(), Output("out.jsonl")
    output.prepare(Source("in.jsonl").identity() | Settings().identity(), resume=False, overwrite=True)
    with suppress(KeyboardInterrupt), output.writing():
        raise KeyboardInterrupt
    output.partial.write_bytes(whole[:size])


def wait_for_lines(process, count):
    partial, deadline = Path("out.jsonl.partial"), time.monotonic() + 60
    while not partial.exists() or partial.read_bytes().count(b"\n") < count:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_kill_before_any_change_to_the_files_is_resumed(start, suffix):
    assert start("everywhere", "-o", f"out.{suffix}").wait(100) == 0
    folders, expected = list(Path().glob("[0-9]*")), unbroken(suffix)
    assert len(folders) > 8
    for folder in folders:
        output = folder / f"out.{suffix}"
        assert not output.exists() or output.read_bytes() == expected
        assert resumed(output) == expected
        assert {file.name for file in folder.iterdir()} == {output.name, f".{output.name}.run"}


def test_a_run_cut_at_any_byte_is_resumed():
    expected = unbroken()
    line = expected.index(b"\n")
    for size in (0, 1, expected.index("é".encode()) + 1, line, line + 1, len(expected) - 1, len(expected)):
        cut_short(size)
        assert resumed() == expected


def test_workers_end_with_a_killed_parent(start):
    process = start("orphan é150", "-o", "out.jsonl", "--workers", "2")
    # Standard error closes only when the workers, which share it, have ended too.
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGKILL
    assert resumed() == unbroken()


def test_a_dead_worker_is_an_error_that_names_its_record(start):
    process = start("die é150", "-o", "out.jsonl", "--workers", "2")
    assert "A worker process died (signal 9) at the record on line 151" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert resumed() == unbroken()


def test_a_running_job_keeps_its_output_to_itself_and_ctrl_c_ends_it_quietly(start):
    process = start("wait é150", "-o", "out.jsonl", "--workers", "2")
    wait_for_lines(process, 150)
    with pytest.raises(InputError, match="Another run is writing"):
        run("in.jsonl", "out.jsonl", overwrite=True)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert resumed() == unbroken()


def test_a_full_disk_is_named_and_resumed(start):
    process = start("fill 10000", "-o", "out.jsonl")
    err = process.communicate(timeout=60)[1]
    assert (process.returncode, Path("out.jsonl.partial").stat().st_size) == (1, 10000)
    assert "File too large" in err and "--resume" in err and "Traceback" not in err
    assert resumed() == unbroken()


def test_a_disk_that_fills_while_parquet_is_made(start):
    cut_short(None)
    Path("out.jsonl.partial").rename("out.parquet.partial")
    Path(".out.jsonl.run").rename(".out.parquet.run")
    process = start("fill 2000", "-o", "out.parquet", "--resume")
    err = process.communicate(timeout=60)[1]
    assert (process.returncode, Path("out.parquet").exists()) == (1, False)
    assert "File too large" in err and "Traceback" not in err
    assert resumed("out.parquet") == unbroken("parquet")
    rows = pq.read_table("out.parquet", columns=["id", "text", "line"]).to_pylist()
    assert rows[2:4] == [{"id": 2, "text": "é2", "line": None}, {"id": None, "text": None, "line": 4}]


@pytest.mark.parametrize("finished", [False, True])
def test_resuming_something_else_is_refused(corpus, finished):
    cut_short(1000)
    if finished:
        resumed()
    config = json.loads((SHIPPED / "base/config.json").read_bytes())
    Path("config.json").write_text(json.dumps(config | {"window_tokens": 9}))
    Path("my.rules").write_text("")
    changes = {
        "model": {"model": "."},
        "--rules": {"rules": "my.rules"},
        "--date": {"date": "2024-02-13"},
        "--question": {"questions": ("When?",)},
    }
    for word, change in changes.items():
        with pytest.raises(InputError, match=f"differs in its {word}\\."):
            run(corpus, "out.jsonl", Settings(**change), resume=True)
    Path("other.jsonl").write_text(corpus.read_text().replace("199", "991"))
    with pytest.raises(InputError, match="differs in its input"):
        run("other.jsonl", "out.jsonl", resume=True)
    assert resumed() == unbroken()


def test_a_run_of_the_first_release_is_resumed_on_any_device():
    Path("in.jsonl").write_text('{"text": "Cy ran."}\n')
    identity = {
        "input": "0ca791cd8550b74c87b2e60ab151452d", "input_format": "jsonl", "text_key": None,
        "date_key": None, "id_key": None, "model": "7f966a5aa7482b8d", "rules": "sleer", "typical": True,
        "day_first": None, "date": None, "questions": [], "release": version("whenabouts"),
    }  # fmt: skip
    receipt = {"format": 1, "identity": identity, "overwrite": False, "checksum": None, "summary": {}}
    Path(".out.jsonl.run").write_text(json.dumps(receipt))
    Path("out.jsonl.partial").write_text('{"id": "from before", "date": null}\n')
    model = SCRIPT.parents[1] / "compatibility/format-1/model"
    for device in ("cuda", "cpu"):
        assert run("in.jsonl", "out.jsonl", Settings(model=model, device=device), resume=True).records == 1
    assert "from before" in Path("out.jsonl").read_text()


@pytest.mark.parametrize("questions", [(" ",), ("Why?" * 1000,), (7,), "When?"])
def test_a_bad_question_for_all_is_refused_before_the_run(questions):
    with pytest.raises(InputError, match="question"):
        run("in.jsonl", "out.jsonl", Settings(questions=questions))
    assert not Path("out.jsonl.partial").exists()


def test_earlier_work_is_not_replaced_unasked():
    Path("mine.jsonl").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        run("in.jsonl", "mine.jsonl", resume=True)
    cut_short(1000)
    with pytest.raises(InputError, match="Pass --resume"):
        run("in.jsonl", "out.jsonl")
    Path(".out.jsonl.run").unlink()
    with pytest.raises(InputError, match="cannot be resumed"):
        run("in.jsonl", "out.jsonl", resume=True)
    assert (Path("mine.jsonl").read_text(), Path("out.jsonl.partial").stat().st_size) == ("mine", 1000)


def test_output_inside_the_input_folder_is_not_read():
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("Cy ran.")
    for _ in range(2):
        assert run("texts", "texts/out.jsonl", resume=True).records == 1
