"""Finding, by its words, the sentences and the event that a question names."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from whenabouts.questions.queries import Query, content_words, is_content, with_numbers
from whenabouts.results.doc import Event
from whenabouts.text.parsed import Text
from whenabouts.text.roots import root
from whenabouts.text.spans import Span

# An event may be mentioned in several sentences; this many of them are read with the question.
_MENTIONS = 5
#: A text of this many sentences is a passage like TORQUE's, and is read whole.
SHORT = 3
# Words further from an event count for next to nothing, and a sentence may be as long as the text.
_REACH = 60


class WordIndex:
    """Where the content words of a text stand."""

    def __init__(self, text: Text) -> None:
        self._words = [
            [(term[0], root(text[term])) for term in _terms(text, sentence) if is_content(text[term])]
            for sentence in text.sentences
        ]
        self._sentences: defaultdict[str, set[int]] = defaultdict(set)
        for index, words in enumerate(self._words):
            for _, key in words:
                self._sentences[key].add(index)

    def __contains__(self, key: str) -> bool:
        return key in self._sentences

    def knows(self, query: Query) -> bool:
        """Whether the text has any of the words that weigh most in the question."""
        heaviest = max(query.names.values(), default=0)
        return any(key in self for key, weight in query.names.items() if weight == heaviest)

    def focus(self, query: Query) -> list[int]:
        """The sentences that match the question best. A rare word counts for more."""
        if len(self._words) <= SHORT:
            return list(range(len(self._words)))
        scores: defaultdict[int, float] = defaultdict(float)
        for key, weight in query.names.items():
            for index in (holding := self._sentences.get(key, set())):
                scores[index] += weight * math.log(1 + len(self._words) / len(holding))
        best = max(scores.values(), default=0)
        return sorted(index for index, score in scores.items() if math.isclose(score, best))[:_MENTIONS]

    def nearby(self, query: Query, event: Event) -> float:
        """How much of the question stands around an event, the nearer the more: from 0 to 1."""
        words = self._words[event.sentence]
        place = bisect_left(words, (event.start,))
        first = max(place - _REACH, 0)
        closeness = dict.fromkeys(query.names, 0.0)
        for index, (start, key) in enumerate(words[first : place + _REACH], first):
            if key in closeness and start != event.start:
                steps = place - index if index < place else index - place + (not is_content(event.text))
                closeness[key] = max(closeness[key], 0.75 ** (steps - 1))
        total = sum(query.names.values())
        return sum(query.names[key] * near for key, near in closeness.items()) / total if total else 0.0

    def referent(self, query: Query, events: Sequence[Event]) -> Event | None:
        """The one of `events` that the question names: by its own word, or else by the words around it."""
        said = {
            query.text[start:end].lower() for start, end in content_words(query.text, (0, len(query.text)))
        }

        def fit(event: Event) -> float:
            return named(query, event) + self.nearby(query, event) + 0.1 * (event.text.lower() in said)

        best = max(events, key=fit, default=None)
        return best if best and query.names and fit(best) > 0 else None


def _terms(text: Text, sentence: Span) -> list[Span]:
    return with_numbers(text.words_in(sentence), text.original, sentence)


def named(query: Query, event: Event) -> float:
    """The weight that the question gives to the event's own word."""
    words = content_words(event.text, (0, len(event.text)))
    return max((query.names.get(root(event.text[start:end]), 0) for start, end in words), default=0)
