import os
import sys
import tempfile
from pathlib import Path

import pytest

from whenabouts.errors import InputError
from whenabouts.outputs import check_output, check_suffix


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    Path("in/deep/a.txt").write_text("She left.")
    Path("soft.txt").symlink_to("in/deep/a.txt")
    Path("hard.txt").hardlink_to("in/deep/a.txt")
    Path("alias").symlink_to("in")


NAMES = ["in/deep/a.txt", "soft.txt", "hard.txt", "alias/deep/a.txt", "in/../in/deep/a.txt"]


@pytest.mark.parametrize("output", [*NAMES, "missing/../soft.txt"])
def test_an_input_is_refused_under_any_name(output, monkeypatch):
    with Path("soft.txt").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        for source in [*NAMES, "in", "alias", "-"]:
            with pytest.raises(InputError, match="would destroy it"):
                check_output(output, [None, "absent", source])


def test_standard_output_must_not_be_the_input(monkeypatch):
    with Path("hard.txt").open("a") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        with pytest.raises(InputError, match="Standard output is the input"):
            check_output("-", ["soft.txt"])


def test_other_outputs_pass_and_nothing_is_made():
    Path("old.txt").touch()
    before = sorted(Path().rglob("*"))
    for output in ("old.txt", "in/new.txt", "new/deep/new.txt", "-", os.devnull):
        check_output(output, ["in", "soft.txt", "-", os.devnull])
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize("output", ["in", "new/", "hard.txt/out.txt", "loop", "x" * 300])
def test_an_impossible_output_is_refused(output):
    Path("loop").symlink_to("loop")
    with pytest.raises(InputError, match=r"is a folder|Cannot write"):
        check_output(output)


def test_a_folder_that_cannot_be_written_is_refused(monkeypatch):
    def denied(dir):  # No mode stops root, who may be running this.
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(tempfile, "TemporaryFile", denied)
    with pytest.raises(InputError, match=r"in the folder .*in: Permission denied"):
        check_output("in/new/out.txt")


def test_a_name_may_not_promise_another_format():
    written = (".jsonl", ".jsonl.gz")
    for name in ("out", "out.txt", "OUT.JSONL", "out.csv.jsonl.gz", "run.2024", "-"):
        check_suffix(name, written)
    for suffix in (".xlsx", ".PDF", ".csv.gz", ".jsonl.zst"):
        with pytest.raises(InputError, match=f"does not write {suffix.lower()} files.*: .jsonl, .jsonl.gz"):
            check_suffix(f"out{suffix}", written)
