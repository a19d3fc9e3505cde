"""The quantity in an answer, in its natural unit or as features. An encoder is poor at arithmetic."""

import math
import re
from collections.abc import Sequence

import numpy as np

from whenabouts.mining.labels import guess, length_in_seconds, period_in_seconds
from whenabouts.scales import UNIT_SECONDS, UNITS, nearest_unit
from whenabouts.timex import vocabulary

# Each scale is a row of overlapping bells: over powers of ten for seconds and counts, and over the clock.
_SECONDS, _COUNTS, _HOURS = np.arange(-1, 10.5, 0.5), np.arange(0, 4.5, 0.5), np.arange(0, 24, 2)
# The tower embeds features as small vectors. These are most of what an answer says, so they are made large.
_GAIN = 5.0

#: Model folders store the names of their features. These are the ones that training gives a new tower.
FEATURES = (
    "is a length",
    "is a period",
    "log seconds",
    *(f"10^{power:g} seconds" for power in _SECONDS),
    *(f"10^{power:g} times" for power in _COUNTS),
    *(f"{hour} o'clock" for hour in _HOURS),
)

_PLURALS = {unit: "centuries" if unit == "century" else f"{unit}s" for unit in UNITS}
_RECURS = re.compile(
    r"\b(?:every|everyday|each|per|(?:once|twice|thrice|times) (?:an?|in)"
    r"|(?:dai|hour|night|week|month|year|annual)ly)\b"
)
_CLOCK = re.compile(r"\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.? ?m\b")
_NAMED_HOURS = {
    "midnight": 0,
    "dawn": 5.5,
    "morning": 8.5,
    "noon": 12,
    "afternoon": 15,
    "evening": 19,
    "night": 22,
}
_COUNT = re.compile(rf"(?:^|\b(?=\S+ times\b))({vocabulary.NUMBER_PATTERN})(?: times\b|$)", re.IGNORECASE)
_AMOUNT = re.compile(
    rf"(?<![\w.:/-])({vocabulary.CARDINAL_PATTERN}) "
    rf"({vocabulary.any_of([*_PLURALS, *_PLURALS.values()])})\b",
    re.IGNORECASE,
)


def in_natural_units(answer: str) -> str:
    """`answer` with each length in the largest unit that it fills: "90 minutes" is "1.5 hours"."""

    def natural(amount: re.Match[str]) -> str:
        seconds = vocabulary.seconds_in(vocabulary.parse_number(amount[1]) or 0, amount[2])
        filled = [
            unit for unit in _PLURALS if unit != "decade" and round(seconds / UNIT_SECONDS[unit], 2) >= 1
        ]
        if not filled or amount[2].lower() in (filled[-1], _PLURALS[filled[-1]]):
            return amount[0]
        count = float(f"{seconds / UNIT_SECONDS[filled[-1]]:.2g}")
        return f"{count:.10g} {filled[-1] if count == 1 else _PLURALS[filled[-1]]}"

    return _AMOUNT.sub(natural, answer)


def features_of(answer: str, names: Sequence[str]) -> np.ndarray:
    """The values of the features `names`."""
    known = _quantities(" ".join(answer.lower().split())) | _units(answer)
    return np.array([known.get(name, 0) for name in names], np.float32)


def _quantities(answer: str) -> dict[str, float]:
    words, found = tuple(re.findall(r"[a-z]+", answer)), {}
    period = period_in_seconds(answer, words) if _RECURS.search(answer) else None
    if seconds := period or length_in_seconds(answer):
        power = float(np.clip(math.log10(seconds), _SECONDS[0], _SECONDS[-1]))
        found = {"is a period" if period else "is a length": 0.5, "log seconds": (power - 5) / 4}
        found |= {f"10^{each:g} seconds": _bell((power - each) / 0.6) for each in _SECONDS}
    elif count := _count(answer):
        power = min(math.log10(count), _COUNTS[-1])
        found = {f"10^{each:g} times": _bell((power - each) / 0.5) for each in _COUNTS}
    if (hour := _hour(answer, words)) is not None:
        found |= {f"{each} o'clock": _bell(((hour - each + 12) % 24 - 12) / 2) for each in _HOURS}
    return {name: _GAIN * value for name, value in found.items()}


def _count(answer: str) -> float | None:
    match = _COUNT.search(answer)
    return vocabulary.parse_number(match[1]) if match else vocabulary.REPEAT_WORDS.get(answer)


def _hour(answer: str, words: Sequence[str]) -> float | None:
    if clock := _CLOCK.search(answer):
        return int(clock[1]) % 12 + 12 * (clock[3] == "p") + int(clock[2] or 0) / 60
    return next((_NAMED_HOURS[word] for word in words if word in _NAMED_HOURS), None)


def _bell(distance: float) -> float:
    return math.exp(-(distance**2))


def _units(answer: str) -> dict[str, float]:
    """The coarser features that towers from the first release have."""
    period = next((g.value for g in guess(f"It happens {answer}.") if g.dimension == "frequency"), None)
    seconds = length_in_seconds(answer)
    if unit := period or (seconds and nearest_unit(seconds)):
        return {
            "period" if period else "length": 1,
            unit: 1,
            "size": UNITS.index(unit) / (len(UNITS) - 1) * 2 - 1,
        }
    return {}
