"""Fitting the chronology's second detector, a perceptron on frozen states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from whenabouts.corpora.chronologies import Labelled
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import DataError
from whenabouts.events.narrative import read_narrative
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps
from whenabouts.timeline.chronology.detector import PREFIX, Detector, detector_shapes, doubtful, prior
from whenabouts.training.progress import Progress

_FOLDS, _EPOCHS, _BATCH, _RATE, _DECAY, _DROPOUT = 3, 6, 256, 1e-3, 0.1, 0.35

#: The doubtful words of a window: their vectors, their prior log-odds, and whether each is listed.
_Words = tuple[np.ndarray, np.ndarray, np.ndarray]


def cross_fitted(
    runtime: Runtime, documents: Sequence[Labelled], seed: int
) -> tuple[Detector, dict[str, Detector]]:
    """The detector of all the documents, and for each one's id a detector that has not seen it.

    The document model learns from the latter's mentions, so that it meets the mistakes it will meet in use.
    """
    if not documents:
        raise DataError('Without start.tower, some training documents must have labels that cover "key".')
    words, progress = [], Progress("finding mentions", len(documents), "documents")
    for each in documents:
        words.append(_doubtful_words(runtime, each))
        progress.advance(1)

    def without(fold: int | None) -> Detector:
        windows = [window for at, own in enumerate(words) if at % _FOLDS != fold for window in own]
        return _fit(windows, runtime.architecture.hidden, seed)

    folds = [without(fold) for fold in range(_FOLDS)]
    return without(None), {each.id: folds[at % _FOLDS] for at, each in enumerate(documents)}


def _doubtful_words(runtime: Runtime, labels: Labelled) -> list[_Words]:
    listed = [mention for row in labels.rows if row.key for mention in row.mentions]
    found = []

    def keep(words: Sequence[Span], vectors: np.ndarray, logits: np.ndarray) -> np.ndarray:
        chosen = doubtful(logits)
        right = np.array([overlaps(words[at], listed) for at in chosen], dtype=np.float32)
        found.append((vectors[chosen].astype(np.float16), prior(logits[chosen]).astype(np.float32), right))
        return np.full_like(logits, -1)  # Without events, the rest of the reading costs nothing.

    read_narrative(runtime, Text(labels.text), [], None, second_look=keep)
    return found


def _fit(windows: Sequence[_Words], hidden: int, seed: int) -> Detector:
    """With no words to learn from, it finds none."""
    parts = {name.removeprefix(PREFIX): torch.zeros(shape) for name, shape in detector_shapes(hidden).items()}
    if sum(len(right) for *_, right in windows) > 1:
        torch.manual_seed(seed)
        vectors, priors, right = (
            torch.from_numpy(np.concatenate(each)) for each in zip(*windows, strict=True)
        )
        sample = vectors[:: len(vectors) // 20_000 + 1].float()
        parts["mean"], parts["scale"] = sample.mean(0), 1 / (sample.std(0) + 1e-2)
        first, bias, second = (parts[name] for name in ("hidden.weight", "hidden.bias", "output.weight"))
        for weight in (first, second):
            weight.normal_(std=0.6 / len(weight) ** 0.5)
        optimizer = torch.optim.AdamW(
            [each.requires_grad_() for each in (first, bias, second)], weight_decay=_DECAY
        )
        batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(right)).split(_BATCH)]
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, total_steps=len(batches))
        for batch in batches:
            inputs = _dropped((vectors[batch] - parts["mean"]) * parts["scale"])
            logits = _dropped((inputs @ first + bias).relu()) @ second + priors[batch]
            optimizer.zero_grad()
            functional.binary_cross_entropy_with_logits(logits, right[batch]).backward()
            optimizer.step()
            schedule.step()
    return Detector({PREFIX + name: weight.detach().half().numpy() for name, weight in parts.items()})


def _dropped(values: torch.Tensor) -> torch.Tensor:
    """Dropout. torch's own draws its mask several times as slowly on a CPU."""
    return values * ((torch.rand_like(values) >= _DROPOUT) / (1 - _DROPOUT))
