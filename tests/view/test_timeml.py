import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from lxml import etree

from whenabouts.corpora.timeml import read_timeml
from whenabouts.errors import InputError
from whenabouts.results.doc import Doc
from whenabouts.timex import find_times
from whenabouts.view.timeml import render_timeml
from whenabouts.view.timeml_values import schema_value

SCHEMA = etree.XMLSchema(file=Path(__file__).with_name("timeml.xsd"))


def valid(doc):
    root = etree.fromstring(render_timeml(doc).encode())
    SCHEMA.assertValid(root)
    return root


@pytest.fixture
def read_back(tmp_path):
    def read(doc, **options):
        (tmp_path / "doc.tml").write_bytes(render_timeml(doc, name="a<b", **options).encode())
        return read_timeml(tmp_path / "doc.tml")

    return read


def test_every_kind_of_time_is_valid():
    for cases in Path(__file__).parents[1].glob("timex/*.jsonl"):
        for case in map(json.loads, cases.read_text(encoding="utf-8").splitlines()):
            text, date = case["text"], case.get("date")
            valid(Doc(text=text, date=date, times=find_times(text, date)[0]))
    with pytest.raises(etree.DocumentInvalid):
        SCHEMA.assertValid(
            etree.fromstring(render_timeml(Doc(text="", date="2024-02-12"), tieval=True).encode())
        )


@pytest.mark.parametrize(
    ("date", "words", "values"),
    [
        (None, "at 2020-05-01T01:00+02:00", ["XXXX-XX-XX", "2020-04-30T23:00Z"]),
        ("20240212", "for two weeks and three days", ["2024-02-12", "P17D"]),
        ("2024-02-12 09:30:05.25-05:00", "for two weeks", ["2024-02-12T14:30:05Z", "P2W"]),
        (None, "for several decades", ["XXXX-XX-XX", "PXE"]),
        (None, "on 3 March 44 BC at noon", ["XXXX-XX-XX", "BC0044-03-03"]),
        (None, "at 5 p.m. EST", ["XXXX-XX-XX", "XXXX-XX-XXT17:00"]),
    ],
)
def test_values_take_the_schemas_forms(build, date, words, values):
    assert valid(build(f"[It *ran*] {words}.", date=date)).xpath("//TIMEX3/@value") == values


@pytest.mark.parametrize(
    ("kind", "label"),
    [("BEGUN_BY", "contains"), ("ENDED_BY", "contains"), ("BEGINS", "during"), ("ENDS", "during")],
)
def test_the_reader_knows_events_that_share_an_end(build, tmp_path, kind, label):
    timeml = render_timeml(build("[It *ran*] and [it *shut*].", "e1 equal e2 0.9"))
    (tmp_path / "doc.tml").write_text(timeml.replace("SIMULTANEOUS", kind))
    assert list(read_timeml(tmp_path / "doc.tml").containments.values()) == [label]


@pytest.mark.parametrize("seed", range(15))
def test_it_is_valid_and_reads_back(random_doc, read_back, seed):
    doc = random_doc(seed, 20)
    valid(doc)
    back, standard = read_back(doc, tieval=True), read_back(doc)
    assert replace(standard, times=back.times) == back
    assert [time.value for time in standard.times] == [schema_value(time.value) for time in doc.times]
    spans = {part.id: (part.start, part.end) for part in (*doc.events, *doc.times)}
    pairs = {(spans[r.source], spans[r.target]): r for r in doc.relations}
    assert (back.text, back.date) == (doc.text, doc.date)
    assert back.times == tuple(
        replace(time, reference=None, inferred=False, offset=None) for time in doc.times
    )
    assert back.events == tuple(spans[event.id] for event in doc.events)
    assert back.time_links == {(spans[event.id], spans[name]) for event in doc.events for name in event.times}
    assert back.directions == {
        pair: r.label for pair, r in pairs.items() if r.label in ("before", "after") and not r.containment
    }
    assert {pair: kind for pair, kind in back.containments.items() if kind != "none"} == {
        pair: r.containment for pair, r in pairs.items() if r.containment
    }


def test_line_ends_markup_and_astral_characters_survive(build, read_back):
    doc = build("\r\n😀 <b> &amp; \r\x85\u2028 [It *broke*]\r\nin 1988.\r\n")
    doc = replace(doc, text=doc.text + "]]></TEXT>")
    back = read_back(doc)
    assert (back.text, back.times) == (doc.text, doc.times)
    assert back.text[slice(*back.events[0])] == "broke"


def test_what_xml_cannot_hold_is_replaced_in_place_and_reported(build, read_back, caplog):
    back = read_back(build("\x00\x0c\uffff [It *broke*]."))
    assert back.text == "\ufffd\ufffd\ufffd It broke."
    assert back.events == ((7, 12),)
    assert "3 of the text's characters" in caplog.text


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("in May 2020", "IS_INCLUDED"),
        ("at 2020-05-01T10:00+02:00", "IS_INCLUDED"),
        ("before May 2020", "BEFORE"),
        ("after May 2020", "AFTER"),
        ("by May 2020", "VAGUE"),
        ("for three days", "DURING"),
        ("on Friday", "IS_INCLUDED"),
        ("before Friday", "VAGUE"),
    ],
)
def test_a_tie_to_a_time_follows_the_wording(build, words, kind):
    root = ElementTree.fromstring(render_timeml(build(f"[It *ran*] {words}.")))
    assert {link.get("relatedToTime"): link.get("relType") for link in root.iter("TLINK")} == {
        "t1": kind,
        "t0": "BEFORE",
    }


def test_the_attributes_of_tievals_dialect_agree_with_the_standard_ones(plant):
    root = ElementTree.fromstring(render_timeml(plant, tieval=True))
    assert root.find("TIMEX3").attrib == root.find("DCT/TIMEX3").attrib
    for element in root.find("TEXT"):
        start, end = map(int, element.get("offsets").split())
        assert plant.text[start:end] == element.text
        assert start in range(*plant.sentences[int(element.get("sent_idx"))])
    for link in root.iter("TLINK"):
        assert link.get("from") == link.get("eventInstanceID")
        assert link.get("to") == link.get("relatedToEventInstance", link.get("relatedToTime"))


def test_spans_may_nest_but_not_cross(build, read_back):
    doc = build("[It *ran*] in May 2020.")

    def moved(start, end):
        return replace(doc, events=(replace(doc.events[0], start=start, end=end, text=doc.text[start:end]),))

    assert read_back(moved(3, 18)).events == ((3, 18),)
    assert read_back(moved(10, 13)).times == doc.times
    with pytest.raises(InputError, match="'ran in May' and 'May 2020'"):
        render_timeml(moved(3, 13))


def test_an_empty_text(read_back):
    assert read_back(Doc(text="")).text == ""


def test_a_recurring_time_keeps_its_count(build):
    timeml = render_timeml(build("[It *runs*] twice every week."))
    (timex,) = ElementTree.fromstring(timeml.encode()).iterfind("TEXT//TIMEX3")
    assert [timex.get(name) for name in ("value", "freq", "quant")] == ["P1W", "2X", "EVERY"]
