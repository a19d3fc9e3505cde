"""Which events of a sentence each of its time expressions belongs to.

Model folders and recipes call the link head "anchor".
"""

import re
from collections.abc import Sequence

import numpy as np

from whenabouts.encoder.heads import softmax
from whenabouts.text.spans import Span

# How far the link head's log-odds count beside the governor head's scores. Fitted on held-out documents.
_LINK_WEIGHT = 1.0
# How sure the link head must be to tie a time to further events: "they met and married in 1990".
_SHARED = 0.7
_NEW_CLAUSE = re.compile(r"\b(?:and|but|then|after|before)\b")


def choose_ties(logits: np.ndarray, governors: np.ndarray | None) -> list[list[int]]:
    """For each time, its events, the one that it modifies first.

    `logits` is [times, events, 2]: the narrative tower's logits for "unlinked" and "linked". `governors` is
    [times, 1 + events]: the syntactic head's scores, the first of them for modifying no event.
    """
    odds = np.concatenate([np.zeros((len(logits), 1), logits.dtype), logits[..., 1] - logits[..., 0]], axis=1)
    best = (_LINK_WEIGHT * odds + (0 if governors is None else governors)).argmax(axis=1) - 1
    ties = [[int(event)] if event >= 0 else [] for event in best]
    # An event with a time of its own takes no other's: "began at 14:10, and was paged at 14:17".
    linked = softmax(logits)[..., 1]
    for event in np.flatnonzero(linked.max(axis=0) >= _SHARED).tolist():
        if event not in best:
            ties[linked[:, event].argmax()].append(event)
    return ties


def within_reach(text: str, time: Span, events: Sequence[Span], tied: Sequence[int]) -> list[int]:
    """`tied` without the events of a later clause: "born in 1920 and studied law" dates only the birth.

    A time before its own event reaches them all: "In 1990 they met and married".
    """
    if events[tied[0]][0] > time[0]:
        return list(tied)
    return [event for event in tied if not _NEW_CLAUSE.search(text, time[1], events[event][0])]
