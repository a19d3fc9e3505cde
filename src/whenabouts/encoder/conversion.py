"""Where a model's graphs are: ready in its own folder, or converted into the cache on first use."""

import shutil
from functools import cached_property
from pathlib import Path

from whenabouts.encoder import pretrained
from whenabouts.encoder.cache import cached, fingerprint
from whenabouts.encoder.folder import ModelFolder, tower_file

# Part of every graph's name: raise it when `graph` writes something else. A bundled model's graphs of another
# version are passed over, and it is converted like any other.
_VERSION = 4
_GRAPH, _DATA = "model.onnx", "weights.bin"


def graph_name(tower: str | None) -> str:
    """The file in which a bundled model keeps a tower's graph, or with None the trunk's."""
    return f"{'trunk' if tower is None else f'tower-{tower}'}.v{_VERSION}.onnx"


class Graphs:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder, self._spec = folder, folder.config.encoder
        #: The folder with the encoder's config and tokenizer.
        self.files = self.source if folder.config.bundle else self._trunk_entry
        self.architecture = pretrained.Architecture.read(self.files / pretrained.CONFIG)
        self._lower = range(self._spec.trunk_layers)
        self._upper = range(self._spec.trunk_layers, self.architecture.layers)

    @cached_property
    def source(self) -> Path:
        """The folder with all of the encoder's files."""
        return pretrained.encoder_of(self._folder)

    def trunk(self) -> Path | None:
        if not self._lower:
            return None
        return self._ready(None) or self._trunk_entry / _GRAPH

    def tower(self, name: str) -> Path | None:
        spec = self._folder.tower(name)
        if spec.adapter.kind == "none":
            return None

        def build(into: Path) -> None:
            merged = pretrained.EncoderWeights(self.source, self._folder.weights(name), spec.adapter.scale)
            self._copy(into, self._upper, merged)

        key = self._key(name, spec.sha256, spec.adapter.model_dump())
        return self._ready(name) or cached(key, build) / _GRAPH

    def unadapted(self) -> Path | None:
        """The upper layers as they were pretrained."""

        def build(into: Path) -> None:
            self._copy(into, self._upper, pretrained.EncoderWeights(self.source))

        return cached(self._key("unadapted"), build) / _GRAPH if self._upper else None

    def linked(self) -> dict[str, bytes]:
        """The graphs that a bundled model's folder should hold, by their file names."""
        from whenabouts.encoder.graph import Builder
        from whenabouts.encoder.graph_weights import Linked

        path, shared = self._folder.path, self.source / pretrained.WEIGHTS
        parts = {graph_name(None): (self._lower, Linked(path, [shared], 0))} if self._lower else {}
        for name, spec in self._folder.config.towers.items():
            if spec.adapter.kind != "none":
                weights = Linked(path, [shared, tower_file(path, name)], spec.adapter.scale)
                parts[graph_name(name)] = self._upper, weights
        return {
            name: Builder(self.architecture, held).build(layers) for name, (layers, held) in parts.items()
        }

    def _ready(self, tower: str | None) -> Path | None:
        bundle, name = self._folder.config.bundle, graph_name(tower)
        # ONNX Runtime reads no weights through a link that leaves the folder, as those of the hub's cache do.
        if not bundle or name not in bundle.graphs or (self.source / pretrained.WEIGHTS).is_symlink():
            return None
        return self._folder.verified(self._folder.path / name, bundle.graphs[name])

    @cached_property
    def _trunk_entry(self) -> Path:
        def build(into: Path) -> None:
            for name in (pretrained.CONFIG, pretrained.TOKENIZER):
                shutil.copyfile(self.source / name, into / name)
            if layers := range(self._spec.trunk_layers):
                self._copy(into, layers, pretrained.EncoderWeights(self.source))

        return cached(self._key("trunk"), build)

    def _key(self, part: str, *details: object) -> str:
        return f"{part}-{fingerprint(_VERSION, self._spec.checksums, self._spec.trunk_layers, *details)}"

    def _copy(self, into: Path, layers: range, arrays: pretrained.EncoderWeights) -> None:
        # onnx is slow to import, and needed only to write a graph.
        from whenabouts.encoder.graph import Builder
        from whenabouts.encoder.graph_weights import Copied

        architecture = pretrained.Architecture.read(self.source / pretrained.CONFIG)
        with (into / _DATA).open("wb") as data:
            (into / _GRAPH).write_bytes(Builder(architecture, Copied(arrays, data)).build(layers))
