"""Rules built on units: durations, recurrences, and distances such as "two days later" and "last year"."""

from collections.abc import Mapping

from whenabouts.scales import UNIT_SECONDS
from whenabouts.timex.lexicon import (
    BELOW_100,
    CARDINAL,
    DAY_PARTS,
    NUMBER,
    SEASON_CODES,
    STEP,
    either,
    month_number,
    read_step,
    weekday_number,
    words,
)
from whenabouts.timex.meanings import Fixed, Meaning, Mention, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.vocabulary import (
    FREQUENCY_ADVERBS,
    MONTH_NAMES,
    NUMBER_WORDS,
    SEASON_NAMES,
    UNIT_WORDS,
    WEEKDAY_NAMES,
    is_vague,
    parse_number,
    parse_ordinal,
)

RULES = Rules()

#: The next smaller unit, and how many of it make one.
_SMALLER: Mapping[str, tuple[str, int]] = {
    "century": ("year", 100), "decade": ("year", 10), "year": ("month", 12), "month": ("day", 30),
    "week": ("day", 7), "day": ("hour", 24), "hour": ("minute", 60), "minute": ("second", 60),
}  # fmt: skip
_CLOCK_UNITS = ("hour", "minute", "second")
_VAGUE_CODES = {"decade": "DE", "century": "CE"}

