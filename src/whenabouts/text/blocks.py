"""The blocks of a text's layout: its paragraphs, headlines, list items and log entries."""

import re
from dataclasses import dataclass

from whenabouts.text.spans import Span
from whenabouts.text.tidy import Tidy

# A tidy text has no wraps, so each of its lines is a block.
_BLOCK = re.compile(r"\S.*")


@dataclass(frozen=True, slots=True)
class Block:
    """A stretch of the original text between two line breaks that the writer meant."""

    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end


def find_blocks(tidy: Tidy) -> tuple[Block, ...]:
    return tuple(Block(*tidy.outward(*line.span())) for line in _BLOCK.finditer(tidy.text))
