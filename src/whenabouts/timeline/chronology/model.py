"""The chronology tower of a model folder, ready to run."""

from dataclasses import asdict

from whenabouts.encoder.heads import one_thread
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import ModelError
from whenabouts.results.doc import Doc
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.timeline.chronology.agreement import with_rows
from whenabouts.timeline.chronology.decoder import decode
from whenabouts.timeline.chronology.network import Network, shapes
from whenabouts.timeline.chronology.scores import Graph, Scores
from whenabouts.timeline.chronology.settings import Settings
from whenabouts.timeline.chronology.vectors import Vectors

TOWER = "chronology"


class ChronologyModel:
    def __init__(self, network: Network, settings: Settings) -> None:
        self._network, self._settings = network, settings

    def vectors(self, text: Text, times: list[Span]) -> Vectors:
        """What must be shown each window of a text."""
        return Vectors(text, times, one_thread()(self._network.words))

    def __call__(self, doc: Doc, text: Text, vectors: Vectors) -> Doc:
        """An arranged document with its chronology."""
        graph = Graph.of(doc, text, vectors)
        with one_thread():
            scores = Scores.of(graph, self._network)
            return with_rows(doc, decode(graph, scores, self._network, vectors.of_words(), self._settings))


def open_chronology(runtime: Runtime) -> ChronologyModel | None:
    """None for a model folder without this tower."""
    folder = runtime.folder
    if TOWER not in folder.config.towers:
        return None
    weights, settings = folder.weights(TOWER), folder.tower(TOWER).settings
    stored = {name: weight.shape for name, weight in weights.items()}
    if stored != shapes(runtime.architecture.hidden) or settings.keys() - asdict(Settings()).keys():
        raise ModelError(f"The {TOWER} tower in {folder.path} does not fit this release. Upgrade whenabouts.")
    return ChronologyModel(Network(weights), Settings(**settings))
