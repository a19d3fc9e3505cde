"""Answers that are rows: those in a period, before or after an event, of an actor, first or last."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from whenabouts.questions.actors import rows_of_actor
from whenabouts.questions.asking import Asking
from whenabouts.questions.chronicle import Chronicle, Entry
from whenabouts.questions.lengths import ending_of
from whenabouts.questions.lexicon import find_terms, groups_of, kinds
from whenabouts.questions.periods import Period
from whenabouts.questions.replies import Reply, listed, named, quoted, refusal, written
from whenabouts.text.roots import stem
from whenabouts.text.spans import Span
from whenabouts.timex.prefixes import coarsened, compatible, extent, precision_of, prefix_of

#: For each row that may belong to an answer, the probability that it does.
Chances = Mapping[int, float]

_ACTOR = (
    r"\b(?:did|does|do|has|have|will|is|was|were)\s+(?P<a>[^…]+?)\s+"
    r"(?:do|done|doing|(?:going |supposed |due )?to do|take)\b"
    r"|\b(?:thing|what|everything)\s+(?P<b>[^…]+?)\s+did\b|\bhappened to\s+(?P<topic>[^…?]+?)"
    r"(?=\s+(?:in|on|at|during|before|after|since|between|from|by|until)\b|\W*$)"
)
_PLANNED = r"\b(?:planned|scheduled|due|will|upcoming|to do)\b"
_KIND = r"^\W*(?:what|which|list the) (\w+)"
_UNLISTED = ("negated", "hypothetical")
# The first and the last row are compared with this many rivals.
_RIVALS = 3
# A row is listed if its importance, times the probability that it fits, is above this.
_WORTH = 0.35
# A list is good if its F1 against a reader's own is this high. This share of a reader's events has no row.
_GOOD, _UNSEEN = 0.8, 0.15
# However long the text, rows that hardly fit are expected to hold no more missed events than this.
_REMOTE = 0.75
# A longer list's F1 is near its expectation.
_LONG = 30


def _in_period(asking: Asking) -> Chances | None:
    """None where the question's time cannot be placed."""
    chronicle, phrase = asking.chronicle, asking.phrase
    assert phrase is not None
    period = phrase.among([entry.row.date for entry in chronicle.entries if entry.row.date and entry.row.key])
    chances = {}
    for at, entry in enumerate(chronicle.entries):
        row = entry.dated
        inside = period.holds(row.date) if period else None
        if inside:
            chances[at] = (1 + row.confidence) / 2
        elif period and any(period.holds(prefix_of(time.value)) for m in entry.mentions for time in m.tied):
            # The text puts this time beside the event, and the row has another date.
            chances[at] = 0.4
        elif inside is None:
            chances[at] = 0.9 if not entry.row.date and phrase.is_stated_for(entry) else 0.04
    return chances if period or max(chances.values(), default=0) > 0.5 else None


def _select(asking: Asking, fits: Callable[[int], float], scope: str) -> tuple[Chances, str] | Reply:
    """The rows that fit, and have the actor and lie in the period that the question gives, if it does."""
    chances: Chances = {at: fits(at) for at in range(len(asking.chronicle))}
    if actor := asking.says(_ACTOR):
        who = actor[str(actor.lastgroup)]
        own = rows_of_actor(asking.chronicle, who, is_topic=actor.lastgroup == "topic")
        if max(own.values(), default=0) < 0.5:
            return refusal("events", f"The text does not seem to tell of anything that {quoted(who)} did.")
        chances = {at: chances[at] * chance for at, chance in own.items()}
        scope = f"{'about' if actor.lastgroup == 'topic' else 'by'} {who} {scope}"
    elif asking.parse.operation == "actor":
        return refusal("events", 'It is not clear whose acts this asks for. Ask "What did X do?".')
    if asking.phrase:
        if (inside := _in_period(asking)) is None:
            return refusal(
                "events", f"{quoted(asking.phrase.words)} cannot be placed among the text's dates."
            )
        chances = {at: chances[at] * chance for at, chance in inside.items() if at in chances}
        scope = f"{scope} {asking.phrase.words}"
    elif asking.parse.operation == "actor" and asking.says(r"\b(?:before|after|during|while|once|since)\b"):
        return refusal("events", 'The event to count from could not be read. Ask "What did X do after Y?".')
    elif asking.parse.operation == "window":
        return refusal("events", "This question has no date or time that could be read.")
    if (kind := asking.says(_KIND)) and (groups := kinds().get(stem(kind[1]))):
        titles = ((at, find_terms(asking.chronicle[at].title)) for at, chance in chances.items() if chance)
        chances = {
            at: chances[at] for at, terms in titles if any(groups_of(term) & groups for _, term in terms)
        }
        if max(chances.values(), default=0) < 0.5:
            return refusal(
                "events", f"The text does not seem to tell of {kind[1]} {' '.join(scope.split())}."
            )
        scope = f"of the {kind[1]}, {scope}"
    planned = {at: chance for at, chance in chances.items() if asking.chronicle[at].factuality == "planned"}
    if asking.says(_PLANNED) and max(planned.values(), default=0) > 0.5:
        chances = planned
    return chances, " ".join(scope.split()) or "in the text"


