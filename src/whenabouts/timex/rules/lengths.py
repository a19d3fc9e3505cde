"""Rules for lengths and distances: "two and a half hours", "2h 30m", "two days later"."""

import re
from collections.abc import Mapping

from whenabouts.scales import UNIT_SECONDS
from whenabouts.timex.lexicon import (
    BELOW_100,
    CARDINAL,
    CLASSES,
    DAY_PARTS,
    NUMBER,
    words,
)
from whenabouts.timex.meanings import Fixed, Meaning, Mention, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.vocabulary import (
    UNIT_WORDS,
    is_vague,
    parse_number,
)

RULES = Rules()

#: The next smaller unit, and how many of it make one.
_SMALLER: Mapping[str, tuple[str, int]] = {
    "century": ("year", 100), "decade": ("year", 10), "year": ("month", 12), "month": ("day", 30),
    "week": ("day", 7), "day": ("hour", 24), "hour": ("minute", 60), "minute": ("second", 60),
}  # fmt: skip
_CLOCK_UNITS = ("hour", "minute", "second")
LETTERS = {"y": "year", "w": "week", "d": "day", "h": "hour", "m": "minute", "s": "second"}
_VAGUE_CODES = {"decade": "DE", "century": "CE"}

_LENGTH = (
    f"count:({NUMBER} | #fraction) (<plus> | <open> <digits> <close>)? <filler>? unit:(<unit> | h)"
    " (half:(and a? half | and a quarter)"
    f" | (, | and)? count2:(<digits> | {BELOW_100} | <article>) unit2:(<unit>)"
    f" ((, | and | , and)? count3:(<digits> | {BELOW_100}) unit3:(<unit>))?)? (or so)?"
)
_WAY = (
    "way:(ago | later | earlier | (before | after) that? | afterwards | afterward | previously"
    " | from now | hence | prior | beforehand | thereafter | subsequently | back | on)"
)

Amounts = list[tuple[float, str]]


def duration_value(amounts: Amounts) -> str:
    """ISO 8601 for numbers of `scales.UNITS`: two and a half years is P2Y6M."""
    totals: dict[str, float] = {}
    for count, unit in amounts:
        if unit in _VAGUE_CODES:
            count, unit = count * _SMALLER[unit][1], "year"
        while unit != "second" and round(count % 1, 6) not in (0, 1):
            totals[unit] = totals.get(unit, 0) + int(count)
            count, unit = count % 1 * _SMALLER[unit][1], _SMALLER[unit][0]
        totals[unit] = totals.get(unit, 0) + count
    if totals.get("week") and len(totals) > 1:  # ISO 8601 does not mix weeks with other units.
        totals["day"] = totals.get("day", 0) + 7 * totals.pop("week")
    kept = [unit for unit in reversed(list(UNIT_SECONDS)) if totals.get(unit)] or list(totals)[:1]
    spelt = {unit: f"{totals[unit]:.6f}".rstrip("0").rstrip(".") + unit[0].upper() for unit in kept}
    clock = "".join(spelt[unit] for unit in kept if unit in _CLOCK_UNITS)
    return "P" + "".join(spelt[unit] for unit in kept if unit not in _CLOCK_UNITS) + (clock and f"T{clock}")


def vague_value(word: str) -> str:
    """The value for an unknown number of a unit: PXD."""
    unit, multiple = UNIT_WORDS[word]
    if multiple > 2:
        return "PXQ" if unit == "month" else "PXML"
    return f"P{'T' if unit in _CLOCK_UNITS else ''}X{_VAGUE_CODES.get(unit, unit[0].upper())}"


def read_unit(match: Match, name: str = "unit") -> str:
    """The word of `UNIT_WORDS` in a capture."""
    return "hour" if match[name] == "h" else match[name]


def read_count(match: Match, name: str = "count") -> float | None:
    """The number in a capture; None for "a few" and for no number at all."""
    spelt = match.words(name)
    return None if is_vague(spelt) else parse_number(spelt)


def _amounts(match: Match) -> Amounts | None:
    """The parts of a `_LENGTH`, from the largest unit down; None if they are in another order."""
    amounts: Amounts = []
    for suffix in ("", "2", "3"):
        if match[f"unit{suffix}"]:
            unit, multiple = UNIT_WORDS[read_unit(match, f"unit{suffix}")]
            if amounts and UNIT_SECONDS[unit] >= UNIT_SECONDS[amounts[-1][1]]:
                return None
            if match[f"count{suffix}"] in ("a", "an") and suffix and " and " not in match.source().lower():
                return None  # "Eight hours a day".
            part = 0.25 if "quarter" in match["half"] else 0.5 * bool(match["half"])
            count = (read_count(match, f"count{suffix}") or 0) + part
            amounts.append((count * multiple, unit))
    return amounts


