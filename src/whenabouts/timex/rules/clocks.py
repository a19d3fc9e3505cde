"""Rules for times of day: "9:40 PM", "02:14:07Z", "half past three", "the next morning"."""

import re
from dataclasses import replace

from whenabouts.timex.lexicon import (
    BELOW_100,
    DAY_PARTS,
    MODIFIER_WORDS,
    STAGE,
    STEP,
    ZONES,
    read_step,
    words,
)
from whenabouts.timex.meanings import Clock, Fixed, Mention, Point, Shift
from whenabouts.timex.notation import Match, Rules
from whenabouts.timex.rules.lengths import duration_value
from whenabouts.timex.vocabulary import MONTH_NAMES, UNIT_WORDS, WEEKDAY_NAMES, parse_number

RULES = Rules()

_ZONE = (
    "((utc | gmt) offset:(#offset | (<plus> | #dash) (#day | #clock)) | zone:(<zone>)"
    " | <open> inner:(<zone>) <close> | bare:(#offset)"
    " | (local | eastern | central | pacific | mountain) (standard | daylight)? time | eastern | pacific)"
)
_HALF = "(half:(<meridiem>) | in the part:(morning | afternoon | evening | night) | at night:(night))"
_DIGITS = re.compile(
    r"T?([0-9]{1,2})(?:[:.h]?([0-9]{2})(?::?([0-9]{2})(?:[.,][0-9]+)?)?)?(Z|[+\-−][0-9:]+)?", re.IGNORECASE
)
_LOG_ENTRY = re.compile(r"(?<![\w.:/#-])0[0-9][0-5][0-9](?<=[\n\t]....) [A-Z][a-z]")
_AT = words("at by until till around about before after from since to and between")
#: Words that may follow an hour with no "o'clock", as in "at nine the doors opened".
_AFTER_HOUR = words("on tomorrow today tonight yesterday this that last sharp") | WEEKDAY_NAMES.keys()
_ROUGH = words("approximately about around roughly . ~")
_DAYS = words("today tomorrow yesterday tonight #nth #iso #numeric #logdate #slashed") | {
    *WEEKDAY_NAMES,
    *DAY_PARTS,
}
#: Words before "at" that make a small number an hour.
_APPOINTED = words(
    "meet meeting you u start starts begin begins leave leaves leaving arrive arrives arriving back home up "
    "there lunch dinner breakfast appointment call bed me"
)
_PRICED = words("closed close traded trading finished ended stood settled index shares price quoted priced")
#: "During morning rush hour" is about any morning.
_DAILY = words("rush commute traffic hours shift shifts prayers classes flights trains services")


def in_part(clock: Clock, part: str) -> Clock:
    """`clock` read as a time in that part of the day: 9 in the evening is 21:00."""
    if clock.hour is None or not clock.twelve_hour:
        return clock
    hour = clock.hour % 12
    if part == "NI" and hour < 5:
        hour += 24  # The small hours of Friday night fall on Saturday.
    elif part != "MO":
        hour += 12
    return replace(clock, hour=hour, twelve_hour=False)


def _offset(source: str) -> int | None:
    if source.upper() == "Z":
        return 0
    digits = re.fullmatch(r"([0-9]{1,2}):?([0-9]{2})?", source[1:].strip())
    if not digits or int(digits[1]) > 14:
        return None
    return (1 if source[0] == "+" else -1) * (60 * int(digits[1]) + int(digits[2] or 0))


def _read(source: str) -> Clock | None:
    """The clock in "9:40", "9.40", "0940", "T09:40:07Z" or "nine forty"."""
    if digits := _DIGITS.fullmatch(source.zfill(4) if source.isdigit() and len(source) == 3 else source):
        hour, minute = int(digits[1]), int(digits[2] or 0)
        second = min(int(digits[3]), 59) if digits[3] else None
        zone = _offset(digits[4]) if digits[4] else None
        plain = source[0] not in "0Tt" and second is None and zone is None
    else:
        first, _, rest = source.partition(" ")
        if not first.isalpha():
            return None
        hour, minute = int(parse_number(first) or 0), int(parse_number(rest.removeprefix("oh ")) or 0)
        second, zone, plain = None, None, True
    if minute > 59 or (hour, minute) > (24, 0):
        return None
    clock = Clock(hour=hour, minute=minute, second=second, zone=zone)
    return replace(clock, twelve_hour=plain and 1 <= hour <= 12, spoken=":" not in source)


