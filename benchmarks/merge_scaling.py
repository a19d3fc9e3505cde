"""The processor time and the memory that merging takes, beside the time to read the articles.

    python benchmarks/merge_scaling.py CORPUS.jsonl.gz [--count 1000] [--model small] [--keep RESULTS.jsonl]

The first articles of the corpus are read once, into a file as `batch` writes it. A fresh process makes the
chronology of that file's first tenth, and another that of all of it. Their time includes opening the results.
"""

import argparse
import json
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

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
    start = time.process_time()
    with results.open("w", encoding="utf-8") as file:
        for record in records:
            print(json.dumps(analyse_record(nlp, record)), file=file)
    return time.process_time() - start, sum(len(record.text.split()) for record in records)


def merged(results: Path, count: int) -> tuple[float, float, int, int]:
    """The seconds, the peak megabytes, the rows, and how many of them have several sources."""
    look_up("word")  # The table of vectors is opened once, whatever the count.
    start = time.process_time()
    with results.open(encoding="utf-8") as file:
        docs = (
            whenabouts.Doc.from_dict(each) for each in map(json.loads, islice(file, count)) if "text" in each
        )
        chronology = merge((str(doc.id), doc) for doc in docs)
    shared = sum(len({each.source for each in row.mentions}) > 1 for row in chronology)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - start, peak, len(chronology), shared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--model", default="small")
    parser.add_argument("--keep", type=Path, help="Where to leave the results.")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        results = arguments.keep or Path(folder, "results.jsonl")
        reading, words = pool.submit(
            read, arguments.corpus, arguments.count, arguments.model, results
        ).result()
        print(f"Reading {arguments.count:,} articles, {words:,} words: {reading:.1f} s")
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
