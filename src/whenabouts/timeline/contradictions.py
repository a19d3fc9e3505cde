"""Places where the text contradicts itself, as opposed to places where the model was wrong."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from whenabouts.results.chains import INVERSE
from whenabouts.results.doc import Doc, Event, Notice
from whenabouts.timeline.stated import Stated
from whenabouts.timeline.wording import between, lead_in

KIND = "contradiction"
#: A relation within one sentence that is this probable is taken to be what the sentence says.
CERTAIN_PROBABILITY = 0.99

# Up to four words of the clause that a connective opens. A number or a relative pronoun among them means
# that it governs a date or a noun instead: "after 1990 he left", "before a court that opened in 1900".
_CLAUSE = r"(?: (?!(?:and|but|or|that|which|who|where|when)\b)[^\W\d][\w']*){0,4}$"
_CONNECTIVE = re.compile(rf"(?<!named)(?<!modelled)(?<!modeled) (before|after){_CLAUSE}")
_OPENING = re.compile(rf"(?:^|[.!?;:\"“]|and|but) (before|after){_CLAUSE}")
_SEQUEL = re.compile(
    rf"(?:^|[.,;]| and| but) (?:then|afterwards?|after that|subsequently|later)(?: ,)?{_CLAUSE}"
)


def contradictions(doc: Doc, stated: Sequence[Stated], index: Mapping[str, int]) -> Iterator[Notice]:
    """A notice for each event whose dates clash, and each pair whose dates go against its wording."""
    for event, each in zip(doc.events, stated, strict=True):
        if each.clash:
            kept, dropped = each.clash
            message = (
                f"{_quoted(kept.text)} and {_quoted(dropped.text)} cannot both hold for "
                f"{_quoted(event.text)}. The timeline uses the first of these."
            )
            yield Notice(kind=KIND, message=message, about=(event.id, kept.id, dropped.id))

    claims = {}
    for relation in doc.relations:
        a, b = index[relation.source], index[relation.target]
        is_certain = relation.probability >= CERTAIN_PROBABILITY and relation.label != "vague"
        if is_certain and doc.events[a].sentence == doc.events[b].sentence:
            claims[a, b] = relation.label
    for a, b in itertools.pairwise(range(len(doc.events))):
        if (
            stated[a].anchor
            and stated[b].anchor
            and (label := _worded(doc.text, doc.events[a], doc.events[b]))
        ):
            claims[a, b] = label

    texts = {time.id: time.text for time in doc.times}
    reported = set()
    for (a, b), label in sorted(claims.items()):
        for first, second, claim in ((a, b, label), (b, a, INVERSE[label])):
            early, late = stated[first].anchor, stated[second].anchor
            if claim == "before" or not (early and late and early.precedes(late)):
                continue
            times = early.high_because[-1], late.low_because[-1]
            if times not in reported and texts.keys() >= set(times):
                reported.add(times)
                message = (
                    f"The wording puts {_quoted(doc.events[first].text)} "
                    f"{'after' if claim == 'after' else 'together with'} {_quoted(doc.events[second].text)}, "
                    f"but their dates, {_quoted(texts[times[0]])} and {_quoted(texts[times[1]])}, "
                    "put it before. The timeline follows the dates."
                )
                yield Notice(kind=KIND, message=message, about=(early.event, late.event, *times))


def _worded(text: str, a: Event, b: Event) -> str | None:
    """The order that a connective gives to two events with no other between them."""
    gap = between(text, a, b)
    if gap is None or b.sentence - a.sentence > 1 or "other" in (a.status.label, b.status.label):
        return None
    if _SEQUEL.search(f" {gap}"):
        return "before"
    if a.sentence != b.sentence:
        return None
    if match := _CONNECTIVE.search(f" {gap}"):  # "A after B"
        # In "A, and after B ..." the connective looks on to a third event.
        return None if _OPENING.search(f"- {gap}") else match[1]
    if "," in gap and (match := _OPENING.search(lead_in(text, a))):  # "After A, B"
        return INVERSE[match[1]]
    return None


def _quoted(text: str) -> str:
    return f'"{" ".join(text.split())}"'
