"""The one shape into which every narrative corpus is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from whenabouts.results.doc import Time
from whenabouts.text.spans import Span

Pair = tuple[Span, Span]

#: TimeML marks fewer nouns and states as events than TORQUE does.
CONVENTIONS = ("timeml", "torque")

_INVERSES = {"before": "after", "after": "before", "contains": "during", "during": "contains"}


@dataclass(frozen=True, kw_only=True)
class Annotated:
    """A text with whatever labels its corpus has. Pairs of events are in text order."""

    #: The source document. Texts that share one are held out together.
    document: str
    text: str
    date: str | None = None
    events: tuple[Span, ...] = ()
    #: The conventions under which `events` is complete; with none, unlisted words may be events too.
    conventions: tuple[str, ...] = ()
    #: Stretches in which it is not known which words are events.
    unsure: tuple[Span, ...] = ()
    #: The statuses that an event may have: one, or those that the corpus does not rule out.
    statuses: Mapping[Span, frozenset[str]] = field(default_factory=dict)
    #: Start points compared as MATRES compares them, with all four labels in use.
    relations: Mapping[Pair, str] = field(default_factory=dict)
    #: "before" or "after", from a source whose "equal" and "vague" mean something else, or are missing.
    directions: Mapping[Pair, str] = field(default_factory=dict)
    containments: Mapping[Pair, str] = field(default_factory=dict)
    times: tuple[Time, ...] = ()
    #: (event, time expression) pairs that the corpus links.
    time_links: frozenset[Pair] = frozenset()


def in_text_order(links: Iterable[tuple[Span, Span, str]]) -> dict[Pair, str]:
    """Labelled pairs, each turned to run from left to right. A pair with conflicting labels is dropped."""
    seen: dict[Pair, set[str]] = {}
    for first, second, label in links:
        if first < second:
            seen.setdefault((first, second), set()).add(label)
        elif second < first:
            seen.setdefault((second, first), set()).add(_INVERSES.get(label, label))
    return {pair: labels.pop() for pair, labels in seen.items() if len(labels) == 1}
