from hypothesis import given
from hypothesis import strategies as st

import whenabouts
from whenabouts.text import parsed
from whenabouts.text.parsed import Text
from whenabouts.text.words import find_words

PARTS = [
    "It rained",
    "on-",
    "call",
    ". ",
    " ",
    "\n",
    "\r\n\r\n",
    "- ",
    "“",
    "e\u0301",
    "\u200b",
    "\x1b[0m",
    "12",
]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=25).map("".join)


def test_blocks_sentences_and_words_are_spans_of_the_original():
    text = Text("Notes\r\n\r\nThe pump  failed. We\r\nreplaced it.\r\n\r\n- “Call” Ann\r\n- Pay 12\r\n")
    blocks = ["Notes", "The pump  failed. We\r\nreplaced it.", "- “Call” Ann", "- Pay 12"]
    assert [text[block.span] for block in text.blocks] == blocks
    assert [text[span] for span in text.sentences[1:3]] == ["The pump  failed.", "We\r\nreplaced it."]
    assert [text[span] for span in text.words_in(text.sentences[-1])] == ["Pay"]
    assert "The pump failed. We replaced it." in text.tidy.text


@given(TEXTS)
def test_each_sentence_lies_in_one_block_with_its_own_words(original):
    text = Text(original)
    for start, end in text.sentences:
        assert sum(block.start <= start and end <= block.end for block in text.blocks) == 1
        assert text.words_in((start, end)) == find_words(original, (start, end))


def test_a_word_that_a_span_cuts_ends_with_the_span():
    assert Text("one overlong word").words_in((0, 8)) == [(0, 3), (4, 8)]


def test_a_call_tidies_its_text_once(toy_model, monkeypatch):
    nlp, tidied, tidy = whenabouts.load(toy_model), [], parsed.Tidy.__init__
    monkeypatch.setattr(parsed.Tidy, "__init__", lambda self, text: tidied.append(text) or tidy(self, text))
    nlp("Ann paid on Friday before Bob left.", date="2024-02-12")
    assert tidied == ["Ann paid on Friday before Bob left."]
