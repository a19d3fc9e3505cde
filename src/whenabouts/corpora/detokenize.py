"""Turning a treebank's tokens back into text as people write it."""

import re
from collections.abc import Sequence

from whenabouts.text.spans import Span

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}]+|n['’]t|['’](s|d|m|re|ve|ll)?|[-/]", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[(\[{#/‘£€-]|[A-Z]*\$")


def detokenize(words: Sequence[str]) -> tuple[str, list[Span]]:
    """The text, and the span of each word in it."""
    text, spans = "", []
    joined, quoting = True, False
    for word in words:
        closes = word == '"' and quoting
        if not (joined or closes or _JOINS_LEFT.fullmatch(word)):
            text += " "
        spans.append((len(text), len(text) + len(word)))
        text += word
        quoting ^= word == '"'
        joined = bool(_JOINS_RIGHT.fullmatch(word)) or (word == '"' and quoting)
    return text, spans
