"""Truth values, the loss and its gradients, against sums by hand, brute force and LTNtorch."""

import subprocess
import sys
from functools import reduce
from itertools import product

import numpy as np
import pytest
import torch
from ltn import fuzzy_ops

from whenabouts.errors import InputError
from whenabouts.logic import SLEER, TNORMS, load_rules, parse_rules
from whenabouts.logic.formula import Atom

SHIPPED = load_rules()
NESTED = parse_rules(
    """
    a 0.3: DUR(e, >= $u) | !(BND(e, day) & TYP(e, != month)) -> FREQ(e, $u) | TYP(e, june) | BND(e, < hour)
    b 2: DUR(y, > hour) & HRCHY(x, y, != when) -> !(FREQ(x, > day) | HRCHY(x, y, after))
    """
)
PAIRS = np.array([[0, 1], [1, 0], [3, 2], [3, 1], [0, 1]])

PLAIN = {
    "lukasiewicz": (
        lambda a, b: max(0, a + b - 1),
        lambda a, b: min(1, a + b),
        lambda a, b: min(1, 1 - a + b),
    ),
    "product": (lambda a, b: a * b, lambda a, b: 1 - (1 - a) * (1 - b), lambda a, b: 1 if a <= b else b / a),
    "godel": (min, max, lambda a, b: 1 if a <= b else b),
}
LTN = {
    "lukasiewicz": (fuzzy_ops.AndLuk(), fuzzy_ops.OrLuk(), fuzzy_ops.ImpliesLuk()),
    "product": (fuzzy_ops.AndProd(False), fuzzy_ops.OrProbSum(False), fuzzy_ops.ImpliesGoguen(False)),
    "godel": (fuzzy_ops.AndMin(), fuzzy_ops.OrMax(), fuzzy_ops.ImpliesGodel()),
}


def random_logits(seed):
    rng = np.random.default_rng(seed)
    return {name: 2.5 * rng.normal(size=(3 + p.arity, len(p.labels))) for name, p in SLEER.items()}


def softmax(logits):
    return {name: np.exp(x) / np.exp(x).sum(1, keepdims=True) for name, x in logits.items()}


def with_gradients(logits, loss_of):
    leaves = {name: torch.tensor(x, requires_grad=True) for name, x in logits.items()}
    loss = loss_of({name: x.softmax(1) for name, x in leaves.items()})
    gradients = torch.autograd.grad(loss, list(leaves.values()), materialize_grads=True)
    return loss.item(), {name: x.numpy() for name, x in zip(leaves, gradients, strict=True)}


def oracle(rule, probabilities, connectives, grounding):
    """One rule on one event or pair, or on a slice of them, label by label."""
    both, either, implies = connectives

    def value(formula):
        if isinstance(formula, Atom):
            row = PAIRS[grounding, formula.events[0]] if len(formula.events) < rule.steps else grounding
            return sum(probabilities[formula.predicate][row, column] for column in formula.columns)
        parts = [value(part) for part in formula.parts]
        if formula.connective == "!":
            return 1 - parts[0]
        return reduce(both if formula.connective == "&" else either, parts)

    return implies(value(rule.body), value(rule.head))


def brute_truths(rules, probabilities, tnorm):
    return {
        r: np.array([oracle(r, probabilities, PLAIN[tnorm], g) for g in range(3 + r.steps)]) for r in rules
    }


def brute_loss(rules, probabilities, tnorm):
    return sum(r.weight * (1 - t).mean() for r, t in brute_truths(rules, probabilities, tnorm).items())


def distribution(name, **masses):
    return [masses.get(label, 0.0) for label in SLEER[name].labels]


@pytest.mark.parametrize(("tnorm", "truth"), [("lukasiewicz", 0.6), ("product", 0.3 / 0.72), ("godel", 0.3)])
def test_equations_6_to_9_by_hand(tnorm, truth):
    rules = parse_rules("dd_d 0.8: HRCHY(e1, e2, during) & DUR(e2, minute) -> DUR(e1, <= minute)")
    probabilities = {
        "DUR": [
            distribution("DUR", minute=0.8, day=0.2),
            distribution("DUR", second=0.1, minute=0.2, day=0.7),
        ],
        "HRCHY": [distribution("HRCHY", during=0.9, after=0.1)],
    }
    assert rules.truth(probabilities, [[1, 0]], tnorm)[rules.rules[0]] == pytest.approx([truth])
    assert rules.loss(probabilities, [[1, 0]], tnorm) == pytest.approx(0.8 * (1 - truth))


def test_equations_3_and_4_agree():
    rules = parse_rules(
        "a: DUR(e, hour) -> FREQ(e, >= hour)\nb: DUR(e, hour) -> !FREQ(e, minute) & !FREQ(e, second)"
    )
    probabilities = {
        "DUR": [distribution("DUR", hour=0.9, day=0.1)],
        "FREQ": [distribution("FREQ", second=0.2, minute=0.3, hour=0.1, year=0.4)],
    }
    assert [truth[0] for truth in rules.truth(probabilities).values()] == pytest.approx([0.6, 0.6])


