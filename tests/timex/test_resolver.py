import random
from datetime import date, timedelta

import pytest

from whenabouts.errors import InputError
from whenabouts.timex import find, find_times, parse_reference, resolve

TUESDAY = parse_reference("2021-10-12")


def values(text, statuses, reference=TUESDAY):
    return [time.value for time in resolve(text, find(text), reference, statuses)[0]]


@pytest.mark.parametrize(
    ("text", "status", "value"),
    [
        ("The minister resigns on Friday.", "future", "2021-10-15"),
        ("The minister resigns on Friday.", "finished", "2021-10-08"),
        ("He said that the vote is on Friday.", "future", "2021-10-15"),
        ("He will not resign on Friday.", "other", "2021-10-15"),
        ("He has been ill since Friday.", "ongoing", "2021-10-08"),
        ("The vote was postponed to Friday.", "finished", "2021-10-15"),
        ("The lease, signed on 3 November, is long.", "finished", "2020-11-03"),
        ("They agreed to sell by 3 November.", "finished", "2021-11-03"),
        ("The fair opens in September.", "future", "2022-09"),
    ],
)
def test_the_status_picks_the_side(text, status, value):
    assert values(text, [status]) == [value]


def test_a_weekday_is_within_a_week_on_the_side_of_its_status():
    rng = random.Random(0)
    for _ in range(200):
        today = date(1990, 1, 1) + timedelta(days=rng.randrange(20_000))
        status, sign = rng.choice([("finished", -1), ("future", 1)])
        day = today + timedelta(days=sign * rng.randrange(7))
        assert values(f"On {day:%A}.", [status], parse_reference(today)) == [day.isoformat()]


@pytest.mark.parametrize("statuses", [[], ["finished", None], ["done"]])
def test_statuses_must_fit_the_mentions(statuses):
    with pytest.raises(InputError, match="status"):
        values("On Friday.", statuses)


def test_one_notice_lists_what_a_missing_reference_leaves_open():
    times, notices = find_times("It shut yesterday for two days, as in 2019 and last year.")
    assert [time.id for time in times] == ["t1", "t2", "t3", "t4"]
    assert [(notice.kind, notice.about) for notice in notices] == [("no_reference_date", ("t1", "t4"))]
    assert find_times("It shut on 3 March 2019. Two days later it opened.")[1] == ()


@pytest.mark.parametrize(
    ("text", "day_first", "value", "kinds"),
    [
        ("03/04/2021", True, "2021-04-03", []),
        ("03/04/2021", False, "2021-03-04", []),
        ("03/04/2021", None, "2021-03-04", ["ambiguous_date"]),
        ("03.04.2021", None, "2021-04-03", ["ambiguous_date"]),
        ("03/04/2021 and 25/04/2021", None, "2021-04-03", ["ambiguous_date"]),
        ("04/04/2021", None, "2021-04-04", []),
        ("25/04/2021", None, "2021-04-25", []),
        ("25/04/2021", False, "2021-04-25", ["date_order"]),
        ("04/25/2021", True, "2021-04-25", ["date_order"]),
        ("Monday, 3 March 2020", None, "2020-03-03", ["wrong_weekday"]),
    ],
)
def test_a_doubtful_date_is_never_read_silently(text, day_first, value, kinds):
    times, notices = find_times(text, day_first=day_first)
    assert times[0].value == value
    assert [(notice.kind, notice.about) for notice in notices] == [(kind, ("t1",)) for kind in kinds]
