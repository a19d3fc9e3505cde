"""TIMEX3 values as TimeML's schema admits them, which is narrower than ISO 8601."""

import re
from datetime import UTC, datetime

from whenabouts.timex import parse_reference

_ZONED = re.compile(r"(.*T[\dX:]+)[+-]\d\d:?\d\d")
_FRACTION = re.compile(r"(?<=:\d\d)\.\d+")
_WEEKS_AND_MORE = re.compile(r"(?:(?<=[YM])|(?<=P)(?=\d+W.))(\d+)W(?:(\d+)D)?")


def creation_value(date: str | None) -> str:
    """A date of writing in ISO 8601's extended form, however it was given."""
    reference = parse_reference(date)
    return reference.isoformat().replace("+00:00", "Z") if reference else "XXXX-XX-XX"


def schema_value(value: str) -> str:
    """The same time in UTC, and the same length in one-letter units, with no weeks beside others.

    A clock time whose day is unknown cannot be moved to UTC, and loses its zone. A day BC has no clock.
    """
    if value.startswith("P"):
        value = value.replace("DE", "E").replace("CE", "C").replace("ML", "L")
        return _WEEKS_AND_MORE.sub(lambda found: f"{7 * int(found[1]) + int(found[2] or 0)}D", value)
    if value.startswith(("BC", "-")):
        return value.partition("T")[0]
    value = _FRACTION.sub("", value)
    if not (zoned := _ZONED.fullmatch(value)):
        return value
    try:
        moment = datetime.fromisoformat(value).astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return zoned[1]
    return moment.isoformat(timespec="seconds" if zoned[1].count(":") > 1 else "minutes") + "Z"
