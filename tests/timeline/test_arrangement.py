import json
from dataclasses import replace

import pytest

from whenabouts.errors import InputError
from whenabouts.results.chains import Ordering, Step
from whenabouts.results.doc import Doc, Relation
from whenabouts.timeline import arrange


def story(doc):
    return " ".join(event.text for event in doc.timeline)


def test_an_empty_document_is_left_alone():
    assert arrange(Doc(text="")) == Doc(text="")


def test_the_weakest_link_of_a_cycle_is_overruled(arranged):
    doc = arranged("[a] [b] [c].", "e1 after e2 .9", "e1 before e3 .6 contains", "e2 after e3 .8 during")
    assert story(doc) == "c b a"
    assert doc.relations[1] == Relation(
        source="e1", target="e3", label="after", probability=0.4, overruled="before"
    )
    assert doc.relations[2].containment == "during"
    assert [(step.source, step.target) for step in doc.relation("e1", "e3").chain] == [
        ("e1", "e2"),
        ("e2", "e3"),
    ]


def test_dates_outrank_a_prediction_without_a_warning(arranged):
    doc = arranged("He [retired] in {2020|2020}. He [joined] the firm in {1988|1988}.", "e1 before e2 .999")
    assert story(doc) == "joined retired"
    assert doc.relations[0].label == "after"
    assert doc.warnings == ()
    step = Step(source="e1", target="e2", label="after", times=("t1", "t2"))
    assert doc.relation(*doc.events) == Ordering("after", (step,))


def test_vague_stays_vague_unless_dates_decide(arranged):
    doc = arranged(
        "[a] in {May|2020-05}, [b] in {2020|2020}, [c] in {2019|2019}.", "e1 vague e2 .9", "e2 vague e3 .9"
    )
    assert [relation.label for relation in doc.relations] == ["vague", "after"]
    assert doc.relation("e1", "e2") == Ordering("vague")


def test_weak_equals_do_not_chain(arranged):
    weak = arranged("[a] [b] [c].", "e1 equal e2 .6", "e2 equal e3 .5")
    assert [event.rank for event in weak.events] == [1, 1, 2]
    assert [relation.label for relation in weak.relations] == ["equal", "vague"]
    for relations in (
        ["e2 equal e3 .95", "e1 equal e2 .95"],
        ["e1 equal e2 .6", "e1 equal e3 .5", "e2 equal e3 .5"],
    ):
        assert [event.rank for event in arranged("[a] [b] [c].", *relations).events] == [1, 1, 1]


@pytest.mark.parametrize("date", [None, "2024-02-12"])
def test_status_then_text_order_is_the_fallback(arranged, date):
    doc = arranged("[a|future] [b|other]. [c|ongoing]. [d|other] [e]. [f] in {2001|2001}.", date=date)
    assert story(doc) == "d e f c a b"


def test_undated_events_stay_with_the_dates_they_are_told_with(arranged):
    doc = arranged(
        "She [died] on {Friday|2024-02-09}. Friends [mourned]. A [funeral|future] is on {Sunday|2024-02-18}. "
        "Crowds will [come|future].\n\nShe [studied]. She [wed] in {1960|1960}. She [moved].\n\n"
        "She [won] in {1990|1990}. She [toured]. Her books [sell|ongoing].",
        date="2024-02-12",
    )
    assert story(doc) == "studied wed moved won toured died mourned sell funeral come"


def test_a_flashback_moves_up_and_the_story_stays(arranged):
    assert story(arranged("[a]. [b] [c] [d]. [e].", "e2 after e4 .9")) == "a d b c e"


def test_overlapping_dates_keep_the_text_order(arranged):
    assert story(arranged("[a] in {March|2020-03}. [b] in {2020|2020}.")) == "a b"


@pytest.mark.parametrize(
    ("first", "joint", "second", "expected"),
    [
        ("09:30", "", "09:10", "b a"),
        ("23:50", "", "00:10", "a b"),
        ("22:00", "", "07:00", None),
        ("00:10", "", "23:50", None),
        ("09:30", "The next day", "09:10", None),
        ("09:30", "On {Monday|XXXX-WXX-1|e9}", "09:10", None),
    ],
)
def test_clock_times_on_an_unknown_day_order_events_where_safe(arranged, first, joint, second, expected):
    doc = arranged(f"[a] at {{x|XXXX-XX-XXT{first}}}. {joint} [b] at {{y|XXXX-XX-XXT{second}}}.")
    assert doc.relation("e1", "e2").label == {"a b": "before", "b a": "after", None: "vague"}[expected]
    assert story(doc) == (expected or "a b")
    assert doc.events[0].when.earliest is None


def test_zones_are_compared_as_instants(arranged):
    assert story(arranged("[a] at {x|2024-02-12T09:00-05:00}. [b] at {y|2024-02-12T13:00Z}.")) == "b a"


def test_a_bracketed_zone_places_the_local_times(arranged):
    doc = arranged(
        "[a] at {20:30|2019-08-19T20:30} ({0030 UTC|2019-08-19T00:30Z}). "
        "[b] at {2300 UTC|2019-08-19T23:00Z}. [c] at {18:00|2019-08-19T18:00}."
    )
    assert story(doc) == "c b a"
    assert (doc.events[0].when.earliest, doc.warnings) == ("2019-08-19T20:30", ())


def test_a_chain_mixes_relations_and_dates(arranged):
    doc = arranged("[a] [b] in {1988|1988}. [c] in {2020|2020} [d].", "e1 before e2 .8", "e3 equal e4 .7")
    found = doc.relation("e4", "e1")
    assert found.label == "after"
    assert [(step.label, step.target, step.times) for step in found.chain] == [
        ("equal", "e3", ()), ("after", "e2", ("t2", "t1")), ("after", "e1", ()),
    ]  # fmt: skip
    assert doc.relation("e1", "e1") == Ordering("equal")
    assert "_finder" not in json.loads(json.dumps(doc.to_dict(), allow_nan=False))


def test_a_long_chain_needs_no_recursion(arranged):
    count = 1500
    doc = arranged("[a]. " * count, *(f"e{n} after e{n + 1} .9" for n in range(1, count)))
    assert [event.rank for event in doc.events] == list(range(count, 0, -1))
    assert len(doc.relation("e1", f"e{count}").chain) == count - 1


def test_bad_input_is_named(arranged):
    doc = arranged("[a] [b] in {1988|1988}.", "e1 before e2 .8")
    with pytest.raises(InputError, match=r"no event 'e7'.*e1 to e2"):
        doc.relation("e1", "e7")
    relation = doc.relations[0]
    for change, message in [
        ({"date": "Monday"}, "not an ISO date"),
        ({"times": ()}, "tied to 't1'"),
        ({"events": doc.events[:1]}, "names 'e2'"),
        ({"events": doc.events * 2}, "share an id"),
        ({"relations": (replace(relation, label="near"),)}, "Unknown relation"),
        ({"relations": (replace(relation, probability=float("nan")),)}, "from 0 to 1"),
    ]:
        with pytest.raises(InputError, match=message):
            arrange(replace(doc, **change))
