"""Small files, each of which stands for a kind, with the start of the event at each named word."""

import json
from pathlib import Path

import pytest

import whenabouts

CASES = [
    json.loads(line)
    for name in ("cases.jsonl", "kinds.jsonl")
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
]

pytestmark = pytest.mark.shipped


@pytest.fixture(scope="module")
def nlp():
    return whenabouts.load("small", typical=False)


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_structure_gives_dates(nlp, case):
    doc = nlp(whenabouts.read(case["content"].encode(), name=case["file"]), date=case["date"])
    whens = {event.text: event.when for event in doc.events}
    for word, start in case["starts"].items():
        if start is None:
            assert whens[word].earliest is None, word
        else:
            assert (whens[word].earliest[: len(start)], whens[word].latest[: len(start)]) == (start, start), (
                word
            )
    assert whenabouts.Doc.from_dict(doc.to_dict()) == doc
