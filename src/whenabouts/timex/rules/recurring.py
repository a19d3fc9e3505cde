"""Rules for times that recur: "twice a week", "every Monday", "q8h"."""

from whenabouts.timex.lexicon import (
    BELOW_100,
    DAY_PARTS,
    NUMBER,
    SEASON_CODES,
    either,
    month_number,
    weekday_number,
    words,
)
from whenabouts.timex.meanings import Fixed
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.lengths import LETTERS, duration_value, read_count, read_unit, vague_value
from whenabouts.timex.vocabulary import (
    FREQUENCY_ADVERBS,
    SEASON_NAMES,
    UNIT_WORDS,
    parse_ordinal,
)

RULES = Rules()


@RULES.add(
    f"(every | each) (count:({NUMBER}) | other:(other) | nth:(<ordinal>))? <filler>? unit:(<unit>)",
    f"(once | twice | thrice | ({BELOW_100} | <digits> | several | a few | many) (times | x))"
    f" (<article> | per | <slash> | each | every count:({BELOW_100} | <digits>)?) unit:(<unit>)",
    "per unit:(day | week | month | year | annum)",
)
def _every_unit(match: Match) -> Fixed | None:
    word = match["unit"].replace("annum", "year")
    if match["count"] and read_count(match) is None:
        return Fixed("SET", vague_value(word))
    count = read_count(match) or (2 if match["other"] else parse_ordinal(match.words("nth")) or 1)
    if word == "night" and count == 1:
        return Fixed("SET", "XXXX-XX-XXTNI")
    unit, multiple = UNIT_WORDS[word]
    return Fixed("SET", duration_value([(count * multiple, unit)]))


#: The abbreviations of prescriptions, with their periods.
_DOSES = {"qd": "P1D", "bid": "P1D", "tid": "P1D", "qid": "P1D", "tds": "P1D", "qds": "P1D", "qod": "P2D",
          "qhs": "XXXX-XX-XXTNI", "qam": "XXXX-XX-XXTMO", "qpm": "XXXX-XX-XXTEV"}  # fmt: skip


@RULES.add(
    "q (#day #dash)? (count:(#day | #integer) unit:(<unit> | h) | brief:(#brief))",
    "count:(#day) unit:(hourly)",
    f"dose:({either(_DOSES)})",
)
def _dose(match: Match) -> Fixed | None:
    if match["dose"]:
        after_dose = match.before() in words("mg mcg g ml units po iv tablet tablets tab tabs puffs")
        is_word = match["dose"] in ("bid", "tid", "tds") and "." not in match.source() and not after_dose
        return None if is_word else Fixed("SET", _DOSES[match["dose"]])
    if brief := match.source("brief"):
        return (
            Fixed("SET", duration_value([(int(brief[:-1]), LETTERS[brief[-1]])]))
            if brief[-1] != "m"
            else None
        )
    if match["unit"] == "hourly" and not match.pauses():
        return None
    unit, multiple = UNIT_WORDS[read_unit(match).replace("hourly", "hour")]
    return Fixed("SET", duration_value([((read_count(match) or 1) * multiple, unit)]))


@RULES.add("(once | twice | (<small> | <digits>) times)? adverb:(<frequency> | semi annually | half yearly)")
def _adverb(match: Match) -> Fixed | None:
    if match.source().istitle() and (match.beside_name(1) or match.beside_name(-1)):
        return None  # The Daily Mail.
    unit, multiple = FREQUENCY_ADVERBS[match["adverb"]]
    return Fixed("SET", duration_value([(multiple, unit)]))


@RULES.add(
    "(every | each) other:(other | second | #nth)? weekday:(<weekday>) part:(<part>)?",
    "(every | each) (part:(<part>) | month:(<month>) | season:(<season>) | weekend:(weekend) | weekday)",
    "weekday:(<weekdays>)",
    "weekday:(<weekday>) part:(<parts>)",
    "weekend:(weekends)",
    "weekdays",
)
def _every_named(match: Match) -> Fixed | None:
    if match["other"]:
        return Fixed("SET", f"P{parse_ordinal(match.words('other')) or 2}W")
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
