import runpy
from pathlib import Path

from whenabouts.corpora.chronologies import GoldRow, Labelled

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/prompted_model.py"))
TEXT = "The dam burst on 2 June 2020. The dam had cracked in May."
ANSWER = """\
1. May 2020 | the dam cracked
2020-06-02 | Dam burst
2020-06-02 | Dam burst

2020-13-45 | Aliens landed
"""


def test_lines_are_matched_to_words_and_scored():
    rows = SCRIPT["rows_of_answer"](ANSWER, TEXT, None)
    assert [[TEXT[a:b] for a, b in row.mentions] for row in rows] == [
        ["The", "dam", "cracked"],
        ["dam", "burst"],
        [],
    ]
    assert [row.date for row in rows] == ["2020-05", "2020-06-02", None]
    gold = [GoldRow(mentions=[(8, 13)], date="2020-06-02"), GoldRow(mentions=[(42, 49)], date="2020-05")]
    figures = SCRIPT["measure"](lambda labels: rows, [Labelled(id="dam", text=TEXT, rows=gold)])
    assert [round(figure) for figure in figures[:6]] == [80, 100, 67, 100, 0, 100]
