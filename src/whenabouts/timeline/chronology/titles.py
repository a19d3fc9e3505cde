"""A row's title and actor: stretches of its sentence, chosen by a linear-chain CRF over the words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

import numpy as np

from whenabouts.events.phrases import balanced
from whenabouts.text.parsed import Text
from whenabouts.timeline.chronology.features import Pairs, codes, flattened, place_in, signed
from whenabouts.timeline.chronology.nodes import Nodes
from whenabouts.timeline.chronology.vectors import Vectors

#: The head's outputs: a word is in the title, opens or closes a stretch of it, opens or closes the actor.
INSIDE, OPENS, CLOSES, ACTOR_OPENS, ACTOR_CLOSES = range(5)

_BEHIND, _AHEAD, _LONGEST_ACTOR = 36, 16, 12
_DENIALS = re.compile(r"not|never|no|neither|nor|none|nobody|nothing|cannot|\w+n't")
_MODALS = re.compile(r"will|would|shall|should|may|might|can|could|must|allegedly|reportedly")
_AUXILIARIES = re.compile(
    r"be|been|being|is|are|was|were|has|have|had|do|does|did|yet|even|ever|longer|\w+ly"
)
_CLASSES = ("the", "a", "and", "to", "of", "by", "that", "who", "which", "in", "on", "at")
_GAPS = (" ", ", ", ": ", "; ", " (", ") ", " - ", ' "', '" ', ". ")
_MARKUP = re.compile(r"\*{2,}|`|(?<=\s)\|\s")


class Titles:
    """The words that the titles of a document's events can be made of."""

    def __init__(self, text: Text, nodes: Nodes, vectors: Vectors) -> None:
        self._nodes, self._tidy, self._places = nodes, text.tidy.text, vectors.tidy_words
        self.spans = spans = vectors.words
        self._words = [self._tidy[start:end].lower() for start, end in self._places]
        self._pairs = [tuple(self._words[max(at - 1, 0) : at + 1]) for at in range(len(spans) + 1)]
        covering = [
            range(bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, (end,)))
            for start, end in nodes.spans
        ]
        #: For each event, the index of its word.
        self.triggers = np.array([min(own.start, len(spans) - 1) for own in covering[: nodes.events]])
        self._kinds = np.zeros(len(spans), dtype=np.int64)
        for node, own in enumerate(covering):
            self._kinds[own.start : own.stop] = 1 + (node >= nodes.events)
        edges = zip([(0, 0), *self._places], [*self._places, (len(self._tidy), 0)], strict=True)
        gaps = [self._tidy[before[1] : after[0]] for before, after in edges]
        self._gaps = np.array([place_in(gap, _GAPS) for gap in gaps])
        self._classes = np.array([_word_class(word) for word in self._words])

    def pairs(self, events: Sequence[int]) -> Pairs:
        """Each of some events, which are in text order, with the words around it."""
        doc, candidates, in_phrase = self._nodes.doc, [], []
        for event in events:
            own = int(self.triggers[event])
            first, stop = (
                bisect_left(self.spans, (edge,)) for edge in doc.sentences[doc.events[event].sentence]
            )
            near = range(min(own, max(first, own - _BEHIND)), max(own + 1, min(stop, own + _AHEAD + 1)))
            phrase = doc.events[event].phrase.lower().replace("’", "'").split()
            single, double = set(phrase), set(pairwise(phrase))
            candidates.append(near)
            # Whether the phrase holds each word with the one before. At the text's edge a word stands alone.
            linked = [
                pair in double if len(pair) == 2 else pair[0] in single
                for pair in self._pairs[near.start : near.stop + 1]
            ]
            in_phrase += [
                (word in single) + 2 * behind + 4 * ahead
                for word, behind, ahead in zip(
                    self._words[near.start : near.stop], linked, linked[1:], strict=False
                )
            ]
        left, words = flattened(candidates, events)
        own_words = self.triggers[left]
        pauses, verbs = np.cumsum(self._gaps[:-1] != 1), np.cumsum(self._kinds == 1)
        is_edge = [np.diff(left, **{side: -1}) != 0 for side in ("prepend", "append")]
        columns = [
            np.clip(words - own_words, -7, 8) + 7,
            *(signed(each[words] - each[own_words]) for each in (np.arange(len(verbs)), pauses, verbs)),
            self._kinds[words] + 3 * is_edge[0] + 6 * is_edge[1],
            in_phrase,
            self._gaps[words],
            self._gaps[words + 1],
            *(self._classes[np.clip(words + step, 0, len(verbs) - 1)] for step in (-1, 0, 1)),
            *(self._kinds[np.clip(words + step, 0, len(verbs) - 1)] for step in (-1, 1)),
        ]
        return Pairs(left, words, codes(columns))

    def spell(self, event: int, words: np.ndarray, logits: np.ndarray) -> tuple[str, str | None]:
        """The title and the actor of an event, from the logits of its words."""
        first = int(words[0])
        own = int(self.triggers[event]) - first
        inside = best_path(logits, own)
        actor = _best_actor(logits, inside, own)
        near = self._words[first : first + len(words)]
        _keep_meaning(inside, near, (self._gaps[words] == 1).tolist())
        edges = np.flatnonzero(np.diff([False, *inside, False])).reshape(-1, 2) + first
        title = " ".join(self._quoted(start, stop) for start, stop in edges)
        item = self._nodes.doc.events[event]
        return balanced(title, item.text), actor and balanced(
            self._quoted(first + actor[0], first + actor[1]), ""
        )

    def _quoted(self, first: int, stop: int) -> str:
        return _MARKUP.sub("", self._tidy[self._places[first][0] : self._places[stop - 1][1]])