def _is_length(match: Match) -> bool:
    """Rule out the other senses of unit words: "a second attempt", "three quarters of the vote"."""
    unit, count, after = match["unit"], match["count"], match.after()
    if unit == "second" and count in ("a", "one") and not match["way"]:
        return match.before() in words("for in within than about under") and (
            not after.isalpha() or after in words("or and to before he she it i they we the")
        )
    if unit == "second" and not match["way"]:
        return "-" in match.source() and not count.endswith(("twenty", "thirty"))
    if unit in ("quarter", "quarters"):
        return (
            after != "of"
            and count not in ("some", "many", "several")
            and (bool(match["way"]) or (unit == "quarters" and (count != "three" or bool(match["lead"]))))
        )
    if unit == "night":
        return count not in ("a", "one", "#year") or match.before() == "for"
    if count == "#year" and not unit.endswith("s"):
        return "-" in match.source()
    return not (count in ("some", "many") and not unit.endswith("s"))


@RULES.add(
    f"(count:({NUMBER}) <filler>?)? unit:(<unit>) (or so)? {_WAY}",
    f"{_LENGTH} {_WAY}",
    f"in whole:({_LENGTH} way:(<apostrophe> | #possessive) time)",
)
def _distance(match: Match) -> Meaning | list[Mention] | None:
    way, unit_word = match["way"], read_unit(match)
    # "Two days before the vote" counts from an event, so it is a duration.
    continues = match.after().isalpha() or match.after().startswith("#")
    if way in ("before", "after") and continues and match.after() not in words("#paragraph and but"):
        return None
    near = match.after() in ("this", "next") and match.after(2) in (*UNIT_WORDS, *DAY_PARTS, "weekend")
    if way in ("later", "earlier") and (near or match.after() in words("today tonight tomorrow than")):
        return None  # "Spare 20 minutes later this week".
    if (way, match.after()) == ("prior", "to") or (way == "on" and match.after() != ","):
        return None
    if way == "back" and (
        not match.pauses() or match.after() in ("to", "in", "at", "on") or not match["count"]
    ):
        return None
    if not match["count"] and not unit_word.endswith("s") and (unit_word != "year" or way == "later"):
        return None
    amounts = _amounts(match)
    if amounts is None:
        return None
    if way.endswith("that") and match.after() in (*UNIT_WORDS, "date", "time", "meeting", "vote"):
        return None
    sign = -1 if way.startswith(("ago", "earlier", "before", "previously", "prior", "back")) else 1
    from_story = way not in ("ago", "back", "from now", "hence") and not match["whole"]
    if not match["count"] and unit_word == "year":
        amounts = [(1, "year")]
    elif read_count(match) is None:
        return Point(Shift(amounts[0][1], sign, from_story, vague=True))
    point = Point(_shift(amounts, sign, from_story, quarters=unit_word.startswith("quarter")))
    return [match.mention(point, "whole")] if match["whole"] else point


def _shift(amounts: Amounts, sign: int, from_story: bool, *, quarters: bool = False) -> Shift:
    """`amounts` as a whole number of their smallest unit."""
    total, unit = amounts[0]
    for count, smaller in amounts[1:]:
        total *= 12 if (unit, smaller) == ("year", "month") else UNIT_SECONDS[unit] / UNIT_SECONDS[smaller]
        total, unit = total + count, smaller
    if unit in _VAGUE_CODES or (total % 1 and unit in _SMALLER):
        total, unit = total * _SMALLER[unit][1], _SMALLER[unit][0]
    if quarters and unit == "month":
        total, unit = total / 3, "quarter"
    return Shift(unit, sign * round(total), from_story)


@RULES.add(
    f"{_LENGTH} long?",
    f"count:({NUMBER}) <filler>? unit:(<unit>)",
    f"the? lead:(last | past | next | first | coming | previous | following | final | latest | preceding)"
    f" count:({NUMBER}) <filler>? unit:(<units>) (or so)?",
    "count:(another) unit:(<one_unit>)",
)
def _duration(match: Match) -> Meaning | list[Mention] | None:
    if not _is_length(match):
        return None
    if match.after() in ("old", "olds") or (match.after(), match.after(2)) == ("of", "age"):
        return []  # An age is not a time expression in TimeML.
    if match["count"] == "another":
        unit, multiple = UNIT_WORDS[match["unit"]]
        is_unit = match["unit"] not in ("quarter", "night")
        return Fixed("DURATION", duration_value([(multiple, unit)])) if is_unit else None
    if read_count(match) is None or (match["count"] in ("a", "an") and match["unit"] in CLASSES["units"]):
        return Fixed("DURATION", vague_value(read_unit(match)))
    amounts = _amounts(match)
    if amounts is None:
        return None
    if match["count"] in ("a", "an") and _is_rate(match):
        return Fixed("SET", duration_value(amounts))
    if match["count"] == "one" and match["unit"] == "day" and _means_sometime(match):
        return []
    return Fixed("DURATION", duration_value(amounts))


