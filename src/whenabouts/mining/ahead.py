"""Parsing ahead of the ledger, for workers that are too far away to ask it about each sentence.

A worker parses every candidate that might be wanted. The ledger then takes the same steps as it does on one
machine, and looks each parse up. What a worker found is JSON, so that it can wait on disk.
"""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from whenabouts.mining.extract import Candidate, Found, Sifted, parse, sift
from whenabouts.mining.labels import Guess
from whenabouts.mining.sources import Record
from whenabouts.mining.tuples import from_dict


def parse_ahead(records: Sequence[Record], max_words: int, full: Collection[tuple[str, str, str]]) -> bytes:
    """Sift and parse `records`. A sentence with only `full` labels, which no ledger admits, is not parsed."""
    candidates, skipped = sift(records, max_words)
    wanted = {
        place: candidate
        for place, candidate in enumerate(candidates)
        if any((candidate.source, g.dimension, g.value) not in full for g in candidate.guesses)
    }
    parsed = dict(zip(wanted, parse(list(wanted.values())), strict=True))
    rows = [_row(candidate, parsed.get(place, [])) for place, candidate in enumerate(candidates)]
    return json.dumps({"candidates": rows, "skipped": skipped}).encode()


def read_ahead(data: bytes) -> Sifted:
    """The result of `parse_ahead`, with what was found inside each candidate."""
    values = json.loads(data)
    return [_candidate(*row) for row in values["candidates"]], Counter(values["skipped"])


def look_up(candidates: Sequence[Candidate]) -> list[list[Found | None]]:
    """What `parse` would give for candidates from `read_ahead`."""
    return [[(candidate.found or {})[guessed] for guessed in candidate.guesses] for candidate in candidates]


def _row(candidate: Candidate, results: list[Found | None]) -> list[Any]:
    guesses = [(g.dimension, g.value, g.start, g.end) for g in candidate.guesses]
    found = [(each.mined.to_dict(), each.lemma) if each else None for each in results]
    return [candidate.source, candidate.id, candidate.sentence, guesses, found]


def _candidate(source: str, name: str | int, sentence: str, labels: list[Any], found: list[Any]) -> Candidate:
    guesses = [Guess(*label) for label in labels]
    results = [Found(from_dict(each[0]), each[1]) if each else None for each in found]
    return Candidate(source, name, sentence, guesses, dict(zip(guesses, results, strict=False)))
