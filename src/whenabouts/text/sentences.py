"""Sentence boundaries, with exact offsets."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from sentencex import get_sentence_boundaries

from whenabouts.doc import Span

_LINE = re.compile(r"[^\r\n\f\u2028\u2029]*(?:\r\n|[\r\n\f\u2028\u2029]|\Z)")
_ITEM = re.compile(r"(?:[-*•–#>]+\s|\d{1,2}[.)]\s|\[?\d{4}-\d\d-\d\d|\[?\d\d?:\d\d\b(?! ?[ap]\.?m\b))")
# The splitter keeps a quotation whole, so one stray quote mark would swallow many sentences.
_HIDDEN = re.compile(r"""[\s"“”`]|(?<!\w)['‘’]|['‘’](?!\w)""")
_CLOSERS = "\"”'’)]"
_NARROWEST_WRAP = 40


def split_sentences(text: str) -> list[Span]:
    """The sentences of `text`. Headlines and list items stand alone; a wrapped line runs on."""
    return [span for start, end in _blocks(text) for span in _split_block(text, start, end)]


def _blocks(text: str) -> Iterator[Span]:
    """Stretches of text that no sentence crosses."""
    for filled, group in groupby(_LINE.finditer(text), key=lambda line: bool(line[0].strip())):
        if not filled:
            continue
        lines = list(group)
        width = max(_NARROWEST_WRAP, *(len(line[0].strip()) for line in lines))
        start = lines[0].start()
        for line, following in pairwise(lines):
            if _ends_block(line[0].strip(), following[0].strip(), width):
                yield start, line.end()
                start = following.start()
        yield start, lines[-1].end()


def _ends_block(line: str, following: str, width: int) -> bool:
    ends_in_lower_case_word = line[-1].isalpha() and line.rsplit(maxsplit=1)[-1].islower()
    if _ITEM.match(following) and (_ITEM.match(line) or not ends_in_lower_case_word):
        return True
    if following[0].islower() or line.endswith(","):
        return False
    # Wrapping breaks a line only where the next word does not fit; any other break was meant.
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) < 0.85 * width


def _split_block(text: str, start: int, end: int) -> Iterator[Span]:
    cuts = [start]
    for sentence in get_sentence_boundaries("en", _HIDDEN.sub(" ", text[start:end]))[:-1]:
        cut = start + sentence["start_index"] + len(sentence["text"].rstrip())
        while cut < end and text[cut] in _CLOSERS:
            cut += 1
        runs_on = text[cut : min(end, cut + 40)].lstrip()[:1].islower()
        is_list_number = text[cuts[-1] : cut].strip(" \t.)").isdigit()
        if cuts[-1] < cut < end and text[cut].isspace() and not runs_on and not is_list_number:
            cuts.append(cut)
    for left, right in pairwise([*cuts, end]):
        piece = text[left:right]
        if piece.strip():
            yield left + len(piece) - len(piece.lstrip()), left + len(piece.rstrip())
