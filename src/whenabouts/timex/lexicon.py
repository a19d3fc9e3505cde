"""The classes of words that patterns name as `<class>`, and pieces of pattern that rules share."""

import re
from collections.abc import Collection, Iterable, Mapping

from whenabouts.scales import MONTHS, WEEKDAYS
from whenabouts.timex import vocabulary
from whenabouts.timex.notation import Match

#: Minutes east of UTC. Abbreviations with several common readings (IST, AST, and ET or PT, which
#: change with the season) give None: they belong to the expression, but put no zone in its value.
ZONES: Mapping[str, int | None] = {
    "utc": 0, "gmt": 0, "zulu": 0, "bst": 60, "cet": 60, "cest": 120, "eet": 120, "eest": 180, "msk": 180,
    "sgt": 480, "hkt": 480, "awst": 480, "jst": 540, "kst": 540, "acst": 570, "aest": 600, "aedt": 660,
    "nzst": 720, "nzdt": 780, "est": -300, "edt": -240, "cst": -360, "cdt": -300, "mst": -420, "mdt": -360,
    "pst": -480, "pdt": -420, "z": 0, "akst": -540, "akdt": -480, "hst": -600,
    "et": None, "ct": None, "mt": None, "pt": None, "ist": None, "ast": None,
}  # fmt: skip
DAY_PARTS: Mapping[str, str] = {
    "morning": "MO", "dawn": "MO", "daybreak": "MO", "sunrise": "MO", "afternoon": "AF", "lunchtime": "MI",
    "teatime": "AF", "dinnertime": "EV", "suppertime": "EV",
    "evening": "EV", "dusk": "EV", "sunset": "EV", "sundown": "EV", "nightfall": "EV", "night": "NI",
}  # fmt: skip
SEASON_CODES: Mapping[str, str] = {"spring": "SP", "summer": "SU", "autumn": "FA", "winter": "WI"}
DECADE_WORDS: Mapping[str, int] = {
    f"{word[:-1]}ies": value for word, value in vocabulary.NUMBER_WORDS.items() if value >= 20
}
#: Words after which a name or a number is likely to be a time.
TIME_PREPOSITIONS = frozenset({"in", "on", "since", "until", "till", "during", "throughout"})
WEAK_PREPOSITIONS = frozenset({"by", "from", "to", "of", "for", "before", "after", "through", "between"})
MODIFIER_WORDS = frozenset({"early", "late", "mid", "earlier", "later"})


def words(text: str) -> frozenset[str]:
    """The set of the words in `text`."""
    return frozenset(text.split())


def _numbers(low: int, high: int) -> list[str]:
    return [word for word, value in vocabulary.NUMBER_WORDS.items() if low <= value <= high]


def either(phrases: Iterable[str]) -> str:
    """A pattern for the longest of `phrases`."""
    return "(" + "|".join(sorted(phrases, key=lambda phrase: (-len(phrase), phrase))) + ")"


_PLURAL_UNITS = {word for word in vocabulary.UNIT_WORDS if word.endswith("s")} | {"millennia"}

