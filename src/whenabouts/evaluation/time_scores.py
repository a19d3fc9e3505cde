"""TempEval-3's scores for time expressions (UzZaman et al. 2013).

A prediction matches a gold expression strictly if their extents are equal, and in the relaxed sense
if they overlap. Type and value F1 count relaxed matches that also have the gold type or value.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import NamedTuple

from whenabouts.results.doc import Time

MEASURES = ("strict", "relaxed", "type", "value")


class Timex(NamedTuple):
    """What is compared of a time expression."""

    start: int
    end: int
    type: str
    value: str


@dataclass(frozen=True, slots=True)
class TimeCounts:
    """How many expressions there were, and how many matched by each measure. Counts add up over documents."""

    gold: int = 0
    predicted: int = 0
    strict: int = 0
    relaxed: int = 0
    type: int = 0
    value: int = 0

    def __add__(self, other: "TimeCounts") -> "TimeCounts":
        return TimeCounts(
            *(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True))
        )


def pair_times(
    predicted: Iterable[Time | tuple[int, int, str, str]], gold: Iterable[Time | tuple[int, int, str, str]]
) -> list[tuple[Timex | None, Timex | None]]:
    """Pair overlapping expressions one to one, as (predicted, gold); one without a partner gets None.

    Equal extents are paired first, and the rest in text order. Values play no part in the pairing.
    """
    free = sorted(map(_timex, predicted))
    wanted = sorted(map(_timex, gold))
    partners: dict[int, Timex] = {}
    for exact in (True, False):
        for index, target in enumerate(wanted):
            fits = (one for one in free if (one[:2] == target[:2] if exact else _overlap(one, target)))
            if index not in partners and (found := next(fits, None)):
                partners[index] = found
                free.remove(found)
    paired = [(partners.get(index), target) for index, target in enumerate(wanted)]
    return [*paired, *((one, None) for one in free)]


def count_times(
    predicted: Iterable[Time | tuple[int, int, str, str]], gold: Iterable[Time | tuple[int, int, str, str]]
) -> TimeCounts:
    """The counts for one document, from `Time`s or (start, end, type, value) tuples."""
    pairs = pair_times(predicted, gold)
    matched = [(one, target) for one, target in pairs if one and target]
    return TimeCounts(
        gold=sum(target is not None for _, target in pairs),
        predicted=sum(one is not None for one, _ in pairs),
        strict=sum(one[:2] == target[:2] for one, target in matched),
        relaxed=len(matched),
        type=sum(one.type == target.type for one, target in matched),
        value=sum(one.value == target.value for one, target in matched),
    )


def time_scores(counts: Iterable[TimeCounts]) -> dict[str, float]:
    """Micro-averaged `strict_f1`, `relaxed_f1`, `type_f1` and `value_f1` in percent (0 if empty)."""
    total = sum(counts, TimeCounts())
    size = total.gold + total.predicted
    return {f"{name}_f1": 200 * getattr(total, name) / size if size else 0.0 for name in MEASURES}


def _timex(time: Time | tuple[int, int, str, str]) -> Timex:
    return Timex(time.start, time.end, time.type, time.value) if isinstance(time, Time) else Timex(*time)


def _overlap(one: Timex, other: Timex) -> bool:
    return one.start < other.end and other.start < one.end
