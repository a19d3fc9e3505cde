"""The words of time, and regular expression fragments for them.

Table keys are lower case with single spaces: look a matched string up through `key`. Fragments
(`*_PATTERN`) hold no capturing group and no word boundary, and are meant for `re.IGNORECASE`.
"""

import re
from collections.abc import Iterable, Mapping

from whenabouts.scales import MONTHS, UNIT_SECONDS, UNITS, WEEKDAYS

#: What separates the words of one number or name.
_JOIN = r"[\s\-‐‑]{1,4}"


def key(words: str) -> str:
    """`words` as the tables spell it: lower case, single spaces for hyphens, no full stops."""
    return " ".join(re.sub(r"[\-‐‑]", " ", words.lower().replace(".", "")).split())


def any_of(words: Iterable[str]) -> str:
    """A fragment that matches the longest of `words`, with a space or hyphen between their parts."""
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    return "(?:" + "|".join(_JOIN.join(map(re.escape, word.split())) for word in longest_first) + ")"


#: A unit word, singular or plural, as one of `scales.UNITS` and a multiple of it.
UNIT_WORDS: Mapping[str, tuple[str, int]] = {
    word: meaning
    for meaning, words in {
        **{(unit, 1): f"{unit} {unit}s" for unit in UNITS},
        ("second", 1): "second seconds sec secs",
        ("minute", 1): "minute minutes min mins",
        ("hour", 1): "hour hours hr hrs",
        ("day", 1): "day days night nights",
        ("week", 1): "week weeks wk wks",
        ("month", 1): "month months mo mos mth mths",
        ("week", 2): "fortnight fortnights",
        ("month", 3): "quarter quarters",
        ("year", 1): "year years yr yrs",
        ("century", 1): "century centuries",
        ("century", 10): "millennium millennia millenniums",
    }.items()
    for word in words.split()
}

_SMALL = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SMALL_ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth",
)  # fmt: skip

NUMBER_WORDS: Mapping[str, int] = {
    **{word: value for value, word in enumerate(_SMALL)},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
}
MULTIPLIERS: Mapping[str, int] = {
    "dozen": 12, "hundred": 100, "thousand": 1_000, "million": 10**6, "billion": 10**9,
}  # fmt: skip
#: First to thirty-first: enough for days, quarters and centuries.
ORDINAL_WORDS: Mapping[str, int] = {
    **{word: value for value, word in enumerate(_SMALL_ORDINALS, 1)},
    **{f"twenty {word}": value for value, word in enumerate(_SMALL_ORDINALS[:9], 21)},
    "thirtieth": 30,
    "thirty first": 31,
}
#: Quantities that name a number without being spelt as one.
IDIOMS: Mapping[str, float] = {
    "a": 1, "an": 1, "a single": 1,
    "a couple of": 2, "a couple": 2, "couple of": 2, "couple": 2,
    "half a": 0.5, "half an": 0.5, "a half": 0.5, "one half": 0.5, "half": 0.5,
    "half a dozen": 6, "a half dozen": 6,
    "a quarter of an": 0.25, "a quarter of a": 0.25, "quarter of an": 0.25, "quarter of a": 0.25,
    "a quarter": 0.25, "three quarters of an": 0.75, "three quarters of a": 0.75,
}  # fmt: skip
#: Quantities that name no number, with a typical one. TIMEX3 writes them as X.
VAGUE_NUMBERS: Mapping[str, float] = {
    "a few": 3, "few": 3, "several": 4, "some": 3, "many": 8, "a number of": 4, "dozens of": 36,
    "tens of": 30, "hundreds of": 300, "thousands of": 3_000, "millions of": 3e6, "billions of": 3e9,
    "tens of thousands of": 3e4, "hundreds of thousands of": 3e5, "hundreds of millions of": 3e8,
    "several hundred": 400, "a few hundred": 300, "several thousand": 4_000, "a few thousand": 3_000,
}  # fmt: skip
#: How many times: "twice a week".
REPEAT_WORDS: Mapping[str, int] = {"once": 1, "twice": 2, "thrice": 3}

#: The time between two occurrences, as one of `scales.UNITS` and a multiple of it.
FREQUENCY_ADVERBS: Mapping[str, tuple[str, int]] = {
    "hourly": ("hour", 1), "daily": ("day", 1), "nightly": ("day", 1), "weekly": ("week", 1),
    "biweekly": ("week", 2), "fortnightly": ("week", 2), "monthly": ("month", 1),
    "bimonthly": ("month", 2), "quarterly": ("month", 3), "semiannually": ("month", 6),
    "semi annually": ("month", 6), "half yearly": ("month", 6), "yearly": ("year", 1),
    "annually": ("year", 1), "biannually": ("month", 6), "biennially": ("year", 2),
}  # fmt: skip

