import re

import numpy as np
import pytest

from whenabouts.corpora.clauses import clause_of
from whenabouts.encoder.tokens import Piece, Window
from whenabouts.events.phrases import LONGEST, candidates, choose, spell
from whenabouts.text.english import load_parser


@pytest.mark.parametrize(
    ("text", "word", "phrase"),
    [
        ("The plant closed last Friday after a pipe burst.", "closed", "The plant closed"),
        ("The old mayor, who was ill, did not sign the bill.", "sign", "The old mayor did not sign the bill"),
        ("It plans to replace the wall.", "replace", "It plans to replace the wall"),
        ("She opened the door and left.", "left", "She left"),
        ("They thanked the woman who found the keys.", "found", "the woman found the keys"),
        ("Nobody expected the collapse of the bridge.", "collapse", "the collapse of the bridge"),
    ],
)
def test_labels_from_the_parse(text, word, phrase):
    (token,) = [token for token in load_parser()(text) if token.text == word]
    assert " ".join(text[start:end] for start, end in filter(None, clause_of(token))) == phrase


@pytest.mark.parametrize("seed", range(50))
def test_a_phrase_holds_its_event_and_repeats_no_word(seed):
    draw = np.random.default_rng(seed)
    count = int(draw.integers(1, 20))
    own = int(draw.integers(count))
    spans = choose([(place, place + 1) for place in range(count)], own, draw.normal(size=(count, 4)))
    places = [place for start, end in spans for place in range(start, end)]
    assert own in range(*spans[-1])
    assert len(set(places)) == len(places)


@pytest.mark.parametrize("seed", range(50))
def test_the_subject_is_the_best_of_all_and_the_first_of_equals(seed):
    draw = np.random.default_rng(seed)
    count = int(draw.integers(1, 20))
    own, scores = int(draw.integers(count)), draw.integers(-3, 3, (count, 4)).astype(np.float32)
    *subject, (start, end) = choose([(place, place + 1) for place in range(count)], own, scores)
    spans = [(left, right) for left in range(count) for right in range(left + 1, count + 1)]
    outside = [(a, b) for a, b in spans if b - a <= LONGEST and (b <= start or a >= end)]
    best = max([(own, own + 1), *outside], key=lambda span: scores[span[0], 0] + scores[span[1] - 1, 1])
    assert subject == ([] if best == (own, own + 1) else [best])


@pytest.mark.parametrize(
    ("event", "words", "own"),
    [
        ("re", ["We", "re-ran", "it", "all"], 1),
        ("ran i", ["We", "re-ran it", "all"], 1),
        ("We", ["We", "re-ran", "it", "all"], 0),
        ("!", ["We", "re-ran", "it", "all", "!"], 4),
    ],
)
def test_the_words_that_an_event_touches_are_one_candidate(event, words, own):
    text = "We re-ran it all!"
    window = Window(np.zeros(0), [Piece((0, len(text)), 0, range(0))], [], [])
    spans, place = candidates(text, window, (text.index(event), text.index(event) + len(event)))
    assert ([text[start:end] for start, end in spans], place) == (words, own)


@pytest.mark.parametrize(
    ("marked", "phrase"),
    [
        ("<He> left, and never <*wrote*>.", "He never wrote"),
        ("<We> didn’t\nreally <*win*>.", "We didn’t really win"),
        ("<They> <*rolled* it> back at noon.", "They rolled it back"),
        ("If not, <we> <*ran*> up a hill.", "we ran"),
        ("<He> <*took* off> his old hat, and sat.", "He took off his old hat"),
        ("<I> thought, <am I going to *live*>?", "am I going to live"),
        ("[i]<t> <*felt*> cold.", "it felt"),
        ("<Fields> agreed <to *plead* guilty>.", "to plead guilty"),
        ("<Ferry> <to *resume*>", "Ferry to resume"),
        ("<Incident *report*: checkout outage>", "Incident report"),
        ("<At last, *paid* 1,991, in all>.", "paid 1,991"),
        ("<They> <had *warned* in {2019}>.", "They had warned"),
        ("<She> <*woke* at {six> on Saturday}.", "She woke"),
        ("<She> <*won* the {2020} election>.", "She won the 2020 election"),
        ('<He> <*called* him a "decent man>".', "He called him a decent man"),
    ],
)
def test_a_phrase_is_mended(marked, phrase):
    """Angle brackets mark the head's spans, asterisks the event, and braces a time."""

    def spans(marks):
        found = re.finditer(f"[{marks}]", marked)
        places = [len(re.sub("[<>*{}]", "", marked[: mark.start()])) for mark in found]
        return list(zip(places[::2], places[1::2], strict=True))

    text = re.sub("[<>*{}]", "", marked)
    assert spell(text, spans("<>"), spans("*")[0], spans("{}")) == phrase
