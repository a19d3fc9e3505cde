"""The text beside its timeline, as HTML that needs nothing else."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import jinja2

from whenabouts.results.doc import Doc
from whenabouts.scales import STATUSES
from whenabouts.timex.values import interval, iso
from whenabouts.view.answers import quote_answers
from whenabouts.view.dates import write_day
from whenabouts.view.details import details
from whenabouts.view.sections import lay_out
from whenabouts.view.wording import rows

_BLANK_LINES = re.compile(r"\r?\n(?:[ \t]*\r?\n)+")
_LINE_END = re.compile(r"[\r\n]")


@dataclass(frozen=True, slots=True)
class _Piece:
    """A stretch of text, and the places in their lists of the events and times that cover it."""

    text: str
    events: list[int]
    times: list[int]
    is_gap: bool


def render_html(doc: Doc) -> str:
    """An element for a notebook or another page. It has no ids, and its styles reach nothing outside."""
    return _render("view.html", doc, None)


def render_page(doc: Doc, *, title: str | None = None) -> str:
    """A whole page, which makes no request."""
    return _render("page.html", doc, title)


def _render(template: str, doc: Doc, title: str | None) -> str:
    found = rows(doc)
    counts = Counter(event.status.label for event in doc.events)
    written = interval(doc.date) if doc.date else None
    return (
        _templates()
        .get_template(template)
        .render(
            doc=doc,
            title=title or "Timeline",
            written=written and write_day(iso(written.start, clock=written.clock, offset=written.offset)),
            statuses={status: counts[status] for status in STATUSES if counts[status]},
            places={event.id: at for at, event in enumerate(doc.events)},
            answers=quote_answers(doc),
            starts={row.event.id: row.when for row in found},
            pieces=_pieces(doc),
            sections=lay_out(doc, found),
            details=details(doc, found),
        )
    )


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("whenabouts.view", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["percent"] = lambda share: f"{100 * min(max(share, 0), 1):.2f}%"
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    # Styles and scripts go in as they are, and are never read as templates.
    loader = environment.loader
    assert loader is not None
    environment.globals["source"] = cache(lambda name: loader.get_source(environment, name)[0])
    return environment


def _pieces(doc: Doc) -> Iterator[_Piece]:
    """The text, cut wherever a mark starts or ends, so that marks may overlap in any way."""
    spans = {
        "events": [(event.start, event.end) for event in doc.events],
        "times": [(time.start, time.end) for time in doc.times],
        "gaps": [gap.span() for gap in _BLANK_LINES.finditer(doc.text)],
        "sentences": doc.sentences,
    }
    switches = defaultdict(list)
    for kind, listed in spans.items():
        for at, span in enumerate(listed):
            for offset in span:
                switches[offset].append((kind, at))
    covering: dict[str, set[int]] = {kind: set() for kind in spans}
    for start, end in itertools.pairwise(sorted({0, len(doc.text), *switches})):
        for kind, at in switches[start]:
            covering[kind] ^= {at}
        text = doc.text[start:end]
        # A line that ends inside a sentence was wrapped for some other width.
        text = _LINE_END.sub(" ", text) if covering["sentences"] else text
        # The shortest event comes first, so that a click can reach one that lies inside another.
        events = sorted(covering["events"], key=lambda at: (len(doc.events[at].text), at))
        yield _Piece(text, events, sorted(covering["times"]), bool(covering["gaps"]))
