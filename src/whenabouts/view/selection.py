"""Which rows of a chronology a view lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from whenabouts.errors import InputError
from whenabouts.results.rows import Row

_Row = TypeVar("_Row", bound=Row)


@dataclass(frozen=True, slots=True)
class Selection:
    """The key rows, or `all`, the `top` most important, or `only` those with some ids."""

    all: bool = False
    top: int | None = None
    only: frozenset[str] | None = None

    def __post_init__(self) -> None:
        if self.top is not None and self.all:
            raise InputError("Ask for all rows or for the top ones, not for both.")
        if self.top is not None and (not isinstance(self.top, int) or self.top < 1):
            raise InputError(f"top must be a whole number from 1 up, not {self.top!r}.")

    def of(self, rows: Sequence[_Row]) -> list[_Row]:
        """The chosen rows, still in time order. What a user made key outranks the model's choice."""
        if self.only is not None:
            return [row for row in rows if row.id in self.only]
        if self.top is None:
            return [row for row in rows if self.all or row.key]
        ranked = sorted(
            rows,
            key=lambda row: (row.key, row.key and bool({"key", "added"} & {*row.corrected}), row.importance),
            reverse=True,
        )
        best = {row.id for row in ranked[: self.top]}
        return [row for row in rows if row.id in best]

    def rekeyed(self, rows: Sequence[_Row]) -> tuple[_Row, ...]:
        """Every row, with the top ones, if they were asked for, as the key rows."""
        if self.top is None:
            return tuple(rows)
        best = {row.id for row in self.of(rows)}
        return tuple(replace(row, key=row.id in best) for row in rows)
