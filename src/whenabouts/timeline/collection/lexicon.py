"""What merging knows of a word: its stem, its rarity, its synonyms and its static vector.

The vectors are the input table of the small model's encoder, which needs no forward pass. Nothing here
depends on the documents at hand, so a pair of rows scores the same in any collection.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import xxhash
from safetensors import safe_open
from tokenizers import Tokenizer

from whenabouts.encoder.folder import ENCODER, SHIPPED
from whenabouts.encoder.pretrained import CODES, STEPS, TOKENIZER, WEIGHTS
from whenabouts.text.roots import root, stem

_TABLE = "embeddings.word_embeddings.weight"
# The vocabulary lists whole words by their frequency, from "the" on. By Zipf's law, rank stands in for IDF.
_FIRST_WORD, _COMMON, _LEAST = 1996, 40, 0.04
# These may stand inside a phrase: "turned himself in", "took his own life".
_PRONOUNS = frozenset(
    {"him", "her", "it", "them", "himself", "herself", "themselves", "his", "their", "its", "own", "the", "a"}
)
_PHRASE_RARITY, _PHRASE_WORDS = 0.7, 4


class Word(NamedTuple):
    #: Hashes of the stem and of its first letters.
    stem: int
    root: int
    #: From near 0 for "the" to 1 for a word that the vocabulary lacks.
    rarity: float
    #: The groups of `synonyms.txt` that hold it. Those of events that recur have negative numbers.
    groups: tuple[int, ...]
    #: Its length is the rarity.
    vector: np.ndarray


def term(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode()) >> 1


@lru_cache(maxsize=60_000)
def look_up(word: str) -> Word:
    """`word` is in lower case."""
    tokenizer, codes, steps, centre = _table()
    pieces = tokenizer.encode(word, add_special_tokens=False).ids or [0]
    vector = (codes[pieces] * steps[pieces]).mean(axis=0) - centre
    rank = pieces[0] - _FIRST_WORD + 1
    rarity = (
        math.log(rank / _COMMON) / math.log(len(codes) / _COMMON) if len(pieces) == 1 and rank > 0 else 1.0
    )
    rarity = 0.5 if word.isdigit() and len(word) < 3 else _LEAST if len(word) == 1 else max(rarity, _LEAST)
    own = stem(word)
    vector *= rarity / np.linalg.norm(vector)
    return Word(term(own), term(root(word)), rarity, _groups().get(own, ()), vector)


def look_up_all(texts: Sequence[str]) -> list[Word]:
    """A text's words, in lower case. One that opens a phrase of `synonyms.txt` stands for that phrase."""
    words, phrases = list(map(look_up, texts)), _phrases()
    for at, word in enumerate(words):
        if word.stem in phrases:
            rest = [each for each in texts[at + 1 : at + _PHRASE_WORDS] if each not in _PRONOUNS]
            for size in (2, 1):
                if key := phrases[word.stem].get("_".join(rest[:size])):
                    words[at] = Word(term(key), term(key), _PHRASE_RARITY, _groups()[key], word.vector)
                    break
    return words


@cache
def _phrases() -> dict[int, dict[str, str]]:
    """By the stem of a phrase's first word and by its other words, its key among the groups."""
    phrases: dict[int, dict[str, str]] = defaultdict(dict)
    for key in _groups():
        first, _, rest = key.partition("_")
        if rest:
            phrases[term(first)][rest] = key
    return dict(phrases)


@cache
def _table() -> tuple[Tokenizer, np.ndarray, np.ndarray, np.ndarray]:
    folder = SHIPPED / "small" / ENCODER
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    with safe_open(folder / WEIGHTS, "np") as weights:
        codes, steps = weights.get_tensor(_TABLE + CODES), weights.get_tensor(_TABLE + STEPS)
    sample = slice(_FIRST_WORD, None, 8)
    return tokenizer, codes, steps, (codes[sample] * steps[sample]).mean(axis=0)


@cache
def _groups() -> dict[str, tuple[int, ...]]:
    lines = files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines()
    groups = defaultdict(set)
    for number, line in enumerate(lines):
        for word in () if line.startswith("#") else line.lstrip("*").split():
            first, joint, rest = word.partition("_")
            groups[stem(first) + joint + rest].add(-number if line.startswith("*") else number)
    return {word: tuple(sorted(numbers)) for word, numbers in groups.items()}
