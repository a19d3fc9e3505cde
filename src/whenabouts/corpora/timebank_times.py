"""The TimeBank-Dense documents as chronologies, from three corpora that label them.

EventTime (Reimers et al. 2016) gives dates, TDDMan (Naik et al. 2019) the order of distant events, and
NarrativeTime (Rogers et al. 2022) coreference and factuality.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from whenabouts.corpora.annotated import Annotated
from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.corpora.clusters import clusters
from whenabouts.corpora.location import require
from whenabouts.corpora.precedence import Relation, order_of
from whenabouts.corpora.splits import without_test_text
from whenabouts.corpora.tempeval import rows_by_document
from whenabouts.corpora.timeml import parse_timeml
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps
from whenabouts.timex.prefixes import extent, prefix_at
from whenabouts.timex.values import DAY

_DEV = {
    *("APW19980227.0487", "CNN19980223.1130.0960", "NYT19980212.0019"),
    *("PRI19980216.2000.0170", "ed980111.1130.0089"),
}
_TEST = {
    *("APW19980227.0489", "APW19980227.0494", "APW19980308.0201", "APW19980418.0210", "NYT19980402.0453"),
    *("CNN19980126.1600.1104", "CNN19980213.2130.0155", "PRI19980115.2000.0186", "PRI19980306.2000.1675"),
}
_RELATIONS: dict[str, Relation] = {
    "b": "before",
    "a": "after",
    "i": "includes",
    "ii": "included",
    "s": "simultaneous",
}
_DAY = r"(\d{4}-\d\d-\d\d)"
_STARTS_ON = re.compile(rf"(?:beginPoint=)?{_DAY}(?:endPoint=.*)?")
_STARTS_WITHIN = re.compile(rf"(?:beginPoint=)?after{_DAY}(?:endPoint=)?before{_DAY}(?:endPoint=.*)?")
# NarrativeTime also links the words of one phrase, as in "the outbreak of war", which repeat nothing.
_PHRASE_WORDS = 8

_Record = Mapping[str, Any]


def read(data: Path, split: str) -> list[Labelled]:
    """Each document twice: for dates, order and coreference, and with the rows whose factuality is sure.

    There is no test split, since the narrative towers train on those documents through MATRES.
    """
    if split == "test":
        return []
    values = rows_by_document(require(data, "eventtime/event-times_normalized.tab"), columns=8)
    pairs = rows_by_document(require(data, f"tddiscourse/TDDMan/TDDMan{split.title()}.tsv"), columns=4)
    names = sorted(name for name in values.keys() - _TEST if (name in _DEV) == (split == "dev"))
    parsed = {name: parse_timeml(require(data, f"tempeval3/TimeBank/{name}.tml")) for name in names}
    records = [_records(data, name) for name in ("tbd_tml_metadata", "tbd_a1", "tbd_a2")]
    documents: list[Labelled] = []
    for each in without_test_text((timeml.annotated for timeml in parsed.values()), data):
        name, known = each.document, parsed[each.document].spans
        times = {row[3]: row[6] for row in values[name]}
        spans = {eid: known[eid] for eid in times if eid in known and not overlaps(known[eid], each.unsure)}
        try:
            documents += _documents(each, split, spans, times, pairs[name], [file[name] for file in records])
        except (ValueError, LookupError) as error:
            raise DataError(f"The labels of {name} in {data} are missing or malformed: {error!r}.") from error
    return documents


def _records(data: Path, name: str) -> dict[str, _Record]:
    path = require(data, f"narrativetime/{name}.jsonl")
    try:
        return {record["id"]: record for record in map(json.loads, filter(str.strip, read_lines(path)))}
    except (ValueError, KeyError) as error:
        raise DataError(f"{path} is not JSON Lines with an id in each: {error!r}.") from error


def _documents(
    document: Annotated,
    split: str,
    spans: Mapping[str, Span],
    times: Mapping[str, str],
    pairs: Sequence[Sequence[str]],
    records: Sequence[_Record],
) -> Iterator[Labelled]:
    metadata, *annotators = records
    eids = {event["start"]: event["eid"] for event in metadata["event_refs"].values()}
    groups = clusters(
        spans,
        (
            (eids.get(int(word), ""), eids.get(other, ""))
            for word, others in annotators[0]["event_coreference"].items()
            for other in others
            if abs(int(word) - other) > _PHRASE_WORDS
        ),
    )
    row_of = {eid: row for row, group in enumerate(groups) for eid in group}
    links = [
        (row_of.get(a, a), _RELATIONS[label], row_of.get(b, b))
        for a, b, label in pairs
        if {a, b} <= spans.keys()
    ]
    rows = []
    for group in groups:
        dates = {date for eid in group if (date := _start(times[eid]))}
        date = dates.pop() if len(dates) == 1 else None
        rows.append(GoldRow(mentions=tuple(spans[eid] for eid in group), date=date, date_known=bool(date)))
    written = (document.date or "")[:10]
    sure = [
        GoldRow(mentions=(spans[eid],), date_known=False, factuality=factuality)
        for word, eid in sorted(eids.items())
        if eid in spans and (factuality := _factuality(word, annotators, times[eid], written))
    ]
    common = {"genre": "news", "split": split, "date": document.date, "text": document.text}
    order = order_of(len(rows), (link for link in links if link[0] != link[2]))
    yield Labelled.model_validate(
        {
            **common,
            "id": document.document,
            "covers": ("date", "coreference", "order"),
            "rows": rows,
            "order": order,
        }
    )
    yield Labelled.model_validate(
        {**common, "id": f"{document.document}#factuality", "covers": ("factuality",), "rows": sure}
    )


def _start(value: str) -> str | None:
    """The day on which an event starts, or the month or year that its bounds enclose, to within a day."""
    if match := _STARTS_ON.fullmatch(value):
        return match[1]
    if match := _STARTS_WITHIN.fullmatch(value):
        start, end = extent(match[1]).start, extent(match[2]).end
        for prefix in (prefix_at((start + end) / 2, precision) for precision in ("month", "year")):
            if abs(extent(prefix).start - start) <= DAY and abs(extent(prefix).end - end) <= DAY:
                return prefix
    return None


def _factuality(
    word: int, annotators: Sequence[_Record], value: str, written: str
) -> Literal["happened", "planned", "negated"] | None:
    """What both annotators say. Their "maybe" can be claimed, planned or hypothetical, so it is left out."""
    said = [
        {
            entry["factuality"]
            for entry in each["event_order"].values()
            if entry["span"][0] <= word <= entry["span"][1]
        }
        for each in annotators
    ]
    if all(marks == {"-"} for marks in said):
        return "negated"
    # No mark means "happened or will", and the bounds of its start tell which.
    start = value.split("endPoint")[0]
    bounds = dict(re.findall(rf"(after|before|){_DAY}", start))
    if any(marks != {""} for marks in said) or not bounds:
        return None
    if bounds.get("after", "") >= written or bounds.get("", "") > written:
        return "planned"
    return "happened" if any(day <= written for side, day in bounds.items() if side != "after") else None
