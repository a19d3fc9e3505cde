"""From a user's file to its text."""

from whenabouts.documents.reading import read_document

__all__ = ["read_document"]
