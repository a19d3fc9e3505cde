"""Answers that are a date, a yes or no, or the earlier of two events."""

import math
import re
from dataclasses import replace

from whenabouts.questions.asking import Asking
from whenabouts.questions.lengths import ending_of, range_beside
from whenabouts.questions.lexicon import find_terms, groups_of
from whenabouts.questions.linking import NEGATION
from whenabouts.questions.replies import Reply, listed, named, on, quoted, refusal, written
from whenabouts.results.rows import Row
from whenabouts.text.roots import root
from whenabouts.timex.prefixes import coarsened, compatible, extent, precision_of, shifted

_BASES = {
    "stated": "as the text states",
    "context": "going by the dates around it",
    "computed": "counting from another event",
    "corrected": "as corrected",
}
_UNSETTLED = {"claimed": "only alleged", "planned": "only planned", "hypothetical": "only a possibility"}
# An order that is less probable than this is not built on.
_SURE = 0.7
# An order whose probability is this near to a half is open.
_OPEN = 0.1
_FINENESS = ("year", "month", "day", "minute")
_CLAUSE_BREAK = re.compile(
    r"[,;:.()]|\b(?:but|and|that|because|until|when|after|before|who|which|so)\b", re.I
)
_ENDING = re.compile(r"\b(?:finish|stop|end|clos|ceas|complet|conclud)(?:e?s?|p?ed|p?ing)\b", re.I)
_IS_TO_COME = r"^\W*(?:will|is|are|does|do)\b"


def when(asking: Asking, at: int) -> Reply:
    entry = asking.chronicle.entries[at]
    row = entry.dated
    is_of_the_plan = re.search(r"\b(?:planned|scheduled|due|meant|supposed)\b", asking.parse.question, re.I)
    if _is_denied(asking, at) and not (is_of_the_plan or NEGATION.search(asking.parse.question)):
        return refusal("date", f"The text says that this did not happen: {quoted(row.title)}.")
    if row.end and _ENDING.search(asking.parse.arguments[0]) and not _ENDING.search(row.title):
        return when_end(asking, at)
    if not row.date:
        told = [time.text for mention in entry.mentions for time in mention.tied if time.type != "SET"]
        only = f", only {quoted(told[0])}" if told else ""
        return refusal("date", f"The text gives no full date for {quoted(row.title)}{only}.")
    asked = asking.says(r"\b(?:what|which|the) (?:(?P<day>day)|(?P<month>month)|(?P<minute>time))\b(?! …)")
    if asked and _FINENESS.index(precision_of(row.date)) < min(_FINENESS.index(str(asked.lastgroup)), 2):
        return refusal(
            "date", f"The text dates {quoted(row.title)} no more exactly than {written(row.date)}."
        )
    others = "".join(f"; another mention gives {written(conflict.date)}" for conflict in row.conflicts[:1])
    text = f"{named(row, dated=False)} was {on(row.date)}, {_BASES[row.basis or 'stated']}{others}."
    return Reply("date", _in_tense(text, row), row.date, (at,), chance=row.confidence)


def when_end(asking: Asking, at: int) -> Reply:
    entry = asking.chronicle.entries[at]
    row, title = entry.row, quoted(entry.row.title)
    if end := row.end or (range_beside(entry) or [None])[-1]:
        return Reply("date", f"{title} lasted until {written(end)}.", end, (at,), chance=0.8)
    if row.date and any("end" in groups_of(term) for term in asking.index.triggers[at]):
        return when(asking, at)
    length = next((mention.stated_duration for mention in entry.mentions if mention.stated_duration), None)
    if row.date and length and (end := shifted(row.date, length)):
        text = f"{title} lasted until {written(end)}, counting its stated length from {written(row.date)}."
        return Reply("date", text, end, (at,), chance=0.6 * row.confidence)
    if (last := ending_of(asking, at)) is not None and (end := asking.chronicle[last].date):
        text = f"{title} ended {on(end)}, with {quoted(asking.chronicle[last].title)}."
        return Reply("date", text, end, (at, last), chance=0.7 * asking.chronicle[last].confidence)
    return refusal("date", f"The text does not say when {title} ended.")


