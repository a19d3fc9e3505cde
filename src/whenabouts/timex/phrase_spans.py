"""The phrases that say when, how long or how often: the grammar's expressions with the words around them.

A phrase is wider than a TIMEX3 extent. It takes in the preposition, hedges and both ends of a range: "for
about an hour or so", "from 1990 to 2005". Mining labels events by these, and hides them from the model.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from whenabouts.timex.finder import find_wording
from whenabouts.timex.meanings import Elapsed, Fixed, Loose, Mention, Named, Point, Shift
from whenabouts.timex.vocabulary import MONTH_PATTERN, SEASON_PATTERN, TIME_OF_DAY_PATTERN, UNIT_PATTERN

#: What a phrase is, by example.
KINDS = {
    "rate": "twice a week, every morning, daily, on Mondays",
    "compound": "three-day, hour-long",
    "offset": "two days ago, one day, years later, on day 4",
    "window": "the past three years, recent weeks, the next day",
    "whole": "all day, the whole night, overnight",
    "era": "the 1990s, the 19th century",
    "point": "Monday night, March 3, the summer, noon, 7 pm",
    "deictic": "yesterday, last year",
    "amount": "about 15 minutes, hours",
    "year": "2007",
}


@dataclass(frozen=True, slots=True)
class TimePhrase:
    """A phrase at `start:end`. Its preposition, which may be empty, ends before `core`."""

    start: int
    core: int
    end: int
    kind: str
    preposition: str
    #: The lower-cased tokens from `core` on.
    words: tuple[str, ...]
    #: Whether it modifies the next noun: "the Monday meeting", "last year's vote".
    attributive: bool


def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'’-])(?:{pattern}) \Z", re.IGNORECASE)


_REACH = 40
_WORD = re.compile(
    r"[ap]\.m\b|o['’]clock|\d+(?:[.,:/]\d+){0,3}(?:(?:st|nd|rd|th|s)\b)?|['’]s\b|[^\W\d_]+|\S", re.I
)
_HEDGE = (
    r"(?:about|around|approximately|roughly|nearly|almost|over|under|just|only|barely|some|mere|well|another"
    r"|at least|at most|up to|close to|(?:no )?(?:more|less|fewer|longer) than|as (?:long|little|much) as"
    r"|an? (?:additional|extra|further|full|good|little|total of)|exactly|like|so|too|quite)"
)
_HEDGES = {
    **dict.fromkeys(("amount", "offset"), _ending(rf"{_HEDGE}(?: {_HEDGE})?")),
    "rate": _ending(rf"(?!so |too |like ){_HEDGE}|once|every|(?<=on )the"),
    "whole": _ending("almost|nearly"),
}
_EDGE = _ending(
    r"(?:early|late|earlier|later|mid)(?: in| on)?|the (?:start|beginning|middle|end|rest|remainder) of"
)
_PREPOSITION = _ending(
    r"(?:(?:early|late|earlier|later|from|starting|beginning|even) )?(?:as (?:early|late|recently|soon) as"
    r"|as of|prior to|ahead of|up (?:to|until)|back in"
    r"|(?:at|by) (?:about|around)"
    r"|(?:shortly|just|right|sometime|soon|ever) (?:before|after|in|since|around)|on|in|at|for|during"
    r"|by|until|till|since|from|through|throughout|over|within|after|before|around|between|of|to|into|past)"
    r"|starting"
)
#: The grammar takes these into an extent as modifiers, but they do a preposition's work.
_LEADING = re.compile(r"(?:(?:early|late|earlier|later) in|around|over|up to) ", re.IGNORECASE)
_TAIL = re.compile(
    r"(?: (?:or (?:so|more|two|longer|less)|on end|at a time|in a row"
    r"|(?:each|more|longer|per side)(?=[.,]))\b)?"
    r"(?P<offset> (?:early|late|ahead(?! of)|in advance|afterwards?)\b)?"
)
_POSSESSIVE = re.compile(r"['’]s\b")
_DETERMINER = re.compile(r"(?:\b(?:the|an?|his|her|its|their|our|my|your)|['’]s) \Z", re.IGNORECASE)
_NOUN = re.compile(r" [^\W\d]")
_COMPOUND = re.compile(
    r"(?:an? |the |nearly |almost )?(?P<core>\S+-(?!long)[a-z]+(?<!s)(?:[- ]long)?|\S*[a-z]-?long)",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:.* )?(?:the (?:past|last|next|coming|first|final|following|previous|same|preceding)|recent|coming)\b"
)
_FROM_HERE = re.compile(r"\b(?:ago|later|earlier|now|afterwards?|before|after|prior|back|time|previously)\Z")
#: In the middle of a sentence these are part of a name: "Election Day", "the Today programme".
_CAPITALISED = re.compile(
    rf"\b(?=[A-Z][a-z])(?i:{UNIT_PATTERN}|{TIME_OF_DAY_PATTERN}|{SEASON_PATTERN}|today|tonight|tomorrow|weekend)\b"
)
_BARE_NAME = re.compile(rf"(?:the )?(?:{MONTH_PATTERN}|{TIME_OF_DAY_PATTERN}|{SEASON_PATTERN}|weekend)")
_INSIDE = ("over", "during", "for", "on", "in", "at", "through", "throughout")
_THE_UNIT = re.compile(rf"the (?:(?!night){UNIT_PATTERN}|weekend)")
_MODIFIED = re.compile(r" (?:(?<=s )of|mornings|afternoons|evenings|nights|days)\b")
_RANGE_LINK = re.compile(r" ?[-–/] ?| (?:to|or|and) ")
_POINT_LINK = re.compile(r",? | (?:on|at|of) ")


def find_time_phrases(sentence: str) -> list[TimePhrase]:
    """The time phrases of `sentence`, which has single spaces, in order and never overlapping."""
    phrases: list[TimePhrase] = []
    for start, end, kind in _expressions(sentence):
        floor = phrases[-1].end if phrases else 0
        if start >= floor:
            phrase = _phrase(
                sentence, start, end, kind.replace("per", "amount"), phrases[-1] if phrases else None
            )
            if _stands_apart(sentence, phrase):
                phrases.append(phrase)
    return phrases


def _stands_apart(sentence: str, phrase: TimePhrase) -> bool:
    """Whether a phrase can be taken from its sentence: it is no part of a name, and no subject or object."""
    name = _CAPITALISED.search(sentence, phrase.core, phrase.end)
    if (
        name
        and sentence[: name.start()].strip("\"“‘'")
        and not sentence.endswith((": ", '"'), 0, name.start())
    ):
        return False
    if sentence.startswith("-", phrase.end) or sentence.endswith("-", 0, phrase.start):
        return phrase.kind == "year"  # "40-year- old", "$15-an-hour".
    if phrase.attributive:
        return True
    source = " ".join(phrase.words)
    if _THE_UNIT.fullmatch(source):
        return phrase.preposition.rpartition(" ")[2] in _INSIDE and not sentence.startswith(
            " since", phrase.end
        )
    if _MODIFIED.match(sentence, phrase.end) and len(phrase.words) == 1:
        return phrase.kind != "point" and phrase.preposition not in ("", "of", "to", "on")  # "Years of cuts".
    if phrase.kind == "year":
        bracketed = sentence[phrase.start - 1 : phrase.start] + sentence[phrase.end : phrase.end + 1] == "()"
        return bool(phrase.preposition) or bracketed or len(phrase.words) > 2
    is_bare_name = _BARE_NAME.fullmatch(source)
    is_object = phrase.preposition in ("", "to", "of") or (
        phrase.preposition in ("for", "on") and len(phrase.words) == 1
    )
    return not (is_bare_name and is_object)


def _expressions(sentence: str) -> Iterator[tuple[int, int, str]]:
    """The span and kind of each expression, with "5 to 7 minutes" and "eight hours a day" as one each."""
    last: tuple[int, int, str] | None = None
    for mention in find_wording(sentence):
        if (kind := _kind(sentence, mention)) is None:
            continue
        if last and (joined := _joined(last[2], sentence[last[1] : mention.start], kind)):
            last = last[0], mention.end, joined
            continue
        if last:
            yield last
        last = mention.start, mention.end, kind
    if last:
        yield last


def _joined(left: str, link: str, right: str) -> str | None:
    if _RANGE_LINK.fullmatch(link):
        if left == "amount" and right in ("amount", "compound", "offset"):
            return right
        if left == right == "era":
            return left
        is_range = left == right and "and" not in link
        return left if is_range and (left in ("offset", "rate") or not link.strip().isalpha()) else None
    if (left, link) == ("amount", " ") and right in ("rate", "per"):
        return "rate"
    return left if left == right == "point" and _POINT_LINK.fullmatch(link) else None


def _kind(sentence: str, mention: Mention) -> str | None:
    """None for what leaves an event's own times open: "now", an age, a holiday, a quarter of a year."""
    meaning, source = mention.meaning, sentence[mention.start : mention.end].lower()
    if isinstance(meaning, Loose):
        return meaning.kind
    if isinstance(meaning, Elapsed):
        return None if not (meaning.origin or meaning.amount) else "point" if meaning.part else "offset"
    if isinstance(meaning, Point):
        return _kind_of_point(meaning, source)
    assert isinstance(meaning, Fixed)
    if meaning.type == "SET":
        # "$5 a day" is a rate only of money, but "eight hours a day" is one of time.
        return "point" if source == "night" else "per" if re.match("an?[ -]", source) else "rate"
    if meaning.type == "DATE":
        return None if meaning.value.endswith("REF") else "era"
    if re.search(r"\b(?:age|old)\b", source):
        return None
    if _COMPOUND.fullmatch(source):
        return "compound"
    if source.startswith(("all ", "whole ", "entire ")):
        return "whole"
    return "window" if _WINDOW.match(source) else "amount"


