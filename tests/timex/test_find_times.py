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


@pytest.mark.parametrize(
    ("text", "clock", "warns"),
    [
        ("She woke at six on Monday.", "06:00", False),
        ("At six on Monday they sat down to dinner.", "18:00", False),
        ("He went to bed at 11:30 on Monday.", "23:30", False),
        ("They met at six on Monday.", "XX:XX", True),
        ("He got out of bed at six on Monday.", "XX:XX", True),
        ("They met at six on Monday, before dinner.", "XX:XX", True),
        ("They met at 3:30 on Monday.", "03:30", True),
        ("They met at 03:30 on Monday.", "03:30", False),
        ("They met at 9:30 on Monday.", "09:30", False),
    ],
)
def test_the_half_of_the_day_is_never_guessed_in_silence(text, clock, warns):
    times, notices = find_times(text, "2021-10-12")
    assert [time.value for time in times] == [f"2021-10-11T{clock}"]
    assert [notice.kind for notice in notices] == ["ambiguous_time"] * warns


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("She left on Monday. It had come on Friday. At 7:50 the train came.", "2021-10-11T07:50"),
        ("She left on Monday. On Friday he had called. At 7:50 the train came.", "2021-10-11T07:50"),
        ("She left on Monday. It had come on Friday. She had opened it at 7:50.", "2021-10-08T07:50"),
        ("She left on Monday. She had a cold on Friday. At 7:50 she coughed.", "2021-10-08T07:50"),
        ("She left on Monday. They talked all afternoon.", "2021-10-11TAF"),
        ("It was shut on Monday. It is shut during morning rush hour.", "2021-10-11"),
        ("It fell (2053 Monday night, UTC).", "2021-10-11T20:53Z"),
        ("On Monday they found 2019-nCoV.", "2021-10-11"),
        ("On Monday they found a 2019-era map.", "2019"),
    ],
)
def test_the_last_time_of_a_text(text, last):
    assert find_times(text, "2021-10-12")[0][-1].value == last


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("twice a week", ("P1W", "2X", None)),
        ("twenty-five times each year", ("P1Y", "25X", "EACH")),
        ("several times a day", ("P1D", "XX", None)),
        ("every Monday", ("XXXX-WXX-1", None, "EVERY")),
        ("two weeks", ("P2W", None, None)),
    ],
)
def test_a_recurring_time_keeps_its_count(text, fields):
    assert [(time.value, time.freq, time.quant) for time in find_times(text)[0]] == [fields]
