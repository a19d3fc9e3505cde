import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.batch.dates import read_date
from whenabouts.errors import InputError
from whenabouts.timex import parse_reference


@pytest.mark.parametrize(
    ("spelt", "expected"),
    [
        ("2024-02-13 09:30", "2024-02-13 09:30"),
        ("2024/3/4", "2024-03-04"),
        ("2024-3-4 9:30", "2024-03-04T09:30"),
        ("13.02.2024 09:30:15", "2024-02-13T09:30:15"),
        ("2/13/2024 12:00 AM", "2024-02-13T00:00"),
        ("04/04/2024", "2024-04-04"),
        ("13-Feb-70", "1970-02-13"),
        ("February\xa013th, 2024 at 9:30 PM", "2024-02-13T21:30"),
        ("Tue, 13 Feb 2024 09:30:00 GMT", "2024-02-13T09:30+00:00"),
        ("Tue Feb 13 2024 09:30:00 GMT+0100", "2024-02-13T09:30+01:00"),
        (datetime.datetime(2024, 2, 13), "2024-02-13"),
        (datetime.datetime(2024, 2, 13, 9, 30), "2024-02-13T09:30:00"),
        (" ", None),
    ],
)
def test_usual_spellings(spelt, expected):
    assert read_date(spelt) == expected


@pytest.mark.parametrize(
    ("spelt", "day_first", "cause"),
    [
        ("03/04/2021", None, "could be 2021-03-04 or 2021-04-03. Pass --day-first"),
        ("13/02/24", None, "its year first"),
        ("2/13/2024", True, "does not exist with --day-first"),
        ("45335", None, "serial number"),
        (1707816600, None, "Unix time"),
        ("13 Feb 2024 09:30 CST", None, "zone name CST"),
        *(
            (date, True, "not a whole date")
            for date in ["Feb 2024", "13 Feb", "2024-02-30", "2024/13/02", "n/a"]
        ),
    ],
)
def test_nothing_is_guessed(spelt, day_first, cause):
    with pytest.raises(InputError, match=cause):
        read_date(spelt, day_first)


@given(st.dates(datetime.date(1000, 1, 1)), st.booleans())
def test_a_spelt_day_is_read_back(day, day_first):
    stated = "%d/%m/%Y" if day_first else "%m-%d-%Y"
    for pattern in (stated, "%Y.%m.%d", "%d %b %Y", "%A, %B %d, %Y"):
        assert read_date(day.strftime(pattern), day_first) == day.isoformat()


@given(st.lists(st.sampled_from(["1", "31", "2024", "99", "May", "13/02/2024", "9:30", "GMT", *" /.-+:,T"])))
def test_any_string_gives_a_reference_or_a_message(parts):
    try:
        read = read_date("".join(parts))
    except InputError:
        return
    parse_reference(read)
