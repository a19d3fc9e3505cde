from dataclasses import replace

import pytest

from whenabouts import Chronology
from whenabouts.errors import InputError
from whenabouts.view.dates import write_length, write_period
from whenabouts.view.entries import Listing
from whenabouts.view.selection import Selection


def _entries(chronology):
    return Listing(chronology, Selection(all=True)).entries


def test_why_a_row_has_its_date(case):
    assert [entry.why for entry in _entries(case) if entry.row.key] == [
        "The text gives no date, only that it was 3 days before admission.",
        "The text gives it no date.",
        "Stated as “2019” (notes.txt, line 1).",
        "Stated as “5 March 2024 at 14:02” (notes.txt, line 2).",
        "Inferred from “5 March 2024 at 14:02” (notes.txt, line 2).",
        "Computed: 2 days after the operation (5 Mar 2024 14:02). The model is unsure of it.",
        "Stated as “20 March 2024” (notes.txt, line 3).",
    ]


def test_each_sentence_is_cited_with_its_place(case):
    entry = _entries(case)[3]
    assert list(map(str, entry.citations)) == ["notes.txt, line 2", "notes.txt, line 3", "letter.pdf, p. 3"]
    assert entry.citations[2].quotation == "The operation went well."
    assert entry.remarks == ["also dated 6 Mar 2024 (notes.txt, line 3)"]


def test_a_very_long_sentence_is_shortened_visibly(build):
    filler = "and so on " * 200
    (entry,) = _entries(Chronology.of(build(f"{filler}[she *left*] {filler}end.")))
    quotation = entry.citations[0].quotation
    assert len(quotation) < 410 and set(quotation.split()) == {"…", "and", "so", "on", "she", "left"}


@pytest.mark.parametrize(
    ("marked", "date", "words"),
    [
        ("[It *ended*] on 5 March at 14:02.", "2024-03-07", "5 Mar 2024 14:02"),
        ("[It *ended*] before Friday.", None, "“before Friday”"),
        ("[It *ended*] at 14:10.", None, "“14:10”"),
        ("[It *ended*] recently.", "2024-03-07", ""),
        ("After [Friday's *storm*], rain.", "2024-03-07", "1 Mar 2024"),
    ],
)
def test_a_time_in_words(build, marked, date, words):
    assert _entries(Chronology.of(build(marked, date=date)))[0].when == words


@pytest.mark.parametrize(
    ("date", "end", "words"),
    [
        ("2019", "2021", "2019–2021"),
        ("2019-06", "2019-08", "Jun–Aug 2019"),
        ("2019-06-03", "2019-06-09", "3–9 Jun 2019"),
        ("2019-06-03", "2020-06-03", "3 Jun 2019 – 3 Jun 2020"),
        ("2019-06-03", "2020", "3 Jun 2019 – 2020"),
        ("2019-06-03T09:00", "2019-06-03T09:45", "3 Jun 2019 09:00–09:45"),
        ("-0043-03-15", None, "15 Mar 44 BC"),
        ("0800", None, "AD 800"),
    ],
)
def test_a_date_is_no_finer_than_it_is_known(date, end, words):
    assert write_period(date, end) == words


@pytest.mark.parametrize(
    ("offset", "words"),
    [
        ("P1D", "1 day after"),
        ("-PT1H30M", "1 hour 30 minutes before"),
        ("P2M", "2 months after"),
        ("PXD", "some days after"),
        ("P0D", "on the day of"),
        ("-PX", "some time before"),
    ],
)
def test_an_offset_in_words(offset, words):
    assert write_length(offset) == words


def test_a_users_choice_is_among_the_top_rows(ward):
    rows = [replace(row, key=True, corrected=("key",)) if row.id == "r6" else row for row in ward.chronology]
    assert [row.id for row in Selection(top=2).of(rows)] == ["r4", "r6"]
    for wrong in ({"top": 0}, {"top": 2, "all": True}):
        with pytest.raises(InputError, match="top"):
            Selection(**wrong)
