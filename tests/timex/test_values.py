import random
from datetime import date

import pytest

from whenabouts.timex.values import DAY, calendar_day, duration_seconds, interval, iso, midnight, time_of_day


@pytest.mark.parametrize(
    ("value", "mod", "first", "last"),
    [
        ("2024-02-12", None, "2024-02-12", "2024-02-12"),
        ("2024-02", None, "2024-02-01", "2024-02-29"),
        ("2024-02-XXT09:30", None, "2024-02-01", "2024-02-29"),
        ("2024-XX-XX", None, "2024-01-01", "2024-12-31"),
        ("2020-W53", None, "2020-12-28", "2021-01-03"),
        ("2024-W07-WE", None, "2024-02-17", "2024-02-18"),
        ("2024-W07-3", None, "2024-02-14", "2024-02-14"),
        ("2024-SU", None, "2024-06-01", "2024-08-31"),
        ("2023-WI", None, "2023-12-01", "2024-02-29"),
        ("2024-Q4", None, "2024-10-01", "2024-12-31"),
        ("2024-H1", None, "2024-01-01", "2024-06-30"),
        ("199", None, "1990-01-01", "1999-12-31"),
        ("199X", "END", "1995-01-01", "1999-12-31"),
        ("19", None, "1900-01-01", "1999-12-31"),
        ("2024", "MID", "2024-04-01", "2024-09-30"),
        ("2024-04", "START", "2024-04-01", "2024-04-15"),
        ("BC0044-03-15", None, "-0043-03-15", "-0043-03-15"),
        ("BC04", None, "-0498-01-01", "-0399-12-31"),
        ("9999", None, "9999-01-01", "9999-12-31"),
    ],
)
def test_days(value, mod, first, last):
    found = interval(value, mod)
    assert (iso(found.start), iso(found.end - 1), found.clock) == (first, last, False)


@pytest.mark.parametrize(
    "value", ["", "XXXX-03", "PAST_REF", "P3D", "2023-02-29", "2024-13", "2024-W54", "T09:30"]
)
def test_a_value_off_the_calendar_has_no_interval(value):
    assert interval(value) is None


@pytest.mark.parametrize("value", ["2024-02-12T09:30", "2024-02-12T09:30:15Z", "2024-02-12T00:00-03:30"])
def test_a_clock_time_is_written_as_it_was_read(value):
    found = interval(value)
    assert iso(found.start, clock=found.clock, offset=found.offset) == value


def test_times_of_day():
    afternoon = time_of_day("XXXX-XX-XXTAF")
    assert (afternoon.start, afternoon.end, afternoon.clock) == (12 * 3600, 18 * 3600, False)
    assert time_of_day("XXXX-XX-XXT09:30").start == 9.5 * 3600
    assert time_of_day("2024-02-12") is time_of_day("XXXX-XX-XXT25:00") is None


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("P3D", 3 * DAY), ("PT1H30M", 5400), ("P1DT0.5S", DAY + 0.5), ("P1DE", 3652.5 * DAY),
        ("P12M", 365.25 * DAY), ("PXD", None), ("P", None), ("PAST_REF", None), ("2024", None),
    ],
)  # fmt: skip
def test_durations(value, seconds):
    assert duration_seconds(value) == seconds


def test_the_calendar_agrees_with_datetime_and_goes_on_before_it():
    rng = random.Random(0)
    for _ in range(500):
        day = date.fromordinal(rng.randint(1, date.max.toordinal()))
        assert interval(day.isoformat()).start == (day.toordinal() - 1) * DAY
        moment = -rng.randrange(3_000_000) * DAY
        assert midnight(*calendar_day(moment)) == interval(iso(moment)).start == moment
