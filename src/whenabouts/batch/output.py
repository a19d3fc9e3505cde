"""Writing results so that a run can be killed at any moment and taken up again.

Results are appended to OUT.partial, whose whole lines are the only record of progress. The receipt, .OUT.run,
says what they were made from. At the end the receipt gains the output's checksum, and only then does OUT
appear. The receipt stays, since a run can be killed after its last write too.
"""

import glob
import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from whenabouts import files
from whenabouts.batch.analysis import Result
from whenabouts.batch.formats import converter
from whenabouts.batch.sources import file_digest
from whenabouts.errors import InputError, WhenaboutsError
from whenabouts.outputs import check_output, check_writable

_RECEIPT_FORMAT = 1
_IN_WORDS = {
    "input": "input",
    "model": "model",
    "release": "release of whenabouts",
    "day_first": "--day-first or --month-first",
    "questions": "--question",
}


@dataclass(slots=True)
class Summary:
    """The records of a run, with those done before it was resumed."""

    records: int = 0
    failed: int = 0
    #: Those that were analysed without a date.
    undated: int = 0

    def add(self, result: Result) -> None:
        self.records += 1
        self.failed += result.problem is not None
        self.undated += result.undated


@dataclass(slots=True, kw_only=True)
class _Receipt:
    format: int = _RECEIPT_FORMAT
    identity: dict[str, Any]
    #: Whether the run was allowed to replace an existing output.
    overwrite: bool
    checksum: str | None = None
    summary: dict[str, int] = field(default_factory=dict)


class Output:
    """The file of results, in the format that its name gives. It must be none of `inputs`."""

    def __init__(self, path: str | Path, inputs: Collection[str | Path] = ()) -> None:
        self._convert = converter(path)
        check_writable(path)
        self.path = Path(path).resolve()
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"{path} is not a regular file. Name one, or - for standard output.")
        self.partial = self.path.with_name(f"{self.path.name}.partial")
        self.summary = Summary()
        self._receipt_file, self._staged = (
            self.path.with_name(f".{self.path.name}.{part}") for part in ("run", "staged")
        )
        self._kept_bytes = 0
        # What an earlier run wrote into its input folder is no input.
        others = [source for source in inputs if not (Path(source).is_dir() and self._is_ours())]
        for place in (path, self.partial):
            check_output(place, others)

    def locked(self) -> AbstractContextManager[None]:
        """Keep other runs off this output."""
        return lock_output(self.path)

    def prepare(self, identity: dict[str, Any], *, resume: bool, overwrite: bool) -> bool:
        """Decide where the run starts, and count what is done in `summary`. Returns whether all is."""
        earlier = self._read_receipt() if resume else None
        started = self.partial.exists() and self.partial.stat().st_size > 0
        if earlier and earlier.checksum and self.path.exists() and file_digest(self.path) == earlier.checksum:
            if earlier.identity == identity or not overwrite:
                check_same(self.path, earlier.identity, identity)
                self.summary = Summary(**earlier.summary)
                self.partial.unlink(missing_ok=True)
                return True
        elif resume and started:
            if earlier is None:
                raise InputError(
                    f"{self.partial} cannot be resumed: {self._receipt_file.name}, which says what it was "
                    "made from, is missing or damaged. Pass --overwrite in place of --resume to start again."
                )
            check_same(self.path, earlier.identity, identity)
            self._count_done()
        elif started and not overwrite:
            raise InputError(
                f"{self.partial} exists. Pass --resume to go on with it, --overwrite to start again, "
                "or choose another output."
            )
        if earlier and earlier.identity == identity and (started or not earlier.checksum):
            overwrite = overwrite or earlier.overwrite
        if self.path.exists() and not overwrite:
            raise InputError(f"{self.path} exists. Pass --overwrite to replace it, or choose another output.")
        self._receipt = _Receipt(identity=identity, overwrite=overwrite)
        return False

    @contextmanager
    def writing(self) -> Iterator[Callable[[Result], None]]:
        """Yield a function that writes one result. The output appears if the block ends well."""
        with explained(self.path):
            # Unbuffered: a buffer would try its failed write again on closing.
            file = self.partial.open("ab", buffering=0)
            files.keep_permissions(self.path, self.partial, writable=True)

        def write(result: Result) -> None:
            with explained(self.path):
                rest = memoryview(result.data)
                while rest:
                    rest = rest[file.write(rest) :]

        with file:
            with explained(self.path):
                # In this order, another run's lines are never under this run's receipt.
                file.truncate(self._kept_bytes)
                os.fsync(file.fileno())
                self._write_receipt()
            yield write
            with explained(self.path):
                os.fsync(file.fileno())
        with explained(self.path):
            self._finish()

    def _finish(self) -> None:
        whole = self.partial
        try:
            if self._convert:
                whole = self._staged
                whole.touch()
                files.keep_permissions(self.partial, whole, writable=True)
                self._convert(self.partial, whole)
                with whole.open("rb+") as written:
                    os.fsync(written.fileno())
            self._receipt.checksum, self._receipt.summary = file_digest(whole), asdict(self.summary)
            self._write_receipt()
            files.keep_permissions(self.path, whole)
            whole.replace(self.path)
        finally:
            self._staged.unlink(missing_ok=True)
        self.partial.unlink(missing_ok=True)

    def _is_ours(self) -> bool:
        if (receipt := self._read_receipt()) is None:
            return False
        return self.partial.exists() or (self.path.exists() and file_digest(self.path) == receipt.checksum)

    def _count_done(self) -> None:
        """A kill leaves half a line, and a power cut may leave anything: keep what comes before."""
        with self.partial.open("rb") as lines:
            for line in lines:
                try:
                    result = Result.of(json.loads(line))
                except (ValueError, LookupError, TypeError):
                    return
                if not line.endswith(b"\n"):
                    return
                self.summary.add(result)
                self._kept_bytes += len(line)

    def _read_receipt(self) -> _Receipt | None:
        try:
            receipt = _Receipt(**json.loads(self._receipt_file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return receipt if receipt.format == _RECEIPT_FORMAT else None

    def _write_receipt(self) -> None:
        # Whoever left these was killed, for a living run would hold the lock.
        for leftover in self.path.parent.glob(f".{glob.escape(self._receipt_file.name)}.*.partial"):
            leftover.unlink()
        files.write_text(self._receipt_file, json.dumps(asdict(self._receipt)))


@contextmanager
def lock_output(path: Path) -> Iterator[None]:
    """Keep other runs off the file or the folder at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.with_name(f".{path.name}.lock")
    lock = FileLock(file)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it, or stop it first.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            file.unlink()
        lock.release()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure to write the output at `path` into the advice to resume."""
    try:
        yield
    except OSError as error:
        raise WhenaboutsError(
            f"Cannot write {path}: {error.strerror or error}. Make room or mend that, "
            "then run again with --resume."
        ) from error


def differences(earlier: dict[str, Any], identity: dict[str, Any]) -> str:
    """In the user's words, the parts of `identity` that `earlier` does not share; "" if there are none."""
    changed = [key for key in identity if earlier.get(key) != identity[key]]
    return ", ".join(_IN_WORDS.get(key, f"--{key.replace('_', '-')}") for key in changed)


def check_same(path: Path, earlier: dict[str, Any], identity: dict[str, Any]) -> None:
    """Refuse to resume the output at `path` if another run began it."""
    if words := differences(earlier, identity):
        raise InputError(
            f"Cannot resume {path}: the run that began it differs in its {words}. "
            "Run it as it was, or pass --overwrite in place of --resume to start again."
        )
