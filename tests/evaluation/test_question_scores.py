import pytest

from whenabouts import Answer, Doc, Match
from whenabouts.corpora.chronologies import GoldQuestion, GoldRow, Labelled
from whenabouts.evaluation.questions import outcome, tabulate
from whenabouts.results.rows import Row

TEXT = "a b c d"
LABELLED = Labelled(id="x", text=TEXT, rows=tuple(GoldRow(mentions=((at, at + 1),)) for at in (0, 2, 4)))
DOC = Doc(text=TEXT, chronology=tuple(Row(id=word, title=word, events=(word,)) for word in "abcd"))


def _listing(words):
    starts = {word: TEXT.index(word) for word in words}
    return {
        "matches": tuple(Match(event=w, start=s, end=s + 1, text=w, probability=1) for w, s in starts.items())
    }


@pytest.mark.parametrize(
    ("kind", "gold", "said", "expected"),
    [
        ("date", {"value": "2020-03"}, {"value": "2020-03-04"}, "right"),
        ("date", {"value": "2020-03"}, {"value": "2020"}, "wrong"),
        ("date", {"value": "2020-03"}, {"warning": "No."}, "refused"),
        ("date", {"refused": True}, {"warning": "No."}, "right"),
        ("date", {"refused": True}, {"value": "2020"}, "wrong"),
        ("length", {"value": "P10D"}, {"value": "P12D"}, "right"),
        ("length", {"value": "P10D"}, {"value": "P2W"}, "wrong"),
        ("yesno", {"value": False}, {"value": True}, "wrong"),
        ("events", {"rows": (0, 1, 2)}, _listing("ab"), "right"),
        ("events", {"rows": (0, 1, 2)}, _listing("abd"), "wrong"),
        ("events", {"rows": (0,)}, {}, "wrong"),
    ],
)
def test_outcomes(kind, gold, said, expected):
    question = GoldQuestion(question="?", operation="any", kind=kind, **gold)
    assert outcome(LABELLED, question, DOC, Answer(question="?", kind=kind, **said)) == expected


def test_the_table_has_shares_of_all_questions_and_of_each_kind():
    questions = tuple(GoldQuestion(question="?", operation="when", kind="date", value=year) for year in "12")
    doc = Doc(text=TEXT, answers=(Answer(question="?", kind="date", value="1"),) * 2)
    scores = tabulate([(LABELLED.model_copy(update={"questions": questions}), doc)])
    assert {score.measure: score.value for score in scores} == {
        **dict.fromkeys(["all: right", "all: wrong", "date: right", "date: wrong"], 50),
        "all: refused": 0,
    }
