"""Reading JSON Lines."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from whenabouts.batch.records import Keys, Record, listed
from whenabouts.documents.decoding import Line
from whenabouts.errors import InputError

#: Python can parse deeper values than it can send to a worker or write out again.
MAX_DEPTH = 100

_ARRAY = "A file that is one JSON array must be split first, with  jq -c '.[]'  for example."


def read_jsonl(lines: Iterable[Line], keys: Keys, name: str) -> Iterator[Record]:
    """A record for each line that is not blank. Keys are matched exactly, and others are ignored."""
    names, unseen = keys.names, keys.named
    first: dict[str, Any] | None = None
    for line in lines:
        if not line.text.strip():
            continue
        try:
            values = _parse(line.text)
        except InputError as problem:
            yield Record(line=line.number, error=line.error or str(problem))
            continue
        first = first or values
        unseen = {field: key for field, key in unseen.items() if key not in values}
        error = line.error
        if not error and names["text"] not in values:
            error = f'The record has no "{names["text"]}"; its keys are: {listed(list(values))}.'
        used = {field: values.get(key) for field, key in names.items()}
        if _too_deep(used):
            used, error = {}, f"The record nests lists or objects more than {MAX_DEPTH} deep."
        yield Record(line=line.number, error=error, **used)
    if first and unseen:
        field, key = next(iter(unseen.items()))
        raise InputError(
            f'No record of {name} has "{key}"; the keys of the first are: {listed(list(first))}. '
            f"Name the right one with --{field}-key."
        )


def refuse_array(lines: Iterable[Line], name: str) -> Iterator[Line]:
    """The lines, unless they are one indented JSON array, each line of which would be a bad record."""
    for line in lines:
        if line.number == 1 and line.text.strip() == "[":
            raise InputError(f"{name} is not JSON Lines. {_ARRAY}")
        yield line


def _too_deep(values: dict[str, Any]) -> bool:
    level: list[Any] = [values]
    for _ in range(MAX_DEPTH):
        inside = (item for value in level for item in (value.values() if isinstance(value, dict) else value))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return False
    return True


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


def _finite(number: str) -> float:
    return value if math.isfinite(value := float(number)) else _refuse(number)


def _parse(line: str) -> dict[str, Any]:
    try:
        values = json.loads(line, parse_constant=_refuse, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        # The parser's own message counts lines from this one.
        cause = (
            f"{error.msg} at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        )
        raise InputError(f"This line is not JSON: {cause}. Write one object a line.{_hint(line)}") from error
    if not isinstance(values, dict):
        raise InputError(f'A record must be a JSON object, such as {{"text": "..."}}.{_hint(line)}')
    return values


def _hint(line: str) -> str:
    start = line.lstrip()[:8]
    if start.count("\0") > 2:
        return " The file seems to be binary, or UTF-16 without a byte-order mark: save it as UTF-8."
    if start.startswith(("//", "#", "```")):
        return " Remove comments and code fences."
    if start.startswith("["):
        return f" {_ARRAY}"
    return "" if start.startswith("{") else " If the file is a table, pass --input-format csv."
