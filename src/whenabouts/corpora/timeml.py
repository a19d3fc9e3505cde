"""TimeML files: events, time expressions and the links between them."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from whenabouts.corpora.annotated import Annotated, in_text_order
from whenabouts.errors import DataError
from whenabouts.results.doc import Time
from whenabouts.text.spans import Span

_DIRECTIONS = {"BEFORE": "before", "IBEFORE": "before", "AFTER": "after", "IAFTER": "after"}
# An event that begins or ends another lies within it, and shares that one end.
_CONTAINMENTS = {
    **dict.fromkeys(("INCLUDES", "BEGUN_BY", "ENDED_BY"), "contains"),
    **dict.fromkeys(("IS_INCLUDED", "BEGINS", "ENDS"), "during"),
}


@dataclass(frozen=True)
class TimeMl:
    """A document, and the span behind each of its eid, eiid and tid values."""

    annotated: Annotated
    spans: dict[str, Span]


def read_timeml(path: Path | str) -> Annotated:
    return parse_timeml(Path(path)).annotated


def parse_timeml(path: Path) -> TimeMl:
    try:
        root = ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise DataError(f"Cannot read {path} as TimeML: {error}.") from error
    if (body := root.find(".//TEXT")) is None:
        raise DataError(f"{path} has no TEXT element, so it is not TimeML.")
    marked = element_spans(body)
    text = "".join(body.itertext())

    events = {tag.attrib["eid"]: span for tag, span in marked if tag.tag == "EVENT"}
    for instance in root.iter("MAKEINSTANCE"):
        if instance.get("eventID") in events:
            events[instance.attrib["eiid"]] = events[instance.attrib["eventID"]]
    times = [_time(tag, span, text) for tag, span in marked if tag.tag == "TIMEX3" and span[0] < span[1]]
    spans = events | {time.id: (time.start, time.end) for time in times}

    links, time_links = [], set()
    for link in root.iter("TLINK"):
        first = link.get("eventInstanceID") or link.get("timeID")
        second = link.get("relatedToEventInstance") or link.get("relatedToTime")
        if first in events and second in events:
            links.append((spans[first], spans[second], link.get("relType", "")))
        elif first in events and second in spans:
            time_links.add((spans[first], spans[second]))
        elif second in events and first in spans:
            time_links.add((spans[second], spans[first]))

    created = root.find(".//DCT/TIMEX3")
    date = None if created is None else created.get("value")
    annotated = Annotated(
        document=path.stem,
        text=text,
        date=None if date == "XXXX-XX-XX" else date,
        events=tuple(sorted(set(events.values()))),
        conventions=("timeml",),
        directions=in_text_order((a, b, _DIRECTIONS[kind]) for a, b, kind in links if kind in _DIRECTIONS),
        containments=in_text_order(
            (a, b, _CONTAINMENTS.get(kind, "none"))
            for a, b, kind in links
            if kind in _CONTAINMENTS or kind in _DIRECTIONS
        ),
        times=tuple(sorted(times, key=lambda time: time.start)),
        time_links=frozenset(time_links),
    )
    return TimeMl(annotated, spans)


def element_spans(body: ElementTree.Element) -> list[tuple[ElementTree.Element, Span]]:
    """Every element, with its span in the text of `body`."""
    marked: list[tuple[ElementTree.Element, Span]] = []
    _walk(body, 0, marked)
    return marked


def _walk(element: ElementTree.Element, start: int, marked: list[tuple[ElementTree.Element, Span]]) -> int:
    """Record the span of every element, and return where this one ends."""
    end = start + len(element.text or "")
    for child in element:
        end = _walk(child, end, marked) + len(child.tail or "")
    marked.append((element, (start, end)))
    return end


def _time(tag: ElementTree.Element, span: Span, text: str) -> Time:
    start, end = span
    return Time(
        id=tag.attrib["tid"],
        start=start,
        end=end,
        text=text[start:end],
        type=tag.get("type", ""),
        value=tag.get("value", ""),
        mod=tag.get("mod"),
        freq=tag.get("freq"),
        quant=tag.get("quant"),
    )
