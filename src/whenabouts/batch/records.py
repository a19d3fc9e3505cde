"""What every reader gives: records, and the keys or columns that they come from."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from whenabouts.documents import Document
from whenabouts.errors import InputError


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One text of a corpus, with its values as found: analysis checks them."""

    #: From 1: the line on which the record starts, the row of a Parquet file, or a file's place in a folder.
    line: int
    id: Any = None
    text: Any = None
    date: Any = None
    events: Any = None
    questions: Any = None
    #: Why the record could not be read.
    error: str | None = None
    #: For a file, what `text` came with: its blocks and its own date.
    document: Document | None = dataclasses.field(default=None, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Keys:
    """Where a record's text, date and id are. One that is named here must exist in the input."""

    text: str | None = None
    date: str | None = None
    id: str | None = None

    @property
    def named(self) -> dict[str, str]:
        """The key of each field for which one was given."""
        given = {"text": self.text, "date": self.date, "id": self.id}
        return {field: key for field, key in given.items() if key is not None}

    @property
    def names(self) -> dict[str, str]:
        """The key of each field of a record."""
        return {field: field for field in ("id", "text", "date", "events", "questions")} | self.named

    def columns(self, header: Sequence[str], name: str) -> dict[str, int]:
        """Each field's place in the header of the table called `name`. Case and spacing do not count."""
        places = {}
        for field, key in self.names.items():
            alike = [place for place, column in enumerate(header) if fold(column) == fold(key)]
            found = [place for place in alike if header[place] == key] or alike
            if len(found) > 1:
                raise InputError(f'{name} has {len(found)} columns called "{key}". Rename all but one.')
            if found:
                places[field] = found[0]
            elif field == "text" or field in self.named:
                raise InputError(
                    f'{name} has no column "{key}"; its columns are: {listed(header)}. '
                    f"Name the right one with --{field}-key."
                )
        return places


def fold(column: str) -> str:
    """A column's name without the differences that people do not mean."""
    return " ".join(column.split()).casefold()


def listed(names: Sequence[str]) -> str:
    """Names for a message, which must stay short even where they are really a row of long texts."""
    shown = [name if len(name) <= 40 else f"{name[:40]}…" for name in names[:30] if name]
    return ", ".join(shown) + ", …" * (len(names) > 30) or "none"
