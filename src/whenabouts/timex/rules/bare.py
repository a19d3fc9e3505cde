"""Rules for a number with no unit, which may be an hour or an age: "left at six", "ordained at 25"."""

import re

from whenabouts.timex.lexicon import BELOW_100, ORDINAL, words
from whenabouts.timex.meanings import Clock, Fixed, Point
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.vocabulary import parse_number, parse_ordinal

RULES = Rules()

#: How far back, in characters, a birth makes "at fifteen" an age.
_LIFE = 600
_BIRTH = re.compile(r"\b(?:[Bb]orn\b|b\. [0-9]|[Oo]rphaned\b)")
#: With one of these in the clause, "at six" is a level, a price or a place.
_LEVEL = re.compile(
    r"\b(?:clos(?:e|ed|ing)|trad\w+|finished|ended|stood|stands?|settled|index|shares?|stocks?|pric\w+|quoted"
    r"|valu\w+|estimat\w+|put|set|capped|rated?|scores?d?|tied|level\w*|look\w*|peak\w*|stable|steady|held"
    r"|remain\w*|stay\w*|unchanged|fixed|toll|count\w*|number\w*|total\w*|limit|pain|sold|bid|offered|up|down"
    r"|rank\w*|chart\w*|debut\w*|bat\w*|size|high|low|elevated|id|supra|ibid|is|are|was|were)\b(?! \w+ed\b)"
    r"|[0-9)],? \Z|\. \Z",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"\b(?:\w{2,}ed|left|fell|met|shut|burst|broke|came|went|got|rang|woke|began|took|found|saw|sent|ran"
    r"|struck|hit|lost|won|became|wrote|told|gave|brought|caught|ate|slept|drove|flew|spoke|quit)\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?:[.;:!?] |\n|, (?:and|but) )(?=[^0-9])")
_ROUGHLY = words("about around approximately roughly")
_RANGES = words("to in of or a an #dash by for )")


def _age(years: float) -> Fixed:
    return Fixed("DURATION", f"P{int(years)}Y")


@RULES.add(f"count:({BELOW_100} | #day | #integer)")
def _hour_or_age(match: Match) -> Point | Fixed | None:
    is_rough = match.before() in _ROUGHLY
    if not (match.before(1 + is_rough) == "at" or match.before() in ("around", "aged", "was")):
        return None
    count, source = parse_number(match.words("count")), match.source()
    if not count or count > 105 or source[0] == "0" or not match.pauses():
        return None
    if match.after() in _RANGES - {"in"} or (match.after(), match.after(2)[:1]) in (
        ("and", "#"),
        (",", "#"),
        (";", "#"),
    ):
        return None
    if match.before() == "was":
        is_person = match.before(2) in ("he", "she", "i")
        is_dated = "#year" in (match.before(4), match.before(5))  # "In 1990, when she was six".
        return (
            _age(count) if is_person and not is_dated and "when" in (match.before(3), match.after()) else None
        )
    lead = re.sub(r"(?i)(?:at )?(?:\w+ )?\Z" if is_rough else r"\w+ \Z", "", match.text_before(90))
    clause = _CLAUSE.split(lead)[-1]
    if match.before() == "aged":  # After a comma it only describes: "the driver, aged 40, fled".
        return _age(count) if _PAST.search(clause) and match.before(2).isalpha() and count > 1 else None
    if not clause.strip():
        return _age(count) if count > 12 and source.isalpha() and match.after() in ("he", "she") else None
    if _LEVEL.search(re.sub(r"\b(?:was|were) (?=\w+)|(?<=\w) up\b", "", clause)) or not _PAST.search(clause):
        return None
    if _BIRTH.search(match.text_before(_LIFE)):
        is_age = count > 4 and not is_rough and match.after() != "on" and "born" not in clause.lower()[-12:]
        return _age(count) if is_age else None
    if count > 12 or source == "one" or match.after() == "in":
        return None
    return Point(clock=Clock(hour=int(count), twelve_hour=True, spoken=True))


@RULES.add(f"(his | her | my | their) nth:({ORDINAL}) birthday")
def _birthday(match: Match) -> Fixed | None:
    years = parse_ordinal(match.words("nth"))
    return _age(years) if years and match.before() == "on" else None
