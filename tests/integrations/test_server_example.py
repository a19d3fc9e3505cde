import json
import re

import pytest

import whenabouts
from whenabouts.integrations.server.workspace import page_source


@pytest.mark.shipped
def test_the_pages_example_comes_out_right_with_small():
    example = re.search(r"const EXAMPLE = \{(.*?)\};", page_source(), re.S)[1]
    date, *parts = map(json.loads, re.findall(r'"[^"]*"', example))
    doc = whenabouts.load("small", typical=False)("".join(parts), date=date)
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
