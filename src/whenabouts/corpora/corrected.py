"""A chronology that a user has checked, as labels for training the document model."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from whenabouts.corpora.chronologies import GoldOffset, GoldRow, Labelled
from whenabouts.files import write_text
from whenabouts.results.chronology import Chronology, CitedRow, Passage, Source
from whenabouts.text.spans import Span


def as_labels(chronology: Chronology) -> list[Labelled]:
    """A labelled document for each source that has a row. It holds only what that source itself tells."""
    told = defaultdict(list)
    for row in chronology.rows:
        if row.key or row.corrected or len(row.mentions) > 1:
            for source in dict.fromkeys(mention.source for mention in row.mentions):
                told[source].append(row)
    return [_labelled(source, told[source.id]) for source in chronology.sources if told[source.id]]


def write_labels(chronology: Chronology, path: Path) -> None:
    lines = (each.model_dump_json(by_alias=True, exclude_none=True) for each in as_labels(chronology))
    write_text(path, "".join(f"{line}\n" for line in lines))


def _labelled(source: Source, rows: Sequence[CitedRow]) -> Labelled:
    places = {row.id: at for at, row in enumerate(rows)}
    # The rows' order is partly a guess. Dates settle pairs of their own accord, and a user's moves the rest.
    moved = [at for at, row in enumerate(rows) if "order" in row.corrected]
    return Labelled(
        id=source.name,
        split="train",
        date=source.date,
        text=source.text,
        rows=tuple(_row(source, row, places) for row in rows),
        order=tuple(tuple(range(max(0, at - 1), min(len(rows), at + 2))) for at in moved),
    )


def _row(source: Source, row: CitedRow, places: dict[str, int]) -> GoldRow:
    mentions = [mention for mention in row.mentions if mention.source == source.id]
    is_alone = len(mentions) == len(row.mentions)
    date, basis = None, None
    if row.basis == "corrected" or any(each.source == source.id for each in row.evidence):
        date, basis = row.date, row.basis
    elif own := [each for each in row.conflicts if set(each.mentions) & set(mentions)]:
        date = own[0].date
    offset = row.offset if is_alone and row.offset and row.offset.origin in places else None
    title = _find(row.title, source, mentions[0])
    return GoldRow.model_validate(
        {
            "mentions": [(mention.start, mention.end) for mention in mentions],
            "title": [title] if title and title[0] <= mentions[0].start < title[1] else [],
            "actor": _find(row.actor, source, mentions[0]),
            "date": date,
            "end": row.end if date and date == row.date else None,
            "basis": date and basis,
            # Another source's date says nothing of whether this one supports a date.
            "date_known": bool(date) or not row.date,
            "offset": offset
            and GoldOffset.model_validate({"from": places[offset.origin], "value": offset.value}),
            "factuality": row.factuality,
            "key": row.key,
        }
    )


def _find(words: str | None, source: Source, mention: Passage) -> Span | None:
    """Where a title or an actor stands in the mention's sentence, if it is the sentence's own words."""
    pattern = re.compile(r"\s+".join(map(re.escape, (words or "").split())), re.IGNORECASE)
    found = pattern.search(source.text, *mention.sentence)
    return found.span() if found and found[0] else None
