"""What an operation on a chronology gives, and the wording that operations share."""

from collections.abc import Sequence
from dataclasses import dataclass

from whenabouts.results.rows import Row
from whenabouts.scales import MONTHS
from whenabouts.timex.prefixes import extent, precision_of
from whenabouts.timex.values import calendar_day
from whenabouts.view.dates import year_name

_MARKS = {
    "claimed": "alleged",
    "planned": "planned",
    "hypothetical": "hypothetical",
    "negated": "did not happen",
}
# The sentence of a longer list counts the rest; the answer's rows hold them all.
_NAMED = 6


@dataclass(frozen=True)
class Reply:
    """An answer in terms of a `Chronicle`'s rows. In a refusal, `text` says why."""

    kind: str
    text: str
    value: str | bool | None = None
    #: The evidence, in time order, and the rows that the question names.
    rows: tuple[int, ...] = ()
    about: tuple[int, ...] = ()
    #: A score from 0 to 1 that rises with the chance of being right.
    chance: float = 1.0
    refused: bool = False


def refusal(kind: str, reason: str) -> Reply:
    return Reply(kind, reason, refused=True)


def quoted(words: str) -> str:
    return f"“{' '.join(words.split())}”"


def written(prefix: str) -> str:
    """An ISO prefix for people: "March 2021", "24 March 2021 at 09:30"."""
    year, month, day = calendar_day(extent(prefix).start)
    parts = [year_name(year), MONTHS[month - 1].title(), str(day)]
    depth = {"year": 1, "month": 2}.get(precision_of(prefix), 3)
    return " ".join(reversed(parts[:depth])) + (f" at {prefix[-5:]}" if "T" in prefix else "")


def on(prefix: str) -> str:
    return f"{'in' if precision_of(prefix) in ('year', 'month') else 'on'} {written(prefix)}"


def named(row: Row, *, dated: bool = True) -> str:
    """A row's title, with its date and what keeps it from being a plain fact."""
    notes = [written(row.date) if row.date and dated else "", _MARKS.get(row.factuality, "")]
    return quoted(row.title) + (f" ({', '.join(filter(None, notes))})" if any(notes) else "")


def listed(names: Sequence[str]) -> str:
    if len(names) > _NAMED:
        names = [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
