"""The page's example and its questions, with the shipped model."""

import json
import re

import pytest
from fastapi.testclient import TestClient

import whenabouts
from whenabouts.integrations.server import create_app
from whenabouts.integrations.server.workspace import page_source

pytestmark = pytest.mark.shipped


@pytest.fixture(scope="module")
def nlp():
    return whenabouts.load("small", typical=False)


def test_the_pages_example_comes_out_right_with_small(nlp):
    example = re.search(r"const EXAMPLE = \{(.*?)\};", page_source(), re.S)[1]
    date, *parts = map(json.loads, re.findall(r'"[^"]*"', example))
    doc = nlp("".join(parts), date=date)
    words = {event.id: event.text for event in doc.events}
    assert [(words[row.events[0]], row.date, row.factuality) for row in doc.chronology if row.key] == [
        ("warned", "2023-11", "happened"),
        ("postponed", "2023-12", "happened"),
        ("burst", "2024-02-08", "happened"),
        ("closed", "2024-02-09", "happened"),
        ("drained", "2024-02-10", "happened"),
        ("replaced", "2024-02-12", "happened"),
        ("reopen", "2024-03-04", "planned"),
    ]


@pytest.mark.parametrize("sources", [1, 2])
def test_an_answer_follows_the_corrections_and_points_into_its_source(nlp, sources):
    client = TestClient(create_app(nlp), base_url="http://127.0.0.1")
    texts = ["😀 The mill opened in 1988.", "A barge sank in 1995."][:sources]
    documents = [{"name": f"{at}.txt", "result": nlp(text).to_dict()} for at, text in enumerate(texts)]
    corrections = [{"action": "set", "at": {"exact": "opened"}, "date": "1987"}]
    asked = {"documents": documents, "corrections": corrections, "question": "When did the mill open?"}
    answer = client.post("/page/ask", json=asked).json()
    merged = client.post("/page/merge", json={"documents": documents}).json()
    assert "1987" in answer["text"]
    assert answer["quotes"][0][1] == [
        "opened",
        {"source": merged["sources"][0]["id"], "start": 12, "end": 18},
    ]
