"""The project's model-labelled order of verbs in news. labels/order/GUIDELINE.md has the format."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from pathlib import Path
from typing import Any

from whenabouts.corpora import chronologies
from whenabouts.corpora.annotated import Annotated, Pair, in_text_order
from whenabouts.corpora.location import require
from whenabouts.corpora.torque_labels import checksum, rows_in
from whenabouts.errors import DataError
from whenabouts.mining.sources import read_records
from whenabouts.text.sentences import split_sentences

ORDER = chronologies.LABELS.with_name("order")
#: The passages of this corpus have MATRES's labels too. They check the labeller, and are not learnt.
CHECK = "tempeval"


def read_training(data: Path) -> list[Annotated]:
    rows = [(place, row) for place, row in rows_in(ORDER) if row["corpus"] != CHECK]
    texts = {}
    for corpus in {row["corpus"] for _, row in rows}:
        wanted = {row["document"] for _, row in rows if row["corpus"] == corpus}
        texts[corpus] = {name: text for name, text in articles(data, corpus) if name in wanted}
    return [labelled(place, row, texts[row["corpus"]]) for place, row in rows]


def articles(data: Path, corpus: str) -> Iterator[tuple[str, str]]:
    return ((str(r.id), r.text) for r in read_records(require(data, f"corpus/{corpus}.jsonl.gz")))


def labelled(place: str, row: Mapping[str, Any], texts: Mapping[str, str]) -> Annotated:
    text = texts.get(row["document"], "")[slice(*row["span"])]
    if checksum(text) != row["crc32"]:
        raise DataError(f"The corpus {row['corpus']} lacks the text that {place} labels.")
    return Annotated(document=row["document"], text=text, directions=directions(text, row["order"]))


def directions(text: str, chains: str) -> dict[Pair, str]:
    """The pairs that chains such as `4-8 9-12 < 20-24; 30-33 < 4-8` order, up to one sentence apart."""
    starts = [start for start, _ in split_sentences(text)]
    links = []
    for chain in chains.split(";"):
        groups = [
            [(int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", part)] for part in chain.split("<")
        ]
        links += [
            (first, second, "before")
            for earlier, later in combinations(groups, 2)
            for first, second in product(earlier, later)
            if abs(bisect_right(starts, first[0]) - bisect_right(starts, second[0])) <= 1
        ]
    return in_text_order(links)
