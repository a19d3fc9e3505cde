"""A model folder, converted to ONNX and ready to run."""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from whenabouts.errors import ModelError
from whenabouts.model import encoder
from whenabouts.model.branches import Branch, attention_bias
from whenabouts.model.cache import cached, fingerprint
from whenabouts.model.folder import ModelFolder, TowerSpec, Weights
from whenabouts.model.heads import Heads
from whenabouts.model.tokens import Tokenizer
from whenabouts.text.windows import pack

# Part of every cache entry's name: raise it when `graph` writes something else.
_GRAPH_VERSION = 2

#: Short sequences are read this many tokens at a time: enough for matrix products to run at full speed, and
#: too few for attention to matter.
PACKED_TOKENS = 192

Feed = dict[str, np.ndarray]


@dataclass(frozen=True)
class Stem:
    """A sequence that the trunk has read: its output, and its layers' keys and values."""

    feed: Feed
    memory: np.ndarray | None


class Runtime:
    """The frozen trunk, and the towers that read its output."""

    def __init__(self, folder: ModelFolder, *, threads: int | None = None) -> None:
        self.folder = folder
        self._threads = threads
        self._spec = folder.config.encoder
        self._towers: dict[str, Tower] = {}
        entry = cached(self._name("trunk"), self._build_trunk)
        self.architecture = encoder.Architecture.read(entry / encoder.CONFIG)
        self.tokenizer = Tokenizer(entry / encoder.TOKENIZER, self.architecture.longest)
        self._trunk = Session(entry, threads=threads) if self._spec.trunk_layers else None

    def read(self, sequences: Sequence[np.ndarray]) -> Feed:
        """Run the trunk on token sequences, packed end to end. Any tower can take the result."""
        return self._read(sequences)[0]

    def read_stem(self, ids: np.ndarray) -> Stem:
        """Run the trunk on one sequence, and keep what branches need to attend to it."""
        return Stem(*self._read([ids]))

    def _read(self, sequences: Sequence[np.ndarray]) -> tuple[Feed, np.ndarray | None]:
        bias = attention_bias([len(ids) for ids in sequences])
        positions = np.concatenate([np.arange(len(ids), dtype=np.int64) for ids in sequences])
        feed = {"ids": np.concatenate(sequences), "positions": positions, "bias": bias}
        if self._trunk is None:
            return feed, None
        hidden, memory = self._trunk.remember(feed)
        return {"hidden": hidden, "bias": bias}, memory

    def branch_states(self, name: str, stem: Stem, branches: Sequence[Branch]) -> list[np.ndarray]:
        """A tower's [tokens, width] states for the stem, and then for each branch with its echoes."""
        tower = self.tower(name)
        if self._trunk is None or stem.memory is None or tower.session is None:
            raise ModelError(f"The {name} tower reads branches, which needs both a trunk and an adapter.")
        hidden, length = stem.feed["hidden"], len(stem.feed["hidden"])
        own, memory = tower.session.remember(stem.feed)
        states = [own]
        for run in pack([len(branch) for branch in branches], PACKED_TOKENS):
            group = branches[run.start : run.stop]
            sizes, widened = [len(branch.ids) for branch in group], [len(branch) for branch in group]
            read = self._trunk.run(
                {
                    "ids": np.concatenate([branch.ids for branch in group]),
                    "positions": np.concatenate(
                        [b.positions(length, self.architecture.longest) for b in group]
                    ),
                    "bias": attention_bias(sizes, length),
                    "past": stem.memory,
                }
            )
            parts = zip(np.split(read, np.cumsum(sizes)[:-1]), group, strict=True)
            joined = np.concatenate([part for mine, b in parts for part in (mine, hidden[b.echoes])])
            joined += tower.heads.embed(np.concatenate([branch.marks for branch in group]))
            feed = {"hidden": joined, "bias": attention_bias(widened, length), "past": memory}
            states += np.split(tower.session.run(feed), np.cumsum(widened)[:-1])
        return states

    def tower(self, name: str) -> "Tower":
        if name not in self._towers:
            spec, weights = self.folder.tower(name), self.folder.weights(name)
            session = None
            if spec.adapter.kind != "none":
                key = self._name(name, spec.sha256, spec.adapter.model_dump())
                entry = cached(key, lambda into: self._build_tower(into, spec, weights))
                session = Session(entry, threads=self._threads)
            self._towers[name] = Tower(spec, Heads(spec.heads, weights), session)
        return self._towers[name]

    def pretrained_weights(self) -> encoder.EncoderWeights:
        """The encoder's own tensors, without any adapter."""
        return encoder.EncoderWeights(self._source)

    def unadapted_states(self, feed: Feed) -> np.ndarray:
        """[tokens, width]: what the pretrained upper layers make of the trunk's output."""
        return feed["hidden"] if self._unadapted is None else self._unadapted.run(feed)

    @cached_property
    def _unadapted(self) -> "Session | None":
        layers = range(self._spec.trunk_layers, self.architecture.layers)

        def build(into: Path) -> None:
            self._write(into, layers, self.pretrained_weights().__getitem__)

        return Session(cached(self._name("unadapted"), build), threads=self._threads) if layers else None

    def wait(self) -> None:
        """Return once the trunk and every tower asked for so far are open."""
        for session in filter(None, [self._trunk, *(tower.session for tower in self._towers.values())]):
            session.wait()

    def _name(self, part: str, *details: object) -> str:
        return (
            f"{part}-{fingerprint(_GRAPH_VERSION, self._spec.checksums, self._spec.trunk_layers, *details)}"
        )

    @cached_property
    def _source(self) -> Path:
        return encoder.verified_encoder(self._spec)

    def _build_trunk(self, into: Path) -> None:
        for name in (encoder.CONFIG, encoder.TOKENIZER):
            shutil.copyfile(self._source / name, into / name)
        if self._spec.trunk_layers:
            self._write(
                into, range(self._spec.trunk_layers), encoder.EncoderWeights(self._source).__getitem__
            )

    def _build_tower(self, into: Path, spec: TowerSpec, weights: Weights) -> None:
        pretrained = encoder.EncoderWeights(self._source)

        def merged(name: str) -> np.ndarray:
            tensor = weights[name] if name in weights else pretrained[name]
            layer = name.removesuffix(".weight")
            if f"{layer}.lora_A.weight" in weights:
                update = weights[f"{layer}.lora_B.weight"] @ weights[f"{layer}.lora_A.weight"]
                return tensor + update * (spec.adapter.alpha / spec.adapter.rank)
            return tensor

        self._write(into, range(self._spec.trunk_layers, self.architecture.layers), merged)

    def _write(self, into: Path, layers: range, tensor: Callable[[str], np.ndarray]) -> None:
        from whenabouts.model.graph import write_graph  # onnx is slow to import, and needed only here.

        write_graph(into, encoder.Architecture.read(self._source / encoder.CONFIG), layers, tensor)


