"""ECB+ (Cybulska and Vossen 2014), as chronologies that say which mentions in a document are one event."""

import csv
import zipfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.corpora.clusters import clusters
from whenabouts.corpora.detokenize import detokenize
from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.text.spans import Span

_DEV = {2, 5, 12, 18, 21, 23, 34, 35}
_FIRST_TEST = 36
_SPELLINGS = {"``": '"', "''": '"', "“": '"', "”": '"', "`": "‘", "--": "—"}


def split_of(topic: int) -> str:
    return "test" if topic >= _FIRST_TEST else "dev" if topic in _DEV else "train"


def read(data: Path, split: str) -> list[Labelled]:
    """Only the listed sentences were labelled in full. They alone have rows, and the last ends the text."""
    sentences = require(data, "ecbplus/ECBplus_coreference_sentences.csv")
    listed = defaultdict(set)
    try:
        for topic, name, sentence in list(filter(None, csv.reader(read_lines(sentences))))[1:]:
            if split_of(int(topic)) == split:
                listed[f"{topic}/{topic}_{name}.xml"].add(int(sentence))
        with zipfile.ZipFile(require(data, "ecbplus/ecbplus.zip")) as archive:
            documents = [
                _document(Path(name).stem, ElementTree.fromstring(archive.read(name)), listed[name], split)
                for name in sorted(listed)
            ]
    except (ValueError, LookupError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise DataError(f"{sentences.parent} does not hold ECB+ whole: {error!r}.") from error
    return [document for document in documents if document.rows]


def _document(name: str, root: ElementTree.Element, listed: set[int], split: str) -> Labelled:
    # The newer half of the documents open with their address.
    first = min(*listed, int(name.endswith("ecbplus")))
    sentences: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for token in root.iter("token"):
        if first <= (number := int(token.attrib["sentence"])) <= max(listed) and (
            word := (token.text or "").strip()
        ):
            sentences[number][token.attrib["t_id"]] = _SPELLINGS.get(word, word)
    text = ""
    places: dict[str, Span] = {}
    for number, words in sentences.items():
        sentence, found = detokenize(list(words.values()))
        if number in listed:
            places |= {key: (len(text) + a, len(text) + b) for key, (a, b) in zip(words, found, strict=True)}
        # Paragraphs are not marked, and a headline has no full stop.
        text += sentence + (" " if sentence.rstrip("\"'’").endswith((".", "?", "!")) else "\n\n")
    spans = {}
    for markable in root.iterfind("Markables/*"):
        anchors = [places[key] for anchor in markable if (key := anchor.attrib["t_id"]) in places]
        if anchors and markable.tag.startswith(("ACTION_", "NEG_ACTION_")):
            spans[markable.attrib["m_id"]] = min(anchors)[0], max(anchors)[1]
    links = (
        pair
        for relation in root.iterfind("Relations/*")
        if relation.tag.endswith("_DOC_COREF")
        for pair in pairwise(
            source.attrib["m_id"] for source in relation.iter("source") if source.attrib["m_id"] in spans
        )
    )
    rows = [
        GoldRow(mentions=tuple(map(spans.__getitem__, group)), date_known=False)
        for group in clusters(spans, links)
    ]
    return Labelled.model_validate(
        {
            "id": f"ecbplus-{name}",
            "genre": "news",
            "split": split,
            "text": text.rstrip(),
            "covers": ("coreference",),
            "rows": rows,
        }
    )