def _qualified(match: Match, clock: Clock | None) -> Point | None:
    """`clock` with the a.m., p.m. and zone that the match holds."""
    if clock is None or clock.hour is None:
        return None
    if match["half"] and clock.hour <= 12:
        clock = replace(clock, hour=clock.hour % 12 + (12 if match["half"] == "pm" else 0), twelve_hour=False)
    elif match["half"] and (match["half"] == "am" or not match["time"].startswith("#clock")):
        return None
    elif part := match["part"] or match["night"]:
        clock = in_part(clock, DAY_PARTS[part])
    if offset := match.source("offset") or match.source("bare"):
        clock = replace(clock, zone=_offset(offset), twelve_hour=False)
    elif zone := match["zone"] or match["inner"]:
        if ZONES[zone] is None and not (match.source("zone") or match.source("inner")).isupper():
            return None
        on_24_hours = zone in ("utc", "gmt", "zulu", "z")
        clock = replace(clock, zone=ZONES[zone], twelve_hour=clock.twelve_hour and not on_24_hours)
    return Point(clock=clock)


@RULES.add(
    f"time:(#clock | #stamp) {_HALF}? {_ZONE}?",
    f"time:(#clock) (h | hrs | hours | ish) {_ZONE}?",
    "zone:(utc | gmt) time:(#clock)",
)
def _digital(match: Match) -> Point | None:
    if match.source() == match.source("time"):
        cited = match.beside_name(-1) and match.before() in words(
            "john matthew luke mark genesis psalm romans"
        )
        if cited or words("ratio scale odds") & {match.before(), match.before(2), match.after()}:
            return None
        if match.before() in ("in", "of") and match.source().count(":") == 2 and match.source()[1] == ":":
            return None  # A race won in 2:03:59.
    return _qualified(match, _read(match.source("time")))


@RULES.add(f"time:(#hourmark) {_ZONE}?")
def _hour_with_a_mark(match: Match) -> Point | Fixed | None:
    if match.before() in words("for took takes lasted in of after") or "r" in match.source("time").lower():
        hours, minutes = map(int, re.findall("[0-9]+", match.source("time")))
        return Fixed("DURATION", duration_value([(hours, "hour"), (minutes, "minute")]))
    clock = _read(match.source("time"))
    return _qualified(match, clock and replace(clock, twelve_hour=False))


@RULES.add("time:(#day | #clock) letter:(a | p) m?")
def _hour_with_a_letter(match: Match) -> Point | None:
    clock, source = _read(match.source("time")), match.source()
    is_attached = " " not in source and source[-1].islower() and match.before() in (*_AT, "@")
    if clock is None or not clock.twelve_hour or not (is_attached or source[-1] in "mM"):
        return None
    return Point(clock=in_part(clock, "MO" if match["letter"] == "a" else "AF"))


@RULES.add(
    f"time:(<hour> ({BELOW_100} | oh <ones>)? | #decimal | #integer | #year) oclock? {_HALF} {_ZONE}?",
    f"time:(<hour>) (oclock | ish) {_ZONE}?",
)
def _hour(match: Match) -> Point | None:
    if match["half"] == "am" and match["time"].isalpha() and match.after() == "i":
        return None  # "Which one am I?"
    if not match["half"] and not re.search("clock|ish", match.source().lower()):
        counted = match.before() not in (*_AT, "#dash", "#possessive", "is", "was", "nearly", "almost")
        if counted or match["time"] in ("#year", "#integer"):
            return None
    return _qualified(match, _read(match.words("time")))


