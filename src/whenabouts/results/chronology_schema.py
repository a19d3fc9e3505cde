"""The shape of a `Chronology`'s JSON. Running this module prints it as a JSON Schema."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StrictBool, StrictInt, StrictStr

from whenabouts.results import schema
from whenabouts.results.doc import FORMAT
from whenabouts.results.schema import Count, Shape

#: The published copy of the schema.
SCHEMA_FILE = Path(__file__).with_name("chronology.schema.json")


class Source(Shape):
    """One document."""

    id: StrictStr
    name: StrictStr
    date: StrictStr | None = None
    """When it was written, in ISO 8601."""
    text: StrictStr


class Passage(Shape):
    """Some words of a source, and where a reader finds them."""

    source: StrictStr
    start: Count
    end: Count
    kind: Literal["event", "time", "block", "date"] = "event"
    """The kind "date" is the source's date of writing, and has no words."""
    id: StrictStr | None = None
    sentence: tuple[Count, Count] = (0, 0)
    """The span to quote."""
    page: Count | None = None
    author: StrictStr | None = None
    date: StrictStr | None = None
    """That of the message, entry or log line that holds the words."""
    is_copy: StrictBool = Field(False, alias="copy")
    """Whether the words only repeat another source's, as a quoted or a duplicated message does."""
    time: tuple[Count, Count] | None = None
    """For an event, the span of the first date or clock time that the text ties to it."""


class CitedConflict(schema.Conflict):
    """Another date for a row, with the mentions that give it and the words that it comes from."""

    mentions: tuple[Passage, ...] = ()
    evidence: tuple[Passage, ...] = ()


class CitedRow(schema.Row):
    """One real-world event, however many sources tell it."""

    conflicts: tuple[CitedConflict, ...] = ()
    mentions: tuple[Passage, ...]
    """The first is the one that the title quotes. A row that a user added may have none."""
    evidence: tuple[Passage, ...] = ()
    """The words that the date comes from."""


class Chronology(Shape):
    """One chronology of one document or many. Offsets are half-open code points into a source's text."""

    format: Annotated[StrictInt, Field(ge=1, le=FORMAT)]
    sources: tuple[Source, ...]
    """In the order in which they were given."""
    rows: tuple[CitedRow, ...] = Field(alias="chronology")
    """In time order."""
    warnings: tuple[schema.Notice, ...] = ()


if __name__ == "__main__":
    print(json.dumps(schema.json_schema(Chronology), indent=2))
