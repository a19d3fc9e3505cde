"""What each command does with its output, over a model that must not be loaded for a refusal."""

import csv
import gzip
import io
import json
import sys
import tempfile
from pathlib import Path

import pytest

from whenabouts import loading
from whenabouts.integrations import ray_batch
from whenabouts.results.doc import Doc

TABLE = "id,text\n=a,Ann paid after Bob left.\nb,\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    for name in ("in.csv", "out.jsonl.partial", "texts/a.txt"):
        Path(name).write_text(TABLE)
    Path("link.txt").symlink_to("texts/a.txt")
    Path("hard.csv").hardlink_to("in.csv")


@pytest.fixture
def refused(run, monkeypatch):
    """Runs a command that must fail before it loads a model or changes a file, and returns its message."""
    monkeypatch.setattr(loading, "load", lambda *_, **__: pytest.fail("A model was loaded."))
    monkeypatch.setattr(ray_batch, "Cluster", lambda *_, **__: None)
    state = lambda: {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}  # noqa: E731

    def refuse(command):
        before = state()
        code, _, message = run(*command.split())
        assert (code, state()) == (1, before)
        return message

    return refuse


@pytest.mark.parametrize(
    "command",
    [
        "batch in.csv -o in.csv --overwrite",
        "batch in.csv -o hard.csv --overwrite",
        "batch out.jsonl.partial -o out.jsonl --overwrite",
        "batch texts -o texts/a.txt --overwrite",
        "batch texts -o link.txt --overwrite",
        "batch texts -o texts/a.txt --overwrite --ray none",
        "batch - -o link.txt --overwrite",
        "batch in.csv --rules link.txt -o link.txt --overwrite",
        "timeline - -o texts/a.txt",
        "timeline link.txt -o texts/a.txt",
    ],
)
def test_an_input_is_never_the_output(refused, monkeypatch, command):
    with Path("texts/a.txt").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert "would destroy it" in refused(command)


@pytest.mark.parametrize(
    "command",
    [
        "batch in.csv -o",
        "batch in.csv --ray none -o",
        "timeline link.txt -o",
        "mine link.txt -o",
        "evaluate torque --predictions",
    ],
)
def test_another_format_or_a_folder_that_cannot_be_written_is_refused(refused, monkeypatch, command):
    def denied(dir):  # No mode stops root, who may be running this.
        raise PermissionError(13, "Permission denied")

    assert "does not write .pdf files" in refused(f"{command} out.pdf")
    monkeypatch.setattr(tempfile, "TemporaryFile", denied)
    assert "Permission denied" in refused(f"{command} texts/out")


def test_mine_does_not_replace_a_stranger_unasked(refused):
    assert "Pass --overwrite" in refused("mine in.csv -o link.txt")


def test_batch_writes_the_format_that_the_name_gives_and_keeps_the_mode(run, toy_model):
    Path("in.jsonl").write_text('{"id": "=a", "text": "Ann paid after Bob left."}\n{"text": ""}\n{oops\n')
    written = {}
    for suffix in ("jsonl", "jsonl.gz", "json", "CSV", "tsv.gz", "parquet"):
        output = Path(f"new.{suffix}")
        output.touch(0o600)
        assert "2 of 3" in run("batch", "in.jsonl", "-o", output, "-m", toy_model, "--overwrite")[2]
        assert output.stat().st_mode & 0o777 == 0o600
        written[suffix] = output.read_bytes()
    assert gzip.decompress(written["jsonl.gz"]) == written["jsonl"]
    assert json.loads(written["json"]) == [json.loads(line) for line in written["jsonl"].splitlines()]
    rows = list(csv.DictReader(io.StringIO(written["CSV"].decode("utf-8-sig"))))
    tabbed = io.StringIO(gzip.decompress(written["tsv.gz"]).decode("utf-8-sig"))
    assert list(csv.DictReader(tabbed, delimiter="\t")) == rows
    *first, empty, bad = rows
    view = run("timeline", "--text", "Ann paid after Bob left.", "-f", "csv", "-m", toy_model)[1]
    viewed = list(csv.DictReader(io.StringIO(view.removeprefix("\ufeff"))))
    assert [{name: row[name] for name in viewed[0]} for row in first] == viewed
    assert (first[0]["record"], empty["record"], empty["record_error"]) == ("'=a", "2", "")
    assert bad["record_error"].startswith("Line 3: ")


def test_a_file_that_took_the_place_of_an_output_is_an_input(run, toy_model):
    command = ("batch", "texts", "-o", "texts/out", "-m", toy_model, "--overwrite")
    assert [run(*command)[0] for _ in range(2)] == [0, 0]
    Path("texts/out").write_text("Cy ran.")
    assert "would destroy it" in run(*command)[2]


@pytest.mark.parametrize("command", ["batch in.jsonl -o -", "ask in.txt When? --json", "typical - --json"])
def test_json_on_a_terminal_has_no_control_characters(run, monkeypatch, command):
    text = "a\x1b[2J \x7f \x9b2J \u202e \u2028 z"

    class Model:
        day_first = None
        runtime = folder = property(lambda self: self)
        tower = str

        def __call__(self, *_, **__):
            return Doc(text=text)

    Path("in.jsonl").write_text('{"text": "a"}')
    Path("in.txt").write_text("a")
    monkeypatch.setattr(loading, "load", lambda *_, **__: Model())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a")))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run(*command.split())[1]
    assert out.replace("\n", "").isprintable() and json.loads(out)["text"] == text
