"""MC-TACO's task: how plausible an answer to a question about a sentence is."""

from collections.abc import Sequence

import numpy as np

from whenabouts.encoder.branches import Branch
from whenabouts.encoder.classify import (
    CONTEXT,
    HEAD,
    Encoded,
    classify,
    encode_spans,
    odds_of_yes,
    whole_window,
)
from whenabouts.encoder.heads import FEATURES_HEAD, span_vectors
from whenabouts.encoder.runtime import Runtime
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import InputError
from whenabouts.typical.quantities import features_of, in_natural_units

#: A sentence, a question about it, and the answers to judge.
Posed = tuple[str, str, Sequence[str]]


def encode_pair(tokenizer: Tokenizer, context: str, question: str, answer: str) -> Encoded:
    """The tokenizer's pair of sentence with question, and answer. The item is the first token."""
    sides = (whole_window(tokenizer, text) for text in (f"{context} {question}", in_natural_units(answer)))
    ids, _ = tokenizer.pair(*sides)
    if len(ids) > tokenizer.room + 2:
        raise InputError(f"The question {question[:60]!r} and its answer are too long to read together.")
    return Encoded(ids, np.array([[0, 1]]), np.array([[0]]))


def encode_prose(tokenizer: Tokenizer, context: str, question: str, answer: str) -> Encoded:
    """One run of prose, which is what a frozen trunk knows. The item is its question and its answer."""
    start = len(context) + 1
    middle = start + len(question)
    text = f"{context} {question} {answer}"
    encoded = encode_spans(tokenizer, text, [(start, middle), (middle + 1, len(text))])
    return Encoded(encoded.ids, encoded.rows, np.array([[0, 1]]))


def encode_candidates(
    tokenizer: Tokenizer, context: str, question: str, answers: Sequence[str], features: Sequence[str]
) -> tuple[Encoded, list[Branch]]:
    """For shared reading: the prefix, with an item for each answer, and the answers as its branches."""
    text = f"{context} {question}"
    prefix = encode_spans(tokenizer, text, [(len(context) + 1, len(text))])
    branches = []
    for answer in answers:
        ids = encode_spans(tokenizer, answer, []).ids[1:]
        branches.append(
            Branch(ids, np.zeros(0, dtype=int), np.tile(features_of(answer, features), (len(ids), 1)))
        )
    edges = np.cumsum([len(prefix.ids), *map(len, branches)])
    rows = np.concatenate([prefix.rows, np.column_stack([edges[:-1], edges[1:]])])
    items = np.array([(0, index) for index in range(1, len(rows))])
    return Encoded(prefix.ids, rows, items), branches


def plausibility(runtime: Runtime, name: str, questions: Sequence[Posed]) -> np.ndarray:
    """The log-odds that the tower `name` gives each answer, question after question."""
    spec = runtime.folder.tower(name)
    posed = [(text if spec.settings.get(CONTEXT) else "", asked, given) for text, asked, given in questions]
    if FEATURES_HEAD in spec.heads:
        return np.concatenate([_read_shared(runtime, name, *each) for each in posed])
    encode = encode_pair if spec.heads[HEAD].kind == "span" else encode_prose
    sequences = [
        encode(runtime.tokenizer, context, question, answer)
        for context, question, answers in posed
        for answer in answers
    ]
    return classify(runtime, [name], sequences)[name]


def _read_shared(
    runtime: Runtime, name: str, context: str, question: str, answers: Sequence[str]
) -> np.ndarray:
    tower = runtime.tower(name)
    features = tower.heads.specs[FEATURES_HEAD].labels
    encoded, branches = encode_candidates(runtime.tokenizer, context, question, answers, features)
    states = runtime.branch_states(name, runtime.read_prefix(encoded.ids, name), branches)
    vectors = span_vectors(np.concatenate(states), encoded.rows)
    return odds_of_yes(tower, tower.heads.pairs(HEAD, vectors, encoded.rows, encoded.items))
