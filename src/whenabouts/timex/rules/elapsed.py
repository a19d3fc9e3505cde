"""Rules for times that count from an event: "hospital day 4", "the night before the vote", "at age 12"."""

import re

from whenabouts.timex.lexicon import BELOW_100, CARDINAL, DAY_PARTS, ORDINAL, STAGE, words
from whenabouts.timex.meanings import Elapsed, Fixed, Mention
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.lengths import duration_value
from whenabouts.timex.vocabulary import MONTH_NAMES, UNIT_WORDS, WEEKDAY_NAMES, parse_number, parse_ordinal

RULES = Rules()

_KIND = (
    "(stay:(hospital | hospitalization | hospitalisation | admission | inpatient)"
    " | surgery:(postoperative | postop | post (operative | op | surgical | surgery))"
    " | life:(postnatal) | event:(postpartum | post (partum | transplant | procedure) | icu))"
)
_NUMBER = f"(#day | #integer | {BELOW_100})"
_INTRODUCING = words("on by at from until till through since around of")


def _counted(match: Match, unit: str, number: int) -> Elapsed:
    """The day of admission is hospital day 1, but the day of surgery is postoperative day 0."""
    if match["stay"] or match["short"] == "hd":
        return Elapsed(unit, number, "admission", ordinal=True)
    if match["surgery"] or match["short"] == "pod":
        return Elapsed(unit, number, "surgery")
    if match["life"] or match["event"]:
        return Elapsed(unit, number, "birth" if match["life"] else "event", ordinal=match["event"] == "icu")
    # A trial's "week 12" is twelve weeks after its start.
    return Elapsed(unit, number, "start", ordinal=unit == "day" or bool(match["nth"]))


@RULES.add(
    f"first:(({_KIND}? unit:(day | days | week | weeks | month) (<open> pod <close>)? | short:(pod | hd))"
    f" (<hash> | <plus>)? from:({_NUMBER} | zero)) ((<to> | and) to:({_NUMBER}))?",
    f"first:(({_KIND}? unit:(day | week | month) | short:(pod | hd)) (<hash> | <plus>)? from:({_NUMBER}))",
)
def _numbered(match: Match) -> list[Mention] | None:
    first, last = (int(parse_number(match.words(name)) or 0) for name in ("from", "to"))
    if match["short"]:
        if not match.source("short").isupper() or (
            match["short"] == "hd" and match.before() != "on" and match.after() != ":"
        ):
            return None
    elif match.source().lower().startswith(match["unit"]):
        introduced = match.before() in _INTRODUCING or match.before() in ("(", "and") or match.opens_line()
        introduced = introduced or match.after() in ("post", "postop")
        if not (introduced or match.source()[0].isupper()) or "\n" in match.source():
            return None
    is_quantity = match.after() in (*UNIT_WORDS, *MONTH_NAMES, "%", "am", "pm", "mg", "times", "people")
    if is_quantity or (match["to"] and last <= first) or (match["unit"].endswith("s") and not match["to"]):
        return None
    unit = match["unit"].removesuffix("s") or "day"
    ends = (("first", first), ("to", last)) if match["to"] else (("first", first),)
    return [match.mention(_counted(match, unit, number), name) for name, number in ends]


@RULES.add(f"the? nth:({ORDINAL}) {_KIND}? unit:(day | week | month | <part>)")
def _nth(match: Match) -> Elapsed | None:
    unit, after = match["unit"], match.after()
    has_kind = any(match[name] for name in ("stay", "surgery", "life", "event"))
    if unit in ("week", "month"):
        of_a_course = after == "of" and {match.after(2), match.after(3)} & words(
            "illness treatment therapy life follow hospitalization admission"
        )
        is_counted = after in ("after", "post") or bool(of_a_course)
    else:
        is_placed = match.before() in _INTRODUCING or after in ("after", "post") or match.after(2) == "life"
        is_counted = is_placed and match.after(2) not in ("each", "every", "#year")
    if not (has_kind or is_counted):
        return None
    elapsed = _counted(match, "day" if unit in DAY_PARTS else unit, parse_ordinal(match.words("nth")) or 0)
    return Elapsed(elapsed.unit, elapsed.amount, elapsed.origin, DAY_PARTS.get(unit), elapsed.ordinal)


@RULES.add(f"the (very | same | {STAGE})? unit:(day | week | month | year | eve | <part>) hours?")
def _beside_an_event(match: Match) -> Elapsed | None:
    unit, link, name = match["unit"], match.after(), match.after(2)
    if link == "prior":
        link, name = "before" if name == "to" else "", match.after(3)
    if link not in ("of", "before", "after", "following") or not (name[:1].isalpha() or name[:1] == "#"):
        return None
    if name in words("and but #paragraph #dash") or "same" in match.source().lower():
        return None
    if unit == "eve":
        return Elapsed("day", -1) if link == "of" else None
    of_the_calendar = {name, match.after(3)} & {*UNIT_WORDS, *MONTH_NAMES, *WEEKDAY_NAMES, "#year", "next"}
    if unit in ("week", "month", "year") and (link == "of" or of_the_calendar):
        return None
    if link == "of" and unit == "day" and (of_the_calendar or match.before() not in _INTRODUCING):
        return None
    amount = {"of": 0, "before": -1}.get(link, 1)
    return Elapsed("day" if unit in DAY_PARTS else unit, amount, part=DAY_PARTS.get(unit))


@RULES.add(
    "mark:(t | t0 | d | h) (<plus> | #dash | plus | minus)?"
    " (count:(<digits> | <small>) unit:(<unit> | h | s | m)? | count2:(#brief | #decade) | clock:(#clock))"
)
def _from_zero(match: Match) -> Elapsed | None:
    """Launch and incident time: T+15 min, T-00:10, D+3."""
    signed = re.match(r"[TDH]0? ?(\+|plus)?([-–−]|minus)?", match.source())
    if not signed or not signed.lastindex:
        return None
    sign = 1 if signed[1] else -1
    if match["clock"]:
        if not (parts := re.fullmatch(r"(\d+):(\d+)(?::(\d+))?", match.source("clock"))):
            return None
        return Elapsed(
            "second",
            sign * sum(int(part or 0) * 60**power for power, part in enumerate(parts.groups()[::-1])),
            "start",
        )
    count, word = match.words("count"), match["unit"]
    if brief := match.source("count2"):
        count, word = brief[:-1], brief[-1].lower()
    # A T-34 is a tank, and D-3 a form.
    word = word or ("day" if match["mark"] == "d" and sign > 0 else "")
    word = {"h": "hour", "m": "minute", "s": "second", "d": "day", "w": "week"}.get(word, word)
    number = parse_number(count)
    if word not in UNIT_WORDS or number is None or (brief and sign < 0 and word == "second"):
        return None
    unit, multiple = UNIT_WORDS[word]
    return Elapsed(unit, sign * number * multiple, "start")


@RULES.add(
    f"the? age of? count:({CARDINAL}) unit:(years | year | months | month | weeks | days)?",
    f"count:({CARDINAL}) unit:(years | year | months | month | weeks | days) last:(of age | old)",
)
def _age(match: Match) -> Fixed | None:
    """An age that says when: "at the age of 12", "when she was six months old"."""
    before, count = match.before(), parse_number(match.words("count"))
    says_when = before in words("at by from until since") or (
        before in ("was", "were") and "when" in (match.before(3), match.before(4))
    )
    if not says_when or count is None or count > 130:
        return None
    return Fixed("DURATION", duration_value([(count, UNIT_WORDS[match["unit"] or "year"][0])]))
