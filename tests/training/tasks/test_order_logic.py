"""The rules' term in the narrative task: its extra items, its scale, and its sum over processes."""

from dataclasses import replace
from itertools import combinations, permutations
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from whenabouts.errors import RecipeError
from whenabouts.scales import RELATIONS
from whenabouts.training.examples import Batch, Example, Targets
from whenabouts.training.run import train
from whenabouts.training.tasks.events import Narrative
from whenabouts.training.tasks.order_logic import REACH, with_unlabelled_pairs


def task(**options):
    return Narrative(SimpleNamespace(options=options))


def example(relations, directions=(), starts=range(8), weight=1.0):
    """Each pair of `relations` is labelled before, and each of `directions` before rather than after."""
    pairs = [*relations, *directions]
    among = np.array([[True] * 4] * len(relations) + [[True, True, False, False]] * len(directions))
    wanted = np.eye(4, dtype=np.float32)[[RELATIONS.index("before")] * len(pairs)]
    targets = Targets(np.array(pairs), wanted, among, np.full(len(pairs), weight, np.float32))
    rows = np.array([(start, start + 1) for start in starts])
    return Example(np.arange(rows.max()), rows, {"order": targets})


def added(plain):
    targets = with_unlabelled_pairs(plain).targets["order"]
    known = len(plain.targets["order"].spans)
    assert (targets.spans[:known] == plain.targets["order"].spans).all()
    assert targets.weights[:known].all() and not targets.weights[known:].any()
    return list(map(tuple, targets.spans[known:].tolist()))


def random_logits(examples):
    generator = torch.Generator().manual_seed(0)
    return [
        (3 * torch.randn(len(e.targets["order"].spans), 4, generator=generator)).requires_grad_()
        for e in examples
    ]


def test_the_events_with_full_labels_get_every_missing_pair():
    plain = example([(1, 3), (3, 4)], directions=[(4, 6)])
    assert added(plain) == [(1, 4), (3, 1), (4, 1), (4, 3)]
    for untouched in (example([], directions=[(0, 1), (1, 2)]), replace(plain, targets={})):
        assert with_unlabelled_pairs(untouched) is untouched


def test_added_pairs_are_near_in_the_text_or_reverse_a_label():
    starts = np.random.default_rng(0).permutation(40)
    labelled = [(event, event + 1) for event in range(39)]
    near = {(a, b) for a, b in permutations(range(40), 2) if abs(starts[a] - starts[b]) <= REACH}
    expected = (near | {(b, a) for a, b in labelled}) - set(labelled)
    assert added(example(labelled, starts=starts)) == sorted(expected)


def test_added_items_change_neither_the_supervised_term_nor_the_verdict():
    plain = example(list(combinations(range(5), 2)), directions=[(5, 6)])
    grown = with_unlabelled_pairs(plain)
    (logits,) = random_logits([grown])
    results = []
    for each, values in ((plain, logits[:11]), (grown, logits)):
        batch = Batch.of([each])
        verdict = task().judge({"order": (values.detach().numpy(), batch.targets["order"])})
        results.append((task().loss({"order": values}, batch, batch).item(), verdict))
    assert results[1] == (pytest.approx(results[0][0]), results[0][1])


def test_a_pair_whose_orders_disagree_costs_the_weight():
    batch = Batch.of([with_unlabelled_pairs(example([(0, 1)], weight=0.5))] * 10)
    agreeing, clashing = (50 * torch.eye(4)[[0, reverse] * 10] for reverse in (1, 0))
    assert task(logic=3).loss({"order": agreeing}, batch, batch).item() == pytest.approx(0)
    assert task(logic=3).loss({"order": clashing}, batch, batch).item() == pytest.approx(3 * 0.5)


def test_bare_directions_are_left_alone():
    batch = Batch.of([example([], directions=[(0, 1), (1, 2), (0, 2)])])
    logits = {"order": 5 * torch.eye(4)[[0, 0, 1]]}
    assert task(logic=1).loss(logits, batch, batch) == task().loss(logits, batch, batch)


@pytest.mark.parametrize("processes", [2, 3, 4])
def test_the_parts_sum_to_the_whole(processes):
    plain = [
        example([(0, 1), (1, 2), (2, 3), (3, 5)]),
        example([], directions=[(0, 1)]),
        example([(2, 4)], weight=2.0),
        example([(0, 1), (0, 2)], directions=[(1, 2)]),
    ]
    examples = list(map(with_unlabelled_pairs, plain))
    logits, whole = random_logits(examples), Batch.of(examples)

    def loss(share, logic=1.0):
        return task(logic=logic).loss({"order": torch.cat(logits[share])}, Batch.of(examples[share]), whole)

    together, apart = loss(slice(None)), sum(loss(slice(n, None, processes)) for n in range(processes))
    assert together > loss(slice(None), logic=0) + 0.1
    torch.testing.assert_close(apart, together)
    torch.testing.assert_close(torch.autograd.grad(apart, logits), torch.autograd.grad(together, logits))


def test_the_rules_teach_the_unlabelled_pairs():
    batch = Batch.of([with_unlabelled_pairs(example([(0, 1), (1, 2)]))])
    logits, narrative = torch.zeros(6, 4, requires_grad=True), task(logic=1)
    for _ in range(60):
        logits = logits - 10 * torch.autograd.grad(narrative.loss({"order": logits}, batch, batch), logits)[0]
    expected = ["before" if first < second else "after" for first, second in batch.targets["order"].spans]
    assert [RELATIONS[column] for column in logits.argmax(1)] == expected


def test_a_diverged_run_is_left_for_the_loop_to_report():
    batch = Batch.of([with_unlabelled_pairs(example([(0, 1)]))])
    assert task(logic=1).loss({"order": torch.full((2, 4), torch.nan)}, batch, batch).isnan()


@pytest.mark.parametrize("options", [{"logic": -1}, {"logic": 1, "order": 0}])
def test_a_weight_that_cannot_work_is_refused(options):
    with pytest.raises(RecipeError, match="logic"):
        task(**options)


def test_a_recipe_trains_with_added_items_only_if_it_asks(toy_recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    unlabelled, loss = {0.0: 0, 1.0: 0}, Narrative.loss

    def counting(self, logits, part, whole):
        if "order" in part.targets:
            unlabelled[logic] += int((part.targets["order"].weights == 0).sum())
        return loss(self, logits, part, whole)

    monkeypatch.setattr(Narrative, "loss", counting)
    for logic in unlabelled:
        train(toy_recipe(tmp_path / str(logic), {"epochs": 1}, options={"logic": logic}))
    assert unlabelled[0] == 0 < unlabelled[1]