@lru_cache(maxsize=4096)
def _word_class(word: str) -> int:
    kinds = (_DENIALS, _MODALS, _AUXILIARIES)
    return place_in(word, _CLASSES) or next(
        (13 + at for at, kind in enumerate(kinds) if kind.fullmatch(word)), 0
    )


def best_path(logits: np.ndarray, own: int) -> list[bool]:
    """Viterbi's algorithm: for each word, whether it is in the best title that holds the word `own`."""
    outside, inside, closing, came_from = 0.0, -np.inf, 0.0, []
    for place, (within, opens, closes) in enumerate(logits[:, :ACTOR_OPENS].tolist()):
        came_from.append((inside + closing > outside, inside > outside + opens))
        outside, inside = max(outside, inside + closing), max(inside, outside + opens) + within
        outside, closing = -np.inf if place == own else outside, closes
    path = [bool(inside + closing > outside)]
    for step in reversed(came_from[1:]):
        path.append(bool(step[path[-1]]))
    return path[::-1]


def _best_actor(logits: np.ndarray, inside: Sequence[bool], own: int) -> tuple[int, int] | None:
    """A stretch of the title on one side of the event. The event itself stands for "nobody"."""
    opens, closes = logits[:, ACTOR_OPENS].tolist(), logits[:, ACTOR_CLOSES].tolist()
    best, merit = None, opens[own] + closes[own]
    for first in range(len(inside)):
        for last in range(first, min(first + _LONGEST_ACTOR, len(inside))):
            if last == own or not inside[last]:
                break
            if opens[first] + closes[last] > merit:
                best, merit = (first, last + 1), opens[first] + closes[last]
    return best


def _keep_meaning(inside: list[bool], words: Sequence[str], is_joined: Sequence[bool]) -> None:
    """Take in a negation or a modal that stands before a stretch: without it, the title would be false."""
    for start in [place for place in range(1, len(inside)) if inside[place] and not inside[place - 1]]:
        for place in reversed(range(start)):
            if inside[place] or not is_joined[place + 1] or _word_class(words[place]) <= len(_CLASSES):
                break
            if not _AUXILIARIES.fullmatch(words[place]) or _MODALS.fullmatch(words[place]):
                inside[place:start] = [True] * (start - place)
