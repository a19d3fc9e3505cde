"""A change that makes a shipped model worse fails here. `pytest -s` prints the scores."""

import re
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

import whenabouts

pytestmark = pytest.mark.shipped

#: In percent, each a few errors below the model's score. Raise them when a model improves.
FLOORS = {
    "small": {"events": 95, "order": 87, "dates": 96, "answers": 77},
    "base": {"events": 97, "order": 93, "dates": 96, "answers": 83},
}
EVENT = re.compile(r"\[(\w+)(?:=([\d-]+))?\]")
_, *CASES = Path(__file__).with_name("texts.txt").read_text(encoding="utf-8").strip().split("\n\n")


def judged(nlp, case):
    """(measure, right, out of). A missed event loses its pairs and its date too."""
    marked, chains, asked = case.split("\n")
    question, answer = asked.split("?")
    gold = dict(EVENT.findall(marked))
    doc = nlp(EVENT.sub(r"\1", marked), date="2024-05-15", questions=[f"{question}?"])
    found = {event.text: event for event in doc.events}
    yield "events", 2 * len(gold.keys() & found.keys()), len(gold) + len(doc.events)
    for a, b in {pair for chain in chains.split("; ") for pair in combinations(chain.split(" < "), 2)}:
        assert {a, b} <= gold.keys()
        yield "order", a in found and b in found and found[a].rank < found[b].rank, 1
    for word, date in gold.items():
        if date:
            bounds = (found[word].when.earliest, found[word].when.latest) if word in found else (None,)
            yield "dates", all(bound and bound.startswith(date) for bound in bounds), 1
    said = doc.answers[0]
    yield "answers", not said.warning and {match.text for match in said} == set(answer.split()), 1


@pytest.mark.parametrize("model", FLOORS)
def test_no_score_is_below_its_floor(model):
    nlp, right, total = whenabouts.load(model, typical=False), Counter(), Counter()
    for case in CASES:
        for measure, good, count in judged(nlp, case):
            right[measure] += good
            total[measure] += count
    scores = {measure: round(100 * right[measure] / total[measure], 1) for measure in FLOORS[model]}
    print(model, scores, dict(total))
    assert all(scores[measure] >= floor for measure, floor in FLOORS[model].items()), scores
