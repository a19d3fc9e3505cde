"""Content words, and three ways in which two can be alike: vector, stem and thesaurus."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from whenabouts.encoder.folder import ENCODER, SHIPPED
from whenabouts.text.roots import root, stem
from whenabouts.text.spans import Span

WIDTH = 384

_WORD = re.compile(r"\d+(?:[.,:]\d+)*[^\W_]*|[^\W_]+(?:['’]t\b)?")
_FUNCTION = frozenset(
    "a an the this that these those it its he him his she her they them their we us our you your i me my s "  # noqa: SIM905
    "is are was were am be been being do does did has have had having will would shall should can could "
    "might must of to in on at by for from with about as into onto and or but so if than then there which "
    "who whom whose what when where while also up down off out over away ever such like mr mrs ms dr".split()
)
_PARTICLES = frozenset(["up", "down", "off", "out", "away", "back", "over"])
# The fewest letters of a stem that is looked for inside another.
_INSIDE = 5
_TABLE = "embeddings.word_embeddings.weight.codes"


class Term(NamedTuple):
    word: str
    #: Its stem, or the thesaurus's phrase that it opens: "step down".
    sense: str


@cache
def _groups(name: str) -> list[list[str]]:
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line.split(", ") for line in lines if line and not line.startswith("#")]


def _sense(phrase: str) -> str:
    first, *rest = phrase.split()
    return " ".join([stem(first), *rest])


@cache
def thesaurus() -> dict[str, frozenset[str]]:
    """For each sense, the groups that hold it. A group is named by its first word."""
    holding = defaultdict(set)
    for group in _groups("synonyms.txt"):
        for phrase in group:
            holding[_sense(phrase)].add(group[0])
    return {sense: frozenset(groups) for sense, groups in holding.items()}


@cache
def _openers() -> frozenset[str]:
    return frozenset(sense.split()[0] for sense in thesaurus() if " " in sense)


@cache
def endings() -> dict[str, frozenset[str]]:
    """For a group of events that begin a state, the groups of those that end it."""
    return {opener: frozenset(closers) for opener, *closers in _groups("endings.txt")}


@cache
def kinds() -> dict[str, frozenset[str]]:
    """For the stem of a kind of event, the groups that it holds."""
    return {stem(kind): frozenset(groups) for kind, *groups in _groups("kinds.txt")}


def synonyms(term: Term) -> list[str]:
    """The words and phrases that share a group with a term."""
    own = groups_of(term)
    return [phrase for group in _groups("synonyms.txt") if group[0] in own for phrase in group]


def groups_of(term: Term) -> frozenset[str]:
    return thesaurus().get(term.sense, frozenset())


def find_terms(text: str, within: Span | None = None) -> list[tuple[int, Term]]:
    """The content words, each with where it starts."""
    found = list(_WORD.finditer(text, *(within or (0, len(text)))))
    words, known, terms = [word[0].lower() for word in found], thesaurus(), []
    for at, word in enumerate(words):
        own, phrase = stem(word), None
        if own in _openers():
            after = words[at + 1 : at + 5]
            phrases = [" ".join([own, *after[:size]]) for size in (2, 1) if len(after) >= size]
            phrases += [f"{own} {later}" for later in after[1:] if later in _PARTICLES]
            phrase = next((each for each in phrases if each in known), None)
        if phrase or word not in _FUNCTION or (word in ("down", "out") and at == len(words) - 1):
            terms.append((found[at].start(), Term(word, phrase or own)))
    return terms


@cache
def _table() -> tuple[Tokenizer, np.ndarray, np.ndarray]:
    """The bundled encoder's word pieces, their vectors, and the mean of those."""
    folder = SHIPPED / "small" / ENCODER
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    with safe_open(folder / "model.safetensors", "np") as weights:
        table = weights.get_tensor(_TABLE)
    return tokenizer, table, unit(table[2000::16].astype(np.float32)).mean(axis=0)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + 1e-9)


@lru_cache(maxsize=8192)
def embed(word: str) -> tuple[np.ndarray, float]:
    """A word's unit vector, and its rarity from 0 to 1: the pieces are listed by frequency."""
    tokenizer, table, mean = _table()
    pieces = tokenizer.encode(word, add_special_tokens=False).ids or [0]
    vectors = unit(table[pieces].astype(np.float32)) - mean
    rarity = 1.0 if len(pieces) > 1 else math.log(max(pieces[0] - 1990, 30)) / 11
    return unit(vectors.sum(axis=0) + vectors[0]), rarity


class Vocabulary:
    """The distinct terms of a chronology. Number 0 is a blank that is like nothing."""

    def __init__(self, terms: Sequence[Term]) -> None:
        embedded = [embed(term.word) for term in terms]
        self.vectors = np.array([np.zeros(WIDTH, np.float32), *(vector for vector, _ in embedded)])
        self.rarity = np.array([0, *(rarity for _, rarity in embedded)], np.float32)
        stems = enumerate((stem(term.word) for term in terms), 1)
        self._stems = [(number, own) for number, own in stems if len(own) >= _INSIDE]
        self._holding: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for number, term in enumerate(terms, 1):
            groups = (("group", group) for group in groups_of(term))
            for key in (("root", root(term.word)), ("stem", stem(term.word)), *groups):
                self._holding[key].append(number)

    def likeness(self, terms: Sequence[Term]) -> np.ndarray:
        """[terms, 3, vocabulary]: the cosine, a shared stem, and a shared group of synonyms."""
        alike = np.zeros((len(terms), 3, len(self.vectors)), np.float32)
        for row, term in zip(alike, terms, strict=True):
            row[0] = np.einsum("vw,w->v", self.vectors, embed(term.word)[0]).clip(0)
            if len(own := stem(term.word)) >= _INSIDE:
                # "steroids" and "corticosteroids"
                row[1, [number for number, other in self._stems if own in other or other in own]] = 0.5
            row[1, self._holding.get(("root", root(term.word)), [])] = 0.6
            row[1, self._holding.get(("stem", stem(term.word)), [])] = 1
            for group in groups_of(term):
                row[2, self._holding.get(("group", group), [])] = 1
        return alike
