from datetime import UTC, date, datetime

import pytest

from whenabouts.errors import InputError
from whenabouts.timex import parse_reference


@pytest.mark.parametrize(
    ("value", "iso", "has_clock", "has_zone"),
    [
        ("2024-02-12", "2024-02-12", False, False),
        (date(2024, 2, 12), "2024-02-12", False, False),
        ("2024-02-12T00:00", "2024-02-12T00:00", True, False),
        ("2024-02-12 09:30:05+01:00", "2024-02-12T09:30:05+01:00", True, True),
        ("2024-02-12T09:30Z", "2024-02-12T09:30+00:00", True, True),
        (datetime(2024, 2, 12, 9, 30, tzinfo=UTC), "2024-02-12T09:30+00:00", True, True),
    ],
)
def test_it_remembers_what_was_given(value, iso, has_clock, has_zone):
    reference = parse_reference(value)
    assert (reference.isoformat(), reference.has_clock, reference.has_zone) == (iso, has_clock, has_zone)
    assert parse_reference(iso) == reference


def test_none_stays_none():
    assert parse_reference(None) is None


@pytest.mark.parametrize(
    "value",
    ["", "today", "12/02/2024", "2024-02", "2024-W07", "2023-02-29", "2024-02-12T25:00", 20240212, []],
)
def test_anything_else_is_refused(value):
    with pytest.raises(InputError, match="not an ISO 8601 date"):
        parse_reference(value)
