"""Speed and memory on the TempEval-3 platinum articles, each figure beside its target.

    git worktree add ../released bc37c68
    python benchmarks/speed.py --released ../released [--data DIR] [--openvino]

All times are CPU seconds on one thread, and what is compared is timed by turns, so other work on the machine
moves the ratios little. The run takes about eight CPU minutes, needs the "train" extra and a POSIX system,
and exits 1 if a target is missed.

The baseline works as the papers do: the encoder of `base` in float32 transformers makes one pass for each
pair of events that `base` outputs, over the pair's one or two sentences, in batches sorted by length.
A seeded sample of those batches is timed, and scaled by tokens. It is not charged for tokenizing or for
finding the events, while the models are timed whole, with dates, chronology, typical labels and JSON.
A model's share of the matrix ceiling is its encoder's useful arithmetic over its whole time.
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
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import whenabouts
from whenabouts.corpora.location import data_folder
from whenabouts.corpora.tempeval import read_platinum

HERE, WORKER = Path(__file__).parents[1], Path(__file__).with_name("speed_worker.py")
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


def environment(checkout):
    # An installed package has its bytecode, so a checkout is allowed to keep its own.
    own = {"PYTHONDONTWRITEBYTECODE": "", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    paths = filter(None, [str(checkout / "src"), os.environ.get("PYTHONPATH")])
    return os.environ | own | {"PYTHONPATH": os.pathsep.join(paths)}


def process(*arguments, checkout=HERE):
    """The CPU seconds and the peak resident megabytes of one `whenabouts` command."""
    with tempfile.TemporaryFile() as messages:
        command = [sys.executable, WORKER, "--", *map(str, arguments)]
        child = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=messages, env=environment(checkout)
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            messages.seek(0)
            sys.exit(f"`whenabouts {arguments[0]}` failed: {messages.read().decode(errors='replace')}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def usual_process(runs, *arguments):
    """The median time and the highest peak."""
    times, peaks = zip(*[process(*arguments) for _ in range(runs)], strict=True)
    return statistics.median(times), max(peaks)


def process_figures(options, article, records, folder):
    """A child's peak memory starts at its parent's, so these come before this process loads the baseline."""
    whole = folder / "whole.txt"
    whole.write_text(joined(records), encoding="utf-8")
    for name, model in options.models.items():
        timeline, checkouts = ("timeline", "--date", DATE, "--model", model), (options.released, HERE)
        for checkout in checkouts:  # This fills the caches.
            process(*timeline, "--text", "It rained.", checkout=checkout)
        turns = [
            [process(*timeline, whole, checkout=each)[0] for each in checkouts] for _ in range(options.runs)
        ]
        ratio = statistics.median(before / now for before, now in turns)
        table = f"`{name}`, `timeline` to a table, all articles as one text: speed over the release"
        yield Figure(table, ratio, "{:.2f}x", "at least", 1.5)
        seconds, peak = usual_process(options.runs, *timeline, "--text", article)
        yield Figure(f"`{name}`, `timeline` on {len(article.split())} words: time", seconds, "{:.2f} s")
        yield Figure(f"`{name}`, `timeline` on {len(article.split())} words: peak memory", peak, "{:,.0f} MB")
    yield Figure("`whenabouts --help`", usual_process(options.runs, "--help")[0], "{:.2f} s")

    def batch(corpus):
        source = folder / "in.jsonl"
        source.write_text("".join(json.dumps(record) + "\n" for record in corpus))
        return process("batch", source, "-o", "-", "--model", options.models["small"])

    (start_up, _), (once, peak), (tenfold, higher), (again, _) = map(
        batch, ([{"text": ""}], records, records * 10, records)
    )
    ratio = (tenfold - start_up) / max((once + again) / 2 - start_up, 1e-3)
    yield Figure("`small`, ten times the corpus: time, less start-up", ratio, "{:.1f}x", "at most", 11)
    yield Figure("`small`, ten times the corpus: peak memory", higher / peak, "{:.2f}x", "at most", 1.1)


def joined(records):
    return "\n\n".join(record["text"] for record in records)


@contextmanager
def worker(model, checkout=HERE, device="cpu"):
    """A function that has a record analysed in another process, and adds the cost to a `Reading`."""
    command, pipe = [sys.executable, WORKER, model, device], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment(checkout)) as child:

        def read(record, reading, *, typical):
            print(json.dumps(record | {"typical": typical}), file=child.stdin, flush=True)
            answer = json.loads(child.stdout.readline() or sys.exit(f"{model} failed in {checkout}."))
            reading.docs.append(answer["doc"])
            reading.seconds += answer["seconds"]
            reading.encoder_seconds += answer["encoder_seconds"]
            reading.flops += answer["flops"]

        yield read


def matrix_ceiling(size):
    """The best float32 FLOP/s that NumPy reaches on one thread, in three square products."""
    import numpy as np
    from threadpoolctl import threadpool_limits

    matrix, times = np.random.default_rng(0).standard_normal((size, size), np.float32), []
    other, product = matrix.copy(), np.empty_like(matrix)
    with threadpool_limits(1, "blas"):
        for _ in range(3):
            started = time.thread_time()
            np.matmul(matrix, other, out=product)
            times.append(time.thread_time() - started)
    return 2 * size**3 / min(times)


def pair_texts(doc):
    """For each relation, the sentence or two that hold its events."""
    sentences = {event["id"]: doc["sentences"][event["sentence"]] for event in doc["events"]}
    return [doc["text"][sentences[r["source"]][0] : sentences[r["target"]][1]] for r in doc["relations"]]


class Baseline:
    """A pass for each pair of `docs`, of which a sample of batches is timed."""

    def __init__(self, model, docs, sample):
        import torch
        import transformers
        from tokenizers import Tokenizer

        from whenabouts.encoder.folder import open_model
        from whenabouts.encoder.pretrained import CONFIG, TOKENIZER, Architecture, verified_encoder

        torch.set_num_threads(1)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = verified_encoder(open_model(model).config.encoder)
        self._model = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float32, add_pooling_layer=False
        )
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.enable_truncation(Architecture.read(folder / CONFIG).longest)
        passes = sorted((tokenizer.encode(text).ids for doc in docs for text in pair_texts(doc)), key=len)
        if not passes:
            sys.exit("The model found no pair of events in these articles, so there is no baseline to time.")
        batches = [passes[at : at + BATCH] for at in range(0, len(passes), BATCH)]
        self.pairs, self.batches = len(passes), random.Random(0).sample(batches, min(sample, len(batches)))
        #: The share of the tokens that is in the sample.
        self.share = sum(len(row) for batch in self.batches for row in batch) / sum(map(len, passes))
        self.seconds(batches[0])

    def seconds(self, batch):
        import torch

        ids = torch.tensor([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in batch])[:, None]
        started = time.thread_time()
        with torch.inference_mode():
            self._model(input_ids=ids, attention_mask=mask.long())
        return time.thread_time() - started


def labels(docs):
    """Each label of the events, the relations and the rows, under a key that two runs share."""
    found = {}
    for number, doc in enumerate(docs):
        starts = {event["id"]: event["start"] for event in doc["events"]}
        for event in doc["events"]:
            choices = {key: value for key, value in event.items() if isinstance(value, dict)}
            found |= {(number, event["start"], k): v["label"] for k, v in choices.items() if "label" in v}
        found |= {(number, starts[r["source"]], starts[r["target"]]): r["label"] for r in doc["relations"]}
        for row in doc["chronology"]:
            found |= {(number, starts[row["events"][0]], key): row[key] for key in ("title", "date", "key")}
    return found


def release_figures(options, now, records, readings):
    """The pipeline without typical labels, over the release's: mostly the cost of the chronology."""
    texts = {"each article": records, "all as one text": [{"text": joined(records), "date": DATE}]}
    for name, model in options.models.items():
        with worker(model, options.released) as released:
            for kind, some in texts.items():
                before, after = Reading(), readings[name, kind]
                # One text is one turn, and a single short turn would be mostly noise.
                for record in some * (options.runs if name == "small" else 1):
                    released(record, before, typical=False)
                    now[name](record, after, typical=False)
                cost = f"`{name}`, `typical=False`, {kind}: time over the release"
                yield Figure(cost, after.seconds / before.seconds, "{:.2f}x", "at most", 1.25)


