"""What a question's wording says: what it asks for, in which direction, and which words name an event."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from whenabouts.text.roots import root
from whenabouts.text.spans import Span
from whenabouts.text.words import find_words, plain

Kind = Literal["events", "date", "length", "other"]

#: The weight of a word such as "started", which may be the named event or only part of the asking.
LIGHT = 0.3

_RELATIONS = {
    **dict.fromkeys(
        ["before", "prior", "until", "till", "preceded", "precedes", "ahead", "beforehand"], "before"
    ),
    **dict.fromkeys(["after", "following", "followed", "follows", "since", "once", "afterwards"], "after"),
    **dict.fromkeys(["during", "while", "whilst", "when", "as", "throughout", "amid"], "during"),
}
# These relate two events only where no other word does: "as a result", "the following day".
_WEAK = frozenset(["as", "when", "once", "ahead", "following", "followed", "follows", "since", "until"])
_AUXILIARY = "is|are|was|were|am|do|does|did|has|have|had|will|would|shall|should|can|could|may|might|must"
_FUNCTION = re.compile(
    rf"{_AUXILIARY}|\w+n't|be|been|being|what|which|who|whom|how|a|an|the|this|that|these|those|it|its|he|him"
    "|his|she|her|they|them|their|we|us|our|you|your|i|me|my|of|to|in|on|at|by|for|from|with|about|and|or|but"
    "|not|no|never|cannot|there|if|so|some(?:thing|one|body)?|any(?:thing|one)?|things?|events?|else|all|also"
    "|just|right|still|yet|already|now|then|next|first|last|later|earlier|soon|future|past|present|time|same"
    "|(?:un)?likely|probably|possibly|usually|currently|recently|immediately|shortly|most|going|ongoing|list"
    "|text|passage|story|article|place|according|again|expected|hypothetical|around|mr|mrs|ms"
)
_LIGHT = re.compile(
    r"happen\w*|occur\w*|beg[aiu]n\w*|start\w*|finish\w*|end(?:s|ed|ing)?|complet\w*|continu\w*|stop\w*"
    r"|t(?:ook|akes?|aken|aking)|c[ao]m(?:es?|ing)|done|went"
)
_TEMPORAL = re.compile(
    r"\b(?:already|future|now|ongoing|yet|still|next|first|last|later|earlier|past|currently|will|same time"
    r"|going on|t(?:ook|akes?|aken|aking) place|happen\w*|occur\w*|beg[aiu]n\w*|start\w*|finish\w*|ended)\b"
)
_DATE = re.compile(
    rf"\W*(?:when (?:{_AUXILIARY})|(?:\w+ )?(?:what|which) (?:time|date|day|month|year) (?:{_AUXILIARY}))\b"
)
_LENGTH = re.compile(r"\W*(?:for )?how (?:long|often|many (?:times|(?:minute|hour|day|week|month|year)s))\b")
_NOT_EVENTS = re.compile(
    rf"\W*(?:who|whom|whose|where|why|how|{_AUXILIARY}|\w+n't)\b"
    rf"|\W*(?:what|which) (?!{_AUXILIARY}|e\w*ts?\b|thing|action|else|happ|occ|like)\w+(?<!ed|ly) "
    rf"(?:{_AUXILIARY})\b"
)
# Other ways to say "while": "at the same time as", and "What happened on Friday?".
_SAME_TIME = re.compile(r"\bsame time\b|(?<=happened )(?:in|on|at)\b(?= (?!the (?:past|future|same))\w)")
_NUMBER = re.compile(r"(?<![\w-])\d+(?![\w-])")
_NEGATED = re.compile(r"\b(?:not|never|cannot)\b|n't\b")
_FUTURE = re.compile(r"\b(?:will|shall|future|(?:is|are) going to)\b")
_MODAL = re.compile(r"\b(?:would|should|can|could|may|might|must|\w*likely|probably|possibly|usually)\b")
_WHILE = re.compile(r"\bwhil(?:e|st)\b")
_ENDS = re.compile(r"\b(?:finish\w*|end(?:s|ed)?|complet\w*|stop\w*)\b")


@dataclass(frozen=True)
class Query:
    text: str
    kind: Kind
    #: "before", "after" or "during" a named event; None asks about the text as a whole.
    relation: str | None
    #: The root of each word that may name something in the text, with its weight.
    names: Mapping[str, float]
    #: If start points and status alone settle the answer, the statuses that its events have.
    statuses: tuple[str, ...] = ()


def read_query(question: str) -> Query:
    lowered = plain(question)[0].lower()
    kind = _kind(lowered)
    reworded = _SAME_TIME.sub("while", lowered)
    words = [reworded[start:end] for start, end in find_terms(reworded, (0, len(reworded)))]
    links = [index for index, word in enumerate(words) if word in _RELATIONS] if kind == "events" else []
    link = min(links, key=lambda index: words[index] in _WEAK, default=None)
    if link is None or words[link + 1 :] == ["now"]:
        if kind != "events":
            return Query(question, kind, None, _names([], words))
        return Query(question, kind if _TEMPORAL.search(lowered) else "other", None, _names(words, []))

    # The asking comes first ("What happened after it fell?") or last ("After it fell, what happened?").
    asks = [index for index, word in enumerate(words) if word in ("what", "which")]
    late = asks[-1] if asks and asks[0] > link else len(words)
    frame, clause = words[:link] + words[late:], words[link + 1 : late]
    relation = _RELATIONS[words[link]]
    is_plain = relation != "during" and not _names(frame, []) and not _ENDS.search(" ".join(clause))
    return Query(question, kind, relation, _names(frame, clause), _statuses(" ".join(frame)) * is_plain)


def has_mood(frame: str) -> bool:
    """Whether the asking words hold a negation, a modal, a future or "while"."""
    return any(cue.search(frame.lower()) for cue in (_NEGATED, _FUTURE, _MODAL, _WHILE))


def find_terms(text: str, within: Span) -> list[Span]:
    """The words and the numbers: a year can name an event too."""
    return with_numbers(find_words(text, within), text, within)


def with_numbers(words: list[Span], text: str, within: Span) -> list[Span]:
    return sorted([*words, *(number.span() for number in _NUMBER.finditer(text, *within))])


def content_words(text: str, within: Span) -> list[Span]:
    return [(start, end) for start, end in find_terms(text, within) if is_content(text[start:end])]


def is_content(word: str) -> bool:
    """Whether a word can name something, unlike "the" or "after"."""
    word = word.lower().replace("’", "'")
    return word not in _RELATIONS and not _FUNCTION.fullmatch(word)


def _kind(question: str) -> Kind:
    if _DATE.match(question):
        return "date"
    if _LENGTH.match(question):
        return "length"
    return "other" if _NOT_EVENTS.match(question) else "events"


def _names(frame: list[str], clause: list[str]) -> dict[str, float]:
    light = {root(word): LIGHT for word in clause if _LIGHT.fullmatch(word)}
    return light | {root(w): 1.0 for w in frame + clause if is_content(w) and not _LIGHT.fullmatch(w)}


def _statuses(frame: str) -> tuple[str, ...]:
    if _NEGATED.search(frame) or _MODAL.search(frame) or _ENDS.search(frame):
        return ()
    return ("future",) if _FUTURE.search(frame) else ("finished", "ongoing")