class Tower:
    """One job's upper layers and heads. A tower without an adapter puts its heads on the trunk."""

    def __init__(self, spec: TowerSpec, heads: Heads, session: "Session | None") -> None:
        self.settings = spec.settings
        self.heads = heads
        self.session = session

    def states(self, feed: Feed) -> np.ndarray:
        """[tokens, width]: a vector for each token that the trunk read."""
        return feed["hidden"] if self.session is None else self.session.run(feed)


class Session:
    """An ONNX graph. It opens in the background, so the graphs of a model open side by side."""

    def __init__(self, entry: Path, *, threads: int | None = None) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0  # 0 is one for each core.
        # Sessions take turns, so the idle ones' threads must not spin.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        pool = ThreadPoolExecutor(1)
        self._opening = pool.submit(
            onnxruntime.InferenceSession, entry / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        pool.shutdown(wait=False)

    def wait(self) -> None:
        self._opening.result()

    def run(self, feed: Feed) -> np.ndarray:
        return self.remember(feed)[0]

    def remember(self, feed: Feed) -> tuple[np.ndarray, np.ndarray]:
        """The output, and the memory that a later feed can give as its `past`."""
        session = self._opening.result()
        if "past" not in feed:
            count, _, width = session.get_outputs()[1].shape
            feed = feed | {"past": np.empty((count, 0, width), np.float32)}
        output, memory = session.run(None, feed)
        return output, memory
