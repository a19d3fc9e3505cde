import copy
import datetime
import json
import shutil
import subprocess
import sys

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin

from whenabouts import loading
from whenabouts.errors import InputError, ModelError

TEXT = "The 😀 café opened in 1988.  It closed last Friday."
QUESTION = "What happened before it closed?"


@pytest.fixture
def loads(fake, monkeypatch):
    """The options of each load, all of which give the fake pipeline."""
    calls = []
    monkeypatch.setattr(loading, "load", lambda **options: calls.append(options) or fake)
    return calls


def _blank(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("whenabouts", config=config)
    return nlp


def _groups(doc):
    return {name: [(s.text, s.label_, s.id_) for s in group] for name, group in doc.spans.items()}


def test_the_entry_point_imports_next_to_nothing():
    script = (
        "import sys, spacy; before = set(sys.modules); assert spacy.blank('xx').has_factory('whenabouts');"
        "print(*set(sys.modules) - before)"
    )
    # thinc would spend seconds on importing torch.
    command = [sys.executable, "-c", f"import sys; sys.modules['torch'] = None; {script}"]
    added = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "whenabouts.integrations.spacy_factory" in added
    assert not added & {"onnxruntime", "tokenizers", "whenabouts.loading", "whenabouts.timex"}


def test_span_groups_and_extensions(loads, fake):
    doc = _blank(date="2024-02-12", questions=[QUESTION], typical=False, threads=1, device="cuda")(TEXT)
    assert loads == [
        {
            "model": "base",
            "rules": "sleer",
            "typical": False,
            "day_first": None,
            "threads": 1,
            "device": "cuda",
        }
    ]
    assert _groups(doc) == {
        "chronology": [("opened", "happened", "r1"), ("closed", "happened", "r2")],
        "events": [("opened", "finished", "e1"), ("closed", "finished", "e2")],
        "times": [("1988", "DATE", "t1"), ("last Friday", "DATE", "t2")],
        "answers": [("opened", QUESTION, "e1")],
    }
    result = doc._.whenabouts
    assert result == fake(TEXT, date="2024-02-12", questions=[QUESTION])
    assert tuple(span._.whenabouts for span in doc.spans["events"]) == result.events
    key = [row for row in result.chronology if row.key]
    assert key and [span._.whenabouts_row for span in doc.spans["chronology"]] == key
    assert [span[0]._.whenabouts_row for span in doc.spans["chronology"]] == key
    assert doc[-3:-1]._.whenabouts.value == "2024-02-09"
    assert [token.text for token in doc if token._.whenabouts] == [
        "opened",
        "1988",
        "closed",
        "last",
        "Friday",
    ]
    assert doc[:2]._.whenabouts is None
    assert doc[:4].as_doc(copy_user_data=True)._.whenabouts is None


def test_a_doc_has_its_own_date_and_questions(loads):
    nlp = _blank(date="2024-02-12", questions=[QUESTION], spans_prefix="wa_")
    own = nlp.make_doc(TEXT)
    assert own._.whenabouts is None
    own._.whenabouts_date, own._.whenabouts_questions = datetime.date(2020, 1, 6), []
    docs = list(nlp.pipe([own, TEXT, ""]))
    assert [doc.spans["wa_times"][1]._.whenabouts.value for doc in docs[:2]] == ["2020-01-03", "2024-02-09"]
    assert [len(doc.spans["wa_answers"]) for doc in docs] == [0, 1, 0]
    assert len(loads) == 1
    with pytest.raises(InputError, match="list of strings"):
        own._.whenabouts_questions = QUESTION
    with pytest.raises(InputError, match="ISO 8601"):
        own._.whenabouts_date = "Friday"


def test_a_span_takes_the_tokens_that_it_touches(loads):
    nlp = _blank()
    doc = nlp(Doc(nlp.vocab, words=["It", "re-opened/shut"]))
    (span,) = doc.spans["events"]
    assert (span.text, span._.whenabouts.text) == ("re-opened/shut", "opened")


def test_pipe_is_lazy_and_obeys_the_error_handler(loads, fake):
    nlp, failed = _blank(), []
    next(nlp.pipe(["a", "b"]))
    assert fake.texts == ["a"]
    with pytest.raises(RuntimeError):
        list(nlp.pipe(["fail"]))
    nlp.set_error_handler(lambda name, component, docs, error: failed.append((name, docs[0].text)))
    assert [doc.text for doc in nlp.pipe(["a", "fail", "b"])] == ["a", "b"]
    assert failed == [("whenabouts", "fail")]


def test_a_docbin_keeps_everything(loads):
    nlp = _blank(questions=[QUESTION])
    doc = nlp.make_doc(TEXT)
    doc._.whenabouts_date, doc._.whenabouts_questions = datetime.date(2024, 2, 12), iter([QUESTION])
    stored = DocBin(docs=[nlp(doc)], store_user_data=True).to_bytes()
    (back,) = DocBin().from_bytes(stored).get_docs(spacy.blank("xx").vocab)
    assert (back._.whenabouts, _groups(back)) == (doc._.whenabouts, _groups(doc))
    assert back._.whenabouts.relation("e1", "e2") == doc._.whenabouts.relation("e1", "e2")
    assert (back._.whenabouts_date, back._.whenabouts_questions) == ("2024-02-12", (QUESTION,))


def test_a_shipped_model_is_saved_by_name(loads, tmp_path):
    component = _blank(day_first=True, date="2024-02-12").get_pipe("whenabouts")
    component.to_disk(tmp_path / "saved")
    assert [path.name for path in (tmp_path / "saved").iterdir()] == ["component.json"]
    assert _blank().get_pipe("whenabouts").from_disk(tmp_path / "saved").settings == component.settings
    assert not loads


def test_overrides_win_over_what_was_saved(loads, tmp_path):
    (tmp_path / "my.rules").write_text("")
    nlp = spacy.blank("xx")
    for name in ("sentencizer", "first", "when"):
        config = {"typical": False, "date": "2024-02-12", "rules": str(tmp_path / "my.rules")}
        nlp.add_pipe(name) if name == "sentencizer" else nlp.add_pipe("whenabouts", name, config=config)
    nlp.to_disk(tmp_path / "saved")
    saved = spacy.load(tmp_path / "saved").get_pipe("when").settings
    assert (saved.typical, saved.rules.endswith("component.rules")) == (False, True)
    for overrides in (
        {"typical": True, "date": None, "rules": "sleer"},
        {"model": "small", "questions": [QUESTION], "day_first": True, "spans_prefix": "my_"},
    ):
        loaded = spacy.load(tmp_path / "saved", config={"components": {"when": overrides}})
        assert loaded.get_pipe("when").settings == saved.model_copy(update=overrides)
        assert loaded.get_pipe("first").settings == saved
    built = spacy.blank("xx")
    built.add_pipe("whenabouts", "when")
    assert built.from_disk(tmp_path / "saved").get_pipe("when").settings == saved


def test_a_damaged_or_newer_component_is_refused(tmp_path):
    component = _blank().get_pipe("whenabouts")
    saved = lambda **settings: {"component.json": json.dumps(settings).encode()}  # noqa: E731
    for files, message in [
        (saved(format=2), "Upgrade whenabouts"),
        (saved(format=1, typical="often"), "damaged: typical"),
        (saved(format=1, model="<saved>") | {"../outside": b""}, "not a list of files"),
        ({}, "component.json is missing"),
        ([], "not a list of files"),
    ]:
        with pytest.raises(ModelError, match=message):
            component.from_bytes(srsly.msgpack_dumps(files))
    with pytest.raises(ModelError, match="not MessagePack"):
        component.from_bytes(component.to_bytes()[:-3])
    with pytest.raises(ModelError, match="Cannot read"):
        component.from_disk(tmp_path / "none")


def test_a_saved_pipeline_carries_its_model_and_rules(toy_model, tmp_path):
    own, text = shutil.copytree(toy_model, tmp_path / "own"), "Ann paid after Bob left."
    (own / "my.rules").write_text("mine 0.8: BND(e, hour) -> DUR(e, <= hour)\n")
    nlp = _blank(model=str(own), rules=str(own / "my.rules"))
    expected = nlp(text)._.whenabouts
    assert [event.text for event in expected.timeline] == ["left", "paid"]
    nlp.to_disk(tmp_path / "saved")
    data = nlp.to_bytes()
    shutil.rmtree(own)
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    loaded = spacy.load(tmp_path / "saved")
    shutil.rmtree(tmp_path / "saved")
    for back in (loaded, _blank().from_bytes(data)):
        assert back(text)._.whenabouts == expected
        assert len(back.get_pipe("whenabouts").pipeline.rules) == 1

    # Workers are forked from, or get a copy of, a component whose model is already loaded.
    assert [doc._.whenabouts for doc in loaded.pipe([text] * 2, n_process=2, batch_size=1)] == [expected] * 2
    assert copy.deepcopy(loaded.get_pipe("whenabouts"))(nlp.make_doc(text))._.whenabouts == expected


def test_a_saved_pipeline_carries_a_bundled_encoder(toy_model, tmp_path):
    from whenabouts.training.bundle import bundle

    bundle(toy_model, tmp_path / "own", trunk_layers=1)
    _blank(model=str(tmp_path / "own")).to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "own")
    doc = spacy.load(tmp_path / "saved")("Ann paid after Bob left.")
    assert [event.text for event in doc._.whenabouts.timeline] == ["left", "paid"]
