"""The shipped models on real text. The encoder of `base` is downloaded, and that of `large` never is."""

import json
import textwrap
from pathlib import Path

import pytest

import whenabouts
from whenabouts.scales import TYPICAL_FIELDS, TYPICAL_TIMES, UNITS

pytestmark = pytest.mark.shipped

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module", params=["base", "small"])
def nlp(request):
    return whenabouts.load(request.param)


def named(doc):
    return {event.text: event for event in doc.events}


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("Before she paid, she checked the bill.", ["checked", "paid"]),
        ("He limped because he had fallen.", ["fallen", "limped"]),
        ("She locked the door after she fed the cat.", ["fed", "locked"]),
        ("Police arrested two men after the explosion.", ["explosion", "arrested"]),
        ("He retired in 2020. He joined the firm in 1988.", ["joined", "retired"]),
    ],
)
def test_events_come_in_the_order_in_which_they_happened(nlp, text, order):
    timeline = nlp(text).timeline
    assert [(event.rank, event.text) for event in timeline] == list(enumerate(order, 1))


def test_status_phrase_and_date(nlp):
    events = named(
        nlp(
            "A pipe burst on Friday. Crews are repairing it. The plant will reopen on Friday.",
            date="2024-02-12",
        )
    )
    assert [events[word].status.label for word in ("burst", "repairing", "reopen")] == [
        "finished",
        "ongoing",
        "future",
    ]
    assert [events[word].when.earliest for word in ("burst", "reopen")] == ["2024-02-09", "2024-02-16"]
    assert events["burst"].phrase == "A pipe burst"


def test_a_stated_time_does_not_pass_for_a_typical_one(nlp):
    assert named(nlp("It took me an hour to get up from bed."))["get"].duration.label == "minute"
    assert (
        nlp("She slept for two seconds.").events[0].duration
        == nlp("She slept for a year.").events[0].duration
    )


def test_typical_durations_rise_from_a_knock_to_a_reign(nlp):
    texts = ["He knocked on the door.", "They watched a film.", "The dynasty ruled the empire."]
    units = [UNITS.index(nlp(text).events[0].duration.label) for text in texts]
    assert units[0] < units[1] < units[2]


def test_an_article_has_every_field_and_breaks_no_rule(nlp):
    doc = nlp((ROOT / "examples/story.txt").read_text(encoding="utf-8"), date="2024-04-13")
    for event in doc.events:
        for name, labels in TYPICAL_FIELDS.items():
            assert tuple(getattr(event, name).probabilities) == labels
            assert sum(getattr(event, name).probabilities.values()) == pytest.approx(1, abs=0.01)
    fields = {"DUR": "duration", "FREQ": "frequency", "BND": "upper_bound"}
    labels = {
        name: [UNITS.index(getattr(e, field).label) for e in doc.events] for name, field in fields.items()
    }
    labels["TYP"] = [TYPICAL_TIMES.index(event.typical_time.label) for event in doc.events]
    assert len(doc.events) > 20
    assert not nlp.rules.violations(labels).any()
    assert json.loads(json.dumps(doc.to_dict(), allow_nan=False))["text"] == doc.text
    assert doc.events[0].text in doc._repr_html_()


def test_wrapping_and_typography_change_nothing(nlp):
    text = (ROOT / "examples/news.txt").read_text(encoding="utf-8").split("\n\n")[2]

    def summary(variant):
        return [
            (e.text, e.rank, e.status, e.when, e.duration) for e in nlp(variant, date="2024-03-11").events
        ]

    assert summary(textwrap.fill(text, 60).replace("\n", "\r\n")) == summary(text)


def test_questions_about_a_passage(nlp):
    text = "The plant closed after a pipe burst. Crews are repairing the floor, and it will reopen in March."
    asked = {
        "What happened before the plant closed?": ["burst"],
        "What happened before the pipe burst?": [],
        "What is happening now?": ["repairing"],
        "What will happen in the future?": ["reopen"],
    }
    answers = nlp(text, questions=asked.keys()).answers
    assert {answer.question: [match.text for match in answer] for answer in answers} == asked
    assert not any(answer.warning for answer in answers)


def test_a_question_about_an_article_reaches_other_paragraphs(nlp):
    text = (ROOT / "examples/incident.txt").read_text(encoding="utf-8")
    answer = nlp.ask(text, "What happened before the team rolled the release back?", date="2024-03-07")
    found = {match.text for match in answer}
    assert found >= {"traced", "deployed"}
    assert not found & {"recovered", "emailed", "reviewing", "rehearse"}
