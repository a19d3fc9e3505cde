"""Weak order labels for everyday text, read off the grammar of ROCStories sentences.

News says little about paying bills or falling over, and seldom puts "before" first. These labels come
from spaCy's parse and three regularities of English narrative, not from people:

- "before" and "after" order the clauses that they join;
- a past perfect starts before the simple past that it is told with;
- two simple pasts of action, joined by "and" or in neighbouring sentences, are told in order.
"""

import json
import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from whenabouts.corpora.annotated import Annotated, in_text_order
from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_lines
from whenabouts.text.english import load_parser
from whenabouts.text.spans import Span

# Each kind of sentence, and how many to parse. A cause that follows its effect is rare, so it is sought out.
_KINDS = {
    r"^Before ": 250,
    r"^After ": 200,
    r" before (I|he|she|they|we|it|the|\w+ing) ": 250,
    r" after (I|he|she|they|we|it|the|\w+ing) ": 300,
    r" because \w+ had \w+(ed|en|t) ": 200,
    r"^\w+ .* had \w+(ed|en) ": 400,
}
_NEIGHBOURS = 800
_LONGEST = 100
# A row that opens with a pronoun goes on with the story of the row above it.
_GOES_ON = re.compile(r"(He|She|They|Then) ")
_STATES = frozenset(
    ["be", "have", "love", "like", "hate", "want", "need", "know", "think", "feel", "live", "work", "enjoy",
     "hope", "seem", "look", "own", "wear", "believe", "use", "do"]
)  # fmt: skip


def read_training(data: Path) -> list[Annotated]:
    rows = [json.loads(line)["text"] for line in read_lines(require(data, "corpus/stories.jsonl.gz"))]
    rows = [row for row in rows if len(row) <= _LONGEST]
    draw = random.Random(0)
    pools = [([row for row in rows if re.search(kind, row)], count) for kind, count in _KINDS.items()]
    pools.append(([f"{a} {b}" for a, b in pairwise(rows) if _GOES_ON.match(b)], _NEIGHBOURS))
    texts = sorted({text for pool, count in pools for text in draw.sample(pool, min(count, len(pool)))})
    labelled = (label_story(parse) for parse in load_parser().pipe(texts))
    return [annotated for annotated in labelled if annotated.directions]


def label_story(parse: Any) -> Annotated:
    """The labels that follow from a spaCy parse."""
    directions = in_text_order((_span(first), _span(second), "before") for first, second in _sequences(parse))
    return Annotated(document=f"story: {parse.text}", text=parse.text, directions=directions)


def _sequences(parse: Any) -> Iterator[tuple[Any, Any]]:
    """Pairs of verbs, the earlier first."""
    for word in parse:
        if word.lower_ in ("before", "after") and (clauses := _joined_by(word)):
            yield clauses if word.lower_ == "before" else clauses[::-1]
        elif word.dep_ in ("advcl", "ccomp", "relcl", "conj") and word.pos_ == "VERB":
            main = word.head if word.dep_ != "relcl" else word.sent.root
            if not any(child.lower_ in ("before", "after", "until", "if") for child in word.children):
                yield from _by_tense(main, word, in_order=word.dep_ == "conj")
    for first, second in pairwise(parse.sents):
        yield from _by_tense(first.root, second.root, in_order=True)


def _joined_by(connective: Any) -> tuple[Any, Any] | None:
    """The main verb and the subordinate one."""
    if connective.dep_ == "mark":
        clause, main = connective.head, connective.head.head
    else:
        clause = next((child for child in connective.children if child.dep_ == "pcomp"), None)
        main = connective.head
    if clause is None or not {clause.pos_, main.pos_} <= {"VERB", "AUX"}:
        return None
    return None if any(child.dep_ == "neg" for child in main.children) else (main, clause)


def _by_tense(first: Any, second: Any, in_order: bool) -> Iterator[tuple[Any, Any]]:
    if _is_past_perfect(second) and first.tag_ == "VBD":
        yield second, first
    elif _is_action(second) and (
        second.dep_ == "ROOT" if _is_past_perfect(first) else in_order and _is_action(first)
    ):
        yield first, second


def _is_past_perfect(verb: Any) -> bool:
    return verb.tag_ == "VBN" and any(
        child.lower_ == "had" and child.dep_ == "aux" for child in verb.children
    )


def _is_action(verb: Any) -> bool:
    return verb.tag_ == "VBD" and verb.lemma_ not in _STATES


def _span(word: Any) -> Span:
    return word.idx, word.idx + len(word)
