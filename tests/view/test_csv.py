import csv
import io
from dataclasses import replace

import pytest

from whenabouts.results.doc import Doc
from whenabouts.view.csv import COLUMNS, render_csv


def _read(doc):
    return list(csv.DictReader(io.StringIO(render_csv(doc), newline="")))


def test_a_row_for_each_event_with_its_sentence(plant):
    found = _read(plant)
    assert [(row["event"], row["earliest"], row["latest"], row["dating"]) for row in found] == [
        ("opened", "1988-01-01", "1988-12-31", "stated"),
        ("burst", "", "2024-02-09", "inferred"),
        ("closed", "2024-02-09", "2024-02-09", "stated"),
        ("repairing", "", "2024-02-12", "inferred"),
        ("reopen", "2024-03-01", "2024-03-31", "stated"),
    ]
    closed = found[2]
    assert closed["sentence"] == "The plant closed on 9 February for three days, well after a pipe burst."
    assert closed["times"] == "9 February | three days"
    assert (closed["stated_duration"], closed["typical_duration"]) == ("P3D", "day")
    assert plant.text[int(closed["start"]) : int(closed["end"])] == "closed"


def test_the_header_never_changes(build):
    assert render_csv(Doc(text="")) == ",".join(COLUMNS) + "\r\n"
    assert _read(build("[She *left*]."))[0]["typical_duration"] == ""


@pytest.mark.parametrize(
    ("phrase", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t\r=1", "'=1"),
        ("＝1", "'＝1"),
        ("a;=1", "a;'=1"),
        ('a "b",\n=c', 'a "b", =c'),
    ],
)
def test_no_cell_is_a_formula(plant, phrase, cell):
    assert _read(replace(plant, events=(replace(plant.events[0], phrase=phrase),)))[0]["phrase"] == cell
