"""From a user's file to its text, its blocks and their dates. Each format has a module."""

from whenabouts.documents.document import Document
from whenabouts.documents.reading import read, read_document

__all__ = ["Document", "read", "read_document"]