@RULES.add(
    "time:(#year | #integer | #decimal) "
    "(zone:(<zone>) | local time? | (hrs | hours | h) (local time | inner:(<zone>))?)"
)
def _military(match: Match) -> Point | None:
    source = match.source("time")
    if not re.fullmatch(r"[0-9]{2}\.?[0-9]{2}", source):
        return None
    if not (match["zone"] or match["inner"] or _follows_at(match) or _follows_day(match) or source[0] == "0"):
        return None
    if match["zone"] and not match.source("zone").isupper():
        return None
    clock = _read(source)
    return _qualified(match, clock and replace(clock, twelve_hour=False, military=True))


def _follows_at(match: Match) -> bool:
    """Whether "at" or "at about" stands before it."""
    keys = [key for distance in (1, 2, 3) if (key := match.before(distance)) not in _ROUGH]
    return bool(keys) and keys[0] in ("at", "@") and (match.before() != "." or match.before(2) in _ROUGH)


def _follows_day(match: Match) -> bool:
    """Whether a day stands before it, with or without "at"."""
    distance = 2 if match.before() in ("at", "@", "around", "about", "by") else 1
    distance += match.before(distance) in (",", "at")
    key = match.before(distance)
    in_date = key in ("#day", "#year") and {match.before(distance + 1), match.before(distance + 3)} & {
        *MONTH_NAMES
    }
    return (
        key in _DAYS
        or bool(in_date)
        or (key in MONTH_NAMES and match.before(distance + 1) in ("#day", "#nth"))
    )


def _heads_an_entry(match: Match) -> bool:
    """Whether four digits are a log's time: after its date, or among lines such as "0540 Sailed"."""
    if match.before() == "#year" and match.after() == "#dash":
        return _follows_day(match)
    if not (match.opens_line() and match.beside_name(1)):
        return False
    start = match.tokens[match.found.start()].start
    return bool(_LOG_ENTRY.search(match.text, max(0, start - 1_000), start + 7))


@RULES.add("time:(#year | #integer)")
def _four_digits(match: Match) -> list[Mention] | None:
    source = match.source()
    if len(source) != 4 or (clock := _read(source)) is None:
        return None
    clock = replace(clock, twelve_hour=False, military=True)
    if is_clock_before_weekday(match):
        in_utc = any(match.after(distance) in ("utc", "gmt") for distance in range(2, 5))
        return [match.mention(Point(clock=replace(clock, zone=0 if in_utc else None)))]
    if _heads_an_entry(match):
        return [match.mention(Point(clock=clock))]
    padded, after_digits = source[0] == "0", match.before() in ("#iso", "#numeric", "#logdate")
    if not (_follows_at(match) or after_digits or (padded and match.before() in (*_AT, "#dash"))):
        return None
    opens = match.text_before(20).rstrip(" .").endswith(("At", "At approximately", "At about", "At approx"))
    if not (match.pauses() or ((opens or padded) and not match.after().endswith(("s", "feet", "ft")))):
        return None
    # "The index closed at 1805" is no time, unless the text has told of others like it.
    is_sure = padded or opens or after_digits or _follows_day(match) or match.after() == "on"
    return [match.mention(Point(clock=clock), doubtful=not (is_sure or match.before() in _ROUGH))]


@RULES.add("time:(#decimal)")
def _dotted(match: Match) -> Point | None:
    if not re.fullmatch(r"[0-9]{1,2}\.[0-5][0-9]", match.source()):
        return None
    if not (_follows_at(match) or match.before() in ("#iso", *WEEKDAY_NAMES, "tomorrow")):
        return None
    before_day = match.after() in _AFTER_HOUR and (match.after() != "on" or match.after(2) in _DAYS)
    # "Closed on Friday at 14.30" may be a price.
    is_price = any(match.before(distance) in _PRICED for distance in range(2, 7))
    is_time = _follows_day(match) or before_day or match.before(2) in _APPOINTED or match.source()[0] == "0"
    if is_price or not is_time or not (match.pauses() or before_day or match.before() == "#iso"):
        return None
    clock = _read(match.source())
    return Point(clock=replace(clock, spoken=False)) if clock else None


