"""Ways to make the encoder faster: what each saves, and how many labels it changes.

    python benchmarks/encoder_trials.py --data data --model small

Each trial converts the model into a cache of its own, and reads the same Wikinews articles. The trials take
turns at each article, and the fastest of its rounds counts.
"""

import argparse
import json
import math
import os
import tempfile
import time
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from unittest import mock

import numpy as np
from onnx import TensorProto

from whenabouts.corpora.location import data_folder, require
from whenabouts.documents.decoding import read_lines
from whenabouts.encoder import conversion, graph
from whenabouts.encoder.folder import open_model
from whenabouts.encoder.runtime import Runtime
from whenabouts.pipeline import Pipeline

MICROSOFT = {"domain": "com.microsoft"}


class FusedAttention(graph.Builder):
    def attend(self, queries, keys, values, bias):
        batched = [self.reshape(part, 1, -1, self.shape.hidden) for part in (queries, keys, values)]
        bias = self.op("Unsqueeze", bias, self.whole((0, 1)))
        context = self.op(
            "MultiHeadAttention", *batched, "", "", bias, num_heads=self.shape.heads, scale=1.0, **MICROSOFT
        )
        return self.reshape(context, -1, self.shape.hidden)


class Unfloored(graph.Builder):
    def floored(self, scores):
        return scores


class Int8(graph.Builder):
    """Each token and each weight row has its own scale, so no token depends on its neighbours."""

    def linear(self, value, name, scale=1.0):
        weight, bias = (self.source.tensor(self, f"{name}.{part}") for part in ("weight", "bias"))
        # With more than 7 bits, sums overflow on a CPU that lacks VNNI.
        row_steps, steps = self.steps(weight, 63), self.steps(value, 127)
        codes = self.op("Cast", self.op("Round", self.op("Div", weight, row_steps)), to=TensorProto.INT8)
        one, middle = self.number(1), self.constant(np.array(128, np.uint8))
        product = self.op(
            "MatMulIntegerToFloat",
            self.op("QuantizeLinear", self.op("Div", value, steps), one, middle),
            self.op("Transpose", codes),
            one,
            self.reshape(self.op("Mul", row_steps, self.number(scale)), -1),
            middle,
            **MICROSOFT,
        )
        return self.op("Add", self.op("Mul", product, steps), self.op("Mul", bias, self.number(scale)))

    def steps(self, rows, largest):
        peaks = self.op("ReduceMax", self.op("Abs", rows), self.whole((1,)))
        return self.op("Div", peaks, self.number(largest))

    def number(self, value):
        return self.constant(np.array(value, np.float32))


def load(model, name, builder=graph.Builder, window=None, every_token=False):
    folder = open_model(model)
    if window:
        folder = replace(folder, config=folder.config.model_copy(update={"window_tokens": window}))
    with (
        mock.patch.object(graph, "Builder", builder),
        mock.patch.object(conversion, "_VERSION", builder.__name__),
    ):
        runtime = Runtime(folder)
        towers = [runtime.tower(tower) for tower in folder.config.towers if tower != "questions"]
    for tower in towers if every_token else ():
        tower.states = lambda feed, rows=None, states=tower.states: states(feed)
    runtime.wait()
    return name, Pipeline(runtime, rules="sleer", typical=True, day_first=None)


def labels(docs):
    """Each event with its status and duration, and each relation."""
    found = set()
    for number, doc in enumerate(docs):
        starts = {event.id: event.start for event in doc.events}
        found |= {(number, e.start, e.status.label, e.duration and e.duration.label) for e in doc.events}
        found |= {(number, starts[r.source], starts[r.target], r.label) for r in doc.relations}
    return found


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="small")
    parser.add_argument("--articles", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=8)
    given = parser.parse_args()
    lines = read_lines(require(data_folder(given.data), "corpus/wikinews.jsonl.gz"))
    texts = [json.loads(line)["text"] for line in islice(lines, given.articles)]
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, WHENABOUTS_CACHE=cache):
        trials = dict(
            [
                load(given.model, "as shipped"),
                load(given.model, "the last layer for every token", every_token=True),
                load(given.model, "windows of 320 tokens, for less overlap", window=320),
                load(given.model, "attention weights left to underflow", Unfloored),
                load(given.model, "fused attention", FusedAttention),
                load(given.model, "int8, scaled for each token", Int8),
            ]
        )
        seconds = {name: [math.inf] * len(texts) for name in trials}
        docs = {name: [None] * len(texts) for name in trials}
        for _, (at, text), (name, nlp) in product(range(given.rounds), enumerate(texts), trials.items()):
            start = time.perf_counter()
            docs[name][at] = nlp(text)
            seconds[name][at] = min(seconds[name][at], time.perf_counter() - start)
    found = {name: labels(read) for name, read in docs.items()}
    shipped, *_ = trials
    print("| trial | time | labels changed |\n|---|---|---|")
    for name in trials:
        changed = len(found[shipped] - found[name]) / len(found[shipped])
        print(f"| {name} | {sum(seconds[name]) / sum(seconds[shipped]):.2f} | {changed:.1%} |")


if __name__ == "__main__":
    main()
