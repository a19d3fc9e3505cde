"""The result as TimeML: valid under TempEval-3's schema, or in tieval's dialect, which cannot be.

That dialect has more attributes (`offsets`, `sent_idx`, `eid`, `from`, `to`), and repeats the creation time.
"""

import bisect
import logging
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from whenabouts.errors import InputError
from whenabouts.results.doc import Doc, Event, Time, When
from whenabouts.timex.values import interval
from whenabouts.view.timeml_values import creation_value, schema_value
from whenabouts.view.wording import preposition

_log = logging.getLogger(__name__)

# XML 1.0 cannot hold these, even as character references.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CREATION = "t0"
# The schema requires these, which are not predicted, and has no UNKNOWN but for the part of speech.
_CLASS = "OCCURRENCE"
_GRAMMAR = {"tense": "NONE", "aspect": "NONE", "pos": "UNKNOWN"}

_BY_CONTAINMENT = {"contains": "INCLUDES", "during": "IS_INCLUDED"}
_BY_LABEL = {"before": "BEFORE", "after": "AFTER", "equal": "SIMULTANEOUS"}
_BY_STATUS = {"finished": "BEFORE", "ongoing": "INCLUDES", "future": "AFTER"}

_Attributes = Mapping[str, object]


def render_timeml(doc: Doc, *, name: str | None = None, tieval: bool = False) -> str:
    """A TimeML document, whose TEXT keeps the offsets of `doc.text`.

    Raises InputError where two spans overlap and neither holds the other, which XML cannot mark.
    """
    if count := len(_FORBIDDEN.findall(doc.text)):
        _log.warning("XML cannot hold %d of the text's characters: each is written as U+FFFD.", count)
    value = creation_value(doc.date)
    created = {
        "tid": _CREATION,
        "type": "TIME" if "T" in value else "DATE",
        "value": value if tieval else schema_value(value),
        "functionInDocument": "CREATION_TIME",
    }
    creation = f"<{_tag('TIMEX3', created)}>{value}</TIMEX3>"
    name = name or ("document" if doc.id is None else str(doc.id))
    instances = [
        {"eiid": _instance(event.id), "eventID": event.id, **_GRAMMAR}
        | ({"eid": event.id, **dict.fromkeys([*_GRAMMAR, "polarity"], "UNKNOWN")} if tieval else {})
        for event in doc.events
    ]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        "<TimeML>",
        f"<DOCID>{_escaped(name)}</DOCID>",
        *([f"<DCT>{creation}</DCT>"] if doc.date or not tieval else []),
        *([creation] if tieval else []),
        f"<TEXT>{''.join(_marked(doc, tieval))}</TEXT>",
        *(f"<{_tag('MAKEINSTANCE', instance)}/>" for instance in instances),
        *(f"<{_tag('TLINK', {'lid': f'l{n}', **link})}/>" for n, link in enumerate(_links(doc, tieval), 1)),
        "</TimeML>",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    # A parser would turn a bare carriage return into a line feed, or drop it and shift every offset.
    return escape(_FORBIDDEN.sub("\ufffd", text), {"\r": "&#13;"})


def _tag(name: str, attributes: _Attributes) -> str:
    given = {
        key: _FORBIDDEN.sub("\ufffd", str(value)) for key, value in attributes.items() if value is not None
    }
    return " ".join([name, *(f"{key}={quoteattr(value)}" for key, value in given.items())])


def _instance(event_id: str) -> str:
    return "ei" + event_id.removeprefix("e")


def _marked(doc: Doc, tieval: bool) -> Iterator[str]:
    starts = [start for start, _ in doc.sentences]
    parts: list[Event | Time] = [*doc.times, *doc.events]
    opened: list[Event | Time] = []
    done = 0
    for part in [*sorted(parts, key=lambda part: (part.start, -part.end)), None]:
        while opened and (part is None or opened[-1].end <= part.start):
            closed = opened.pop()
            yield _escaped(doc.text[done : closed.end]) + (
                "</EVENT>" if isinstance(closed, Event) else "</TIMEX3>"
            )
            done = closed.end
        if part is None:
            break
        if opened and opened[-1].end < part.end:
            raise InputError(
                f"TimeML cannot mark both {opened[-1].text!r} and {part.text!r} at offset {part.start}, "
                "which partly overlap. Give events that do not, or use JSON."
            )
        if opened and not tieval:
            _log.warning("%r lies within %r, which TimeML's schema forbids.", part.text, opened[-1].text)
        place = {
            "offsets": f"{part.start} {part.end}",
            "sent_idx": max(bisect.bisect_right(starts, part.start) - 1, 0),
        }
        if isinstance(part, Event):
            name, own = "EVENT", {"eid": part.id, "class": "UNKNOWN" if tieval else _CLASS}
        else:
            name, own = "TIMEX3", _timex(part, tieval)
        tag = _tag(name, {**own, **place} if tieval else own)
        yield f"{_escaped(doc.text[done : part.start])}<{tag}>"
        done = part.start
        opened.append(part)
    yield _escaped(doc.text[done:])


def _timex(time: Time, tieval: bool) -> dict[str, Any]:
    value, freq = time.value, time.freq
    if not tieval:  # The schema counts repeats in whole numbers, or as X.
        value, freq = schema_value(value), "XX" if freq and "." in freq else freq
    return {
        "tid": time.id,
        "type": time.type,
        "value": value,
        "mod": time.mod,
        "freq": freq,
        "quant": time.quant,
    }


def _links(doc: Doc, tieval: bool) -> Iterator[_Attributes]:
    def link(event_id: str, kind: str, role: str, target: str) -> _Attributes:
        source = _instance(event_id)
        ends = {"from": source, "to": target} if tieval else {}
        return {"relType": kind, "eventInstanceID": source, role: target, **ends}

    for relation in doc.relations:
        if kind := _BY_CONTAINMENT.get(relation.containment or "") or _BY_LABEL.get(relation.label):
            yield link(relation.source, kind, "relatedToEventInstance", _instance(relation.target))
    times = {time.id: time for time in doc.times}
    for event in doc.events:
        for name in event.times:
            yield link(event.id, _tie(doc.text, event, times[name]), "relatedToTime", name)
        if kind := _BY_STATUS.get(event.status.label):
            yield link(event.id, kind, "relatedToTime", _CREATION)


def _tie(text: str, event: Event, time: Time) -> str:
    """How an event stands to a time that is tied to it, as far as its `when` shows."""
    if time.type == "DURATION":
        return "DURING" if time.value == event.stated_duration else "VAGUE"
    span = None if time.type == "SET" else interval(time.value, time.mod)
    if span is None:
        return "VAGUE" if preposition(text, time.start) else "IS_INCLUDED"
    low, high = _start_window(event.when, span.offset)
    if span.start <= low and high <= span.end:
        return "IS_INCLUDED"
    return "BEFORE" if high <= span.start else "AFTER" if low >= span.end else "VAGUE"


def _start_window(when: When, zone: int | None) -> tuple[float, float]:
    """The moments that `when` allows, as a half-open range on the wall clock of `zone`, if there is one."""
    ends = [-math.inf, math.inf]
    for side, bound in enumerate((when.earliest, when.latest)):
        if bound and (span := interval(bound)):
            shift = 0 if span.offset is None or zone is None else zone - span.offset
            ends[side] = (span.start, span.end)[side] + shift
    return ends[0], ends[1]
