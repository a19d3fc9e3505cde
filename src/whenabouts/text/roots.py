"""Keys that the forms of a word share, so that "the explosion" finds "exploded"."""

from functools import cache, lru_cache
from importlib.resources import files

from Stemmer import Stemmer

# Derived nouns change a stem's ending: "explos" and "explod".
_LETTERS = 5


@cache
def _irregular() -> dict[str, str]:
    lines = files(__package__).joinpath("irregular.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {form: base for base, *forms in rows for form in forms}


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """The Snowball stem, which an irregular verb's forms share too."""
    word = word.lower()
    # A stemmer keeps state, so threads cannot share one.
    return str(Stemmer("english").stemWord(_irregular().get(word, word)))


def root(word: str) -> str:
    """A looser key than the stem, for the words of a question."""
    return stem(word)[:_LETTERS]
