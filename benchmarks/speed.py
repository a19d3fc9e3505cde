"""Speed and memory on the TempEval-3 platinum articles, each figure beside its target.

    python benchmarks/speed.py [--data DIR] [--base MODEL] [--small MODEL] [--articles N]

The baseline works as the papers do: the encoder of `base` in float32 transformers makes one pass for each
pair of events that `base` outputs, over the pair's one or two sentences, in batches sorted by length.
A seeded sample of those batches is timed, and scaled by tokens. It is not charged for tokenizing or for
finding the events, while the models are timed whole, with dates, timeline and typical labels.
A model's share of the matrix ceiling is its encoder's useful arithmetic over its whole time.

Times are by the clock, so the machine should be idle. The run takes about three minutes on two cores, needs
the "train" extra and a POSIX system, and exits 1 if a target is missed.
"""

import argparse
import json
import operator
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import whenabouts
from whenabouts.corpora.location import data_folder
from whenabouts.corpora.tempeval import read_platinum

ARTICLE_WORDS, DATE, BATCH = 600, "2013-03-22", 16
BOUNDS = {"at least": operator.ge, "at most": operator.le}


@dataclass(frozen=True)
class Figure:
    """A row of the table. `shape` formats its value and its target."""

    name: str
    value: float
    shape: str
    bound: str | None = None
    target: float = 0

    @property
    def missed(self):
        return bool(self.bound) and not BOUNDS[self.bound](self.value, self.target)

    def __str__(self):
        target = f"{self.bound} {self.shape.format(self.target)}" if self.bound else ""
        return f"| {self.name} | {self.shape.format(self.value)} | {target}{': MISSED' * self.missed} |"


@dataclass
class Reading:
    """What it took a model to analyse some records."""

    docs: list = field(default_factory=list)
    seconds: float = 0
    encoder_seconds: float = 0
    flops: int = 0


def process(*arguments):
    """The seconds from start to exit, and the peak resident megabytes, of one `whenabouts` command."""
    with tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        command = [sys.executable, "-m", "whenabouts", *map(str, arguments)]
        # An installed package has its bytecode, so a checkout is allowed to keep its own.
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages, env=settings)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        if child.returncode:
            messages.seek(0)
            sys.exit(f"`whenabouts {arguments[0]}` failed: {messages.read().decode(errors='replace')}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def usual_process(runs, *arguments):
    """The median time and the highest peak, after one run that warms the caches."""
    times, peaks = zip(*[process(*arguments) for _ in range(runs + 1)][1:], strict=True)
    return statistics.median(times), max(peaks)


def process_figures(base, small, article, records, runs):
    """A child's peak memory starts at its parent's, so these come before this process loads a model."""
    yield Figure("`whenabouts --help`", usual_process(runs, "--help")[0], "{:.2f} s", "at most", 0.3)
    for name, model, targets in (("small", small, (1.2, 300)), ("base", base, (5, 1500))):
        seconds, peak = usual_process(runs, "timeline", "--text", article, "--date", DATE, "--model", model)
        whole = f"`{name}`, whole process on {len(article.split())} words"
        yield Figure(f"{whole}: time", seconds, "{:.2f} s", "at most", targets[0])
        yield Figure(f"{whole}: peak memory", peak, "{:,.0f} MB", "at most", targets[1])

    def batch(corpus):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "in.jsonl")
            source.write_text("".join(json.dumps(record) + "\n" for record in corpus))
            return process("batch", source, "-o", Path(folder, "out.jsonl"), "--model", small)

    (start_up, _), (once, peak), (tenfold, higher) = map(batch, ([{"text": ""}], records, records * 10))
    ratio = (tenfold - start_up) / max(once - start_up, 1e-3)
    yield Figure("`small`, ten times the corpus: time, less start-up", ratio, "{:.1f}x", "at most", 12)
    yield Figure("`small`, ten times the corpus: peak memory", higher / peak, "{:.2f}x", "at most", 1.1)


def useful_flops(feed, width):
    """The arithmetic of the matrix products in one run of a graph, without attention that is masked out.

    In a layer a token meets 2 width² weights for its key and value, and 10 width² for its output, which also
    takes the key and value of each token that it sees. The last layer has outputs for `only` some tokens.
    """
    layers, seen = len(feed["past"]) // 2, (feed["bias"] == 0).sum(axis=1)
    outputs = 10 * width**2 + 2 * width * seen
    keys = 2 * width**2 * len(seen)
    return 2 * int(layers * keys + (layers - 1) * outputs.sum() + outputs[feed["only"]].sum())


def read(nlp, record, reading):
    """Analyse a record, and add to `reading`. Time within `InferenceSession.run` is the encoder's."""
    from onnxruntime import InferenceSession

    run = InferenceSession.run

    def timed_run(session, outputs, feed, *rest):
        started = time.perf_counter()
        results = run(session, outputs, feed, *rest)
        ended = time.perf_counter()
        reading.encoder_seconds += ended - started
        reading.flops += useful_flops(feed, nlp.runtime.architecture.hidden)
        reading.seconds -= time.perf_counter() - ended
        return results

    with mock.patch.object(InferenceSession, "run", timed_run):
        started = time.perf_counter()
        reading.docs.append(nlp(**record))
        reading.seconds += time.perf_counter() - started


def warm(model):
    nlp = whenabouts.load(model)
    nlp("The plant closed last Friday after a pipe burst.", date=DATE)
    return nlp


