"""The labels that are worked out from questions and their answers."""

import numpy as np
import pytest

from whenabouts.corpora.torque import Question
from whenabouts.questions.queries import read_query
from whenabouts.training.tasks.question_labels import (
    TAGS,
    Tagged,
    are_opposite,
    as_scored,
    constraint,
    constraints,
)


def test_constraints_follow_from_the_answers():
    a, b, c = (0, 1), (2, 3), (4, 5)
    pairs = [({a}, {a}), ({a}, {a, b}), ({a, b}, {b}), ({a}, {b}), ({a, b}, {b, c})]
    assert [constraint(*pair) for pair in pairs] == ["equal", "subset", "superset", "disjoint", "overlap"]
    questions = [Question("", frozenset(answer)) for answer in ({a}, (), {a, b})]
    assert list(constraints(questions)) == [(0, 2, "subset")]
    assert len(set(TAGS)) == 36


def test_answers_are_filtered_as_the_scorer_filters_them():
    tagged = [("was", "VBD", "be"), ("very", "RB", "very"), ("ill", "JJ", "ill"), ("and", "CC", "and")]
    tagged += [("sad", "JJ", "sad"), ("talks", "NNS", "talk")]
    starts = np.cumsum([0, *(len(word) + 1 for word, _, _ in tagged)]).tolist()
    words = [
        Tagged((at, at + len(word)), tag, lemma)
        for at, (word, tag, lemma) in zip(starts, tagged, strict=False)
    ]
    was, _, ill, _, sad, talks = (word.span for word in words)
    assert as_scored([ill, sad, talks], words) == {was, talks}


@pytest.mark.parametrize(
    ("second", "opposite"),
    [
        ("What will happen after the plant closed?", True),
        ("What happened after the pipe burst?", False),
        ("What did not happen after the plant closed?", False),
        ("What happened while the plant closed?", False),
    ],
)
def test_which_questions_have_disjoint_answers(second, opposite):
    assert are_opposite(read_query("What happened before the plant closed?"), read_query(second)) == opposite
