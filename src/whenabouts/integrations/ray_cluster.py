"""Running jobs on a Ray cluster that is up already, through Ray Data's pools of actors.

The machine that runs the command reads the input and writes the output, so the nodes share no file system.
Ray Data takes no stream from that machine, so jobs go out in rounds, each of which is one dataset.
"""

import logging
import os
import socket
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, TypeVar
from urllib.parse import urlsplit

from whenabouts.errors import InputError, MissingExtraError, WhenaboutsError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

#: A round holds this much input for each actor: minutes of work, against seconds to start the actors again.
ROUND_BYTES_PER_ACTOR = 2**24
#: And at most this much, which must fit in the memory of the machine that runs the command.
ROUND_BYTES = 2**29
#: How often a job is run again after its worker died. Ray's default, for ever, would hang on a fatal text.
RETRIES = 3

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_CONNECT_SECONDS = 10
_START = "Start one with  ray start --head  and pass its HOST:PORT, or auto"


class Cluster:
    """The cluster at `address`: the HOST:PORT of its head, or "auto" for the one on this machine.

    Each actor takes one CPU, and with `gpu` one GPU. There are as many as fit, or at most `workers`.
    """

    def __init__(self, address: str, *, workers: int | None = None, gpu: bool = False) -> None:
        if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
            raise MissingExtraError("Running on Ray", "ray")
        if workers is not None and workers < 1:
            raise InputError(f"workers must be 1 or more, not {workers}.")
        self._named = address != "auto"
        self.address = address if self._named else os.environ.get("RAY_ADDRESS") or address
        self._head = None if self.address == "auto" else _host_and_port(self.address)
        self._workers, self._gpu = workers, gpu
        self._rounds = ExitStack()

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Join the cluster for the block. A connection that the caller made is used, and kept."""
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        # A stray call after the block would otherwise start a new cluster on this machine.
        os.environ.setdefault("RAY_ENABLE_AUTO_CONNECT", "0")
        if self._head:
            self._knock(self._head)
            if self._head[0] in _LOOPBACK:
                # Without this, Ray swaps a loopback address for the one that faces a public DNS server.
                os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        import ray

        joined = ray.is_initialized()
        if not joined:
            self._join()
        elif self._named and (current := ray.get_runtime_context().gcs_address) != self.address:
            raise InputError(f'This process has joined Ray at {current} already. Pass that, or "auto".')
        try:
            self._actors()
            with self._rounds:  # A round that was left midway must stop while Ray can still be reached.
                yield
        finally:
            if not joined:
                ray.shutdown()

    def map(self, start: Callable[[], Callable[[Job], Outcome]], jobs: Iterable[Job]) -> Iterator[Outcome]:
        """The outcome of each job, in any order. Each actor calls `start` once, for its function.

        A round's jobs are read only when all the outcomes of the round before have been taken.
        """
        from ray import cloudpickle

        # Pickles only travel between the processes of one run, as they do for `--workers`. None is stored.
        pending = map(cloudpickle.dumps, jobs)
        while True:
            actors = self._actors()
            if not (items := _take(pending, min(actors * ROUND_BYTES_PER_ACTOR, ROUND_BYTES))):
                return
            replies = self._rounds.enter_context(closing(self._round(start, items, min(actors, len(items)))))
            for reply in map(cloudpickle.loads, replies):
                if isinstance(reply, WhenaboutsError):
                    raise reply
                yield reply

    def _round(
        self, start: Callable[[], Any], items: list[bytes], actors: int
    ) -> Generator[bytes, None, None]:
        import ray.data
        from ray.data.exceptions import ExecutionTimeoutError
        from ray.exceptions import RayError

        jobs = ray.data.from_items([{"job": item} for item in items], override_num_blocks=len(items))
        jobs.context.enable_progress_bars = False
        # A second job in waiting hides the scheduler's delay, but with few jobs it leaves actors idle.
        waiting = 2 if len(items) > 4 * actors else 1
        with warnings.catch_warnings():
            # Nothing else bounds the retries, so the extra stops short of the release that drops this way.
            warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
            replies = jobs.map(
                _Actor,
                fn_constructor_args=(start, version("whenabouts")),
                compute=ray.data.ActorPoolStrategy(size=actors, max_tasks_in_flight_per_actor=waiting),
                num_cpus=1,
                num_gpus=int(self._gpu),
                max_task_retries=RETRIES,
            )
        try:
            for block in replies.iter_batches(batch_size=None, prefetch_batches=0, batch_format="pyarrow"):
                yield from block["reply"].to_pylist()
        except (RayError, ExecutionTimeoutError) as error:
            raise WhenaboutsError(_failure(error)) from error

    def _knock(self, head: tuple[str, int]) -> None:
        """Ray itself would go on trying for minutes."""
        try:
            socket.create_connection(head, _CONNECT_SECONDS).close()
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise WhenaboutsError(f"No Ray cluster answers at {self.address}: {cause}. {_START}.") from error

    def _join(self) -> None:
        import ray
        import ray.data
        from ray.exceptions import RayError

        # Ray Data would print each plan, and a traceback for each failure. Its log files keep them.
        for handler in logging.getLogger("ray.data").handlers:
            if handler.name == "console":
                handler.setLevel(logging.CRITICAL)
        # One try, not twenty of 40 seconds each, where what answers at the address is not Ray.
        os.environ.setdefault("RAY_gcs_server_port_wait_time_s", "1")
        # Ray's core would log a false alarm about the arguments of each of Ray Data's actors.
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
        try:
            ray.init(self.address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, ValueError, RayError) as error:
            raise WhenaboutsError(
                f"Cannot join the Ray cluster at {self.address}: {str(error).strip().rstrip('.')}. "
                "Check that it is up, that the port is the head's (6379 by default), and that this machine "
                "is one of its nodes, with the same Ray and Python."
            ) from error

    def _actors(self) -> int:
        import ray

        total = 0
        for node in ray.nodes():
            if node["Alive"]:
                cpus, gpus = (int(node["Resources"].get(kind, 0)) for kind in ("CPU", "GPU"))
                total += min(cpus, gpus) if self._gpu else cpus
        if not total:
            need = "a GPU and a CPU, which --device cuda needs" if self._gpu else "a CPU"
            raise WhenaboutsError(f"No node of the Ray cluster at {self.address} offers {need}.")
        return min(total, self._workers or total)


class _Actor:
    """It starts on its first job and replies with its errors, since Ray would bury them in its own."""

    def __init__(self, start: Callable[[], Callable[[Any], Any]], release: str) -> None:
        self._start, self._release = start, release
        self._work: Callable[[Any], Any] | None = None

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        from ray import cloudpickle

        try:
            if self._work is None:
                if (here := version("whenabouts")) != self._release:
                    raise WhenaboutsError(f"whenabouts is {here}. Install {self._release} on every node.")
                self._work = self._start()
            reply = self._work(cloudpickle.loads(row["job"]))
        except (WhenaboutsError, OSError, MemoryError) as error:
            reply = WhenaboutsError(
                f"On the Ray node {socket.gethostname()}: {str(error) or 'no memory left.'}"
            )
        return {"reply": cloudpickle.dumps(reply)}


def _host_and_port(address: str) -> tuple[str, int]:
    if "://" in address:
        raise InputError(
            f"Ray Data does not run through a client address such as {address}. Run this on a node of the "
            "cluster, or through  ray job submit  and pass the head's HOST:PORT, or auto."
        )
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"{address!r} is not the address of a Ray cluster. {_START}.")


def _take(items: Iterator[bytes], size: int) -> list[bytes]:
    """The next items, up to the one that reaches `size` bytes."""
    taken = []
    for item in items:
        taken.append(item)
        if (size := size - len(item)) <= 0:
            break
    return taken


def _failure(error: Exception) -> str:
    from ray.exceptions import OutOfMemoryError, RayActorError

    lines = str(error).strip().splitlines() or [type(error).__name__]
    # Where the message holds a traceback, its end has the cause.
    cause = (lines[-1] if any('File "' in line for line in lines) else lines[0]).strip().rstrip(".")
    if isinstance(error, RayActorError | OutOfMemoryError):
        return (
            f"A Ray worker could not start, or died each time it was tried: {cause}. Every node needs "
            "whenabouts installed. If memory ran out, use fewer --workers."
        )
    return f"Ray could not finish the run: {cause}."
