import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.text.sentences import split_sentences

VISIBLE = re.compile(r"[^\s\u00ad\u200b\u2060\ufeff]")
PROSE = (
    "The council met in Leeds on Monday, and Mr. Okafor told the U.S. envoy that the plan had failed. "
    "Nobody from the Home Office was there. It will meet again in March."
)


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["🎉 Mr. Smith left at 9 a.m. on Sept. 30.", "He came back."],
        ["He said, “We lost.", "We will try again.”", "Then he left."],
        ['"Go!" he said.', "She went."],
        ['A stray " mark is here.', "It swallows nothing."],
        ["It cost $3.50 (not much).", "We paid."],
    ],
)
def test_splits_prose(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Plant closes after flood", "The plant closed on Friday after a pipe burst in its boiler room."],
        ["We did this:", "- stopped the pump", "- called the engineer"],
        ["1. Stop the pump.", "2. Call the engineer."],
        ["02:14 the alarm went off", "02:31 an engineer answered"],
        [
            "Council Votes to Close the Northern Water Treatment Plant",
            "It closed on Friday after a pipe burst in its boiler room, he said.",
        ],
        [
            "# Plant closes after the great flood of the spring",
            "iPhones were lost in it, and were not found.",
        ],
        ["Plant closes after the great flood of the spring", "=" * 48, "It closed."],
        *(
            [
                f"{start} the pump in the northern hall {verb} without any warning"
                for verb in ("shook", "stops")
            ]
            for start in (
                *("•", "◦", "+", "—", "(1)", "a)", "1988:", "March 2020 –", "5 March 2024:", "9:30 am -"),
                *("Mar  5 09:30:01 host", "[Tue Mar 05 09:30:01 2024]", "[09:30]", "05/03/2024 09:30"),
                *("2024/03/05 09:30:01", "05.03.2024", "2024-03-05T09:30:01Z", "INFO 2024-03-05 09:30:01"),
                *("[ERROR] 09:30:01", "10.0.0.1 - - [05/Mar/2024:09:30:01 +0000]"),
            )
        ),
    ],
)
def test_headlines_items_and_log_lines_stand_alone(lines, newline):
    assert sentences(newline.join(lines)) == lines


def test_a_wrapped_item_ends_at_the_next():
    items = [
        "- the pump in the northern hall shook and\n  then stopped without any warning at all",
        "- we left",
    ]
    assert sentences("\n".join(items)) == items


def test_no_sentence_holds_a_vast_gap():
    assert sentences("It closed" + " " * 100_000 + "on Friday.") == ["It closed", "on Friday."]


def test_a_long_address_does_not_hide_the_margin():
    text = "The report, which is long, was put up at\nhttps://example.org/" + "a" * 90
    text += "\nand was then read out in full to the Lord\nMayor."
    assert sentences(text) == [text]


@pytest.mark.parametrize("width", range(40, 100, 3))
def test_wrapped_lines_run_on(width):
    assert split_sentences(textwrap.fill(PROSE, width)) == split_sentences(PROSE)
    assert len(split_sentences(PROSE)) == 3


@given(st.text(alphabet=st.sampled_from('Aa1 .!?"”\n\r\t\u00a0\u2028-)🎉') | st.characters(codec="utf-8")))
def test_sentences_are_ordered_trimmed_and_lose_nothing(text):
    spans = split_sentences(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(piece and piece == piece.strip() for piece in sentences(text))
    assert VISIBLE.findall("".join(sentences(text))) == VISIBLE.findall(text)


def test_a_sentence_can_end_in_may():
    assert split_sentences("It fell on 4 May. Dana sued on May. 9.") == [(0, 17), (18, 38)]
