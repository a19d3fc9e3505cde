"""Finding time expressions and putting them on the calendar, as TIMEX3 types and values."""

import datetime

from whenabouts.results.doc import Notice, Time
from whenabouts.text.parsed import Text
from whenabouts.timex.finder import find
from whenabouts.timex.meanings import Mention
from whenabouts.timex.reference import BlockDate, Reference, parse_reference
from whenabouts.timex.resolver import resolve

__all__ = ["BlockDate", "Mention", "Reference", "find", "find_times", "parse_reference", "resolve"]


def find_times(
    text: str | Text, date: str | datetime.date | Reference | None = None, day_first: bool | None = None
) -> tuple[tuple[Time, ...], tuple[Notice, ...]]:
    """Find and resolve the time expressions of `text` without a model. `date` is when it was written."""
    text, reference = Text.of(text), parse_reference(date)
    return resolve(text, find(text), reference, day_first=day_first)
