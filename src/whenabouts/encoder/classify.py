"""Towers fine-tuned to say yes or no: of an event in a sentence, or of an answer to a question."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from whenabouts.encoder.heads import log_odds, span_vectors
from whenabouts.encoder.runtime import Feed, Runtime, Tower
from whenabouts.encoder.tokens import Tokenizer, Window
from whenabouts.errors import InputError
from whenabouts.text.spans import Span
from whenabouts.text.windows import pack

HEAD = "answer"
LABELS = ("no", "yes")
#: The setting that says whether a tower was trained with the sentence before each question.
CONTEXT = "context"
#: The setting that is added to the log-odds of "yes".
BIAS = "bias"


@dataclass(frozen=True)
class Encoded:
    """One token sequence, and what is asked of it."""

    ids: np.ndarray
    #: [spans, 2]: half-open ranges of `ids`.
    rows: np.ndarray
    #: [items, 1] or [items, 2]: the span, or the pair of spans, that each answer is about.
    items: np.ndarray


def encode_spans(tokenizer: Tokenizer, text: str, spans: Sequence[Span]) -> Encoded:
    """`text` as it stands, with an item for each span."""
    window = whole_window(tokenizer, text)
    return Encoded(window.ids, window.rows(spans), np.arange(len(spans))[:, None])


def whole_window(tokenizer: Tokenizer, text: str) -> Window:
    windows = tokenizer.alone(text)
    if len(windows) != 1:
        raise InputError(
            f"This text is empty, or longer than the {tokenizer.room} tokens that the encoder reads: "
            f"{text[:60]!r}."
        )
    return windows[0]


def packed(
    runtime: Runtime, sequences: Iterable[Encoded], tower: str | None = None
) -> Iterator[tuple[Feed, Encoded]]:
    """The output of a tower's trunk for a few sequences at a time, with those joined end to end."""
    for group in pack(sequences, lambda sequence: len(sequence.ids), runtime.packed_tokens):
        tokens = np.cumsum([0, *(len(sequence.ids) for sequence in group)])
        spans = np.cumsum([0, *(len(sequence.rows) for sequence in group)])
        joined = Encoded(
            np.concatenate([sequence.ids for sequence in group]),
            np.concatenate([sequence.rows + at for sequence, at in zip(group, tokens, strict=False)]),
            np.concatenate([sequence.items + at for sequence, at in zip(group, spans, strict=False)]),
        )
        yield runtime.read([sequence.ids for sequence in group], tower), joined


def odds_of_yes(tower: Tower, logits: np.ndarray) -> np.ndarray:
    """Log-odds, which are above 0 where the tower says yes."""
    return log_odds(logits) + tower.settings.get(BIAS, 0.0)


def classify(runtime: Runtime, towers: Sequence[str], sequences: Sequence[Encoded]) -> dict[str, np.ndarray]:
    """For each tower, its log-odds of yes for each item. A trunk runs once for all the towers on it."""
    odds: dict[str, list[float]] = {name: [] for name in towers}
    for depth in set(map(runtime.depth, towers)):
        alike = [name for name in towers if runtime.depth(name) == depth]
        for feed, joined in packed(runtime, sequences, alike[0]):
            for name in alike:
                odds[name] += _odds(runtime.tower(name), feed, joined).tolist()
    return {name: np.array(values) for name, values in odds.items()}


def _odds(tower: Tower, feed: Feed, joined: Encoded) -> np.ndarray:
    vectors = span_vectors(tower.states(feed, joined.rows), joined.rows)
    if tower.heads.specs[HEAD].kind == "span":
        return odds_of_yes(tower, tower.heads.spans(HEAD, vectors[joined.items[:, 0]]))
    return odds_of_yes(tower, tower.heads.pairs(HEAD, vectors, joined.rows, joined.items))
