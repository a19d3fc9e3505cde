"""Output as a folder of numbered files, which may be written in any order and taken up again after a kill.

Shards appear whole, one by one, in the folder OUT.partial, and at the end that folder becomes OUT. Its hidden
receipt says what they were made from, and finally what the run came to. Until then, a hidden subfolder holds
the run's own notes on each job.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from whenabouts import files
from whenabouts.batch.output import check_same, explained, lock_output
from whenabouts.errors import InputError
from whenabouts.outputs import check_output, check_suffix, check_writable

_RECEIPT_FORMAT = 1
_RECEIPT, _NOTES = ".run", ".notes"
_OURS = re.compile(r"part-[0-9]{8}\.(jsonl|parquet)|\.run|\.notes|\..+\.partial")


@dataclass(slots=True, kw_only=True)
class _Receipt:
    format: int = _RECEIPT_FORMAT
    identity: dict[str, Any]
    #: Whether the run was allowed to replace an existing output.
    overwrite: bool
    outcome: dict[str, Any] | None = None
    #: The size of all the shards, once there is an outcome.
    size: int | None = None


class Shards:
    """The folder `path`, of files named part-00000000 and so on, with `suffix`. It must hold no `inputs`."""

    def __init__(self, path: str | Path, suffix: str, inputs: Iterable[Path] = ()) -> None:
        check_suffix(path, dict.fromkeys((".jsonl", ".ndjson", ".json", suffix)))
        check_writable(path)
        self.path, self.suffix = Path(path).resolve(), suffix
        if str(path) == "-" or (self.path.exists() and not self.path.is_file() and not self.path.is_dir()):
            raise InputError(f"Shards cannot be written to {path}. Name a folder to make.")
        # Path.is_mount raises on Windows before Python 3.12.
        if os.path.ismount(self.path) or Path.cwd().is_relative_to(self.path):
            raise InputError(f"The folder {path} cannot be replaced by the output. Name a new one inside it.")
        self.partial = self.path.with_name(f"{self.path.name}.partial")
        for source in inputs:
            if any(map(source.resolve().is_relative_to, (self.path, self.partial))):
                raise InputError(f"{source} is both input and output: choose another output.")
            for file in filter(Path.is_file, (self.path, self.partial)):
                check_output(file, [source])
        self._fresh = True

    def locked(self) -> AbstractContextManager[None]:
        """Keep other runs off this output."""
        return lock_output(self.path)

    def prepare(self, identity: dict[str, Any], *, resume: bool, overwrite: bool) -> dict[str, Any] | None:
        """Decide where the run starts. If all is done already, this returns what `finish` was given."""
        for place in (self.path, self.partial):
            _refuse_strangers(place)
        earlier, finished = (_read_receipt(place) if resume else None for place in (self.partial, self.path))
        started = _holds_work(self.partial)
        if resume and started:
            if earlier is None:
                raise InputError(
                    f"{self.partial} cannot be resumed: it has no readable {_RECEIPT} to say what it was "
                    "made from. Pass --overwrite in place of --resume to start again."
                )
            check_same(self.path, earlier.identity, identity)
        elif finished and finished.size == _size(self.path):
            if finished.identity == identity or not overwrite:
                check_same(self.path, finished.identity, identity)
                return finished.outcome
        elif started and not overwrite:
            raise InputError(
                f"{self.partial} exists. Pass --resume to go on with it, --overwrite to start again, "
                "or choose another output."
            )
        if earlier and earlier.identity == identity:
            overwrite = overwrite or earlier.overwrite
        if (self.path.is_file() or _holds_work(self.path)) and not overwrite:
            raise InputError(f"{self.path} exists. Pass --overwrite to replace it, or choose another output.")
        if earlier and started and earlier.size == _size(self.partial):
            self._publish()
            return earlier.outcome
        self._receipt, self._fresh = (
            _Receipt(identity=identity, overwrite=overwrite),
            not (resume and started),
        )
        return None

    def begin(self) -> None:
        """Make the folder ready for shards. Nothing of an earlier run is touched before this."""
        with explained(self.path):
            if self._fresh:
                _remove(self.partial)
            # Whoever left these was killed, for a living run would hold the lock.
            for leftover in self.partial.glob(".*.partial"):
                leftover.unlink()
            self.partial.mkdir(parents=True, exist_ok=True)
            files.keep_permissions(self.path, self.partial, writable=True)
            self._write_receipt()

    def has(self, number: int) -> bool:
        return self._shard(number).exists()

    def write(self, number: int, data: bytes) -> None:
        with self._writing(self._shard(number)) as file:
            file.write_bytes(data)

    def note(self, number: int) -> bytes | None:
        """What `write_note` kept for this job, in this run or before it was resumed."""
        file = self._note(number)
        return file.read_bytes() if file.exists() else None

    def has_note(self, number: int) -> bool:
        return self._note(number).exists()

    def write_note(self, number: int, data: bytes) -> None:
        with self._writing(self._note(number)) as file:
            file.write_bytes(data)

    def finish(self, outcome: dict[str, Any]) -> None:
        """Make the output appear. `outcome` is JSON values, which a resumed run gets back from `prepare`."""
        self._receipt.outcome, self._receipt.size = outcome, _size(self.partial)
        with explained(self.path):
            self._write_receipt()
        self._publish()

    def _publish(self) -> None:
        with explained(self.path):
            _remove(self.partial / _NOTES)
            _remove(self.path)
            self.partial.rename(self.path)

    @contextmanager
    def _writing(self, path: Path) -> Iterator[Path]:
        with explained(self.path), files.atomic_file(path) as file:
            yield file

    def _shard(self, number: int) -> Path:
        return self.partial / f"part-{number:08}{self.suffix}"

    def _note(self, number: int) -> Path:
        return self.partial / _NOTES / f"{number}.json"

    def _write_receipt(self) -> None:
        files.write_text(self.partial / _RECEIPT, json.dumps(asdict(self._receipt)))


def _read_receipt(folder: Path) -> _Receipt | None:
    try:
        receipt = _Receipt(**json.loads((folder / _RECEIPT).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return receipt if receipt.format == _RECEIPT_FORMAT else None


def _refuse_strangers(place: Path) -> None:
    """Even --overwrite must not empty a folder that was named by mistake."""
    for entry in place.iterdir() if place.is_dir() else ():
        if not _OURS.fullmatch(entry.name):
            raise InputError(f"{place} holds {entry.name}, which is not a shard. Choose another output.")


def _holds_work(place: Path) -> bool:
    if place.is_file():  # A run on one machine left it.
        return place.stat().st_size > 0
    return any(place.glob("part-*")) or any(place.glob(f"{_NOTES}/*.json"))


def _size(folder: Path) -> int:
    return sum(shard.stat().st_size for shard in folder.glob("part-*"))


def _remove(place: Path) -> None:
    if place.is_dir():
        # First, so that no receipt speaks for a folder that is half gone.
        (place / _RECEIPT).unlink(missing_ok=True)
        shutil.rmtree(place)
    else:
        place.unlink(missing_ok=True)
