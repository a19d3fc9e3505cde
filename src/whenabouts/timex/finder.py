"""Finding time expressions: match the rules, take in modifiers, and join the parts of one expression."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from whenabouts.text.layout import ITEM, PARAGRAPH
from whenabouts.text.parsed import Text
from whenabouts.timex import clocks, dates, lengths
from whenabouts.timex.lexicon import CLASSES, FUNCTION_WORDS
from whenabouts.timex.meanings import Clock, Day, Fixed, Meaning, Mention, Named, Numeric, Point, Shift
from whenabouts.timex.notation import UNKNOWN, Grammar, Match
from whenabouts.timex.tokens import Token, tokenize

_RUN = re.compile(f"[^{UNKNOWN}]+")
#: No modifier or link between two parts is longer than this many characters.
_REACH = 40

_NEW_BLOCK = re.compile(f"{PARAGRAPH}|{ITEM}")

_PART_OF = {
    "early": "START", "earlier": None, "earlier in": None, "the beginning of": "START",
    "the start of": "START",
    "early in": "START", "mid": "MID", "the middle of": "MID", "late": "END", "late in": "END", "later": None,
    "later in": None, "the end of": "END",
}  # fmt: skip
_AMOUNT = {
    "about": "APPROX", "around": "APPROX", "roughly": "APPROX", "approximately": "APPROX", "some": "APPROX",
    "nearly": "LESS_THAN", "almost": "LESS_THAN", "less than": "LESS_THAN", "under": "LESS_THAN",
    "fewer than": "LESS_THAN", "more than": "MORE_THAN", "over": "MORE_THAN", "longer than": "MORE_THAN",
    "at least": "EQUAL_OR_MORE", "no less than": "EQUAL_OR_MORE", "up to": "EQUAL_OR_LESS",
    "at most": "EQUAL_OR_LESS", "no more than": "EQUAL_OR_LESS",
}  # fmt: skip
_ROUGHLY = {word: mod for word, mod in _AMOUNT.items() if mod == "APPROX" and word != "some"}
_LAST_WORDS = re.compile(r"(?<![\w'’])(?:[a-z]+[\s\-‐‑]+){1,3}\Z", re.IGNORECASE)


@cache
def _grammar() -> Grammar:
    return Grammar([*dates.RULES, *clocks.RULES, *lengths.RULES], CLASSES)


def find(text: str | Text) -> list[Mention]:
    """The time expressions of `text`, in text order and without overlaps, in linear time."""
    tidy = Text.of(text).tidy
    return [mention.at(*tidy.outward(mention.start, mention.end)) for mention in _find(tidy.text)]


def _find(text: str) -> list[Mention]:
    found: list[Mention] = []
    for matched in _matches(text, tokenize(text)):
        mention = _modified(text, matched, found[-1].end if found else 0)
        while found and (joined := _joined(text, found[-1], mention)):
            found.pop()
            mention = joined
        found.append(mention)
    return found


def _matches(text: str, tokens: Sequence[Token]) -> Iterator[Mention]:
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
                for pattern, reader in grammar.rules
                if (found := pattern.match(encoded, position))
            ]
            position += 1
            for found, reader in sorted(candidates, key=lambda candidate: -candidate[0].end()):
                match = Match(text, tokens, found)
                if (read := reader(match)) is not None:
                    yield from read if isinstance(read, list) else [match.mention(read)]
                    position = found.end()
                    break


def _modified(text: str, mention: Mention, floor: int) -> Mention:
    """`mention` with the "late" or "more than" before it, which TIMEX3 counts as a part of it."""
    meaning, source = mention.meaning, text[mention.start : mention.end].lower()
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
    elif meaning.day is None and meaning.clock and meaning.clock.hour is not None:
        table = {**_ROUGHLY}
    elif isinstance(meaning.day, Shift) and source.endswith(("ago", "later", "earlier")):
        table = {**_AMOUNT}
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


def _joined(text: str, left: Mention, right: Mention) -> Mention | None:
    """One mention for two that are parts of the same expression: "9 a.m." on "Monday"."""
    if right.start - left.end > _REACH or not isinstance(right.meaning, Point):
        return None
    gap = text[left.end : right.start]
    if _NEW_BLOCK.search(gap):
        return None
    link = " ".join(gap.lower().replace(",", " , ").split())
    # In a log, a line that starts with digits starts a new entry.
    has_clock = isinstance(left.meaning, Point) and left.meaning.clock is not None
    if has_clock and "\n" in gap and not link and text[right.start].isdigit():
        return None
    # The full stop of "5 a.m." may end the sentence too: "The next day" then starts another.
    if text[left.end - 1] == "." and text[right.start].isupper() and isinstance(right.meaning.day, Shift):
        return None
    if isinstance(left.meaning, Fixed):
        meaning: Meaning | None = _recurrence(left.meaning, link, right.meaning)
    else:
        meaning = _point(left.meaning, link, right.meaning)
    return Mention(left.start, right.end, meaning, left.mod or right.mod) if meaning else None


def _recurrence(left: Fixed, link: str, right: Point) -> Fixed | None:
    """Join a recurring day and a clock time: every Monday at 9 a.m."""
    day, _, part = ("XXXX-XX-XX" if left.value == "P1D" else left.value).partition("T")
    if left.type != "SET" or link != "at" or right.day or not right.clock or right.clock.hour is None:
        return None
    if not re.fullmatch("XXXX-(XX-XX|WXX-[1-7])", day) or ":" in part:
        return None
    clock = clocks.in_part(right.clock, part) if part else right.clock
    return Fixed("SET", f"{day}T{(clock.hour or 0) % 24:02d}:{clock.minute:02d}")


def _point(left: Point, link: str, right: Point) -> Point | None:
    day = left.day or right.day
    if left.day and right.day:
        day = _one_day(left.day, link, right.day)
        if day is None or (left.clock and right.clock and right.clock.hour is None):
            return None
    elif left.day:
        if link not in ("", ",", "at", ", at", "in", "@", ":") or not is_one_day(left.day):
            return None
    elif right.day:
        if link not in ("", ",", "on", ", on", "of") or not is_one_day(right.day):
            return None
    elif link not in ("", "in", "on", "at"):
        return None
    clock = left.clock or right.clock
    if left.clock and right.clock and (clock := _one_clock(left.clock, right.clock)) is None:
        return None
    return Point(day, clock)


def is_one_day(day: Day) -> bool:
    """Whether `day` names a single day, which a time of day can then be a part of."""
    if isinstance(day, Named):
        return not day.whole_week and (day.day, day.weekday, day.holiday) != (None, None, None)
    return isinstance(day, Numeric) or (day.unit == "day" and not day.vague)


def _one_clock(left: Clock, right: Clock) -> Clock | None:
    exact, rough = (left, right) if right.hour is None else (right, left)
    if exact.hour is None or rough.hour is not None or rough.part is None:
        return None
    if rough.part == "NI" and exact.hour < 5 and not exact.twelve_hour:
        return replace(exact, hour=exact.hour + 24)  # 2 a.m. on Friday night is on Saturday.
    return clocks.in_part(exact, rough.part)


def _one_day(left: Day, link: str, right: Day) -> Day | None:
    if isinstance(left, Shift):
        near_day = left.unit == "day" and not left.from_story
        if near_day and link in ("", ",") and isinstance(right, Named) and right.month and right.day:
            return right
        if left.unit == "week" and link == "on" and isinstance(right, Named):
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
        fits = right.unit == holds and link in ("", "of") and not left.holiday and left.period != "WE"
        return replace(left, within=right) if near and fits else None
    if only_weekday and link in ("", ","):
        if isinstance(right, Numeric):
            return right
        if right.day and right.weekday is None:
            return replace(right, weekday=left.weekday)
    # The year comes last in "Tue Mar 3 02:14:05 UTC 2020".
    only_year = isinstance(right, Named) and right.year and right == Named(year=right.year)
    if only_year and isinstance(right, Named) and left.month and left.day and not link:
        return replace(left, year=right.year) if dates.is_date(left.month, left.day, right.year) else None
    return None