def _in_tense(text: str, row: Row) -> str:
    return text.replace("(planned) was ", "is planned ", 1) if row.factuality == "planned" else text


def _is_denied(asking: Asking, at: int) -> bool:
    """By the document model, or by a negation just before the event's word."""
    entry = asking.chronicle.entries[at]
    mention = entry.mentions[0]
    lead_in = mention.source[max(mention.sentence[0], mention.start - 60) : mention.start]
    near = " ".join(_CLAUSE_BREAK.split(lead_in)[-1].split()[-4:])
    if re.match(r"(?: \S+){0,4}? until\b", mention.source[mention.end : mention.sentence[1]]):
        # "It did not begin until May" tells when it began.
        return False
    return entry.row.factuality == "negated" or bool(
        NEGATION.search(re.sub("not only|No\\. |n.t forget", "", near))
    )


def did(asking: Asking, at: int) -> Reply:
    row = asking.chronicle[at]
    if NEGATION.search(re.sub(r"\w+-\w+", "", asking.parse.arguments[0])):
        return refusal("yesno", f"Ask this without the negation. The text has {named(row)}.")
    if _is_denied(asking, at):
        return Reply("yesno", f"No: the text has {quoted(row.title)}.", False, (at,))
    if row.factuality in _UNSETTLED and not (row.factuality == "planned" and asking.says(_IS_TO_COME)):
        reason = f"The text does not settle it: {quoted(row.title)} is {_UNSETTLED[row.factuality]}."
        return refusal("yesno", reason)
    if NEGATION.search(row.title):
        return Reply("yesno", f"No: the text has {quoted(row.title)}.", False, (at,), chance=0.8)
    return Reply("yesno", f"Yes: {named(row)}.", True, (at,), chance=_support(asking, at))


def _support(asking: Asking, at: int) -> float:
    """A row can be the best match and still say the opposite, so a yes needs each word or its synonym."""
    entry = asking.chronicle.entries[at]
    told = [term for mention in entry.mentions for _, term in find_terms(mention.source, mention.sentence)]
    roots, groups = {root(term.word) for term in told}, {group for term in told for group in groups_of(term)}
    asked = [term for _, term in find_terms(asking.parse.arguments[0])]
    missing = [term for term in asked if root(term.word) not in roots and not groups_of(term) & groups]
    source = entry.mentions[0].source
    # A name that the text has elsewhere may be a pronoun here.
    return math.prod(
        [0.75 if term.word.title() in source and not groups_of(term) else 0.5 for term in missing]
    )


def did_in(asking: Asking, at: int) -> Reply:
    row, phrase = asking.chronicle.entries[at].dated, asking.phrase
    if phrase is None or _is_denied(asking, at):
        return did(asking, at)
    period = phrase.around(row.date)
    inside = period.holds(row.date) if period else None
    if inside is None and not row.date and phrase.is_stated_for(asking.chronicle.entries[at]):
        return Reply("yesno", f"Yes: the text puts {named(row)} {phrase.words}.", True, (at,), chance=0.9)
    if inside is None or not row.date:
        known = f"is dated only {written(row.date)}" if row.date else "has no date"
        return refusal("yesno", f"The text does not settle it: {quoted(row.title)} {known}.")
    text = f"{'Yes' if inside else 'No'}: {named(row, dated=False)} was {on(row.date)}."
    return Reply("yesno", _in_tense(text, row), inside, (at,), chance=(1 + row.confidence) / 2)


