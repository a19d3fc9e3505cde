"""The words around an event that say that it may be no fact."""

import re

from whenabouts.results.doc import Doc, Event
from whenabouts.text.spans import Span

_CLAUSE = 160
#: Words that may put what follows in doubt, or in the future; and those that may undo what went before.
_MOODS = tuple(
    re.compile(rf"\b(?:{words})\b", re.IGNORECASE)
    for words in (
        r"alleg\w+|accus\w+|claim(?:s|ed|ing)?|contend\w*|assert\w*|maintain(?:s|ed)|suspect\w*|reportedly",
        r"plan(?:s|ned)?|scheduled|slated|booked|due (?:on|for|in)|intended|meant|supposed|(?:was|were) to",
        r"if|unless|could|might|would|should|may",
        r"but|however|instead|cancel\w+|postpon\w+|abandon\w+|called off|fell through",
    )
)
#: What ends before an event that is alleged. A relative or causal clause lies outside the allegation.
_ALLEGATION = re.compile(
    r"""\b(?:
        (?:alleg(?:e[sd]?|ing)|(?:claim|contend|assert)(?:s|ed|ing)|maintain(?:s|ed))\s+that\b
            (?:(?!\b(?:which|who|because|but|after|before|when)\b)[^;])*
        | allegedly\s+(?:\w+\s+){0,2}
        | accus(?:e[sd]?|ing)\s+(?:\w+\s+){0,4}of\s+(?:having\s+)?
    )\Z""",
    re.IGNORECASE | re.VERBOSE,
)


def mood_features(doc: Doc, event: Event) -> list[int]:
    sides = _sides(doc, event)
    alleged, planned, supposed, undone = (
        sum(bit * bool(mood.search(doc.text, *side)) for bit, side in enumerate(sides, 1)) for mood in _MOODS
    )
    return [alleged, planned + 4 * undone, supposed]


def is_alleged(doc: Doc, event: Event) -> bool:
    return bool(_ALLEGATION.search(doc.text, *_sides(doc, event)[0]))


def is_undone(doc: Doc, event: Event) -> bool:
    """Whether its sentence goes on to take it back: "was due on Monday, but..."."""
    return bool(_MOODS[-1].search(doc.text, *_sides(doc, event)[1]))


def _sides(doc: Doc, event: Event) -> tuple[Span, Span]:
    start, end = doc.sentences[event.sentence]
    return (max(start, event.start - _CLAUSE), event.start), (event.end, min(end, event.end + _CLAUSE))
