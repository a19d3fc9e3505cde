"""The words around a time expression or an event."""

import re

from whenabouts.results.doc import Event, Time

# Looking no further than this keeps the work linear in a text without full stops.
REACH = 120

_WORD = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
_FILLERS = re.compile(
    r"(?: (?:the|an?|about|around|approximately|roughly|nearly|almost|some|sometime|just|only|another|further"
    r"|early|late|mid|-|~|at least|at most|(?:more|less) than|(?:start|beginning|middle|end) of))+$"
)
_OUTSIDE_NOUN_GROUP = re.compile(
    r"[,.;:]|\b(?:the|an?|and|or|but|to|in|on|at|for|he|she|it|they|we|i|you|was|were|had|has|will)\b"
)


def words(text: str) -> list[str]:
    """The words and punctuation marks of a short text, in lower case."""
    return _WORD.findall(text.lower().replace("’", "'"))


def lead_in(text: str, item: Time | Event, *, since: int = 0) -> str:
    """The words from `since` up to `item`, each after one space, without articles and hedges at the end.

    For "He left by about the end of [May]" it is " he left by".
    """
    return _FILLERS.sub(
        "", "".join(f" {word}" for word in words(text[max(since, item.start - REACH) : item.start]))
    )


def between(text: str, a: Time | Event, b: Time | Event) -> str | None:
    """The words between two items, joined by spaces; None if they are far apart."""
    start, end = min(a.end, b.end), max(a.start, b.start)
    return " ".join(words(text[start:end])) if end - start <= REACH else None


def is_noun_group(gap: str | None) -> bool:
    """Whether the words between an expression and a later event could all be modifiers of that event."""
    return gap is not None and len(gap.split()) <= 3 and not _OUTSIDE_NOUN_GROUP.search(gap)


def distance(a: Time | Event, b: Time | Event) -> int:
    """The number of characters between two items."""
    return max(a.start - b.end, b.start - a.end, 0)


def ending(alternatives: str) -> re.Pattern[str]:
    """A pattern that finds one of the alternatives at the end of a lead-in."""
    return re.compile(f" (?:{alternatives})$")
