"""What merging knows of a word: its stem, its rarity, its synonyms and its static vector.

The vectors are the input table of the small model's encoder, which needs no forward pass. Nothing here
depends on the documents at hand, so a pair of rows scores the same in any collection.
"""

import math
from collections import defaultdict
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


class Word(NamedTuple):
    #: Hashes of the stem and of its first letters.
    stem: int
    root: int
    #: From near 0 for "the" to 1 for a word that the vocabulary lacks.
    rarity: float
    #: The groups of `synonyms.txt` that hold it. Those of events that recur have negative numbers.
    groups: tuple[int, ...]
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
    return Word(term(own), term(root(word)), rarity, _groups().get(own, ()), vector / np.linalg.norm(vector))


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
            groups[stem(word)].add(-number if line.startswith("*") else number)
    return {word: tuple(sorted(numbers)) for word, numbers in groups.items()}
