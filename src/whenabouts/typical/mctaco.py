"""MC-TACO's candidate answers as branches of their sentence and question, so that those are read once."""

from collections.abc import Sequence

import numpy as np

from whenabouts.encoder.branches import Branch
from whenabouts.encoder.classify import HEAD, Encoded, encode_spans, says_yes
from whenabouts.encoder.heads import span_vectors
from whenabouts.encoder.runtime import Runtime
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.mining.labels import guess, length_in_seconds
from whenabouts.scales import UNITS, nearest_unit

#: An encoder is poor at arithmetic, so it is told that "90 minutes" is of the order of an hour.
FEATURES = ("length", "period", *UNITS, "size")


def encode_candidates(
    tokenizer: Tokenizer, context: str, question: str, answers: Sequence[str]
) -> tuple[Encoded, list[Branch]]:
    """The prefix, with an item for each pair of question and answer. No answer sees another."""
    text = f"{context} {question}"
    prefix = encode_spans(tokenizer, text, [(len(context) + 1, len(text))])
    branches = []
    for answer in answers:
        ids = encode_spans(tokenizer, answer, []).ids[1:]
        branches.append(Branch(ids, np.zeros(0, dtype=int), np.tile(_marks(answer), (len(ids), 1))))
    edges = np.cumsum([len(prefix.ids), *map(len, branches)])
    rows = np.concatenate([prefix.rows, np.column_stack([edges[:-1], edges[1:]])])
    items = np.array([(0, index) for index in range(1, len(rows))])
    return Encoded(prefix.ids, rows, items), branches


def judge_candidates(
    runtime: Runtime, towers: Sequence[str], context: str, question: str, answers: Sequence[str]
) -> dict[str, np.ndarray]:
    """For each tower, whether it finds each answer plausible."""
    encoded, branches = encode_candidates(runtime.tokenizer, context, question, answers)
    prefix, said = runtime.read_prefix(encoded.ids, towers[0]), {}
    for name in towers:
        vectors = span_vectors(np.concatenate(runtime.branch_states(name, prefix, branches)), encoded.rows)
        tower = runtime.tower(name)
        said[name] = says_yes(tower, tower.heads.pairs(HEAD, vectors, encoded.rows, encoded.items))
    return said


def _marks(answer: str) -> np.ndarray:
    features = np.zeros(len(FEATURES), np.float32)
    period = next((g.value for g in guess(f"It happens {answer}.") if g.dimension == "frequency"), None)
    seconds = length_in_seconds(answer)
    if unit := period or (seconds and nearest_unit(seconds)):
        features[[FEATURES.index("period" if period else "length"), FEATURES.index(unit)]] = 1
        features[FEATURES.index("size")] = UNITS.index(unit) / (len(UNITS) - 1) * 2 - 1
    return features
