import json
from dataclasses import fields

import jsonschema
import pytest

import whenabouts
from whenabouts.results import chains, schema
from whenabouts.results import doc as values

PUBLISHED = json.loads(schema.SCHEMA_FILE.read_text())


def test_the_published_schema_is_current():
    jsonschema.Draft202012Validator.check_schema(PUBLISHED)
    assert schema.json_schema() == PUBLISHED, (
        f"Run: python -m whenabouts.results.schema > {schema.SCHEMA_FILE}"
    )


@pytest.mark.parametrize("name", ["Event", "Time", "Relation", "When", "Choice", "Answer", "Match", "Notice"])
def test_the_schema_has_every_field(name):
    assert set(getattr(schema, name).model_fields) == {field.name for field in fields(getattr(values, name))}


def test_the_schema_has_every_key():
    assert set(PUBLISHED["properties"]) == set(values.Doc(text="").to_dict())
    assert set(schema.Anchor.model_fields) == {field.name for field in fields(chains.Anchor)}


def test_results_validate_and_wrong_ones_do_not(random_doc):
    validator = jsonschema.Draft202012Validator(PUBLISHED)
    for seed in range(4):
        result = random_doc(seed, 6).to_dict()
        validator.validate(result)
    result["events"][0]["status"]["label"] = "soon"
    assert [error.json_path for error in validator.iter_errors(result)] == ["$.events[0].status.label"]


def test_a_models_result_validates_and_comes_back(toy_model):
    doc = whenabouts.load(toy_model)(
        "Ann paid before Bob left on 3 May. Cy ran for an hour.", date="2024-06-01"
    )
    result = json.loads(json.dumps(doc.to_dict()))
    jsonschema.validate(result, PUBLISHED)
    assert doc.events and whenabouts.Doc.from_dict(result) == doc
