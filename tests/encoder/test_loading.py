"""Model folders, the encoder's download, and the cache."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import whenabouts
from whenabouts.encoder import cache
from whenabouts.encoder.folder import open_model
from whenabouts.encoder.pretrained import encoder_of
from whenabouts.errors import ModelError

ROOT = Path(__file__).parents[2]
TEXT = "Ann paid after Bob left."


@pytest.fixture
def folder(toy_model, encoder, tmp_path, monkeypatch):
    """A copy of the toy model with its own copy of the encoder, and an empty cache."""
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    copy = shutil.copytree(toy_model, tmp_path / "model")
    edit(
        copy,
        lambda config: config["encoder"].update(name=str(shutil.copytree(encoder, tmp_path / "encoder"))),
    )
    return copy


def edit(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[-9] ^= 1
    path.write_bytes(data)


def python(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_later_loads_need_neither_the_encoder_nor_torch(folder, tmp_path):
    expected = whenabouts.load(folder)(TEXT).to_dict()
    shutil.rmtree(tmp_path / "encoder")
    out, err = python(
        f"import json, sys, whenabouts; doc = whenabouts.load({str(folder)!r})({TEXT!r})\n"
        "assert not {'torch', 'huggingface_hub', 'onnx', 'spacy'} & set(sys.modules)\n"
        "print(json.dumps(doc.to_dict()))"
    ).communicate()
    assert json.loads(out or "null") == expected, err


def test_no_network_says_what_to_do(folder, tmp_path):
    edit(folder, lambda config: config["encoder"].update(name="someone/encoder"))
    code = f"from whenabouts.cli.main import main; main(['timeline', '--text', 'Hi', '-m', {str(folder)!r}])"
    process = python(code, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    _, err = process.communicate()
    assert process.returncode == 1
    assert "connect to the network and run this again" in err
    assert "--model small" in err
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("file", "advice"),
    [
        ("encoder/model.safetensors", r"does not match the checksum .* Delete .*model\.safetensors"),
        ("encoder/tokenizer.json", r"does not match the checksum .* Delete .*tokenizer\.json"),
        ("model/narrative.safetensors", "does not match its checksum .* Copy the model folder again"),
    ],
)
def test_a_wrong_checksum_names_the_file(folder, tmp_path, file, advice):
    flip_a_byte(tmp_path / file)
    with pytest.raises(ModelError, match=advice):
        whenabouts.load(folder)(TEXT)


@pytest.mark.parametrize("damage", [flip_a_byte, os.remove])
@pytest.mark.parametrize("file", ["trunk-*/weights.bin", "narrative-*/model.onnx", "trunk-*/manifest.json"])
def test_the_advice_for_a_damaged_cache_works(folder, tmp_path, file, damage):
    expected = whenabouts.load(folder)(TEXT)
    (path,) = (tmp_path / "cache/onnx").glob(file)
    damage(path)
    with pytest.raises(ModelError, match=f"Delete the folder {path.parent}"):
        whenabouts.load(folder)(TEXT)
    shutil.rmtree(path.parent)
    assert whenabouts.load(folder)(TEXT) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 4, "new_key": 1}, "has format 4, .* Upgrade whenabouts"),
        ({"format": None}, "not a whenabouts model"),
        ({"window_tokens": "many"}, "is damaged: window_tokens"),
    ],
)
def test_a_config_that_cannot_be_used(folder, change, message):
    edit(folder, lambda config: config.update(change))
    with pytest.raises(ModelError, match=message):
        whenabouts.load(folder)


def test_an_unknown_model_lists_the_choices():
    with pytest.raises(ModelError, match=r"no model 'bass'\. Give a shipped model \(base, large, small\)"):
        whenabouts.load("bass")


@pytest.mark.parametrize("name", ["base", "large", "small"])
def test_a_shipped_model_is_whole_and_its_encoder_is_pinned(name):
    model = open_model(name)
    assert {"narrative", "phrase", "commonsense", "questions"} <= model.config.towers.keys()
    assert all(model.weights(tower) for tower in model.config.towers)
    assert len(model.config.encoder.revision) == 40
    assert sum(file.stat().st_size for file in model.path.rglob("*") if file.is_file()) <= 45e6


@pytest.mark.skipif(not shutil.which("git") or not (ROOT / ".git").exists(), reason="needs a checkout")
def test_a_checkout_with_autocrlf_keeps_the_checksums(tmp_path):
    names = subprocess.check_output(["git", "ls-files", "-z", "src/whenabouts/models/small"], cwd=ROOT)
    command = ["git", "-c", "core.autocrlf=true", "checkout-index", "--stdin", "-z", f"--prefix={tmp_path}/"]
    subprocess.run(command, input=names, cwd=ROOT, check=True)
    assert encoder_of(open_model(tmp_path / "src/whenabouts/models/small")).is_relative_to(tmp_path)


BUILD = """
import os, time
from whenabouts.encoder.cache import cached
def build(into):
    print("building", flush=True)
    (into / "half").write_text("a")
    {then}
    (into / "rest").write_text("b")
print(sorted(path.name for path in cached("entry", build).iterdir()))
"""


def test_two_processes_build_once(tmp_path):
    processes = [python(BUILD.format(then="time.sleep(1)"), WHENABOUTS_CACHE=str(tmp_path)) for _ in range(2)]
    lines = sorted(line for process in processes for line in process.communicate()[0].splitlines())
    assert lines == ["['half', 'manifest.json', 'rest']"] * 2 + ["building"]


def test_a_killed_build_leaves_nothing_in_the_way(tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path))
    assert python(BUILD.format(then="os._exit(9)")).communicate()[0] == "building\n"
    entry = cache.cached("entry", lambda into: (into / "whole").touch())
    assert sorted(path.name for path in entry.iterdir()) == ["manifest.json", "whole"]
    assert not list(tmp_path.rglob("*.partial"))
