"""A key that the forms of a word share, so that "the explosion" finds "exploded"."""

from functools import cache, lru_cache
from importlib.resources import files

# Derived nouns change a stem's ending: "explos" and "explod".
_LETTERS = 5


@cache
def _irregular() -> dict[str, str]:
    lines = files(__package__).joinpath("irregular.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {form: base for base, *forms in rows for form in forms}


@lru_cache(maxsize=16_384)
def root(word: str) -> str:
    import snowballstemmer  # It loads every language, which a text without questions should not wait for.

    word = word.lower()
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(_irregular().get(word, word)))[:_LETTERS]
