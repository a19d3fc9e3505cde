"""Answering as Dong et al. (2022) do: question and passage are read together, and any word may answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from whenabouts.encoder.classify import Encoded, packed
from whenabouts.encoder.heads import log_odds, span_vectors
from whenabouts.encoder.runtime import Runtime
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import InputError
from whenabouts.questions.reader import ANSWER, TOWER, encode_question
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span


def encode_jointly(
    tokenizer: Tokenizer, text: Text, question: str, budget: int
) -> Iterator[tuple[Encoded, list[Span]]]:
    """The question before each window of `text`, with the words that no earlier window held."""
    asked, read_to = encode_question(tokenizer, question), 0
    for window in tokenizer.windows(text, budget):
        words = text.words_in((max(read_to, window.span[0]), window.span[1]))
        read_to = window.span[1]
        ids, shift = tokenizer.pair(asked, window)
        if len(ids) > tokenizer.room + 2:
            raise InputError(f"The question {question[:60]!r} and its passage are too long to read together.")
        if words:
            yield Encoded(ids, window.rows(words) + shift, np.arange(len(words))[:, None]), words


def answer_jointly(runtime: Runtime, text: str, questions: Sequence[str]) -> list[list[Span]]:
    """The words that answer each question."""
    tower, budget = runtime.tower(TOWER), runtime.folder.config.window_tokens
    parsed, sequences, candidates = Text(text), [], []
    for number, question in enumerate(questions):
        for encoded, words in encode_jointly(runtime.tokenizer, parsed, question, budget):
            sequences.append(encoded)
            candidates += [(number, word) for word in words]
    odds = [
        value
        for feed, joined in packed(runtime, sequences, TOWER)
        for value in log_odds(tower.heads.spans(ANSWER, span_vectors(tower.states(feed), joined.rows)))
    ]
    answers: list[list[Span]] = [[] for _ in questions]
    for (number, word), value in zip(candidates, odds, strict=True):
        if value > 0:
            answers[number].append(word)
    return answers
