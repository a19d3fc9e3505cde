"""Where a model's graphs are: ready in its own folder, or converted into the cache on first use."""

import shutil
from functools import cache, cached_property
from pathlib import Path

from whenabouts.encoder import pretrained
from whenabouts.encoder.cache import cached, fingerprint
from whenabouts.encoder.folder import ModelFolder, tower_file

# Part of every graph's name: raise it when `graph` writes something else. A bundled model's graphs of another
# version are passed over, and it is converted like any other.
_VERSION = 4
_GRAPH, _DATA = "model.onnx", "weights.bin"


def graph_name(tower: str | None, depth: int | None = None) -> str:
    """The file in which a bundled model keeps a tower's graph or, with None, a trunk's.

    `depth` is that of a trunk other than the shared one.
    """
    part = f"tower-{tower}" if tower else f"trunk-{depth}" if depth else "trunk"
    return f"{part}.v{_VERSION}.onnx"


class Graphs:
    def __init__(self, folder: ModelFolder) -> None:
        self._folder, self._spec = folder, folder.config.encoder
        # Looking an entry up checks its digests, so each is looked up once.
        self._trunk_entry = cache(self._convert_trunk)
        #: The folder with the encoder's config and tokenizer.
        self.files = self.source if folder.config.bundle else self._trunk_entry(self._spec.trunk_layers)
        self.architecture = pretrained.Architecture.read(self.files / pretrained.CONFIG)

    @cached_property
    def source(self) -> Path:
        """The folder with all of the encoder's files."""
        return pretrained.encoder_of(self._folder)

    def trunk(self, depth: int) -> Path | None:
        if not depth:
            return None
        return self._ready(self._trunk_name(depth)) or self._trunk_entry(depth) / _GRAPH

    def tower(self, name: str) -> Path | None:
        spec, depth = self._folder.tower(name), self._folder.config.trunk_layers(name)
        if spec.adapter.kind == "none":
            return None

        def build(into: Path) -> None:
            merged = pretrained.EncoderWeights(self.source, self._folder.weights(name), spec.adapter.scale)
            self._copy(into, self._above(depth), merged)

        key = self._key(name, depth, spec.sha256, spec.adapter.model_dump())
        return self._ready(graph_name(name)) or cached(key, build) / _GRAPH

    def unadapted(self) -> Path | None:
        """The upper layers as they were pretrained."""
        upper = self._above(self._spec.trunk_layers)

        def build(into: Path) -> None:
            self._copy(into, upper, pretrained.EncoderWeights(self.source))

        return cached(self._key("unadapted", upper.start), build) / _GRAPH if upper else None

    def linked(self) -> dict[str, bytes]:
        """The graphs that a bundled model's folder should hold, by their file names."""
        from whenabouts.encoder.graph import Builder
        from whenabouts.encoder.graph_weights import Linked

        path, shared = self._folder.path, self.source / pretrained.WEIGHTS
        config = self._folder.config
        depths = sorted({self._spec.trunk_layers, *map(config.trunk_layers, config.towers)} - {0})
        parts = {self._trunk_name(depth): (range(depth), Linked(path, [shared], 0)) for depth in depths}
        for name, spec in config.towers.items():
            if spec.adapter.kind != "none":
                weights = Linked(path, [shared, tower_file(path, name)], spec.adapter.scale)
                parts[graph_name(name)] = self._above(config.trunk_layers(name)), weights
        return {
            name: Builder(self.architecture, held).build(layers) for name, (layers, held) in parts.items()
        }

    def _above(self, depth: int) -> range:
        return range(depth, self.architecture.layers)

    def _trunk_name(self, depth: int) -> str:
        return graph_name(None, None if depth == self._spec.trunk_layers else depth)

    def _ready(self, name: str) -> Path | None:
        bundle = self._folder.config.bundle
        # ONNX Runtime reads no weights through a link that leaves the folder, as those of the hub's cache do.
        if not bundle or name not in bundle.graphs or (self.source / pretrained.WEIGHTS).is_symlink():
            return None
        return self._folder.verified(self._folder.path / name, bundle.graphs[name])

    def _convert_trunk(self, depth: int) -> Path:
        def build(into: Path) -> None:
            for name in (pretrained.CONFIG, pretrained.TOKENIZER):
                shutil.copyfile(self.source / name, into / name)
            if depth:
                self._copy(into, range(depth), pretrained.EncoderWeights(self.source))

        return cached(self._key("trunk", depth), build)

    def _key(self, part: str, depth: int, *details: object) -> str:
        return f"{part}-{fingerprint(_VERSION, self._spec.checksums, depth, *details)}"

    def _copy(self, into: Path, layers: range, arrays: pretrained.EncoderWeights) -> None:
        # onnx is slow to import, and needed only to write a graph.
        from whenabouts.encoder.graph import Builder
        from whenabouts.encoder.graph_weights import Copied

        architecture = pretrained.Architecture.read(self.source / pretrained.CONFIG)
        with (into / _DATA).open("wb") as data:
            (into / _GRAPH).write_bytes(Builder(architecture, Copied(arrays, data)).build(layers))
