"""Rules about reversed pairs and about three events, against brute force."""

from functools import reduce
from itertools import permutations, product

import numpy as np
import pytest
import torch

from whenabouts.errors import InputError
from whenabouts.logic import ORDER, TNORMS, Predicate, load_rules, parse_rules
from whenabouts.logic.formula import Atom

SIGNATURE = {
    **ORDER,
    "NEAR": Predicate(["no", "yes"], arity=2),
    "SIZE": Predicate(["small", "middling", "large"], ordered=True),
}
RULES = parse_rules(
    """
    alone 0.2: SIZE(e, small) -> !SIZE(e, large) & SIZE(e, middling)
    pair 0.3: NEAR(a, b, yes) & SIZE(b, large) -> SIZE(a, > small)
    back 0.5: SIZE(a, small) | ORDER(b, a, $r) -> ORDER(a, b, != $r) & NEAR(a, b, yes)
    chain 2: ORDER(a, b, $r) & ORDER(b, c, != vague) -> ORDER(a, c, $r)
    cycle: ORDER(a, b, != after) & ORDER(b, c, != after) -> !ORDER(c, a, before)
    open 0.7: NEAR(a, b, yes) & NEAR(c, b, yes) -> SIZE(c, large) | SIZE(a, small)
    all: NEAR(a, b, no) | NEAR(b, a, no) | NEAR(c, a, no) -> NEAR(a, c, no) & NEAR(b, c, no) | NEAR(c, b, yes)
    """,
    SIGNATURE,
)
EVENTS = 5


def random_case(seed):
    """Pairs in no order, some missing, some repeated and some of an event with itself."""
    rng = np.random.default_rng(seed)
    pairs = rng.integers(EVENTS, size=(rng.integers(12, 28), 2))
    sizes = {name: (len(pairs) if p.arity == 2 else EVENTS, len(p.labels)) for name, p in SIGNATURE.items()}
    return {
        name: torch.tensor(2 * rng.normal(size=s), requires_grad=True) for name, s in sizes.items()
    }, pairs


def brute_groundings(rule, pairs):
    """Each tuple of events, with the row of each pair that the rule names."""
    named = sorted({atom.events for atom in rule.atoms if len(atom.events) == 2})
    if not named:
        return [((event,), {}) for event in range(EVENTS)]
    if len(named) == 1:
        return [(tuple(pair), {(0, 1): row}) for row, pair in enumerate(pairs.tolist())]
    found = []
    for events in permutations(range(EVENTS), rule.steps):
        rows = [[r for r, p in enumerate(pairs.tolist()) if p == [events[a], events[b]]] for a, b in named]
        found += [(events, dict(zip(named, chosen, strict=True))) for chosen in product(*rows)]
    return sorted(found, key=lambda grounding: list(grounding[1].values()))


def brute_value(formula, probabilities, groundings, tnorm):
    if isinstance(formula, Atom):
        about = formula.events
        rows = [events[about[0]] if len(about) == 1 else links[about] for events, links in groundings]
        return probabilities[formula.predicate][rows][:, sorted(formula.columns)].sum(1)
    parts = [brute_value(part, probabilities, groundings, tnorm) for part in formula.parts]
    if formula.connective == "!":
        return 1 - parts[0]
    return reduce(tnorm.conjunction if formula.connective == "&" else tnorm.disjunction, parts)


