"""Rules for times beside the writing or the story: "yesterday", "that year", "end of day", "now"."""

from dataclasses import replace

from whenabouts.timex.lexicon import (
    STEP,
    either,
    read_step,
    words,
)
from whenabouts.timex.meanings import Fixed, Meaning, Mention, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.lengths import LETTERS, duration_value
from whenabouts.timex.vocabulary import (
    MONTH_NAMES,
    NUMBER_WORDS,
    UNIT_WORDS,
    WEEKDAY_NAMES,
)

RULES = Rules()


@RULES.add(
    f"{STEP} (fiscal | calendar | financial | working | work)? unit:(<calendar_unit> | day | wk | yr | mth)",
    "the unit:(<calendar_unit> | day) way:(before | after | prior | following)",
)
def _near_unit(match: Match) -> Meaning | None:
    unit, step = {"wk": "week", "yr": "year", "mth": "month"}.get(match["unit"], match["unit"]), match["step"]
    if match["way"]:
        if match.after().isalpha() and match.after() not in words("and but"):
            return None
        return Point(Shift(unit, 1 if match["way"] in ("after", "following") else -1, from_story=True))
    if step == "the last" or (step == "last" and match.before() in words("his her its their my our your")):
        length = [(3.0, "month")] if unit == "quarter" else [(1.0, unit)]
        return Fixed("DURATION", duration_value(length))
    if match.source().istitle():
        return None  # The programme "This Week".
    if unit == "day" and step in ("last", "past"):
        return None
    if unit == "day" and step == "this" and match.before() in ("to", "until"):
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
    return Point(Shift(match["unit"], from_story=match["unit"] == "day", definite=True))


@RULES.add("end of unit:(day | week | month | year)", "short:(eod | eow | eom | eoy | cob)")
def _end_of_unit(match: Match) -> list[Mention] | None:
    if match["short"] == "cob" and not (match.source().isupper() and match.before() == "by"):
        return None
    unit = match["unit"] or LETTERS.get(match["short"][-1], "day").replace("minute", "month")
    if match.after() in ("#day", *WEEKDAY_NAMES, *_NEAR_DAYS) or match.before() in (
        *WEEKDAY_NAMES,
        *_NEAR_DAYS,
    ):
        return None
    return [replace(match.mention(Point(Shift(unit, definite=unit != "day"))), mod="END")]


_NEAR_DAYS = {
    "today": 0, "yesterday": -1, "tomorrow": 1, "the day before yesterday": -2, "the day after tomorrow": 2,
    "day before yesterday": -2, "day after tomorrow": 2,
}  # fmt: skip


@RULES.add(f"name:({either(_NEAR_DAYS)})")
def _near_day(match: Match) -> Point | None:
    in_name = match.source().istitle() and match.before() in ("usa", "psychology", "russia", "india")
    return None if in_name else Point(Shift("day", _NEAR_DAYS[match["name"]]))


_REFERENCES = {
    **dict.fromkeys(
        ("now", "right now", "currently", "nowadays", "these days", "the present day"), "PRESENT_REF"
    ),
    **dict.fromkeys(("at present", "at the moment", "the present time", "just now"), "PRESENT_REF"),
    **dict.fromkeys(("the other day", "a while ago", "a while back", "some time ago"), "PAST_REF"),
    **dict.fromkeys(("asap", "as soon as possible"), "FUTURE_REF"),
    **dict.fromkeys(("recently", "the past", "the recent past", "long ago", "a long time ago"), "PAST_REF"),
    **dict.fromkeys(("the future", "the near future", "the foreseeable future", "someday"), "FUTURE_REF"),
}


@RULES.add(f"name:({either(_REFERENCES)})")
def _reference(match: Match) -> Fixed | None:
    if (match["name"], match.after()) in (("now", "that"), ("the future", "of")):
        return None
    if match["name"] == "at the moment" and match.after() in words("of when that he she it they the"):
        return None
    if match["name"] == "now" and (match.after(), match.after(2)) in (("and", "then"), ("and", "again")):
        return None
    if match["name"] == "the past" and (match.after() in (*NUMBER_WORDS, "#day", "few", "several", "season")):
        return None
    return Fixed("DATE", _REFERENCES[match["name"]])
