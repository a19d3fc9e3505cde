import json
from dataclasses import replace

import jsonschema
import pytest

from whenabouts import Chronology
from whenabouts.errors import InputError
from whenabouts.results import chronology_schema, schema
from whenabouts.timeline.chronology.plain import plain_rows, stated_date

PUBLISHED = json.loads(chronology_schema.SCHEMA_FILE.read_text())


@pytest.fixture
def doc(random_doc):
    doc = random_doc(1, 8)
    return replace(doc, chronology=plain_rows(doc))


def test_the_published_schema_is_current():
    assert schema.json_schema(chronology_schema.Chronology) == PUBLISHED, (
        f"Run: python -m whenabouts.results.chronology_schema > {chronology_schema.SCHEMA_FILE}"
    )


def test_a_chronology_validates_and_comes_back(doc):
    chronology = Chronology.of(doc, "a.txt")
    result = json.loads(json.dumps(chronology.to_dict()))
    jsonschema.validate(result, PUBLISHED)
    assert Chronology.from_dict(result) == chronology


def test_a_row_cites_its_words(doc):
    chronology = Chronology.of(doc)
    assert [chronology.words(row.mentions[0]) for row in chronology] == [each.text for each in doc.timeline]
    for row in chronology:
        assert tuple(passage.id for passage in row.evidence) == row.because


@pytest.mark.parametrize(
    ("change", "message"), [({"source": "s9"}, "no source"), ({"end": 10**6}, "outside")]
)
def test_a_mention_outside_the_sources_is_refused(doc, change, message):
    result = Chronology.of(doc).to_dict()
    result["chronology"][0]["mentions"][0] |= change
    with pytest.raises(InputError, match=message):
        Chronology.from_dict(result)


@pytest.mark.parametrize("earliest", ["9999-12-31", "9999-12-31T24:00", "10000-01-01T00:00"])
@pytest.mark.parametrize("latest", ["9999-12-31T24:00", "10000-01-01T00:00"])
def test_a_time_past_the_calendar_gives_no_date(doc, earliest, latest):
    event = doc.events[0]
    assert stated_date(replace(event, when=replace(event.when, earliest=earliest, latest=latest))) is None
