import json
import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from transformers import AutoModel

import whenabouts
from whenabouts.encoder.folder import AdapterSpec, open_model
from whenabouts.encoder.runtime import Runtime, Tower
from whenabouts.errors import DataError, ModelError, RecipeError
from whenabouts.training.activations import Activations
from whenabouts.training.checkpoint import Checkpoint
from whenabouts.training.examples import Example
from whenabouts.training.loop import Loop
from whenabouts.training.network import Network
from whenabouts.training.recipe import read_recipe
from whenabouts.training.run import train
from whenabouts.training.task import Verdict
from whenabouts.training.tasks.events import Narrative


def weights(folder):
    return load_file(folder / "narrative.safetensors")


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_packed_sequences_match_transformers_in_torch_and_in_onnx(make_encoder, toy_recipe, tmp_path, family):
    folder = make_encoder(family)
    whole = {"name": str(folder), "trunk_layers": 3}
    train(toy_recipe(tmp_path / "model", {"epochs": 1}, encoder=whole, adapter={"kind": "none"}), sample=0.3)
    sequences = [np.random.default_rng(size).integers(5, 100, size) for size in (3, 17, 8)]
    reference = AutoModel.from_pretrained(folder).eval()
    with torch.no_grad():
        expected = torch.cat([reference(torch.tensor(ids)[None]).last_hidden_state[0] for ids in sequences])
        packed = (
            Network(folder, 3, AdapterSpec(kind="none"), {}, 0.1)
            .eval()
            .trunk([Example(ids, np.zeros((0, 2)), {}) for ids in sequences])
        )
    np.testing.assert_allclose(packed, expected, atol=1e-4)
    np.testing.assert_allclose(
        Runtime(open_model(tmp_path / "model")).read(sequences)["hidden"], expected, atol=1e-4
    )


@pytest.mark.parametrize("sizes", [(3,), (32,), (3, 17, 13)])
def test_bf16_rounds_the_rows_up_and_gives_the_same_vectors(encoder, sizes):
    network, rows = Network(encoder, 2, AdapterSpec(kind="none"), {}, 0.1).eval(), set()
    examples = [Example(np.arange(5, 5 + size), np.zeros((0, 2)), {}) for size in sizes]
    with torch.no_grad():
        expected = network.trunk(examples)
        for module in network.modules():
            if isinstance(module, torch.nn.Linear):
                module.register_forward_pre_hook(lambda _, inputs: rows.add(len(inputs[0])))
        with torch.autocast("cpu", torch.bfloat16):
            rounded = network.trunk(examples)
    assert rows == {32 if sum(sizes) <= 32 else 64}
    np.testing.assert_allclose(rounded.float(), expected, atol=0.05)


@pytest.mark.parametrize(
    ("kind", "trunk", "precision"),
    [("full", 0, "no"), ("full", 1, "no"), ("lora", 0, "bf16"), ("lora", 1, "bf16")],
)
def test_other_ways_of_training_learn_the_events(toy_recipe, encoder, tmp_path, kind, trunk, precision):
    from accelerate.state import AcceleratorState

    AcceleratorState._reset_state(reset_partial_state=True)
    spec = {"name": str(encoder), "trunk_layers": trunk}
    train(toy_recipe(tmp_path / "model", {"precision": precision}, encoder=spec, adapter={"kind": kind}))
    AcceleratorState._reset_state(reset_partial_state=True)
    assert [event.text for event in whenabouts.load(tmp_path / "model")("Cy ran after Eve ate.").events] == [
        "ran",
        "ate",
    ]
    assert ("embeddings.word_embeddings.weight" in weights(tmp_path / "model")) == (
        (kind, trunk) == ("full", 0)
    )


