"""Builds a model's output by hand, from a marked-up text."""

import re

import pytest

from whenabouts.results.doc import Choice, Doc, Event, Relation, Time
from whenabouts.timeline import arrange

_MARK = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}")


def _kind(value):
    if value.startswith("SET "):
        return "SET"
    return "DURATION" if re.match(r"P[T\dX]", value) else "TIME" if re.search(r"[\dX]T", value) else "DATE"


def _arranged(marked, *relations, date=None):
    """Events are [text|status], and times {text|value|ids of events|mod}, all but the text optional.

    A time is tied to the event before it, or else the first. A relation is "e1 before e2 0.9 [contains]".
    """
    text, spans, times, ties, done = "", [], [], [], 0
    for match in _MARK.finditer(marked):
        text += marked[done : match.start()]
        done = match.end()
        words, *rest = (match[1] or match[2]).split("|")
        start, text = len(text), text + words
        if match[1]:
            spans.append((start, len(text), rest[0] if rest else "finished"))
            continue
        value, owners, mod = [*rest, "", ""][:3]
        name = f"t{len(times) + 1}"
        where = {"id": name, "start": start, "end": len(text), "text": words}
        times.append(Time(**where, type=_kind(value), value=value.removeprefix("SET "), mod=mod or None))
        ties += [(owner, name) for owner in owners.split() or [f"e{max(len(spans), 1)}"]]
    text += marked[done:]
    events = [
        Event(
            id=f"e{number}", start=start, end=end, text=text[start:end], phrase=text[start:end],
            sentence=text.count(".", 0, start), probability=1.0, status=Choice(status, {status: 1.0}),
            times=tuple(name for owner, name in ties if owner == f"e{number}"),
        )
        for number, (start, end, status) in enumerate(spans, 1)
    ]  # fmt: skip
    links = [
        Relation(source=a, target=b, label=label, probability=float(p), containment=next(iter(rest), None))
        for a, label, b, p, *rest in map(str.split, relations)
    ]
    return arrange(
        Doc(text=text, date=date, events=tuple(events), times=tuple(times), relations=tuple(links))
    )


@pytest.fixture
def arranged():
    return _arranged