_LENGTH = (
    f"count:({NUMBER}) <filler>? unit:(<unit> | h) (half:(and a half)"
    f" | (, | and)? count2:(<digits> | {BELOW_100}) unit2:(<unit>)"
    f" ((, | and | , and)? count3:(<digits> | {BELOW_100}) unit3:(<unit>))?)? (or so)?"
)
_WAY = (
    "way:(ago | later | earlier | (before | after) that? | afterwards | afterward | previously"
    " | from now | hence)"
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


def _vague_value(word: str) -> str:
    unit, multiple = UNIT_WORDS[word]
    if multiple > 2:
        return "PXQ" if unit == "month" else "PXML"
    return f"P{'T' if unit in _CLOCK_UNITS else ''}X{_VAGUE_CODES.get(unit, unit[0].upper())}"


def _unit(match: Match, name: str = "unit") -> str:
    return "hour" if match[name] == "h" else match[name]


def _count(match: Match, name: str = "count") -> float | None:
    """The number in a capture; None for "a few" and for no number at all."""
    spelt = match.words(name)
    return None if is_vague(spelt) else parse_number(spelt)


def _amounts(match: Match) -> Amounts | None:
    """The parts of a `_LENGTH`, from the largest unit down; None if they are in another order."""
    amounts: Amounts = []
    for suffix in ("", "2", "3"):
        if match[f"unit{suffix}"]:
            unit, multiple = UNIT_WORDS[_unit(match, f"unit{suffix}")]
            if amounts and UNIT_SECONDS[unit] >= UNIT_SECONDS[amounts[-1][1]]:
                return None
            count = (_count(match, f"count{suffix}") or 0) + (0.5 if match["half"] else 0)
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
        return after != "of" and (
            bool(match["way"]) or (unit == "quarters" and (count != "three" or bool(match["lead"])))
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
    way, unit_word = match["way"], _unit(match)
    # "Two days before the vote" counts from an event, so it is a duration.
    continues = match.after().isalpha() or match.after().startswith("#")
    if way in ("before", "after") and continues and match.after() not in words("#paragraph and but"):
        return None
    if not match["count"] and not unit_word.endswith("s") and (unit_word != "year" or way == "later"):
        return None
    amounts = _amounts(match)
    if amounts is None:
        return None
    if way.endswith("that") and match.after() in (*UNIT_WORDS, "date", "time", "meeting", "vote"):
        return None
    sign = -1 if way.startswith(("ago", "earlier", "before", "previously")) else 1
    from_story = way not in ("ago", "from now", "hence") and not match["whole"]
    if not match["count"] and unit_word == "year":
        amounts = [(1, "year")]
    elif _count(match) is None:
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
    if _count(match) is None:
        return Fixed("DURATION", _vague_value(_unit(match)))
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
    return Fixed("DURATION", "PT" + match.source().replace(" ", "").upper())


def _is_rate(match: Match) -> bool:
    """Whether "a day" follows a quantity, as in "$5 a day" and "eight hours a day"."""
    quantities = words("#code #day #integer #decimal million billion")
    before = match.before()
    counted = before.endswith("s") and match.before(2) in quantities
    return (before in UNIT_WORDS and before.endswith("s")) or before in quantities or counted


def _means_sometime(match: Match) -> bool:
    measured = match.before() in words("for in within than just only of by took takes lasted about least")
    return not (measured or "-" in match.source() or match.after() in ("after", "before"))


@RULES.add(
    f"first:({CARDINAL}) link:(#dash | to | or | and)"
    f" last:(count:({CARDINAL}) unit:(<unit>) way:(ago | later)?)"
)
def _range_of_lengths(match: Match) -> list[Mention] | None:
    low, high = _count(match, "first"), _count(match)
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
    if unit in words("secs mins hrs wks yrs") or match.after() in ("old", "olds"):
        return None
    if unit in ("quarters", "nights") and match["lead"] in ("", "the"):
        return None
    if match["lead"] == "the" and (match.after() == "of" or unit in ("minutes", "hours")):
        return None
    measured = before in words(
        "for in within after over of take takes took taken taking spent spend last lasted lasts just only "
        "and or be been even perhaps through during waited"
    )
    if not (
        match["lead"] or measured or match.after() in words("of after before to") or "long" in match.source()
    ):
        return None
    return Fixed("DURATION", _vague_value(unit))


@RULES.add(
    "the (past | coming | first | final | whole | entire) unit:(<one_unit>) (or so)?",
    "(the last | the next) unit:(hour | decade | century | fortnight) (or so)?",
    "all unit:(day | night | week | month | year) long?",
    "<article>? unit:(<one_unit>) long",
    "<article>? unit:(hourlong | daylong | weeklong | monthlong | yearlong)",
)
def _one_unit(match: Match) -> Fixed | None:
    if match["unit"] in ("second", "quarter", "min", "sec"):
        return None
    unit, multiple = UNIT_WORDS[match["unit"].removesuffix("long")]
    return Fixed("DURATION", duration_value([(multiple, unit)]))


@RULES.add(
    f"{STEP} (fiscal | calendar | financial)? unit:(<calendar_unit> | day)",
    "the unit:(<calendar_unit> | day) way:(before | after)",
)
def _near_unit(match: Match) -> Meaning | None:
    unit, step = match["unit"], match["step"]
    if match["way"]:
        if match.after().isalpha() and match.after() not in words("and but he she they we i it"):
            return None
        return Point(Shift(unit, 1 if match["way"] == "after" else -1, from_story=True))
    if step == "the last" or (step == "last" and match.before() in words("his her its their my our your")):
        length = [(3.0, "month")] if unit == "quarter" else [(1.0, unit)]
        return Fixed("DURATION", duration_value(length))
    if match.source().istitle():
        return None  # The programme "This Week".
    if unit == "day" and step in ("last", "past"):
        return None
    if unit == "day" and step == "this" and match.before() == "to":
        return Fixed("DATE", "PRESENT_REF")
    direction, from_story = read_step(step)
    return Point(Shift(unit, direction, from_story or (unit == "day" and step == "next")))


@RULES.add("the unit:(week | month | year) way:(after next | before last)")
def _two_units_away(match: Match) -> Point | None:
    if match.after() in (*UNIT_WORDS, *WEEKDAY_NAMES, *MONTH_NAMES):
        return None  # "The week after next Monday".
    return Point(Shift(match["unit"], 2 if match["way"] == "after next" else -2))


@RULES.add(
    "the (full | fiscal)? unit:(year | month | week | day)",
    "unit:(year | month | quarter) #possessive? end",
    "the latest:(latest)? fiscal? unit:(quarter)",
    "the latest:(latest) period",
    "the? comparable? ago:(year (ago | earlier)) (quarter | period)",
)
def _the_unit(match: Match) -> Meaning | None:
    if match["ago"]:
        return Point(Shift("quarter", -5))
    if match["latest"] or match["unit"] == "quarter":
        # The quarter that is spoken of is the one that has just been reported on.
        return None if match.after() in ("of", "final", "finals") else Point(Shift("quarter", -1))
    if match.after() in ("ended", "ending"):
        return Fixed("DURATION", duration_value([(1, match["unit"])]))
    if match["unit"] == "day" and match.before(2) not in ("earlier", "later", "early", "late"):
        return None
    if match.after() in words(
        "of before after he she they i we that when in long ago earlier"
    ) or match.before(2) in words("man woman player person time"):
        return None
    return Point(Shift(match["unit"], from_story=match["unit"] == "day"))


_NEAR_DAYS = {
    "today": 0, "yesterday": -1, "tomorrow": 1, "the day before yesterday": -2, "the day after tomorrow": 2,
}  # fmt: skip


@RULES.add(f"name:({either(_NEAR_DAYS)})")
def _near_day(match: Match) -> Point | None:
    in_name = match.source().istitle() and match.before() in ("usa", "psychology", "russia", "india")
    return None if in_name else Point(Shift("day", _NEAR_DAYS[match["name"]]))


_REFERENCES = {
    **dict.fromkeys(
        ("now", "right now", "currently", "nowadays", "these days", "the present day"), "PRESENT_REF"
    ),
    **dict.fromkeys(("recently", "the past", "the recent past", "long ago", "a long time ago"), "PAST_REF"),
    **dict.fromkeys(("the future", "the near future", "the foreseeable future", "someday"), "FUTURE_REF"),
}


@RULES.add(f"name:({either(_REFERENCES)})")
def _reference(match: Match) -> Fixed | None:
    if (match["name"], match.after()) in (("now", "that"), ("the future", "of")):
        return None
    if match["name"] == "the past" and (match.after() in (*NUMBER_WORDS, "#day", "few", "several", "season")):
        return None
    return Fixed("DATE", _REFERENCES[match["name"]])


@RULES.add(
    f"(every | each) (count:({NUMBER}) | other:(other) | nth:(<ordinal>))? <filler>? unit:(<unit>)",
    f"(once | twice | thrice | ({BELOW_100} | <digits> | several | a few | many) times)"
    f" (<article> | per | each | every count:({BELOW_100} | <digits>)?) unit:(<unit>)",
    "per unit:(day | week | month | year | annum)",
)
def _every_unit(match: Match) -> Fixed | None:
    word = match["unit"].replace("annum", "year")
    if match["count"] and _count(match) is None:
        return Fixed("SET", _vague_value(word))
    count = _count(match) or (2 if match["other"] else parse_ordinal(match.words("nth")) or 1)
    if word == "night" and count == 1:
        return Fixed("SET", "XXXX-XX-XXTNI")
    unit, multiple = UNIT_WORDS[word]
    return Fixed("SET", duration_value([(count * multiple, unit)]))


@RULES.add("(once | twice | (<small> | <digits>) times)? adverb:(<frequency> | semi annually | half yearly)")
def _adverb(match: Match) -> Fixed | None:
    if match.source().istitle() and (match.beside_name(1) or match.beside_name(-1)):
        return None  # The Daily Mail.
    unit, multiple = FREQUENCY_ADVERBS[match["adverb"]]
    return Fixed("SET", duration_value([(multiple, unit)]))


@RULES.add(
    "(every | each) other:(other)? weekday:(<weekday>) part:(<part>)?",
    "(every | each) (part:(<part>) | month:(<month>) | season:(<season>) | weekend:(weekend) | weekday)",
    "weekday:(<weekdays>)",
    "weekday:(<weekday>) part:(<parts>)",
    "weekend:(weekends)",
)
def _every_named(match: Match) -> Fixed | None:
    if match["other"]:
        return Fixed("SET", "P2W")
    if match["month"]:
        is_month = match.source("month")[0].isupper()
        return Fixed("SET", f"XXXX-{month_number(match['month']):02d}") if is_month else None
    if match["season"]:
        return Fixed("SET", f"XXXX-{SEASON_CODES[SEASON_NAMES[match['season']]]}")
    if match["weekend"]:
        return Fixed("SET", "XXXX-WXX-WE")
    day = f"XXXX-WXX-{weekday_number(match['weekday']) + 1}" if match["weekday"] else "XXXX-XX-XX"
    part = DAY_PARTS.get(match["part"]) or DAY_PARTS.get(match["part"][:-1])
    return Fixed("SET", f"{day}T{part}" if part else day)
