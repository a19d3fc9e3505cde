import sys
from dataclasses import replace

import pandas
import pytest

from whenabouts import Answer, Doc, Match
from whenabouts.errors import InputError, MissingExtraError

TABLES = ["events", "chronology", "times", "relations", "answers", "warnings"]


def test_events_are_rows_in_text_order(plant):
    frame = replace(plant, id=7).to_pandas()
    assert frame["text"].tolist() == ["closed", "burst", "opened", "repairing", "reopen"]
    assert frame["rank"].tolist() == [3, 2, 1, 4, 5]
    closed = frame.iloc[0]
    assert closed[["doc", "earliest", "status", "stated_duration"]].tolist() == [
        7,
        "2024-02-09",
        "finished",
        "P3D",
    ]
    assert closed["duration_probability"] == plant.events[0].duration.probabilities["day"]
    assert frame[frame["duration"] >= "day"]["text"].tolist() == ["closed", "opened", "repairing"]


def test_the_chronology_is_in_time_order(ward):
    frame = ward.to_pandas("chronology").set_index("id")
    assert frame["title"].tolist() == [row.title for row in ward.chronology]
    assert frame.loc["r1", ["offset_from", "offset", "key"]].tolist() == ["r2", "-P3D", True]
    assert frame.loc["r4", ["date", "basis", "conflicts"]].tolist() == [
        "2024-03-05T14:02",
        "stated",
        ("2024-03-06",),
    ]


def test_times_and_relations(plant):
    assert plant.to_pandas("times")["value"].tolist() == [time.value for time in plant.times]
    first = plant.to_pandas("relations").iloc[0]
    assert first[["source", "label", "target", "probability"]].tolist() == ["e1", "after", "e2", 0.97]


def test_a_question_with_no_answer_keeps_a_row(plant):
    match = Match(event="e1", start=10, end=16, text="closed", probability=0.9, when=plant.events[0].when)
    answers = (Answer(question="A?", events=("e1",), matches=(match,)), Answer(question="B?"))
    frame = replace(plant, answers=answers).to_pandas("answers")
    assert frame.loc[0, ["question", "text", "start", "latest"]].tolist() == [
        "A?",
        "closed",
        10,
        "2024-02-09",
    ]
    assert (frame.loc[1, "question"], frame["event"].isna().tolist()) == ("B?", [False, True])


@pytest.mark.parametrize("table", TABLES)
def test_types_do_not_depend_on_the_text(plant, build, table):
    frames = [doc.to_pandas(table) for doc in (plant, Doc(text=""), build("[She *left*]."))]
    assert all(frame.dtypes.equals(frames[0].dtypes) for frame in [*frames, pandas.concat(frames)])


def test_errors_name_the_remedy(plant, monkeypatch):
    with pytest.raises(InputError, match="Choose from: events, times, chronology"):
        plant.to_pandas("event")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(MissingExtraError, match=r"\[pandas\]"):
        plant.to_pandas()
