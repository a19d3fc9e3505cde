"""Taking mentions out of their row, so that each part keeps the date that its own words give."""

from collections.abc import Sequence
from dataclasses import replace

from whenabouts.results.chronology import CitedConflict, CitedRow, Passage


def split_off(row: CitedRow, mention: Passage) -> tuple[CitedRow, CitedRow]:
    """The row without the mention, and a row of that mention alone."""
    others = tuple(each for each in row.mentions if each != mention)
    dissenting = {each for conflict in row.conflicts for each in conflict.mentions}
    agreeing = [each for each in row.mentions if each not in dissenting]
    # A source's first passage gives the date; the others are what that one counts from.
    giving = {each.source: each for each in reversed(row.evidence)}.values()
    dated = {each for passage in giving for each in _dated_by(passage, agreeing)}
    if not dated:
        dated = set(others)
    parted = replace(_part(row, (mention,), mention in dated), note=None, corrected=("split",))
    return _part(row, others, not dated.isdisjoint(others)), parted


def part_of(row: CitedRow, mentions: tuple[Passage, ...], title: str) -> CitedRow:
    """What is left of a row for some of its mentions. Without the first, it has `title`, and is not key."""
    if len(mentions) == len(row.mentions):
        return row
    dissenting = {each for conflict in row.conflicts for each in conflict.mentions}
    sentences = {each.sentence for each in mentions if each not in dissenting}
    if row.mentions[0] in mentions:
        return _part(row, mentions, bool(sentences))
    part = _part(row, mentions, any(passage.sentence in sentences for passage in row.evidence[:1]))
    return replace(part, title=title, actor=None, offset=None, key=False, importance=row.importance / 2)


def _dated_by(passage: Passage, mentions: Sequence[Passage]) -> list[Passage]:
    """The mentions in the passage's sentence, or else the nearest one in its source."""
    own = [each for each in mentions if each.source == passage.source]
    nearest = sorted(own, key=lambda each: (each.start < passage.start, abs(each.start - passage.start)))
    return [each for each in own if each.sentence == passage.sentence] or nearest[:1]


def _part(row: CitedRow, mentions: tuple[Passage, ...], is_dated: bool) -> CitedRow:
    conflicts = [own for conflict in row.conflicts if (own := _within(conflict, mentions)).mentions]
    row = replace(row, mentions=mentions, events=_ids(mentions), conflicts=tuple(conflicts))
    if is_dated:
        evidence = _in_sources(row.evidence, mentions) or row.evidence
        return replace(row, evidence=evidence, because=_ids(evidence))
    row = replace(row, end=None, offset=None, conflicts=tuple(conflicts[1:]))
    if not conflicts:
        return replace(row, date=None, basis=None, because=(), evidence=(), confidence=0.0)
    own = conflicts[0]
    is_stated = any(passage.sentence == each.sentence for passage in own.evidence for each in own.mentions)
    basis = "stated" if is_stated else "context"
    return replace(row, date=own.date, basis=basis, because=own.because, evidence=own.evidence)


def _within(conflict: CitedConflict, mentions: Sequence[Passage]) -> CitedConflict:
    kept = tuple(each for each in conflict.mentions if each in mentions)
    evidence = _in_sources(conflict.evidence, kept)
    return replace(conflict, mentions=kept, events=_ids(kept), evidence=evidence, because=_ids(evidence))


def _in_sources(evidence: Sequence[Passage], mentions: Sequence[Passage]) -> tuple[Passage, ...]:
    sources = {mention.source for mention in mentions}
    return tuple(passage for passage in evidence if passage.source in sources)


def _ids(passages: Sequence[Passage]) -> tuple[str, ...]:
    return tuple(passage.id for passage in passages if passage.id)
