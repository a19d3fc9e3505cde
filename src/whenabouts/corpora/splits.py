"""Which texts training may see: the held-out split, and the overlaps between corpora that would leak."""

import hashlib
import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from whenabouts.corpora import tempeval, torque
from whenabouts.corpora.annotated import Annotated, Pair
from whenabouts.errors import DataError
from whenabouts.text.sentences import split_sentences
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps

HELD_OUT = 0.1
# A shorter sentence, such as a dateline, may stand in a document more than once.
_DISTINCTIVE = 15
# Texts that share this many words in a row are taken for copies, as in GPT-3's check (Brown et al. 2020).
_NGRAM = 13
_log = logging.getLogger(__name__)


def _draw(document: str) -> float:
    """From 0 to 1, by the name alone, so a document falls the same way in every corpus and run."""
    return zlib.crc32(f"held {document}".encode()) / 2**32


def is_held_out(document: str, share: float = HELD_OUT) -> bool:
    return _draw(document) < share


def fold_of(document: str, folds: int) -> int:
    """For cross-validation, from 0."""
    return int(_draw(document) * folds)


def is_sampled(document: str, share: float) -> bool:
    """Another such draw. A CRC is linear, so a second one would follow the first, however it were salted."""
    return int.from_bytes(hashlib.sha256(document.encode()).digest()[:4], "big") < share * 2**32


def without_test_text(documents: Iterable[Annotated], data: Path) -> list[Annotated]:
    """Drop the MATRES test documents, and every label that touches a passage of TORQUE's dev split."""
    platinum = tempeval.platinum_names(data)
    passages = defaultdict(list)
    for passage in torque.read_dev(data):
        passages[passage.document].append(passage.text)
    return [
        without_passages(document, passages[document.document])
        for document in documents
        if document.document not in platinum
    ]


class HeldBackText:
    """The wording of the test documents. Raw text has no names, so it is checked against this."""

    def __init__(self, data: Path) -> None:
        self._ngrams: set[tuple[str, ...]] = set()
        for name, read in (("MATRES's test", tempeval.read_platinum), ("TORQUE's dev", torque.read_dev)):
            try:
                texts = [document.text for document in read(data)]
            except DataError as error:
                _log.warning(f"Raw text is not checked against {name} documents: {error}")
                continue
            for text in texts:
                # A mined tuple is one sentence, which may be shorter than an n-gram.
                for part in (text, *(text[start:end] for start, end in split_sentences(text))):
                    self._ngrams.update(_ngrams(part))

    def is_in(self, text: str) -> bool:
        """Whether `text` repeats a stretch of a test document, or is one of its sentences."""
        return bool(self._ngrams) and not self._ngrams.isdisjoint(_ngrams(text))


def _ngrams(text: str) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    if sum(map(len, words)) >= _DISTINCTIVE:
        yield from (tuple(words[at : at + _NGRAM]) for at in range(max(1, len(words) - _NGRAM + 1)))


def without_passages(document: Annotated, passages: list[str]) -> Annotated:
    if not passages:
        return document
    # The corpora differ in spacing and quote marks, so only letters and digits are compared.
    places = [index for index, character in enumerate(document.text) if character.isalnum()]
    squeezed = _squeeze(document.text)
    hidden: list[Span] = []
    for passage in passages:
        for part in (passage, *(passage[start:end] for start, end in split_sentences(passage))):
            wanted = _squeeze(part)
            if len(wanted) >= _DISTINCTIVE and (at := squeezed.find(wanted)) >= 0:
                hidden.append((places[at], places[at + len(wanted) - 1] + 1))

    def is_seen(pair: Pair) -> bool:
        return not any(overlaps(span, hidden) for span in pair)

    def seen(labels: Mapping[Pair, str]) -> dict[Pair, str]:
        return {pair: label for pair, label in labels.items() if is_seen(pair)}

    return replace(
        document,
        unsure=(*document.unsure, *hidden),
        statuses={span: labels for span, labels in document.statuses.items() if not overlaps(span, hidden)},
        relations=seen(document.relations),
        directions=seen(document.directions),
        containments=seen(document.containments),
        time_links=frozenset(filter(is_seen, document.time_links)),
    )


def _squeeze(text: str) -> str:
    return "".join(filter(str.isalnum, text))