def _kind_of_point(point: Point, source: str) -> str | None:
    day = point.day
    if source == "overnight":
        return "whole"
    if isinstance(day, Named):
        if day == Named(year=day.year):
            return "year"
        if day.holiday or (day.period and day.period[0] in "QH") or not _DATE_WORD.search(source):
            return "point" if point.clock else None
        if day.period == "WE":
            return "window" if source.startswith("the") else "deictic"
    if not isinstance(day, Shift) or point.clock:
        return "point"
    if _FROM_HERE.search(source):
        return "offset"
    return "window" if re.search(r"\bthe (?!end|start|beginning|middle)", source) else "deictic"


_DATE_WORD = re.compile(
    r"\d(?:st|nd|rd|th|[-/.]\d\d?[-/.])|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri"
    r"|sat|sun|spring|summer|autumn|fall|winter|week)|\A\d\d?\b"
)


def _phrase(sentence: str, core: int, end: int, kind: str, last: TimePhrase | None) -> TimePhrase:
    floor = last.end if last else 0

    def before(pattern: re.Pattern[str], position: int) -> int:
        found = pattern.search(sentence, max(floor, position - _REACH), position)
        return found.start() if found else position

    if kind == "compound" and (compound := _COMPOUND.fullmatch(sentence, core, end)):
        core = compound.start("core")
    if kind == "amount" and (tail := _TAIL.match(sentence, end)):
        end, kind = tail.end(), "offset" if tail["offset"] else kind
    if kind in _HEDGES:
        core = before(_HEDGES[kind], core)
    elif kind != "compound":
        core = before(_EDGE, core)
    if before(_PREPOSITION, core) == core or kind == "point":
        leading = _LEADING.match(sentence, core, end)
        core = leading.end() if leading else core
    start = before(_PREPOSITION, core)
    if end == len(sentence) and sentence.endswith("."):
        end -= 1  # The full stop of "7 p.m." ends the sentence too.
    possessive = _POSSESSIVE.match(sentence, end)
    end = possessive.end() if possessive else end
    words = tuple(_WORD.findall(sentence[core:end].lower()))
    # "The annual May parade" has two modifiers in a row.
    follows_modifier = bool(last and last.attributive and last.end + 1 == core)
    after_determiner = start == core and (before(_DETERMINER, core) < core or follows_modifier)
    before_noun = bool(_NOUN.match(sentence, end)) or "," in words
    attributive = (
        bool(possessive) or kind == "compound" or words[-1] == "annual" or (after_determiner and before_noun)
    )
    start = core if attributive else start
    return TimePhrase(start, core, end, kind, sentence[start:core].strip().lower(), words, attributive)
