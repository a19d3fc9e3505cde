"""Finding time expressions: match the rules, take in modifiers, and join the parts of one expression."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from whenabouts.text.layout import ITEM, PARAGRAPH
from whenabouts.text.parsed import Text
from whenabouts.timex.doubts import confirmed
from whenabouts.timex.lexicon import CLASSES, FUNCTION_WORDS
from whenabouts.timex.meanings import (
    Clock,
    Day,
    Elapsed,
    Fixed,
    Loose,
    Mention,
    Named,
    Numeric,
    Point,
    Shift,
    is_one_day,
)
from whenabouts.timex.notation import UNKNOWN, Grammar, Match
from whenabouts.timex.rules import RULES, loose
from whenabouts.timex.rules.clocks import in_part
from whenabouts.timex.rules.common import is_date
from whenabouts.timex.story import day_of, is_weekday
from whenabouts.timex.tokens import Token, tokenize

_RUN = re.compile(f"[^{UNKNOWN}]+")
#: No modifier or link between two parts is longer than this many characters.
_REACH = 40

_NEW_BLOCK = re.compile(f"{PARAGRAPH}|{ITEM}")

_PART_OF = {
    "early": "START", "earlier": None, "earlier in": None, "the beginning of": "START",
    "the start of": "START",
    "early in": "START", "mid": "MID", "the middle of": "MID", "late": "END", "late in": "END", "later": None,
    "later in": None, "the end of": "END", "end of": "END", "beginning of": "START", "start of": "START",
    "middle of": "MID", "the close of": "END", "the early part of": "START", "the first part of": "START",
    "the latter part of": "END", "the later part of": "END",
}  # fmt: skip
_AMOUNT = {
    "about": "APPROX", "around": "APPROX", "roughly": "APPROX", "approximately": "APPROX", "some": "APPROX",
    "nearly": "LESS_THAN", "almost": "LESS_THAN", "less than": "LESS_THAN", "under": "LESS_THAN",
    "fewer than": "LESS_THAN", "more than": "MORE_THAN", "over": "MORE_THAN", "longer than": "MORE_THAN",
    "at least": "EQUAL_OR_MORE", "no less than": "EQUAL_OR_MORE", "up to": "EQUAL_OR_LESS",
    "at most": "EQUAL_OR_LESS", "no more than": "EQUAL_OR_LESS",
}  # fmt: skip
#: A date cannot be MORE_THAN. These are its modifiers where it lies that far back, and that far ahead.
_BOUNDS = {
    "MORE_THAN": ("BEFORE", "AFTER"), "EQUAL_OR_MORE": ("ON_OR_BEFORE", "ON_OR_AFTER"),
    "LESS_THAN": ("AFTER", "BEFORE"), "EQUAL_OR_LESS": ("ON_OR_AFTER", "ON_OR_BEFORE"),
}  # fmt: skip
_ROUGHLY = {word: mod for word, mod in _AMOUNT.items() if mod == "APPROX" and word != "some"}
_DISTANCE = re.compile(r"\A(?!the ).*\b(?:ago|later|earlier|before|after|prior|previously|now|back|hence)\Z")
#: "6:15 a.m. Tokyo time on 2 March".
_LOCAL_TIME = re.compile(r"\A,? ?\(?(?:[A-Z][\w.]*|local)(?: [A-Z]\w*){0,2} [Tt]ime\)?")
#: A date that is a noun's, or that starts a range, is not what a distance before it counts from.
_GOES_ON = re.compile(
    r"'s\b| ?[-–] ?[0-9]| (?!(?:and|but|at|when|the|he|she|it|they|we|i|in|on|for|is|was)\b)[a-z]"
)
_MEASURE = re.compile(r"\b(?:for|within|the|of|lasted|took|spent) ", re.IGNORECASE)
_LAST_WORDS = re.compile(r"(?<![\w'’])(?:[a-z]+[\s\-‐‑]+){1,4}\Z", re.IGNORECASE)


@cache
def _grammar() -> Grammar:
    return Grammar([*loose.RULES, *RULES], CLASSES)


def find(text: str | Text) -> list[Mention]:
    """The time expressions of `text`, in text order and without overlaps, in linear time."""
    tidy = Text.of(text).tidy
    return [mention.at(*tidy.outward(mention.start, mention.end)) for mention in _find(tidy.text)]


def find_wording(sentence: str) -> list[Mention]:
    """As `find`, for a sentence with single spaces, and with the `Loose` wording about time too."""
    return _find(sentence, with_loose=True)


def _find(text: str, *, with_loose: bool = False) -> list[Mention]:
    found: list[Mention] = []
    for matched in confirmed(text, _matches(text, tokenize(text), with_loose)):
        mention = _modified(text, matched, found[-1].end if found else 0)
        if len(found) > 1 and (joined := _past_other_zone(text, found[-2], found[-1], mention)):
            del found[-2:]
            mention = joined
        while found and (joined := _joined(text, found[-1], mention)):
            found.pop()
            mention = joined
        found.append(mention)
    return found


def _matches(text: str, tokens: Sequence[Token], with_loose: bool) -> Iterator[Mention]:
    """The leftmost longest matches that their readers accept."""
    grammar = _grammar()
    encoded = grammar.encode([token.key for token in tokens])
    for run in _RUN.finditer(encoded):
        position, end = run.span()
        while end > position and tokens[end - 1].key in FUNCTION_WORDS:
            end -= 1
        while position < end:
            candidates = [
                (found, reader)
                for pattern, reader in grammar.rules.get(encoded[position], ())
                if (found := pattern.match(encoded, position))
            ]
            position += 1
            for found, reader in sorted(candidates, key=lambda candidate: -candidate[0].end()):
                match = Match(text, tokens, found)
                if (read := reader(match)) is not None and (with_loose or not isinstance(read, Loose)):
                    yield from read if isinstance(read, list) else [match.mention(read)]
                    position = found.end()
                    break


def _modified(text: str, mention: Mention, floor: int) -> Mention:
    """`mention` with the "late" or "more than" before it, which TIMEX3 counts as a part of it."""
    meaning, source = mention.meaning, text[mention.start : mention.end].lower()
    if isinstance(meaning, Loose):
        return mention
    if inner := re.match(r"the\s+(early|mid|late)\b", source):
        return replace(mention, mod=_PART_OF[inner[1]])
    table: dict[str, str | None] = {}
    if isinstance(meaning, Fixed):
        if (
            meaning.type == "DURATION"
            and not source.startswith(("the", "recent"))
            and "X" not in meaning.value
        ):
            table = {**_AMOUNT}
        elif meaning.type == "DATE" and not meaning.value.endswith("REF"):
            table = _PART_OF
            if inner := re.match("early|mid|late", source):
                return replace(mention, mod=_PART_OF[inner[0]])
    elif isinstance(meaning, Elapsed):
        table = _PART_OF if meaning.origin is None else {}
    elif meaning.day is None and meaning.clock and meaning.clock.hour is not None:
        table = {**_ROUGHLY}
    elif isinstance(meaning.day, Shift) and _DISTANCE.search(source):
        table = {word: _bound(mod, meaning.day.amount) for word, mod in _AMOUNT.items()}
    elif source.endswith("end") and not source.endswith("weekend"):
        return replace(mention, mod="END")
    else:
        table = _PART_OF
    lead = _LAST_WORDS.search(text, max(floor, mention.start - _REACH), mention.start)
    if lead:
        words = list(re.finditer(r"[^\s\-‐‑]+", lead[0]))
        for index, word in enumerate(words):
            phrase = " ".join(later[0].lower() for later in words[index:])
            if phrase in table and not _NEW_BLOCK.search(lead[0], word.start()):
                return replace(mention, start=lead.start() + word.start(), mod=table[phrase])
    return mention


def _bound(mod: str | None, amount: float) -> str | None:
    return _BOUNDS[mod][amount > 0] if mod in _BOUNDS else mod


def _joined(text: str, left: Mention, right: Mention) -> Mention | None:
    """One mention for two that are parts of the same expression: "9 a.m." on "Monday"."""
    if right.start - left.end > _REACH or isinstance(left.meaning, Loose):
        return None
    gap = text[left.end : right.start]
    if _NEW_BLOCK.search(gap):
        return None
    link = " ".join(_LOCAL_TIME.sub("", gap).lower().replace(",", " , ").split()).removesuffix(" approx.")
    if not isinstance(right.meaning, Point):
        # "At 9 a.m. every Monday".
        if isinstance(left.meaning, Point) and isinstance(right.meaning, Fixed) and link in ("", "on"):
            recurring = _recurrence(right.meaning, "at", left.meaning)
            return Mention(left.start, right.end, recurring) if recurring else None
        return None
    # In a log, a line that starts with digits starts a new entry.
    has_clock = isinstance(left.meaning, Point) and left.meaning.clock is not None
    if has_clock and "\n" in gap and not link and text[right.start].isdigit():
        return None
    # The full stop of "5 a.m." may end the sentence too: "The next day" then starts another.
    if text[left.end - 1] == "." and text[right.start].isupper() and isinstance(right.meaning.day, Shift):
        return None
    if isinstance(left.meaning, Elapsed) or (
        isinstance(left.meaning, Fixed) and left.meaning.type == "DURATION"
    ):
        if not (meaning := _from_a_day(text, left, link, right)):
            return None
        return Mention(
            left.start, right.end, meaning, _bound(left.mod, meaning.plus.amount if meaning.plus else 0)
        )
    if isinstance(left.meaning, Fixed):
        recurring = _recurrence(left.meaning, link, right.meaning)
        return Mention(left.start, right.end, recurring) if recurring else None
    if link in ("before", "after"):
        return _weekday_beside(text, left, link, right)
    meaning = _point(left.meaning, link, right.meaning)
    return Mention(left.start, right.end, meaning, left.mod or right.mod) if meaning else None


def _past_other_zone(text: str, clock: Mention, aside: Mention, day: Mention) -> Mention | None:
    """Join a clock time and its day across the same time in another zone: "3 p.m. (1400 GMT) on Tuesday"."""
    are_clocks = all(isinstance(each.meaning, Point) and not each.meaning.day for each in (clock, aside))
    opens = _LOCAL_TIME.sub("", text[clock.end : aside.start]).strip() == "("
    if not (are_clocks and opens and text.startswith(")", aside.end)):
        return None
    return _joined(text, clock.at(clock.start, aside.end + 1), day)


def _weekday_beside(text: str, left: Mention, link: str, right: Mention) -> Mention | None:
    """Join a weekday and the date that it is next to: "the Friday before Christmas"."""
    weekday, point = day_of(left), right.meaning
    assert isinstance(point, Point)
    if not (is_weekday(weekday) and isinstance(weekday, Named) and isinstance(point.day, Named)):
        return None
    if text[max(0, left.start - 4) : left.start].lower() != "the " or _GOES_ON.match(text, right.end):
        return None
    if point.plus or point.beside or point.day.widened or not (point.day.holiday or point.day.day):
        return None
    assert isinstance(left.meaning, Point)
    beside = replace(weekday, direction=1 if link == "after" else -1)
    return Mention(
        left.start - 4, right.end, Point(point.day, left.meaning.clock or point.clock, beside=beside)
    )


def _from_a_day(text: str, left: Mention, link: str, right: Mention) -> Point | None:
    """Join a distance and the day that it counts from: "two weeks from tomorrow", "the night of 3 May"."""
    distance, point = left.meaning, right.meaning
    assert isinstance(point, Point)
    if point.day is None or point.plus or point.beside or not is_one_day(point.day):
        return None
    if isinstance(distance, Elapsed):
        if distance.origin or link not in ("of", "before", "after", "following", "prior to"):
            return None
        plus = Shift(distance.unit, distance.amount) if distance.amount else None
        if plus and _GOES_ON.match(text, right.end):
            return None
        return Point(point.day, Clock(part=distance.part) if distance.part else point.clock, plus)
    assert isinstance(distance, Fixed)
    length = re.fullmatch(r"P([0-9]+)([DWMY])", distance.value)
    is_measure = _MEASURE.search(text, max(0, left.start - 12), left.start + 4)
    if not length or link not in ("from", "after", "before") or is_measure or _GOES_ON.match(text, right.end):
        return None
    if re.search("business|working|trading", text[left.start : left.end], re.IGNORECASE):
        return None
    if link == "from" and not (
        isinstance(point.day, Shift) or (isinstance(point.day, Named) and not point.day.month)
    ):
        return None  # "Six months from 1 May" is as likely to be a term.
    if link == "from" and isinstance(point.day, Named) and point.day == Named(weekday=point.day.weekday):
        point = replace(point, day=replace(point.day, direction=1))
    unit = {"D": "day", "W": "week", "M": "month", "Y": "year"}[length[2]]
    return replace(point, plus=Shift(unit, int(length[1]) * (-1 if link == "before" else 1)))


def _recurrence(left: Fixed, link: str, right: Point) -> Fixed | None:
    """Join a recurring day and a clock time: every Monday at 9 a.m."""
    day, _, part = ("XXXX-XX-XX" if left.value == "P1D" else left.value).partition("T")
    if (
        left.type != "SET"
        or link not in ("at", "", "@")
        or right.day
        or not right.clock
        or right.clock.hour is None
    ):
        return None
    if not re.fullmatch("XXXX-(XX-XX|WXX-[1-7])", day) or ":" in part:
        return None
    clock = in_part(right.clock, part) if part else right.clock
    return Fixed("SET", f"{day}T{(clock.hour or 0) % 24:02d}:{clock.minute:02d}")


def _point(left: Point, link: str, right: Point) -> Point | None:
    day = left.day or right.day
    if left.day and right.day:
        if left.plus or right.plus or left.beside or right.beside:
            return None
        day = _one_day(left.day, link, right.day)
        if day is None or (left.clock and right.clock and right.clock.hour is None):
            return None
    elif left.day:
        if link not in ("", ",", "at", ", at", "in", "@", ":", "/", "by") or not is_one_day(left.day):
            return None
    elif right.day:
        if link not in ("", ",", "on", ", on", "of") or not is_one_day(right.day):
            return None
    elif link not in ("", "in", "on", "at"):
        return None
    clock = left.clock or right.clock
    if left.clock and right.clock and (clock := _one_clock(left.clock, right.clock)) is None:
        return None
    return Point(day, clock, left.plus or right.plus, left.beside or right.beside)


def _one_clock(left: Clock, right: Clock) -> Clock | None:
    exact, rough = (left, right) if right.hour is None else (right, left)
    if exact.hour is None or rough.hour is not None or rough.part is None:
        return None
    if rough.part == "NI" and exact.hour < 5 and not exact.twelve_hour:
        return replace(exact, hour=exact.hour + 24)  # 2 a.m. on Friday night is on Saturday.
    return in_part(exact, rough.part)


def _one_day(left: Day, link: str, right: Day) -> Day | None:
    if isinstance(left, Shift):
        if right == Shift("day") and left.unit == "week" and not (link or left.from_story or left.vague):
            return Shift("day", 7 * left.amount)  # "A week ago today".
        near_day = left.unit == "day" and not left.from_story
        if near_day and link in ("", ",") and isinstance(right, Named) and right.month and right.day:
            return right
        if left.unit == "year" and link in ("in", "on") and isinstance(right, Named) and right.month:
            return _one_day(right, "of", left)
        if (
            left.unit == "month"
            and link == "on"
            and isinstance(right, Named)
            and right == Named(day=right.day)
        ):
            return _one_day(right, "of", left)
        if left.unit == "week" and link in ("on", "", ",") and isinstance(right, Named) and not right.month:
            return _one_day(right, "of", left)
        return None
    if not isinstance(left, Named) or left.year is not None or left.within:
        return None
    only_weekday = left.weekday is not None and left.day is None and left.nth is None
    if isinstance(right, Shift):
        holds = (
            "week" if only_weekday else "year" if left.month or left.period not in (None, "WE") else "month"
        )
        near = abs(right.amount) <= 1 and not right.vague and left.direction is None
        fits = right.unit == holds and link in ("", "of", "in") and not left.holiday and left.period != "WE"
        return replace(left, within=right) if near and fits else None
    if only_weekday and link in ("", ","):
        if isinstance(right, Numeric):
            return right
        if right.day and right.weekday is None:
            return replace(right, weekday=left.weekday)
    # The year comes last in "Tue Mar 3 02:14:05 UTC 2020".
    only_year = isinstance(right, Named) and right.year and right == Named(year=right.year)
    if only_year and isinstance(right, Named) and left.month and left.day and not link:
        return replace(left, year=right.year) if is_date(left.month, left.day, right.year) else None
    return None
