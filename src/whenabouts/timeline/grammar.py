"""The few places where plain grammar settles a date, a status or an order better than the model does."""

import bisect
import re
from dataclasses import replace

from whenabouts.results.doc import Doc, Event, Relation, Time
from whenabouts.scales import UNIT_SECONDS
from whenabouts.timeline.wording import REACH, between, ending, lead_in
from whenabouts.timex.values import interval

#: What was in progress at least this long before the writing is taken to be over.
LONG_OVER = UNIT_SECONDS["month"]
#: Below this, the model itself holds a relation more likely wrong than right.
UNSURE = 0.5

_WHEN = re.compile(r",?\s+when\s", re.I)
_OPENS_WITH_WHEN = re.compile(r"(?:^| [.!?;\"“]) when(?: [\w']+)+$")
_OPENS_WITH_IN = re.compile(r"(?:^| [.!?;\"“]) (?:in|at|during)$")
_OCCASION = re.compile(r"['’]s(?:\s+\w+){1,3},")
_CLAUSE_END = re.compile(
    r"[,;:.!?()\"“”—]|\b(?:that|which|who|whose|after|before|because|but|since|until|had|would|then|later|to)\b"
)
_PRESENT_PERFECT = ending(r"(?:has|have|\w+'ve)(?: (?:\w+ly|always|now))?( been)?")
#: Verbs whose perfect with "since" says that they still hold. "Has won since 2019" says no such thing.
_LASTING = re.compile(
    r"been|run|led|held|kept|known|stood|taught|(?:liv|work|own|serv|rul|govern|manag|head|chair|remain"
    r"|operat|occupi|belong|exist|controll|employ)ed",
    re.I,
)
_COUNT = re.compile(r"\b(?:\d+|once|twice|times|two|three|four|five|six|seven|eight|nine|ten|several|many)\b")
_IN_PROGRESS_THEN = ending(r"(?:was|were|while|had been)(?: (?:\w+ly|still|already|being))?")


def revised(doc: Doc) -> Doc:
    """`doc` with the dates of when-clauses shared, and the labels that its wording rules out replaced."""
    times = {time.id: time for time in doc.times}
    shared = _shared_dates(doc)
    today = interval(doc.date[: len("YYYY-MM-DD")]) if doc.date else None
    events = []
    for node, event in enumerate(doc.events):
        names = (*event.times, shared[node]) if node in shared else event.times
        label = _status(doc.text, event, [times[name] for name in names], today.start if today else None)
        stands = (names, label) == (event.times, event.status.label)
        events.append(
            event if stands else replace(event, times=names, status=replace(event.status, label=label))
        )
    named = {event.id: event for event in events}
    relations = (
        _in_told_order(doc.text, each, named[each.source], named[each.target]) for each in doc.relations
    )
    return replace(doc, events=tuple(events), relations=tuple(relations))


def was_in_progress(text: str, event: Event) -> bool:
    """Whether the event is worded as in "the wall was cracking" or "while preparing"."""
    return event.text.lower().endswith("ing") and bool(_IN_PROGRESS_THEN.search(lead_in(text, event)))


def _in_told_order(text: str, relation: Relation, first: Event, second: Event) -> Relation:
    """An unsure "after" gives way to the order of "was born in Chicago and studied law"."""
    if relation.label != "after" or relation.probability >= UNSURE or first.sentence != second.sentence:
        return relation
    if not (second.text.endswith("ed") and lead_in(text, second, since=first.end).endswith(" and")):
        return relation
    return replace(
        relation, label="before", probability=round(1 - relation.probability, 6), overruled="after"
    )


def _shared_dates(doc: Doc) -> dict[int, str]:
    """The date for B in "A on Monday, when B", "When A on Monday, B" and "In Monday's A, B"."""
    dates = {time.id: time for time in doc.times if time.type in ("DATE", "TIME")}
    starts = [event.start for event in doc.events]
    shared = {}
    for time in dates.values():
        lead = lead_in(doc.text, time)
        if time.value.endswith("_REF"):
            continue
        if link := _WHEN.match(doc.text, time.end):
            start = link.end()
        elif doc.text.startswith(",", time.end) and _OPENS_WITH_WHEN.search(lead):
            start = time.end + 1
        elif (link := _OCCASION.match(doc.text, time.end)) and _OPENS_WITH_IN.search(lead):
            start = link.end()
        else:
            continue
        stop = _CLAUSE_END.search(doc.text, start, start + REACH)
        end = stop.start() if stop else start + REACH
        for node in range(bisect.bisect_left(starts, start), bisect.bisect_left(starts, end)):
            if dates.keys().isdisjoint(doc.events[node].times):
                shared[node] = time.id
    return shared


def _status(text: str, event: Event, tied: list[Time], today: float | None) -> str:
    label = event.status.label
    since = [time for time in tied if lead_in(text, time).endswith(" since")]
    if label == "finished" and since and (perfect := _PRESENT_PERFECT.search(lead_in(text, event))):
        lasts = event.text.endswith("ing") if perfect[1] else _LASTING.fullmatch(event.text)
        if lasts and not _COUNT.search(between(text, event, since[0]) or ""):
            return "ongoing"
    if label == "ongoing" and not since and today is not None and was_in_progress(text, event):
        spans = [interval(time.value, time.mod) for time in tied if time.type in ("DATE", "TIME")]
        # "Officials said yesterday that they were searching" may well still hold.
        if spans and all(span and span.end + LONG_OVER <= today for span in spans):
            return "finished"
    return label