@RULES.add("#compact")
def _compact_duration(match: Match) -> Fixed:
    parts = re.findall("([0-9]+)([dhms])", match.source().lower())
    return Fixed("DURATION", duration_value([(int(count), LETTERS[letter]) for count, letter in parts]))


@RULES.add("length:(#brief | #slashed | #decade) way:(ago | later)?")
def _shorthand(match: Match) -> Meaning | None:
    """A length as in a message, "3d", or a British case note: 3/7 is days, 2/52 weeks and 6/12 months."""
    source = match.source("length")
    count, _, whole = source.partition("/")
    unit = {"7": "day", "52": "week", "12": "month"}.get(whole) if whole else LETTERS[source[-1].lower()]
    if not (whole or source[:-1].isdigit()) or (unit == "second" and len(source) > 4):
        return None
    number = int(count if whole else source[:-1])
    measured = match.before() in words("for in after within x every last past")
    # 5m may be metres or millions, and 6/12 a date.
    is_clear = whole == "52" or (
        measured
        and unit != "minute"
        and (unit, match.before()) != ("second", "in")
        and (not whole or match.before() == "x")
    )
    if not unit or not number or not (match["way"] or is_clear or match.after() in ("history", "hx")):
        return None
    if match["way"]:
        return Point(Shift(unit, -number if match["way"] == "ago" else number, match["way"] == "later"))
    return Fixed("DURATION", duration_value([(number, unit)]))


def _is_rate(match: Match) -> bool:
    """Whether "a day" follows a quantity, as in "$5 a day" and "eight hours a day"."""
    quantities = words("#code #day #integer #decimal million billion")
    before = match.before()
    counted = before.endswith("s") and match.before(2) in quantities
    return (before in UNIT_WORDS and before.endswith("s")) or before in quantities or counted


def _means_sometime(match: Match) -> bool:
    measured = match.before() in words("for in within than just only of by took takes lasted about least")
    return not (
        measured or "-" in match.source() or match.after() in ("after", "before", "following", "prior")
    )


@RULES.add(
    f"first:({CARDINAL}) link:(#dash | to | or | and)"
    f" last:(count:({CARDINAL}) <filler>? unit:(<unit>) way:(ago | later)?)"
)
def _range_of_lengths(match: Match) -> list[Mention] | None:
    low, high = read_count(match, "first"), read_count(match)
    if low is None or high is None or not low < high <= 20 * max(low, 1) or not _is_length(match):
        return None
    if match["link"] == "and" and match.before() != "between":
        return None
    if match.after() in ("old", "olds"):
        return []
    unit, multiple = UNIT_WORDS[match["unit"]]
    mentions = []
    for count, name in ((low, "first"), (high, "last")):
        amounts = [(count * multiple, unit)]
        meaning: Meaning = Fixed("DURATION", duration_value(amounts))
        if match["way"]:
            meaning = Point(_shift(amounts, -1 if match["way"] == "ago" else 1, match["way"] == "later"))
        elif match.before() == "every":
            meaning = Fixed("SET", duration_value(amounts))
        mentions.append(match.mention(meaning, name))
    return mentions


@RULES.add(
    "lead:(the? (recent | coming | past | next | last | first | early | following) | the)?"
    " unit:(<units>) long?"
)
def _some_units(match: Match) -> Fixed | None:
    unit, before = match["unit"], match.before()
    if unit in words("secs mins hrs wks mos mths yrs") or match.after() in ("old", "olds"):
        return None
    if unit in ("quarters", "nights") and match["lead"] in ("", "the"):
        return None
    if match["lead"] == "the" and (match.after() == "of" or unit in ("minutes", "hours")):
        return None
    measured = before in words(
        "for in within after over of take takes took taken taking spent spend last lasted lasts just only "
        "and or be been even perhaps through during waited spends spending lasting waiting wait"
    )
    if not (
        match["lead"] or measured or match.after() in words("of after before to") or "long" in match.source()
    ):
        return None
    return Fixed("DURATION", vague_value(unit))


@RULES.add(
    "the (past | coming | first | final | whole | entire) unit:(<one_unit>) (or so)?",
    "(the last | the next) unit:(hour | decade | century | fortnight) (or so)?",
    "all unit:(day | night | week | month | year) long?",
    "<article>? unit:(<one_unit>) long",
    "(whole | full | entire) unit:(day | week | month | year)",
    "<article>? unit:(hourlong | daylong | weeklong | monthlong | yearlong)",
)
def _one_unit(match: Match) -> Fixed | None:
    if match["unit"] in ("second", "quarter", "min", "sec", "mo"):
        return None
    unit, multiple = UNIT_WORDS[match["unit"].removesuffix("long")]
    return Fixed("DURATION", duration_value([(multiple, unit)]))
