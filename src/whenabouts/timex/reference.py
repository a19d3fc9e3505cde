"""The date that a text was written, from which "yesterday" and "last year" are counted."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from whenabouts.errors import InputError

# `fromisoformat` alone would also take "2024-W07" and "2024-02-12x09", which are slips here.
_ISO = re.compile(r"[0-9]{4}(-?)[0-9]{2}\1[0-9]{2}(?P<clock>[T ][0-9]{2}.*)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Reference:
    """A reference date. `at` is its midnight unless `has_clock`, and has a `tzinfo` if a zone was given."""

    at: datetime
    has_clock: bool = False

    @property
    def day(self) -> date:
        """The day on the reference's own wall clock."""
        return self.at.date()

    @property
    def has_zone(self) -> bool:
        """Whether a zone was given."""
        return self.at.utcoffset() is not None

    def isoformat(self) -> str:
        """ISO 8601, with a clock time and a zone only if they were given."""
        if not self.has_clock:
            return self.day.isoformat()
        return self.at.isoformat(timespec="auto" if self.at.second or self.at.microsecond else "minutes")

    def __str__(self) -> str:
        return self.isoformat()


@dataclass(frozen=True, slots=True)
class BlockDate:
    """A stretch of text with a date of its own: a message, a diary entry, a log line, a dated section.

    Times in `text[start:end]` count from `reference` in place of the document's date, and name `id` for it.
    """

    start: int
    end: int
    id: str
    reference: Reference


def parse_reference(value: str | date | datetime | Reference | None) -> Reference | None:
    """The reference for an ISO 8601 date or date-time, or None for None. Raises InputError for all else."""
    if value is None or isinstance(value, Reference):
        return value
    if isinstance(value, datetime):
        return Reference(value, has_clock=True)
    if isinstance(value, date):
        return Reference(datetime(value.year, value.month, value.day))
    cause = ""
    if isinstance(value, str) and (shape := _ISO.fullmatch(value.strip())):
        try:
            return Reference(datetime.fromisoformat(shape[0].upper()), has_clock=bool(shape["clock"]))
        except ValueError as error:
            cause = "" if "isoformat" in str(error) else f" ({error})"
    raise InputError(
        f"The reference date {value!r} is not an ISO 8601 date or date-time{cause}. "
        "Write it like 2024-02-12, 2024-02-12T09:30 or 2024-02-12T09:30+01:00."
    )
