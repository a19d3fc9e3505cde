"""Making one row of several that tell the same event, and carrying dates along offsets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from dataclasses import replace
from typing import TypeVar

from whenabouts.results.chronology import CitedConflict, CitedRow
from whenabouts.timex.prefixes import compatible, extent, shifted

_Item = TypeVar("_Item")

# What a date counts for, besides its confidence: a user's word is final, and a scene's date is a guess.
_WORTH = {"corrected": 1e6, "stated": 1.0, "computed": 0.7, "context": 0.4, None: 0.0}
# What the date of a plan counts for, against a report of what came of it.
_PLAN = 0.2
# Below this confidence, a date from the context is the model's guess, and no source's disagreement.
_SURE = 0.8
# The confidence of an offset whose row had no date.
_OFFSET = 0.6


def combine(rows: Sequence[CitedRow], *, lead: CitedRow | None = None) -> CitedRow:
    """One row, with the id and the title of `lead`: by default, of the row that tells the event best."""
    if len(rows) == 1:
        return rows[0]
    voices = [row for row in rows if not is_copy(row)] or list(rows)
    factuality = _factuality(voices)
    dating = _dating([row for row in voices if row.date] or [row for row in rows if row.date], factuality)
    lead = lead or max(
        voices, key=lambda row: (row.key, row.factuality == factuality, row is dating, row.importance)
    )
    ordered = [lead, *(row for row in voices if row is not lead)]
    ordered += [row for row in rows if is_copy(row) and all(row is not each for each in ordered)]
    dating = dating or lead
    agreeing = [dating, *(row for row in voices if row is not dating and row.date == dating.date)]
    ends = (row.end for row in (dating, *voices) if row.date and compatible(row.date, dating.date or ""))
    others = [conflict for row in voices for conflict in row.conflicts]
    others += [claim_of(row) for row in voices if row.date and _is_testimony(row, dating)]
    return replace(
        lead,
        events=_joined(row.events for row in ordered),
        mentions=_joined(row.mentions for row in ordered),
        date=dating.date,
        end=next((end for end in ends if may_end(dating.date, end)), None),
        basis=dating.basis,
        because=_joined(row.because for row in agreeing),
        evidence=_joined(row.evidence for row in agreeing),
        offset=dating.offset or next((row.offset for row in ordered if row.offset), None),
        confidence=max(row.confidence for row in agreeing),
        importance=max(row.importance for row in voices),
        key=any(row.key for row in voices),
        factuality=factuality,
        conflicts=disagreeing(others, dating.date),
        note="\n".join(_joined([row.note] for row in ordered if row.note)) or None,
        corrected=_joined(row.corrected for row in ordered),
    )


def is_copy(row: CitedRow) -> bool:
    return bool(row.mentions) and all(mention.is_copy for mention in row.mentions)


def may_end(date: str | None, end: str | None) -> bool:
    return bool(date and end and extent(end).end > extent(date).start)


def claim_of(row: CitedRow) -> CitedConflict:
    """A dated row's date, as it stands when another is chosen."""
    sources = {passage.source for passage in row.evidence}
    mentions = tuple(mention for mention in row.mentions if mention.source in sources)
    return CitedConflict(
        date=str(row.date),
        events=tuple(mention.id for mention in mentions if mention.id),
        because=row.because,
        mentions=mentions,
        evidence=row.evidence,
    )


def disagreeing(claims: Iterable[CitedConflict], date: str | None) -> tuple[CitedConflict, ...]:
    """The claims that cannot hold together with `date`, one for each date, the earliest first."""
    by_date = defaultdict(list)
    for claim in claims:
        if not (date and compatible(claim.date, date)):
            by_date[claim.date].append(claim)
    return tuple(
        CitedConflict(
            date=other,
            events=_joined(claim.events for claim in by_date[other]),
            because=_joined(claim.because for claim in by_date[other]),
            mentions=_joined(claim.mentions for claim in by_date[other]),
            evidence=_joined(claim.evidence for claim in by_date[other]),
        )
        for other in sorted(by_date, key=lambda other: (extent(other).start, other))
    )


