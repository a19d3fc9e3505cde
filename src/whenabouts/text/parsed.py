"""A text, parsed once. The pipeline makes one `Text` for a call, and hands it to every step."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from whenabouts.text.sentences import sentences_of
from whenabouts.text.spans import Span
from whenabouts.text.structure import Segment
from whenabouts.text.structure.draft import HIDDEN
from whenabouts.text.tidy import Tidy
from whenabouts.text.words import find_words

_MARKER = re.compile(r"^([ \t\u2060]{0,20}+)((?:#{1,6}|[-*+•◦▪]) {1,4})(?=\S)", re.MULTILINE)


class Text:
    """A text and its parts, each worked out when first asked for. All spans are of `original`, in order."""

    def __init__(self, original: str) -> None:
        self.original = original

    @classmethod
    def of(cls, text: "str | Text") -> "Text":
        """For a public function, which takes either."""
        return text if isinstance(text, Text) else cls(text)

    def __getitem__(self, span: Span) -> str:
        return self.original[span[0] : span[1]]

    @cached_property
    def tidy(self) -> Tidy:
        """The form that rules read, and the map between its offsets and the original's."""
        return Tidy(self.original)

    @cached_property
    def masked(self) -> str:
        """What the encoder reads: `original`, at the same offsets, with headers and the like invisible.

        So are bullets and a heading's "#", which one format of a text has and another lacks.
        """
        return _MARKER.sub(lambda match: match[1] + HIDDEN * len(match[2]), self.tidy.structure.masked)

    @property
    def blocks(self) -> tuple[Segment, ...]:
        """The paragraphs, headings, rows, messages and so on. `documents.blocks` gives them their dates."""
        return self.tidy.structure.segments

    @cached_property
    def sentences(self) -> tuple[Span, ...]:
        """No sentence crosses the edge of a block."""
        return tuple(sentences_of(self.tidy))

    @cached_property
    def words(self) -> tuple[Span, ...]:
        """The words that could name an event: those with a letter."""
        return tuple(find_words(self.masked, (0, len(self.original))))

    def words_in(self, span: Span) -> list[Span]:
        """The words within `span`. A word that it cuts, as a window may cut a very long one, ends there."""
        first = bisect_right(self.words, span[0], key=lambda word: word[1])
        words = self.words[first : bisect_left(self.words, (span[1],))]
        is_cut = words and (words[0][0] < span[0] or words[-1][1] > span[1])
        return find_words(self.masked, span) if is_cut else list(words)