@pytest.mark.parametrize("tnorm", TNORMS)
@pytest.mark.parametrize("seed", range(6))
def test_values_and_gradients_match_brute_force(seed, tnorm):
    logits, pairs = random_case(seed)
    tensors = {name: x.softmax(1) for name, x in logits.items()}
    arrays = {name: x.detach().numpy() for name, x in tensors.items()}
    truths = [RULES.truth(arrays, pairs, tnorm), RULES.truth(tensors, torch.tensor(pairs), tnorm)]
    expected = 0
    for rule in RULES:
        groundings = brute_groundings(rule, pairs)
        sides = (brute_value(side, tensors, groundings, TNORMS[tnorm]) for side in (rule.body, rule.head))
        truth = TNORMS[tnorm].implication(*sides)
        expected = expected + rule.weight * (1 - truth).sum() / max(len(truth), 1)
        for found in truths:
            assert found[rule].tolist() == pytest.approx(truth.tolist())
        if rule.steps > 1:
            assert RULES.groundings(rule, pairs).tolist() == [list(events) for events, _ in groundings]

    loss = RULES.loss(tensors, pairs, tnorm)
    assert RULES.loss(arrays, pairs, tnorm) == pytest.approx(expected.item()) == loss.item()
    gradients = [torch.autograd.grad(x, list(logits.values()), retain_graph=True) for x in (loss, expected)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("seed", range(3))
def test_explain_finds_every_grounding_on_the_event(seed):
    logits, pairs = random_case(seed)
    arrays = {name: x.softmax(1).detach().numpy() for name, x in logits.items()}
    everything = [
        (str(rule), events, round(truth, 9))
        for rule, truths in RULES.truth(arrays, pairs).items()
        for (events, _), truth in zip(brute_groundings(rule, pairs), truths.tolist(), strict=True)
    ]
    for event in range(EVENTS):
        found = RULES.explain(arrays, event, pairs, threshold=0)
        assert sorted((str(why.rule), why.events, round(why.truth, 9)) for why in found) == sorted(
            item for item in everything if event in item[1]
        )


def test_a_triple_by_hand():
    rules = load_rules("order", ORDER)
    order = {"ORDER": [[0.9, 0.1, 0, 0], [0.8, 0.2, 0, 0], [0.3, 0.7, 0, 0]]}
    pairs = [[0, 1], [1, 2], [0, 2]]
    assert rules.loss(order, pairs) == pytest.approx(0.9 + 0.8 - 1 - 0.3)
    (why,) = rules.explain(order, 0, pairs, ["woke", "ate", "left"])
    assert (why.events, why.truth, why.relevance) == ((0, 1, 2), pytest.approx(0.6), pytest.approx(0.7))
    assert why.sentence == (
        'If "woke" starts before "ate" and "ate" starts before "left", "woke" starts before "left"'
    )


@pytest.mark.parametrize("pairs", [[], [[0, 0]], [[0, 1], [1, 2]]])
def test_pairs_that_ground_nothing_give_zero_with_a_gradient(pairs):
    logits = torch.ones(len(pairs), 4, requires_grad=True)
    loss = load_rules("order", ORDER).loss({"ORDER": logits.softmax(1)}, pairs)
    assert loss == 0 and not torch.autograd.grad(loss, logits)[0].any()


def test_a_large_batch_with_large_rows():
    rules, events = load_rules("order", ORDER), 2**40 * np.arange(55)
    pairs = np.array(list(permutations(events, 2)))
    assert len(rules.groundings(rules.rules[0], pairs)) == 55 * 54
    assert len(rules.groundings(rules.rules[-1], pairs)) == 55 * 54 * 53


@pytest.mark.parametrize(
    ("rule", "pairs", "message"),
    [
        (0, [[0, 1]], "one-step rule"),
        (-1, [0, 1], r"integer array \[pairs, 2\]"),
        (-1, [[0.0, 1.0]], "integer array"),
        (-1, [[0, -1]], "start at 0"),
        (-1, [[0, event] for event in range(1, 2500)] * 2, "Pass fewer pairs"),
    ],
    ids=["one step", "flat", "floats", "negative", "too many"],
)
def test_bad_pairs_are_refused(rule, pairs, message):
    rules = RULES if rule == 0 else load_rules("order", ORDER)
    with pytest.raises(InputError, match=message):
        rules.groundings(rules.rules[rule], pairs)


def test_check_tells_the_two_orders_of_a_pair_apart():
    rules = parse_rules(
        """
        fine: ORDER(a, b, before) -> !ORDER(b, a, before)
        idle: ORDER(a, b, before) & ORDER(b, c, before) -> ORDER(b, c, != after)
        never: ORDER(a, b, before) & ORDER(c, a, equal) -> ORDER(c, a, after)
        """,
        ORDER,
    )
    assert [problem.message.partition(":")[0] for problem in rules.check()] == [
        "idle can never be violated",
        "never can never be satisfied",
    ]


def test_a_mask_for_one_pair_leaves_out_rules_that_need_others():
    assert RULES.implied_by_pair("yes", "SIZE", "large", relation="NEAR").tolist() == [False, True, True]
    back = parse_rules("r: HRCHY(a, b, during) & HRCHY(b, a, during) -> DUR(a, day)")
    assert back.implied_by_pair("during", "DUR", "hour").all()
