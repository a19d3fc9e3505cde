"""Checking and explaining rules, and the manual's example."""

import doctest
from pathlib import Path

import numpy as np
import pytest

from whenabouts.errors import InputError
from whenabouts.logic import SLEER, load_rules, parse_rules


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        # Table 2's T=>F and its last rule, as printed.
        ("TYP(e, time_of_day) -> !FREQ(e, hour) | !FREQ(e, minute) | !FREQ(e, second)", "head is true"),
        ("HRCHY(e1, e2, when) & TYP(e1, morning) -> TYP(e1, morning)", "body already implies"),
        ("TYP(e, june) -> TYP(e, month)", "body already implies"),
        ("BND(e, century) -> DUR(e, <= century)", "head is true"),
        ("DUR(e, day) & DUR(e, year) -> BND(e, day)", "no labels make its body true"),
        ("BND(e, day) -> DUR(e, hour) & DUR(e, day)", "never be satisfied"),
        ("BND(e, day) -> DUR(e, > century)", "never be satisfied"),
    ],
)
def test_check_names_a_flawed_rule(rule, message):
    (problem,) = parse_rules(f"good: DUR(e, day) -> BND(e, day)\nbad: {rule}").check()
    assert problem.rule.family == "bad"
    assert str(problem).startswith("line 2: bad can never be") and message in problem.message


def test_check_reports_a_family_that_is_flawed_between_its_ends():
    assert len(parse_rules("r: DUR(e, $u) -> DUR(e, <= $u)").check()) == 8


def peaked(name, *rows):
    return np.array([[row.get(label, 0.0) for label in SLEER[name].labels] for row in rows])


PROBABILITIES = {
    "DUR": peaked("DUR", {"year": 1}, {"minute": 0.9, "hour": 0.1}, {"hour": 1}),
    "FREQ": peaked("FREQ", {"year": 1}, {"second": 0.4, "day": 0.6}, {"day": 1}),
    "HRCHY": peaked("HRCHY", {"during": 1}, {"during": 0.8, "after": 0.2}),
}
PAIRS = [[2, 0], [2, 1]]


def test_explain_gives_the_rules_that_bear_on_an_event_in_order():
    found = load_rules().explain(PROBABILITIES, 1, PAIRS, ["reigned", "cooked", "got {up}"])
    assert [(item.family, item.events, round(item.relevance, 6), round(item.truth, 6)) for item in found] == [
        ("d_f", (1,), 0.9, 0.7),
        ("dd_d", (2, 1), 0.7, 0.3),
        ("f_d", (1,), 0.6, 1.0),
        ("f_d", (1,), 0.4, 0.6),
    ]
    assert [item.sentence for item in found[:2]] == [
        "If it lasts minutes, it happens at most once a minute",
        'If "got {up}" happens during "cooked" and "cooked" lasts minutes, "got {up}" lasts minutes at most',
    ]
    unnamed = load_rules().explain(PROBABILITIES, 1, PAIRS, threshold=0.65)
    assert len(unnamed) == 2 and unnamed[1].sentence.startswith("If event 2 happens during event 1")


@pytest.mark.parametrize(("event", "names"), [(3, None), (-1, None), (0, ["one"])])
def test_explain_refuses_a_missing_event_or_name(event, names):
    with pytest.raises(InputError, match="3 events"):
        load_rules().explain(PROBABILITIES, event, PAIRS, names)


def test_negations_are_put_into_words():
    rules = parse_rules("r: !DUR(e, <= day) -> !(TYP(e, monday) | FREQ(e, < week) & !!BND(e, hour))")
    assert rules.describe(rules.rules[0]) == (
        "If it is longer than days, it is not tied to Monday and "
        "(it happens at most once a week or it has a time limit other than an hour)"
    )


def test_the_manual_runs():
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(manual.replace("```", ""), {}, "rules.md", None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted and not result.failed
