"""MC-TACO's candidate answers as branches of their sentence and question, so that those are read once."""

from collections.abc import Sequence

import numpy as np

from whenabouts.encoder.branches import Branch
from whenabouts.encoder.classify import HEAD, Encoded, encode_spans, says_yes
from whenabouts.encoder.heads import FEATURES_HEAD, span_vectors
from whenabouts.encoder.runtime import Runtime
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.typical.quantities import features_of


def encode_candidates(
    tokenizer: Tokenizer, context: str, question: str, answers: Sequence[str], features: Sequence[str]
) -> tuple[Encoded, list[Branch]]:
    """The prefix, with an item for each pair of question and answer. No answer sees another."""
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


def judge_candidates(
    runtime: Runtime, towers: Sequence[str], context: str, question: str, answers: Sequence[str]
) -> dict[str, np.ndarray]:
    """For each tower, whether it finds each answer plausible. They must share a trunk and their features."""
    features = runtime.folder.tower(towers[0]).heads[FEATURES_HEAD].labels
    encoded, branches = encode_candidates(runtime.tokenizer, context, question, answers, features)
    prefix, said = runtime.read_prefix(encoded.ids, towers[0]), {}
    for name in towers:
        vectors = span_vectors(np.concatenate(runtime.branch_states(name, prefix, branches)), encoded.rows)
        tower = runtime.tower(name)
        said[name] = says_yes(tower, tower.heads.pairs(HEAD, vectors, encoded.rows, encoded.items))
    return said
