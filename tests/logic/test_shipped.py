"""The shipped rules on order and on answers: what they allow, and how they are found by name."""

from itertools import combinations_with_replacement, permutations, product
from pathlib import Path

import numpy as np
import pytest

from whenabouts.errors import RuleError
from whenabouts.logic import ANSWERS, ORDER, SLEER, Predicate, load_rules
from whenabouts.scales import RELATIONS


def label(readings, first, second):
    """The order on which all readings agree, or else vague. A reading gives each event a start."""
    signs = {(starts[first] > starts[second]) - (starts[first] < starts[second]) for starts in readings}
    return {-1: "before", 0: "equal", 1: "after"}[signs.pop()] if len(signs) == 1 else "vague"


def obeys(rules, labels, pairs):
    return rules.loss({"ORDER": np.eye(4)[[RELATIONS.index(name) for name in labels]]}, pairs) == 0


def test_the_order_rules_allow_exactly_what_some_text_could_mean():
    rules, pairs = load_rules("order", ORDER), list(permutations(range(3), 2))
    texts = combinations_with_replacement(product(range(3), repeat=3), 2)
    possible = {tuple(label(readings, *pair) for pair in pairs) for readings in texts}
    assert all(obeys(rules, labels, pairs) for labels in possible)
    for some in ([(0, 1), (1, 0)], [(0, 1), (1, 2), (0, 2)]):
        allowed = {labels for labels in product(RELATIONS, repeat=len(some)) if obeys(rules, labels, some)}
        assert allowed == {tuple(labels[pairs.index(pair)] for pair in some) for labels in possible}


def test_no_event_is_in_both_answers():
    rules = load_rules("answers", ANSWERS)
    assert [str(rule) for rule in rules] == ["disjoint 1.0: BEFORE(e, yes) -> AFTER(e, no)"]
    assert rules.violations({"BEFORE": [0, 0, 1, 1], "AFTER": [0, 1, 0, 1]}).tolist() == [0, 0, 0, 1]
    assert rules.loss({"BEFORE": [[0.1, 0.9]], "AFTER": [[0.4, 0.6]]}) == pytest.approx(0.5)
    assert rules.describe(rules.rules[0]) == (
        'If it is in the answer to "before X", it is outside the answer to "after X"'
    )


@pytest.mark.parametrize(("name", "signature"), [("order", ORDER), ("answers", ANSWERS)])
def test_a_file_of_the_same_name_is_still_read(name, signature, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipped = load_rules(name, signature).families
    assert load_rules(name, SLEER | signature).families == shipped
    with pytest.raises(RuleError, match=f"No such file.*logic.{name.upper()}"):
        load_rules(name)

    Path(name).write_text("mine: DUR(e, day) -> BND(e, day)")
    own = SLEER | {predicate: Predicate(["x", "y"]) for predicate in signature}
    for mine in (load_rules(name), load_rules(name, own), load_rules(Path(name), SLEER | signature)):
        assert list(mine.families) == ["mine"]
    assert load_rules(name, signature).families == shipped
