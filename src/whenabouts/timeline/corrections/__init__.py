"""A user's corrections to a chronology. docs/corrections.md has the file's format."""

from whenabouts.timeline.corrections.applying import correct
from whenabouts.timeline.corrections.documents import correct_doc
from whenabouts.timeline.corrections.file import Corrections, read_corrections

__all__ = ["Corrections", "correct", "correct_doc", "read_corrections"]
