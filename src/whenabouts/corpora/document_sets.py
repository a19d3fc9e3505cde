"""Sets of documents with the mentions of each event marked. labels/collections has the project's own."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from whenabouts.corpora.chronologies import LABELS
from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_lines, read_text
from whenabouts.errors import DataError
from whenabouts.text.spans import Span

WRITTEN = LABELS.with_name("collections")

_NEWS = "corpus/news.jsonl.gz"
_SET = re.compile(r"^=== (\S+) \| (train|dev|test)\n", re.MULTILINE)
_DOCUMENT = re.compile(r"^--- (\S+)(?: \| (\S+))?\n", re.MULTILINE)
_MENTION = re.compile(r"\[([^\[\]|]+)\|(\w+)\]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """One document of a set."""

    name: str
    text: str
    date: str | None = None
    #: The name of each mention's event, which is unique across sets.
    mentions: Mapping[Span, str]
    #: What it reports on. A set may mix similar stories.
    story: str
    #: The document's other sentences, which are not labelled.
    rest: str = ""

    @property
    def record(self) -> dict[str, object]:
        """An input for a chronology, with the mentions as its given events."""
        return {"id": self.name, "text": self.text, "date": self.date, "events": sorted(self.mentions)}


@dataclass(frozen=True, slots=True)
class Story:
    """Whole articles on one story, of whose pairs of mentions a sample is labelled."""

    reports: list[Report]
    #: Whether two mentions are one event. Each is an article's number and an offset, the lower first.
    pairs: Mapping[tuple[int, int, int, int], bool]


def read_stories(data: Path, split: str) -> list[Story]:
    """Any two of these stories lie months apart."""
    lines = [
        each for each in map(json.loads, read_lines(WRITTEN / "articles.jsonl")) if each["split"] == split
    ]
    wanted = {name for each in lines for name in each["articles"]}
    reports = {
        each["id"]: Report(name=each["id"], text=each["text"], date=each["date"], mentions={}, story="")
        for each in map(json.loads, read_lines(require(data, _NEWS)))
        if each["id"] in wanted
    }
    if missing := wanted - reports.keys():
        raise DataError(f"{data / _NEWS} lacks the article {min(missing)}.")
    return [
        Story(
            [reports[name] for name in each["articles"]],
            {tuple(pair): kind == "same" for kind in ("same", "different") for pair in each[kind]},
        )
        for each in lines
    ]


def read_written(split: str, folder: Path = WRITTEN) -> dict[str, list[Report]]:
    """The sets of a split, by name. A word that is not marked is an event that no other word names."""
    sets = {}
    for file in sorted(folder.glob("*.txt")):
        before, *parts = _SET.split(read_text(file).replace("\r\n", "\n"))
        if before.strip():
            raise DataError(f'{file} must start with a line like "=== name | train".')
        for name, own, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            _, *pieces = _DOCUMENT.split(body)
            if own == split:
                sets[name] = [_report(name, *pieces[at : at + 3]) for at in range(0, len(pieces), 3)]
    return sets


def _report(story: str, name: str, date: str | None, marked: str) -> Report:
    text, *pieces = _MENTION.split(marked.strip())
    mentions = {}
    for words, event, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        mentions[len(text), len(text) + len(words)] = f"{story}/{event}"
        text += words + after
    if "|" in text:
        raise DataError(f"{story}, {name}: a mention is not written as [words|event].")
    return Report(name=f"{story}/{name}", text=text, date=date, mentions=mentions, story=story)
