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
    "new year #possessive eve": (12, 31), "new years eve": (12, 31), "nye": (12, 31),
    "new year #possessive": (1, 1), "valentines day": (2, 14), "groundhog day": (2, 2), "earth day": (4, 22),
    "st patricks day": (3, 17), "saint patrick #possessive day": (3, 17), "april fools day": (4, 1),
    "april fool #possessive day": (4, 1), "april fools": (4, 1), "anzac day": (4, 25),
    "cinco de mayo": (5, 5),
    "juneteenth": (6, 19), "canada day": (7, 1), "independence day": (7, 4), "bastille day": (7, 14),
    "armistice day": (11, 11), "remembrance day": (11, 11), "bonfire night": (11, 5), "michaelmas": (9, 29),
}  # fmt: skip
#: Month, weekday, and which of them in the month.
_BY_WEEKDAY: Mapping[str, tuple[int, int, int]] = {
    "memorial day": (5, 0, -1), "labor day": (9, 0, 1), "columbus day": (10, 0, 2),
    "thanksgiving": (11, 3, 4), "thanksgiving day": (11, 3, 4), "mlk day": (1, 0, 3),
    "martin luther king day": (1, 0, 3), "presidents day": (2, 0, 3), "president #possessive day": (2, 0, 3),
    "mother #possessive day": (5, 6, 2), "mothers day": (5, 6, 2), "father #possessive day": (6, 6, 3),
    "fathers day": (6, 6, 3),
}  # fmt: skip
_FROM_EASTER: Mapping[str, int] = {
    "ash wednesday": -46, "palm sunday": -7, "good friday": -2, "easter": 0, "easter sunday": 0,
    "easter day": 0, "easter monday": 1, "mardi gras": -47, "shrove tuesday": -47, "maundy thursday": -3,
    "whit sunday": 49, "whit monday": 50,
}  # fmt: skip
_FROM_THANKSGIVING: Mapping[str, int] = {"black friday": 1, "cyber monday": 4}
NAMES = (*FIXED, *_BY_WEEKDAY, *_FROM_EASTER, *_FROM_THANKSGIVING)


def nth_weekday(year: int, month: int, day_of_week: int, nth: int) -> date:
    """The `nth` Monday (0) to Sunday (6) of a month; -1 gives the last."""
    return date(year, month, 1) + relativedelta(day=1 if nth > 0 else 31, weekday=weekday(day_of_week, nth))


def movable(name: str, year: int) -> date:
    """The date of a holiday that is not in `FIXED`."""
    if name in _FROM_EASTER:
        return easter(year) + timedelta(days=_FROM_EASTER[name])
    if name in _FROM_THANKSGIVING:
        return movable("thanksgiving", year) + timedelta(days=_FROM_THANKSGIVING[name])
    return nth_weekday(year, *_BY_WEEKDAY[name])