def is_clock_before_weekday(match: Match) -> bool:
    """Whether four digits are a time of day, as in "(2053 Wednesday night, UTC)"."""
    return len(match.source()) == 4 and match.before() in ("(", "at") and match.after() in WEEKDAY_NAMES


@RULES.add("time:(<hour> (fifteen | thirty | forty five | twenty | ten)?)")
def _bare_hour(match: Match) -> Point | None:
    # "At nine she slept" opens a sentence; later in one, "married at nine" could as well be an age.
    opens = match.before(2) in ("", ".", "#paragraph") and match.after() in words("she he they we i the ,")
    in_words = match["time"].isalpha() and match["time"] != "one"
    is_said = _follows_day(match) or match.before(2) in _APPOINTED
    is_said = is_said and match.pauses() and match.after() not in ("to", "in", "#dash", "or", "and", "a")
    introduced = _follows_at(match) or (match.before() == "around" and is_said)
    if not introduced or not (match.after() in _AFTER_HOUR or (opens and in_words) or is_said):
        return None
    if match.source().startswith("0"):
        return None
    if match.after() == "on" and not {match.after(2), match.after(3)} & {*WEEKDAY_NAMES, *MONTH_NAMES}:
        return None
    return _qualified(match, _read(match.words("time")))


@RULES.add(
    f"minutes:(half | a? quarter | {BELOW_100} | #day | #integer) unit:(minutes | mins | min)?"
    f" way:(past | to | after | before | till) time:(<hour> | noon | midnight) oclock? {_HALF}?"
)
def _past_the_hour(match: Match) -> Point | None:
    spelt = match["minutes"].split()[-1]
    minutes = {"half": 30, "quarter": 15}.get(spelt) or int(parse_number(match.words("minutes")) or 0)
    # "Five to ten" is more often a range than a time.
    forward = match["way"] in ("past", "after")
    if match["way"] in ("after", "before") and not (match.pauses() and (match["unit"] or spelt == "quarter")):
        return None
    doubtful = not forward and spelt != "quarter" and not match["unit"]
    if doubtful and not (match.before() == "at" and spelt in ("five", "ten", "twenty")):
        return None
    if not forward and (match.after() in UNIT_WORDS or match.before() == "from" or spelt == "half"):
        return None
    named = {"noon": Clock(hour=12), "midnight": Clock(hour=24)}.get(match["time"])
    point = _qualified(match, named or _read(match.words("time")))
    if not 0 < minutes < 60 or point is None or point.clock is None or point.clock.hour is None:
        return None
    hour, minute = divmod(60 * point.clock.hour + (minutes if forward else -minutes), 60)
    hour = hour % 24 or (12 if point.clock.twelve_hour else 0)
    return Point(clock=replace(point.clock, hour=hour, minute=minute))


@RULES.add(
    "first:(<hour> | #clock | #decimal) link:(<to> | and | or)"
    f" last:(time:(<hour> | #clock | #decimal) {_HALF} {_ZONE}?)"
)
def _hours_sharing_a_half(match: Match) -> list[Mention] | None:
    first, last = _read(match.words("first")), _qualified(match, _read(match.words("time")))
    if first is None or first.hour is None or last is None or last.clock is None or last.clock.hour is None:
        return None
    if not first.twelve_hour:
        return None
    # The start is the last such hour before the end: 11-1 p.m. starts in the morning.
    hour = first.hour % 12 + (12 if last.clock.hour >= 12 else 0)
    if (hour, first.minute) > (last.clock.hour, last.clock.minute):
        hour = (hour + 12) % 24
    first = replace(first, hour=hour, zone=last.clock.zone, twelve_hour=False)
    return [match.mention(Point(clock=first), "first"), match.mention(last, "last")]


