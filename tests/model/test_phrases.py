import numpy as np
import pytest

from whenabouts.corpora.clauses import clause_of
from whenabouts.model.phrases import choose
from whenabouts.text.english import load_parser


@pytest.mark.parametrize(
    ("text", "word", "phrase"),
    [
        ("The plant closed last Friday after a pipe burst.", "closed", "The plant closed"),
        ("The old mayor, who was ill, did not sign the bill.", "sign", "The old mayor did not sign the bill"),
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
