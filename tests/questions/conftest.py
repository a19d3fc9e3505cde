import re
from dataclasses import replace

import pytest

from whenabouts import timex
from whenabouts.questions.answering import Result
from whenabouts.questions.matcher import open_matcher
from whenabouts.results.doc import Choice, Doc, Event
from whenabouts.results.rows import Row


def _doc(lines, date=None):
    """A line is (sentence, date, more fields). "[{Ann} *left*] in May." marks title, actor and event."""
    text, sentences, events, rows = "", [], [], []
    for number, (marked, day, *more) in enumerate(lines, 1):
        sentence, word = re.sub(r"[][{}*]", "", marked), re.search(r"\*(.+)\*", marked)[1]
        title = re.sub(r"[{}*]", "", re.search(r"\[(.+)]", marked)[1])
        start, actor = len(text) + sentence.index(word), re.search(r"{(.+)}", marked)
        events.append(
            Event(
                id=f"e{number}",
                start=start,
                end=start + len(word),
                text=word,
                phrase=title,
                sentence=number - 1,
                probability=1,
                status=Choice("finished", {}),
            )
        )
        fields = {"basis": day and "stated", "confidence": 0.95 * bool(day), "importance": 0.9, "key": True}
        fields |= {"actor": actor and actor[1], "because": (f"t{number}",), **(more[0] if more else {})}
        rows.append(Row(id=f"r{number}", title=title, events=(f"e{number}",), date=day, **fields))
        sentences.append((len(text), len(text) + len(sentence)))
        text += sentence + " "
    times = timex.find_times(text, date)[0]
    events = [
        replace(event, times=tuple(time.id for time in times if start <= time.start < end))
        for event, (start, end) in zip(events, sentences, strict=True)
    ]
    parts = {"sentences": tuple(sentences), "events": tuple(events), "chronology": tuple(rows)}
    return Doc(text=text, date=date, times=times, **parts)


@pytest.fixture(scope="session")
def asker():
    """Makes a function that answers questions about written-out rows, with the shipped matcher."""

    def make(lines, date=None):
        matcher = open_matcher()
        result = Result(_doc(lines, date), matcher, typical=lambda doc, event: "hour")
        return lambda question: result.compute(question, matcher.parser(question))

    return make
