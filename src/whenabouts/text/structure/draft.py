"""What the finders of structure share: a text's lines, its mask, and the blocks found so far."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from whenabouts.text.layout import INVISIBLE
from whenabouts.text.spans import Span
from whenabouts.text.structure.stamps import Stamp

#: What stands in the masked text for each character that is not read. Unlike a space, it parts nothing.
HIDDEN = "\u2060"

_MARGIN = rf"[^\S\r\n\f]|[{INVISIBLE}]"
_LINE = re.compile(rf"[^\s{INVISIBLE}](?:[^\r\n\f\u2028\u2029]*[^\s{INVISIBLE}])?")
_QUOTE_MARKS = re.compile(rf"(?:>(?![=\d])(?:{_MARGIN})*+)++")
_BLANK_LINE = re.compile(r"(?:\r{0,2}+\n|[\r\f\u2028])[^\r\n\f\u2028]*+[\r\n\f\u2028]|\u2029")


@dataclass(frozen=True, slots=True, kw_only=True)
class Segment:
    """A block, before its stamp is put on the calendar."""

    start: int
    end: int
    kind: str
    stamp: Stamp | None = None
    author: str | None = None
    #: How many times it is quoted.
    depth: int = 0
    #: For a heading that has one: 1 is the highest.
    level: int | None = None
    #: For a header, the depth of the message under it. None for a header that starts no message.
    opens: int | None = None
    #: For a row, what stands in its column of dates but cannot be read as one.
    unreadable: str | None = None

    @property
    def span(self) -> Span:
        return self.start, self.end


class Line(NamedTuple):
    """A line that is not blank, without its margins and its quote marks."""

    start: int
    end: int
    text: str
    depth: int
    after_blank: bool


class Draft:
    """A text while its structure is being found. `text` keeps the length, and so the offsets, that it had."""

    def __init__(self, text: str) -> None:
        self.text = text
        #: The blocks that a finder has recognised, by their starts. Layout gives the rest.
        self.segments: dict[int, Segment] = {}
        #: Breaks that outrank those of the layout, by the offset of what follows each.
        self.breaks: dict[int, str] = {}
        self._edits: list[tuple[int, str]] = []

    def lines(self) -> list[Line]:
        """The lines of `text` as it stands."""
        lines: list[Line] = []
        for match in _LINE.finditer(self.text):
            start, end = match.span()
            marks = _QUOTE_MARKS.match(self.text, start, end)
            start = marks.end() if marks else start
            if start < end:
                is_apart = not lines or bool(_BLANK_LINE.search(self.text, lines[-1].end, start))
                lines.append(
                    Line(start, end, self.text[start:end], marks[0].count(">") if marks else 0, is_apart)
                )
        return lines

    def add(self, segment: Segment) -> None:
        self.segments[segment.start] = segment

    def write(self, start: int, replacement: str) -> None:
        """Overwrite as many characters as `replacement` has, once `apply` is called."""
        self._edits.append((start, replacement))

    def hide(self, start: int, end: int) -> None:
        """Mask a stretch, but for its line ends."""
        self.write(start, re.sub(r"[^\r\n\f]", HIDDEN, self.text[start:end]))

    def hide_quote_marks(self) -> None:
        if ">" in self.text:
            for line in _LINE.finditer(self.text):
                if marks := _QUOTE_MARKS.match(self.text, *line.span()):
                    self.hide(*marks.span())

    def apply(self) -> None:
        """Make the edits. Where two overlap, the one that starts first holds."""
        pieces, done = [], 0
        for start, replacement in sorted(self._edits, key=lambda edit: edit[0]):
            pieces += [self.text[done:start], replacement[max(0, done - start) :]]
            done = max(done, start + len(replacement))
        self.text, self._edits = "".join(pieces) + self.text[done:], []
