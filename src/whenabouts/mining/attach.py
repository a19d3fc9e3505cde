"""Tying a time phrase or a connective to its event with a dependency parse."""

from __future__ import annotations

from typing import TYPE_CHECKING

from whenabouts.mining.labels import LENGTH_VERBS, Guess
from whenabouts.timex.phrase_spans import TimePhrase

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


#: The time after these is that of something else: "scheduled for Monday", "sentenced to ten years".
_ARRANGING = _set(
    "schedule reschedule slate plan set postpone delay expect book reserve extend renew sentence"
)
#: With these, "for a week" measures the state that follows, or is no length at all.
_NOT_LASTING = _ARRANGING | _set(
    "elect appoint sign hire ask pay call allow account qualify apply vote order agree approve grant give "
    "send leave come return arrive die stop decide need put place bring get add remove turn buy win offer "
    "say tell ban ground suspend jail"
)
_EVENT_NOUNS = _set(
    "appearance attack audit battle blockade break briefing broadcast call campaign career celebration "
    "ceremony championship check checkup class climb closure commute competition concert conference "
    "conflict convention conversation course crisis cruise debate delay demonstration dinner discussion "
    "drive drought election event exam exercise exhibition expedition fair festival fight filibuster fire "
    "flight game gathering hearing hiatus hike holiday inspection interview investigation journey lecture "
    "lesson lockdown lunch march marriage match meal meeting mission nap negotiation occupation operation "
    "ordeal outage parade party pause performance pilgrimage practice probe procedure process protest race "
    "raid rally recession recovery reign relationship renovation repair review ride run search sermon "
    "session show shutdown siege speech standoff stay stint storm strike struggle study summit surgery "
    "survey talk tenure test testimony tour tournament training treatment trial trip vacation visit vote "
    "voyage wait walk war wedding workout"
)
#: "During his childhood" names a stretch of time, not an event.
_STRETCHES = _set(
    "time period year day night week month hour season summer winter spring fall era age century"
)
_NEGATIONS = _set("no not n't n’t never nobody nothing none neither nor hardly barely without")


