import datetime
import random

import pytest

from whenabouts.questions.durations import apart, as_duration, in_words
from whenabouts.questions.periods import read_phrase
from whenabouts.timex.values import DAY, duration_seconds


def test_days_apart_agree_with_the_calendar():
    chance = random.Random(1)
    for _ in range(200):
        first, second = (datetime.date.fromordinal(chance.randint(600_000, 750_000)) for _ in range(2))
        assert apart(f"{first}T23:00", f"{second}T01:00", "day") == ((second - first).days * DAY, "day")


@pytest.mark.parametrize("unit", [None, "minute", "hour", "day", "week", "month", "year"])
def test_a_written_duration_is_near_its_length(unit):
    chance = random.Random(1)
    for _ in range(200):
        seconds = 60 * round(10 ** chance.uniform(0, 8))
        assert duration_seconds(as_duration(seconds, unit)) == pytest.approx(seconds, rel=0.17)


def test_durations_in_words():
    assert list(map(in_words, ["P1Y5M", "PT1H5M", "PXD"])) == [
        "1 year 5 months",
        "1 hour 5 minutes",
        "some days",
    ]


def test_a_weekday_is_that_of_the_date_at_hand():
    phrase = read_phrase("What happened on Tuesday?", None, None)
    for day in (datetime.date(2020, 2, 20) + datetime.timedelta(days) for days in range(21)):
        assert phrase.around(str(day)).holds(str(day)) == (day.weekday() == 1)


@pytest.mark.parametrize(
    ("words", "inside", "outside"),
    [
        ("yesterday", "2024-03-10", "2024-03-11"),
        ("in the 1990s", "1999", "2000"),
        ("since 2020", "2020-01", "2019-12"),
        ("after 2020", "2021", "2020-12"),
        ("in 2016 and 2018", "2018", "2017"),
        ("from 2016 to 2018", "2017", "2019"),
    ],
)
def test_periods(words, inside, outside):
    period = read_phrase(f"What happened {words}?", "2024-03-11", None).among([inside, outside])
    assert (period.holds(inside), period.holds(outside)) == (True, False)
