"""The processor time and the memory that merging takes, beside the time to read the articles.

    python benchmarks/merge_scaling.py CORPUS.jsonl.gz [--count 1000] [--distinct N] [--model small]

The first articles of the corpus are read once, into a file as `batch` writes it. A fresh process makes the
chronology of that file's first tenth, and another that of all of it. Their time includes opening the results.

With --distinct, only that many articles are read, and their time is scaled up. Their results are used over
and over, each time with the long words spelt in another cipher, so that they are not set aside as copies.
"""

import argparse
import json
import re
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from string import ascii_lowercase

import whenabouts
from whenabouts.batch import Source, analyse_record
from whenabouts.timeline.collection.lexicon import look_up
from whenabouts.timeline.collection.merging import merge


def read(corpus: Path, count: int, model: str, results: Path) -> tuple[float, int]:
    """The seconds and the words."""
    nlp, records = (
        whenabouts.load(model, typical=False, threads=1),
        list(islice(Source(corpus).records(), count)),
    )
    if len(records) < count:
        raise SystemExit(f"{corpus} has only {len(records):,} articles. Lower --count or --distinct.")
    start = time.process_time()
    with results.open("w", encoding="utf-8") as file:
        for record in records:
            print(json.dumps(analyse_record(nlp, record)), file=file)
    return time.process_time() - start, sum(len(record.text.split()) for record in records)


def opened(results: Path) -> Iterator[tuple[str, whenabouts.Doc]]:
    """The results, and then the same without end, in one cipher after another."""
    for shift in cycle(range(len(ascii_lowercase))):
        cipher = str.maketrans(ascii_lowercase, ascii_lowercase[shift:] + ascii_lowercase[:shift])
        with results.open(encoding="utf-8") as file:
            for doc in (whenabouts.Doc.from_dict(each) for each in map(json.loads, file) if "text" in each):
                pieces = re.split(r"(\w{7,})", doc.text)
                pieces[1::2] = (word.translate(cipher) for word in pieces[1::2])
                yield f"{doc.id}-{shift}", replace(doc, text="".join(pieces))


def merged(results: Path, count: int) -> tuple[float, float, int, int]:
    """The seconds, the peak megabytes, the rows, and how many of them have several sources."""
    look_up("word")  # The table of vectors is opened once, whatever the count.
    start = time.process_time()
    chronology = merge(islice(opened(results), count))
    shared = sum(len({each.source for each in row.mentions}) > 1 for row in chronology)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - start, peak, len(chronology), shared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--model", default="small")
    parser.add_argument("--distinct", type=int, help="How many articles to read, if not all.")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        results, distinct = Path(folder, "results.jsonl"), arguments.distinct or arguments.count
        reading, words = pool.submit(read, arguments.corpus, distinct, arguments.model, results).result()
        print(f"Reading {distinct:,} articles, {words:,} words: {reading:.1f} s")
        reading *= arguments.count / distinct
        seconds = []
        for count in (max(2, arguments.count // 10), arguments.count):
            own, peak, rows, shared = pool.submit(merged, results, count).result()
            print(f"Merging {count:,}: {own:.2f} s, {peak:.0f} MB, {rows:,} rows, {shared:,} shared")
            seconds.append(own)
    print(
        f"Merging over reading: {seconds[1] / reading:.3f}. Ten times as many: {seconds[1] / seconds[0]:.1f}"
    )


if __name__ == "__main__":
    main()
