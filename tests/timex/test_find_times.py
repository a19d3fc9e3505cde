"""Whole texts through both steps. cases.jsonl holds model-labelled inputs, grouped by kind."""

import json
import random
import re
from datetime import date, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from whenabouts.timex import find, find_times

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=[f"{index} {case['kind']}" for index, case in enumerate(CASES)])
def test_case(case):
    times, _ = find_times(case["text"], case["date"])
    assert [[time.type, time.value] for time in times] == case["times"]
    assert [time.text for time in times] == [case["text"][time.start : time.end] for time in times]
    if "extents" in case:
        assert [time.text for time in times] == case["extents"]


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "  ", "\n", "\r\n", " \r\n  "])
def test_the_kind_of_space_does_not_matter(space):
    text = (
        "It shut at 9:40 PM on 2 May 2018, after more than twenty five years, and will open early next week."
    )
    times, _ = find_times(text.replace(" ", space), "2021-10-12")
    assert [(time.value, time.mod) for time in times] == [
        ("2018-05-02T21:40", None),
        ("P25Y", "MORE_THAN"),
        ("2021-W42", "START"),
    ]


def test_an_expression_stops_at_a_blank_line():
    times, _ = find_times("It shut in March\r\n\r\n12 people left.", "2021-10-12")
    assert [time.text for time in times] == ["March"]


@pytest.mark.parametrize(
    ("text", "mod"),
    [
        ("about an hour", "APPROX"),
        ("under a week", "LESS_THAN"),
        ("at least two days", "EQUAL_OR_MORE"),
        ("up to 30 days", "EQUAL_OR_LESS"),
        ("mid-1996", "MID"),
        ("the end of March 2020", "END"),
        ("the early 1990s", "START"),
        ("around 7:15 p.m.", "APPROX"),
    ],
)
def test_modifiers_are_part_of_the_extent(text, mod):
    assert [(time.text, time.mod) for time in find_times(text, "2021-10-12")[0]] == [(text, mod)]


def test_any_date_reads_back_from_any_format():
    rng = random.Random(0)
    formats = ["%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%a, %d %b %Y", "%d-%b-%Y", "%Y/%m/%d", "%d/%m/%Y"]
    for _ in range(500):
        day = date(1800, 1, 1) + timedelta(days=rng.randrange(100_000))
        times, notices = find_times(f"It came on {day:{rng.choice(formats)}}.", day_first=True)
        assert ([time.value for time in times], notices) == ([day.isoformat()], ())


def test_a_chain_of_minutes_agrees_with_datetime():
    rng = random.Random(1)
    at = datetime(2019, 12, 31, 20, 0)
    text, expected = f"It began at {at:%Y-%m-%d %H:%M}.", [at]
    for _ in range(300):
        minutes = rng.randrange(2, 600)
        at += timedelta(minutes=minutes)
        text += rng.choice([f" Then, {minutes} minutes later, it rang.", f" At {at:%H:%M}:00 it rang."])
        expected.append(at)
    assert [datetime.fromisoformat(time.value) for time in find_times(text)[0]] == expected


VALUE = re.compile(
    r"(PAST|PRESENT|FUTURE)_REF|P(?=.)([0-9X]+(Y|M|W|D|Q|DE|CE|ML))*(T([0-9.X]+[HMS])+)?|(BC)?[0-9X]{2,4}"
    r"(-([0-9X]{2}|[QH][1-4X]|SP|SU|FA|WI|W[0-9X]{2})(-([0-9X]{2}|[1-7]|WE))?)?"
    r"(T(MO|MI|AF|EV|NI|[0-9X]{2}:[0-9X]{2}(:[0-9]{2})?(Z|[+-][0-9]{2}:[0-9]{2})?))?"
)


def test_shuffled_words_give_ordered_spans_and_well_formed_values():
    rng = random.Random(2)
    texts = [case["text"].split() for case in CASES]
    odd = ["0", "00", "9999", "999999999", "0.0", "24:00", "0000-00-00", "ſept.", "İ", "½", "-", "\n", "٣"]
    for _ in range(1_500):
        words = []
        for _ in range(6):
            source = rng.choice(texts)
            start = rng.randrange(len(source))
            words += [*source[start : start + rng.randint(1, 4)], *rng.sample(odd, rng.random() < 0.2)]
        text = " ".join(words)
        times, _ = find_times(
            text, rng.choice([None, "2020-02-29", "2021-01-01T00:10Z", "0001-01-01", "9999-12-31"])
        )
        assert all(time.start < time.end and VALUE.fullmatch(time.value) for time in times), (text, times)
        assert all(first.end <= second.start for first, second in pairwise(times)), text


@pytest.mark.parametrize("piece", ["", " ", "\n", "1", "1,", "1.", "a", "the ", "twenty ", "-", "1:"])
def test_long_runs_hold_no_times(piece):
    assert find(piece * 3_000) == []
