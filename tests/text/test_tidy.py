from hypothesis import given
from hypothesis import strategies as st

from whenabouts.text.tidy import Tidy
from whenabouts.text.words import plain


def test_the_tidy_form():
    saved = (
        "\ufeffPlant closes\r\n\r\n  “The cafe\u0301 isn’t\xa0open,”  said the tired on-\r\n"
        "call engi\u00adneer, who had been up all night.\r\n- one\r\n- two \r\n"
    )
    assert Tidy(saved).text == (
        'Plant closes\n\n"The café isn\'t open," said the tired on-call engineer, who had been up all night.'
        "\n\t- one\n\t- two"
    )


def test_a_line_for_each_sentence_is_no_wrapping():
    text = "The plant closed on Friday after a pipe burst.\nIt had opened in the spring of that same year."
    assert Tidy(text).text == text
    assert Tidy(f"{text} It\nwas old.").text == f"{text} It was old.".replace("\n", " ")


@given(st.text(st.sampled_from("Ab1 .-“’'`\n\r\t\xa0\u00ad\u200b\ufeff\u0301\u2029🎉")), st.data())
def test_spans_go_there_and_back(text, data):
    tidy = Tidy(text)
    visible = [at for at, character in enumerate(tidy.text) if not character.isspace()]
    if visible:
        first, last = sorted(data.draw(st.sampled_from(visible)) for _ in range(2))
        start, end = tidy.outward(first, last + 1)
        assert 0 <= start < end <= len(text)
        there = tidy.inward(start, end)
        assert there[0] <= first <= last < there[1]
        letters = [
            [c for c in part if c.isalnum()] for part in (plain(text[start:end])[0], tidy.text[slice(*there)])
        ]
        assert letters[0] == letters[1]
