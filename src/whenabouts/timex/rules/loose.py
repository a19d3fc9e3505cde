"""Rules for wording that tells of time although TIMEX3 leaves it unmarked: "one day", "most of the night"."""

from whenabouts.timex.lexicon import CARDINAL, NUMBER, words
from whenabouts.timex.meanings import Loose
from whenabouts.timex.notation import Match, Rules

RULES = Rules()

_STRETCH = "(<one_unit> | <part> | <season> | weekend | semester)"
_OWNER = "(the | his | her | my | their | our)"
_INSIDE = words("over during for on in at through throughout")


@RULES.add("one (day | <part> | <season> | <weekday> <part>?)", "the other (day | night)")
def _sometime(match: Match) -> Loose:
    if not match.source().lower().endswith((" day", "other night")):
        return Loose("point")
    opens = match.before() in ("", ",", '"', "“", ":", "then", "but", "and", "until")
    return Loose("offset" if (opens and match.after() != "of") or "other" in match.source() else "amount")


@RULES.add(
    f"(all | ({_OWNER} | <article>) (whole | entire) | (most | much | half | the rest) of? {_OWNER})"
    f" {_STRETCH} long?"
)
def _whole(match: Match) -> Loose:
    return Loose("whole")


@RULES.add(
    "annual | everyday | on <article> <frequency> basis | per <one_unit> | most (weekends | <weekdays>)",
    f"(once or twice | ({CARDINAL} (to | or))? {NUMBER} times) (<article> | per | every | each) <unit>",
    f"(every | each) (single | other)? {_STRETCH}",
)
def _rate(match: Match) -> Loose | None:
    is_name = match.source().istitle() and match.before() not in ("", '"', "“")
    return None if is_name or (match.source().endswith("second") and not match.pauses()) else Loose("rate")


@RULES.add(
    "the (past | last | next | coming | first | final | following | previous | same | preceding)"
    " (<one_unit> | weekend | semester)"
)
def _window(match: Match) -> Loose | None:
    return None if match.source().endswith(("second", "night")) else Loose("window")


@RULES.add("the (day | week | year | years | weekend)")
def _inside(match: Match) -> Loose | None:
    is_whole = match.after() not in ("of", "#possessive", "#year") and match.source().islower()
    return Loose("window") if match.before() in _INSIDE and is_whole else None


@RULES.add(
    f"(countless | numerous) <units> | <units> and <units> | (a | {CARDINAL}) split second",
    "a night | (last | next | this | that) semester",
)
def _other(match: Match) -> Loose:
    return Loose("deictic" if match.source().endswith("semester") else "amount")
