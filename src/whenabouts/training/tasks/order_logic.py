"""Symmetry and transitivity as a term of the narrative tower's loss: the rules of `logic/order.rules`."""

from dataclasses import replace
from functools import cache

import numpy as np
from torch import Tensor

from whenabouts.logic import ORDER, RuleSet, load_rules
from whenabouts.training.examples import Example, Targets

#: A missing pair is added if its events are at most this many events apart. So an event brings at most twice
#: as many pairs, and the triples grow with the number of events and not with its cube.
REACH = 10


def with_unlabelled_pairs(example: Example) -> Example:
    """`example` with the further "order" items, of weight 0, on which the rules can be grounded.

    They are the reverse of each pair with a MATRES label, and both orders of the other pairs of those events.
    """
    targets = example.targets.get("order")
    if targets is None or not _full(targets).any():
        return example
    labelled = targets.spans[_full(targets)]
    events = np.unique(labelled)
    events = events[np.argsort(example.rows[events, 0], kind="stable")]
    apart = np.abs(np.subtract.outer(np.arange(len(events)), np.arange(len(events))))
    missing = np.zeros((len(example.rows),) * 2, bool)
    missing[np.ix_(events, events)] = (apart > 0) & (apart <= REACH)
    missing[labelled[:, 1], labelled[:, 0]] = True
    missing[labelled[:, 0], labelled[:, 1]] = False
    spans = np.argwhere(missing)
    # Every label counts as right. With none, `set_loss` would be infinite, and its product with 0 NaN.
    anything = np.ones((len(spans), targets.wanted.shape[1]), np.float32)
    added = Targets(spans, anything, anything > 0, np.zeros(len(spans), np.float32))
    return replace(example, targets={**example.targets, "order": Targets.join([targets, added], [0, 0])})


def labelled_only(logits: np.ndarray, targets: Targets) -> tuple[np.ndarray, Targets]:
    """Predictions without the items of weight 0."""
    kept = targets.weights != 0
    return logits[kept], Targets(
        targets.spans[kept], targets.wanted[kept], targets.among[kept], targets.weights[kept]
    )


def order_loss(logits: Tensor, part: Targets, whole: Targets) -> Tensor:
    """What `part` adds to the rules' loss on `whole`, counted once for each MATRES label of `whole`.

    That is the scale of `set_loss`, and the task divides both alike. So at a weight of 1, a pair whose two
    orders wholly disagree costs as much as 1 of cross-entropy, whatever else the batch holds.
    """
    mine, everyones = part.spans[_full(part)], whole.spans[_full(whole)]
    probabilities = logits[np.flatnonzero(_full(part))].float().softmax(dim=1)
    loss = probabilities.sum() * 0
    if not loss.isfinite():
        # The loop reports a run that has diverged, and better than the rules' check on their input would.
        return loss
    for rules in _rule_sets():
        # `RuleSet.loss` is a mean over groundings, none of which spans two examples.
        here, in_all = (len(rules.groundings(rules.rules[0], pairs)) for pairs in (mine, everyones))
        if here:
            loss = loss + rules.loss({"ORDER": probabilities}, mine) * (here / in_all)
    return loss * float(whole.weights[_full(whole)].sum())


def _full(targets: Targets) -> np.ndarray:
    """[items]: those with all four labels on offer.

    The rules leave the others alone. A bare before-or-after label says nothing against "vague", so there the
    model could obey every rule by calling everything vague.
    """
    return np.asarray(targets.among.all(axis=1))


@cache
def _rule_sets() -> list[RuleSet]:
    """The shipped rules, in sets that share their groundings."""
    rules = load_rules("order", ORDER)
    return [
        RuleSet((rule for rule in rules if rule.links == links), ORDER)
        for links in dict.fromkeys(rule.links for rule in rules)
    ]
