"""One parsed question, with all that an operation needs to answer it."""

import re
from dataclasses import dataclass
from functools import cached_property

from whenabouts.questions.chronicle import Chronicle
from whenabouts.questions.linking import RowIndex
from whenabouts.questions.ordering import Order
from whenabouts.questions.parsing import Parse
from whenabouts.questions.periods import Phrase, read_phrase


@dataclass(frozen=True)
class Asking:
    parse: Parse
    chronicle: Chronicle
    index: RowIndex
    order: Order
    day_first: bool | None = None

    @cached_property
    def phrase(self) -> Phrase | None:
        """The date or range that the question gives outside its arguments."""
        return read_phrase(self.parse.frame, self.chronicle.date, self.day_first)

    def says(self, pattern: str) -> re.Match[str] | None:
        """Search the question's words outside its arguments."""
        return re.search(pattern, self.parse.frame, re.I)
