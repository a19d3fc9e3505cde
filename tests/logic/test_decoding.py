"""Rules as hard constraints: decoding, violations and implied labels."""

import random
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from whenabouts import logic
from whenabouts.errors import InputError, RuleError
from whenabouts.logic import SLEER, Predicate, load_rules, parse_rules
from whenabouts.scales import SEASONS, TYPICAL_GROUPS, TYPICAL_TIMES, UNITS

RULES = load_rules()
UNARY = ("DUR", "FREQ", "BND", "TYP")


def every_combination(signature, names):
    axes = np.indices([len(signature[name].labels) for name in names])
    return {name: axis.ravel() for name, axis in zip(names, axes, strict=True)}


def named(predicate, mask):
    return tuple(np.array(SLEER[predicate].labels)[mask])


def is_legal(duration, frequency, bound, time):
    """The shipped one-step rules, restated without the library."""
    lasts, every, within = map(UNITS.index, (duration, frequency, bound))
    limits = {"time_of_day": ("hour", "day"), "weekday": ("day", "week"), "month": ("month", "year")}
    fits = not (frequency == "month" and lasts <= UNITS.index("day"))
    for group, (longest, most_often) in limits.items():
        if time in TYPICAL_GROUPS[group]:
            fits = lasts <= UNITS.index(longest) and every >= UNITS.index(most_often)
    return fits and lasts <= min(every, within)


LEGAL = np.array([is_legal(*labels) for labels in product(UNITS, UNITS, UNITS, TYPICAL_TIMES)])


def assert_decodes_as_brute_force(rules, names, legal, rng, masks):
    combinations = every_combination(rules.signature, names)
    probabilities = {n: rng.dirichlet(np.full(len(rules.signature[n].labels), 0.5), 30) for n in names}
    joint = np.prod([(probabilities[n] * masks.get(n, 1))[:, combinations[n]] for n in names], axis=0)
    best = (joint * legal).argmax(axis=1)
    decoded = rules.decode(probabilities, masks)
    assert {n: decoded[n].tolist() for n in names} == {n: combinations[n][best].tolist() for n in names}


def test_the_shipped_families_and_weights():
    heavy, light = ["t_f", "dd_d", "t_d", "b_d"], ["d_f", "f_d", "d_t", "f_t", "wd_d", "wt_t"]
    assert RULES.families == dict.fromkeys(heavy, 0.8) | dict.fromkeys(light, 0.1)
    assert RULES.check() == []


def test_violations_on_every_combination():
    assert (RULES.violations(every_combination(SLEER, UNARY)) == ~LEGAL).all()


def test_typical_time_never_excludes_a_duration_and_frequency():
    for duration, frequency in product(range(9), repeat=2):
        assert LEGAL.reshape(9, 9, 9, 31)[duration, frequency].any() == (duration <= frequency)


def test_the_strict_form_is_a_two_line_edit():
    text = Path(logic.__file__).with_name("sleer.rules").read_text()
    text = text.replace("FREQ(e, >= $u) where", "FREQ(e, > $u) where")
    strict = parse_rules(text.replace("DUR(e, <= $u) where", "DUR(e, < $u) where"))
    assert strict.check() == []
    for column, unit in enumerate(UNITS):
        expected = UNITS if unit == "second" else UNITS[min(column + 1, 8) :]
        assert named("FREQ", strict.implied("DUR", unit)["FREQ"]) == expected


@pytest.mark.parametrize("masked", [False, True])
def test_decode_is_exact(masked):
    rng = np.random.default_rng(0)
    masks = {"DUR": np.arange(9) <= rng.integers(9, size=(30, 1)), "BND": np.arange(9) != 3}
    assert_decodes_as_brute_force(RULES, UNARY, LEGAL, rng, masks if masked else {})


@pytest.mark.parametrize("seed", range(25))
def test_decode_is_exact_for_random_rules(seed):
    rng = random.Random(seed)
    signature = {name: Predicate(["0", "1", "2", "3"], ordered=True) for name in "ABCDE"}

    def atom():
        return f"{rng.choice('ABCDE')}(e, {rng.choice(['', '!=', '<', '>='])} {rng.randint(1, 3)})"

    shapes = ["r: {} -> {}", "r: {} -> {}", "r: {} & {} -> !{}", "r: {} -> {} | {}"]
    rules = parse_rules(
        "\n".join(rng.choice(shapes).format(atom(), atom(), atom()) for _ in range(3)), signature
    )
    one_hot = {name: np.eye(4)[labels] for name, labels in every_combination(signature, "ABCDE").items()}
    legal = np.all([truth == 1 for truth in rules.truth(one_hot).values()], axis=0)
    assert_decodes_as_brute_force(rules, "ABCDE", legal, np.random.default_rng(seed), {})


