"""A question as a branch of a window: its tokens, an echo of each event, and what is known of them."""

from collections.abc import Mapping, Sequence

import numpy as np

from whenabouts.encoder.branches import Branch
from whenabouts.encoder.tokens import Window
from whenabouts.questions.focus import WordIndex, named
from whenabouts.questions.queries import Query, content_words
from whenabouts.results.chains import INVERSE
from whenabouts.results.doc import Event, Relation
from whenabouts.scales import RELATIONS, STATUSES
from whenabouts.text.roots import root

#: Model folders store these names. "anchor" is the referent: the event that the question names.
#: Statuses and relations are the narrative tower's.
FEATURES = (
    "word in the text",
    "word not in the text",
    "echo",
    "certainty",
    "named",
    "words nearby",
    "anchor",
    *STATUSES,
    *(f"anchor {status}" for status in STATUSES),
    *RELATIONS,
    "contains",
    "during",
    "same sentence",
    "earlier in the text",
    "as asked",
    "not as asked",
)
_PLACES = {name: place for place, name in enumerate(FEATURES)}
_REVERSED = {**INVERSE, "contains": "during", "during": "contains"}

Relations = Mapping[tuple[str, str], Relation]


def question_branch(
    query: Query,
    question: Window,
    window: Window,
    words: WordIndex,
    events: Sequence[Event],
    referent: Event | None,
    relations: Relations,
) -> Branch:
    """The last of the branch's own tokens closes the question, and stands for all of it."""
    ids = question.ids[1:]
    features = np.zeros((len(ids) + len(events), len(FEATURES)), np.float32)
    spans = content_words(query.text, (0, len(query.text)))
    for (start, end), (first, stop) in zip(spans, question.rows(spans) - 1, strict=True):
        if (key := root(query.text[start:end])) in query.names:
            feature = "word in the text" if key in words else "word not in the text"
            features[first:stop, _PLACES[feature]] = query.names[key]
    for row, event in zip(features[len(ids) :], events, strict=True):
        known = {
            "echo": 1.0,
            "certainty": 2 * event.probability - 1,
            "named": named(query, event),
            "words nearby": words.nearby(query, event),
            **event.status.probabilities,
            **(_beside(query, event, referent, relations) if referent else {}),
        }
        row[[_PLACES[name] for name in known]] = list(known.values())
    return Branch(ids, window.rows([(event.start, event.end) for event in events])[:, 0], features)


def _beside(query: Query, event: Event, referent: Event, relations: Relations) -> dict[str, float]:
    known = {f"anchor {status}": chance for status, chance in referent.status.probabilities.items()}
    if event is referent:
        return known | {"anchor": 1.0}
    earlier = (event.start, event.end) < (referent.start, referent.end)
    known |= {"same sentence": event.sentence == referent.sentence, "earlier in the text": earlier}
    if relation := relations.get((event.id, referent.id) if earlier else (referent.id, event.id)):
        label = relation.label if earlier else _REVERSED[relation.label]
        known[label] = relation.probability
        if relation.containment:
            known[relation.containment if earlier else _REVERSED[relation.containment]] = 1.0
        if query.relation in ("before", "after") and label in ("before", "after"):
            known["as asked" if label == query.relation else "not as asked"] = relation.probability
    return known
