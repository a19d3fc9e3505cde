"""What a trained question tower answers, and what it refuses."""

import json
import re
import shutil

import pytest

import whenabouts
from whenabouts.errors import InputError, ModelError


@pytest.fixture
def nlp(model):
    return whenabouts.load(model)


def words(answer):
    return [match.text for match in answer]


def test_an_answer_is_events_and_nothing_is_an_answer(nlp):
    text = "Ann paid after Bob left."
    answer = nlp.ask(text, "What happened after Bob left?")
    assert (answer.events, answer.about, answer.warning) == (("e1",), ("e2",), None)
    assert [(m.start, m.end, m.text, m.source) for m in answer] == [(4, 8, "paid", "text")]
    assert 0.5 < answer.matches[0].probability <= 1
    nothing = nlp.ask(text, "What happened before Bob left?")
    assert (nothing.events, nothing.warning, bool(nothing)) == ((), None, False)


def test_an_answer_does_not_depend_on_the_other_questions_and_the_text_is_read_once(nlp, monkeypatch):
    text = "Dee ate before Max ran."
    questions = [
        f"What happened {way} {clause}?" for way in ("before", "after") for clause in ("Max ran", "Dee ate")
    ]
    alone = [nlp.ask(text, question) for question in questions]
    read, prefixes = nlp.runtime.read_prefix, []
    monkeypatch.setattr(
        nlp.runtime, "read_prefix", lambda ids, *rest: prefixes.append(ids) or read(ids, *rest)
    )
    doc = nlp(text, questions=questions * 10)
    assert len(prefixes) == 1
    for together, single in zip(doc.answers, alone * 10, strict=True):
        assert together.events == single.events
        assert [m.probability for m in together] == pytest.approx([m.probability for m in single], abs=2e-4)
    assert doc.events == nlp(text).events


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Who paid?", "does not ask about time"),
        ("What colour is the car now?", "does not ask about time"),
        ("What happened after that?", "does not name the event"),
        ("What happened before the earthquake?", "does not seem to mention"),
    ],
)
def test_a_question_that_cannot_be_answered_gets_a_warning(nlp, question, reason):
    refused, answered = nlp(
        "Ann paid after Bob left.", questions=[question, "What has already finished?"]
    ).answers
    assert reason in refused.warning
    assert refused.events == ()
    assert words(answered) == ["paid", "left"]


def test_a_long_text_is_answered_from_its_chronology(nlp):
    days = ["Ann paid", "Bob called", "Cy called", "Dee ate", "Eve called", "Max called", "Bob ran"]
    text = " ".join(f"{clause} on {day} March 2024." for day, clause in enumerate(days, 1))
    verbs = [match.span() for match in re.finditer("paid|called|ate|ran", text)]
    doc = nlp(text, events=verbs, questions=[f"What happened {way} Dee ate?" for way in ("before", "after")])
    assert [answer.about for answer in doc.answers] == [("e4",), ("e4",)]
    assert {match.source for answer in doc.answers for match in answer} == {"timeline"}
    assert [answer.events for answer in doc.answers] == [("e1", "e2", "e3"), ("e5", "e6", "e7")]


def test_a_result_is_read_again_for_the_tower(nlp):
    text, question = "Ann paid after Bob left.", "What happened after Bob left?"
    assert nlp.ask(nlp(text), question) == nlp.ask(text, question)


def test_an_empty_text_answers_nothing(nlp):
    status, named = nlp("", questions=["What will happen?", "What happened before Bob left?"]).answers
    assert (status.events, status.warning) == ((), None)
    assert "does not seem to mention" in named.warning


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ("What happened?", "list of strings"),
        ([3], "must be a string"),
        ([" "], "is empty"),
        (["What happened \ud800?"], "surrogate"),
        (["what " * 200], "limit is 500"),
        (["What happened?"] * 1001, "limit is 1,000"),
    ],
)
def test_bad_questions_are_refused(nlp, questions, message):
    with pytest.raises(InputError, match=message):
        nlp("Ann paid.", questions=questions)


def test_a_model_without_the_tower_says_so(toy_model):
    with pytest.raises(ModelError, match="no questions tower"):
        whenabouts.load(toy_model).ask("Ann paid.", "What happened?")


def test_the_command_picks_the_answer_out_of_its_sentence(model, run, tmp_path):
    file = tmp_path / "text.txt"
    file.write_text("Ann paid after Bob left.")
    questions = ["What happened after Bob left?", "What happened before Bob left?", "Who [red]paid\x1b?"]
    code, out, _ = run("ask", file, *questions, "--model", model)
    lines = out.splitlines()
    assert code == 0
    assert lines[:3] == [questions[0], "  The text has “paid”.", "    Ann [paid] after Bob left."]
    assert lines[3].startswith("      paid: ")
    assert lines[5:9] == [questions[1], "  Nothing.", "", r"Who [red]paid\x1b?"]
    assert lines[9].startswith("  Warning: ")
    _, out, _ = run("ask", file, questions[0], "--model", model, "--json")
    assert json.loads(out)["answers"][0]["events"] == ["e1"]


def test_predictions_have_a_label_for_each_token(model, data, run, tmp_path):
    code, _, _ = run(
        "evaluate", "torque", "--model", model, "--data", data, "--predictions", tmp_path / "p.json"
    )
    written = json.loads((tmp_path / "p.json").read_text())
    gold = json.loads((data / "torque/individual_dev_end2end_final.json").read_text())
    assert code == 0
    assert written == {name: row["individual_answers"][0]["labels"] for name, row in gold.items()}


def test_an_answer_that_the_detector_missed_becomes_an_event(deeper, tmp_path):
    shy = shutil.copytree(deeper, tmp_path / "shy")
    config = json.loads((shy / "config.json").read_text())
    config["towers"]["narrative"]["settings"]["event_bias"] = -40
    (shy / "config.json").write_text(json.dumps(config))
    nlp, text, question = whenabouts.load(shy), "Ann paid after Bob left.", "What has already finished?"
    assert nlp(text).events == ()
    doc = nlp(text, questions=[question])
    assert words(doc.answers[0]) == [event.text for event in doc.events] != []
    assert set(words(doc.answers[0])) <= {"paid", "left"}
    assert sorted(event for row in doc.chronology for event in row.events) == list(doc.answers[0].events)
    # Events that the caller gives, and those of a longer text, stay as they are.
    assert [event.text for event in nlp(text, events=[(4, 8)], questions=[question]).events] == ["paid"]
    assert nlp(" ".join([text] * 4), questions=[question]).events == ()
