"""The hub's own client, over a transport that stands in for the hub. No socket is opened."""

import hashlib
import json
import time
from pathlib import Path

import httpx2
import pytest
from huggingface_hub import constants, set_client_factory
from huggingface_hub.utils._http import default_client_factory

from whenabouts.encoder.folder import open_model
from whenabouts.errors import ModelError

MODEL = Path(__file__).parents[1] / "compatibility/format-1/model"
FIRST, SECOND = "1" * 40, "2" * 40


class Hub:
    """Each commit holds the same model, with the commit's first digit added to `window_tokens`."""

    def __init__(self):
        self.refs, self.requests, self.failure = {"main": FIRST, "v1": FIRST}, 0, None

    def __call__(self, request):
        self.requests += 1
        if self.failure == "unreachable":
            raise httpx2.ConnectError("No route to host")
        if self.failure:
            status, code = self.failure
            return httpx2.Response(status, headers={"X-Error-Code": code})
        revision, _, name = request.url.path.partition("/resolve/")[2].partition("/")
        commit, content = self.refs.get(revision, revision), (MODEL / name).read_bytes()
        if name == "config.json":
            content = json.dumps(json.loads(content) | {"window_tokens": 100 + int(commit[0])}).encode()
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(content).hexdigest()}
        return httpx2.Response(200, headers=headers, content=content)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    hub = Hub()
    set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(hub)))
    yield hub
    set_client_factory(default_client_factory)


def version(name):
    model = open_model(name)
    assert all(model.weights(tower) for tower in model.config.towers)
    return model.config.window_tokens - 100


def test_an_id_follows_its_branch_unless_it_is_pinned(hub):
    assert version("someone/model") == 1
    hub.refs["main"] = SECOND
    assert (version("someone/model"), version("someone/model@v1")) == (2, 1)
    hub.requests = 0
    assert (version(f"someone/model@{FIRST}"), hub.requests) == (1, 0)
    hub.failure = "unreachable"
    assert version("someone/model") == 2


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ((401, "GatedRepo"), "is gated. Ask for access"),
        ((403, "GatedRepo"), "is gated. Ask for access"),
        ((401, "RepoNotFound"), "no such repository"),
        ((404, "RevisionNotFound"), "no branch, tag or commit 'v9'"),
        ((404, "EntryNotFound"), "has no config.json"),
        ((403, ""), "refused your token"),
        ((503, ""), "answered 503"),
        ("unreachable", "Cannot reach .* No route to host"),
    ],
)
def test_each_failure_is_named(hub, failure, words):
    hub.failure = failure
    with pytest.raises(ModelError, match=words):
        open_model("someone/model@v9")
