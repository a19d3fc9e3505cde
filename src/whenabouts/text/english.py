"""spaCy's English parser, which mining and training use to make labels. Inference never needs it."""

from functools import cache
from typing import Any

from whenabouts.errors import DataError, MissingExtraError


@cache
def load_parser() -> Any:
    """The `en_core_web_sm` pipeline, without its entity recogniser."""
    try:
        import spacy
    except ImportError as error:
        raise MissingExtraError("Parsing text", "train") from error
    try:
        return spacy.load("en_core_web_sm", exclude=["ner"])
    except OSError as error:
        raise DataError(
            "spaCy's English model is not installed. Run  python -m spacy download en_core_web_sm  "
            "or install conda-forge's spacy-model-en_core_web_sm."
        ) from error