def _is_verb(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX") and token.dep_ not in ("aux", "auxpass", "amod", "compound", "prep")


def _is_negated(verb: Token) -> bool:
    for token in (verb, verb.head) if verb.dep_ in ("xcomp", "conj", "pcomp") else (verb,):
        near = [
            *token.children,
            *(word for child in token.children for word in child.lefts if not _is_verb(child)),
        ]
        if any(word.lower_ in _NEGATIONS for word in (token, *near)):
            return True
    return False


def _root(span: Span) -> Token:
    """The token by which `span` hangs from the rest of the sentence."""
    outward = [token for token in span if not span.start <= token.head.i < span.end and not token.is_punct]
    return outward[0] if outward else span.root


def governing_verb(span: Span, *, through_nouns: bool = False) -> Token | None:
    """The verb that the adverbial `span` modifies, or None if it is no adverbial of a verb.

    Parsers often hang "played the game for hours" from "game"; `through_nouns` climbs on to the verb.
    """
    root = _root(span)
    if root.dep_ not in ("prep", "npadvmod", "advmod") and not (
        through_nouns and root.dep_ in ("dobj", "appos")
    ):
        return None
    climbable = {"acomp", "advmod", "prt", "oprd"}
    if through_nouns:
        climbable |= {"dobj", "pobj", "prep", "attr", "npadvmod"}
    token = root.head
    while not _is_verb(token) and token.dep_ in climbable:
        token = token.head
    return token if _is_verb(token) and not span.start <= token.i < span.end else None


def _subject(verb: Token) -> Token | None:
    return next((child for child in verb.children if child.dep_ in ("nsubj", "nsubjpass", "csubj")), None)


def _light_verb_event(span: Span) -> Token | None:
    """The event of "took an hour to write", "spent an hour writing" or "the talk lasted an hour"."""
    doc = span.doc
    match = LENGTH_VERBS.search(doc.text, max(0, span.start_char - 40), span.start_char)
    verb = doc.char_span(*match.span(), alignment_mode="expand")[0] if match else None
    if verb is None or not _is_verb(verb) or _is_negated(verb):
        return None
    rest = list(doc[span.end : span.end + 8])
    rest = rest[
        : next((i for i, token in enumerate(rest) if token.is_punct or token.pos_ == "CCONJ"), len(rest))
    ]
    subject = _subject(verb)
    if verb.lemma_ == "take":
        for index, token in enumerate(rest[1:6], 1):
            if token.tag_ == "VB" and rest[index - 1].lower_ == "to" and rest[0].lower_ in ("to", "for"):
                return token
        return subject if subject and (subject.lemma_ in _EVENT_NOUNS or subject.tag_ == "VBG") else None
    if verb.lemma_ == "spend":
        gerund = next((token for token in rest if token.tag_ == "VBG" and _is_verb(token)), None)
        return gerund or (verb if rest and rest[0].lower_ in ("in", "at", "with", "on") else None)
    if verb.lemma_ == "last":
        return _lasting(verb)
    return verb if verb.i + 1 == span.start else None


def _lasting(verb: Token) -> Token:
    subject = _subject(verb)
    return subject if subject and subject.lemma_ in _EVENT_NOUNS else verb


def _instruction(span: Span) -> Token | None:
    """The last imperative before `span`: the verb of "Cook until soft, about 5 minutes"."""
    doc = span.doc
    if doc[0].pos_ in ("PRON", "DET") or (
        span.end < len(doc) and doc[span.end].lower_ in ("before", "after")
    ):
        return None
    for token in reversed(doc[: span.start]):
        opens = token.i == 0 or doc[token.i - 1].lower_ in (",", ";", "and", "then", "let", "to")
        if opens and token.tag_ == "VB" and token.pos_ == "VERB" and token.lemma_ != "let":
            chain = (token, *token.ancestors)
            return None if any(_subject(verb) for verb in chain if verb.lemma_ != "let") else token
        if token.lower_ in (";", "and", "then") and not any(t.lower_ == "until" for t in doc[: token.i]):
            break
    return None


def _modified_noun(span: Span) -> Token | None:
    """The event noun of "a three-day meeting" or "the annual parade"."""
    doc = span.doc
    for token in doc[span.end : span.end + 3]:
        if token.pos_ not in ("NOUN", "ADJ", "PROPN"):
            break
        if token.pos_ == "NOUN" and token.dep_ != "compound":
            return token if token.lemma_ in _EVENT_NOUNS else None
    return None


def _duration_event(span: Span, phrase: TimePhrase) -> Token | None:
    doc = span.doc
    following = doc[span.end].lower_ if span.end < len(doc) else ""
    if following in ("of", "off", "'", "’", "after", "ahead", "away"):
        return None
    if phrase.preposition not in ("for", "from"):
        if LENGTH_VERBS.search(doc.text, max(0, span.start_char - 40), span.start_char):
            return _light_verb_event(span)
        if phrase.kind != "whole":
            verb = _instruction(span)
            return None if verb is None or verb.lemma_ in _NOT_LASTING else verb
    verb = governing_verb(span, through_nouns=bool(phrase.preposition) or phrase.words[0] == "all")
    if verb is not None and verb.lower_ in ("covered", "uncovered", "stirring", "whisking", "turning"):
        verb = verb.head if verb.dep_ == "advcl" else None  # "Simmer, covered, for an hour".
    if (
        verb is None
        or verb.lemma_ in _NOT_LASTING
        or any(c.lower_ == "enough" for c in doc[verb.i : span.start])
    ):
        return None
    return _lasting(verb) if verb.lemma_ == "last" and not _is_negated(verb) else verb


def _is_bounded(verb: Token, phrase: TimePhrase) -> bool:
    """Whether the event lies inside the phrase's time, which a state or "will start in an hour" does not."""
    if verb.lemma_ in ("be", "have", "know", "remain", "live", "want", "need", "seem"):
        return False
    if phrase.kind == "amount" and phrase.preposition == "in":
        return verb.tag_ in ("VBD", "VBN") and not any(child.tag_ == "MD" for child in verb.children)
    # In the present tense "today" is "nowadays".
    return phrase.words[-1] != "today" or verb.tag_ == "VBD"


def find_event(doc: Doc, guess: Guess) -> Token | None:
    """The event of which `guess`, which has a phrase, is true; None for a look-alike or a negation."""
    span, phrase = doc.char_span(guess.start, guess.end, alignment_mode="expand"), guess.phrase
    if span is None or phrase is None:
        return None
    if phrase.attributive or (phrase.kind == "rate" and len(span) == 1 and span[0].dep_ == "amod"):
        return _modified_noun(span)
    if guess.dimension == "duration":
        event = _duration_event(span, phrase)
    elif guess.dimension == "frequency":
        # "Loved every minute" has an object, not a rate.
        is_object = len(span) == 2 and phrase.words[-1] in ("minute", "second") and _root(span).dep_ == "dobj"
        event = None if is_object else governing_verb(span, through_nouns=True)
        if event is not None and event.lemma_ == "spend":
            event = _light_verb_event(span)
    else:
        event = governing_verb(span)
        if event is not None and guess.dimension == "upper_bound" and not _is_bounded(event, phrase):
            return None
    if event is None or event.lemma_ in _ARRANGING or _is_negated(event) or not event.is_alpha:
        return None
    return event


def find_pair(doc: Doc, guess: Guess) -> tuple[Token, Token] | None:
    """The main and the other event that the connective of `guess` joins, or None if it joins none in time."""
    span = doc.char_span(guess.start, guess.end)
    if span is None:
        return None
    word = span[0]
    if word.dep_ in ("mark", "advmod") and word.head.dep_ == "advcl" and guess.value != "during":
        main, other = word.head.head, word.head
        # Set off from the main clause, a plain "while" mostly means "whereas", and ", when" describes a noun.
        trails_comma = main.i < word.i and doc[word.i - 1].is_punct
        contrasts = other.tag_ != "VBG" and (trails_comma or word.i < main.i)
        if not _is_verb(other) or {"while": contrasts, "when": trails_comma}.get(guess.value):
            return None
    elif word.dep_ == "prep":
        main = word.head
        other = next((child for child in word.rights if child.dep_ in ("pobj", "pcomp")), word)
        if guess.value == "during":
            is_event = other.pos_ in ("NOUN", "PROPN") and other.lemma_.lower() not in _STRETCHES
        else:
            is_event = other.tag_ == "VBG" or other.lemma_ in _EVENT_NOUNS
        if not is_event or main.lemma_ in ("name", "look", "model", "go"):
            return None
    else:
        return None
    usable = _is_verb(main) and main.lemma_ != "be" and main.is_alpha and other.is_alpha
    return (main, other) if usable and not _is_negated(main) and not _is_negated(other) else None
