"""Sentence boundaries, with exact offsets."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from whenabouts.text.blocks import Block, find_blocks
from whenabouts.text.spans import Span
from whenabouts.text.tidy import Tidy

# The splitter keeps a quotation whole, so one stray quote mark would swallow many sentences.
_HIDDEN = re.compile(r"""["`]|(?<!\w)'|'(?!\w)""")
_CLOSERS = "\"')]"
_LIST_NUMBER = re.compile(r"[ .)]*+\d++[ .)]*+")


def split_sentences(text: str) -> list[Span]:
    """The sentences of `text`. Headlines, list items and log entries stand alone; a wrapped line runs on."""
    tidy = Tidy(text)
    return list(sentences_of(tidy, find_blocks(tidy)))


def sentences_of(tidy: Tidy, blocks: Iterable[Block]) -> Iterator[Span]:
    """The sentences of each block, as spans of the original."""
    for block in blocks:
        for span in _split_block(tidy.text, *tidy.inward(*block.span)):
            yield tidy.outward(*span)


def _split_block(text: str, start: int, end: int) -> Iterator[Span]:
    cuts = [start]
    for sentence in get_sentence_boundaries("en", _HIDDEN.sub(" ", text[start:end]))[:-1]:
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
