"""Results that were stored: by `batch`, by `timeline -o`, or in the cache of analysed documents."""

import gzip
import json
import logging
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from whenabouts.documents.decoding import Line
from whenabouts.encoder.cache import cache_root, fingerprint
from whenabouts.errors import InputError
from whenabouts.files import atomic_file
from whenabouts.results.doc import Doc

_log = logging.getLogger(__name__)


def is_result(values: Any) -> bool:
    """Whether parsed JSON is a result, or the report of a record that failed, and not a record."""
    return isinstance(values, Mapping) and "format" in values and ("sentences" in values or "error" in values)


def parsed(text: str | bytes) -> Any:
    """JSON's value, or None."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def result_lines(lines: Iterable[Line]) -> Iterator[tuple[int, Any]]:
    """Each line's number and value: None for a damaged one."""
    return ((line.number, None if line.error else parsed(line.text)) for line in lines if line.text.strip())


def restored(values: Any) -> Doc:
    if not is_result(values):
        raise InputError("This is not a whole result of whenabouts.")
    if values.get("error"):
        raise InputError(str(values["error"]))
    return Doc.from_dict(values)


class ResultCache:
    """Results by what they were made from. `settings` are JSON values that stand for the model."""

    def __init__(self, settings: Any) -> None:
        self._folder, self._settings = cache_root() / "results", fingerprint(settings, _program())
        self._is_writable = True

    def get(self, key: Any) -> Doc | None:
        with suppress(OSError, EOFError, zlib.error, InputError):  # A damaged entry is made again.
            return restored(parsed(gzip.decompress(self._file(key).read_bytes())))
        return None

    def put(self, key: Any, doc: Doc) -> None:
        if not self._is_writable:
            return
        try:
            # The entries hold the user's documents.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic_file(self._file(key)) as partial:
                partial.write_bytes(gzip.compress(json.dumps(doc.to_dict()).encode(), compresslevel=1))
        except OSError as error:
            self._is_writable = False
            _log.warning(
                "Results are not cached, since %s cannot be written: %s.", self._folder, error.strerror
            )

    def _file(self, key: Any) -> Path:
        return self._folder / f"{self._settings}-{fingerprint(key)}.json.gz"


@cache
def _program() -> tuple[str, float]:
    """The release, and the last change to its code, which tells two states of a checkout apart."""
    return version("whenabouts"), max(
        path.stat().st_mtime for path in Path(__file__).parents[1].rglob("*.py")
    )
