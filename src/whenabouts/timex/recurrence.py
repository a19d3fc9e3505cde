"""What a recurring time says beyond its period: TIMEX3's `freq` and `quant`."""

import re

from whenabouts.timex.vocabulary import is_vague, parse_number

_REPEATS = {"once": 1, "twice": 2, "thrice": 3}
_DOSES = {"bid": 2, "tid": 3, "tds": 3, "qid": 4, "qds": 4}
_COUNT = re.compile(r"(once|twice|thrice)\b|(.+?)(?: times| ?x(?<![a-z]x))\b")
_QUANTIFIER = re.compile(r"\b(?:every|each)\b")


def freq(source: str) -> str | None:
    """The repeats in each period: "2X" for "twice a week", and "XX" for "several times a week"."""
    if doses := _DOSES.get(source.lower().replace(".", "")):
        return f"{doses}X"
    found = _COUNT.match(" ".join(source.lower().replace("-", " ").split()))
    if not found:
        return None
    count = _REPEATS[found[1]] if found[1] else None if is_vague(found[2]) else parse_number(found[2])
    return "XX" if count is None else f"{count:.10g}X"


def quant(source: str) -> str | None:
    """The word "every" or "each" in capitals, where the expression has one."""
    found = _QUANTIFIER.search(source.lower())
    return found[0].upper() if found else None