CLASSES: Mapping[str, Collection[str]] = {
    "unit": vocabulary.UNIT_WORDS,
    "units": _PLURAL_UNITS,
    "one_unit": vocabulary.UNIT_WORDS.keys() - _PLURAL_UNITS,
    "calendar_unit": words("week month quarter year decade century"),
    "month": vocabulary.MONTH_NAMES,
    "weekday": vocabulary.WEEKDAY_NAMES,
    "weekdays": [f"{day}s" for day in WEEKDAYS],
    "season": vocabulary.SEASON_NAMES,
    "part": DAY_PARTS,
    "parts": words("mornings afternoons evenings nights"),
    "zone": ZONES,
    "meridiem": words("am pm"),
    "frequency": [word for word in vocabulary.FREQUENCY_ADVERBS if " " not in word],
    "digits": words("#year #day #integer #decimal"),
    "ones": _numbers(1, 9),
    "small": _numbers(1, 19),
    "hour": [*_numbers(1, 12), "#day"],
    "tens": _numbers(20, 90),
    "multiplier": vocabulary.MULTIPLIERS,
    "multipliers": words("tens dozens hundreds thousands millions billions"),
    "ordinal": [*(word for word in vocabulary.ORDINAL_WORDS if " " not in word), "#nth"],
    "decade": [*DECADE_WORDS, "#decade"],
    "article": words("a an"),
    "plus": ["+"],
    "hash": ["#"],
    "stop": ["."],
    "slash": ["/"],
    "open": ["("],
    "close": [")"],
    "and": words("and or &"),
    "era": words("bc bce ad ce"),
    "whole": words("#year #integer #day"),
    "apostrophe": ["'", "’"],
    "to": words("#dash to through thru until till"),
    "step": words(
        "last next this past coming upcoming previous following ensuing subsequent preceding prior that same "
        "current"
    ),
    "filler": words(
        "more full whole additional extra further straight consecutive successive long short business "
        "working trading calendar solid entire clear brief hard busy happy bloody sleepless"
    ),
}

#: An expression holds at least one of these, so the rest of the text need not be searched.
FUNCTION_WORDS = words(
    "the a an of and or to in on at from for this that as so more , : #dash #possessive same some many new "
    "after before all into through until per long full old other good about"
)

BELOW_100 = "(<tens> <ones>? | <small>)"
CARDINAL = (
    f"((<digits> | {BELOW_100} | a) <multiplier> <multiplier>?"
    f" (and? {BELOW_100} hundred? (and {BELOW_100})?)?"
    f" | <digits> | {BELOW_100}) (and a? half | and a quarter | #dash? #fraction)?"
)
VAGUE = (
    "((a? few | several) <multiplier>? | some | many | a number of | <multipliers> of (<multipliers> of)?)"
)
NUMBER = (
    f"(half a dozen | (a | three)? (quarter | quarters) of <article> | {VAGUE} | {CARDINAL}"
    " | a? couple of? | half <article> | a? half | a single | <article>)"
)
ORDINAL = "((twenty | thirty)? <ordinal>)"
YEAR = (
    "(<whole> <era> | ad <whole> | #year | #elided | (nineteen | eighteen) (<tens> <ones>? | oh <ones>)"
    f" | two thousand (and? {BELOW_100})?)"
)
#: "Last", "this coming", "the following": see `read_step`.
STEP = "step:((the | this | that)? <step>)"

_AFTER_THE_STORY = ("following", "ensuing", "subsequent")
#: The words for "early" and "late" inside an expression.
STAGE = "(early | mid | late)"


def read_step(step: str) -> tuple[int, bool]:
    """The direction of a `STEP`, and whether it counts from the story and not from the reference date."""
    first, last = step.split()[0], step.split()[-1]
    direction = 1 if last in ("next", "coming", "upcoming", *_AFTER_THE_STORY) else -1
    if last in ("this", "that", "same", "current"):
        direction = 0
    from_story = last in ("previous", "preceding", "prior", "that", "same", *_AFTER_THE_STORY)
    return direction, from_story or (first, last) == ("the", "next")


def read_year(match: Match, name: str = "year") -> int | None:
    """The number in a `YEAR`; '98 gives 98, and 44 BC gives -44."""
    spelt = match.words(name).replace(" oh ", " ")
    if not spelt:
        return None
    if digits := re.search("[0-9]+", spelt):
        return (-1 if match[name].endswith(("bc", "bce")) else 1) * int(digits[0]) or None
    century, rest = spelt.split(" ", 1)
    if century == "two":
        return int(vocabulary.parse_number(spelt) or 0)
    return 100 * vocabulary.NUMBER_WORDS[century] + int(vocabulary.parse_number(rest) or 0)


def month_number(name: str) -> int:
    """1 for "jan" or "january"."""
    return MONTHS.index(vocabulary.MONTH_NAMES[name]) + 1


def weekday_number(name: str) -> int:
    """0 for "mon", "monday" or "mondays"."""
    return WEEKDAYS.index(vocabulary.WEEKDAY_NAMES[name[:3]])
