"""Every label set, in the order that model heads and results use."""

import math
from collections.abc import Mapping

STATUSES = ("finished", "ongoing", "future", "other")
RELATIONS = ("before", "after", "equal", "vague")
CONTAINMENTS = ("none", "contains", "during")
FACTUALITIES = ("happened", "claimed", "planned", "negated", "hypothetical")
#: How the date of a chronology's row is known.
BASES = ("stated", "context", "computed", "corrected")
ANSWER_KINDS = ("events", "date", "yesno", "length")

UNITS = ("second", "minute", "hour", "day", "week", "month", "year", "decade", "century")
TIMES_OF_DAY = ("dawn", "morning", "noon", "afternoon", "evening", "dusk", "night", "midnight")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
SEASONS = ("spring", "summer", "autumn", "winter")
#: Northern, from the first of March.
SEASON_OF: Mapping[str, str] = {month: SEASONS[n // 3 % 4 - 1] for n, month in enumerate(MONTHS, 1)}
CONNECTIVES = ("during", "when", "while", "after", "before")

TYPICAL_GROUPS: Mapping[str, tuple[str, ...]] = {
    "time_of_day": TIMES_OF_DAY,
    "weekday": WEEKDAYS,
    "month": MONTHS,
    "season": SEASONS,
}
TYPICAL_TIMES = TIMES_OF_DAY + WEEKDAYS + MONTHS + SEASONS

#: SLEER's five dimensions. A frequency is the time between two occurrences.
DIMENSIONS: Mapping[str, tuple[str, ...]] = {
    "duration": UNITS,
    "frequency": UNITS,
    "upper_bound": UNITS,
    "typical_time": TYPICAL_TIMES,
    "hierarchy": CONNECTIVES,
}

#: The fields of an event that say what is typical of it.
TYPICAL_FIELDS: Mapping[str, tuple[str, ...]] = {
    "duration": UNITS,
    "frequency": UNITS,
    "upper_bound": UNITS,
    **TYPICAL_GROUPS,
}

_DAY = 86_400.0
_YEAR = 365.25 * _DAY
UNIT_SECONDS: Mapping[str, float] = dict(
    zip(UNITS, (1.0, 60.0, 3_600.0, _DAY, 7 * _DAY, _YEAR / 12, _YEAR, 10 * _YEAR, 100 * _YEAR), strict=True)
)


def nearest_unit(seconds: float) -> str:
    """The unit nearest to a length of time: 15 minutes and 50 seconds are both "minute", as in SLEER."""
    if not 0 <= seconds < math.inf:
        raise ValueError(f"A length of time must be finite and not negative, not {seconds}.")
    return min(UNITS, key=lambda unit: abs(UNIT_SECONDS[unit] - seconds))
