"""Writing files and folders so that a reader sees the old one or the new one, never a part."""

import hashlib
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")


def keep_permissions(old: Path, new: Path, *, writable: bool = False) -> None:
    """Give `new` the mode and the owners of `old`, which it is to replace, as far as the system allows.

    With `writable`, its owner can still fill it.
    """
    if not old.exists() or old.is_dir() != new.is_dir():
        return
    status = old.stat()
    if hasattr(os, "chown"):
        for user in (-1, status.st_uid):  # Only root may give a file away, but others may keep its group.
            with suppress(OSError):
                os.chown(new, user, status.st_gid)
    with suppress(OSError):  # FAT and some network file systems have no modes.
        new.chmod(stat.S_IMODE(status.st_mode) | writable * (0o700 if new.is_dir() else 0o600))


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a path to write; it replaces `path` if the block ends well, and is removed if not."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # A device or a named pipe is written to, not replaced.
        return
    path = path.resolve()
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder: name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _beside(path)
    try:
        if path.exists():  # What replaces a private file is private from its first byte.
            partial.touch()
            keep_permissions(path, partial, writable=True)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        keep_permissions(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder to fill; it replaces `path` if the block ends well, and is removed if not."""
    partial, old = _beside(path), _beside(path)
    partial.mkdir(parents=True)
    try:
        keep_permissions(path, partial, writable=True)
        yield partial
        if path.exists():
            path.rename(old)
        partial.rename(path)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    """Write `text` as UTF-8, atomically, with its line ends untouched."""
    with atomic_file(path) as partial:
        partial.write_bytes(text.encode())


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
