"""TORQUE's dev and test splits as its scorer and its leaderboard see them: over NLTK's tokens."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_text
from whenabouts.errors import DataError, MissingExtraError
from whenabouts.text.sentences import split_sentences
from whenabouts.text.spans import Span

_log = logging.getLogger(__name__)
_TEST_TOKENS = "torque/individual_test_end2end_final_unlabeled.json"


@dataclass(frozen=True)
class Item:
    name: str
    question: str
    #: Each person's answer, as indices of tokens.
    answers: tuple[frozenset[int], ...] = ()
    #: The contrast group, if the question has company in it.
    group: str | None = None


@dataclass(frozen=True)
class Sheet:
    """A passage with its tokens and its questions."""

    text: str
    tokens: Sequence[Span]
    items: Sequence[Item]
    #: Tokens that count neither for an answer nor against it, for each item that has any.
    unsure: Sequence[frozenset[int]] = ()


def read_dev(data: Path) -> list[Sheet]:
    passages, rows = _load(data, "torque/dev.json"), _load(data, "torque/individual_dev_end2end_final.json")
    items, tokens = defaultdict(list), {}
    with _in_shape(data):
        for name, row in rows.items():
            passage = name.rpartition("_")[0]
            answers = (
                frozenset(index for index, label in enumerate(answer["labels"]) if label)
                for answer in row["individual_answers"]
            )
            group = row["question_cluster"] if row["cluster_size"] > 1 else None
            items[passage].append(Item(name, row["question"], tuple(answers), group))
            tokens[passage] = row["context"]
        texts = {name: passages[name]["passage"] for name in items}
        return [Sheet(text, align(text, tokens[name]), items[name]) for name, text in texts.items()]


def read_test(data: Path) -> list[Sheet]:
    """The unlabelled questions, under the leaderboard's names for them."""
    passages, numbers = _load(data, "torque/test.json"), _load(data, "torque/qid_map.json")
    official = _load(data, _TEST_TOKENS) if (data / _TEST_TOKENS).exists() else None
    sheets = []
    with _in_shape(data):
        for name, row in passages.items():
            text = row["passage"]
            items = [Item(f"{name}_{numbers[name][asked]}", asked) for asked in row["question_answer_pairs"]]
            tokens = official[items[0].name]["context"] if official else treebank_tokens(text)
            sheets.append(Sheet(text, align(text, tokens), items))
    return sheets


def treebank_tokens(text: str) -> list[str]:
    """What `nltk.word_tokenize` gave when the official files were made."""
    words, sentences = _tokenizers()
    return [token for sentence in sentences(text) for token in words(sentence)]


@cache
def _tokenizers() -> tuple[Callable[[str], list[str]], Callable[[str], list[str]]]:
    try:
        from nltk.tokenize import NLTKWordTokenizer, PunktTokenizer
    except ImportError as error:
        raise MissingExtraError("Cutting TORQUE's test split into tokens", "train") from error
    words = NLTKWordTokenizer()
    # Later releases also cut after any opening apostrophe, after two at the start, and at a dash.
    for group, uncut in (("STARTING_QUOTES", "'ab"), ("ENDING_QUOTES", "''ab"), ("PUNCTUATION", "a—b")):
        setattr(words, group, [rule for rule in getattr(words, group) if not rule[0].search(uncut)])
    words.STARTING_QUOTES.append((re.compile(r"'(?=[^\Wdmnst]\b)", re.IGNORECASE), "' "))
    words.ENDING_QUOTES.insert(0, (re.compile(r"(?<=\S)''"), " '' "))
    try:
        punkt = PunktTokenizer()
    except LookupError:
        _log.warning(
            "NLTK's sentence model is missing, so a few passages' tokens will differ from the leaderboard's. "
            "Run `python -m nltk.downloader punkt_tab`, and then this again."
        )
        return words.tokenize, _own_sentences
    return words.tokenize, lambda text: punkt.tokenize(_without_quotes(text))


def _own_sentences(text: str) -> list[str]:
    # A hidden quotation mark hides the full stop before it too, unless the sentence is cut there.
    hidden = _without_quotes(text)
    return [
        part for start, end in split_sentences(text) for part in re.split(r"(?<=\.)(?=@)", hidden[start:end])
    ]


def align(text: str, tokens: Sequence[str]) -> list[Span]:
    """Where each token stands. One that the tokenizer rewrote gets an empty span."""
    hidden, spans, done = _without_quotes(text), [], 0
    for token in tokens:
        start = hidden.find(token, done)
        is_next = start >= 0 and not any(map(str.isalnum, hidden[done:start]))
        spans.append((start, start + len(token)) if is_next else (done, done))
        done = spans[-1][1]
    return spans


def _without_quotes(text: str) -> str:
    """The official scripts hide double quotes from NLTK in this way."""
    return text.replace('"', "@")


def _load(data: Path, name: str) -> dict[str, Any]:
    path = require(data, name)
    with _in_shape(data):
        return dict(json.loads(read_text(path)))


@contextmanager
def _in_shape(data: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise DataError(f"A file in {data / 'torque'} is not in TORQUE's shape: {error!r}.") from error
