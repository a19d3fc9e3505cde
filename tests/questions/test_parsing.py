import itertools
import random

import pytest

from whenabouts.errors import ModelError
from whenabouts.questions.answering import is_for_the_tower
from whenabouts.questions.matcher import FILE, open_matcher
from whenabouts.questions.parsing import CONTINUES, OPENS, OUTSIDE, best_runs


def _score(scores, runs):
    tags = [OUTSIDE] * len(scores)
    for first, last in runs:
        tags[first : last + 1] = [OPENS] + [CONTINUES] * (last - first)
    return sum(row[tag] for row, tag in zip(scores, tags, strict=True))


def test_the_arguments_are_the_best_by_brute_force():
    chance = random.Random(1)
    for _ in range(50):
        scores = [[chance.random() for _ in range(3)] for _ in range(chance.randint(2, 6))]
        runs = list(itertools.combinations_with_replacement(range(len(scores)), 2))
        pairs = [(a, b) for a in runs for b in runs if a[1] < b[0]]
        assert _score(scores, best_runs(scores, 2)) == max(_score(scores, pair) for pair in pairs)


@pytest.mark.parametrize(
    ("question", "operation", "arguments"),
    [
        ("How soon after the audit was the fine paid?", "gap", ["the audit", "the fine paid"]),
        ("which came first the flood or the move", "which_first", ["the flood", "the move"]),
        ("When  was Ann’s lease signed", "when", ["Ann's lease signed"]),
        ("Was the lease signed in May 2020?", "did_in", ["the lease signed"]),
        ("???", "other", []),
    ],
)
def test_a_question_is_an_operation_with_arguments(question, operation, arguments):
    parse = open_matcher().parser(question)
    assert (parse.operation, parse.arguments) == (operation, arguments)


@pytest.mark.parametrize(
    ("question", "in_a_passage", "in_an_article"),
    [
        ("What happened before the vote?", True, False),
        ("What might happen after the vote?", True, True),
        ("What did not happen before the vote?", True, True),
        ("What happened while she slept?", True, True),
        ("What has already finished?", True, True),
        ("When was the vote?", False, False),
        ("Which came first, the vote or the riot?", False, False),
    ],
)
def test_which_questions_go_to_the_tower(question, in_a_passage, in_an_article):
    parse = open_matcher().parser(question)
    assert (is_for_the_tower(parse, 2), is_for_the_tower(parse, 20)) == (in_a_passage, in_an_article)


def test_a_model_folder_may_have_its_own_matcher(tmp_path):
    assert open_matcher(tmp_path) is open_matcher()
    open_matcher().save(tmp_path / FILE)
    own = open_matcher(tmp_path)
    assert own is not open_matcher() and own.parser("When was the vote?").arguments == ["the vote"]
    (tmp_path / FILE).write_bytes(b"not weights")
    with pytest.raises(ModelError, match="not a question matcher"):
        open_matcher(tmp_path)
