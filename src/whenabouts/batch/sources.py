"""A corpus to read: which reader it takes, and what a run must know of it beforehand."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from whenabouts.batch.jsonl import read_jsonl, refuse_array
from whenabouts.batch.records import Keys, Record
from whenabouts.batch.tables import read_csv
from whenabouts.documents.decoding import open_file, stream_lines
from whenabouts.documents.reading import SUFFIXES, read
from whenabouts.errors import InputError, unknown

FORMATS = ("jsonl", "csv", "parquet")
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}


@dataclass(frozen=True, slots=True)
class Source:
    """A file of records, a folder of documents, or "-" for standard input."""

    path: str | Path
    keys: Keys = field(default_factory=Keys)
    #: One of `FORMATS`. Left unsaid, the file's name decides, and an unknown name means JSON Lines.
    format: str | None = None
    #: Files and subfolders of a folder that are no part of the corpus, such as the run's own output.
    exclude: tuple[Path, ...] = ()

    @property
    def name(self) -> str:
        return "Standard input" if self.path == "-" else str(self.path)

    @property
    def is_stream(self) -> bool:
        """Whether the input can be read only once, as a pipe can."""
        path = Path(self.path)
        return self.path == "-" or (path.exists() and not path.is_file() and not path.is_dir())

    def records(self) -> Iterator[Record]:
        """The records in order, one at a time. A bad one has an `error`; a bad file raises InputError."""
        kind = self._kind()
        if kind == "folder":
            yield from (self._read_file(number, file) for number, file in enumerate(self.files(), 1))
            return
        with self._open() as stream:
            if kind == "parquet":
                from whenabouts.batch.parquet import read_parquet

                yield from read_parquet(stream, self.keys, self.name)
            elif kind == "csv":
                yield from read_csv(stream_lines(stream, self.name), self.keys, self.name)
            else:
                lines = refuse_array(stream_lines(stream, self.name), self.name)
                yield from read_jsonl(lines, self.keys, self.name)

    def count(self) -> int | None:
        """How many records there are, or None for a stream. It finds a bad file before any work is done."""
        if self.is_stream:
            return None
        return sum(1 for _ in (self.files() if self._kind() == "folder" else self.records()))

    def identity(self) -> dict[str, Any]:
        """The input, known by its content, and the way it is read, as JSON values."""
        kind, digest = self._kind(), xxhash.xxh3_128()
        if kind == "folder":
            for file in self.files():
                digest.update(os.fsencode(self._id(file)) + b"\0")
                with suppress(OSError):  # The file gets an error line.
                    digest.update(file_digest(file).encode())
        elif not self.is_stream:
            digest.update(file_digest(Path(self.path)).encode())
        keys = {f"{name}_key": key for name, key in asdict(self.keys).items()}
        return {"input": None if self.is_stream else digest.hexdigest(), "input_format": kind, **keys}

    def _kind(self) -> str:
        if self.format is not None and self.format not in FORMATS:
            raise InputError(unknown("input format", self.format, FORMATS))
        if self.path != "-" and Path(self.path).is_dir():
            if self.format or self.keys.named:
                raise InputError(f"{self.name} is a folder, whose files are texts: it has no keys or format.")
            return "folder"
        kind = self.format or format_by_name(Path(self.path))
        if kind == "parquet" and self.is_stream:
            raise InputError("Parquet cannot be read from a pipe. Pass the file itself.")
        if kind is None and not self.is_stream:
            with self._open() as stream:
                return "parquet" if stream.read(4) == b"PAR1" else "jsonl"
        return kind or "jsonl"

    def _open(self) -> BinaryIO:
        return sys.stdin.buffer if self.path == "-" else open_file(Path(self.path))

    def files(self) -> Iterator[Path]:
        """The files that are not hidden, by name, a folder's own before those of its subfolders."""

        def refuse(error: OSError) -> None:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error

        for folder, subfolders, names in os.walk(Path(self.path).resolve(), onerror=refuse):
            visible = (name for name in subfolders if not name.startswith("."))
            subfolders[:] = sorted(name for name in visible if Path(folder, name) not in self.exclude)
            for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
                # A broken link is reported; a named pipe would never end.
                if file not in self.exclude and (file.is_file() or not file.exists()):
                    yield file

    def _id(self, file: Path) -> str:
        return file.relative_to(Path(self.path).resolve()).as_posix()

    def _read_file(self, number: int, file: Path) -> Record:
        id = self._id(file)
        if format_by_name(file) and file.suffix.lower() not in SUFFIXES:
            return Record(line=number, id=id, error=f"{id} holds records, not one text. Give it its own run.")
        try:
            document = read(file)
            return Record(line=number, id=id, text=document.text, document=document)
        except InputError as error:
            # The output must not depend on where the folder is.
            return Record(line=number, id=id, error=str(error).replace(str(file), id))


def format_by_name(path: Path) -> str | None:
    return _SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def file_digest(path: Path) -> str:
    """A checksum that is quick enough to take of a whole corpus."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
