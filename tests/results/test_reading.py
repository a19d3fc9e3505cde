import copy
import itertools
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from whenabouts import Answer, Doc, Match
from whenabouts.errors import InputError
from whenabouts.view import FORMATS, render

#: Written by the first release, which had neither `answers` nor `anchors`.
EARLY = json.loads(Path(__file__).with_name("result-0.1.0.json").read_text())


def _as_json(doc):
    return json.loads(json.dumps(doc.to_dict(), allow_nan=False))


def _orderings(doc):
    return [doc.relation(a, b) for a, b in itertools.product(doc.events, repeat=2)]


def _asked(doc):
    e = doc.events[1]
    match = Match(event=e.id, start=e.start, end=e.end, text=e.text, probability=0.7, when=e.when)
    found = Answer(question="What came first?", events=(e.id,), matches=(match,), about=("e1",))
    return replace(doc, answers=(found, Answer(question="Why?", warning="Not about time.")))


@pytest.mark.parametrize("seed", range(12))
def test_a_result_comes_back_whole(random_doc, seed):
    doc = replace(_asked(random_doc(seed, 10)), id={"feed": ["a", 1]})
    back = Doc.from_dict(_as_json(doc))
    assert (back, back.anchors) == (doc, doc.anchors)
    assert _orderings(back) == _orderings(doc)
    assert [render(back, format) for format in FORMATS] == [render(doc, format) for format in FORMATS]


@pytest.mark.parametrize("seed", range(12))
def test_missing_anchors_are_worked_out_again(random_doc, seed):
    doc = random_doc(seed, 10)
    stored = _as_json(doc)
    del stored["anchors"], stored["answers"]
    back = Doc.from_dict(stored)
    assert (back, _orderings(back)) == (doc, _orderings(doc))


def test_a_result_of_the_first_release_opens_whole():
    doc = Doc.from_dict(EARLY)
    again = _as_json(doc)
    again["times"] = [{key: time[key] for key in EARLY["times"][0]} for time in again["times"]]
    assert {key: again[key] for key in EARLY} == EARLY
    assert {(time.reference, time.inferred, time.offset) for time in doc.times} == {(None, False, None)}
    assert doc.answers == ()
    found = doc.relation("e2", "e4")
    assert found.label == "before"
    assert [(step.target, step.times) for step in found.chain] == [("e1", ()), ("e4", ("t1", "t4"))]


def test_an_empty_result_and_later_fields():
    assert Doc.from_dict(Doc(text="").to_dict()) == Doc(text="")
    later = EARLY | {"mood": 1, "events": [event | {"rules": []} for event in EARLY["events"]]}
    assert Doc.from_dict(later) == Doc.from_dict(EARLY)


def _changed(result, path, value):
    result = part = copy.deepcopy(result)
    for key in path[:-1]:
        part = part[key]
    if value is ...:
        del part[path[-1]]
    else:
        part[path[-1]] = value
    return result


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], 2, "format 2, and this release reads up to 1. Upgrade"),
        (["format"], ..., 'no "format"'),
        (["format"], "1", "format: Input should be a valid integer"),
        (["events"], ..., "events: Field required"),
        (["date"], "Friday", "'Friday' is not an ISO 8601 date"),
        (["events", 0, "start"], "10", "events.0.start: Input should be a valid integer"),
        (["events", 0, "start"], 11, "events.0: the text has 'losed' at its span, not 'closed'"),
        (["events", 0, "end"], 999, r"events.0: the span \[10, 999\] is empty or outside"),
        (["events", 0, "id"], "e2", "2 events or times have the id 'e2'"),
        (["events", 0, "sentence"], 9, "events.0: there is no sentence 9"),
        (["events", 0, "when", "latest"], "2024-02-31", "events.0.when: '2024-02-31' is not an ISO"),
        (["events", 0, "times"], ["t9"], "events.0.times: there is no time 't9'"),
        (["events", 0, "duration", "label"], "ages", "duration.label: Input should be 'second'"),
        (["relations", 0, "target"], "e9", "relations.0: there is no event 'e9'"),
        (["relations", 0, "probability"], float("nan"), "relations.0.probability"),
        (["answers"], [{"question": "?", "events": ["e9"], "matches": []}], "answers.0: there is no event"),
        (["events"], [1] * 9, "There are 4 more problems"),
    ],
)
def test_a_malformed_result_names_its_fault(path, value, message):
    with pytest.raises(InputError, match=message):
        Doc.from_dict(_changed(EARLY, path, value))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("{}", "not str. Parse JSON text with json.loads"),
        ([], "not list"),
        ({"format": 1, "id": 3, "line": 3, "error": "No text."}, "a record that failed.*No text"),
    ],
)
def test_other_things_are_not_results(given, message):
    with pytest.raises(InputError, match=message):
        Doc.from_dict(given)


def _paths(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*path, key)
        if key != "probabilities":
            yield from _paths(item, (*path, key))


@pytest.mark.parametrize("early", [True, False])
def test_any_damage_is_refused_or_harmless(early):
    result, draw = EARLY if early else _as_json(_asked(Doc.from_dict(EARLY))), random.Random(0)
    paths = list(_paths(result))
    for _ in range(400):
        value = draw.choice([..., None, -1, 0, 3, 10**30, 0.5, True, "", "e1", "t1", "1999", [], [None], {}])
        try:
            doc = Doc.from_dict(_changed(result, draw.choice(paths), value))
        except InputError:
            continue
        _orderings(doc)
        render(doc, "html")
