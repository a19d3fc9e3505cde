import json
from types import SimpleNamespace

import pytest

from whenabouts.batch import Record, Settings, analyse_lines, analyse_record
from whenabouts.batch.parquet import to_table
from whenabouts.errors import ModelError
from whenabouts.results.doc import Answer, Doc


class Model:
    """Answers each question with nothing, unless it is given an error to raise."""

    day_first = True

    def __init__(self, error=None, towers=("questions",)):
        self.error = error
        self.runtime = SimpleNamespace(folder=SimpleNamespace(config=SimpleNamespace(towers=towers)))

    def __call__(self, text, *, date, events, id, questions):
        if self.error:
            raise self.error
        self.events = events
        return Doc(id=id, text=text, date=date, answers=tuple(Answer(question=q) for q in questions or ()))


@pytest.mark.parametrize("own", [["Who?", "When?"], "Who?\n\n When? "])
def test_a_record_s_questions_come_before_those_for_all(own):
    result = analyse_record(Model(), Record(line=1, text="", questions=own), questions=["Why?", "Who?"])
    assert [answer["question"] for answer in result["answers"]] == ["Who?", "When?", "Why?"]


def test_lines_give_results_and_error_lines():
    model = Model()
    lines = ['{"text": "", "date": "3/4/2021"}', "", '{"id": 5, "text": "", "questions": [1]}']
    dated, bad, plain = analyse_lines(
        model, [*lines, '{"text": "Hi", "events": [[0.0, 2.0]]}'], date="2020-01-01"
    )
    assert (dated["date"], plain["date"], repr(model.events)) == ("2021-04-03", "2020-01-01", "[[0, 2]]")
    assert (bad["id"], bad["line"], "must be a string" in bad["error"]) == (5, 3, True)


def test_a_model_s_trouble_stops_the_run_unless_it_only_cannot_answer():
    record, error = Record(line=2, text="", questions=["When?"]), ModelError("No good.")
    assert Settings().analyse(Model(error, towers=()), record).problem == "Line 2: No good."
    with pytest.raises(ModelError):
        Settings().analyse(Model(error), record)


def test_a_fault_on_one_text_is_that_record_s_error():
    assert "IndexError: odd" in Settings().analyse(Model(IndexError("odd")), Record(line=1, text="")).problem


def test_the_device_reaches_the_model(monkeypatch):
    monkeypatch.setattr("whenabouts.loading.load", lambda model, **options: options["device"])
    assert (Settings().load(), Settings(device="cuda").load()) == ("cpu", "cuda")


def test_any_id_can_be_written():
    ids = ["\ud800", {"a": 1}, 7, None]
    results = [json.loads(Settings().analyse(Model(), Record(line=1, id=id, text="")).data) for id in ids]
    assert [result["id"] for result in results] == ids
    assert to_table(results)["id"].to_pylist() == ["\\ud800", '{"a": 1}', "7", None]
