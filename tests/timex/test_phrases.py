import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whenabouts.errors import InputError
from whenabouts.timex.phrase_spans import find_time_phrases
from whenabouts.timex.phrases import remove_time_phrases


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It took me an hour to get up from bed.", "I get up from bed."),
        ("It will take us two days to paint it.", "We will paint it."),
        ("It took Tom 3 days to paint it.", "Tom would paint it."),
        ("It took two years for the city to recover.", "The city would recover."),
        ("He took an hour to dress.", "He would dress."),
        ("She spent two years writing it.", "She was writing it."),
        ("They have spent months looking for it.", "They have been looking for it."),
        ("She spent two years in Paris.", "She spent time in Paris."),
        ("On Monday, she left.", "She left."),
        ('"Today we march," he said.', '"We march," he said.'),
        ("Smith, on Monday, said no.", "Smith said no."),
        ("Cook until soft, about 5 to 7 minutes.", "Cook until soft."),
        ("Bake for 1 hour and 10 minutes, or until brown.", "Bake until brown."),
        ("He won an hour-long race in May.", "He won a race."),
        ("It was a three-day event.", "It was an event."),
        ("They lost in last year's election.", "They lost in the election."),
        ("He swims twice a week and runs every morning.", "He swims and runs."),
        ("She served from 1990 to 2005.", "She served."),
        ("It opens on Monday and Friday.", "It opens."),
        ("After two years of work, it sank.", "After work, it sank."),
        ("Two days after the fire, he left.", "After the fire, he left."),
        ("The film (1999) flopped three weeks later.", "The film flopped."),
        ("He left at 7 p.m.", "He left."),
        ("He left on Jan. 3, 2017 by train.", "He left by train."),
        ("The meeting is on Monday.", "The meeting is then."),
        ("But on Friday, it rained all day long.", "But it rained."),
        ("on monday we left", "we left"),
        ("They hold the annual May parade.", "They hold the parade."),
        ("He ruled in the period 1829–1900.", "He ruled in the period."),
        ("", ""),
    ],
)
def test_removal_leaves_a_natural_sentence(sentence, expected):
    assert remove_time_phrases(sentence).text == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "She won for the second time.",
        "He ran for a second term.",
        "They may march, and prices may fall.",
        "Theresa May spoke to the Daily Mail about the Arab Spring.",
        "She is 30 years old, with a five-year-old son.",
        "He won by 2000 votes.",
        "He hit the ball over the net.",
    ],
)
def test_look_alikes_stay(sentence):
    assert remove_time_phrases(sentence).text == sentence


def test_move_follows_a_word_and_loses_a_removed_one():
    rewritten = remove_time_phrases("On Monday, rain fell for hours.")
    assert rewritten.text == "Rain fell."
    assert rewritten.move(11, 15) == (0, 4)
    assert rewritten.move(16, 30) == (5, 9)
    assert rewritten.move(3, 9) is None


def test_a_kept_verb_gets_a_gentler_edit():
    rewritten = remove_time_phrases("She spent two years writing it.", keep=[(4, 9)])
    assert rewritten.text == "She spent time writing it."


def test_a_span_outside_the_sentence_is_refused():
    with pytest.raises(InputError, match="2:9"):
        remove_time_phrases("Go.", keep=[(2, 9)])


def test_a_phrase_includes_its_preposition():
    (phrase,) = find_time_phrases("He slept for about an hour.")
    assert (phrase.start, phrase.core, phrase.end, phrase.kind, phrase.preposition) == (
        9,
        13,
        26,
        "amount",
        "for",
    )


def test_the_stated_time_leaves_no_trace():
    times = [
        "for an hour",
        "for 3 weeks",
        "every day",
        "last night",
        "in March 2020",
        "on Friday",
        "twice a year",
    ]
    for clause in ("she painted the fence", "the dogs barked at Tom"):
        for time in times:
            for sentence in (f"{clause} {time}.", f"{time}, {clause}."):
                sentence = sentence[0].upper() + sentence[1:]
                assert remove_time_phrases(sentence).text == f"{clause[0].upper()}{clause[1:]}."


PIECES = [
    "It took me", "She spent", "to go", "writing", "for", "on", "an", "a", "two years", "an hour", "of",
    "Monday", "Monday's", "May 3", "and", "or until", "daily", "three-day", "egg", "was", ",", ".", "(", ")",
    '"', "ß", "İ", "every day", "1999", "within", "for Tom", "all night", "—",
]  # fmt: skip


def test_kept_words_always_survive_and_moves_are_true():
    generator = random.Random(0)
    for _ in range(3000):
        sentence = " ".join(generator.choices(PIECES, k=generator.randint(1, 9)))
        spans = [match.span() for match in re.finditer(r"\w+", sentence)]
        keep = generator.sample(spans, min(len(spans), generator.randint(0, 2)))
        rewritten = remove_time_phrases(sentence, keep=keep)
        assert "  " not in rewritten.text, sentence
        for start, end in spans:
            moved, word = rewritten.move(start, end), sentence[start:end].lower()
            assert moved or (start, end) not in keep, sentence
            if moved and word not in ("a", "an"):
                assert rewritten.text[slice(*moved)].lower() == word, sentence


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
def test_text_without_a_phrase_is_untouched(text):
    assert remove_time_phrases(text).text == text or find_time_phrases(text)
