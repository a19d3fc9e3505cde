"""A model folder, converted to ONNX and ready to run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from whenabouts.encoder import pretrained
from whenabouts.encoder.branches import Branch, attention_bias
from whenabouts.encoder.conversion import Graphs
from whenabouts.encoder.folder import ModelFolder, TowerSpec
from whenabouts.encoder.heads import Heads
from whenabouts.encoder.session import Feed, Session, check_device
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import ModelError
from whenabouts.text.windows import pack


@dataclass(frozen=True)
class Prefix:
    """A sequence that the trunk has read: its output, and its layers' keys and values."""

    ids: np.ndarray
    #: How many layers that trunk has.
    depth: int
    feed: Feed
    memory: np.ndarray | None


class Runtime:
    """The frozen trunk, and the towers that read its output."""

    def __init__(self, folder: ModelFolder, *, threads: int | None = None, device: str = "cpu") -> None:
        check_device(device)
        self.folder = folder
        self._threads, self.device = threads, device
        self._towers: dict[str, Tower] = {}
        self._graphs = Graphs(folder)
        self._trunks: dict[int, Session | None] = {}
        self._trunk(self.depth())
        self.architecture = self._graphs.architecture
        #: Short sequences are read this many tokens at a time: enough for matrix products to run at full
        #: speed, and too few, beside the encoder's width, for attention to matter.
        self.packed_tokens = max(192, self.architecture.hidden // 2)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self._graphs.files / pretrained.TOKENIZER, self.architecture.longest)

    def depth(self, tower: str | None = None) -> int:
        """How many layers the trunk under `tower` has or, with None, the shared one."""
        config = self.folder.config
        return config.trunk_layers(tower) if tower in config.towers else config.encoder.trunk_layers

    def read(self, sequences: Sequence[np.ndarray], tower: str | None = None) -> Feed:
        """Run a tower's trunk on token sequences, packed end to end. Any tower on it can take the result."""
        return self._read(sequences, self.depth(tower))[0]

    def read_prefix(self, ids: np.ndarray, tower: str | None = None) -> Prefix:
        """Run a tower's trunk on one sequence, and keep what branches need to attend to it."""
        return Prefix(ids, self.depth(tower), *self._read([ids], self.depth(tower)))

    def _trunk(self, depth: int) -> Session | None:
        if depth not in self._trunks:
            self._trunks[depth] = self._open(self._graphs.trunk(depth))
        return self._trunks[depth]

    def _read(self, sequences: Sequence[np.ndarray], depth: int) -> tuple[Feed, np.ndarray | None]:
        bias = attention_bias([len(ids) for ids in sequences])
        positions = np.concatenate([np.arange(len(ids), dtype=np.int64) for ids in sequences])
        feed = {"ids": np.concatenate(sequences), "positions": positions, "bias": bias}
        if (trunk := self._trunk(depth)) is None:
            return feed, None
        hidden, memory = trunk.remember(feed)
        return {"hidden": hidden, "bias": bias}, memory

    def branch_states(
        self, name: str, prefix: Prefix, branches: Sequence[Branch], *, ends_only: bool = False
    ) -> list[np.ndarray]:
        """A tower's [tokens, width] states for the prefix, and then for each branch with its echoes.

        With `ends_only`, they are just those of the prefix's last token, each branch's, and the echoes.
        """
        tower, trunk = self.tower(name), self._trunk(self.depth(name))
        if prefix.depth != self.depth(name):
            prefix = self.read_prefix(prefix.ids, name)
        if trunk is None or prefix.memory is None or tower.session is None:
            raise ModelError(f"The {name} tower reads branches, which needs both a trunk and an adapter.")
        hidden, length = prefix.feed["hidden"], len(prefix.feed["hidden"])
        own, memory = tower.session.remember(prefix.feed, np.array([length - 1]) if ends_only else None)
        states = [own]
        for group in pack(branches, len, self.packed_tokens):
            sizes, widened = [len(branch.ids) for branch in group], [len(branch) for branch in group]
            read = trunk.run(
                {
                    "ids": np.concatenate([branch.ids for branch in group]),
                    "positions": np.concatenate(
                        [b.positions(length, self.architecture.longest) for b in group]
                    ),
                    "bias": attention_bias(sizes, length),
                    "past": prefix.memory,
                }
            )
            parts = zip(np.split(read, np.cumsum(sizes)[:-1]), group, strict=True)
            joined = np.concatenate([part for mine, b in parts for part in (mine, hidden[b.echoes])])
            joined += tower.heads.embed(np.concatenate([branch.features for branch in group]))
            feed = {"hidden": joined, "bias": attention_bias(widened, length), "past": memory}
            kept = [1 + len(branch.echoes) for branch in group] if ends_only else widened
            only = np.concatenate(
                [np.arange(-n, 0) + end for n, end in zip(kept, np.cumsum(widened), strict=True)]
            )
            states += np.split(tower.session.run(feed, only), np.cumsum(kept)[:-1])
        return states

    def tower(self, name: str) -> "Tower":
        if name not in self._towers:
            self.folder.warn_if_stale(name)
            spec, weights = self.folder.tower(name), self.folder.weights(name)
            self._towers[name] = Tower(spec, Heads(spec.heads, weights), self._open(self._graphs.tower(name)))
            self._trunk(self.depth(name))
        return self._towers[name]

    def pretrained_weights(self) -> pretrained.EncoderWeights:
        """The encoder's own tensors, without any adapter."""
        return pretrained.EncoderWeights(self._graphs.source)

    def unadapted_states(self, feed: Feed) -> np.ndarray:
        """[tokens, width]: what the pretrained upper layers make of the trunk's output."""
        return feed["hidden"] if self._unadapted is None else self._unadapted.run(feed)

    @cached_property
    def _unadapted(self) -> Session | None:
        return self._open(self._graphs.unadapted())

    def wait(self) -> None:
        """Return once the trunks and towers asked for so far are open, and the tokenizer with them."""
        _ = self.tokenizer
        towers = (tower.session for tower in self._towers.values())
        for session in filter(None, [*self._trunks.values(), *towers]):
            session.wait()

    def _open(self, graph: Path | None) -> Session | None:
        return Session(graph, threads=self._threads, device=self.device) if graph else None


class Tower:
    """One job's upper layers and heads. A tower without an adapter puts its heads on the trunk."""

    def __init__(self, spec: TowerSpec, heads: Heads, session: Session | None) -> None:
        self.settings = spec.settings
        self.heads = heads
        self.session = session

    def states(self, feed: Feed, rows: np.ndarray | None = None) -> np.ndarray:
        """[tokens, width]: a vector for each token that the trunk read.

        `rows` are [spans, 2] ranges of the tokens that matter. The others' vectors may then be left at zero.
        """
        if self.session is None:
            return feed["hidden"]
        if rows is None or not len(rows):
            return self.session.run(feed)
        only = np.unique(np.concatenate([np.arange(first, stop) for first, stop in rows]))
        found = self.session.run(feed, only)
        states = np.zeros((len(feed["bias"]), found.shape[1]), np.float32)
        states[only] = found
        return states