def _chosen(chronicle: Chronicle, chances: Chances) -> list[int]:
    """The important rows that fit; failing those, any that do."""
    fitting = sorted(at for at, chance in chances.items() if chance > 0.5)
    lesser = [at for at in fitting if chronicle[at].factuality not in _UNLISTED]
    best = max((chronicle[at].importance for at in lesser), default=0)
    rows = [at for at in fitting if chronicle[at].importance * chances[at] > _WORTH]
    return _distinct(chronicle, rows or [at for at in lesser if chronicle[at].importance >= best / 2])


def _distinct(chronicle: Chronicle, rows: Sequence[int]) -> list[int]:
    """Of two rows of one sentence, where one's title takes in the other's event, the more important."""
    kept: defaultdict[tuple[int, Span], list[int]] = defaultdict(list)
    for at in sorted(rows, key=lambda at: -chronicle[at].importance):
        own = chronicle.entries[at].mentions[0]
        others = kept[id(own.source), own.sentence]
        if not any(_overlap(chronicle.entries[at], chronicle.entries[other]) for other in others):
            others.append(at)
    return sorted(at for others in kept.values() for at in others)


def _overlap(one: Entry, other: Entry) -> bool:
    is_one_day = compatible(one.row.date or "", other.row.date or "")
    return is_one_day and any(a.mentions[0].text in b.row.title for a, b in ((one, other), (other, one)))


def _nothing(chronicle: Chronicle, chances: Chances, scope: str) -> Reply:
    if doubtful := [at for at, chance in sorted(chances.items()) if chance > 0.02 and chronicle[at].key]:
        names = listed([named(chronicle[at]) for at in doubtful])
        return refusal("events", f"The text puts nothing surely {scope}, but leaves it open for {names}.")
    if lesser := [at for at, chance in sorted(chances.items()) if chance > 0.3]:
        names = listed([named(chronicle[at]) for at in lesser])
        return refusal("events", f"The text puts nothing surely {scope}, but has {names}.")
    return Reply("events", f"The text tells of nothing {scope}.")


def _chance_of_being_good(listed: Sequence[float], missed: float) -> float:
    """`listed` are the probabilities that each row belongs. The number of others that do is Poisson."""
    if len(listed) > _LONG:
        return 2 * sum(listed) / (len(listed) + sum(listed) + missed)
    right = functools.reduce(np.convolve, ([1 - chance, chance] for chance in listed), np.ones(1))
    return sum(
        float(chance) * math.exp(-missed) * missed**more / math.factorial(more)
        for count, chance in enumerate(right)
        for more in range(len(listed))
        if 2 * count >= _GOOD * (len(listed) + count + more)
    )


