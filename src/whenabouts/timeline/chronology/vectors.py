"""The encoder's vectors for a document's words, events and times, kept as its windows go by."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np

from whenabouts.encoder.heads import span_vectors
from whenabouts.encoder.tokens import Window
from whenabouts.results.doc import Event
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span

_WORD = re.compile(r"[$£€#]?\w+(?:[-'.,/&:]\w+)*(?:%|(?<=\.\w)\.)?")


class Vectors:
    """`times` are the spans of the time expressions. `project` shrinks the words', which are the most."""

    def __init__(
        self, text: Text, times: Sequence[Span], project: Callable[[np.ndarray], np.ndarray] = np.asarray
    ) -> None:
        #: The words that a title can hold, in the tidy text and in the original.
        self.tidy_words = [word.span() for word in _WORD.finditer(text.tidy.text)]
        self.words = [text.tidy.outward(*word) for word in self.tidy_words]
        self._times, self._project = times, project
        self._of_words: list[np.ndarray] = []
        self._of_nodes: dict[Span, np.ndarray] = {}
        self._words_read = self._times_read = self._events_read = 0

    def read(self, window: Window, trunk: np.ndarray, tower: np.ndarray, events: Sequence[Event]) -> None:
        """Take what is new in a window from its [tokens, width] states. `events` are all those so far."""
        edge = (window.span[1],)
        words = self.words[self._words_read : bisect_left(self.words, edge)]
        times = self._times[self._times_read : bisect_left(self._times, edge)]
        nodes = [*times, *((event.start, event.end) for event in events[self._events_read :])]
        self._words_read += len(words)
        self._times_read += len(times)
        self._events_read = len(events)
        self._of_words.append(self._project(span_vectors(trunk, window.rows(words))))
        rows = window.rows(nodes)
        both = np.hstack([span_vectors(trunk, rows), span_vectors(tower, rows)])
        self._of_nodes.update(zip(nodes, both, strict=True))

    def of_words(self) -> np.ndarray:
        return np.concatenate(self._of_words)

    def of_nodes(self, spans: Sequence[Span]) -> np.ndarray:
        """[nodes, 2 * width]: the trunk's vector, and then the narrative tower's."""
        return np.stack([self._of_nodes[span] for span in spans])