@pytest.mark.parametrize("tnorm", TNORMS)
@pytest.mark.parametrize("rules", [SHIPPED, NESTED], ids=["shipped", "nested"])
@pytest.mark.parametrize("seed", range(2))
class TestAgainstOracles:
    def test_brute_force(self, rules, tnorm, seed):
        logits = random_logits(seed)
        probabilities = softmax(logits)
        truths = rules.truth(probabilities, PAIRS, tnorm)
        assert list(truths) == list(rules)
        for rule, expected in brute_truths(rules, probabilities, tnorm).items():
            np.testing.assert_allclose(truths[rule], expected, atol=1e-9)
        assert rules.loss(probabilities, PAIRS, tnorm) == pytest.approx(
            brute_loss(rules, probabilities, tnorm)
        )

        _, gradients = with_gradients(logits, lambda p: rules.loss(p, PAIRS, tnorm))
        direction = random_logits(seed + 100)
        above, below = (
            brute_loss(
                rules, softmax({name: x + step * direction[name] for name, x in logits.items()}), tnorm
            )
            for step in (1e-6, -1e-6)
        )
        slope = sum((gradients[name] * direction[name]).sum() for name in logits)
        assert slope == pytest.approx((above - below) / 2e-6, abs=1e-5)

    def test_ltntorch(self, rules, tnorm, seed):
        def ltn_loss(probabilities):
            for_all = fuzzy_ops.AggregMean()
            truths = {rule: oracle(rule, probabilities, LTN[tnorm], slice(None)) for rule in rules}
            return sum(rule.weight * (1 - for_all(truth, dim=0)) for rule, truth in truths.items())

        loss, gradients = with_gradients(
            random_logits(seed), lambda p: rules.loss(p, torch.tensor(PAIRS), tnorm)
        )
        expected_loss, expected = with_gradients(random_logits(seed), ltn_loss)
        assert loss == pytest.approx(expected_loss) and loss > 0
        for name in SLEER:
            np.testing.assert_allclose(gradients[name], expected[name], atol=1e-8)


# The product implication's slope, 1 / body, is past the range of float16; the manual says so.
@pytest.mark.parametrize(
    ("tnorm", "dtype"),
    [
        *product(TNORMS, [torch.float32, torch.bfloat16]),
        ("lukasiewicz", torch.float16),
        ("godel", torch.float16),
    ],
)
def test_saturated_softmaxes_give_finite_gradients(tnorm, dtype):
    leaves = {n: torch.tensor(20 * x, dtype=dtype, requires_grad=True) for n, x in random_logits(0).items()}
    loss = SHIPPED.loss({name: x.softmax(1) for name, x in leaves.items()}, PAIRS, tnorm)
    loss.backward()
    assert loss.dtype == torch.float32 and loss.isfinite()
    assert all(x.grad.isfinite().all() for x in leaves.values())


def test_rules_on_absent_predicates_are_skipped():
    probabilities = softmax(random_logits(0))
    assert {r.family for r in SHIPPED.truth({name: probabilities[name] for name in ("DUR", "BND")})} == {
        "b_d"
    }
    no_pairs = SHIPPED.loss(probabilities | {"HRCHY": np.empty((0, 5))}, [])
    del probabilities["HRCHY"]
    assert no_pairs == SHIPPED.loss(probabilities) > 0


@pytest.mark.parametrize(
    "logits", [{"DUR": np.ones((3, 9))}, {n: x[:0] for n, x in random_logits(0).items()}]
)
def test_no_groundings_give_zero_with_a_gradient(logits):
    loss, gradients = with_gradients(logits, SHIPPED.loss)
    assert loss == SHIPPED.loss(softmax(logits)) == SHIPPED.loss({}) == 0
    assert not any(gradient.any() for gradient in gradients.values())


def test_the_loss_teaches_an_unlabelled_head():
    logits = torch.zeros(1, 9, requires_grad=True)
    bound = torch.tensor([distribution("BND", hour=1.0)])
    for _ in range(20):
        loss = SHIPPED.loss({"BND": bound, "DUR": logits.softmax(1)})
        logits = logits - 10 * torch.autograd.grad(loss, logits)[0]
    assert logits.softmax(1)[0, :3].sum() > 0.98


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"duration": np.ones((4, 9)) / 9}, {}, "Unknown predicate 'duration'"),
        ({"DUR": np.ones((4, 8)) / 8}, {}, r"\[rows, 9\], not \[4, 8\]"),
        ({"DUR": np.ones((3, 9)) / 9}, {}, "same number of rows"),
        ({"DUR": random_logits(0)["DUR"]}, {}, "apply a softmax"),
        ({"DUR": np.full((4, 9), np.nan)}, {}, "NaN"),
        ({"DUR": [["a"] * 9] * 4}, {}, "must be numbers"),
        ({"DUR": torch.ones(4, 9) / 9}, {}, "mix"),
        ({}, {"pairs": None}, "HRCHY needs pairs"),
        ({}, {"pairs": PAIRS * 1.0}, "integer array"),
        ({}, {"pairs": PAIRS + 1}, "there are 4 events"),
        ({}, {"pairs": PAIRS - 1}, "rows -1 to 2"),
        ({}, {"tnorm": "min"}, "lukasiewicz, product, godel"),
    ],
)
def test_bad_arrays_are_refused(change, options, message):
    with pytest.raises(InputError, match=message):
        SHIPPED.loss(softmax(random_logits(0)) | change, **{"pairs": PAIRS, **options})


def test_torch_is_not_imported():
    code = (
        "import sys, numpy, whenabouts.logic as logic; p = dict.fromkeys(['DUR', 'BND'], numpy.eye(9));"
        "rules = logic.load_rules(); rules.loss(p); rules.decode(p); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
