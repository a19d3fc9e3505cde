from hypothesis import given
from hypothesis import strategies as st

from whenabouts.text.words import find_words, plain


def test_words_that_could_be_events():
    text = "She didn’t re-elect Bob's 12 cafe\u0301s."
    words = [text[start:end] for start, end in find_words(text, (0, len(text)))]
    assert words == ["She", "didn’t", "re-elect", "Bob", "cafe\u0301s"]


def test_plain_text_has_single_spaces_and_straight_quotes():
    assert plain("“It’s\u00a0o\u00adver,”\r\n ``he'' said")[0] == '"It\'s over," "he" said'


@given(st.text(alphabet="ab \n\u00a0“’`'\u200b"))
def test_each_plain_letter_knows_its_origin(text):
    cleaned, origins = plain(text)
    assert origins == sorted(set(origins))
    letters = [(at, letter) for at, letter in zip(origins, cleaned, strict=True) if letter.isalpha()]
    assert letters == [(at, letter) for at, letter in enumerate(text) if letter.isalpha()]