def follow_offsets(
    rows: MutableMapping[str, CitedRow], changed: Iterable[str], may_move: Callable[[CitedRow], bool]
) -> list[str]:
    """Date anew what counts from the `changed` rows, and return the ids of all such rows."""
    followers = defaultdict(list)
    for row in rows.values():
        if row.offset:
            followers[row.offset.origin].append(row.id)
    queue = list(changed)
    seen, count = set(queue), len(queue)
    for origin in queue:
        for name in followers[origin]:
            row = rows[name]
            if name not in seen and row.basis != "corrected" and may_move(row):
                seen.add(name)
                queue.append(name)
                rows[name] = _counted(row, rows[origin])
    return queue[count:]


def _counted(row: CitedRow, origin: CitedRow) -> CitedRow:
    date = shifted(origin.date, row.offset.value) if origin.date and row.offset else None
    if date == row.date:
        return row
    if date is None:
        return replace(row, date=None, end=None, basis=None, because=(), evidence=(), confidence=0.0)
    # Of the old evidence, only the offset's own words still hold.
    evidence = tuple(each for each in (*row.evidence[:1], *origin.mentions[:1]) if each.id)
    return replace(
        row,
        date=date,
        end=row.end if may_end(date, row.end) else None,
        basis="computed",
        because=tuple(str(each.id) for each in evidence),
        evidence=evidence,
        confidence=min(row.confidence or _OFFSET, origin.confidence),
        conflicts=disagreeing(row.conflicts, date),
    )


def renumbered(rows: Sequence[CitedRow]) -> tuple[CitedRow, ...]:
    """Rows with ids in their order."""
    names = {row.id: f"r{place}" for place, row in enumerate(rows, 1)}
    return tuple(replace(rerouted(row, names), id=names[row.id]) for row in rows)


def rerouted(row: CitedRow, names: Mapping[str, str]) -> CitedRow:
    """A row whose offset counts from its origin's new id. An offset from the row itself is dropped."""
    if not row.offset:
        return row
    origin = names.get(row.offset.origin, row.offset.origin)
    is_own = origin == names.get(row.id, row.id)
    return replace(row, offset=None if is_own else replace(row.offset, origin=origin))


def _factuality(rows: Sequence[CitedRow]) -> str:
    if chosen := next((row for row in rows if "factuality" in row.corrected), None):
        return chosen.factuality
    votes: Counter[str] = Counter()
    for row in [row for row in rows if row.key] or rows:
        votes[row.factuality] += 1
    if votes["negated"] and votes["negated"] * 2 >= votes["happened"] + votes["claimed"] > 0:
        return "claimed"  # One source denies what another tells.
    # What was a plan or a claim in one source is a fact once another reports it, unless most still hedge.
    if votes["happened"] and votes["happened"] * 2 >= votes["claimed"]:
        return "happened"
    return votes.most_common(1)[0][0]


def _dating(rows: Sequence[CitedRow], factuality: str) -> CitedRow | None:
    """The row whose date has the most support; among dates that agree, the finest. A source votes once."""
    votes: dict[tuple[str, str], float] = {}

    def worth(row: CitedRow) -> float:
        is_outdated = row.factuality == "planned" and factuality != "planned"
        return _WORTH[row.basis] * max(row.confidence, 0.1) * (_PLAN if is_outdated else 1)

    for row in rows:
        voter = (row.mentions[0].source if row.mentions else row.id, str(row.date))
        votes[voter] = max(votes.get(voter, 0.0), worth(row))
    support = {
        date: sum(vote for (_, other), vote in votes.items() if date.startswith(other))
        for date in {date for _, date in votes}
    }
    fixed = [row for row in rows if row.basis == "corrected"]
    return max(fixed or rows, key=lambda row: (support[str(row.date)], worth(row)), default=None)


def _is_testimony(row: CitedRow, chosen: CitedRow) -> bool:
    return row.basis != "context" or row.confidence >= _SURE or row.confidence >= chosen.confidence


def _joined(groups: Iterable[Iterable[_Item]]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
