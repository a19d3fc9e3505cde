"""Scoring a chronology against a labelled one, as counts that add up over documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from whenabouts.corpora.chronologies import Labelled
from whenabouts.evaluation.metrics import f1, percentage, set_counts
from whenabouts.results.doc import Doc
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps

SURE = 0.9

#: Each measure's metric, of counts whose last is the number of items.
MEASURES = {
    "row F1": f1,
    "recall of key rows": percentage,
    "precision of key rows": percentage,
    "dates right": percentage,
    "dates coarse": percentage,
    "dates wrong": percentage,
    "dates right, stated": percentage,
    "dates right, implied": percentage,
    f"dates right, with confidence of {SURE} or more": percentage,
    "dates finer than the labels have": percentage,
    "dated where the labels have no date": percentage,
    "order": percentage,
    "merge F1": f1,
    "factuality": percentage,
    "title F1, over words": f1,
}


@dataclass(frozen=True)
class Scored:
    """A row as the scorer sees it, whoever made it."""

    mentions: Sequence[Span]
    date: str | None
    key: bool = True
    confidence: float = 0.0
    factuality: str = "happened"
    title: str = ""
    importance: float = 0.0


def rows_of(doc: Doc) -> list[Scored]:
    spans = {event.id: (event.start, event.end) for event in doc.events}
    return [
        Scored(
            [spans[name] for name in row.events],
            row.date,
            row.key,
            row.confidence,
            row.factuality,
            row.title,
            row.importance,
        )
        for row in doc.chronology
    ]


def rows_of_labels(labels: Labelled) -> list[Scored]:
    return [
        Scored(
            row.mentions,
            row.date,
            row.key,
            0,
            row.factuality,
            " ".join(labels.text[a:b] for a, b in row.title),
        )
        for row in labels.rows
    ]


def match(gold: Sequence[Scored], rows: Sequence[Scored]) -> dict[int, int]:
    """A row for each gold event whose mentions it overlaps, one to one: key rows first, then by overlap."""
    shared = [
        (not row.key, -count, not overlaps(event.mentions[0], row.mentions), place, index)
        for place, event in enumerate(gold)
        for index, row in enumerate(rows)
        if event.key and (count := sum(overlaps(span, row.mentions) for span in event.mentions))
    ]
    matched: dict[int, int] = {}
    for *_, place, index in sorted(shared):
        if place not in matched and index not in matched.values():
            matched[place] = index
    return matched


def verdict(date: str | None, gold: str) -> str:
    if date is None:
        return "none"
    return "right" if date.startswith(gold) else "coarse" if gold.startswith(date) else "wrong"


def count(labels: Labelled, rows: Sequence[Scored]) -> dict[str, np.ndarray]:
    """The counts of each of `MEASURES`. `rows` are in time order."""
    gold = rows_of_labels(labels)
    listed = [place for place, event in enumerate(gold) if event.key]
    matched = match(gold, rows)
    found = {place: rows[index] for place, index in matched.items()}
    keyed = [place for place, row in found.items() if row.key]
    verdicts = {
        place: verdict(found[place].date if place in found else None, date)
        for place in listed
        if (date := gold[place].date)
    }
    right = {place: said == "right" for place, said in verdicts.items()}
    stated = {place for place in right if labels.rows[place].basis == "stated"}
    keys = sum(row.key for row in rows)
    shares: dict[str, Sequence[bool]] = {
        **{
            f"dates {kind}": [said == kind for said in verdicts.values()]
            for kind in ("right", "coarse", "wrong")
        },
        "dates right, stated": [right[place] for place in stated],
        "dates right, implied": [right[place] for place in right.keys() - stated],
        f"dates right, with confidence of {SURE} or more": [
            right[place] for place, row in found.items() if place in right and row.confidence >= SURE
        ],
        "dates finer than the labels have": [found[at].date != gold[at].date for at in right if right[at]],
        "dated where the labels have no date": [
            bool(found[place].date) for place in found.keys() - right if labels.rows[place].date_known
        ],
        "order": [matched[a] < matched[b] for a, b in labels.settled if a in matched and b in matched],
        "factuality": [row.factuality == gold[place].factuality for place, row in found.items()],
    }
    titles = [
        [_words(side[place].title, place) for place in found] for side in (dict(enumerate(gold)), found)
    ]
    return {
        **{name: np.array([sum(items), len(items)]) for name, items in shares.items()},
        "row F1": np.array([sum(right.get(place, True) for place in keyed), keys, len(listed)]),
        "recall of key rows": np.array([len(keyed), len(listed)]),
        "precision of key rows": np.array([len(keyed), keys]),
        "merge F1": _merges([gold[place] for place in listed], rows),
        "title F1, over words": set_counts(*(set().union(*side) for side in titles)),
    }


def _words(title: str, place: int) -> set[tuple[int, str]]:
    return {(place, "".join(filter(str.isalnum, word.lower()))) for word in title.split()}


def _merges(gold: Sequence[Scored], rows: Sequence[Scored]) -> np.ndarray:
    """Over the pairs of gold mentions. A mention that no row has is merged with nothing."""
    owners = [
        (place, next((index for index, row in enumerate(rows) if overlaps(span, row.mentions)), None))
        for place, event in enumerate(gold)
        for span in event.mentions
    ]
    pairs = list(enumerate(combinations(owners, 2)))
    return set_counts(
        (number for number, (a, b) in pairs if a[0] == b[0]),
        (number for number, (a, b) in pairs if a[1] is not None and a[1] == b[1]),
    )
