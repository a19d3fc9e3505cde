"""One form for all the ways in which a text can be saved, with the way back to its offsets.

Whatever reads a text by rule reads this form, so no rule needs to know of wraps, CRLF or curly quotes.
"""

import re
from array import array
from bisect import bisect_left, bisect_right

from whenabouts.text.layout import INVISIBLE, PARAGRAPH, WRAP
from whenabouts.text.spans import Span
from whenabouts.text.structure import find_structure
from whenabouts.text.words import HYPHEN_WRAP, RESPELT, respelt

_IRREGULAR = re.compile(rf"(?P<gap>(?! [^\s{INVISIBLE}])[\s{INVISIBLE}]+|\A )|{RESPELT}")
_HYPHEN_WRAP = re.compile(HYPHEN_WRAP)
# A gap wider than any page ends a paragraph, which also bounds the white space within a sentence.
_WIDEST_GAP = 300


class Tidy:
    """`text` has single spaces, straight quotes and no wraps and nothing that `structure` masks."""

    def __init__(self, original: str) -> None:
        self.structure = find_structure(original)
        original, breaks = self.structure.masked, self.structure.breaks
        # The starts and the ends of the stretches that were replaced, on either side.
        self._old, self._new = (array("q"), array("q")), (array("q"), array("q"))
        pieces, done, length = [], 0, 0
        for match in _IRREGULAR.finditer(original):
            start, end = match.span()
            if not match["gap"]:
                replacement = respelt(match[0])
            elif start == 0 or end == len(original) or not match[0].strip(INVISIBLE):
                replacement = ""
            elif end - start > _WIDEST_GAP and sum(map(str.isspace, match[0])) > _WIDEST_GAP:
                replacement = PARAGRAPH
            else:
                replacement = breaks.get(end, " ")
                if replacement == WRAP and _HYPHEN_WRAP.match(original, start):
                    replacement = ""
            pieces += [original[done:start], replacement]
            length += start - done
            edges = start, end, length, length + len(replacement)
            for side, edge in zip((*self._old, *self._new), edges, strict=True):
                side.append(edge)
            done, length = end, length + len(replacement)
        self.text = "".join(pieces) + original[done:]

    def inward(self, start: int, end: int) -> Span:
        """The span of `text` for a span of the original."""
        return _moved(start, end, self._old, self._new)

    def outward(self, start: int, end: int) -> Span:
        """The span of the original for a span of `text`."""
        return _moved(start, end, self._new, self._old)


_Edges = tuple["array[int]", "array[int]"]


def _moved(start: int, end: int, source: _Edges, target: _Edges) -> Span:
    """A span that cuts into a replaced stretch takes in all of it."""
    (starts, ends), (target_starts, target_ends) = source, target
    passed = bisect_right(ends, start)
    if passed < len(starts) and starts[passed] <= start:
        start = target_starts[passed]
    elif passed:
        start += target_ends[passed - 1] - ends[passed - 1]
    if begun := bisect_left(starts, end):
        end = target_ends[begun - 1] + max(0, end - ends[begun - 1])
    return start, max(start, end)
