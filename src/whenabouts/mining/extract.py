"""The two jobs of a worker: sifting records for candidate sentences, and parsing those into tuples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from whenabouts.mining.attach import find_event, find_pair
from whenabouts.mining.labels import Guess, guess
from whenabouts.mining.sources import Record
from whenabouts.mining.tuples import MinedTuple
from whenabouts.text.english import load_parser
from whenabouts.text.sentences import split_sentences
from whenabouts.timex.phrase_spans import find_time_phrases
from whenabouts.timex.phrases import remove_time_phrases

if TYPE_CHECKING:
    from spacy.tokens import Doc


class Candidate(NamedTuple):
    """A sentence worth a parse."""

    source: str
    id: str | int
    sentence: str
    guesses: list[Guess]
    #: What each guess gave, if the sentence has been parsed already.
    found: Mapping[Guess, Found | None] | None = None


class Found(NamedTuple):
    """A tuple, and the lemma of its event for the cap on verbs."""

    mined: MinedTuple
    lemma: str


#: The candidates of some records, and the number of their other sentences by reason.
Sifted = tuple[list[Candidate], Counter[str]]


def sift(records: Sequence[Record], max_words: int) -> Sifted:
    """Find the sentences of `records` that are worth a parse, and count the others."""
    candidates, skipped = [], Counter[str]()
    for source, name, text in records:
        for start, end in split_sentences(text):
            words = text[start:end].split()
            sentence = " ".join(words)
            # Counting characters too keeps a run of text without spaces from the parser.
            if len(words) > max_words or len(sentence) > 25 * max_words:
                skipped["too long"] += 1
            elif guesses := guess(sentence):
                candidates.append(Candidate(source, name, sentence, guesses))
            else:
                skipped["no cue"] += 1
    return candidates, skipped


def _found(candidate: Candidate, doc: Doc, guessed: Guess) -> Found | None:
    if guessed.dimension == "hierarchy":
        tokens = find_pair(doc, guessed) or ()
    else:
        tokens = () if (event := find_event(doc, guessed)) is None else (event,)  # type: ignore[assignment]
    if not tokens:
        return None
    spans = [(token.idx, token.idx + len(token)) for token in tokens]
    if guessed.dimension == "hierarchy":
        spans.append((guessed.start, guessed.end))
    rewritten = remove_time_phrases(candidate.sentence, keep=spans)
    moved = [span for start, end in spans if (span := rewritten.move(start, end))]
    other, connective = moved[1:] or (None, None)
    mined = MinedTuple(
        sentence=rewritten.text,
        event=moved[0],
        dimension=guessed.dimension,
        value=guessed.value,
        original=candidate.sentence,
        phrase=candidate.sentence[guessed.start : guessed.end],
        source=candidate.source,
        id=candidate.id,
        connective=connective,
        other=other,
    )
    # A kept span inside a time phrase holds that phrase in place, and it would give the label away.
    phrases = find_time_phrases(candidate.sentence)
    if any(phrase.start < end and start < phrase.end for phrase in phrases for start, end in spans):
        return None
    return Found(mined, tokens[0].lemma_.lower())


def parse(candidates: Sequence[Candidate]) -> list[list[Found | None]]:
    """For each guess of each candidate, its tuple, or None where the parse ties it to no event."""
    docs = load_parser().pipe(candidate.sentence for candidate in candidates)
    return [
        [_found(candidate, doc, guessed) for guessed in candidate.guesses]
        for candidate, doc in zip(candidates, docs, strict=True)
    ]
