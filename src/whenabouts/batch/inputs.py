"""The inputs of a chronology, one document at a time: files, folders, records and stored results."""

import io
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from whenabouts.batch.jsonl import read_jsonl
from whenabouts.batch.records import Keys, Record
from whenabouts.batch.sources import Source, format_by_name
from whenabouts.batch.stored import is_result, parsed, restored, result_lines
from whenabouts.documents import Document
from whenabouts.documents.decoding import open_file, read_text, stream_lines
from whenabouts.documents.reading import read_stream
from whenabouts.errors import InputError, unknown
from whenabouts.results.doc import Doc

#: A path, a text, a file that was read, a record, or a result.
Input = str | os.PathLike[str] | Document | Mapping[str, Any] | Doc

_FILE_NAME = re.compile(r"\S+|.*(?:\.[A-Za-z][A-Za-z\d]{0,7}|[/\\])")
_RECORD_KEYS = tuple(Keys().names)
# Word leaves a lock beside a file that is open, and Windows an index in many a folder.
_NO_DOCUMENT = re.compile(r"~\$.*|thumbs\.db|desktop\.ini", re.IGNORECASE)


class Item(NamedTuple):
    """One document and what to call it: a file to read, a record to analyse, a result, or why it is none."""

    name: str
    content: Path | Record | Doc | InputError


@dataclass(frozen=True)
class Inputs:
    """`exclude` are files that lie in a folder and are no part of it, such as the corrections."""

    given: Iterable[Input] | Input
    keys: Keys = field(default_factory=Keys)
    exclude: tuple[Path, ...] = ()

    def listed(self) -> list[tuple[str, Any]]:
        """Each input with its name, a folder's files in its place. A file that is given twice counts once."""
        is_one = isinstance(self.given, str | os.PathLike | Document | Mapping | Doc)
        found: list[tuple[str, Any]] = []
        files: dict[Path, tuple[int, Path]] = {}
        several: Any = [self.given] if is_one else self.given
        for number, given in enumerate(several, 1):
            if not _is_path(given):
                found.append(("standard input" if given == "-" else f"text {number}", given))
                continue
            for name, path, typed in self._files(Path(given)):
                if not isinstance(path, Path) or path.resolve() not in files:
                    if isinstance(path, Path):
                        files[path.resolve()] = len(found), typed
                    found.append((name, path))
        counts = Counter(name for name, _ in found)
        for at, typed in files.values():
            if counts[found[at][0]] > 1:
                found[at] = typed.as_posix(), found[at][1]
        return found

    def _files(self, path: Path) -> Iterator[tuple[str, Path | InputError, Path]]:
        if not path.is_dir():
            yield path.name, path, path
            return
        try:
            for file in Source(path, exclude=tuple(each.resolve() for each in self.exclude)).files():
                if not _NO_DOCUMENT.fullmatch(file.name):
                    inner = file.relative_to(path.resolve())
                    yield inner.as_posix(), path / inner, path / inner
        except InputError as error:
            yield str(path), error, path

    def count(self, given: Any) -> int:
        """How many documents one listed input holds, for a progress bar."""
        with suppress(InputError):
            if isinstance(given, Path) and format_by_name(given):
                return Source(given, self.keys).count() or 1
        return 1

    def items(self, name: str, given: Any) -> Iterator[Item]:
        """The documents of one listed input. A bad one is an item too, and the others go on."""
        try:
            if isinstance(given, Path):
                yield from self._of_file(name, given)
            elif given == "-":
                yield from self._of_stream(name, io.BytesIO(sys.stdin.buffer.read()))
            else:
                yield _of_value(name, given)
        except InputError as error:
            yield Item(name, error)

    def _of_file(self, name: str, path: Path) -> Iterator[Item]:
        kind = format_by_name(path)
        if Source(path).is_stream:
            with open_file(path) as stream:
                yield from self._of_stream(name, io.BytesIO(stream.read()))
        elif kind == "jsonl":
            with open_file(path) as stream:
                yield from self._of_lines(name, stream)
        elif kind == "parquet":
            from whenabouts.batch.parquet import read_results

            with open_file(path) as stream:
                results = read_results(stream, name)
                yield from self._records(name, path) if results is None else _results(name, results)
        elif kind == "csv" and self._has_texts(path):
            yield from self._records(name, path)
        elif path.suffix.lower() == ".json" and is_result(values := parsed(read_text(path))):
            yield _result(name, values)
        else:
            yield Item(name, path)

    def _of_stream(self, name: str, stream: io.BytesIO) -> Iterator[Item]:
        first = parsed(stream.getvalue().lstrip().partition(b"\n")[0])
        if is_result(values := parsed(stream.getvalue())):
            yield _result(name, values)
        elif is_result(first) or (isinstance(first, dict) and self.keys.names["text"] in first):
            yield from self._of_lines(name, stream)
        else:
            yield _of_value(name, read_stream(stream, name))

    def _of_lines(self, name: str, stream: BinaryIO) -> Iterator[Item]:
        lines = (line for line in stream_lines(stream, name) if line.text.strip() or line.error)
        if (first := next(lines, None)) and is_result(parsed(first.text)):
            yield from _results(name, result_lines(chain([first], lines)))
        elif first:
            yield from map(partial(_record, name), read_jsonl(chain([first], lines), self.keys, name))

    def _records(self, name: str, path: Path) -> Iterator[Item]:
        return map(partial(_record, name), Source(path, self.keys).records())

    def _has_texts(self, path: Path) -> bool:
        """A table with a column of texts holds records; any other is one document."""
        with suppress(InputError):
            return next(Source(path, self.keys).records(), None) is not None
        return bool(self.keys.named)


def _is_path(given: Any) -> bool:
    if isinstance(given, str) and given != "-":
        return os.path.lexists(given) or bool(_FILE_NAME.fullmatch(given))
    return isinstance(given, os.PathLike)


def _of_value(name: str, given: Any) -> Item:
    match given:
        case InputError():
            return Item(name, given)
        case Doc():
            return Item(_name(given.id, name), given)
        case Document():
            return Item(name, Record(line=1, text=given.text, document=given))
        case str():
            return Item(name, Record(line=1, text=given))
        case Mapping() if is_result(given):
            return _result(name, given)
        case Mapping():
            name = _name(given.get("id"), name)
            for key in given.keys() - _RECORD_KEYS:
                return Item(name, InputError(unknown("key", key, _RECORD_KEYS)))
            return Item(name, Record(line=1, **given))
    raise InputError(f"An input is a path, a text, a record or a result, not {type(given).__name__}.")


def _results(name: str, results: Iterable[tuple[int, Any]]) -> Iterator[Item]:
    return (_result(f"{name}:{number}", values) for number, values in results)


def _result(name: str, values: Any) -> Item:
    name = _name(values.get("id"), name) if is_result(values) else name
    try:
        return Item(name, restored(values))
    except InputError as error:
        return Item(name, error)


def _record(name: str, record: Record) -> Item:
    return Item(
        _name(record.id, f"{name}:{record.line}"), InputError(record.error) if record.error else record
    )


def _name(id: Any, default: str) -> str:
    return default if id in (None, "") else str(id)