def matrix_ceiling(size):
    """The best float32 FLOP/s that NumPy reaches in ten square products, on all cores."""
    import numpy as np

    matrix, times = np.random.default_rng(0).standard_normal((size, size), np.float32), []
    other, product = matrix.copy(), np.empty_like(matrix)
    for _ in range(10):
        started = time.perf_counter()
        np.matmul(matrix, other, out=product)
        times.append(time.perf_counter() - started)
    return 2 * size**3 / min(times)


def pair_texts(doc):
    """For each relation, the sentence or two that hold its events."""
    sentences = {event.id: doc.sentences[event.sentence] for event in doc.events}
    return [doc.text[sentences[pair.source][0] : sentences[pair.target][1]] for pair in doc.relations]


def baseline(nlp, docs, sample):
    """The seconds that a pass for each pair would take, and the share of the tokens that was timed."""
    import torch
    import transformers
    from tokenizers import Tokenizer

    from whenabouts.encoder.pretrained import TOKENIZER, verified_encoder

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = verified_encoder(nlp.runtime.folder.config.encoder)
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32, add_pooling_layer=False)
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(nlp.runtime.architecture.longest)
    passes = sorted((tokenizer.encode(text).ids for doc in docs for text in pair_texts(doc)), key=len)
    if not passes:
        sys.exit("The model found no pair of events in these articles, so there is no baseline to time.")
    batches = [passes[at : at + BATCH] for at in range(0, len(passes), BATCH)]
    chosen = random.Random(0).sample(batches, min(sample, len(batches)))

    def seconds(batch):
        ids = torch.tensor([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in batch])[:, None]
        started = time.perf_counter()
        with torch.inference_mode():
            model(input_ids=ids, attention_mask=mask.long())
        return time.perf_counter() - started

    seconds(batches[0])
    share = sum(len(row) for batch in chosen for row in batch) / sum(map(len, passes))
    return sum(map(seconds, chosen)) / share, share


def model_figures(options, article, records):
    words = sum(len(record["text"].split()) for record in records)
    # A shared machine's speed swings, so the ceiling is the best of several moments, and what is compared is
    # timed by turns.
    ceilings = [matrix_ceiling(options.matrix)]
    base, small = warm(options.base), warm(options.small)
    readings = {"base": Reading(), "small": Reading()}
    for record in records:
        read(base, record, readings["base"])
        read(small, record, readings["small"])
    short, long = Reading(), Reading()
    for copies in [1] * 5 + [10] + [1] * 5:
        read(small, {"text": "\n\n".join([article] * copies), "date": DATE}, long if copies == 10 else short)
    ratio = long.seconds / (short.seconds / 10)
    yield Figure("`small`, ten times the document: time", ratio, "{:.1f}x", "at most", 12)
    ceilings.append(matrix_ceiling(options.matrix))
    slow, share = baseline(base, readings["base"].docs, options.batches)
    ceiling = max(*ceilings, matrix_ceiling(options.matrix))

    seconds, pairs = readings["base"].seconds, sum(len(doc.relations) for doc in readings["base"].docs)
    yield Figure("`base` against the baseline", slow / seconds, "{:.1f}x", "at least", 12)
    yield Figure("`small` against `base`", seconds / readings["small"].seconds, "{:.1f}x", "at least", 6)
    sampled = f"{pairs:,} pairs, scaled from a sample of {share:.1%} of their tokens"
    yield Figure(f"the baseline, words a second ({sampled})", words / slow, "{:,.0f}")
    for name, reading in readings.items():
        outside, target = 1 - reading.encoder_seconds / reading.seconds, ("at most", 0.1) * (name == "base")
        yield Figure(f"`{name}`, words a second", words / reading.seconds, "{:,.0f}")
        yield Figure(f"`{name}`, share of its time outside the encoder", outside, "{:.1%}", *target)
        yield Figure(
            f"`{name}`, share of the matrix ceiling", reading.flops / reading.seconds / ceiling, "{:.0%}"
        )
    yield Figure("the float32 matrix ceiling", ceiling / 1e9, "{:,.0f} GFLOP/s")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of data sets")
    parser.add_argument("--base", default="base", metavar="MODEL", help="the model to measure as `base`")
    parser.add_argument("--small", default="small", metavar="MODEL", help="the model to measure as `small`")
    parser.add_argument("--articles", type=int, metavar="N", help="read only the first N articles")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="how often to time a whole process")
    parser.add_argument("--batches", type=int, default=12, metavar="N", help="the baseline's sample")
    parser.add_argument("--matrix", type=int, default=2048, metavar="N", help="the ceiling's matrix size")
    options = parser.parse_args(arguments)
    try:
        articles = read_platinum(data_folder(options.data))[: options.articles]
    except whenabouts.WhenaboutsError as error:
        sys.exit(str(error))
    records = [{"text": article.text, "date": article.date} for article in articles]
    words = re.findall(r"\S+\s*", "\n\n".join(article.text for article in articles))
    article = "".join(words[:ARTICLE_WORDS])

    print(f"{len(records)} articles, {len(words):,} words, {os.cpu_count()} cores\n")
    print("| measure | figure | target |\n|---|---|---|")
    missed = False
    for figures in (
        process_figures(options.base, options.small, article, records, options.runs),
        model_figures(options, article, records),
    ):
        for figure in figures:
            print(figure, flush=True)
            missed |= figure.missed
    return int(missed)


if __name__ == "__main__":
    if limits := [name for name in os.environ if re.fullmatch("(OMP|MKL|OPENBLAS)_NUM_THREADS", name)]:
        sys.exit(
            f"Unset {', '.join(limits)}: it would slow the baseline and the ceiling, but not the models."
        )
    sys.exit(main())
