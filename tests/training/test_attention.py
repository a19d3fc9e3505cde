"""The attention of a GPU, which pads, must give what that of a CPU gives."""

import numpy as np
import pytest
import torch

from whenabouts.training.attention import Padded, Sequential


@pytest.mark.parametrize("seed", range(12))
def test_padding_changes_no_context_and_no_gradient(seed):
    draw = np.random.default_rng(seed)
    sequences = [draw.integers(1, 12, draw.integers(1, 4)).tolist() for _ in range(draw.integers(1, 6))]
    tokens = sum(map(sum, sequences))
    only = np.union1d(np.flatnonzero(draw.random(tokens) < 0.3), [0]) if seed % 2 else None
    states = torch.tensor(draw.standard_normal((3, tokens, 8), np.float32), requires_grad=True)

    def outcome(attend):
        query, key, value = states
        context = attend(query if only is None else query[only], key, value, only, 0.0)
        return context, torch.autograd.grad(context.square().sum(), states)[0]

    torch.testing.assert_close(outcome(Padded(sequences, 2, states)), outcome(Sequential(sequences, 2)))


@pytest.mark.parametrize("padded", [False, True])
def test_a_branch_sees_its_prefix_and_itself(padded):
    sequences, zeros = [[2, 1, 2], [1]], torch.zeros(6, 6)
    attend = Padded(sequences, 1, zeros) if padded else Sequential(sequences, 1)
    seen = attend(zeros, zeros, torch.eye(6), None, 0.0) > 0
    expected = [[0, 1], [0, 1], [0, 1, 2], [0, 1, 3, 4], [0, 1, 3, 4], [5]]
    assert [row.nonzero().flatten().tolist() for row in seen] == expected
