"""The real command, with actors that meet trouble. Ray sends them the classes of this script.

$TROUBLE is "kill once", "kill always" or "no model". Each actor notes its process id in the file "actors".
"""

import os
import signal
import sys
from pathlib import Path

from whenabouts import batch
from whenabouts.cli.main import main
from whenabouts.errors import ModelError
from whenabouts.integrations import ray_cluster, ray_mining

TROUBLE, HERE = os.environ["TROUBLE"], Path.cwd()


def sign_in():
    with (HERE / "actors").open("a") as file:
        print(os.getpid(), file=file)


def die():
    if TROUBLE == "kill always" or (TROUBLE == "kill once" and not (HERE / "killed").exists()):
        (HERE / "killed").touch()
        os.kill(os.getpid(), signal.SIGKILL)


class Settings(batch.Settings):
    def load(self, threads=None):
        import ray

        sign_in()
        if TROUBLE == "no model":
            raise ModelError(f"No model for {self.device} with {len(ray.get_gpu_ids())} GPU.")
        return super().load(threads)

    def analyse(self, nlp, record):
        if record.line == 23:
            die()
        return super().analyse(nlp, record)


class Parser(ray_mining._Parser):
    def __init__(self, max_words):
        sign_in()
        sys.modules["torch"] = None  # thinc would spend seconds on importing it.
        super().__init__(max_words)

    def __call__(self, job):
        if job.number == 2:
            die()
        return super().__call__(job)


batch.Settings, ray_mining._Parser = Settings, Parser
ray_cluster.RETRIES = int(os.environ.get("RETRIES", ray_cluster.RETRIES))
ray_cluster.ROUND_BYTES = int(os.environ.get("ROUND_BYTES", ray_cluster.ROUND_BYTES))
main(sys.argv[1:])
