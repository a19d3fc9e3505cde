import math
from pathlib import Path

import numpy as np
import pytest
import torch

from whenabouts.training.examples import Example, Pool, Targets, epoch_batches
from whenabouts.training.losses import ordinal_labels, set_loss, soft_cross_entropy
from whenabouts.training.recipe import read_recipe

LOGITS = torch.tensor([[0.1, 0.2, 0.3, 0.4]]).log()


def targets(wanted, among=(1, 1, 1, 1)):
    return Targets(np.array([[0]]), np.array([wanted], float), np.array([among], bool), np.array([2.0]))


@pytest.mark.parametrize(
    ("labels", "probability"),
    [
        (targets([0, 1, 0, 0]), 0.2),
        (targets([0, 1, 1, 0]), 0.5),
        (targets([1, 0, 0, 0], [1, 1, 0, 0]), 1 / 3),
    ],
)
def test_set_loss(labels, probability):
    assert float(set_loss(LOGITS, labels)) == pytest.approx(-2 * math.log(probability))


def test_soft_labels():
    assert float(soft_cross_entropy(LOGITS, targets([0.5, 0, 0, 0.5]))) == pytest.approx(-math.log(0.1 * 0.4))
    assert ordinal_labels(1, 3, 0).tolist() == [0, 1, 0]
    assert ordinal_labels(1, 3, 1).tolist() == pytest.approx([0.274, 0.452, 0.274], abs=1e-3)


def test_a_pool_drawn_in_part_is_seen_whole_and_batches_keep_to_the_budget():
    pool = Pool([Example(np.zeros(size), np.zeros((0, 2)), {}) for size in range(1, 21)], per_epoch=0.25)
    batches = [batch for epoch in range(4) for batch in epoch_batches([pool], 30, seed=1, epoch=epoch)]
    assert sorted(len(example.ids) for batch in batches for example in batch) == list(range(1, 21))
    assert max(sum(len(example.ids) for example in batch) for batch in batches) <= 30


def test_every_recipe_in_the_repository_is_valid_and_has_an_output_of_its_own():
    outputs = [read_recipe(path).output for path in (Path(__file__).parents[2] / "recipes").rglob("*.toml")]
    assert len(set(outputs)) == len(outputs) > 3