def model_figures(options, article, records):
    words, readings = len(joined(records).split()), defaultdict(Reading)
    with ExitStack() as stack:
        now = {name: stack.enter_context(worker(model)) for name, model in options.models.items()}
        yield from release_figures(options, now, records, readings)
        for copies in ([1] * 5 + [10] + [1] * 5) * options.runs:
            record = {"text": "\n\n".join([article] * copies), "date": DATE}
            now["small"](record, readings[copies], typical=False)
        ratio = 10 * readings[10].seconds / readings[1].seconds
        yield Figure("`small`, `typical=False`, ten times the text: time", ratio, "{:.1f}x", "at most", 11)

        if options.openvino:
            for name, model in options.models.items():
                now[name, "openvino"] = stack.enter_context(worker(model, device="openvino"))
        baseline = Baseline(options.models["base"], readings["base", "each article"].docs, options.batches)
        slow = ceiling = 0
        for turn, record in enumerate(records):
            for name, read in now.items():
                read(record, readings[name], typical=True)
            slow += sum(map(baseline.seconds, baseline.batches[turn :: len(records)])) / baseline.share
            ceiling = max(ceiling, matrix_ceiling(options.matrix))

    seconds = readings["base"].seconds
    yield Figure(
        "`base`, all JSON fields: speed over the baseline", slow / seconds, "{:.1f}x", "at least", 16
    )
    ratio = seconds / readings["small"].seconds
    yield Figure("`small`, all JSON fields: speed over `base`", ratio, "{:.1f}x", "at least", 6)
    sampled = f"{baseline.pairs:,} pairs, scaled from a sample of {baseline.share:.1%} of their tokens"
    yield Figure(f"the baseline, words a second ({sampled})", words / slow, "{:,.0f}")
    for name in options.models:
        reading, brief = readings[name], readings[name, "each article"]
        rate = words * len(brief.docs) / len(records) / brief.seconds
        yield Figure(f"`{name}`, `typical=False`: words a second", rate, "{:,.0f}")
        yield Figure(f"`{name}`, all JSON fields: words a second", words / reading.seconds, "{:,.0f}")
        outside = 1 - reading.encoder_seconds / reading.seconds
        yield Figure(f"`{name}`, share of that time outside the encoder", outside, "{:.1%}")
        yield Figure(
            f"`{name}`, share of the matrix ceiling", reading.flops / reading.seconds / ceiling, "{:.0%}"
        )
        if options.openvino:
            other = readings[name, "openvino"]
            usual, found = labels(reading.docs), labels(other.docs)
            changed = len({key for key, _ in usual.items() ^ found.items()})
            yield Figure(
                f"`{name}`, OpenVINO: speed over the default", reading.seconds / other.seconds, "{:.2f}x"
            )
            yield Figure(f"`{name}`, OpenVINO: labels changed, of {len(usual):,}", changed, "{:,}")
    yield Figure("the float32 matrix ceiling", ceiling / 1e9, "{:,.0f} GFLOP/s")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--released", type=Path, required=True, metavar="DIR", help="a checkout to compare with"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of data sets")
    parser.add_argument("--openvino", action="store_true", help="also measure that device")
    parser.add_argument("--base", default="base", metavar="MODEL", help="the model to measure as `base`")
    parser.add_argument("--small", default="small", metavar="MODEL", help="the model to measure as `small`")
    parser.add_argument("--articles", type=int, metavar="N", help="read only the first N articles")
    parser.add_argument(
        "--runs", type=int, default=3, metavar="N", help="how often to repeat a short measure"
    )
    parser.add_argument("--batches", type=int, default=20, metavar="N", help="the baseline's sample")
    parser.add_argument("--matrix", type=int, default=1536, metavar="N", help="the ceiling's matrix size")
    options = parser.parse_args(arguments)
    options.models = {"base": options.base, "small": options.small}
    if not (options.released / "src/whenabouts").is_dir():
        parser.error(f"{options.released} is not a checkout of whenabouts.")
    try:
        articles = read_platinum(data_folder(options.data))[: options.articles]
    except whenabouts.WhenaboutsError as error:
        sys.exit(str(error))
    records = [{"text": article.text, "date": article.date} for article in articles]
    words = re.findall(r"\S+\s*", joined(records))
    article = "".join(words[:ARTICLE_WORDS])

    print(f"{len(records)} articles, {len(words):,} words\n")
    print("| measure | figure | target |\n|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for figures in (
            process_figures(options, article, records, Path(folder)),
            model_figures(options, article, records),
        ):
            for figure in figures:
                print(figure, flush=True)
                missed |= figure.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