def _list(asking: Asking, fits: Callable[[int], float], scope: str = "") -> Reply:
    chronicle, selected = asking.chronicle, _select(asking, fits, scope)
    if isinstance(selected, Reply):
        return selected
    chances, scope = selected
    if not (rows := _chosen(chronicle, chances)):
        return _nothing(chronicle, chances, scope)
    worth = {at: chance * chronicle[at].importance for at, chance in chances.items()}
    belonging = [math.sqrt(worth.pop(at)) for at in rows]
    remote = sum(worth.pop(at) for at in list(worth) if chances[at] < 0.1)
    chance = _chance_of_being_good(
        belonging, sum(worth.values()) + min(remote, _REMOTE) + _UNSEEN * len(rows)
    )
    text = f"{scope[0].upper()}{scope[1:]}: {listed([named(chronicle[at]) for at in rows])}."
    return Reply("events", text, None, tuple(rows), chance=chance)


def _edge(asking: Asking, fits: Callable[[int], float], scope: str, *, last: bool) -> Reply:
    """The earliest or the latest of the rows that fit."""
    chronicle, selected = asking.chronicle, _select(asking, fits, scope)
    if isinstance(selected, Reply):
        return selected
    chances, scope = selected
    real = {
        at: chance for at, chance in chances.items() if chronicle[at].factuality in ("happened", "claimed")
    }
    if not (rows := _chosen(chronicle, real)[:: -1 if last else 1]):
        return _nothing(chronicle, real, scope)
    at, *rivals = rows[: _RIVALS + 1]
    lead = min((asking.order.before(*((r, at) if last else (at, r))) for r in rivals), default=1.0)
    text = f"The {'last' if last else 'first'} event {scope} is {named(chronicle[at])}."
    return Reply("events", text, None, (at,), chance=lead * chances[at] * (1 + chronicle[at].importance) / 2)


def everything(asking: Asking) -> Reply:
    return _list(asking, lambda _: 1.0)


def first_or_last(asking: Asking) -> Reply:
    return _edge(asking, lambda _: 1.0, "", last=asking.parse.operation == "last")


def _side(asking: Asking, at: int, *, after: bool) -> Callable[[int], float]:
    return lambda other: 0.0 if other == at else asking.order.before(*((at, other) if after else (other, at)))


def before_or_after(asking: Asking, at: int) -> Reply:
    side = asking.parse.operation
    return _list(asking, _side(asking, at, after=side == "after"), f"{side} {named(asking.chronicle[at])}")


def nearest(asking: Asking, at: int) -> Reply:
    after = asking.parse.operation == "next"
    scope = f"{'after' if after else 'before'} {named(asking.chronicle[at])}"
    return _edge(asking, _side(asking, at, after=after), scope, last=not after)


def between(asking: Asking, a: int, b: int) -> Reply:
    a, b = sorted((a, b))
    later, earlier = _side(asking, a, after=True), _side(asking, b, after=False)
    scope = f"between {named(asking.chronicle[a])} and {named(asking.chronicle[b])}"
    return _list(asking, lambda other: min(later(other), earlier(other)), scope)


def during(asking: Asking, at: int) -> Reply:
    row = asking.chronicle[at]
    if row.date and (unit := asking.says(r"\b(?:year|month)\b")):
        whole = coarsened(row.date, unit[0].lower())
        if precision_of(whole) == unit[0].lower():
            return _within(asking, at, whole, whole, f"in {written(whole)}, besides {named(row)}")
    is_day = asking.says(r"\bday\b")
    if not (row.end or is_day) and (last := ending_of(asking, at)) is not None:
        return between(asking, at, last)
    if not row.date or not (row.end or len(row.date) >= len("YYYY-MM-DD")):
        return refusal("events", f"The text does not say from when to when {quoted(row.title)} lasted.")
    start, end = (row.date, row.end) if row.end and not is_day else (coarsened(row.date, "day"),) * 2
    scope = f"{'during' if row.end and not is_day else 'on the day of'} {named(row)}"
    return _within(asking, at, start, end, scope)


def _within(asking: Asking, at: int, start: str, end: str, scope: str) -> Reply:
    period, chances = Period(((extent(start).start, extent(end).end),)), {True: 0.9, None: 0.04, False: 0.0}
    return _list(
        asking, lambda other: (other != at) * chances[period.holds(asking.chronicle[other].date)], scope
    )
