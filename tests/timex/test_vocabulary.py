import re

import pytest

from whenabouts import scales
from whenabouts.timex import vocabulary


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("Twenty-five", 25),
        ("a couple of", 2),
        ("a few", 3),
        ("half an", 0.5),
        ("1,000", 1_000),
        ("two and a half", 2.5),
        ("2 1/2", 2.5),
        ("1.5 million", 1_500_000),
        ("a hundred and five", 105),
        ("two thousand three hundred", 2_300),
    ],
)
def test_numbers(words, number):
    assert re.fullmatch(vocabulary.NUMBER_PATTERN, words, re.IGNORECASE)
    assert vocabulary.parse_number(words) == number


@pytest.mark.parametrize("words", ["", "and", "red", "two red", "1.2.3"])
def test_other_words_are_no_number(words):
    assert vocabulary.parse_number(words) is None


def test_names_lead_to_the_scales():
    assert {unit for unit, _ in vocabulary.UNIT_WORDS.values()} == set(scales.UNITS)
    assert set(vocabulary.MONTH_NAMES.values()) == set(scales.MONTHS)
    assert set(vocabulary.WEEKDAY_NAMES.values()) == set(scales.WEEKDAYS)
    assert set(vocabulary.SEASON_NAMES.values()) == set(scales.SEASONS)
    assert set(vocabulary.TIME_OF_DAY_NAMES.values()) == set(scales.TIMES_OF_DAY)
    assert vocabulary.seconds_in(2, "Fortnights") == 28 * 86_400
