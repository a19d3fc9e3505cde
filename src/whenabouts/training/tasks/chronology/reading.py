"""Labelled documents through the shipped pipeline, up to the document model."""

import hashlib
from pathlib import Path

import numpy as np

from whenabouts.encoder.cache import cache_root, fingerprint
from whenabouts.encoder.folder import ModelFolder
from whenabouts.encoder.runtime import Feed, Prefix, Runtime, Tower
from whenabouts.files import atomic_file
from whenabouts.pipeline import Pipeline
from whenabouts.results.doc import Doc
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.timeline.chronology.detector import Detector
from whenabouts.timeline.chronology.model import ChronologyModel
from whenabouts.timeline.chronology.scores import Graph
from whenabouts.timeline.chronology.vectors import Vectors

NARRATIVE = "narrative"


class CachedRuntime(Runtime):
    """Keeps each window's states on disk, in float16. They are frozen, so later runs skip the encoder."""

    def __init__(self, folder: ModelFolder, *, threads: int | None = None) -> None:
        super().__init__(folder, threads=threads)
        encoder = folder.config.encoder
        maker = encoder.checksums, encoder.trunk_layers, folder.tower(NARRATIVE).sha256
        self._cache = cache_root() / "states" / fingerprint(*maker)

    def read_prefix(self, ids: np.ndarray, tower: str | None = None) -> Prefix:
        path: Path = self._cache / f"{hashlib.blake2b(ids.tobytes(), digest_size=12).hexdigest()}.npy"
        if not path.exists():
            feed = self.read([ids])
            states = super().tower(NARRATIVE).states(feed)
            with atomic_file(path) as partial, partial.open("wb") as file:
                np.save(file, np.stack([feed.get("hidden", states), states]).astype(np.float16))
        trunk, narrative = np.load(path, allow_pickle=False).astype(np.float32)
        return Prefix(ids, self.depth(), {"hidden": trunk, NARRATIVE: narrative}, None)

    def tower(self, name: str) -> Tower:
        tower = super().tower(name)
        return _CachedTower(self.folder.tower(name), tower.heads, None) if name == NARRATIVE else tower


class _CachedTower(Tower):
    def states(self, feed: Feed, rows: np.ndarray | None = None) -> np.ndarray:
        return feed[NARRATIVE]


class GraphReader(ChronologyModel):
    """Stands in the pipeline where the document model would, and keeps what that would be given."""

    def __init__(self, runtime: Runtime) -> None:
        self._nlp = Pipeline(runtime, rules="sleer", typical=False, day_first=None)
        self._nlp.document_model = self
        self._kept: tuple[Graph, np.ndarray] | None = None

    def read(self, text: str, date: str | None, detector: Detector) -> tuple[Graph, np.ndarray] | None:
        """A text's graph and the vectors of its words; None if it has no events."""
        self.detector, self._kept = detector, None
        self._nlp(text, date=date)
        return self._kept

    def vectors(self, text: Text, times: list[Span]) -> Vectors:
        return Vectors(text, times, lambda words: words.astype(np.float16))

    def __call__(self, doc: Doc, text: Text, vectors: Vectors) -> Doc:
        self._kept = Graph.of(doc, text, vectors), vectors.of_words()
        return doc
