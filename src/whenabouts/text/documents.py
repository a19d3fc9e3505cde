"""An alias that released programs import. The code is in `whenabouts.documents`."""

from whenabouts.documents import read_document

__all__ = ["read_document"]
