import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.encoder.tokens import Tokenizer
from whenabouts.text.parsed import Text
from whenabouts.text.words import find_words


@pytest.fixture(scope="module", params=["roberta", "bert"])
def tokenizer(request, make_encoder):
    return Tokenizer(make_encoder(request.param) / "tokenizer.json", longest=32)


def windows(tokenizer, text):
    return list(tokenizer.windows(Text(text), 16))


@given(
    st.lists(
        st.sampled_from(["Ann", "paid", "zebra", "🎉", "left.", "\n\n", "“Bob", "  ", "\u00a0"]), max_size=60
    )
)
def test_every_word_is_read_and_found_again(tokenizer, words):
    text = " ".join(words)
    unread = set(find_words(text, (0, len(text))))
    for window in windows(tokenizer, text):
        assert len(window.ids) <= 32
        for start, end in find_words(text, window.span):
            ((first, stop),) = window.rows([(start, end)])
            assert (window.starts[first - 1], window.ends[stop - 2]) == (start, end)
            unread.discard((start, end))
    assert not unread


def test_a_sentence_too_long_for_the_encoder_is_cut_and_not_truncated(tokenizer):
    text = " ".join(["Ann paid"] * 100)
    pieces = sorted({piece.span for window in windows(tokenizer, text) for piece in window.pieces})
    assert "".join(text[start:end] for start, end in pieces) == text
    assert sum(len(window.ids) - 2 for window in tokenizer.alone(text)) == 200


def test_layout_and_quote_style_do_not_change_the_tokens(tokenizer):
    (one,), (other,) = tokenizer.alone('"Ann paid," Bob\'s'), tokenizer.alone("“Ann\u00a0paid,”\r\n Bob’s")
    assert one.ids.tolist() == other.ids.tolist()


def test_special_tokens_in_a_text_are_text(tokenizer):
    (window,) = tokenizer.alone("<mask> [MASK]")
    assert tokenizer.mask not in window.ids
