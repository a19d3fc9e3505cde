"""Builds results with rows by hand, from a marked-up text."""

import re
from dataclasses import replace

import pytest

from whenabouts.results.doc import Choice, Doc, Event, Time
from whenabouts.results.rows import Row, RowOffset
from whenabouts.text.sentences import split_sentences
from whenabouts.timeline import arrange
from whenabouts.timeline.chronology.agreement import with_rows
from whenabouts.timex.prefixes import shifted

_MARK = re.compile(r"\[([^\]]+)\]|\{([^|]+)\|([^}]+)\}")


def _told(marked, *, date=None, id=None):
    """Events are [text] or [text|factuality], in time order, each a row whose title is its sentence.

    A time is {text|value}, and dates the event before it. A value such as P3D counts from the row before.
    """
    text, done, events, times, rows = "", 0, [], [], []
    for match in _MARK.finditer(marked):
        text, done = text + marked[done : match.start()], match.end()
        words, *rest = (match[1] or match[2]).split("|")
        place = {"start": len(text), "end": len(text) + len(words), "text": words}
        text += words
        if match[1]:
            name, status = f"e{len(events) + 1}", Choice("finished", {"finished": 1.0})
            events.append(Event(id=name, **place, phrase=words, sentence=0, probability=1.0, status=status))
            rows.append(Row(id=f"r{len(events)}", title="", events=(name,), key=True, importance=0.9))
            rows[-1] = replace(rows[-1], factuality=next(iter(rest), "happened"))
            continue
        times.append(Time(id=f"t{len(times) + 1}", **place, type="DATE", value=match[3]))
        own = {"date": match[3], "basis": "stated", "because": (times[-1].id,), "confidence": 0.9}
        if "P" in match[3]:
            origin = rows[-2]
            own |= {"date": origin.date and shifted(origin.date, match[3]), "basis": "computed"}
            own = (own if origin.date else {}) | {"offset": RowOffset(origin.id, match[3])}
        rows[-1] = replace(rows[-1], **own)
    text += marked[done:]
    sentences = split_sentences(text)
    for at, event in enumerate(events):
        events[at] = replace(event, sentence=sum(end <= event.start for _, end in sentences))
        rows[at] = replace(rows[at], title=text[slice(*sentences[events[at].sentence])].rstrip("."))
    doc = arrange(Doc(id=id, text=text, date=date, sentences=tuple(sentences), events=tuple(events)))
    return with_rows(replace(doc, times=tuple(times)), rows)


@pytest.fixture(scope="session")
def told():
    return _told
