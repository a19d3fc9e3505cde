"""Writing a run of encoder layers as an ONNX model.

A graph reads sequences packed end to end, with no padding. Its inputs are `ids` and `positions` [tokens]
if it starts at layer 0, or else `hidden` [tokens, width], and `bias` [tokens, tokens], which is added to
the attention scores and keeps the sequences apart. Its output is `output` [wanted, width], for the tokens
that the input `only` lists: the last layer does little work for the others.

Tokens can also attend to a sequence that was read earlier. The output `memory` [2 * layers, tokens, width]
holds each layer's keys and values; given back as `past`, they stand before the tokens' own, in `bias` too.
"""

from typing import Any, Protocol

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from whenabouts.encoder.pretrained import Architecture

# An attention weight of e^-60 is lost in any float32 sum. Far smaller ones, such as those of masked tokens,
# would underflow, which Intel's CPUs take many times as long to compute.
_FLOOR = -60


class Nodes:
    """A graph in the making. Each method returns the name of the value that it adds."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, array: np.ndarray) -> str:
        return self._named(numpy_helper.from_array(array))

    def whole(self, numbers: int | tuple[int, ...]) -> str:
        return self.constant(np.array(numbers, dtype=np.int64))

    def external(self, kind: int, shape: tuple[int, ...], file: str, offset: int, length: int) -> str:
        """A tensor whose bytes lie in another file."""
        tensor = TensorProto(dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in (("location", file), ("offset", offset), ("length", length)):
            tensor.external_data.add(key=key, value=str(value))
        return self._named(tensor)

    def _named(self, tensor: TensorProto) -> str:
        tensor.name = f"constant_{len(self.constants)}"
        self.constants.append(tensor)
        return tensor.name


class Source(Protocol):
    """Where a graph's weights come from. Both methods give float32 values."""

    def tensor(self, graph: Nodes, name: str) -> str: ...

    def rows(self, graph: Nodes, name: str, indices: str) -> str: ...


class Builder(Nodes):
    def __init__(self, architecture: Architecture, source: Source) -> None:
        super().__init__()
        self.shape, self.source = architecture, source
        self._memory: list[str] = []

    def build(self, layers: range) -> bytes:
        """The model for `layers`, after the embeddings if they start at 0."""
        hidden = self._embed() if layers.start == 0 else "hidden"
        for index in layers:
            hidden = self._layer(hidden, f"encoder.layer.{index}", is_last=index == layers[-1])
        self.nodes.append(helper.make_node("Identity", [hidden], ["output"]))
        self.nodes.append(helper.make_node("Concat", self._memory, ["memory"], axis=0))

        value, width = helper.make_tensor_value_info, self.shape.hidden
        inputs = [
            value("bias", TensorProto.FLOAT, ["tokens", "keys"]),
            value("past", TensorProto.FLOAT, [2 * len(layers), "earlier", width]),
            value("only", TensorProto.INT64, ["wanted"]),
        ]
        if layers.start == 0:
            inputs += [value(name, TensorProto.INT64, ["tokens"]) for name in ("ids", "positions")]
        else:
            inputs.append(value("hidden", TensorProto.FLOAT, ["tokens", width]))
        outputs = [
            value("output", TensorProto.FLOAT, ["wanted", width]),
            value("memory", TensorProto.FLOAT, [2 * len(layers), "tokens", width]),
        ]
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 20)]
        opsets += [helper.make_opsetid(domain, 1) for domain in {node.domain for node in self.nodes} - {""}]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def attend(self, queries: str, keys: str, values: str, bias: str) -> str:
        """[queries, width] from inputs of [tokens, width]. The queries are already scaled."""

        def split(projected: str, order: list[int]) -> str:
            heads = self.reshape(projected, -1, self.shape.heads, self.shape.hidden // self.shape.heads)
            return self.op("Transpose", heads, perm=order)

        scores = self.op("MatMul", split(queries, [1, 0, 2]), split(keys, [1, 2, 0]))
        weights = self.op("Softmax", self.floored(self.op("Add", scores, bias)), axis=-1)
        context = self.op("Transpose", self.op("MatMul", weights, split(values, [1, 0, 2])), perm=[1, 0, 2])
        return self.reshape(context, -1, self.shape.hidden)

    def floored(self, scores: str) -> str:
        """Scores less their row's highest, and no lower than `_FLOOR`."""
        below = self.op("Sub", scores, self.op("ReduceMax", scores, self.whole((-1,))))
        return self.op("Clip", below, self.constant(np.array(_FLOOR, np.float32)))

    def linear(self, value: str, name: str, scale: float = 1.0) -> str:
        return self.op("Gemm", value, *self._parameters(name), transB=1, alpha=scale, beta=scale)

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.whole(shape))

    def _embed(self) -> str:
        places = self.op("Add", "positions", self.whole(self.shape.first_position))
        lookups = {"word": "ids", "position": places, "token_type": self.whole((0,))}
        parts = (self.source.rows(self, f"embeddings.{k}_embeddings.weight", at) for k, at in lookups.items())
        return self._norm(self.op("Sum", *parts), "embeddings.LayerNorm")

    def _layer(self, hidden: str, name: str, is_last: bool) -> str:
        keys, values = (
            self._after_past(self.linear(hidden, f"{name}.attention.self.{part}"))
            for part in ("key", "value")
        )
        hidden, bias = (self.op("Gather", each, "only") if is_last else each for each in (hidden, "bias"))
        scale = (self.shape.hidden // self.shape.heads) ** -0.5
        context = self.attend(self.linear(hidden, f"{name}.attention.self.query", scale), keys, values, bias)
        hidden = self._residual(context, hidden, f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(hidden, f"{name}.intermediate.dense"))
        return self._residual(inner, hidden, f"{name}.output")

    def _after_past(self, projected: str) -> str:
        """Remember the next layer's keys or values, and put those of the earlier sequence before them."""
        past = self.op("Gather", "past", self.whole(len(self._memory)), axis=0)
        self._memory.append(self.reshape(projected, 1, -1, self.shape.hidden))
        return self.op("Concat", past, projected, axis=0)

    def _residual(self, value: str, skip: str, name: str) -> str:
        return self._norm(self.op("Add", self.linear(value, f"{name}.dense"), skip), f"{name}.LayerNorm")

    def _norm(self, value: str, name: str) -> str:
        return self.op("LayerNormalization", value, *self._parameters(name), epsilon=self.shape.epsilon)

    def _parameters(self, name: str) -> list[str]:
        return [self.source.tensor(self, f"{name}.{part}") for part in ("weight", "bias")]