#: Names and abbreviations, to `scales.MONTHS`. Several are also ordinary words: check the case.
MONTH_NAMES: Mapping[str, str] = {
    **{month[:3]: month for month in MONTHS},
    **{month: month for month in MONTHS},
    "sept": "september",
}
#: Names and abbreviations, to `scales.WEEKDAYS`.
WEEKDAY_NAMES: Mapping[str, str] = {
    **{day[:3]: day for day in WEEKDAYS},
    **{day: day for day in WEEKDAYS},
    "tues": "tuesday", "weds": "wednesday", "thur": "thursday", "thurs": "thursday",
}  # fmt: skip
#: To `scales.SEASONS`.
SEASON_NAMES: Mapping[str, str] = {
    "spring": "spring", "springtime": "spring", "summer": "summer", "summertime": "summer",
    "autumn": "autumn", "fall": "autumn", "winter": "winter", "wintertime": "winter",
}  # fmt: skip
#: To `scales.TIMES_OF_DAY`.
TIME_OF_DAY_NAMES: Mapping[str, str] = {
    "dawn": "dawn", "daybreak": "dawn", "sunrise": "dawn", "morning": "morning",
    "noon": "noon", "midday": "noon", "lunchtime": "noon", "afternoon": "afternoon",
    "evening": "evening", "dusk": "dusk", "sunset": "dusk", "sundown": "dusk", "twilight": "dusk",
    "nightfall": "dusk", "night": "night", "nighttime": "night", "midnight": "midnight",
}  # fmt: skip

UNIT_PATTERN = any_of(UNIT_WORDS)
MONTH_PATTERN = any_of(MONTH_NAMES)
WEEKDAY_PATTERN = any_of(WEEKDAY_NAMES)
SEASON_PATTERN = any_of(SEASON_NAMES)
TIME_OF_DAY_PATTERN = any_of(TIME_OF_DAY_NAMES)

_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}
_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,9})(?:\.[0-9]{1,6})?"
_BELOW_100 = rf"(?:{any_of(_TENS)}(?:{_JOIN}{any_of(_SMALL[1:10])})?|{any_of(_SMALL)})"
_TIMES = rf"{_JOIN}{any_of(MULTIPLIERS)}"
_WHOLE = (
    rf"(?:{_DIGITS}|{_BELOW_100}|a(?={_TIMES}))"
    rf"(?:(?:{_TIMES}){{1,2}}(?:(?:{_JOIN}and)?{_JOIN}{_BELOW_100})?){{0,2}}"
)
_FRACTION = rf"(?:{_JOIN}and{_JOIN}a{_JOIN}half|\s?[½¼¾]|{_JOIN}(?:1/2|[13]/4))"
#: A number in digits or words: "1,000", "2.5", "twenty-five", "a hundred", "two and a half".
CARDINAL_PATTERN = rf"(?:{_WHOLE}{_FRACTION}?)"
#: All that `parse_number` reads: a cardinal, "a", "half an", "a couple of", "a few".
NUMBER_PATTERN = rf"(?:{CARDINAL_PATTERN}|{any_of([*IDIOMS, *VAGUE_NUMBERS])})"


def parse_number(words: str) -> float | None:
    """The quantity that `words` names, a typical one for "a few", or None if it names none."""
    if (known := IDIOMS.get(key(words), VAGUE_NUMBERS.get(key(words)))) is not None:
        return float(known)
    spelt = re.sub(rf"and{_JOIN}(?:a{_JOIN})?half", "½", words.lower())
    spelt = re.sub(rf"and{_JOIN}a{_JOIN}quarter", "¼", spelt)
    tokens = re.findall(r"[0-9]/[0-9]|[0-9][0-9,.]*|[a-z]+|[^\s\-‐‑]", spelt)
    total = group = 0.0
    for token in tokens:
        if token in NUMBER_WORDS:
            group += NUMBER_WORDS[token]
        elif token in _FRACTIONS:
            group += _FRACTIONS[token]
        elif token in MULTIPLIERS:
            group = (group or 1) * MULTIPLIERS[token]
            if MULTIPLIERS[token] >= 1_000:
                total, group = total + group, 0.0
        elif re.fullmatch(_DIGITS, token):
            group += float(token.replace(",", ""))
        elif token not in ("a", "and") or len(tokens) == 1:
            return None
    return total + group if tokens else None


def is_vague(words: str) -> bool:
    """Whether `words` is a quantity like "a few", for which `parse_number` only guesses."""
    return key(words) in VAGUE_NUMBERS


def parse_ordinal(words: str) -> int | None:
    """The number in "3rd", "3" or "third", or None."""
    digits = re.fullmatch(r"([0-9]{1,4})(?:st|nd|rd|th)?", key(words))
    return int(digits[1]) if digits else ORDINAL_WORDS.get(key(words))


def seconds_in(count: float, unit_word: str) -> float:
    """The length of `count` times a word of `UNIT_WORDS`."""
    unit, multiple = UNIT_WORDS[key(unit_word)]
    return count * multiple * UNIT_SECONDS[unit]
