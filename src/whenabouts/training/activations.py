"""The trunk's output, kept on disk. It never changes, so every epoch and every later recipe reuses it."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from whenabouts.encoder.cache import cache_root, fingerprint
from whenabouts.encoder.folder import EncoderSpec
from whenabouts.errors import ModelError
from whenabouts.files import atomic_file
from whenabouts.text.windows import pack
from whenabouts.training.examples import Example
from whenabouts.training.network import Network
from whenabouts.training.progress import Progress

_SHARD_TOKENS = 32_768
_BATCH_TOKENS = 1_024


class Activations:
    """Float16 vectors in shards, found by a hash of the tokens. An interrupted fill loses one shard."""

    def __init__(self, encoder: EncoderSpec, precision: str = "no") -> None:
        maker = encoder.checksums, encoder.trunk_layers, *([] if precision == "no" else [precision])
        self._folder = cache_root() / "activations" / fingerprint(*maker)
        self._shards: dict[str, safe_open] = {}
        self._opened: set[Path] = set()
        self.refresh()

    def refresh(self) -> None:
        """Take in the shards that have appeared, whichever process wrote them."""
        for path in sorted(set(self._folder.glob("*.safetensors")) - self._opened):
            try:
                shard = safe_open(path, framework="pt")
            except SafetensorError as error:
                raise ModelError(
                    f"The cached activations in {path} are damaged. Delete that file."
                ) from error
            self._shards.update(dict.fromkeys(shard.keys(), shard))
            self._opened.add(path)

    def fill(self, network: Network, examples: Iterable[Example], process: int, processes: int) -> None:
        """Run the trunk on this process's share of the examples that are not cached yet."""
        keyed = {_key(example): example for example in examples}
        missing = [
            example
            for key, example in keyed.items()
            if key not in self._shards and int(key, 16) % processes == process
        ]
        progress = Progress("trunk", sum(map(_size, missing)), "tokens")
        network.eval()
        for shard in pack(missing, _size, _SHARD_TOKENS):
            tensors: dict[str, torch.Tensor] = {}
            for batch in pack(shard, _size, _BATCH_TOKENS):
                with torch.no_grad():
                    states = network.trunk(batch).half().cpu().split(list(map(_size, batch)))
                tensors |= {
                    _key(example): state.clone() for example, state in zip(batch, states, strict=True)
                }
                progress.advance(sum(map(_size, batch)))
            with atomic_file(self._folder / f"{fingerprint(sorted(tensors))}.safetensors") as partial:
                save_file(tensors, partial)

    def read(self, examples: Sequence[Example], device: torch.device) -> torch.Tensor:
        """[tokens, hidden] for examples packed end to end."""
        return (
            torch.cat([self._shards[key].get_tensor(key) for key in map(_key, examples)]).to(device).float()
        )


def _key(example: Example) -> str:
    # No token has the id -1, so it can stand between the parts.
    tokens = np.int64(-1).tobytes().join(ids.tobytes() for ids in example.parts)
    return hashlib.blake2b(tokens, digest_size=12).hexdigest()


def _size(example: Example) -> int:
    return sum(map(len, example.parts))
