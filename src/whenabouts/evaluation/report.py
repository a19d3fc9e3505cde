"""A benchmark's figures, and their table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from whenabouts.evaluation.metrics import bootstrap


@dataclass(frozen=True)
class Score:
    measure: str
    value: float
    #: The 95% bootstrap interval.
    low: float
    high: float
    #: How many items were scored.
    items: int
    #: The score of a system that does not read the text, and what that system does.
    baseline: float | None = None
    baseline_name: str = ""
    published: str = ""
    #: Decimal places in the table.
    digits: int = 1


def score(
    measure: str,
    metric: Callable[[np.ndarray], float],
    units: Sequence[np.ndarray] | np.ndarray,
    baseline: tuple[str, Sequence[np.ndarray] | np.ndarray] | None = None,
    *,
    published: str = "",
    digits: int = 1,
) -> Score:
    """`metric` of the counts summed over `units`, which the bootstrap resamples. Items are the last count."""
    total = np.sum(units, axis=0)
    name, trivial = (baseline[0], metric(np.sum(baseline[1], axis=0))) if baseline else ("", None)
    return Score(
        measure, metric(total), *bootstrap(units, metric), int(total[-1]), trivial, name, published, digits
    )


def as_table(scores: Sequence[Score]) -> str:
    """A Markdown table with aligned columns."""
    rows = [["measure", "score", "95% interval", "items", "baseline", "published"]]
    for s in scores:
        value, low, high, baseline = (f"{x or 0:.{s.digits}f}" for x in (s.value, s.low, s.high, s.baseline))
        baseline = "" if s.baseline is None else f"{baseline} ({s.baseline_name})"
        rows.append([s.measure, value, f"{low} to {high}", f"{s.items:,}", baseline, s.published])
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = [f"| {' | '.join(row)} |" for row in zip(*padded, strict=True)]
    lines.insert(1, "|" + "|".join("-" * (len(column[0]) + 2) for column in padded) + "|")
    return "\n".join(lines)
