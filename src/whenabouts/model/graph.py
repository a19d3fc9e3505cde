"""Writing a run of encoder layers as an ONNX model, from NumPy arrays.

A graph reads sequences packed end to end, with no padding. Its inputs are `ids` and `positions` [tokens]
if it starts at layer 0, or else `hidden` [tokens, width], and `bias` [tokens, tokens], which is added to
the attention scores and keeps the sequences apart. Its output is `output` [tokens, width].

Tokens can also attend to a sequence that was read earlier. The output `memory` [2 * layers, tokens, width]
holds each layer's keys and values; given back as `past`, they stand before the tokens' own, in `bias` too.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from whenabouts.model.encoder import Architecture

GRAPH, DATA = "model.onnx", "weights.bin"
# Tensors that start on a page boundary (64 KiB on Windows) are mapped from the file, not copied.
_ALIGNMENT = 65_536


def write_graph(
    folder: Path, architecture: Architecture, layers: range, tensor: Callable[[str], np.ndarray]
) -> None:
    """Write `layers`, after the embeddings if they start at 0; `tensor` gives each weight by its name."""
    with (folder / DATA).open("wb") as data:
        builder = _Builder(architecture, tensor, data)
        hidden = builder.embed() if layers.start == 0 else "hidden"
        for index in layers:
            hidden = builder.layer(hidden, f"encoder.layer.{index}")
    builder.nodes.append(helper.make_node("Identity", [hidden], ["output"]))
    builder.nodes.append(helper.make_node("Concat", builder.memory, ["memory"], axis=0))

    value = helper.make_tensor_value_info
    states: list[str | int] = ["tokens", architecture.hidden]
    inputs = [
        value("bias", TensorProto.FLOAT, ["tokens", "keys"]),
        value("past", TensorProto.FLOAT, [2 * len(layers), "earlier", architecture.hidden]),
    ]
    if layers.start == 0:
        inputs += [value(name, TensorProto.INT64, ["tokens"]) for name in ("ids", "positions")]
    else:
        inputs.append(value("hidden", TensorProto.FLOAT, states))
    outputs = [
        value("output", TensorProto.FLOAT, states),
        value("memory", TensorProto.FLOAT, [2 * len(layers), *states]),
    ]
    graph = helper.make_graph(builder.nodes, "encoder", inputs, outputs, builder.constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    (folder / GRAPH).write_bytes(model.SerializeToString())


class _Builder:
    def __init__(
        self, architecture: Architecture, tensor: Callable[[str], np.ndarray], data: BinaryIO
    ) -> None:
        self._shape, self._tensor, self._data = architecture, tensor, data
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []
        self.memory: list[str] = []

    def embed(self) -> str:
        words = self._tensor("embeddings.word_embeddings.weight")
        places = self._tensor("embeddings.position_embeddings.weight")[self._shape.first_position :]
        places = places + self._tensor("embeddings.token_type_embeddings.weight")[0]
        total = self._op(
            "Add",
            self._op("Gather", self._constant(words), "ids"),
            self._op("Gather", self._constant(places), "positions"),
        )
        return self._norm(total, "embeddings.LayerNorm")

    def layer(self, hidden: str, name: str) -> str:
        heads, size = self._shape.heads, self._shape.hidden // self._shape.heads

        def split(part: str, order: list[int], scale: float = 1.0) -> str:
            projected = self._linear(hidden, f"{name}.attention.self.{part}", scale)
            if part != "query":
                projected = self._after_past(projected)
            return self._op("Transpose", self._reshape(projected, -1, heads, size), perm=order)

        scores = self._op("MatMul", split("query", [1, 0, 2], size**-0.5), split("key", [1, 2, 0]))
        weights = self._op("Softmax", self._op("Add", scores, "bias"), axis=-1)
        context = self._op(
            "Transpose", self._op("MatMul", weights, split("value", [1, 0, 2])), perm=[1, 0, 2]
        )
        hidden = self._residual(self._reshape(context, -1, heads * size), hidden, f"{name}.attention.output")
        inner = self._op("Gelu", self._linear(hidden, f"{name}.intermediate.dense"))
        return self._residual(inner, hidden, f"{name}.output")

    def _after_past(self, projected: str) -> str:
        """Remember the next layer's keys or values, and put those of the earlier sequence before them."""
        past = self._op("Gather", "past", self._constant(np.array(len(self.memory), dtype=np.int64)), axis=0)
        self.memory.append(self._reshape(projected, 1, -1, self._shape.hidden))
        return self._op("Concat", past, projected, axis=0)

    def _residual(self, value: str, skip: str, name: str) -> str:
        return self._norm(self._op("Add", self._linear(value, f"{name}.dense"), skip), f"{name}.LayerNorm")

    def _linear(self, value: str, name: str, scale: float = 1.0) -> str:
        weight, bias = (self._constant(self._tensor(f"{name}.{part}") * scale) for part in ("weight", "bias"))
        return self._op("Gemm", value, weight, bias, transB=1)

    def _norm(self, value: str, name: str) -> str:
        weight, bias = (self._constant(self._tensor(f"{name}.{part}")) for part in ("weight", "bias"))
        return self._op("LayerNormalization", value, weight, bias, epsilon=self._shape.epsilon)

    def _reshape(self, value: str, *shape: int) -> str:
        return self._op("Reshape", value, self._constant(np.array(shape, dtype=np.int64)))

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self.constants)}"
        if array.ndim <= 1:
            self.constants.append(numpy_helper.from_array(array, name))
            return name
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        tensor = TensorProto(name=name, dims=array.shape, data_type=TensorProto.FLOAT)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in (("location", DATA), ("offset", self._data.tell()), ("length", array.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
        self._data.write(np.ascontiguousarray(array).data)
        self.constants.append(tensor)
        return name
