"""How many tuples of each kind a run may keep, and how many it kept."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from whenabouts.errors import InputError, unknown
from whenabouts.scales import DIMENSIONS


@dataclass(frozen=True, slots=True)
class Caps:
    """Limits by (source, dimension), where None stands for any. The narrowest applies, source first."""

    limits: Mapping[tuple[str | None, str | None], int] = field(default_factory=dict)

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "Caps":
        """Read limits written as `500`, `duration=500`, `recipes:500` or `recipes:duration=500`."""
        limits: dict[tuple[str | None, str | None], int] = {}
        for text in texts:
            source, _, rest = text.rpartition(":")
            dimension, _, number = rest.rpartition("=")
            if not (number.isdecimal() and len(number) < 19):
                raise InputError(f"A cap is [SOURCE:][DIMENSION=]N with a whole number N, not {text!r}.")
            if dimension and dimension not in DIMENSIONS:
                raise InputError(unknown("dimension", dimension, DIMENSIONS))
            limits[source or None, dimension or None] = int(number)
        return cls(limits)

    def check_sources(self, sources: Collection[str]) -> None:
        """Refuse a cap on a source that is not being read, which would be ignored without a word."""
        for source, _ in self.limits:
            if source is not None and source not in sources:
                raise InputError(unknown("source in a cap", source, sources))

    def allows(self, count: int, source: str, dimension: str) -> bool:
        """Whether one more tuple fits where `count` are already."""
        for key in ((source, dimension), (source, None), (None, dimension), (None, None)):
            if key in self.limits:
                return count < self.limits[key]
        return True


@dataclass(slots=True)
class MiningReport:
    """The counts of one run."""

    #: By fate: "no cue", "too long", "duplicate", "at cap" and "parsed".
    sentences: Counter[str] = field(default_factory=Counter)
    #: Labels of parsed sentences that were dropped, by reason: "no event", "duplicate" and "verb cap".
    dropped: Counter[str] = field(default_factory=Counter)
    #: By (source, dimension, value).
    tuples: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def by_label(self) -> dict[str, dict[str, int]]:
        """The number of tuples for each dimension and label, in the order of the scales."""
        counts = {dimension: dict.fromkeys(labels, 0) for dimension, labels in DIMENSIONS.items()}
        for (_, dimension, value), count in self.tuples.items():
            counts[dimension][value] += count
        return counts

    def to_dict(self) -> dict[str, object]:
        """The report as JSON holds it."""
        sources: dict[str, Counter[str]] = {}
        for (source, dimension, _), count in self.tuples.items():
            sources.setdefault(source, Counter())[dimension] += count
        return {
            "tuples": self.tuples.total(),
            "sentences": dict(self.sentences),
            "dropped": dict(self.dropped),
            "labels": self.by_label(),
            "sources": {source: dict(counts) for source, counts in sources.items()},
        }
