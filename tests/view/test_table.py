import re
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from whenabouts.results.doc import Doc
from whenabouts.view.table import render_table
from whenabouts.view.terminal import printable

_BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def _cells(table):
    return [re.split(r"\s{2,}", line.strip()) for line in table.splitlines()]


def test_the_key_rows_with_their_marks(ward):
    header, _, *lines = _cells(render_table(ward))
    assert header == ["#", "When", "Event", "Notes"]
    assert lines[:7] == [
        ["1", "3 days before admission", "She fell"],
        ["2", "She was admitted"],
        ["3", "2019", "She moved house"],
        ["4", "5 Mar 2024 14:02 !", "The surgeon operated", "also dated 6 Mar 2024"],
        ["5", "~5 Mar 2024", "She woke"],
        ["6", "~7 Mar 2024 ?", "She left"],
        ["7", "by 20 Mar 2024", "She will return", "planned"],
    ]
    assert [line[0][:7] for line in lines[8:]] == ["~ marks", "? marks", "! marks", "2 more "]


def test_all_rows_and_the_top_ones(ward):
    assert all(row.title in render_table(ward, all=True) for row in ward.chronology)
    top = render_table(ward, top=2)
    assert [row.id for row in ward.chronology if row.title in top] == ["r2", "r4"]
    assert "7 more events with --all." in top


def test_many_sources_and_typical_lengths_each_get_a_column(case, plant):
    assert _cells(render_table(case))[5][-1] == "notes.txt, line 2 (+1)"
    assert _cells(render_table(plant))[2] == ["1", "1988", "It opened", "days"]


def test_empty_columns_and_an_idle_legend_are_left_out(build):
    header, _, line = _cells(render_table(build("[She *left*].")))
    assert (header, line) == (["#", "Event"], ["1", "She left"])
    assert render_table(Doc(text="")) == "No events found.\n"
    assert render_table(build("[She *said*] so.")) == "No key events found. 1 more event with --all.\n"


def _titled(doc, title):
    return replace(doc, chronology=(replace(doc.chronology[0], title=title), *doc.chronology[1:]))


def test_a_piped_table_is_laid_out_as_on_a_wide_terminal(ward):
    doc = _titled(ward, "日本語の cafe\u0301 👩‍🔧\nopened")
    assert render_table(doc) == render_table(doc, width=10_000)


def test_users_text_is_neither_markup_nor_control_codes(ward):
    table = render_table(_titled(ward, "[/red] :smile: \x1b[2J\u202e"), width=120, colour=True)
    assert r"[/red] :smile: \x1b[2J\u202e" in table


@pytest.mark.parametrize("width", [50, 80])
def test_a_fitted_table_wraps_and_loses_nothing(random_doc, width):
    doc = random_doc(1, 40)
    fitted = render_table(doc, width=width)
    assert max(map(cell_len, fitted.splitlines())) <= width
    assert sorted(re.sub(r"[\s─]", "", fitted)) == sorted(re.sub(r"[\s─]", "", render_table(doc)))


def test_printable_keeps_ordinary_text():
    assert printable("café 日本 👩‍🔧\nC:\\new") == "café 日本 👩‍🔧\nC:\\new"
    assert printable("a\rb\x9b\u2066\udc80") == r"a\rb\x9b\u2066\udc80"


@settings(derandomize=True, max_examples=100)
@given(st.text(st.characters(categories=["Cc", "Cf", "Cs", "Zl", "Zp", "Ll"])))
def test_printable_leaves_nothing_active(text):
    for character in printable(text).replace("\n", ""):
        assert unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
        assert unicodedata.bidirectional(character) not in _BIDI_CONTROLS
