"""How time and memory grow on texts that nobody should send, in everything but the encoder.

    python benchmarks/hostile_text.py [--sizes 50000 500000] [--only SHAPE ...]

The whole pipeline runs, with tiny random heads in the shape of the shipped ones and a table of vectors in
place of the encoder. It exits with 1 if the cost of a character grows more than threefold.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tokenizers

from whenabouts.encoder.folder import open_model
from whenabouts.encoder.heads import Heads
from whenabouts.encoder.runtime import Feed, Prefix
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.pipeline import Pipeline

PROSE = (
    "The plant closed on Friday after a pipe burst in the old hall, and the staff went home for two days. "
)
#: Each text is a start, something repeated up to the size, and an end.
SHAPES = {
    "prose": ("", PROSE, ""),
    "no full stop": ("", PROSE.replace(".", "").lower(), ""),
    "only dates": ("", "2024-02-12 3 March 1999 05/06/2021 last Friday ", ""),
    "log": ("", "2024-02-12 09:30:01 the pipe burst\r\n", ""),
    "one word": ("", "closed", ""),
    "false stops": ("", "a. b. ", ""),
    "spaces": ("The plant closed", " ", "on Friday after a pipe burst on Monday."),
    "line breaks": ("The plant closed", "\n", "on Friday after a pipe burst on Monday."),
}
_EVENTS = ("closed", "burst", "went")
_WIDTH = 8


@dataclass
class TinyTower:
    settings: dict
    heads: Heads

    def states(self, feed: Feed) -> np.ndarray:
        return feed["hidden"]


class TinyRuntime:
    """Takes the words of `_EVENTS` for events, and makes up the rest."""

    def __init__(self) -> None:
        self.folder, rng = open_model("base"), np.random.default_rng(0)
        backend = tokenizers.ByteLevelBPETokenizer()
        texts = [f" {''.join(shape)}" for shape in SHAPES.values()] * 2
        backend.train_from_iterator(texts, special_tokens=["<s>", "</s>"], show_progress=False)
        backend.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
        with tempfile.TemporaryDirectory() as folder:
            backend.save(f"{folder}/tokenizer.json")
            self.tokenizer = Tokenizer(Path(folder, "tokenizer.json"), 512)
        self._vectors = rng.normal(size=(backend.get_vocab_size(), _WIDTH)).astype(np.float32)
        self._vectors[:, 0] = 0
        self._vectors[[backend.encode(f" {word}").ids[1] for word in _EVENTS], 0] = 1
        self._towers = {name: self._tiny(name, rng) for name in ("narrative", "phrase", "commonsense")}

    def _tiny(self, name: str, rng: np.random.Generator) -> TinyTower:
        weights = {}
        for key, shipped in self.folder.weights(name).items():
            shape = [_WIDTH if size > 40 else size for size in shipped.shape]
            weights[key] = rng.normal(size=shape).astype(np.float32)
            if key.startswith("heads.event_"):  # Pass on the first number of the vector.
                weights[key][:] = 0
                if key.endswith("weight"):
                    weights[key][int(".output." in key), 0] = 1
        spec = self.folder.tower(name)
        return TinyTower({**spec.settings, "event_bias": -0.5}, Heads(spec.heads, weights))

    def read(self, sequences: list[np.ndarray], tower: str | None = None) -> Feed:
        return {"hidden": self._vectors[np.concatenate(sequences)]}

    def read_prefix(self, ids: np.ndarray) -> Prefix:
        return Prefix(ids, 0, self.read([ids]), None)

    def tower(self, name: str) -> TinyTower:
        return self._towers[name]


def measure(nlp: Pipeline, shape: str, size: int, results: multiprocessing.SimpleQueue) -> None:
    start, middle, end = SHAPES[shape]
    text = start + middle * (size // len(middle)) + end
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    doc = nlp(text, date="2024-02-12")
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    results.put((len(doc.events), len(doc.times), len(doc.relations), time.process_time() - started, grown))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 500_000])
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=SHAPES, metavar="SHAPE")
    arguments = parser.parse_args()
    nlp = Pipeline(TinyRuntime(), rules="sleer", typical=True, day_first=None)
    nlp(PROSE)
    # A process of its own gives each run its own peak of memory.
    context, failed = multiprocessing.get_context("fork"), False
    print(f"{'shape':<14}{'characters':>11}{'events':>8}{'times':>8}{'relations':>11}{'CPU s':>8}{'MB':>7}")
    for shape in arguments.only:
        rates = []
        for size in arguments.sizes:
            results = context.SimpleQueue()
            process = context.Process(target=measure, args=(nlp, shape, size, results))
            process.start()
            process.join()
            if process.exitcode:
                return 1
            events, times, relations, seconds, megabytes = results.get()
            print(
                f"{shape:<14}{size:>11}{events:>8}{times:>8}{relations:>11}{seconds:>8.2f}{megabytes:>7.0f}",
                flush=True,
            )
            # The floors keep noise in what costs next to nothing from counting as growth.
            rates.append(np.array([max(seconds, 0.05), max(megabytes, 5)]) / size)
        failed |= bool((rates[-1] > 3 * rates[0]).any())
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
