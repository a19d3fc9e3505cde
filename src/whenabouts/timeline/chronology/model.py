"""The chronology tower of a model folder, ready to run."""

from dataclasses import asdict

import numpy as np

from whenabouts.encoder.folder import Weights
from whenabouts.encoder.heads import one_thread
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import ModelError
from whenabouts.results.doc import Doc
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.timeline.chronology.agreement import with_rows
from whenabouts.timeline.chronology.decoder import decode
from whenabouts.timeline.chronology.detector import Detector, detector_shapes
from whenabouts.timeline.chronology.network import Network, members, shapes
from whenabouts.timeline.chronology.scores import Graph, Scores
from whenabouts.timeline.chronology.settings import Settings
from whenabouts.timeline.chronology.vectors import Vectors

TOWER = "chronology"


class ChronologyModel:
    """The second detector, an ensemble of networks, and the decoder's settings."""

    def __init__(self, weights: Weights, settings: Settings) -> None:
        self.detector = Detector(weights)
        self._networks, self._settings = list(map(Network, members(weights))), settings

    def vectors(self, text: Text, times: list[Span]) -> Vectors:
        """What must be shown each window of a text."""
        return Vectors(text, times, self.project)

    def project(self, words: np.ndarray) -> np.ndarray:
        """[words, networks, width], from the trunk's vectors."""
        with one_thread():
            return np.stack([network.words(words) for network in self._networks], axis=1)

    def scores(self, graph: Graph, words: np.ndarray) -> Scores:
        return Scores.mean([Scores.of(graph, each, words[:, at]) for at, each in enumerate(self._networks)])

    def __call__(self, doc: Doc, text: Text, vectors: Vectors) -> Doc:
        """An arranged document with its chronology."""
        graph = Graph.of(doc, text, vectors)
        with one_thread():
            return with_rows(doc, decode(graph, self.scores(graph, vectors.of_words()), self._settings))


def open_chronology(runtime: Runtime) -> ChronologyModel | None:
    """None for a model folder without this tower."""
    folder = runtime.folder
    if TOWER not in folder.config.towers:
        return None
    folder.warn_if_stale(TOWER)
    weights, settings = folder.weights(TOWER), folder.tower(TOWER).settings
    hidden, networks = runtime.architecture.hidden, range(len(members(weights)) or 1)
    expected = {f"{number}:{name}": shape for number in networks for name, shape in shapes(hidden).items()}
    stored = {name: weight.shape for name, weight in weights.items()}
    if stored != expected | detector_shapes(hidden) or settings.keys() - asdict(Settings()).keys():
        raise ModelError(f"The {TOWER} tower in {folder.path} does not fit this release. Upgrade whenabouts.")
    return ChronologyModel(weights, Settings(**settings))
