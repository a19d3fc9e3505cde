import datetime
import random
import textwrap
from itertools import pairwise

import pytest

from whenabouts.documents.blocks import date_blocks
from whenabouts.text.parsed import Text

PIECES = [
    "\n", "\n", "\n", "\n\n", "\r\n", "\x0c", " ", " ", "\t", " | ", "|", "> ", "# ", "- ", "**", "---",
    ": ", ". ", "From: Ana", "Sent: 3 May 2021 09:00", "Subject: the roof fell in",
    "On 2 Apr 2022, at 19:45, Jo wrote:", "23/08/2021, 20:14 - Ana: ", "[00:01:12] ", "14:02", "<ana> ",
    "Monday", "4 October 2021", "29 Feb", "11th.", "We left", "it rained", "Sep-", "tember", "PARIS, ",
    " - ", "Page 2", "(Lee, 2019)", "[a](b)", "Date", "2019", "Yesterday", "Ana Ruiz  ", "\u200b",
    "\u0130", "\u2029", "03/04/21", "\x1b[0m",
]  # fmt: skip


def blocks(text, today=None, day_first=None):
    return date_blocks(Text(text), (), today and datetime.date.fromisoformat(today), day_first)[0]


def test_any_text_has_ordered_blocks_that_hold_its_sentences():
    rng = random.Random(0)
    for _ in range(1500):
        original = "".join(rng.choices(PIECES, k=rng.randrange(14)))
        text = Text(original)
        found = date_blocks(
            text, (), rng.choice([None, datetime.date(2024, 2, 29)]), rng.choice([None, True])
        )[0]
        assert len(text.masked) == len(original)
        assert all(0 <= block.start < block.end <= len(original) for block in found), original
        assert all(a.end <= b.start for a, b in pairwise(found)), original
        for start, end in text.sentences:
            assert any(block.start <= start and end <= block.end for block in found), original


def described(text, today=None, day_first=None):
    return [
        (block.kind, block.date, block.author, block.dates_events) for block in blocks(text, today, day_first)
    ]


def sentences(original):
    text = Text(original)
    return [
        " ".join(text.tidy.text[slice(*text.tidy.inward(*span))].lower().split()) for span in text.sentences
    ]


def test_a_message_has_its_date_and_author_and_its_header_is_not_read():
    thread = "From: Sam <s@example.com>\nSent: 10 March 2023 09:12\n\nWe paid.\n\n"
    thread += "On 1 Feb 2023, Al wrote:\n> It is due."
    assert described(thread) == [
        ("header", "2023-03-10T09:12", "Sam", False),
        ("message", "2023-03-10T09:12", "Sam", False),
        ("header", "2023-02-01", "Al", False),
        ("message", "2023-02-01", "Al", False),
    ]
    assert sentences(thread) == ["we paid.", "it is due."]


@pytest.mark.parametrize(
    "text",
    [
        "On 3 May 1920 the judge wrote:\n\nIt is so.",
        "12 July 2019 was a Friday.",
        "From: 09:00\nTo: 17:00\nDate: unknown",
        "14:02 It failed.\n14:09 We left.",
        "Item\tPrice\nA new boiler\t1999\nAn old one\t2005",
        "May was there. We left.",
    ],
)
def test_no_date_is_made_up(text):
    assert {block.date for block in blocks(text, "2025-05-20")} == {None}


def test_a_chat_whose_dates_are_ambiguous_says_so():
    chat = "03/04/2021, 20:14 - Ana: it broke\n"
    (block,), (notice,) = date_blocks(Text(chat), (), None, None)
    assert (block.date, notice.kind, notice.about) == ("2021-03-04T20:14", "ambiguous_date", ("b1",))
    assert blocks(chat, day_first=True)[0].date == "2021-04-03T20:14"
    assert blocks(chat + "01/05/2021, 08:00 - Ben: and again")[0].date == "2021-04-03T20:14"


@pytest.mark.parametrize("first", ["2019-01-09", "43474"])
def test_a_row_whose_date_cannot_be_read_says_so(first):
    _, (notice,) = date_blocks(Text(f"Date\tWhat\n{first}\tIt failed.\n43481\tWe left."), (), None, None)
    assert (notice.kind, notice.about[-1]) == ("undated_row", "b3")


def test_a_status_page_runs_backwards_over_midnight():
    page = "3 May 2021\n00:40 Resolved.\n00:10 Mended.\n23:50 Found.\n23:30 Failed."
    assert [block.date for block in blocks(page)[2:4]] == ["2021-05-03T00:10", "2021-05-02T23:50"]


def test_a_dated_bullet_dates_only_what_is_indented_under_it():
    assert [block.date for block in blocks("- 3 May 2021\n  - We met.\n- We left.")] == ["2021-05-03"] * 2 + [
        None
    ]


def test_a_printed_text_has_pages():
    assert [block.page for block in blocks("It rained.\n\f\nWe left.")] == [1, 2]


PROSE = (
    "The Harbour Board met in Leeds on Monday 4 March 2019, and Mr. Okafor told the Minister that the plan "
    "had failed. Nobody from the Home Office was there. It met again at 14:30 on 12 July 2019. We left."
)


@pytest.mark.parametrize("width", range(20, 41))
def test_narrow_quoted_and_lower_case_text_gives_the_same_sentences(width):
    narrow = textwrap.fill(PROSE, width)
    for form in (narrow, textwrap.indent(narrow, "> > "), narrow.lower(), PROSE.lower()):
        assert sentences(form) == sentences(PROSE), form
        assert len(blocks(form)) == 1, form
