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
from whenabouts.view.wording import rows

_BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def test_a_piped_table_has_a_line_for_each_event_in_timeline_order(plant):
    header, _, *lines, _, legend = render_table(plant).splitlines()
    assert header.split() == ["#", "Event", "When", "Status", "Lasts"]
    assert [re.split(r"\s{2,}", line) for line in lines] == [
        ["1", "It *opened*", "1988", "finished", "~days"],
        ["2", "a pipe *burst*", "~by 9 Feb 2024", "finished", "~seconds"],
        ["3", "The plant *closed*", "9 Feb 2024", "finished", "three days"],
        ["4", "Crews are *repairing* it", "ongoing", "~weeks"],
        ["5", "It will *reopen*", "Mar 2024", "future", "~hours"],
    ]
    assert legend.startswith("~ marks an inferred date or a typical duration")


def test_empty_columns_and_an_idle_legend_are_left_out(build):
    header, _, line = render_table(build("[She *left*].")).splitlines()
    assert (header.split(), line.split()) == (["#", "Event", "Status"], ["1", "She", "*left*", "finished"])
    assert render_table(Doc(text="")) == "No events found.\n"


@pytest.mark.parametrize("width", [50, 80])
def test_a_fitted_table_wraps_and_loses_nothing(random_doc, width):
    doc = random_doc(1, 40)
    fitted = render_table(doc, width=width)
    assert max(map(cell_len, fitted.splitlines())) <= width
    assert sorted(re.sub(r"[\s─]", "", fitted)) == sorted(re.sub(r"[\s─]", "", render_table(doc)))


@pytest.mark.parametrize("seed", range(3))
def test_a_piped_table_is_laid_out_as_on_a_wide_terminal(random_doc, seed):
    doc = random_doc(seed, 12)
    wide = replace(doc.events[0], phrase=f"日本語の cafe\u0301 👩‍🔧\n{doc.events[0].phrase}")
    doc = replace(doc, events=(wide, *doc.events[1:]))
    assert render_table(doc) == render_table(doc, width=10_000)


def test_users_text_is_neither_markup_nor_control_codes(build):

    doc = build("[It *broke*].")
    event = replace(doc.events[0], phrase="[/red] :smile: \x1b[2J\u202e broke")
    table = render_table(replace(doc, events=(event,)), width=80, colour=True)
    assert r"[/red] :smile: \x1b[2J\u202e " + "\x1b[1mbroke\x1b[0m" in table


@pytest.mark.parametrize(
    ("marked", "date", "words"),
    [
        ("[It will *end*|future] by 15 March.", "2024-03-07", "by 15 Mar 2024"),
        ("[It *ended*] today.", "2024-03-07", "7 Mar 2024"),
        ("[It *ended*] this month.", "2024-03-07", "1–7 Mar 2024"),
        ("[It *ended*] on 5 March at 14:02.", "2024-03-07", "5 Mar 14:02"),
        ("[It *ended*] on 5 March 2021 at 14:02.", "2024-03-07", "5 Mar 2021 14:02"),
        ("[It *ended*] before Friday.", None, "“before Friday”"),
        ("[It *ended*] recently.", "2024-03-07", ""),
        ("[It *ended*] yesterday evening.", "2024-03-07", "6 Mar 2024, evening"),
    ],
)
def test_a_stated_time_in_words(build, marked, date, words):
    (row,) = rows(build(marked, date=date))
    assert (row.when.text, row.when.stated) == (words, bool(words))


def test_the_right_one_of_two_equal_words_is_stressed(build):
    assert rows(build("[She had *had* enough]."))[0].phrase == ("She had ", "had", " enough")
    assert rows(build("[She *had* had enough]."))[0].phrase == ("She ", "had", " had enough")


def test_printable_keeps_ordinary_text():
    assert printable("café 日本 👩‍🔧\nC:\\new") == "café 日本 👩‍🔧\nC:\\new"
    assert printable("a\rb\x9b\u2066\udc80") == r"a\rb\x9b\u2066\udc80"


@settings(derandomize=True, max_examples=100)
@given(st.text(st.characters(categories=["Cc", "Cf", "Cs", "Zl", "Zp", "Ll"])))
def test_printable_leaves_nothing_active(text):
    for character in printable(text).replace("\n", ""):
        assert unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
        assert unicodedata.bidirectional(character) not in _BIDI_CONTROLS


def test_a_guess_that_spans_years_is_given_in_years(build):
    marked = "[It *opened*] on 5 May 1988. [It *grew*]. [It *shut*] on 9 June 2009."
    assert rows(build(marked, "e1 before e2 0.99", "e2 before e3 0.99"))[1].when.text == "1988–2009"


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("[It *grew*].", "from 1988"),
        ("[It *grows*|ongoing].", ""),
        ("[It never *grew*|other].", ""),
        ("[It *grew*] after [it *moved*] in 2009.", ""),
    ],
)
def test_an_inferred_bound_is_shown_only_where_it_tells_something(build, rest, words):
    relations = ["e1 before e2 0.99", *["e2 after e3 0.7"] * ("moved" in rest)]
    doc = build(f"[It *opened*] in 1988. {rest}", *relations)
    (row,) = [row for row in rows(doc) if row.event.id == "e2"]
    assert (row.when.text, row.event.when.earliest) == (words, "1988-01-01")
