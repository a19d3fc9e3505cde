import datetime
import json
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whenabouts
from whenabouts.errors import InputError


@pytest.fixture(scope="module")
def nlp(toy_model, tiny_cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        return whenabouts.load(toy_model)


def test_a_trained_model_gives_events_status_and_order(nlp):
    doc = nlp("Ann paid after Bob slept.", id=7, date=datetime.date(2024, 2, 12))
    assert [(e.text, e.rank, e.status.label) for e in doc.events] == [
        ("paid", 2, "finished"),
        ("slept", 1, "ongoing"),
    ]
    assert [event.id for event in doc.timeline] == ["e2", "e1"]
    result = json.loads(json.dumps(doc.to_dict()))
    assert (result["format"], result["id"], result["date"]) == (1, 7, "2024-02-12")
    assert [(r["source"], r["target"], r["label"]) for r in result["relations"]] == [("e1", "e2", "after")]


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "..."])
def test_a_text_without_words_gives_an_empty_result(nlp, text):
    doc = nlp(text)
    assert (doc.text, doc.events, doc.relations, doc.timeline) == (text, (), (), ())


def test_relations_cover_each_pair_of_the_same_or_the_next_sentence_once(nlp):
    text = "Ann paid after Bob left. Cy ran before Dee ate. " * 20
    spans = [(at, at + 3) for at in range(len(text)) if text.startswith(("pai", "lef", "ran", "ate"), at)]
    doc = nlp(text, events=reversed(spans))
    assert [(event.start, event.end) for event in doc.events] == spans
    near = [(a.id, b.id) for a, b in combinations(doc.events, 2) if b.sentence - a.sentence <= 1]
    assert [(relation.source, relation.target) for relation in doc.relations] == near
    assert len(near) == 40 + 39 * 4


@settings(max_examples=40)
@given(
    st.data(),
    st.lists(st.sampled_from(["Ann", "paid.", "🎉", "\n\n", "on Monday", "left", " "]), max_size=80),
)
def test_any_given_spans_come_back_ranked(nlp, data, words):
    text = " ".join(["Bob", *words])
    edges = st.tuples(st.integers(0, len(text) - 1), st.integers(1, 30))
    spans = {(at, min(at + size, len(text))) for at, size in data.draw(st.lists(edges, max_size=8))}
    spans = sorted(span for span in spans if text[span[0] : span[1]].strip())
    doc = nlp(text, events=spans)
    assert [(event.start, event.end) for event in doc.events] == spans
    assert all(event.text == text[event.start : event.end] and event.rank >= 1 for event in doc.events)
    ranks = {event.id: event.rank for event in doc.events}
    for r in doc.relations:
        gap = ranks[r.target] - ranks[r.source]
        assert r.label in ("vague", "before" if gap > 0 else "after" if gap < 0 else "equal")


def test_a_text_with_no_full_stop_is_read_to_its_end(nlp):
    text = "Ann paid before Bob left " * 120
    assert nlp(text, events=[(4, 8), (len(text) - 5, len(text) - 1)]).events[-1].text == "left"


def test_pipe_is_lazy_and_in_order(nlp):
    def texts():
        yield "Ann paid before Bob left."
        yield {"text": "Cy ran.", "id": "b", "events": [(3, 6)]}
        raise AssertionError("read too far")

    docs = nlp.pipe(texts())
    assert next(docs) == nlp("Ann paid before Bob left.")
    assert next(docs).id == "b"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": b"bytes"}, "must be a string, not bytes"),
        ({"text": "a\ud83c"}, "surrogate pair at offset 1"),
        ({"text": "Cy ran.", "date": "12/02/2024"}, "not an ISO 8601 date"),
        ({"text": "Cy ran.", "events": [(3, 60)]}, r"\[3, 60\] is empty or outside"),
        ({"text": "Cy ran.", "events": [(2, 3)]}, "no visible text"),
        ({"text": "Cy ran.\n\n\u200b", "events": [(9, 10)]}, "no visible text"),
        ({"text": "Cy ran.", "events": [3, 6]}, "two whole numbers"),
        ({"text": "Cy ran.", "events": "ran"}, "list of"),
        ({"text": "Cy ran.", "when": "now"}, "Unknown key 'when'"),
    ],
)
def test_bad_input_names_its_cause(nlp, arguments, cause):
    with pytest.raises(InputError, match=cause):
        next(nlp.pipe([arguments]))


def test_pipe_refuses_one_text(nlp):
    with pytest.raises(InputError, match="many texts"):
        nlp.pipe("Cy ran.")
