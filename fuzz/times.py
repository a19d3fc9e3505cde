"""Fuzz time expressions: finding, resolving and removing them never fails, and gives well-formed results.

python fuzz/times.py -max_total_time=600 -max_len=200
"""

import json
import random
import re
from itertools import pairwise
from pathlib import Path

import atheris
from driver import fuzz

with atheris.instrument_imports(include=["whenabouts"]):
    from whenabouts import timex
    from whenabouts.results.doc import Choice, Doc, Event
    from whenabouts.scales import STATUSES
    from whenabouts.timeline import arrange
    from whenabouts.timex.phrases import remove_time_phrases

CASES = Path(__file__).parents[1] / "tests/timex/cases.jsonl"
SEEDS = [
    *(json.loads(line)["text"] for line in CASES.read_text(encoding="utf-8").splitlines()),
    "It took me an hour to get up, and she spent two years writing (in 1999) a three-day egg.",
    'It would take two days for the old man to go. "On Monday\'s ferry, within a week of it, or until then."',
]
DATES = (None, "2020-02-29", "2021-10-12T09:30", "2021-01-01T00:10+14:00", "0001-01-01", "9999-12-31")
VALUE = re.compile(
    r"(PAST|PRESENT|FUTURE)_REF|P(?=.)([0-9X]+(Y|M|W|WE|D|Q|DE|CE|ML))*(T([0-9.X]+[HMS])+)?|(BC)?[0-9X]{2,4}"
    r"(-([0-9X]{2}|[QH][1-4X]|SP|SU|FA|WI|W[0-9X]{2})(-([0-9X]{2}|[1-7X]|WE))?)?"
    r"(T(MO|MI|AF|EV|NI|[0-9X]{2}:[0-9X]{2}(:[0-9]{2})?(Z|[+-][0-9]{2}:[0-9]{2})?))?"
)


def check(text: str) -> None:
    draw = random.Random(text)
    _check_times(text, draw)
    _check_removal(text, draw)


def _check_times(text: str, draw: random.Random) -> None:
    mentions, date = timex.find(text), draw.choice(DATES)
    statuses = [draw.choice([None, *STATUSES]) for _ in mentions]
    day_first = draw.choice([None, True, False])
    times, _ = timex.resolve(text, mentions, timex.parse_reference(date), statuses, day_first)
    assert all(first.end <= second.start for first, second in pairwise(times)), times
    for time in times:
        assert time.text == text[time.start : time.end] == time.text.strip() != "", time
        assert VALUE.fullmatch(time.value), time
    if times:  # Whatever the value, a timeline can use it.
        where = {"start": 0, "end": 1, "text": text[0], "phrase": "", "sentence": 0}
        status, tied = Choice(draw.choice(STATUSES), {}), tuple(time.id for time in times)
        event = Event(id="e1", probability=1.0, status=status, times=tied, **where)
        arrange(Doc(text=text, date=date, events=(event,), times=times))


def _check_removal(text: str, draw: random.Random) -> None:
    words = [word.span() for word in re.finditer(r"(?<!\w)[a-z]{3,}(?![\w\u0300-\u036f])", text)]
    keep = draw.sample(words, min(len(words), draw.randint(0, 2)))
    rewritten = remove_time_phrases(text, keep=keep)
    for start, end in keep:
        moved = rewritten.move(start, end)
        assert moved and rewritten.text[slice(*moved)].lower() == text[start:end], (rewritten, keep)


if __name__ == "__main__":
    fuzz(check, SEEDS)
