"""How a text is told: its main line, and the event that an undated one belongs with."""

import bisect
import itertools
import re
from collections.abc import Mapping, Sequence

from whenabouts.results.doc import Doc
from whenabouts.scales import UNIT_SECONDS
from whenabouts.text.roots import stem

#: Two dates in order, both at least this long before the main line, are a history told forwards.
HISTORY = UNIT_SECONDS["year"]

# A blank line, or a line break after a full stop. The text is tidy, so it has no wraps.
_PARAGRAPH_BREAK = re.compile(r'[.!?"\n]\n')
_CONTINUES = re.compile(r"\s{0,20}(?:(?:(?:in|at|on|during|after) )?(?:that|those)|then|afterwards?)\b", re.I)
_HEADLINE = re.compile(r"[^\n]{0,200}\w\n\n")
REPORTING = re.compile(
    r"sa(?:id|ys?|ying)|t(?:old|ells?|elling)|according|(?:stat|not|argu|declar)(?:ed|ing)"
    r"|(?:report|comment|claim|confirm|explain|recall)(?:ed|ing)",
    re.I,
)
_DEFINITE = re.compile(r"(?:\b(?:the|that|this|these|those|his|her|its|their|our)|\w['’]s)\s+\Z", re.I)
_DETERMINER_REACH = 12


class Storyline:
    """Finds the event that another is told with. Events are numbered in text order."""

    def __init__(self, doc: Doc, past: Mapping[int, float]) -> None:
        """`past` holds the moment of each event that has a date in the past, in text order."""
        found = _PARAGRAPH_BREAK.finditer(doc.text)
        breaks = [match.start() for match in found if not _CONTINUES.match(doc.text, match.end())]
        self._events = doc.events
        self._paragraphs = [bisect.bisect_left(breaks, event.start) for event in doc.events]
        self._past, self._dated = past, list(past)
        self._latest = list(itertools.accumulate(past.values(), max))

    def nearest(self, node: int, candidates: Sequence[int]) -> int | None:
        """The candidate just before or after `node`: in its sentence, else in its paragraph, else before."""
        at = bisect.bisect(candidates, node)
        return min(
            candidates[max(at - 1, 0) : at + 1],
            key=lambda other: (
                self._events[other].sentence != self._events[node].sentence,
                self._paragraphs[other] != self._paragraphs[node],
            ),
            default=None,
        )

    def past_moment(self, node: int) -> float | None:
        """When a finished event without a date likely happened; None in a text without past dates."""
        guide = self.nearest(node, self._dated)
        if guide is None:
            return None
        if self._paragraphs[guide] != self._paragraphs[node]:
            return self._main_line(node)
        if REPORTING.fullmatch(self._events[node].text) and not REPORTING.fullmatch(self._events[guide].text):
            return max(self._past[guide], self._main_line(node))
        return self._past[guide]

    def _main_line(self, node: int) -> float:
        """The latest date told so far: a flashback ends with its paragraph, unless it is a history."""
        at = max(bisect.bisect(self._dated, node) - 1, 0)
        around = [self._past[other] for other in self._dated[at : at + 2]]
        is_history = len(around) == 2 and around[0] <= around[1] <= self._latest[at] - HISTORY
        return around[0] if is_history else self._latest[at]


def echoes(doc: Doc) -> dict[int, int]:
    """For each event that names another again, that other one.

    "The leak" looks back to the last word with its stem, and a headline's word looks on to the first.
    One that finds none stands for itself: a headline sums up, and is no step of the story.
    """
    headline = match.end() if (match := _HEADLINE.match(doc.text)) else 0
    found: dict[int, int] = {}
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for node, event in enumerate(doc.events):
        if event.start >= headline:
            key = stem(event.text)
            is_definite = _DEFINITE.search(doc.text, max(0, event.start - _DETERMINER_REACH), event.start)
            if key in last and is_definite and not event.times:
                found[node] = last[key]
            else:
                last[key] = node
                first.setdefault(key, node)
    heads = ((node, stem(event.text)) for node, event in enumerate(doc.events) if event.start < headline)
    return found | {node: first.get(key, node) for node, key in heads}
