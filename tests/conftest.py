"""Tiny random encoders and a toy corpus, so that training and inference are tested whole and offline."""

import json
import os
import random

import pytest
from hypothesis import settings

# A test may import ONNX Runtime before whenabouts does.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

NAMES = ["Ann", "Bob", "Cy", "Dee", "Eve", "Max"]
VERBS = ["paid", "left", "slept", "called", "ate", "ran"]


def toy_records(count, seed=0):
    """Labelled texts in the shape of the output, whose order follows from one word."""
    draw = random.Random(seed)
    for number in range(count):
        (first, second), (one, other) = draw.sample(NAMES, 2), draw.sample(VERBS, 2)
        link = draw.choice(["before", "after"])
        text = f"{first} {one} {link} {second} {other}."
        events = [
            {
                "id": f"e{index + 1}",
                "start": text.index(f" {verb}") + 1,
                "end": text.index(f" {verb}") + 1 + len(verb),
                "status": {"label": "ongoing" if verb == "slept" else "finished"},
            }
            for index, verb in enumerate([one, other])
        ]
        relations = [{"source": "e1", "target": "e2", "label": link}]
        yield {"id": number, "text": text, "events": events, "relations": relations}


@pytest.fixture(scope="session")
def tiny_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def private_cache(request, monkeypatch, tiny_cache):
    """Only the tests of the shipped model use the real cache."""
    if not request.node.get_closest_marker("shipped"):
        monkeypatch.setenv("WHENABOUTS_CACHE", str(tiny_cache))


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    def make(family):
        import tokenizers
        import torch
        import transformers

        torch.set_num_threads(1)
        texts = [f" {record['text']} It took an hour every day." for record in toy_records(200)]
        if family == "bert":
            tokenizer = tokenizers.BertWordPieceTokenizer()
            tokenizer.train_from_iterator([*texts, " ".join(map(chr, range(33, 127)))], show_progress=False)
            ends, processor = ("[SEP]", "[CLS]"), tokenizers.processors.BertProcessing
            config, model = transformers.BertConfig, transformers.BertForMaskedLM
        else:
            tokenizer = tokenizers.ByteLevelBPETokenizer()
            special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
            tokenizer.train_from_iterator(texts, vocab_size=400, special_tokens=special, show_progress=False)
            ends, processor = ("</s>", "<s>"), tokenizers.processors.RobertaProcessing
            config, model = transformers.RobertaConfig, transformers.RobertaForMaskedLM
        tokenizer.post_processor = processor(*((end, tokenizer.token_to_id(end)) for end in ends))
        folder = tmp_path_factory.mktemp(family)
        tokenizer.save(str(folder / "tokenizer.json"))
        torch.manual_seed(0)
        shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
        sizes = {"vocab_size": tokenizer.get_vocab_size(), "max_position_embeddings": 258}
        model(config(**shape, **sizes, initializer_range=0.1)).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def encoder(make_encoder):
    """A RoBERTa of three layers."""
    return make_encoder("roberta")


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in toy_records(200)))
    return path


@pytest.fixture(scope="session")
def toy_recipe(encoder, toy_file):
    """Makes a recipe for the toy corpus. Keywords replace its keys, and `training` is merged."""

    def make(output, training=None, **changes):
        from whenabouts.training.recipe import Recipe

        return Recipe.model_validate(
            {
                "task": "narrative",
                "output": output,
                "encoder": {"name": str(encoder), "trunk_layers": 1, "window_tokens": 40},
                "adapter": {"rank": 4},
                "training": {"epochs": 2, "learning_rate": 0.01, "batch_tokens": 128, "dropout": 0.0}
                | (training or {}),
                "data": [{"path": toy_file}],
            }
            | changes
        )

    return make


@pytest.fixture(scope="session")
def toy_model(toy_recipe, tmp_path_factory, tiny_cache):
    """The folder of a model that has learnt the toy corpus."""
    from whenabouts.training.run import train

    output = tmp_path_factory.mktemp("models") / "toy"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        train(toy_recipe(output, {"epochs": 10}))
    return output


@pytest.fixture
def run(capsys):
    """Runs the command in this process, and returns its exit code, stdout and stderr."""

    def run_command(*arguments):
        from whenabouts.cli.main import main

        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code, *capsys.readouterr())

    return run_command
