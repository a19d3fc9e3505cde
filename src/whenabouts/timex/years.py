"""Choosing the year of "3 March" by scoring the candidates.

Each earlier time, and the date of writing, votes for the occurrences near it: with its weight in the story,
times the likelihood of a step of that size and direction. The next dates that state a year then say which
candidates the text could go on from. The constants were set on WikiWars' development articles and TimeBank.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from whenabouts.timex.cues import FUTURE, PAST
from whenabouts.timex.meanings import Named
from whenabouts.timex.moments import Moment
from whenabouts.timex.placing import occurrences
from whenabouts.timex.story import Placed

#: The months over which the likelihood of a step falls by a factor of e.
_AHEAD, _BACK = 8.0, 5.0
#: A step back is rarer than one ahead, and a writer who changes the year usually says so.
_STEP_BACK, _SAME_YEAR = 0.45, 2.5
#: The factor for a day within three weeks of another.
_SAME_WEEKS = 1.5
#: The factor for the side that the tense points to, and for a weekday that fits.
_BY_TENSE, _BY_WEEKDAY = 6.0, 5.0
#: The factor for the wrong side of the date of writing.
_WRONG_SIDE = 0.005
#: The support that a candidate has when the next dates are far from it, and the most that they can add.
_UNSUPPORTED, _MOST_SUPPORT = 0.25, 1.2
#: Below this, no year is given.
_LEAST_SCORE = 0.02


@dataclass(frozen=True, slots=True)
class Vote:
    """A time that a date may be counted from."""

    source: Placed
    weight: float
    mod: str | None = None
    #: Whether it comes later in the text than the date.
    follows: bool = False


def choose_year(
    named: Named,
    votes: Iterable[Vote],
    *,
    leaning: int,
    lasts: int,
    next_dates: Sequence[Moment],
    from_writing: tuple[Placed, float] | None,
    writing: Moment,
    side: int,
) -> Placed | None:
    """The best occurrence of `named`, or None if nothing gives it a year.

    `leaning` is the direction in which its tense steps from the story. If it starts a range that `lasts` some
    months, the story may as well stand at the range's end. `from_writing` is the occurrence that
    the date of `writing` gives, with its weight, and `side` says on which side of that date it must lie.
    """
    ballots: dict[int, list[tuple[float, Placed]]] = defaultdict(list)
    for vote in votes:
        source = vote.source.moment
        if "year" not in source.known or source.grain in ("decade", "century"):
            continue
        for one in occurrences(named, source):
            score = vote.weight * (
                _step(one, source) if vote.follows else _step(source, one, leaning, vote.mod)
            )
            if lasts and not vote.follows:
                score = max(
                    score, vote.weight * _step(source, one.shifted("month", lasts), leaning, vote.mod)
                )
            if named.day and named.weekday == one.day.weekday():
                score *= _BY_WEEKDAY
            if "year" in writing.known and (one.months - writing.months) * side < -1:
                score *= 1 if (source.months - writing.months) * side < -1 and side == PAST else _WRONG_SIDE
            ballots[one.year].append((score, vote.source.to(one, guessed=True)))
    if from_writing:
        ballots[from_writing[0].moment.year].append(from_writing[::-1])
    best, best_score = None, 0.0 if from_writing else _LEAST_SCORE
    for ballot in ballots.values():
        placed = max(ballot, key=lambda pair: pair[0])[1]
        support = sum(_step(placed.moment, later) / 2**rank for rank, later in enumerate(next_dates))
        total = sum(score for score, _ in ballot) * (1 + min(support, _MOST_SUPPORT) / _UNSUPPORTED)
        if total > best_score:
            best, best_score = placed, total
    return best


def _middle(moment: Moment) -> float:
    return moment.months + {"season": 1.5, "quarter": 1.5, "half": 3}.get(moment.grain, 0)


def _step(start: Moment, end: Moment, leaning: int = 0, mod: str | None = None) -> float:
    """How likely a story is to go from one moment to another without naming the year."""
    years = end.year - start.year
    if start.grain == "year" and mod in ("START", "END"):
        months = _middle(end) - 12 * start.year - (1.5 if mod == "START" else 10)
    elif "year" in (start.grain, end.grain) or "month" not in start.known:
        return 2.0 if not years else 0.1 if abs(years) == 1 else 0.0
    else:
        months = _middle(end) - _middle(start)
    # "In May" after "on 20 May" is no step back.
    if abs(months) < 1.6 and not (start.is_day and end.is_day) and start.day.month == end.day.month:
        return _SAME_YEAR * (_BY_TENSE if leaning else 1)
    likelihood = math.exp(-months / _AHEAD) if months >= 0 else _STEP_BACK * math.exp(months / _BACK)
    if start.is_day and end.is_day and abs(months) < 0.7:
        likelihood *= _SAME_WEEKS
    if leaning == (FUTURE if months >= 0 else PAST):
        likelihood *= _BY_TENSE
    return likelihood * (1 if years else _SAME_YEAR)
