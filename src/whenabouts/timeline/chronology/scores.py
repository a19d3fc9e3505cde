"""From an arranged document and its vectors to the network's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from whenabouts.results.doc import Doc
from whenabouts.text.parsed import Text
from whenabouts.timeline.chronology.candidates import date_pairs, event_pairs, origin_pairs
from whenabouts.timeline.chronology.features import Pairs
from whenabouts.timeline.chronology.network import Array, Network
from whenabouts.timeline.chronology.nodes import Nodes
from whenabouts.timeline.chronology.titles import Titles
from whenabouts.timeline.chronology.vectors import Vectors


@dataclass(frozen=True)
class Graph:
    """All that the network reads of a document."""

    nodes: Nodes
    vectors: np.ndarray
    titles: Titles
    #: The pairs of the date head, of the origin head, and of the coreference and order heads.
    dates: Pairs
    origins: Pairs
    events: Pairs

    @classmethod
    def of(cls, doc: Doc, text: Text, vectors: Vectors) -> "Graph":
        nodes = Nodes(doc)
        pairs = date_pairs(nodes), origin_pairs(nodes), event_pairs(nodes)
        return cls(nodes, vectors.of_nodes(nodes.spans), Titles(text, nodes, vectors), *pairs)


@dataclass(frozen=True)
class Scores:
    """The logits of every head."""

    events: Array
    dates: Array
    origins: Array
    coreference: Array
    #: That the earlier mention of a pair starts first.
    order: Array
    #: This head is asked only about the mentions that lead a row.
    titles: Callable[[Pairs], Array]

    @classmethod
    def of(cls, graph: Graph, network: Network, words: Array) -> "Scores":
        """`words` are the network's own vectors for the text's words."""
        inputs = network.standardised("nodes", graph.vectors)
        states = network.encode(graph.nodes, inputs)
        return cls(
            network.events(states[: graph.nodes.events]),
            network.pairs("date", states, graph.dates),
            network.pairs("origin", states, graph.origins)[:, 0] + network.prior(graph.origins),
            network.coreference(states, inputs, graph.events),
            network.pairs("order", states, graph.events)[:, 0],
            partial(network.titles, states, words, graph.titles.triggers),
        )

    @classmethod
    def mean(cls, members: Sequence["Scores"]) -> "Scores":
        """An ensemble's."""
        names = [field.name for field in fields(cls) if field.name != "titles"]
        return cls(
            **{name: sum(getattr(each, name) for each in members) / len(members) for name in names},
            titles=lambda pairs: sum(each.titles(pairs) for each in members) / len(members),
        )
