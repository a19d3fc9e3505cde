"""The cache of converted models. An entry is built once, appears whole, and is checked on every load."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import xxhash
from platformdirs import user_cache_path

from whenabouts.errors import ModelError
from whenabouts.files import atomic_folder

_MANIFEST = "manifest.json"
_log = logging.getLogger(__name__)


def cache_root() -> Path:
    return Path(os.environ.get("WHENABOUTS_CACHE") or user_cache_path("whenabouts", appauthor=False))


def fingerprint(*parts: object) -> str:
    """A short name for JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The entry called `name`. If there is none, `build` fills a folder that becomes it."""
    entry = cache_root() / "onnx" / name
    if not entry.exists():
        try:
            _build_once(entry, build)
        except OSError as error:
            raise ModelError(
                f"Cannot write the cache in {entry.parent}: {error.strerror or error}. "
                "Make room there, or set WHENABOUTS_CACHE to a folder that you can write."
            ) from error
    try:
        intact = json.loads((entry / _MANIFEST).read_bytes()) == _digests(entry)
    except (OSError, ValueError):
        intact = False
    if not intact:
        raise ModelError(f"The cached model is damaged. Delete the folder {entry}; it will be built again.")
    return entry


def _build_once(entry: Path, build: Callable[[Path], None]) -> None:
    from filelock import FileLock

    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.with_name(f"{entry.name}.lock")):
        if entry.exists():
            return
        # Whoever left these was killed, for a living builder would hold the lock.
        for leftover in entry.parent.glob(f".{entry.name}.*.partial"):
            shutil.rmtree(leftover, ignore_errors=True)
        _log.info("First use: preparing %s", entry)
        with atomic_folder(entry) as partial:
            build(partial)
            (partial / _MANIFEST).write_text(json.dumps(_digests(partial)))


def _digests(folder: Path) -> dict[str, str]:
    """XXH3 reads gigabytes a second, which is cheap enough to do at each load; SHA-256 is not."""
    digests = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name != _MANIFEST and not path.name.startswith("."):
            with path.open("rb") as file:
                digests[name] = hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
    return digests
