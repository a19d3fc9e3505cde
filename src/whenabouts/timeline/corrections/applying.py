"""Applying corrections to a chronology. One that cannot be applied becomes a warning."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from whenabouts.results.chronology import Chronology, CitedRow, Passage
from whenabouts.results.doc import Notice
from whenabouts.text.sentences import split_sentences
from whenabouts.timeline.collection.combining import (
    claim_of,
    combine,
    disagreeing,
    follow_offsets,
    may_end,
    renumbered,
    rerouted,
)
from whenabouts.timeline.collection.splitting import split_off
from whenabouts.timeline.corrections.file import Add, Given, Merge, Move, Quote, Set, Split, read_corrections
from whenabouts.timeline.corrections.quotes import Place, find_quote
from whenabouts.timex.prefixes import extent

#: The kinds of warning: a correction that was not applied, and one whose words are no longer quite as quoted.
UNAPPLIED, LOOSE = "correction_unapplied", "correction_loose"

# A longer quotation in an `add` is evidence for the new row, and not the name of an event.
_NAMING_WORDS = 3
_OVERRIDDEN = (
    "{earlier} no longer gives its {field}: correction {later} quotes other words of the same row. "
    'If they tell two events, "split" them first.'
)


class _UnappliedError(Exception):
    """Why a correction does not apply."""


def correct(chronology: Chronology, corrections: Given) -> Chronology:
    """The chronology as corrected by a file, or by its parsed JSON. Raises InputError for a malformed one."""
    editor, notices = _Editor(chronology), []
    for number, correction in enumerate(read_corrections(corrections).corrections, 1):
        name = f"Correction {number} ({correction.action})"
        editor.start(name)
        try:
            getattr(editor, correction.action)(correction)
        except _UnappliedError as error:
            notices.append(Notice(kind=UNAPPLIED, message=f"{name} was not applied: {error}."))
        else:
            notices += [
                Notice(kind=LOOSE, message=f"{name} was applied, but the text beside {words} has changed.")
                for words in editor.loose
            ]
            notices += [
                Notice(kind=UNAPPLIED, message=_OVERRIDDEN.format(earlier=earlier, field=field, later=number))
                for earlier, field in editor.overridden
            ]
    rows = renumbered([editor.rows[name] for name in editor.order])
    return replace(chronology, rows=rows, warnings=(*chronology.warnings, *notices))


class _Editor:
    """Has a method for each action. Each finds all that it needs before it changes anything."""

    def __init__(self, chronology: Chronology) -> None:
        self._chronology = chronology
        self.rows = {row.id: row for row in chronology.rows}
        self.order = list(self.rows)
        self.loose: list[str] = []
        self._added: dict[str, str] = {}
        self._made = 0
        #: The earlier corrections, and their fields, that the present one undoes by way of another mention.
        self.overridden: list[tuple[str, str]] = []
        self._name = ""
        self._settings: dict[tuple[str, str], tuple[str, Passage | None]] = {}

    def start(self, name: str) -> None:
        self._name, self.loose, self.overridden = name, [], []

    def set(self, correction: Set) -> None:
        row, mention = self._find(correction.at)
        changes = _checked(row, correction.given)
        # A new document or model may have joined two rows that the user corrected apart.
        for field, value in changes.items():
            earlier, quoted = self._settings.get((row.id, field), ("", mention))
            if quoted != mention and quoted in row.mentions and value != getattr(row, field):
                self.overridden.append((earlier, field))
            self._settings[row.id, field] = self._name, mention
        self._change(row, changes)

    def split(self, correction: Split) -> None:
        row, mention = self._find(correction.at)
        changes = _checked(row, correction.given)
        if mention is None or len(row.mentions) == 1:  # The model now agrees with the user.
            return self._change(row, changes)
        kept, parted = split_off(row, mention)
        if mention == row.mentions[0] and "title" not in row.corrected:
            kept = replace(kept, title=self._chronology.quotation(kept.mentions[0]), actor=None)
        else:
            parted = replace(parted, title=self._chronology.quotation(mention), actor=None)
        parted = replace(parted, id=self._new_id())
        self.rows |= {kept.id: _marked(kept, "split"), parted.id: parted}
        self.order.insert(self.order.index(kept.id) + 1, parted.id)
        self._settle([parted.id, kept.id] if kept.date != row.date else [parted.id])
        return self._change(parted, changes)

    def add(self, correction: Add) -> None:
        mentions: tuple[Passage, ...] = ()
        row, near = None, len(self.order)
        if correction.at and correction.at.exact:
            places = self._places(correction.at)
            if len(places) > 1:
                raise _UnappliedError(_ambiguous(correction.at, len(places)))
            found = self._mentioning(places[0])
            if len(found) == 1 and len(correction.at.exact.split()) <= _NAMING_WORDS:
                row = found[0][0]  # The model now finds the event.
            mentions, near = (self._passage(places[0]),), self._near(places[0])
        row = row or CitedRow(id=self._new_id(), title="", events=(), mentions=mentions, importance=1.0)
        changes = _checked(row, {"key": True} | correction.given)
        if row.id not in self.rows:
            self.order.insert(near, row.id)
        self._added[correction.title] = row.id
        self._change(_marked(row, "added"), changes)

    def merge(self, correction: Merge) -> None:
        row, lead = self._find(correction.at)[0], self._find(correction.into)[0]
        if row is lead:
            return
        merged = _marked(combine([lead, row], lead=lead), "merged")
        self._settings = {key: own for key, own in self._settings.items() if key[0] != lead.id}
        self.rows[lead.id] = replace(merged, key=lead.key) if "key" in lead.corrected else merged
        del self.rows[row.id]
        self.order.remove(row.id)
        self.rows = {name: rerouted(each, {row.id: lead.id}) for name, each in self.rows.items()}
        self._added = {title: lead.id if name == row.id else name for title, name in self._added.items()}
        self._settle([lead.id], follow=merged.date != lead.date or merged.date != row.date)

    def move(self, correction: Move) -> None:
        side, quote = ("before", correction.before) if correction.before else ("after", correction.after)
        assert quote
        row, other = self._find(correction.at)[0], self._find(quote)[0]
        if row is other:
            raise _UnappliedError("both quotations name one row")
        first, second = (row, other) if side == "before" else (other, row)
        order = [name for name in self.order if name != row.id]
        order.insert(self._allowed(row, order, order.index(other.id) + (side == "after")), row.id)
        if order.index(first.id) > order.index(second.id):  # A third row is in the way, so the other gives.
            order.remove(other.id)
            order.insert(self._allowed(other, order, order.index(row.id) + (side == "before")), other.id)
        if order.index(first.id) > order.index(second.id):
            raise _UnappliedError(f'the dates do not let "{row.title}" come {side} "{other.title}"')
        self.order, self.rows[row.id] = order, _marked(row, "order")

    def _change(self, row: CitedRow, changes: dict[str, Any]) -> None:
        if "date" in changes:
            date = changes["date"]
            # The sources still disagree after the user has chosen.
            claims = [*row.conflicts, *([claim_of(row)] if row.conflicts and row.evidence else [])]
            row = replace(
                row,
                end=row.end if may_end(date, row.end) else None,
                basis="corrected",
                because=(),
                evidence=(),
                confidence=float(bool(date)),
                conflicts=disagreeing(claims, date) if date else (),
            )
        if "key" in changes:
            row = replace(row, importance=float(changes["key"]))
        self.rows[row.id] = _marked(replace(row, **changes), *(name for name in changes if name != "note"))
        if "date" in changes:
            self._settle([row.id])

    def _settle(self, changed: Sequence[str], *, follow: bool = True) -> None:
        """Date what counts from the changed rows, and move them all as little as their dates allow."""
        followers = follow_offsets(self.rows, changed, lambda row: follow and row.basis != "stated")
        places = {name: place for place, name in enumerate(self.order)}
        moving = {*changed, *followers}
        order = [name for name in self.order if name not in moving]
        for name in (*changed, *followers):
            row = self.rows[name]
            wanted = sum(places[other] < places[name] for other in order)
            if name in followers and row.offset:
                origin = order.index(row.offset.origin)
                wanted = min(wanted, origin) if row.offset.value[0] == "-" else max(wanted, origin + 1)
            order.insert(self._allowed(row, order, wanted), name)
        self.order = order

    def _allowed(self, row: CitedRow, order: Sequence[str], wanted: int) -> int:
        """The place nearest to `wanted` at which no date contradicts the row's."""
        if not row.date:
            return wanted
        own = extent(row.date)
        dated = [(place, extent(date)) for place, name in enumerate(order) if (date := self.rows[name].date)]
        first = max((place + 1 for place, other in dated if other.end <= own.start), default=0)
        last = min((place for place, other in dated if own.end <= other.start), default=len(order))
        return max(first, min(wanted, last))

    def _find(self, quote: Quote) -> tuple[CitedRow, Passage | None]:
        if quote.added:
            if quote.added not in self._added:
                raise _UnappliedError(f'no earlier correction adds a row "{quote.added}"')
            return self.rows[self._added[quote.added]], None
        places = self._places(quote)
        found = {row.id: (row, mention) for place in places[::-1] for row, mention in self._mentioning(place)}
        if not found:
            raise _UnappliedError(f'{_quoted(quote)} is no event of the chronology; use "add" to make it one')
        if len(found) > 1 and len(places) > 1:
            raise _UnappliedError(_ambiguous(quote, len(places)))
        chosen = list(found.values()) if len(found) == 1 else [each for each in found.values() if each[0].key]
        if len(chosen) != 1:
            raise _UnappliedError(f"{_quoted(quote)} holds {len(found)} events; quote fewer words")
        return chosen[0]

    def _places(self, quote: Quote) -> list[Place]:
        places = find_quote(quote, self._chronology.sources)
        if not places:
            raise _UnappliedError(f"{_quoted(quote)} was not found")
        self.loose += [_quoted(quote)] * (not places[0].is_whole)
        return places

    def _mentioning(self, place: Place) -> list[tuple[CitedRow, Passage]]:
        found = [
            (row, each)
            for row in self.rows.values()
            for each in row.mentions
            if each.source == place.source and each.start < place.end and place.start < each.end
        ]
        return [(row, each) for row, each in found if (each.start, each.end) == place[1:3]] or found

    def _near(self, place: Place) -> int:
        """The place after the row that the source tells last before these words."""
        earlier = (
            (each.start, at + 1)
            for at, name in enumerate(self.order)
            for each in self.rows[name].mentions[:1]
            if each.source == place.source and each.start < place.start
        )
        return max(earlier, default=(0, 0))[1]

    def _passage(self, place: Place) -> Passage:
        sentences = split_sentences(self._chronology.source(place.source).text)
        holding = [span for span in sentences if span[0] < place.end and place.start < span[1]]
        first, last = (holding[0][0], holding[-1][1]) if holding else (place.start, place.end)
        passage = Passage(source=place.source, start=place.start, end=place.end, sentence=(first, last))
        for row in self.rows.values():  # A mention in the same sentence knows its page and its message.
            for each in row.mentions:
                if each.source == place.source and each.sentence[0] == first:
                    return replace(passage, page=each.page, author=each.author, date=each.date)
        return passage

    def _new_id(self) -> str:
        self._made += 1
        return f"new{self._made}"


def _checked(row: CitedRow, changes: dict[str, Any]) -> dict[str, Any]:
    date, end = changes.get("date", row.date), changes.get("end")
    if end and extent(end).end <= (extent(date).start if date else -math.inf):
        raise _UnappliedError(f"the end {end} lies before the date {date}")
    return changes


def _marked(row: CitedRow, *changes: str) -> CitedRow:
    return replace(row, corrected=tuple(dict.fromkeys((*row.corrected, *changes))))


def _quoted(quote: Quote) -> str:
    words = " ".join(f"{quote.prefix}[{quote.exact}]{quote.suffix}".split())
    return f'"{words}"' + (f" in {quote.source}" if quote.source else "")


def _ambiguous(quote: Quote, count: int) -> str:
    return f'{_quoted(quote)} occurs {count} times; add a "source", "prefix" or "suffix"'
