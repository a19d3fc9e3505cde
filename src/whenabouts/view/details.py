"""What the page shows of a selected event: its evidence and its distributions, as plain JSON values."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from whenabouts.results.chains import INVERSE
from whenabouts.results.doc import Choice, Doc, Event, Time
from whenabouts.scales import STATUSES, TYPICAL_FIELDS, TYPICAL_GROUPS
from whenabouts.view.dates import write_bounds
from whenabouts.view.wording import Row, bounds_are_stated, one_line

_HEADINGS = {"after": "After", "equal": "With", "before": "Before", "during": "During", "contains": "Spans"}
_OPPOSITE = {"contains": "during", "during": "contains"}
#: Each distribution's heading, and its labels in order.
CHARTS: Mapping[str, tuple[str, tuple[str, ...]]] = {
    "status": ("Status", STATUSES),
    "duration": ("Typical duration", TYPICAL_FIELDS["duration"]),
    "frequency": ("Typically once a", TYPICAL_FIELDS["frequency"]),
    "upper_bound": ("Typically within a", TYPICAL_FIELDS["upper_bound"]),
    **{name: (f"Typical {name.replace('_', ' ')}", labels) for name, labels in TYPICAL_GROUPS.items()},
}


def details(doc: Doc, rows: list[Row]) -> dict[str, Any]:
    """The data for the page's script. Events and times are named by their places in the text's lists."""
    places = {event.id: at for at, event in enumerate(doc.events)}
    time_places = {time.id: at for at, time in enumerate(doc.times)}
    times = {time.id: time for time in doc.times}
    related = _related(doc, places)
    events = []
    for row in sorted(rows, key=lambda row: places[row.event.id]):
        event = row.event
        lengths = [
            name
            for name in event.times
            if times[name].value in (event.stated_duration, event.stated_frequency)
        ]
        named = dict.fromkeys([*event.when.because, *(event.times if row.when.quoted else lengths)])
        events.append(
            {
                "phrase": row.phrase,
                "status": event.status.label,
                "rank": event.rank,
                "facts": _facts(row, times),
                "times": [time_places[name] for name in named if name in time_places],
                "unused": [time_places[name] for name in event.times if name not in named],
                "via": [places[name] for name in event.when.because if name in places],
                "byDate": "date" in event.when.because,
                "related": [
                    [heading, sorted(related[event.id, kind], key=lambda link: -(link[1] or 0))]
                    for kind, heading in _HEADINGS.items()
                    if (event.id, kind) in related
                ],
                "charts": _charts(event),
            }
        )
    return {
        "events": events,
        "times": [[one_line(time.text), time.value] for time in doc.times],
        "date": doc.date,
        "charts": CHARTS,
    }


def _facts(row: Row, times: Mapping[str, Time]) -> list[tuple[str, str, str]]:
    """(heading, words, how they are known) for the start, the duration and the frequency."""
    event, facts = row.event, []
    bounds = write_bounds(event.when.earliest, event.when.latest)
    if row.when.quoted:
        facts.append(("Starts", row.when.text, "stated"))
    if bounds:
        facts.append(("Starts", bounds, "stated" if bounds_are_stated(event, times) else "inferred"))
    for heading, label in (("Lasts", row.duration), ("Recurs", row.frequency)):
        if label.text:
            facts.append((heading, label.text, "stated" if label.stated else "typical"))
    return facts


def _related(doc: Doc, places: Mapping[str, int]) -> dict[tuple[str, str], list[tuple[int, float | None]]]:
    """For (event id, kind), the other events, each with the model's probability where it has one."""
    related = defaultdict(list)
    for relation in doc.relations:
        source, target = relation.source, relation.target
        probability = None if relation.overruled else round(relation.probability, 2)
        related[source, relation.label].append((places[target], probability))
        related[target, INVERSE[relation.label]].append((places[source], probability))
        if relation.containment:
            related[source, relation.containment].append((places[target], None))
            related[target, _OPPOSITE[relation.containment]].append((places[source], None))
    return dict(related)


def _charts(event: Event) -> list[tuple[str, str, list[float]]]:
    """(name, label, probabilities), with the group of the event's own typical time in third place."""
    tied = event.typical_time.label if event.typical_time else None
    first = ["status", "duration", *(name for name, labels in TYPICAL_GROUPS.items() if tied in labels)]
    charts = []
    for name in dict.fromkeys([*first, *CHARTS]):
        choice: Choice | None = getattr(event, name)
        if choice:
            shares = [round(choice.probabilities.get(label, 0.0), 2) for label in CHARTS[name][1]]
            charts.append((name, choice.label, shares))
    return charts
