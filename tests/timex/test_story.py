import random
from datetime import date, timedelta

import pytest

from whenabouts.timex import BlockDate, find, find_times, parse_reference, resolve

DIGRESSIONS = [
    "",
    "It had been founded in {year}.",
    "The town, built in {year}, was calm.",
    "The hall is a library today.",
    "They cited the {year} treaty.",
    "It was the worst since {year}.",
    "A judge agreed (Smith, {year}).",
    '"We have not seen such a thing as in {year}," he said.',
]


def test_digressions_never_change_the_year_of_a_story():
    rng = random.Random(0)
    for _ in range(100):
        day = date(rng.randrange(1700, 2000), rng.randint(1, 12), rng.randint(1, 28))
        text, days = f"It began on {day.day} {day:%B %Y}.", [day]
        for _ in range(5):
            day += timedelta(days=rng.randrange(1, 100))
            digression = rng.choice(DIGRESSIONS).format(year=days[0].year - rng.randrange(1, 48) * 2 - 1)
            text += f" {digression} They met on {day.day} {day:%B}."
            days.append(day)
        told = [
            time.value
            for time in find_times(text, "2021-10-12")[0]
            if time.text[0].isdigit() and " " in time.text
        ]
        assert told == [day.isoformat() for day in days], text


def test_each_time_says_what_it_rests_on():
    text = "It fell on 3 May 1911 and rose in June. Two days later it shut for a week. It is empty today."
    assert [(time.reference, time.inferred) for time in find_times(text, "2021-10-12")[0]] == [
        (None, False),
        ("t1", True),
        ("t2", True),
        (None, False),
        ("date", False),
    ]
    (unknown,), _ = find_times("It shut yesterday.")
    assert (unknown.reference, unknown.inferred) == (None, False)


@pytest.mark.parametrize("written", [None, "2021-10-12"])
def test_a_block_counts_from_its_own_date(written):
    first, quoted, last = "It broke yesterday at 23:50. ", "We met on Friday. ", "At 09:10 it ran. "
    text = f"{first}{quoted}It shuts tomorrow. {last}"
    blocks = [
        BlockDate(0, len(text) - len(last), "b1", parse_reference("2019-03-05")),
        BlockDate(len(first), len(first + quoted), "b2", parse_reference("2018-01-09")),
        BlockDate(len(text) - len(last), len(text), "b3", parse_reference("2019-04-01")),
    ]
    times, notices = resolve(text, find(text), parse_reference(written), block_dates=blocks)
    assert [(time.value, time.reference) for time in times] == [
        ("2019-03-04T23:50", "b1"),
        ("2018-01-05", "b2"),
        ("2019-03-06", "b1"),
        ("2019-04-01T09:10", "b3"),
    ]
    assert notices == ()


@pytest.mark.parametrize(
    ("text", "mod"),
    [
        ("more than two years ago", "BEFORE"),
        ("less than a year ago", "AFTER"),
        ("at least a month ago", "ON_OR_BEFORE"),
        ("more than two years later", "AFTER"),
        ("up to a week later", "ON_OR_BEFORE"),
        ("about a year ago", "APPROX"),
    ],
)
def test_a_date_has_only_the_modifiers_of_a_point(text, mod):
    assert [(time.type, time.mod) for time in find_times(text, "2021-10-12")[0]] == [("DATE", mod)]