def test_a_resumed_run_ends_as_an_unbroken_one(toy_recipe, tmp_path, monkeypatch):
    options = {"dropout": 0.1, "checkpoint_seconds": 0, "batch_tokens": 300, "average": 0.9}
    train(toy_recipe(tmp_path / "unbroken", options))
    step, taken = Loop._step, []

    def interrupted(self, examples, number, steps):
        taken.append(number)
        if len(taken) == 8:
            raise KeyboardInterrupt
        return step(self, examples, number, steps)

    monkeypatch.setattr(Loop, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(toy_recipe(tmp_path / "resumed", options))
    train(toy_recipe(tmp_path / "resumed", options))
    assert taken[6:10] == [6, 7, 7, 8]
    np.testing.assert_equal(weights(tmp_path / "resumed"), weights(tmp_path / "unbroken"))
    np.testing.assert_equal(*(load_file(tmp_path / f"{run}.checkpoint") for run in ("resumed", "unbroken")))

    with pytest.raises(RecipeError, match=r"another recipe .* --restart"):
        train(toy_recipe(tmp_path / "resumed", options, seed=2))
    train(toy_recipe(tmp_path / "resumed", options, seed=2), restart=True)
    assert open_model(tmp_path / "resumed").config != open_model(tmp_path / "unbroken").config


@pytest.mark.parametrize("mean_wins", [True, False])
def test_the_mean_of_the_last_steps_competes_with_the_epochs(toy_recipe, tmp_path, monkeypatch, mean_wins):
    step, seen, scores = Loop._step, [], iter([1, 2 * mean_wins])

    def watched(self, *arguments):
        loss = step(self, *arguments)
        seen.append(self._parameters["heads.order.output.weight"].detach().clone().numpy())
        return loss

    monkeypatch.setattr(Loop, "_step", watched)
    monkeypatch.setattr(Narrative, "judge", lambda *_: Verdict(next(scores), {}))
    train(toy_recipe(tmp_path / "model", {"epochs": 1, "average": 0.5}))
    mean = np.mean(seen[-round(len(seen) / 2) :], axis=0)
    assert np.abs(mean - seen[-1]).max() > 2e-3
    exported = weights(tmp_path / "model")["heads.order.output.weight"]
    np.testing.assert_allclose(exported, mean if mean_wins else seen[-1], atol=2e-4)


def test_activations_of_one_precision_never_serve_another(toy_model):
    spec = open_model(toy_model).config.encoder
    assert Activations(spec)._shards
    assert Activations(spec)._folder != Activations(spec, "bf16")._folder


def test_two_processes_that_share_no_folder_resume_and_train_what_one_does(encoder, toy_file, tmp_path):
    (tmp_path / "recipe.toml").write_text(
        f"task = 'narrative'\noutput = '{tmp_path / 'one'}'\ndata = [{{path = '{toy_file}'}}]\n"
        f"encoder = {{name = '{encoder}', trunk_layers = 1, window_tokens = 40}}\n"
        "training = {epochs = 1, learning_rate = 1e-3, batch_tokens = 200, dropout = 0}\n"
    )
    train(read_recipe(tmp_path / "recipe.toml"))
    save = Checkpoint.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_stop)
        cut = read_recipe(tmp_path / "recipe.toml", ["training.checkpoint_seconds=0"])
        train(cut.model_copy(update={"output": tmp_path / "0/two"}))
    # Left to itself, the first process would serve the store on every interface.
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = torch.distributed.TCPStore(
        "127.0.0.1", port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    shared = {"WORLD_SIZE": "2", "TORCHELASTIC_USE_AGENT_STORE": "True", "OMP_NUM_THREADS": "1"}
    shared["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    # On CPUs and without MPI, each launch starts one process.
    command = [sys.executable, "-m", "accelerate.commands.launch", "--cpu", "--num_processes", "2"]
    command += ["--main_process_ip", "127.0.0.1", "--main_process_port", str(port)]
    command += ["-m", "whenabouts", "train", tmp_path / "recipe.toml", "-o"]
    processes = [
        subprocess.Popen(
            [*command, tmp_path / r / "two"],
            env=os.environ | shared | {"RANK": r, "LOCAL_RANK": "0", "WHENABOUTS_CACHE": str(tmp_path / r)},
            start_new_session=True,
        )
        for r in "01"
    ]
    try:
        assert [process.wait(timeout=240) for process in processes] == [0, 0]
    finally:
        for process in processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    assert store.num_keys() > 1
    one, two = weights(tmp_path / "one"), weights(tmp_path / "0/two")
    gaps = np.concatenate([np.abs(two[name] - one[name]).ravel() for name in one])
    # Adam magnifies the rounding of a gradient that is next to zero, so a few weights differ.
    assert gaps.max() < 5e-4
    assert (gaps == 0).mean() > 0.95


def test_a_model_that_fails_the_parity_check_is_not_written(toy_recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(Tower, "states", lambda self, feed: feed["hidden"])
    with pytest.raises(ModelError, match="differ from the trained one's"):
        train(toy_recipe(tmp_path / "model", {"epochs": 1}))
    assert [path.name for path in tmp_path.iterdir()] == ["model.checkpoint"]


def test_a_new_tower_joins_those_of_the_starting_model(toy_recipe, toy_model, tmp_path):
    start = {
        "task": "phrase",
        "encoder": None,
        "start": {"model": str(toy_model)},
        "adapter": {"kind": "none"},
    }
    train(toy_recipe(tmp_path / "model", {"epochs": 3}, **start))
    np.testing.assert_equal(weights(tmp_path / "model"), weights(toy_model))
    doc = whenabouts.load(tmp_path / "model")("Ann paid after Bob left.")
    assert [event.phrase for event in doc.events] == ["Ann paid", "Bob left"]
    card = (tmp_path / "model/README.md").read_text()
    assert all(
        part in card for part in ("Tower: narrative", "Tower: phrase", "toy.jsonl", "order F1", "Limits")
    )


def test_output_can_be_corrected_and_trained_on(toy_recipe, toy_model, toy_file, tmp_path, run):
    assert run("batch", toy_file, "-o", tmp_path / "own.jsonl", "-m", toy_model)[0] == 0
    start = {"encoder": None, "start": {"model": str(toy_model), "tower": "narrative"}}
    gentle = {"epochs": 1, "learning_rate": 1e-6}
    verdict = train(toy_recipe(tmp_path / "model", gentle, data=[{"path": tmp_path / "own.jsonl"}], **start))
    assert verdict.figures["order F1"] == 100


def test_a_folder_of_other_files_is_never_replaced(toy_recipe, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(RecipeError, match="not a whenabouts model"):
        train(toy_recipe(tmp_path))


@pytest.mark.parametrize(
    ("changes", "error", "cause"),
    [
        ({"task": "ranks"}, RecipeError, "Unknown task 'ranks'. Choose from: narrative"),
        ({"options": {"evnets": 1}}, RecipeError, "evnets: unknown key.* events, status"),
        ({"data": [{"corpus": "matrix"}]}, RecipeError, "Unknown corpus 'matrix'"),
        ({"data": [{"corpus": "udst"}]}, DataError, "is missing.*--data"),
    ],
)
def test_a_recipe_that_cannot_run_says_why(toy_recipe, tmp_path, changes, error, cause):
    with pytest.raises(error, match=cause):
        train(toy_recipe(tmp_path / "model", **changes), data=tmp_path)


def test_the_command_trains_from_toml(run, encoder, toy_file, tmp_path):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        f"task = 'narrative'\noutput = 'unused'\n[encoder]\nname = '{encoder}'\ntrunk_layers = 2\n"
        f"[[data]]\npath = '{toy_file}'\n"
    )
    code, out, _ = run("train", recipe, "-o", tmp_path / "model", "--set", "training.epochs=1")
    assert (code, json.loads(out)["model"]) == (0, str(tmp_path / "model"))
    code, _, err = run("train", recipe, "--set", "training.epoch=1")
    assert code == 1
    assert "training.epoch: unknown key" in err
