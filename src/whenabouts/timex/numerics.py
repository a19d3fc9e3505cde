"""Reading 03/04/2021 in one order or the other."""

from collections.abc import Iterable

from whenabouts.timex.meanings import Day, Named, Numeric
from whenabouts.timex.rules.common import is_date


class DateOrder:
    """The order of day and month in one text: as the caller says, or else as its clear dates show."""

    def __init__(self, days: Iterable[Day | None], day_first: bool | None) -> None:
        self._day_first = day_first
        #: True for 25/12, False for 12/25.
        self._shown = {
            day.first > 12 for day in days if isinstance(day, Numeric) and max(day.first, day.second) > 12
        }

    def read(self, numeric: Numeric) -> tuple[Named, tuple[str, str] | None]:
        """The date, and the kind and wording of a notice if its order is in doubt."""
        first, second = numeric.first, numeric.second
        readings = {True: (second, first), False: (first, second)}
        possible = [order for order, reading in readings.items() if is_date(*reading)]
        order, doubt = self._day_first, None
        if len(possible) == 1 or first == second:
            if order is not None and order not in possible:
                expected, found = ("day", "month") if order else ("month", "day")
                problem = f"is not a date with the {expected} first, so it was read with the {found} first."
                doubt = "date_order", problem
            order = possible[0]
        elif order is None:
            order = next(iter(self._shown)) if len(self._shown) == 1 else numeric.dotted
            why = ", like the other dates in the text" if len(self._shown) == 1 else ""
            problem = (
                f"can be read in two ways, and was read with the {'day' if order else 'month'} first{why}. "
                "Choose with --day-first or day_first=."
            )
            doubt = "ambiguous_date", problem
        month, day = readings[order]
        return Named(year=numeric.year, month=month, day=day, short_year=numeric.short_year), doubt
