"""A closed pipe and Ctrl-C, in real processes."""

import os
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "whenabouts"]


@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["rules", "show", "sleer"]])
def test_a_closed_pipe_ends_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run([*COMMAND, *arguments], stdout=writing, stderr=subprocess.PIPE, env=buffered)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes and signals")
def test_ctrl_c_ends_quietly(tmp_path):
    os.mkfifo(text := tmp_path / "text")
    process = subprocess.Popen(
        [*COMMAND, "timeline", text, "-o", tmp_path / "out.json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell starts a background job with the signal ignored, and a child would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with text.open("w"):  # This returns once the command is reading.
        process.send_signal(signal.SIGINT)
        output, messages = process.communicate(timeout=60)
    assert (process.returncode, output, messages.strip()) == (130, b"", b"")
    assert list(tmp_path.iterdir()) == [text]
