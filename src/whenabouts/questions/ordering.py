"""How surely one row starts before another. A chronology orders all rows; the text settles only some."""

import math
from collections import defaultdict, deque
from functools import cached_property

import numpy as np

from whenabouts.encoder.heads import sigmoid
from whenabouts.questions.chronicle import Chronicle
from whenabouts.timex.prefixes import compatible, signed_seconds

# A longer chain of offsets is seldom right in every link.
_LINKS = 4


class Order:
    """`weights` are a logistic regression's, over `features`."""

    def __init__(self, chronicle: Chronicle, weights: np.ndarray) -> None:
        self._chronicle, self._weights = chronicle, weights

    def before(self, a: int, b: int) -> float:
        """The probability that `a` starts before `b`."""
        if a > b:
            return 1 - self.before(b, a)
        return 0.5 if self.tied(a, b) else float(sigmoid(self.features(a, b) @ self._weights))

    def by_date(self, a: int, b: int) -> bool:
        first, second = self._chronicle[a].date, self._chronicle[b].date
        return bool(first and second and not compatible(first, second))

    def tied(self, a: int, b: int) -> bool:
        """Whether each has a date of its own, as coarse as a month, and one date holds the other."""
        rows = self._chronicle[a], self._chronicle[b]
        if self.by_date(a, b) or self.offset(a, b) or any(row.basis != "stated" for row in rows):
            return False
        is_coarse = min(len(row.date or "") for row in rows) <= len("YYYY-MM")
        return is_coarse and not set(rows[0].because) & set(rows[1].because)

    def features(self, a: int, b: int) -> np.ndarray:
        """Evidence for the chronology's own order, in which `a` comes first."""
        chronicle = self._chronicle
        first, second = chronicle.entries[a], chronicle.entries[b]
        one, other = first.mentions[0], second.mentions[0]
        dated, is_one_text = self.by_date(a, b), one.source is other.source
        told = math.copysign(is_one_text, other.start - one.start)
        return np.array(
            [
                1,
                dated,
                dated * min(first.row.confidence, second.row.confidence),
                dated * told,
                (not dated) * told,
                (not dated) * told * (one.sentence == other.sentence),
                (not dated) * math.log(b - a),
                (not dated) * bool(first.row.date and second.row.date),
                (not dated) * (bool(first.row.date) != bool(second.row.date)),
                chronicle.relations.get((a, b), 0) - chronicle.relations.get((b, a), 0),
                np.sign(self.offset(a, b) or 0),
                (second.row.factuality == "planned") - (first.row.factuality == "planned"),
            ]
        )

    def offset(self, a: int, b: int) -> float | None:
        """The seconds from `a` to `b` by the offsets that the text states, if they join the two."""
        queue, seen = deque([(a, 0.0, 0)]), {a}
        while queue:
            row, seconds, links = queue.popleft()
            if row == b:
                return seconds
            for other, more in self._offsets.get(row, ()) if links < _LINKS else ():
                if other not in seen:
                    seen.add(other)
                    queue.append((other, seconds + more, links + 1))
        return None

    @cached_property
    def _offsets(self) -> dict[int, list[tuple[int, float]]]:
        places = {entry.row.id: index for index, entry in enumerate(self._chronicle.entries)}
        links = defaultdict(list)
        for index, entry in enumerate(self._chronicle.entries):
            offset = entry.row.offset
            if offset and offset.origin in places and (seconds := signed_seconds(offset.value)) is not None:
                links[places[offset.origin]].append((index, seconds))
                links[index].append((places[offset.origin], -seconds))
        return links
