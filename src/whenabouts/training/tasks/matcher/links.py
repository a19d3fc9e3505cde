"""The ranker's and the order model's examples: labelled questions against a model's own rows."""

import itertools
import random
from collections.abc import Iterator, Sequence

import numpy as np

from whenabouts.corpora.chronologies import Labelled
from whenabouts.evaluation.questions import rows_of_gold
from whenabouts.questions.chronicle import Chronicle
from whenabouts.questions.lexicon import find_terms, groups_of, synonyms, thesaurus
from whenabouts.questions.linking import Features, RowIndex
from whenabouts.questions.ordering import Order
from whenabouts.text.roots import root
from whenabouts.training.tasks.matcher.questions import gold_parse

# How many of a document's titles are made into arguments.
_REWORDED = 3
# The share of those that come again with another actor.
_BYSTANDERS = 0.5


def link_examples(
    labelled: Labelled, chronicle: Chronicle, absent: float, verbs: Sequence[str], chance: random.Random
) -> Iterator[tuple[Features, list[int]]]:
    """Each argument with the rows that it names.

    Few labelled questions name an event that the text lacks, so the share `absent` of the arguments comes
    again with its event's sentences hidden. Nearly all that ask whether something happened name a denial,
    so others are put that way too. `verbs` are those of `event_words`.
    """
    index, rows = RowIndex(chronicle), rows_of_gold(labelled, chronicle)
    for own in chance.sample(rows, min(len(rows), _REWORDED)):
        yield from _reworded(index, own, verbs, chance) if own else ()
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


def event_words(documents: Sequence[Labelled]) -> list[str]:
    """The distinct words that name events in the documents, and the thesaurus's."""
    told = {each.text[slice(*row.mentions[0])].lower() for each in documents for row in each.rows}
    known = {group for groups in thesaurus().values() for group in groups}
    return sorted(known | set(filter(str.isalpha, told)))


def _reworded(
    index: RowIndex, rows: Sequence[int], verbs: Sequence[str], chance: random.Random
) -> Iterator[tuple[Features, list[int]]]:
    """A title's own words around its verb or a synonym; and decoys, with another verb or another actor."""
    entry = index.chronicle.entries[rows[0]]
    before, found, after = entry.row.title.partition(entry.mentions[0].text)
    if not (found and index.triggers[rows[0]]):
        return
    subject, rest = ([term.word for _, term in find_terms(part)] for part in (before, after))
    is_passive = bool(rest) and (not subject or chance.random() < 0.35)
    noun, rest = (rest[:2][-1], []) if is_passive else ("".join(subject[-1:]), rest[: chance.randrange(3)])
    alike = synonyms(index.triggers[rows[0]][0])
    verb = chance.choice(alike) if alike and chance.random() < 0.6 else found
    source = entry.mentions[0].source
    told = {key for _, term in find_terms(source) for key in (root(term.word), *groups_of(term))}
    lacking = (
        each
        for each in chance.choices(verbs, k=12)
        if not any({root(term.word), *groups_of(term)} & told for _, term in find_terms(each))
    )
    phrases = [([noun, verb, *rest], list(rows))]
    phrases += [([noun, each, *rest[:1]], []) for each in itertools.islice(lacking, 1)]
    if entry.row.actor and (others := _bystanders(index, rows[0])) and chance.random() < _BYSTANDERS:
        phrases.append(([chance.choice(others), verb], []))
    for words, right in phrases:
        phrase = (chance.choice(["the ", ""]) + " ".join(words)).strip()
        features = index.features(phrase, chance.choice(["when", "when", "did"]))
        if features and (not right or set(right) & set(features.rows)):
            yield features, right


def _bystanders(index: RowIndex, row: int) -> list[str]:
    """The actors of other rows whom no sentence names that tells of an event of this kind."""
    entries, own = index.chronicle.entries, index.triggers[row][0]
    alike = (
        entry
        for entry, terms in zip(entries, index.triggers, strict=True)
        if any(term.sense == own.sense or groups_of(term) & groups_of(own) for term in terms)
    )
    near = {t.word for entry in alike for m in entry.mentions for _, t in find_terms(m.source, m.sentence)}
    actors = (find_terms(entry.row.actor or "") for entry in entries)
    # Where a pronoun acts, any name may stand for it.
    is_named = bool(find_terms(entries[row].row.actor or ""))
    return [terms[-1][1].word for terms in actors if is_named and terms and terms[-1][1].word not in near]


def order_examples(labelled: Labelled, chronicle: Chronicle) -> Iterator[tuple[np.ndarray, bool]]:
    """For each pair that the labels order, whether the chronology has it right."""
    order, rows = Order(chronicle, np.zeros(0)), rows_of_gold(labelled, chronicle)
    for first, second in sorted(labelled.settled):
        if rows[first] and rows[second] and (a := rows[first][0]) != (b := rows[second][0]):
            yield order.features(min(a, b), max(a, b)), a < b
