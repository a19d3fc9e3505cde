"""Parts of the encoder's graph."""

import numpy as np
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

from whenabouts.encoder.branches import attention_bias
from whenabouts.encoder.graph import Builder
from whenabouts.encoder.heads import softmax


def test_floored_scores_give_the_same_attention_without_underflow():
    builder = Builder(architecture=None, source=None)
    values = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)]
        for name in ("scores", builder.floored("scores"))
    ]
    graph = ReferenceEvaluator(
        helper.make_model(helper.make_graph(builder.nodes, "g", *values, builder.constants))
    )
    random = np.random.default_rng(0)
    for spread, level in ((1, 0), (50, 0), (5, -300), (5, 300)):
        scores = random.normal(level, spread, (2, 12, 12)).astype(np.float32) + attention_bias([3, 8, 1])
        weights = softmax(graph.run(None, {"scores": scores})[0])
        assert weights.min() > np.finfo(np.float32).smallest_normal
        np.testing.assert_allclose(weights, softmax(scores), rtol=0, atol=1e-25)
