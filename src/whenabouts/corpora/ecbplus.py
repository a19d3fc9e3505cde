"""ECB+ (Cybulska and Vossen 2014), which says which mentions are one event: within a document, and across."""

import csv
import zipfile
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from itertools import pairwise
from pathlib import Path
from typing import TypeVar
from xml.etree import ElementTree

from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.corpora.clusters import clusters
from whenabouts.corpora.detokenize import detokenize
from whenabouts.corpora.document_sets import Report
from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.text.spans import Span

_Read = TypeVar("_Read")

_DEV = {2, 5, 12, 18, 21, 23, 34, 35}
_FIRST_TEST = 36
_SPELLINGS = {"``": '"', "''": '"', "“": '"', "”": '"', "`": "‘", "--": "—"}


def split_of(topic: int) -> str:
    return "test" if topic >= _FIRST_TEST else "dev" if topic in _DEV else "train"


def read(data: Path, split: str) -> list[Labelled]:
    """Only the listed sentences were labelled in full. They alone have rows, and the last ends the text."""
    documents = _each(data, split, lambda name, root, listed: _document(name, root, listed, split))
    return [document for document in documents if document.rows]


def read_topics(data: Path, split: str) -> dict[str, list[Report]]:
    """The reports of each topic, which tell two similar stories. A report's text is its listed sentences."""
    topics = defaultdict(list)
    for report in _each(data, split, _report):
        if report.mentions:
            topics[report.name.partition("_")[0]].append(report)
    return dict(topics)


def _each(data: Path, split: str, make: Callable[[str, ElementTree.Element, set[int]], _Read]) -> list[_Read]:
    """What `make` gives for each document's name, XML and listed sentences."""
    sentences = require(data, "ecbplus/ECBplus_coreference_sentences.csv")
    listed = defaultdict(set)
    try:
        for topic, name, sentence in list(filter(None, csv.reader(read_lines(sentences))))[1:]:
            if split_of(int(topic)) == split:
                listed[f"{topic}/{topic}_{name}.xml"].add(int(sentence))
        with zipfile.ZipFile(require(data, "ecbplus/ecbplus.zip")) as archive:
            return [
                make(Path(name).stem, ElementTree.fromstring(archive.read(name)), listed[name])
                for name in sorted(listed)
            ]
    except (ValueError, LookupError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise DataError(f"{sentences.parent} does not hold ECB+ whole: {error!r}.") from error


def _sentences(name: str, root: ElementTree.Element, listed: set[int]) -> dict[int, dict[str, str]]:
    """Each sentence's words, by their ids."""
    # The newer half of the documents open with their address.
    first = min(*listed, int(name.endswith("ecbplus")))
    sentences: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for token in root.iter("token"):
        if (number := int(token.attrib["sentence"])) >= first and (word := (token.text or "").strip()):
            sentences[number][token.attrib["t_id"]] = _SPELLINGS.get(word, word)
    return sentences


def _text(
    root: ElementTree.Element, sentences: Mapping[int, Mapping[str, str]], listed: Container[int]
) -> tuple[str, dict[str, Span]]:
    """The sentences as one text, and the span of each event mention in the listed ones."""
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
    return text, spans


def _report(name: str, root: ElementTree.Element, listed: set[int]) -> Report:
    sentences = _sentences(name, root, listed)
    text, spans = _text(root, {at: words for at, words in sentences.items() if at in listed}, listed)
    rest, _ = _text(root, {at: words for at, words in sentences.items() if at not in listed}, ())
    instances = {each.attrib["m_id"]: each.get("instance_id") for each in root.iterfind("Markables/*")}
    events = {mention: f"{name}/{mention}" for mention in spans}
    for relation in root.iterfind("Relations/*"):
        for target in relation.iter("target") if relation.tag.endswith("_DOC_COREF") else ():
            event = instances.get(own := target.attrib["m_id"]) or f"{name}/{own}"
            events |= {source.attrib["m_id"]: event for source in relation.iter("source")}
    return Report(
        name=name,
        text=text.rstrip(),
        mentions={span: events[mention] for mention, span in spans.items()},
        story=name.partition("_")[0] + name.lstrip("0123456789_"),
        rest=rest,
    )


def _document(name: str, root: ElementTree.Element, listed: set[int], split: str) -> Labelled:
    sentences = {at: words for at, words in _sentences(name, root, listed).items() if at <= max(listed)}
    text, spans = _text(root, sentences, listed)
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
