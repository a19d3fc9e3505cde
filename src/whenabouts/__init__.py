"""Reads English text and tells when: its events, their order and dates, and how long such events take.

>>> nlp = whenabouts.load()
>>> doc = nlp("The plant closed last Friday after a pipe burst.", date="2024-02-12")
>>> [event.text for event in doc.timeline]
['burst', 'closed']
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from whenabouts.errors import WhenaboutsError
from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Answer, Block, Doc, Event, Match, Relation, Time
from whenabouts.results.rows import Row

if TYPE_CHECKING:
    from whenabouts.documents import Document, read
    from whenabouts.loading import load
    from whenabouts.pipeline import Pipeline

__all__ = [
    "Answer",
    "Block",
    "Chronology",
    "Doc",
    "Document",
    "Event",
    "Match",
    "Pipeline",
    "Relation",
    "Row",
    "Time",
    "WhenaboutsError",
    "load",
    "read",
]
_LAZY = {
    "Document": "whenabouts.documents",
    "read": "whenabouts.documents",
    "load": "whenabouts.loading",
    "Pipeline": "whenabouts.pipeline",
}


def __getattr__(name: str) -> Any:
    # Imported on demand, so that `whenabouts --help` and `whenabouts.logic` do not wait for ONNX Runtime.
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'whenabouts' has no attribute {name!r}")
