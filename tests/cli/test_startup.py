"""What a command pays for before it starts to work. The times themselves are in benchmarks/speed.py."""

import gc
import os
import subprocess
import sys

import pytest

from whenabouts.cli.startup import quick_start

HELP = """
from whenabouts.cli.main import main
try:
    main(["--help"])
except SystemExit:
    pass
"""
TIMELINE = "import whenabouts.pipeline, whenabouts.documents.reading, whenabouts.view.table"


@pytest.mark.parametrize(
    ("program", "unneeded"),
    [
        (HELP, {"numpy", "onnxruntime", "pydantic", "rich.console"}),
        (
            TIMELINE,
            {"charset_normalizer", "huggingface_hub", "jinja2", "onnx", "rich.console"},
        ),
    ],
    ids=["help", "timeline"],
)
def test_slow_imports_wait_until_they_are_needed(program, unneeded):
    listing = "\nimport sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", program + listing], capture_output=True, text=True, check=True
    )
    assert not unneeded & set(done.stderr.split())


def test_a_table_loads_neither_the_rules_nor_the_schema_of_corrections():
    program = """
import atexit, sys
from whenabouts.cli.main import main
from whenabouts.logic.syntax import _parser
atexit.register(lambda: print(_parser.cache_info().currsize, "whenabouts.results.schema" in sys.modules))
main(["timeline", "--text", "It rained.", "--model", "small"])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "rained" in done.stdout and done.stdout.endswith("0 False\n")


def test_help_gives_each_summary_whole(run):
    code, output, _ = run("--help")
    assert code == 0 and "in which they happen, with their dates." in " ".join(output.split())


def test_a_quick_start_yields_to_the_user_and_is_undone(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "3")
    monkeypatch.delenv("PYDANTIC_DISABLE_PLUGINS", raising=False)
    before = dict(os.environ), gc.get_threshold()
    with pytest.raises(KeyError), quick_start():
        assert (os.environ["OPENBLAS_NUM_THREADS"], os.environ["PYDANTIC_DISABLE_PLUGINS"]) == ("3", "1")
        assert gc.get_threshold() > before[1]
        raise KeyError
    assert (dict(os.environ), gc.get_threshold()) == before
