import numpy as np
import pytest

from whenabouts.corpora.clauses import clause_of
from whenabouts.model.phrases import choose, spell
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


@pytest.mark.parametrize(
    ("text", "spans", "phrase"),
    [
        ("He left, and never wrote.", [(0, 2), (19, 24)], "He never wrote"),
        ("We didn’t\nreally win.", [(0, 2), (17, 20)], "We didn’t really win"),
        ("They rolled it back at noon.", [(0, 4), (5, 14)], "They rolled it back"),
        ("If not, we ran up a hill.", [(8, 10), (11, 14)], "we ran"),
    ],
)
def test_a_phrase_keeps_its_negation_and_its_particle(text, spans, phrase):
    assert spell(text, spans) == phrase
