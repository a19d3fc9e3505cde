"""An event's short phrase, read off spaCy's parse. A head learns these, so inference needs no parser."""

from collections.abc import Iterator, Sequence
from typing import Any

from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps

_SUBJECTS = ("nsubj", "nsubjpass", "expl")
_MODIFIERS = ("det", "poss", "amod", "compound", "nummod", "nmod", "quantmod", "predet", "case")
_HELPERS = ("aux", "auxpass", "neg")
_COMPLEMENTS = ("dobj", "attr", "acomp", "oprd")
_PARTICLES = ("back", "away", "home", "ahead", "aside", "forward")
_NOUN_WORDS, _COMPLEMENT_WORDS = 4, 6


def clause_of(word: Any) -> tuple[Span | None, Span]:
    """The subject, if there is one, and the rest of the phrase, for the token that names an event."""
    if word.pos_ == "ADJ" and word.dep_ == "acomp":
        word, last = word.head, word
    elif word.pos_ not in ("VERB", "AUX") and word.dep_ != "amod":
        return None, _between(_noun_start(word), _noun_end(word))
    elif word.dep_ == "amod":
        return None, _between(word, word.head if 0 < word.head.i - word.i <= 2 else word)
    else:
        last = _predicate_end(word)
    first, subject = _verb_start(word), _subject(word)
    # An infinitive needs the verb that it hangs from ("it plans to go"), or else no subject ("to go").
    if first.tag_ == "TO":
        above = _verb_start(word.head)
        if word.dep_ == "xcomp" and word.i - word.head.i == 2 and word.i - above.i <= _COMPLEMENT_WORDS:
            first = above
        elif not _child(word, _SUBJECTS):
            subject = None
    return subject and _between(_noun_start(subject), subject), _between(first, last)


def modifiers(parse: Any, times: Sequence[Span]) -> Iterator[tuple[Span, Any]]:
    """The given time expressions, and the other objects of prepositions, each with its head token."""
    for time in times:
        if words := parse.char_span(*time, alignment_mode="expand"):
            yield time, words.root
    for word in parse:
        span = _between(_noun_start(word), word)
        if word.dep_ in ("pobj", "npadvmod") and not overlaps(span, times):
            yield span, word


def _verb_start(verb: Any) -> Any:
    return next((child for child in verb.lefts if child.dep_ in _HELPERS and verb.i - child.i <= 4), verb)


def _between(first: Any, last: Any) -> Span:
    return first.idx, last.idx + len(last)


def _child(word: Any, roles: tuple[str, ...]) -> Any:
    return next((child for child in word.children if child.dep_ in roles), None)


def _subject(verb: Any) -> Any:
    """A verb without a subject of its own borrows one from the clause above it."""
    subject = _child(verb, _SUBJECTS)
    if verb.dep_ in ("relcl", "acl") and (subject is None or subject.tag_ in ("WP", "WDT")):
        is_purpose = verb.dep_ == "acl" and verb.tag_ == "VB"
        return None if is_purpose else verb.head
    if subject is not None:
        return subject
    above = verb.head.head if verb.dep_ == "pcomp" else verb.head
    if verb.dep_ not in ("conj", "xcomp", "advcl", "pcomp") or above.pos_ not in ("VERB", "AUX"):
        return None
    return (verb.dep_ == "xcomp" and _child(above, ("dobj",))) or _subject(above)


def _noun_start(noun: Any) -> Any:
    first = noun
    for child in reversed(list(noun.lefts)):
        if child.dep_ not in (*_MODIFIERS, "punct") or noun.i - child.left_edge.i > _NOUN_WORDS:
            break
        first = first if child.is_punct else child.left_edge
    return first


def _noun_end(noun: Any) -> Any:
    of = next((child for child in noun.rights if child.lower_ == "of"), None)
    whose = of and _child(of, ("pobj",))
    return whose if whose and 0 < whose.i - noun.i <= _NOUN_WORDS else noun


def _predicate_end(verb: Any) -> Any:
    """The object or particle; failing those, a prepositional object or an infinitive that follows at once."""
    near = [child for child in verb.rights if child.i - verb.i <= _COMPLEMENT_WORDS]
    if complements := [
        child for child in near if child.dep_ in (*_COMPLEMENTS, "prt") or child.lower_ in _PARTICLES
    ]:
        return _noun_end(complements[-1]) if complements[-1].i - verb.i <= 2 else complements[-1]
    for child in near[:1]:
        end = _child(child, ("pobj",)) if child.dep_ in ("prep", "agent", "dative") else None
        end = child if child.dep_ == "xcomp" else end
        if end and 0 < end.i - verb.i <= _NOUN_WORDS:
            return end
    return verb
