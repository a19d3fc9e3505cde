"""The ranker's and the order model's examples: labelled questions against a model's own rows."""

import random
from collections.abc import Iterator

import numpy as np

from whenabouts.corpora.chronologies import Labelled
from whenabouts.evaluation.questions import rows_of_gold
from whenabouts.questions.chronicle import Chronicle
from whenabouts.questions.linking import Features, RowIndex
from whenabouts.questions.ordering import Order
from whenabouts.training.tasks.matcher.questions import gold_parse


def link_examples(
    labelled: Labelled, chronicle: Chronicle, absent: float, chance: random.Random
) -> Iterator[tuple[Features, list[int]]]:
    """Each argument with the rows that it names.

    Few labelled questions name an event that the text lacks, so the share `absent` of the arguments comes
    again with its event's sentences hidden. Nearly all that ask whether something happened name a denial,
    so others are put that way too.
    """
    index, rows = RowIndex(chronicle), rows_of_gold(labelled, chronicle)
    for question in labelled.questions:
        if not (parse := gold_parse(question)):
            continue
        for phrase, argument in zip(parse.arguments, question.arguments, strict=True):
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


def order_examples(labelled: Labelled, chronicle: Chronicle) -> Iterator[tuple[np.ndarray, bool]]:
    """For each pair that the labels order, whether the chronology has it right."""
    order, rows = Order(chronicle, np.zeros(0)), rows_of_gold(labelled, chronicle)
    for first, second in sorted(labelled.settled):
        if rows[first] and rows[second] and (a := rows[first][0]) != (b := rows[second][0]):
            yield order.features(min(a, b), max(a, b)), a < b
