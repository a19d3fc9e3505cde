"""The commands on a real Ray cluster, which these tests start on loopback. Ray stays out of this process."""

import json
import os
import random
import runpy
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pyarrow.parquet as pq
import pytest

from whenabouts.integrations import ray_cluster

HERE = Path(__file__).parent
STORED = HERE.parent / "compatibility/format-1"
ENVIRONMENT = runpy.run_path(str(HERE / "loopback_ray.py"))["ENVIRONMENT"]
# Left without a token, Ray would write one into the user's home.
ENVIRONMENT["RAY_AUTH_TOKEN"] = secrets.token_hex()
LOOPBACK = ("127.0.0.1", "::ffff:127.0.0.1")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="follows processes and sockets as Linux does")


def environment(**more):
    """Without the user's own Ray settings, which could name another cluster."""
    return (
        {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        | ENVIRONMENT
        | more
    )


def session(leader):
    """The living processes that `leader` began, orphans included."""
    found = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == leader.pid and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def addresses(*leaders):
    """Both ends of every Internet socket that these sessions hold."""
    found = set()
    for process in (process for leader in leaders for process in session(leader)):
        with suppress(psutil.NoSuchProcess):
            found |= {end.ip for held in process.net_connections() for end in (held.laddr, held.raddr) if end}
    return found


def end(leader):
    left = session(leader)
    for process in left:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    leader.wait()


@pytest.fixture(scope="module")
def cluster(tiny_cache):
    # Ray's Unix sockets need a shorter path than pytest's folders have.
    with (
        tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [sys.executable, HERE / "loopback_ray.py", folder],
            env=environment(WHENABOUTS_CACHE=str(tiny_cache)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as head,
    ):
        try:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            assert set() < addresses(head) <= set(LOOPBACK)
            yield SimpleNamespace(head=head, address=address)
            head.stdin.close()
            head.wait(60)
        finally:
            end(head)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def on_ray(cluster):
    """Runs the command on the cluster, watching every socket. Returns its exit code, stdout and stderr."""

    def run_command(*arguments, **variables):
        command = [sys.executable, HERE / "ray_stand_in.py", *arguments, "--ray", cluster.address]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            command, env=environment(**variables), start_new_session=True, **pipes
        ) as driver:
            try:
                for _ in range(100):
                    assert addresses(cluster.head, driver) <= set(LOOPBACK)
                    with suppress(subprocess.TimeoutExpired):
                        out, err = driver.communicate(timeout=3)
                        assert "Traceback" not in err, err
                        return driver.returncode, out, err
                pytest.fail("The command did not end.")
            finally:
                end(driver)

    return run_command


@pytest.fixture
def corpus():
    """The arguments for 40 records, two of them bad, and for a tiny model and rules at relative paths."""
    shutil.copytree(STORED / "model", "model")
    shutil.copy(STORED / "own.rules", "own.rules")
    config = json.loads(Path("model/config.json").read_bytes())
    config["encoder"]["name"] = str(STORED / "encoder")
    Path("model/config.json").write_text(json.dumps(config))
    pick = random.Random(0).choice
    texts = [
        f"{pick(['Ann', 'Zoë'])} paid {pick(['before', 'after'])} Bob left on Friday." for _ in range(40)
    ]
    lines = [json.dumps({"id": id, "text": text, "date": "2024-02-12"}) for id, text in enumerate(texts)]
    lines[4], lines[30] = "{oops", '{"id": 30, "text": 7}'
    Path("in.jsonl").write_text("\n".join(lines))
    return "batch", "in.jsonl", "--model", "model", "--rules", "own.rules"


def shards(folder):
    return sorted(Path(folder).glob("part-*"))


def actors():
    return Path("actors").read_text().split()


def test_batch_gives_the_local_lines_though_a_worker_is_killed(on_ray, run, corpus):
    assert run(*corpus, "-o", "local.jsonl")[0] == 1
    code, out, err = on_ray(*corpus, "-o", "out", "--shard-size", "5", TROUBLE="kill once")
    assert (code, out, Path("killed").exists()) == (1, "", True)
    assert "Line 5: This line is not JSON" in err and "Analysed 38 of 40 records" in err
    assert len(shards("out")) == 8
    assert b"".join(map(Path.read_bytes, shards("out"))) == Path("local.jsonl").read_bytes()
    assert b'"text": "paid"' in shards("out")[0].read_bytes()
    # One model an actor: two actors, and one in place of the dead.
    assert len(set(actors())) == len(actors()) <= 3


def test_a_worker_that_always_dies_stops_the_run_and_resume_ends_it(on_ray, run, corpus):
    arguments = (*corpus, "-o", "out.parquet", "--shard-size", "10", "--workers", "1")
    code, _, err = on_ray(*arguments, TROUBLE="kill always", RETRIES="0")
    assert (code, Path("out.parquet").exists(), len(shards("out.parquet.partial"))) == (1, False, 2)
    assert "died each time" in err and "starts at line 21" in err and "--resume" in err
    kept = [shard.stat().st_ino for shard in shards("out.parquet.partial")]

    # Each of the two jobs that are left is a round of its own.
    assert "Analysed 38 of 40" in on_ray(*arguments, "--resume", TROUBLE="", ROUND_BYTES="1")[2]
    assert [shard.stat().st_ino for shard in shards("out.parquet")[:2]] == kept
    run(*corpus, "-o", "local.parquet")
    assert pq.read_table("out.parquet").equals(pq.read_table("local.parquet"))


def test_cuda_asks_for_a_gpu_and_a_node_s_error_keeps_its_words(on_ray, corpus):
    code, _, err = on_ray(*corpus, "-o", "out", "--device", "cuda", TROUBLE="no model")
    assert code == 1
    assert err.endswith(
        f"whenabouts: On the Ray node {socket.gethostname()}: No model for cuda with 1 GPU.\n"
    )
    assert "Warning" not in err and "core_worker" not in err


def test_mine_gives_the_local_tuples_though_a_worker_is_killed(on_ray, run):
    pick = random.Random(0).choice
    verbs, times = ["slept", "did not eat", "danced"], ["for an hour", "every day", "on Monday"]
    texts = [f"Group {pick(range(40))} {pick(verbs)} {pick(times)}." for _ in range(120)]
    # Spaces cost nothing to read, and make four jobs of it.
    Path("a.jsonl").write_text("".join(json.dumps({"text": text + " " * 3000}) + "\n" for text in texts))
    arguments = ("mine", "a.jsonl", "--cap", "25", "--verb-cap", "7", "--workers", "1")
    _, counts, _ = run(*arguments, "-o", "local.jsonl")
    assert {"duplicate", "at cap", "verb cap"} <= {
        *json.loads(counts)["sentences"],
        *json.loads(counts)["dropped"],
    }
    code, out, _ = on_ray(*arguments, "-o", "out", "--shard-size", "10", TROUBLE="kill once")
    assert (code, out, len(actors())) == (0, counts, 2)
    assert len(shards("out")) > 1
    assert b"".join(map(Path.read_bytes, shards("out"))) == Path("local.jsonl").read_bytes()


@pytest.mark.parametrize("command", ["batch", "mine"])
def test_a_cluster_that_cannot_be_used_is_explained(run, command, monkeypatch):
    Path("in.jsonl").write_text('{"text": "Cy ran."}')
    monkeypatch.setattr(os, "environ", environment())

    def refusal(address):
        code, _, err = run(command, "in.jsonl", "-o", "out", "--ray", address)
        assert (code, os.listdir()) == (1, ["in.jsonl"])  # noqa: PTH208
        return err

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert f"No Ray cluster answers at {address}: Connection refused" in refusal(address)
        assert "client address" in refusal(f"ray://{address}")
        for malformed in ("local", "", "127.0.0.1", "127.0.0.1:port", f"{address}/jobs"):
            assert "is not the address of a Ray cluster" in refusal(malformed)
        monkeypatch.setattr(ray_cluster, "find_spec", lambda name: None)
        assert 'pip install ".[ray]"' in refusal(address)
    assert run(command, "in.jsonl", "-o", "out", "--shard-size", "5")[0] == 2
