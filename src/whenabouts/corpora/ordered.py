"""The project's model-labelled order of verbs in news. labels/order/GUIDELINE.md has the format."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from pathlib import Path

from pydantic import BaseModel, ValidationError

from whenabouts.corpora import chronologies
from whenabouts.corpora.annotated import Annotated, Pair, in_text_order
from whenabouts.corpora.standoff import articles, checksum, rows_in
from whenabouts.errors import DataError, describe
from whenabouts.text.sentences import split_sentences
from whenabouts.text.spans import Span

ORDER = chronologies.LABELS.with_name("order")
#: The passages of this corpus have MATRES's labels too. They check the labeller, and are not learnt.
CHECK = "tempeval"
_SPAN = re.compile(r"(\d+)-(\d+)")


class Row(BaseModel):
    corpus: str
    document: str
    span: Span
    crc32: str
    order: str


def read_training(data: Path) -> list[Annotated]:
    rows = [(place, row) for place, row in read_rows() if row.corpus != CHECK]
    wanted = {row.document for _, row in rows}
    texts = {
        corpus: {name: text for name, text in articles(data, corpus) if name in wanted}
        for corpus in {row.corpus for _, row in rows}
    }
    return [labelled(place, row, texts[row.corpus]) for place, row in rows]


def read_rows() -> Iterator[tuple[str, Row]]:
    for place, record in rows_in(ORDER):
        try:
            yield place, Row.model_validate(record)
        except ValidationError as error:
            raise DataError(f"{place} is not a passage with its order: {describe(error.errors())}") from error


def labelled(place: str, row: Row, texts: Mapping[str, str]) -> Annotated:
    text = texts.get(row.document, "")[slice(*row.span)]
    if checksum(text) != row.crc32:
        raise DataError(f"The corpus {row.corpus} lacks the text that {place} labels.")
    return Annotated(document=row.document, text=text, directions=directions(text, row.order))


def directions(text: str, chains: str) -> dict[Pair, str]:
    """The pairs that chains such as `4-8 9-12 < 20-24; 30-33 < 4-8` order, up to one sentence apart."""
    later: defaultdict[Span, set[Span]] = defaultdict(set)
    for chain in chains.split(";"):
        groups = [[(int(a), int(b)) for a, b in _SPAN.findall(part)] for part in chain.split("<")]
        for verbs, following in combinations(groups, 2):
            for verb in verbs:
                later[verb].update(following)
    # Warshall's closure, for the chains share verbs.
    for middle, verb in product(later, repeat=2):
        if middle in later[verb]:
            later[verb] |= later[middle]
    starts = [start for start, _ in split_sentences(text)]
    return in_text_order(
        (first, second, "before")
        for first, following in later.items()
        for second in sorted(following)
        if abs(bisect_right(starts, first[0]) - bisect_right(starts, second[0])) <= 1
    )
