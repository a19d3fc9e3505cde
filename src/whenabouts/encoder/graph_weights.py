"""The two ways in which a graph gets its weights: copied beside it, or read from a model's own files."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto

from whenabouts.encoder.graph import Nodes
from whenabouts.encoder.pretrained import CODES, STEPS, EncoderWeights, lora_names

# Tensors that start on a page boundary (64 KiB on Windows) are mapped from the file, not copied.
_ALIGNMENT = 65_536
_KINDS = {"F32": TensorProto.FLOAT, "F16": TensorProto.FLOAT16, "I8": TensorProto.INT8}


class Copied:
    """Float32 arrays, written to `data`, an open file in the graph's folder."""

    def __init__(self, arrays: EncoderWeights, data: BinaryIO) -> None:
        self._arrays, self._data = arrays, data

    def tensor(self, graph: Nodes, name: str) -> str:
        array = self._arrays[name]
        if array.ndim <= 1:
            return graph.constant(array)
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        offset = self._data.tell()
        self._data.write(np.ascontiguousarray(array).data)
        return graph.external(
            TensorProto.FLOAT, array.shape, Path(self._data.name).name, offset, array.nbytes
        )

    def rows(self, graph: Nodes, name: str, indices: str) -> str:
        return graph.op("Gather", self.tensor(graph, name), indices)


class Linked:
    """Tensors that stay in the safetensors `files` under `folder`. A later file's replace an earlier one's.

    Widening them and adding a LoRA update are steps of the graph, which ONNX Runtime does once, as it opens.
    """

    def __init__(self, folder: Path, files: Sequence[Path], lora_scale: float) -> None:
        self._lora_scale = np.array(lora_scale, np.float32)
        self._places: dict[str, tuple[str, int, dict[str, Any]]] = {}
        for path in files:
            with path.open("rb") as file:
                header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
                location = path.relative_to(folder).as_posix()
                self._places |= {name: (location, file.tell(), facts) for name, facts in header.items()}

    def tensor(self, graph: Nodes, name: str) -> str:
        value = _widened(graph, self._stored(graph, name))
        if lora_names(name)[0] not in self._places:
            return value
        update = graph.op("MatMul", *(self.tensor(graph, factor) for factor in lora_names(name)))
        return graph.op("Add", value, graph.op("Mul", update, graph.constant(self._lora_scale)))

    def rows(self, graph: Nodes, name: str, indices: str) -> str:
        def taken(name: str) -> str:
            return _widened(graph, graph.op("Gather", self._stored(graph, name), indices))

        return (
            taken(name) if name in self._places else graph.op("Mul", taken(name + CODES), taken(name + STEPS))
        )

    def _stored(self, graph: Nodes, name: str) -> str:
        location, data, facts = self._places[name]
        start, end = facts["data_offsets"]
        return graph.external(_KINDS[facts["dtype"]], facts["shape"], location, data + start, end - start)


def _widened(graph: Nodes, value: str) -> str:
    return graph.op("Cast", value, to=TensorProto.FLOAT)
