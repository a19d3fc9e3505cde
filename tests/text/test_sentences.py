import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.text.sentences import split_sentences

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
    ],
)
def test_headlines_items_and_log_lines_stand_alone(lines, newline):
    assert sentences(newline.join(lines)) == lines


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
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