def _ordered(asking: Asking, kind: str, a: int, b: int) -> Reply:
    """Which of two rows starts first: `value` is whether `a` does."""
    chronicle, chance = asking.chronicle, asking.order.before(a, b)
    for at in (a, b):
        is_denied = chronicle[at].factuality == "negated" and _is_denied(asking, at)
        if is_denied and not NEGATION.search(asking.parse.question):
            return refusal(kind, f"The text says that one did not happen: {quoted(chronicle[at].title)}.")
    first, second = (named(chronicle[at]) for at in ((a, b) if chance > 0.5 else (b, a)))
    if abs(chance - 0.5) < _OPEN:
        return refusal(kind, f"The text does not settle the order of {second} and {first}.")
    how = "" if asking.order.by_date(a, b) else ", going by how the text tells them"
    rows = (min(a, b), max(a, b))
    return Reply(
        kind, f"{first} came before {second}{how}.", chance > 0.5, rows, chance=max(chance, 1 - chance)
    )


def is_before(asking: Asking, a: int, b: int) -> Reply:
    order = _ordered(asking, "yesno", a, b)
    if order.refused:
        return order
    value = order.value == (asking.parse.operation == "is_before")
    return Reply("yesno", f"{'Yes' if value else 'No'}: {order.text}", value, order.rows, chance=order.chance)


def which_first(asking: Asking, *rows: int) -> Reply:
    """The first or the last of two rows or more."""
    winner, replies = (min if asking.parse.operation == "which_first" else max)(rows), []
    for other in (row for row in rows if row != winner):
        replies.append(order := _ordered(asking, "events", *sorted((winner, other))))
        if order.refused:
            return order
        if not order.value:
            winner = other
    chance = math.prod(order.chance for order in replies)
    if len(rows) == 2:
        return replace(order, value=None, rows=(winner,))
    place, title = asking.parse.operation.removeprefix("which_"), named(asking.chronicle[winner])
    others = listed([named(asking.chronicle[row]) for row in sorted(rows) if row != winner])
    text = f"{title} came {place}, {'before' if place == 'first' else 'after'} {others}."
    return Reply("events", text, None, (winner,), chance=chance)


def is_during(asking: Asking, a: int, b: int) -> Reply:
    rows = asking.chronicle[a], asking.chronicle[b]
    both, same = " and ".join(map(named, rows)), asking.says(r"\bsame (day|month|year)\b")
    value, evidence = None, {a, b}
    if same and rows[0].date and rows[1].date:
        unit = same[1].lower()
        one, other = coarsened(rows[0].date, unit), coarsened(rows[1].date, unit)
        is_exact = precision_of(one) == precision_of(other) == unit
        value = compatible(one, other) if is_exact or not compatible(one, other) else None
    elif not same:
        # "Did A happen during B?", but "Was A still so when B happened?".
        inner, outer = (b, a) if asking.says(r"\bwhen\b|\btime of\b") else (a, b)
        value, until, more = _lies_in(asking, inner, outer)
        both, evidence = (
            f"{named(asking.chronicle[inner])} and {named(asking.chronicle[outer])}{until}",
            {a, b, more},
        )
    if value is None:
        return refusal("yesno", f"The text does not settle it for {both}.")
    chance = math.prod(row.confidence if row.date else 0.8 for row in rows)
    return Reply(
        "yesno",
        f"{'Yes' if value else 'No'}, going by {both}.",
        value,
        tuple(sorted(evidence)),
        chance=chance,
    )


def _lies_in(asking: Asking, inner: int, outer: int) -> tuple[bool | None, str, int]:
    """Whether one row starts while another lasts; how that one ends, in words; and the row that says so."""
    chronicle, begun = asking.chronicle, asking.order.before(outer, inner)
    date, end = chronicle[inner].date, chronicle[outer].end
    if begun < 1 - _SURE:
        return False, "", outer
    if end and date and not compatible(date, end):
        inside = extent(date).start < extent(end).start
        return inside if begun > _SURE or not inside else None, f", which lasted until {written(end)}", outer
    last = None if end else ending_of(asking, outer)
    if last is not None and last != inner and begun > _SURE:
        ended = asking.order.before(last, inner)
        return (
            ended < 0.5 if max(ended, 1 - ended) > _SURE else None,
            f", which ended with {named(chronicle[last])}",
            last,
        )
    return None, "", outer
