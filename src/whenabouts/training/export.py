"""From a trained network to a model folder, which must give the same outputs through ONNX."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import extract_model_from_parallel
from safetensors.torch import save_file

from whenabouts.encoder import pretrained
from whenabouts.encoder.folder import ENCODER, ModelConfig, ModelFolder, TowerSpec, open_model, tower_file
from whenabouts.encoder.heads import FEATURES_HEAD, span_vectors
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import ModelError
from whenabouts.files import atomic_folder, sha256
from whenabouts.questions.reader import TOWER as QUESTIONS
from whenabouts.training.examples import Batch, Example
from whenabouts.training.folders import finish
from whenabouts.training.network import Network

_log = logging.getLogger(__name__)
_TOLERANCE = 5e-3


def export(
    network: Network,
    name: str,
    tower: TowerSpec,
    config: ModelConfig,
    start: ModelFolder | None,
    probes: Sequence[Example],
    output: Path,
) -> None:
    """Write the tower `name` beside the other towers of `start`. A failed check leaves `output` alone."""
    network = extract_model_from_parallel(network, keep_fp32_wrapper=False).cpu().eval()
    tensors = {}
    for key, parameter in network.trained().items():
        # Half precision would lose the small steps that full fine-tuning takes from large weights.
        tensors[key] = parameter.detach().to(torch.float32 if tower.adapter.kind == "full" else torch.float16)
        parameter.data = tensors[key].float()
    with writing_tower(tensors, name, tower, config, start, output) as folder:
        gap = parity_gap(network, Runtime(open_model(folder)), name, Batch.of(probes))
        if not gap <= _TOLERANCE:
            raise ModelError(
                f"The exported model's logits differ from the trained one's by {gap:.2g}, so it was "
                "not written. The encoder may not be a plain BERT or RoBERTa. The checkpoint is kept."
            )
    _log.info("Wrote %s; torch and ONNX agree to %.1g", output, gap)


@contextmanager
def writing_tower(
    tensors: dict[str, torch.Tensor],
    name: str,
    tower: TowerSpec,
    config: ModelConfig,
    start: ModelFolder | None,
    output: Path,
) -> Iterator[Path]:
    """Yield the finished folder, to be checked. It becomes `output` if the block ends well."""
    with atomic_folder(output) as folder:
        save_file(tensors, tower_file(folder, name))
        # safetensors creates its file for the owner alone.
        tower_file(folder, name).chmod(folder.stat().st_mode & 0o666)
        if start:
            for kept in config.towers.keys() - {name}:
                shutil.copyfile(tower_file(start.path, kept), tower_file(folder, kept))
            if config.bundle:
                (folder / ENCODER).mkdir()
                for file in pretrained.FILES:
                    shutil.copyfile(start.path / ENCODER / file, folder / ENCODER / file)
        tower = tower.model_copy(update={"sha256": sha256(tower_file(folder, name))})
        config = config.model_copy(update={"towers": {**_with_records(config.towers), name: tower}})
        finish(folder, config)
        yield folder
    for kept in config.towers:
        ModelFolder(output, config).warn_if_stale(kept)


def _with_records(towers: dict[str, TowerSpec]) -> dict[str, TowerSpec]:
    """A question tower that has no record of its narrative tower was trained against the one beside it."""
    spec = towers.get(QUESTIONS)
    if not spec or spec.trained_against or FEATURES_HEAD not in spec.heads or "narrative" not in towers:
        return towers
    record = {"narrative": towers["narrative"].sha256}
    return {**towers, QUESTIONS: spec.model_copy(update={"trained_against": record})}


def parity_gap(network: Network, runtime: Runtime, name: str, batch: Batch) -> float:
    """The largest difference between a logit from torch and the same one from the shipped path."""
    tower = runtime.tower(name)
    if any(example.branches for example in batch.examples):
        parts = (
            runtime.branch_states(name, runtime.read_prefix(e.ids, name), e.branches) for e in batch.examples
        )
        states = np.concatenate([part for each in parts for part in each])
    else:
        states = tower.states(runtime.read([example.ids for example in batch.examples], name))
    vectors = span_vectors(states, batch.rows)
    with torch.no_grad():
        expected = network(batch)
    gaps = []
    for head in expected:
        targets = batch.targets[head]
        if tower.heads.specs[head].kind == "span":
            logits = tower.heads.spans(head, vectors[targets.spans[:, 0]])
        else:
            logits = tower.heads.pairs(head, vectors, batch.rows, targets.spans)
        gaps.append(np.abs(logits - expected[head].numpy()).max())
    return float(np.max(gaps))
