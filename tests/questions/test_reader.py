import itertools

import numpy as np
import pytest

from whenabouts.encoder.branches import Branch, attention_bias
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.questions.features import FEATURES
from whenabouts.questions.focus import WordIndex
from whenabouts.questions.queries import read_query
from whenabouts.questions.reader import WindowSelector, choose_answer
from whenabouts.results.doc import Choice, Event, Relation
from whenabouts.text.parsed import Text
from whenabouts.text.sentences import split_sentences

PLAIN = {"answer_bias": 0.0, "nothing_weight": 1.0}
TEXT = (
    "Ann paid. Bob left. The pilot called. The plane crashed. Eve called. Max ran. Dee saw the crash. Cy ate."
)


def logit(chances):
    return np.log(chances) - np.log1p(-np.asarray(chances))


def events_of(text):
    found = []
    for number, (start, end) in enumerate(split_sentences(text)):
        word = text[start : end - 1].split()[-1]
        status = Choice("finished", {"finished": 0.9, "future": 0.1})
        where = {"start": end - 1 - len(word), "end": end - 1, "sentence": number}
        found.append(
            Event(id=f"e{number + 1}", text=word, phrase=word, probability=1, status=status, **where)
        )
    return found


def test_a_branch_sees_the_stem_and_itself():
    assert (attention_bias([1, 2], prefix=2) == 0).astype(int).tolist() == [
        [1, 1, 1, 0, 0],
        [1, 1, 0, 1, 1],
        [1, 1, 0, 1, 1],
    ]


def test_a_branch_stays_within_the_encoders_positions():
    branch = Branch(np.zeros(3), np.zeros(0), np.zeros((3, 0)))
    assert (branch.positions(5, 20).tolist(), branch.positions(19, 20).tolist()) == ([5, 6, 7], [17, 18, 19])


@pytest.mark.parametrize(
    ("chances", "nothing", "chosen"),
    [([0.9, 0.1, 0.8], 0.02, [0, 2]), ([0.1, 0.1], 0.8, []), ([0.4, 0.05, 0.4], 0.05, [0, 2]), ([], 0.1, [])],
)
def test_the_answer_is_chosen_for_its_expected_f1(chances, nothing, chosen):
    assert choose_answer(logit(chances), logit(nothing), PLAIN).tolist() == chosen


def test_the_choice_is_close_to_the_best_by_brute_force():
    random, regrets = np.random.default_rng(0), []
    sets = np.array(list(itertools.product([0, 1], repeat=5)))
    sizes = sets.sum(axis=1)[:, None] + sets.sum(axis=1)
    overlap = np.where(sizes, 2 * sets @ sets.T / np.maximum(sizes, 1), 1)
    for _ in range(200):
        chances = random.beta(0.4, 0.8, 5).clip(1e-4, 1 - 1e-4)
        truths = np.where(sets, chances, 1 - chances).prod(axis=1)
        said = np.isin(np.arange(5), choose_answer(logit(chances), logit(truths[0]), PLAIN))
        expected = overlap @ truths
        regrets.append(expected.max() - expected[(sets == said).all(axis=1)][0])
    assert np.mean(regrets) < 0.005


@pytest.mark.parametrize(
    ("question", "focus", "referent"),
    [
        ("What happened before the pilot called?", [2], "e3"),
        ("What happened before Eve's call?", [4], "e5"),
        ("What happened after the plane crash?", [3], "e4"),
        ("What happened after the crash?", [3, 6], "e7"),
    ],
)
def test_the_named_event_is_found_by_its_words(question, focus, referent):
    words, query = WordIndex(Text(TEXT)), read_query(question)
    assert words.focus(query) == focus
    assert words.referent(query, [e for e in events_of(TEXT) if e.sentence in focus]).id == referent


def test_a_question_goes_to_the_windows_of_its_event_and_a_general_one_to_all(encoder):
    tokenizer, text = Tokenizer(encoder / "tokenizer.json", 256), Text(TEXT)
    queries = [read_query("What happened before the pilot called?"), read_query("What has finished?")]
    selector, events = WindowSelector(tokenizer, WordIndex(text), queries), events_of(TEXT)
    relations = {("e3", "e4"): Relation(source="e3", target="e4", label="before", probability=0.75)}
    all_posed = [p for w in tokenizer.windows(text, 1) for p in selector.questions_for(w, events, relations)]
    named, general = ([p for p in all_posed if p.number == number] for number in (0, 1))
    assert [[event.id for event in posed.events] for posed in named] == [["e2", "e3"], ["e3", "e4"]]
    assert [event for posed in general for event in posed.events] == events
    crashed = {
        feature: value for feature, value in zip(FEATURES, named[1].branch.features[-1], strict=True) if value
    }
    assert crashed == pytest.approx(
        {"echo": 1, "certainty": 1, "after": 0.75, "not as asked": 0.75}
        | {"finished": 0.9, "future": 0.1, "anchor finished": 0.9, "anchor future": 0.1}
    )
