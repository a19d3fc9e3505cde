"""The names that the manual of 0.1.0 gives with their modules."""

import json
import pkgutil
import runpy

import pytest

RELEASED = {
    "whenabouts": "Answer Doc Event Match Pipeline Relation Time WhenaboutsError load",
    "whenabouts.batch": "Keys Settings Source run",
    "whenabouts.corpora.download": "download",
    "whenabouts.corpora.timeml": "read_timeml",
    "whenabouts.integrations.ray_batch": "run_on_ray",
    "whenabouts.integrations.ray_mining": "mine_on_ray",
    "whenabouts.integrations.server": "create_app",
    "whenabouts.integrations.spacy_extensions": "register_extensions",
    "whenabouts.limits": "QUESTIONS",
    "whenabouts.logic": "ORDER Predicate load_rules parse_rules",
    "whenabouts.mining": "Caps mine mine_sentences read_tuples",
    "whenabouts.stored.schema": "SCHEMA_FILE",
    "whenabouts.text.documents": "read_document",
    "whenabouts.timeline": "arrange",
    "whenabouts.timex": "find_times",
    "whenabouts.timex.phrases": "remove_time_phrases",
    "whenabouts.timex.values": "interval",
    "whenabouts.view": "render",
}


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_still_import(module):
    for name in RELEASED[module].split():
        assert pkgutil.resolve_name(f"{module}:{name}")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_the_released_command_prints_the_schema(capsys):
    names = runpy.run_module("whenabouts.stored.schema", run_name="__main__")
    assert json.loads(capsys.readouterr().out) == json.loads(names["SCHEMA_FILE"].read_text())
