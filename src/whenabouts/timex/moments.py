"""A place on the calendar of which some parts may be unknown, its arithmetic, and its TIMEX3 value."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from whenabouts.scales import UNIT_SECONDS
from whenabouts.timex.meanings import Clock
from whenabouts.timex.reference import Reference

Known = frozenset[str]
ALL: Known = frozenset({"year", "month", "day", "weekday"})
NOTHING: Known = frozenset()

#: `date` has no years BC, so they are moved ahead by this many. The calendar repeats every 400 years.
BC_EPOCH = 8_000

CLOCK_UNITS = ("second", "minute", "hour")
#: The first month and the number of months. A winter belongs to the year in which it starts.
PERIODS = {
    "Q1": (1, 3), "Q2": (4, 3), "Q3": (7, 3), "Q4": (10, 3), "H1": (1, 6), "H2": (7, 6),
    "SP": (3, 3), "SU": (6, 3), "FA": (9, 3), "WI": (12, 3),
}  # fmt: skip
_STEPS = {
    "day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1),
    "quarter": relativedelta(months=3), "year": relativedelta(years=1), "decade": relativedelta(years=10),
    "century": relativedelta(years=100),
}  # fmt: skip
_SEASONS = {first: code for code, (first, _) in PERIODS.items() if code.isalpha()}


@dataclass(frozen=True, slots=True)
class Moment:
    """The day, week, weekend, month, quarter, season, half, year, decade or century that holds `day`.

    The parts of `day` that are not `known` are stand-ins: they let "two days after 3 March" be worked
    out without a year, and are written as X.
    """

    day: date = date(2000, 6, 15)
    grain: str = "day"
    known: Known = ALL
    #: On a day only. A clock with neither hour nor part is an unknown time.
    clock: Clock | None = None
    #: The years by which `day` is ahead of the truth: 0 or `BC_EPOCH`.
    epoch: int = 0

    @staticmethod
    def of(reference: Reference | None) -> "Moment":
        """The moment of writing; nothing is known of it without a reference."""
        if reference is None:
            return Moment(known=NOTHING)
        at, offset = reference.at, reference.at.utcoffset()
        zone = None if offset is None else int(offset.total_seconds() // 60)
        clock = Clock(hour=at.hour, minute=at.minute, second=at.second or None, zone=zone)
        return Moment(reference.day, clock=clock if reference.has_clock else None)

    @property
    def year(self) -> int:
        """The astronomical year, in which 1 BC is 0."""
        return self.day.year - self.epoch

    @property
    def months(self) -> float:
        """The months since the year 0, by which moments are compared."""
        return 12 * self.year + self.day.month - 1 + (self.day.day - 1) / 31

    @property
    def is_day(self) -> bool:
        """Whether it is one day, or a time on one."""
        return self.grain == "day"

    @property
    def seconds(self) -> int | None:
        """The clock time in seconds from midnight, if it is known."""
        if self.clock is None or self.clock.hour is None:
            return None
        return 3_600 * self.clock.hour + 60 * self.clock.minute + (self.clock.second or 0)

    def at(self, clock: Clock) -> "Moment":
        """That time on this day. Hours past 24:00 run into the next day."""
        if clock.hour is not None and (clock.hour, clock.minute) > (24, 0):
            return replace(self.shifted("day", 1), clock=replace(clock, hour=clock.hour - 24))
        return replace(self.as_grain("day"), clock=clock)

    def as_grain(self, grain: str) -> "Moment":
        """The same place at another grain. Going finer leaves the new parts unknown."""
        known = self.known
        if self.grain in ("decade", "century") and grain not in ("decade", "century"):
            known = NOTHING
        elif self.grain in ("year", "half", "season") or (self.grain == "quarter" and grain != "quarter"):
            known &= {"year"}
        elif self.grain == "month":
            known &= {"year", "month"}
        elif self.grain in ("week", "weekend") and grain == "day":
            known -= {"day", "weekday"}
        return Moment(self.day, grain, known, epoch=self.epoch)

    def shifted(self, unit: str, amount: int) -> "Moment":
        """The `unit` that is `amount` away. Raises OverflowError or ValueError past the years 1 to 9999."""
        if unit in CLOCK_UNITS:
            return self._ticked(unit, amount)
        start = self.as_grain(unit)
        day = start.day + _STEPS[unit] * amount
        known = start.known
        if unit in ("day", "week") and amount:
            # Without a year, February has no known length.
            unsure = "year" not in known and (
                abs(day - start.day).days > 300 or _spans_february(start.day, day)
            )
            if "day" not in known and (abs(day - start.day).days > 14 or "year" not in known):
                known = known & {"year"} if abs(day - start.day).days < 100 else NOTHING
            elif "day" not in known:
                day = start.day
            elif unsure or ("month" not in known and (day.month != start.day.month or day.day > 28)):
                known &= {"weekday"}
        elif unit in ("month", "quarter") and "month" not in known:
            day = start.day + relativedelta(years=int(amount / (12 if unit == "month" else 4)))
        return Moment(day, unit, known, epoch=self.epoch)

    def _ticked(self, unit: str, amount: int) -> "Moment":
        change = timedelta(seconds=amount * UNIT_SECONDS[unit])
        if self.clock is None or self.seconds is None:
            return replace(self.shifted("day", int(change / timedelta(days=1))), clock=Clock())
        at = datetime(self.day.year, self.day.month, self.day.day) + timedelta(seconds=self.seconds) + change
        second = at.second if unit == "second" or self.clock.second is not None else None
        clock = replace(self.clock, hour=at.hour, minute=at.minute, second=second)
        return replace(self.shifted("day", (at.date() - self.day).days), clock=clock)

    @property
    def value(self) -> str:
        """The TIMEX3 value."""
        return self._date_value() + ("" if self.clock is None else f"T{_clock_value(self.clock)}")

    def _date_value(self) -> str:
        day, known, grain = self.day, self.known, self.grain
        year = _year_value(self.year) if "year" in known else "XXXX"
        if grain in ("year", "decade", "century"):
            return year[: {"year": None, "decade": -1, "century": -2}[grain]]
        if grain in ("week", "weekend"):
            iso = day.isocalendar()
            week = f"{_year_value(iso.year - self.epoch)}-W{iso.week:02d}" if known >= ALL else f"{year}-WXX"
            return week + ("-WE" if grain == "weekend" else "")
        if grain == "season":
            return f"{year}-{_SEASONS[day.month]}"
        if grain in ("quarter", "half"):
            number = (day.month - 1) // (3 if grain == "quarter" else 6) + 1
            return f"{year}-{grain[0].upper()}{number if 'month' in known else 'X'}"
        month = f"{year}-{day.month:02d}" if "month" in known else f"{year}-XX"
        if grain == "month":
            return month
        if "day" in known:
            return f"{month}-{day.day:02d}"
        if "weekday" in known and "month" not in known:
            return f"{year}-WXX-{day.isoweekday()}"
        return f"{month}-XX"


def _year_value(year: int) -> str:
    return f"{year:04d}" if year > 0 else f"BC{1 - year:04d}"


def _spans_february(one: date, other: date) -> bool:
    first, last = sorted((one, other))
    return any(first < date(year, 3, 1) and last > date(year, 2, 28) for year in {first.year, last.year})


def _clock_value(clock: Clock) -> str:
    if clock.hour is None:
        return clock.part or "XX:XX"
    value = f"{clock.hour:02d}:{clock.minute:02d}" + ("" if clock.second is None else f":{clock.second:02d}")
    if not clock.zone:
        return value + ("" if clock.zone is None else "Z")
    hours, minutes = divmod(abs(clock.zone), 60)
    return f"{value}{'-' if clock.zone < 0 else '+'}{hours:02d}:{minutes:02d}"