@RULES.add(f"(#day | twelve)? name:(noon | midday | midnight) {_ZONE}?")
def _noon_or_midnight(match: Match) -> Point | None:
    in_title = (
        match.before() == "high"
        or match.after() in _DAILY
        or (match.source().istitle() and match.beside_name(1))
    )
    if in_title and match.after() not in WEEKDAY_NAMES:
        return None
    if match.source()[0].isdigit() and not match.source().startswith("12"):
        return None
    return _qualified(match, Clock(hour=24 if match["name"] == "midnight" else 12))


@RULES.add("half time:(<hour>)")
def _half_past(match: Match) -> Point | None:
    """The British "half seven" is 7:30."""
    is_time = match.before() in _AT and (match.pauses() or match.after() in _AFTER_HOUR)
    clock = _read(match.words("time")) if is_time or match.after() in ("tonight", "tomorrow") else None
    return Point(clock=replace(clock, minute=30)) if clock and clock.twelve_hour else None


@RULES.add("half:(am | pm | eve)")
def _half_of_a_day(match: Match) -> Point | None:
    follows_day = match.before() in (*WEEKDAY_NAMES, "tomorrow", "yesterday") and match.after() != "i"
    part = {"am": "MO", "pm": "AF", "eve": "EV"}[match["half"]]
    return Point(clock=Clock(part=part)) if follows_day and match.pauses() else None


@RULES.add("this half:(am | pm)")
def _half_of_today(match: Match) -> Point | None:
    is_title = match["half"] == "pm" and not match.pauses()
    return None if is_title else Point(Shift("day"), Clock(part="MO" if match["half"] == "am" else "AF"))


@RULES.add(f"{STEP} part:(<part>)", "the part:(<part>) way:(before | after)")
def _part_of_a_near_day(match: Match) -> Point | None:
    if match["way"]:
        if match.after().isalpha():
            return None  # "The night before the wedding" counts from an event.
        shift = Shift("day", 1 if match["way"] == "after" else -1, from_story=True)
    elif match["step"] == "the last":
        return None
    else:
        direction, from_story = read_step(match["step"])
        shift = Shift("day", direction, from_story or match["step"] == "next")
    return Point(shift, Clock(part=DAY_PARTS[match["part"]]))


@RULES.add("tonight")
def _tonight(match: Match) -> Point:
    return Point(Shift("day"), Clock(part="NI"))


@RULES.add("all part:(morning | afternoon | evening) long?")
def _whole_part_of_day(match: Match) -> Point | None:
    return None if match.after() in _DAILY else Point(clock=Clock(part=DAY_PARTS[match["part"]]))


@RULES.add(f"(the {STAGE}?)? part:(<part>) hours?", "overnight", "the small:(early | small | wee) hours")
def _part_of_day(match: Match) -> Point | Fixed | None:
    before = match.before()
    if match.source().lower() == "night" and before in ("at", "by"):
        return Fixed("SET", "XXXX-XX-XXTNI")  # A habit, not a night.
    if match["small"]:
        return Point(clock=Clock(part="MO"))
    after_day = before in WEEKDAY_NAMES or before in words("yesterday tomorrow today #iso #numeric christmas")
    after_day = after_day or (before in ("#day", "#nth") and match.before(2) in MONTH_NAMES)
    introduced = before in words(
        "in at by during until on before after around through throughout into early late mid"
    )
    introduced = introduced or (before == "of" and match.before(2) in words("start beginning middle end"))
    if match["part"] and not (after_day or introduced):
        return None
    if match["part"] and not after_day and match.after() in _DAILY - {"hours"}:
        return None
    if match.source().lower() == f"{match['part']} hours" and not after_day and before not in MODIFIER_WORDS:
        return None
    if not match["part"] and before in ("an", "the"):
        return None
    return Point(clock=Clock(part=DAY_PARTS[match["part"] or "night"]))
