"""The shipped models, from text to answer."""

import json
from pathlib import Path

import pytest

import whenabouts
from whenabouts.errors import InputError

pytestmark = pytest.mark.shipped

CASES = list(
    map(json.loads, Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines())
)


@pytest.fixture(scope="module", params=["base", "small"])
def nlp(request):
    return whenabouts.load(request.param, typical=False)


@pytest.fixture(scope="module")
def doc(nlp):
    return nlp(CASES[0]["text"], date=CASES[0]["date"], questions=[case["question"] for case in CASES])


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case["question"] for case in CASES])
def test_case(doc, number):
    case, answer = CASES[number], doc.answers[number]
    assert (answer.kind, answer.value) == (case["kind"], case.get("value"))
    assert bool(answer.warning) == case.get("refused", False) == (not answer.events)
    if "words" in case:
        assert [match.text for match in answer] == case["words"]


def test_a_stored_result_is_asked_without_the_encoder(nlp, doc, monkeypatch):
    stored = whenabouts.Doc.from_dict(json.loads(json.dumps(doc.to_dict())))
    assert stored.answers == doc.answers
    monkeypatch.setattr(nlp, "runtime", None)
    assert tuple(nlp.ask(stored, case["question"]) for case in CASES) == doc.answers
    with pytest.raises(InputError, match="its own date"):
        nlp.ask(stored, "When did Dana quit?", date="2020-01-01")


def test_what_is_typical_is_marked_as_such(nlp, doc):
    answer = nlp.ask(doc, "How long does such a repair usually take?")
    assert answer.kind == "length" and answer.value and answer.text.startswith("Typically")


def test_nothing_is_not_said_where_an_answer_is_likely(nlp):
    text = "Omar washed the dishes after he cooked the soup. Then he went to bed."
    answer = nlp.ask(text, "What happened before Omar washed the dishes?")
    assert answer.warning or [match.text for match in answer] == ["cooked"]
    assert nlp.ask(text, "What happened after he went to bed?").text == "Nothing."
