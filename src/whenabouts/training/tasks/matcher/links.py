"""The ranker's and the order model's examples: labelled questions against a model's own rows."""

import random
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from whenabouts.corpora.chronologies import Labelled
from whenabouts.evaluation.questions import rows_of_gold
from whenabouts.questions.chronicle import Chronicle
from whenabouts.questions.lexicon import find_terms, groups_of, synonyms, thesaurus
from whenabouts.questions.linking import Features, RowIndex
from whenabouts.questions.ordering import Order
from whenabouts.training.tasks.matcher.questions import gold_parse

# How many of a document's titles are made into arguments.
_REWORDED = 2


def link_examples(
    labelled: Labelled, chronicle: Chronicle, absent: float, chance: random.Random
) -> Iterator[tuple[Features, list[int]]]:
    """Each argument with the rows that it names.

    Few labelled questions name an event that the text lacks, so the share `absent` of the arguments comes
    again with its event's sentences hidden. Nearly all that ask whether something happened name a denial,
    so others are put that way too.
    """
    index, rows = RowIndex(chronicle), rows_of_gold(labelled, chronicle)
    for own in chance.sample(rows, min(len(rows), _REWORDED)):
        yield from _reworded(index, own, chance) if own else ()
    for question in labelled.questions:
        if not (parse := gold_parse(question)):
            continue
        for phrase, argument in zip(parse.names, question.arguments, strict=True):
            operation = "did" if parse.operation == "when" and chance.random() < 0.3 else parse.operation
            right = [] if argument.row is None else rows[argument.row]
            features = index.features(phrase, operation)
            if features and (argument.row is None or set(right) & set(features.rows)):
                yield features, right
            if right and chance.random() < absent:
                told = {mention.sentence for row in right for mention in chronicle.entries[row].mentions}
                hidden = {
                    row
                    for row, entry in enumerate(chronicle.entries)
                    if any(mention.sentence in told for mention in entry.mentions)
                }
                if features := index.features(phrase, operation, hidden):
                    yield features, []


def _reworded(
    index: RowIndex, rows: Sequence[int], chance: random.Random
) -> Iterator[tuple[Features, list[int]]]:
    """A title's own words around its verb, a synonym of it, or a decoy: a verb that the text lacks."""
    told = {group for terms in index.triggers for term in terms for group in groups_of(term)}
    entry = index.chronicle.entries[rows[0]]
    before, found, after = entry.row.title.partition(entry.mentions[0].text)
    if not (found and index.triggers[rows[0]]):
        return
    subject, rest = ([term.word for _, term in find_terms(part)] for part in (before, after))
    around = f"{chance.choice(['the ', ''])}{' '.join(subject[-1:])} {{}} " + " ".join(
        rest[: chance.randrange(3)]
    )
    alike = synonyms(index.triggers[rows[0]][0])
    decoys = [group for group in chance.sample(_verbs(), 8) if group not in told]
    verbs = [(chance.choice(alike) if alike and chance.random() < 0.6 else found, list(rows))]
    verbs += [(chance.choice(synonyms(term)), []) for group in decoys[:1] for _, term in find_terms(group)]
    for verb, right in verbs:
        features = index.features(around.format(verb).strip(), chance.choice(["when", "when", "did", "gap"]))
        if features and (not right or set(right) & set(features.rows)):
            yield features, right


@cache
def _verbs() -> list[str]:
    return sorted({group for groups in thesaurus().values() for group in groups})


def order_examples(labelled: Labelled, chronicle: Chronicle) -> Iterator[tuple[np.ndarray, bool]]:
    """For each pair that the labels order, whether the chronology has it right."""
    order, rows = Order(chronicle, np.zeros(0)), rows_of_gold(labelled, chronicle)
    for first, second in sorted(labelled.settled):
        if rows[first] and rows[second] and (a := rows[first][0]) != (b := rows[second][0]):
            yield order.features(min(a, b), max(a, b)), a < b
