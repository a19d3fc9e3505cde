"""The real command over a model that loads at once and can be made to fail. Workers import this too.

$STOP says how: "die TEXT", "wait TEXT" or (in a worker) "orphan TEXT" at that record, "fill BYTES" for a
full disk, or "everywhere" for `forked_runs`.
"""

import os
import signal
import sys
import time
from pathlib import Path

from whenabouts.batch import Settings
from whenabouts.cli.main import main
from whenabouts.results.doc import Doc

HOW, _, WHERE = os.environ.get("STOP", "").partition(" ")


class Model:
    day_first = None

    def __call__(self, text, *, date, events, id, questions):
        if text == WHERE and HOW == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if text == WHERE and HOW == "orphan":
            os.kill(os.getppid(), signal.SIGKILL)
        if text == WHERE and HOW == "wait":
            time.sleep(60)
        return Doc(id=id, text=text, date=date)


def load(settings, threads=None):
    return Model()


def limit_files(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def kill_at_change(folder, count):
    """The interpreter announces each opening, renaming and removal before it does it."""

    def hook(event, arguments):
        nonlocal count
        if event in ("open", "os.rename", "os.remove") and str(arguments[0]).startswith(str(folder)):
            count -= event != "open" or bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
            if count == 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def forked_runs(arguments):
    """Kill a run at each change in turn, each in its own numbered folder. A fork saves starting Python."""
    Settings().identity()
    if arguments[-1].endswith(".parquet"):
        from whenabouts.batch.parquet import to_table

        to_table([{"id": "Arrow imports more on first use."}])
    for count in range(1, 100):
        folder = Path(str(count)).resolve()
        folder.mkdir()
        if not (child := os.fork()):
            os.chdir(folder)
            kill_at_change(folder, count)
            try:
                main(arguments)
            finally:
                os._exit(0)
        if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
            return


if __name__ in ("__main__", "__mp_main__"):
    Settings.load = load
if __name__ == "__main__":
    if HOW == "fill":
        limit_files(int(WHERE))
    (forked_runs if HOW == "everywhere" else main)(sys.argv[1:])
