import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.timex.prefixes import coarsened, extent, prefix_of, shifted


@pytest.mark.parametrize(
    ("value", "prefix"),
    [
        ("2019-06-14T09:30:15Z", "2019-06-14T09:30"),
        ("2019-06-14TMO", "2019-06-14"),
        ("2019-W24", "2019-06"),
        ("2019-SU", "2019"),
        ("2019-XX-XX", "2019"),
        ("BC0044-03-15", "-0043-03-15"),
        ("199", None),
        ("XXXX-06-14", None),
        ("P3D", None),
    ],
)
def test_a_value_gives_the_finest_prefix_that_holds_it(value, prefix):
    assert prefix_of(value) == prefix


@pytest.mark.parametrize(
    ("origin", "offset", "date"),
    [
        ("2021-10-20", "-P2D", "2021-10-18"),
        ("2022-01-03T09:00", "P2W", "2022-01-17"),
        ("2022-01-03T23:50", "PT15M", "2022-01-04T00:05"),
        ("2022-01-03", "PT2H", "2022-01-03"),
        ("2022-01-03T09:00", "P0D", "2022-01-03"),
        ("1931-02-09", "P12Y", "1943"),
        ("2020-08-31", "P6M", "2021-02"),
        ("2020-03", "-P4M", "2019-11"),
        ("1990", "P3D", "1990"),
        ("1990", "P2Y", "1992"),
        ("2020-03-01", "PXD", None),
    ],
)
def test_a_shifted_date_is_no_finer_than_its_parts(origin, offset, date):
    assert shifted(origin, offset) == date


@given(st.dates(datetime.date(1000, 1, 1), datetime.date(3000, 1, 1)), st.integers(-365, 365))
def test_days_are_added_as_the_calendar_adds_them(day, days):
    offset = f"{'-' * (days < 0)}P{abs(days)}D"
    assert shifted(day.isoformat(), offset) == (day + datetime.timedelta(days)).isoformat()


def test_coarsening_never_adds_precision():
    assert [coarsened("2019-06", each) for each in ("year", "month", "day")] == ["2019", "2019-06", "2019-06"]


@pytest.mark.parametrize("text", ["2019-02-30", "2019-W24", "19", "2019-06-14T09", "June"])
def test_what_is_no_prefix_is_refused(text):
    with pytest.raises(ValueError, match="YYYY-MM-DD"):
        extent(text)
