"""Reading records from Parquet, and writing results to it."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, BinaryIO, get_args, get_origin, get_type_hints

from whenabouts.batch.records import Keys, Record
from whenabouts.documents.decoding import decode
from whenabouts.errors import InputError, MissingExtraError
from whenabouts.results.doc import Doc

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError as error:
    raise MissingExtraError("Parquet", "parquet") from error

_ROWS_READ, _RESULTS_READ = 256, 16
# How much JSON goes into one row group, and so into memory at once.
_GROUP_BYTES = 2**23
_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def read_parquet(file: BinaryIO, keys: Keys, name: str) -> Iterator[Record]:
    """A record for each row. Only the columns in use are read, a few rows at a time."""
    number = 0
    with _explained(name):
        table = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        header = table.schema_arrow.names
        columns = {field: header[place] for field, place in keys.columns(header, name).items()}
        for rows in table.iter_batches(_ROWS_READ, columns=sorted(set(columns.values())), use_threads=False):
            arrays = {field: _in_microseconds(rows[column]) for field, column in columns.items()}
            for index in range(len(rows)):
                number += 1
                yield _record(number, {field: array[index] for field, array in arrays.items()})


def _in_microseconds(array: pa.Array) -> pa.Array:
    """Python's datetime holds no nanoseconds."""
    if pa.types.is_timestamp(array.type) and array.type.unit == "ns":
        return array.cast(pa.timestamp("us", array.type.tz), safe=False)
    return array


def _record(number: int, cells: Mapping[str, pa.Scalar]) -> Record:
    values: dict[str, Any] = {}
    error = None
    for field, cell in cells.items():
        try:
            value = cell.as_py()
            if isinstance(value, float) and not math.isfinite(value):
                value = None  # A data frame's missing value.
            if field == "id":
                value = json.loads(json.dumps(value, default=_spelt, allow_nan=False))
            values[field] = decode(value, "It") if isinstance(value, bytes) else value
        except (ValueError, OverflowError) as problem:
            error = f"The {field} cannot be read: {problem}"
    return Record(line=number, error=error, **values)


def _spelt(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)


def schema(whole_ids: bool = False) -> pa.Schema:
    """The columns of results: those of the JSON, then `line` and `error`. Ids are integers or strings."""
    columns = _columns(Doc, id=int if whole_ids else str)
    return pa.schema([("format", pa.int64()), *columns, ("line", pa.int64()), ("error", pa.string())])


def _columns(kind: Any, **replaced: type) -> list[tuple[str, pa.DataType]]:
    """Read from the dataclass itself, so that Parquet never lags behind the JSON."""
    hints = get_type_hints(kind) | replaced
    stored = (item for item in fields(kind) if item.metadata.get("json", True))
    return [(item.metadata.get("key", item.name), _type(hints[item.name])) for item in stored]


def _type(hint: Any) -> pa.DataType:
    origin, parts = get_origin(hint), [part for part in get_args(hint) if part is not NoneType]
    if origin is UnionType:
        return _type(parts[0])
    if origin is tuple:
        return pa.list_(_type(parts[0]))
    if origin is Mapping:
        return pa.map_(_type(parts[0]), _type(parts[1]))
    return pa.struct(_columns(hint)) if is_dataclass(hint) else _SCALARS[hint]


def to_table(results: Iterable[Mapping[str, Any]], whole_ids: bool = False) -> pa.Table:
    """Results as rows. Unless `whole_ids`, an id that is not a string is written as its JSON."""
    rows = [dict(result) for result in results]
    for row in rows:
        if not whole_ids and not isinstance(row["id"], str | None):
            row["id"] = json.dumps(row["id"], ensure_ascii=False)
        for key in ("id", "error"):
            if isinstance(row.get(key), str):  # Arrow refuses half of a surrogate pair.
                row[key] = row[key].encode(errors="backslashreplace").decode()
    return pa.Table.from_pylist(rows, schema(whole_ids))


def write_parquet(results: Path, output: Path) -> None:
    """Write a JSON Lines file of results again as Parquet. The same lines give the same bytes."""
    with results.open("rb") as lines:
        whole_ids = are_whole(json.loads(line)["id"] for line in lines)
        lines.seek(0)
        with output.open("wb") as file:
            convert(lines, file, whole_ids)


def are_whole(ids: Iterable[Any]) -> bool:
    """Whether these ids make an integer column."""
    return {type(id) is int and abs(id) < 2**63 for id in ids if id is not None} == {True}


def convert(lines: BinaryIO, file: BinaryIO, whole_ids: bool) -> None:
    """Write a stream of results in JSON Lines to `file` as Parquet."""
    with pq.ParquetWriter(file, schema(whole_ids), compression="zstd") as writer:
        while group := lines.readlines(_GROUP_BYTES):
            writer.write_table(to_table(map(json.loads, group), whole_ids))


def read_results(file: BinaryIO, name: str) -> Iterator[tuple[int, dict[str, Any]]] | None:
    """The rows of a file of results, numbered, as JSON values. None for a file of records."""

    def rows(table: pq.ParquetFile) -> Iterator[dict[str, Any]]:
        with _explained(name):
            for group in table.iter_batches(_RESULTS_READ, use_threads=False):
                yield from map(_as_json, group.to_pylist())

    with _explained(name):
        table = pq.ParquetFile(file)
    return enumerate(rows(table), 1) if {"format", "sentences"} <= set(table.schema_arrow.names) else None


def _as_json(value: Any) -> Any:
    """Arrow gives a map as a list of pairs."""
    if isinstance(value, dict):
        return {key: dict(item) if key == "probabilities" else _as_json(item) for key, item in value.items()}
    return [_as_json(item) for item in value] if isinstance(value, list) else value


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not Parquet, or is damaged or cut short: {error}") from error
