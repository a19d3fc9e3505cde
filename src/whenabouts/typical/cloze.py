"""The pretrained encoder as a masked language model: what it knows before any training here."""

import math
from collections.abc import Sequence

import numpy as np

from whenabouts.encoder.classify import Encoded, encode_spans, packed
from whenabouts.encoder.pretrained import EncoderWeights
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import ModelError
from whenabouts.text.spans import Span

# The dense layer, the normalisation, the output's bias, and its weights where they are not the embeddings.
_HEADS = (
    ("lm_head.dense", "lm_head.layer_norm", "lm_head.bias", "lm_head.decoder.weight"),
    (
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.bias",
        "cls.predictions.decoder.weight",
    ),
)
_erf = np.vectorize(math.erf, otypes=[np.float32])


class MaskedModel:
    """The model's encoder without any adapter, under its own language-model head."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        weights = runtime.pretrained_weights()
        names = next((names for names in _HEADS if _has(weights, f"{names[0]}.weight")), None)
        if names is None:
            raise ModelError(
                f"The encoder {runtime.folder.config.encoder.name} was saved without its language-model "
                "head, so it cannot fill gaps. Use a model whose encoder has one."
            )
        dense, norm, bias, decoder = names
        self._dense = weights[f"{dense}.weight"], weights[f"{dense}.bias"]
        self._norm = weights[f"{norm}.weight"], weights[f"{norm}.bias"]
        output = decoder if _has(weights, decoder) else "embeddings.word_embeddings.weight"
        self._output = weights[output], weights[bias]

    def logits(self, gaps: Sequence[tuple[str, Span]], words: Sequence[str]) -> np.ndarray:
        """[gaps, words]: how well each word fills the span of each sentence.

        A word of several pieces gets the mean of their logits.
        """
        runtime = self._runtime
        states = [
            runtime.unadapted_states(feed)[joined.rows[:, 0]]
            for feed, joined in packed(runtime, (self._masked(*gap) for gap in gaps))
        ]
        hidden = np.concatenate(states) @ self._dense[0].T + self._dense[1]
        hidden = hidden * (1 + _erf(hidden / math.sqrt(2))) / 2
        deviation = np.sqrt(hidden.var(axis=1, keepdims=True) + runtime.architecture.epsilon)
        hidden = (hidden - hidden.mean(axis=1, keepdims=True)) / deviation * self._norm[0] + self._norm[1]
        pieces = [encode_spans(runtime.tokenizer, word, []).ids[1:-1] for word in words]
        weight, bias = (np.array([part[ids].mean(axis=0) for ids in pieces]) for part in self._output)
        return hidden @ weight.T + bias

    def _masked(self, sentence: str, gap: Span) -> Encoded:
        tokenizer = self._runtime.tokenizer
        # One letter stands in for the gap, so that no token spans its edge and a neighbour.
        text = f"{sentence[: gap[0]]}a{sentence[gap[1] :]}"
        encoded = encode_spans(tokenizer, text, [(gap[0], gap[0] + 1)])
        first, stop = encoded.rows[0]
        ids = np.concatenate([encoded.ids[:first], [tokenizer.mask], encoded.ids[stop:]])
        return Encoded(ids, np.array([[first, first + 1]]), encoded.items)


def _has(weights: EncoderWeights, name: str) -> bool:
    try:
        weights[name]
    except ModelError:
        return False
    return True
