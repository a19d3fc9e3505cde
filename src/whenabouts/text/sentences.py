"""Sentence boundaries, with exact offsets."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from whenabouts.text.spans import Span
from whenabouts.text.tidy import Tidy

# A tidy text has no wraps, so no sentence crosses the end of a line.
_LINE = re.compile(r"\S.*")
# The splitter keeps a quotation whole, so one stray quote mark would swallow many sentences.
_HIDDEN = re.compile(r"""["`]|(?<!\w)'|'(?!\w)""")
# It also takes "May." for an abbreviation, as "Aug." is. A word of the same length stands in for it.
_MAY = re.compile(r"(?<=\bM)ay(?=\.\s++\D)")
_CLOSERS = "\"')]"
_LIST_NUMBER = re.compile(r"[ .)]*+\d++[ .)]*+")


def split_sentences(text: str) -> list[Span]:
    """The sentences of `text`. Headlines, list items and log entries stand alone; a wrapped line runs on."""
    return list(sentences_of(Tidy(text)))


def sentences_of(tidy: Tidy) -> Iterator[Span]:
    """The sentences, as spans of the original."""
    for line in _LINE.finditer(tidy.text):
        for span in _split_line(tidy.text, *line.span()):
            yield tidy.outward(*span)


def _split_line(text: str, start: int, end: int) -> Iterator[Span]:
    cuts = [start]
    for sentence in get_sentence_boundaries("en", _MAY.sub("ap", _HIDDEN.sub(" ", text[start:end])))[:-1]:
        cut = start + sentence["start_index"] + len(sentence["text"].rstrip())
        while cut < end and text[cut] in _CLOSERS:
            cut += 1
        runs_on = text[cut : min(end, cut + 40)].lstrip()[:1].islower()
        is_list_number = _LIST_NUMBER.fullmatch(text, cuts[-1], cut)
        if cuts[-1] < cut < end and text[cut].isspace() and not runs_on and not is_list_number:
            cuts.append(cut)
    for left, right in pairwise([*cuts, end]):
        piece = text[left:right]
        if piece.strip():
            yield left + len(piece) - len(piece.lstrip()), left + len(piece.rstrip())
