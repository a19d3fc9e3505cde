import json
import random
import re
from functools import cache
from itertools import combinations
from pathlib import Path

import pytest

import whenabouts
from whenabouts.results.chains import label_by_rank
from whenabouts.timeline.dating import bounds
from whenabouts.timex.prefixes import extent

pytestmark = pytest.mark.shipped
CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_text().splitlines()))


@cache
def model(name):
    return whenabouts.load(name, typical=False)


def row_at(doc, word):
    word, _, nth = word.partition("#")
    start = [found.start() for found in re.finditer(rf"\b{word}\b", doc.text)][int(nth or 1) - 1]
    [event] = [event for event in doc.events if event.start == start]
    [row] = [row for row in doc.chronology if event.id in row.events]
    return row


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_case(case):
    doc, places = model("base")(case["text"], date=case["date"]), []
    for wanted in case["rows"]:
        row, *others = (row_at(doc, word) for word in wanted["words"])
        assert all(other == row for other in others)
        assert row.date == wanted["date"]
        assert wanted.get("title_has", "") in row.title.lower()
        for field in wanted.keys() & {"factuality", "key", "actor"}:
            assert getattr(row, field) == wanted[field]
        places.append(doc.chronology.index(row))
    assert places == sorted(set(places))


@pytest.mark.parametrize("seed", range(5))
def test_nothing_in_a_result_contradicts_its_rows(seed):
    texts = random.Random(seed).sample([case["text"] for case in CASES], 6)
    doc = model("small")("\n\n".join(texts), date="2024-03-12" if seed % 2 else None)
    events = {event.id: event for event in doc.events}
    assert sorted(name for row in doc.chronology for name in row.events) == sorted(events)
    ranks = [events[name].rank for row in doc.chronology for name in row.events]
    assert ranks == sorted(ranks)
    dated = [row for row in doc.chronology if row.date]
    assert not any(extent(b.date).end <= extent(a.date).start for a, b in combinations(dated, 2))
    for row in dated:
        assert row.because and row.basis and 0 < row.confidence <= 1
        for low, high in (bounds(events[name].when) for name in row.events):
            assert low < extent(row.date).end and extent(row.date).start < high
    for relation in doc.relations:
        assert relation.label in (
            "vague",
            label_by_rank(events[relation.source].rank, events[relation.target].rank),
        )
    assert whenabouts.Doc.from_dict(json.loads(json.dumps(doc.to_dict()))) == doc


@pytest.mark.parametrize("name", ["small", "base"])
@pytest.mark.parametrize(
    ("text", "noun"),
    [
        ("On 3 May 2021 she underwent a biopsy of the left kidney. She went home the next day.", "biopsy"),
        ("He was admitted on 3 May 2021. Chest radiography showed a collapsed lung.", "radiography"),
        ("On 3 May 2021 the tenant filed a petition. The court denied the petition in June.", "petition"),
    ],
)
def test_a_noun_that_a_reader_would_list_has_a_dated_key_row(name, text, noun):
    row = row_at(model(name)(text), noun)
    assert (row.key, row.date) == (True, "2021-05-03")


@pytest.mark.parametrize(
    ("text", "word", "factuality"),
    [
        ("The buyer contends that the dealer altered the meter in May 2020.", "altered", "claimed"),
        ("Police accused the driver of stealing the van on 2 May 2020.", "stealing", "claimed"),
        ("She alleges that the nurse, who resigned on 2 May 2020, lost the chart.", "resigned", "happened"),
    ],
)
def test_only_what_is_alleged_is_claimed(text, word, factuality):
    assert row_at(model("base")(text), word).factuality == factuality