def test_decode_does_not_depend_on_the_batch():
    rng = np.random.default_rng(1)
    probabilities = {name: rng.dirichlet(np.ones(len(p.labels)), 2000) for name, p in SLEER.items()}
    decoded = RULES.decode(probabilities)
    assert tuple(decoded) == UNARY and not RULES.violations(decoded).any()
    for rows in (slice(1990, None), slice(0, 0)):
        part = RULES.decode({name: array[rows] for name, array in probabilities.items()})
        assert all(np.array_equal(part[name], decoded[name][rows]) for name in UNARY)


def test_certain_but_contradictory_labels_are_still_mended():
    decoded = RULES.decode({"DUR": np.eye(9)[[6]], "BND": np.eye(9)[[1]]}, {"DUR": np.arange(9) > 0})
    assert 0 < decoded["DUR"][0] <= decoded["BND"][0]


@pytest.mark.parametrize(
    ("masks", "message"),
    [
        ({"DUR": np.array([[True] * 9, [False] * 9])}, "no label for event 1"),
        ({"DUR": np.eye(9, dtype=bool)[[0, 8]], "BND": np.arange(9) < 3}, "leave event 1 no labels"),
        ({"DUR": np.ones(9)}, "must be Boolean"),
        ({"DUR": np.ones((3, 9), bool)}, r"\[2, 9\] or \[9\]"),
        ({"FREQ": np.ones(9, bool)}, "Choose from: DUR, BND"),
    ],
)
def test_bad_masks_are_refused(masks, message):
    with pytest.raises(InputError, match=message):
        RULES.decode(dict.fromkeys(["DUR", "BND"], np.ones((2, 9)) / 9), masks)


@pytest.mark.parametrize("labels", [[-1], [9], [0.5], [[1]], ["day"]])
def test_bad_labels_are_refused(labels):
    with pytest.raises(InputError, match="integers 0 to 8"):
        RULES.violations({"DUR": labels})


def test_only_linked_predicates_count_towards_the_size_limit():
    signature = {f"P{i}": Predicate(list("abcdefghij")) for i in range(8)}
    links = [f"r: P{i}(e, $x) -> P{i + 1}(e, $x)" for i in range(7)]
    probabilities = dict.fromkeys(signature, np.eye(10)[[4]])
    assert parse_rules("\n".join(links[::2]), signature).decode(probabilities)["P7"] == [4]
    with pytest.raises(RuleError, match="100,000,000 combinations"):
        parse_rules("\n".join(links), signature).decode(probabilities)


def test_rules_that_allow_nothing_are_refused():
    rules = parse_rules(
        "a: DUR(e, day) -> BND(e, day)\nb: DUR(e, != day) -> BND(e, day)\n"
        "c: BND(e, day) -> FREQ(e, day)\nd: BND(e, day) -> FREQ(e, week)"
    )
    with pytest.raises(RuleError, match="allow no combination of DUR, BND, FREQ: d on line 4"):
        rules.decode(dict.fromkeys(["DUR", "BND", "FREQ"], np.eye(9)))
    assert [problem.rule for problem in rules.check()] == [None]


def test_implied_labels():
    masks = RULES.implied("DUR", "decade")
    assert {name: named(name, mask) for name, mask in masks.items()} == {
        "FREQ": ("decade", "century"),
        "BND": ("decade", "century"),
        "TYP": SEASONS,
    }
    combinations = every_combination(SLEER, UNARY)
    for name in UNARY:
        for column in np.arange(len(SLEER[name].labels)):
            for other, mask in RULES.implied(name, column).items():
                expected = combinations[other][LEGAL & (combinations[name] == column)]
                assert np.array_equal(np.flatnonzero(mask), np.unique(expected))
    with pytest.raises(InputError, match="Unknown label 9"):
        RULES.implied("DUR", 9)


def test_labels_implied_by_a_pair():
    assert named("DUR", RULES.implied_by_pair("during", "DUR", "minute")) == ("second", "minute")
    assert named("DUR", RULES.implied_by_pair(2, "DUR", 0)) == ("second",)
    assert named("TYP", RULES.implied_by_pair("when", "TYP", "morning")) == ("morning",)
    assert RULES.implied_by_pair("after", "DUR", "minute").all()
    assert RULES.implied_by_pair("during", "FREQ", "minute").all()
