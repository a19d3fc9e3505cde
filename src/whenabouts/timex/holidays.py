"""Named days. Those that differ between countries follow the United States."""

from collections.abc import Mapping
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

#: Month and day. Names are token keys, so "#possessive" stands for 's.
FIXED: Mapping[str, tuple[int, int]] = {
    "new year #possessive day": (1, 1), "new years day": (1, 1),
    "valentine #possessive day": (2, 14), "st patrick #possessive day": (3, 17), "may day": (5, 1),
    "halloween": (10, 31), "veterans day": (11, 11), "christmas eve": (12, 24), "christmas": (12, 25),
    "christmas day": (12, 25), "boxing day": (12, 26),
    "new year #possessive eve": (12, 31), "new years eve": (12, 31),
}  # fmt: skip
#: Month, weekday, and which of them in the month.
_BY_WEEKDAY: Mapping[str, tuple[int, int, int]] = {
    "memorial day": (5, 0, -1), "labor day": (9, 0, 1), "columbus day": (10, 0, 2),
    "thanksgiving": (11, 3, 4), "thanksgiving day": (11, 3, 4),
}  # fmt: skip
_FROM_EASTER: Mapping[str, int] = {
    "ash wednesday": -46, "palm sunday": -7, "good friday": -2, "easter": 0, "easter sunday": 0,
    "easter day": 0, "easter monday": 1,
}  # fmt: skip
NAMES = (*FIXED, *_BY_WEEKDAY, *_FROM_EASTER)


def nth_weekday(year: int, month: int, day_of_week: int, nth: int) -> date:
    """The `nth` Monday (0) to Sunday (6) of a month; -1 gives the last."""
    return date(year, month, 1) + relativedelta(day=1 if nth > 0 else 31, weekday=weekday(day_of_week, nth))


def movable(name: str, year: int) -> date:
    """The date of a holiday that is not in `FIXED`."""
    if name in _FROM_EASTER:
        return easter(year) + timedelta(days=_FROM_EASTER[name])
    return nth_weekday(year, *_BY_WEEKDAY[name])
