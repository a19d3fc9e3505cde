"""Finding the phrases that say when, how long or how often, each with its preposition.

This is wider than a TIMEX3 extent ("for about an hour or so", "all night long") and assigns no
calendar value. Each token becomes one character, and one regular expression with bounded repeats
reads those characters, so the time is linear and small enough to sift a whole corpus.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from whenabouts.scales import MONTHS, WEEKDAYS
from whenabouts.timex import vocabulary as words

#: What a phrase is, by example.
KINDS = {
    "rate": "twice a week, every morning, daily, on Mondays",
    "compound": "three-day, hour-long",
    "offset": "two days ago, one day, years later",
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


_TOKEN = re.compile(
    r"[ap]\.m\b|o['’]clock|\d{4}-\d\d-\d\d|\d+(?:[.,:/]\d+){0,3}(?:(?:st|nd|rd|th|s)\b)?|['’]s\b|[^\W\d_]+|\S",
    re.IGNORECASE,
)
_SHAPES = re.compile(
    r"(?P<YEAR>1\d{3}|20\d\d)|(?P<SMALL>[012]?\d|3[01])|(?P<CLOCK>[012]?\d:[0-5]\d(?::[0-5]\d)?)"
    r"|(?P<NTH>\d\d?(?:st|nd|rd|th))|(?P<DECADE>\d{3}0s)|(?P<DATE>\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4})"
    r"|(?P<DIGITS>\d+(?:[.,/]\d+){0,3}|[½¼¾])|(?P<COMMA>,)|(?P<DOT>\.)|(?P<DASH>[-‐‑–])|(?P<OWN>['’]s)"
    r"|(?P<QUOTE>[\"“‘':])|(?P<MARK>\W)"
)
_CODES: dict[str, str] = {}


def _compile(pattern: str) -> re.Pattern[str]:
    """Compile a pattern over tokens, in which a word or a SHAPE is one token: `the?` is optional "the"."""

    def code(match: re.Match[str]) -> str:
        return match[1] or _CODES.setdefault(match[0], chr(0x100 + len(_CODES)))

    return re.compile(re.sub(r"(\?P<\w+>)|[A-Za-z][A-Za-z.']*", code, pattern), re.VERBOSE)


def _any(choices: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(choices, key=lambda choice: (-len(choice), choice))) + ")"


_UNITS = [word for word in words.UNIT_WORDS if not word.startswith("quarter")]
_UNIT = _any(_UNITS)
_PLURAL = _any(word for word in _UNITS if word.endswith("s"))
_PART, _SEASON = _any(words.TIME_OF_DAY_NAMES), _any(words.SEASON_NAMES)
_WEEKDAY, _MONTH = _any(WEEKDAYS), _any(MONTHS)
_ORDINAL = _any(["NTH", *words.ORDINAL_WORDS])
_FIGURE = _any(["SMALL", "DIGITS", "YEAR", *words.NUMBER_WORDS, *words.MULTIPLIERS])
_COUNT = f"(?:(?:a (?={_any(words.MULTIPLIERS)}))? {_FIGURE} (?:DASH? {_FIGURE}){{0,3}} (?:and a half)?)"
_NUMBER = (
    f"(?:{_COUNT} (?:(?:to|or|and|DASH) {_COUNT})? | {_any([*words.IDIOMS, *words.VAGUE_NUMBERS])}"
    " | countless | numerous)"
)
_HEDGE = """(?:about|around|approximately|roughly|nearly|almost|over|under|just|only|barely|some|mere|well
    |another|at least|at most|up to|close to|no? (?:more|less|fewer|longer) than|as (?:long|little|much) as
    |(?:a|an) (?:additional|extra|further|full|good|little|total of)|exactly|like|so|too|quite)"""
_FILLER = "(?:more|additional|extra|long|short|straight|consecutive|full|whole|solid|entire|business|split)"
# "A second" is a time only where no noun follows it.
_NO_NOUN = "(?=$|DOT|COMMA|MARK|QUOTE|to|and|or|but|later|ago|before|after)"
_LENGTH = f"""(?:{_NUMBER} (?:DASH (?={_PLURAL}))? {_FILLER}?
    (?!second (?!{_NO_NOUN})) {_UNIT} (?!DASH long)
    (?:and a half|(?:COMMA|and|to|or)? (?:{_COUNT}|an) {_UNIT}){{0,2}})"""
_AMOUNT = f"""(?:{_HEDGE}{{0,2}} (?:{_LENGTH}|{_PLURAL} (?:and {_PLURAL})?)
    (?!DASH? (?:old|olds) | old | of age) (?:or (?:so|more|two|longer|less)|on end|at a time|in a row
    |(?:each|more|longer|per side) (?=DOT|COMMA))?)"""
_NEAR = "(?:last|next|this (?:past|coming)?)"
_EDGE = """(?:(?:early|late|earlier|later|mid) (?:in|on)? DASH?
    | the (?:start|beginning|middle|end|rest|first half|second half) of)"""
_PERIOD = f"(?:{_UNIT}|weekend|quarter|semester)"
_DAY = f"(?:NTH|SMALL)(?!{_UNIT}|percent)"
_CLOCK = """(?:(?:SMALL|CLOCK|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)
    (?:am|pm|(?:a.m|p.m) (?:DOT (?!QUOTE?$))?|o'clock) | CLOCK) (?:gmt|utc|est|edt|et|pst|pt|local time)?"""
_AT_PART = f"(?:in the {_PART}|at night)"
_SHORT_MONTH = _any(word for word in words.MONTH_NAMES if word not in MONTHS)
_POINT = f"""(?:{_CLOCK} {_AT_PART}? | (?<=at) (?:{_COUNT}) {_AT_PART} | DATE
    | (?:SMALL (?:and|to|DASH)|the (?={_DAY} of))? {_DAY} of? (?:{_MONTH}|{_SHORT_MONTH}) (?:COMMA? YEAR)?
    | (?:{_MONTH}|{_SHORT_MONTH} DOT?) (?:{_DAY} (?:DASH SMALL)? (?:COMMA? YEAR)? | (?:COMMA|of)? YEAR)
    | (?:{_NEAR}|that|one)? (?:{_WEEKDAY} {_PART}? | {_MONTH}) (?!NAME)
    | (?:{_NEAR}|that|one|yesterday|tomorrow|the (?:next|following|previous)) (?:{_PART}|{_SEASON}) | tonight
    | (?:(?<=in|during|over|throughout|for) the (?:early|late)? | (?<=in|during|early|late)) {_SEASON}
        (?:of? YEAR|months)? (?!of)
    | (?<=in|during|into|through|throughout|of) the (?:early|late)? {_PART} hours? (?:of (?={_MONTH}|SMALL))?
    | (?<=at|by|before|after|until|till|around|past|early|late) {_PART})"""
_BY_KIND = {
    "rate": f"""{_HEDGE}? (?:(?:once (?:or twice)?|twice|thrice|{_NUMBER} times) | {_NUMBER} {_UNIT})
            (?:(?:a|an|per|each|every) (?:other|{_NUMBER})? {_PERIOD} | {_any(words.FREQUENCY_ADVERBS)})
        | (?:almost|nearly|once|about)? (?:every|each) (?:other|single|{_NUMBER})?
            (?:{_WEEKDAY} {_PART}?|{_PART}|{_SEASON}|{_MONTH}|weekday|(?!second (?!{_NO_NOUN})) {_PERIOD})
        | on (?:a|an) {_any(words.FREQUENCY_ADVERBS)} basis | {_any(words.FREQUENCY_ADVERBS)} (?!NAME)
        | annual | everyday | per {_UNIT} | {_WEEKDAY} (?:mornings|afternoons|evenings|nights)
        | (?:the|most)? (?:{_any(day + "s" for day in WEEKDAYS)}|weekends|weekdays)""",
    "compound": f"""(?:{_COUNT}|half) DASH {_any(unit for unit in _UNITS if not unit.endswith("s"))}
            (?:DASH? long)? (?!DASH? (?:old|olds)|DASH)
        | {_UNIT} DASH long | daylong | weeklong | monthlong | yearlong | hourlong""",
    "offset": f"""{_AMOUNT} (?:ago|later|earlier|from now|afterward|afterwards|beforehand|early|late
            |ahead (?!of)|in advance|(?:before|after|prior) (?=DOT|COMMA|$))
        | (?:^|(?<=COMMA|QUOTE|then|but|and|until)) one day (?!of) | the other (?:day|night)""",
    "window": f"""the (?:past|last|next|coming|first|final|following|previous|same|preceding)
            (?:{_NUMBER} {_UNIT}|{_PERIOD}) | the? (?:recent|coming) {_PLURAL}
        | (?<=over|during|for|on|in|at|through|throughout) the (?:weekend|day|week|year|years)
            (?!of|OWN|YEAR)""",
    "whole": f"""(?:almost|nearly)? (?:all|(?:the|a|an|his|her|my|their|our) (?:whole|entire)
            |(?:most|much|half|the rest) of? (?:the|his|her|my))
            (?:{_PART}|{_SEASON}|{_PERIOD}) long? | overnight""",
    "era": f"the? {_EDGE}? (?:DECADE|{_ORDINAL} DASH? century)",
    "point": f"{_POINT} (?:(?:COMMA|on|at|of)? {_POINT}){{0,2}}",
    "deictic": f"(?:{_NEAR}|that) (?!second|minute) {_PERIOD} | yesterday | today | tomorrow",
    "amount": _AMOUNT,
    "year": f"(?:fiscal|the (?:year|years))? YEAR (?:DASH (?:YEAR|SMALL|DIGITS))? (?!{_UNIT})",
}
_PREPOSITION = """(?:as (?:early|late|recently|soon) as|as of|prior to|ahead of|up (?:to|until)|back in
    |(?:shortly|just|right|sometime|soon|ever) (?:before|after|in|since|around)|(?:at|by) (?:about|around)
    |on|in|at|for|during|by|until|till|since|from|through|throughout|over|within|after|before|around
    |between|of|to|into|past)"""
_PHRASE = _compile(
    "(?!WORD|NAME|PLURAL|COMMA|DOT|MARK|QUOTE)"
    + f"(?P<preposition>(?:early|late|earlier|later|from|starting|beginning|even)? {_PREPOSITION}|starting)?"
    + f"{_EDGE}? (?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _BY_KIND.items())
    + ")(?P<possessive>OWN)?"
)
#: No phrase lacks one of these, and most sentences lack them all.
_CUE = _compile(
    f"""{_PERIOD}|{_PART}|{_SEASON}|{_WEEKDAY}|{_any(words.MONTH_NAMES)}|YEAR|DECADE|DATE|CLOCK|am|pm|a.m|p.m
    |o'clock|{_any(word for word in words.FREQUENCY_ADVERBS if " " not in word)}|annual|everyday|tonight|today
    |yesterday|tomorrow|overnight|weekends|weekday|weekdays|{_any(day + "s" for day in WEEKDAYS)}
    |daylong|weeklong|monthlong|yearlong|hourlong"""
)
_DETERMINER = _compile("the|a|an|his|her|its|their|our|my|your|OWN")
_OPENING = _compile("(?:^|(?<=QUOTE)) NAME")
_COUNTED_NOUN = _compile("PLURAL|people|percent|feet|men")
_AFTER_BARE_PLURAL = _compile("after|before")
_BEFORE_BARE_PLURAL = _compile(
    "take|takes|took|taken|taking|spend|spends|spent|spending|last|lasts|lasted|lasting|wait|waited|waiting"
    "|me|him|them|us|been"
)

#: In the middle of a sentence these are part of a name if capitalised: "Election Day", "Daily Mail".
_COMMON_NOUNS = {
    *words.UNIT_WORDS, *words.TIME_OF_DAY_NAMES, *words.SEASON_NAMES, *words.FREQUENCY_ADVERBS,
    "today", "tonight", "tomorrow", "annual", "weekend",
}  # fmt: skip
#: And these are months only if capitalised.
_ALSO_WORDS = {"may", "march", "august", "mar"}


@lru_cache(maxsize=1 << 17)
def _code(token: str) -> str:
    lower = token.lower().replace("’", "'")
    if shape := _SHAPES.fullmatch(lower):
        return _CODES[str(shape.lastgroup)]
    if token.istitle() and (lower in _COMMON_NOUNS or lower not in _CODES):
        return _CODES["NAME"]
    if lower in _CODES and token not in _ALSO_WORDS:
        return _CODES[lower]
    return _CODES["PLURAL" if lower.endswith("s") and len(lower) > 3 else "WORD"]


def _encode(tokens: list[str]) -> str:
    codes = list(map(_code, tokens))
    for opening in _OPENING.finditer("".join(codes)):
        codes[opening.start()] = _code(tokens[opening.start()].lower())
    return "".join(codes)


def _is_look_alike(match: re.Match[str], kind: str, tokens: list[str], attributive: bool) -> bool:
    """Whether the words around a match show that it is no time: "by 2000 votes", "Theresa May"."""
    codes, (first, last) = match.string, match.span()
    preposition = tokens[match.end("preposition") - 1].lower() if match["preposition"] else ""
    before = codes[first - 1] if first else ""
    if kind == "year":
        bracketed = tokens[first - 1 : first] == ["("] and tokens[last : last + 1] == [")"]
        counts = preposition not in ("in", "since", "until", "during") and _COUNTED_NOUN.match(codes, last)
        is_range = last - match.start(kind) == 3 and codes[last - 1] == _CODES["YEAR"]
        return not (attributive or bracketed or is_range or (preposition and not counts))
    if kind == "amount" and last - match.start(kind) == 1:
        governed = _BEFORE_BARE_PLURAL.match(before) or _AFTER_BARE_PLURAL.match(codes, last)
        return attributive or preposition in ("of", "to", "on") or not (preposition or governed)
    if kind == "point" and last - match.start(kind) == 1 and tokens[last - 1].lower() in MONTHS:
        return not attributive and preposition in ("", "to", "for", "on") and last - first < 3
    return False


def find_time_phrases(sentence: str) -> list[TimePhrase]:
    """The time phrases of `sentence`, in order and never overlapping."""
    tokens = _TOKEN.findall(sentence)
    codes = _encode(tokens)
    if not _CUE.search(codes):
        return []
    spans = [token.span() for token in _TOKEN.finditer(sentence)]
    phrases, modifier_end = [], 0
    for match in _PHRASE.finditer(codes):
        kind = next(kind for kind in KINDS if match[kind])
        first, last = match.span()
        core = max(first, match.end("preposition"))
        # "The annual May parade" has two modifiers in a row.
        after_determiner = core == first > 0 and (
            _DETERMINER.match(codes, first - 1) or first == modifier_end
        )
        before_word = last < len(tokens) and (tokens[last].isalpha() or "," in tokens[first:last])
        adjective = kind == "compound" or tokens[last - 1].lower() == "annual"
        attributive = bool(match["possessive"] or adjective or (after_determiner and before_word))
        if _is_look_alike(match, kind, tokens, attributive):
            continue
        if attributive:
            first, modifier_end = core, last
        phrases.append(
            TimePhrase(
                start=spans[first][0],
                core=spans[core][0],
                end=spans[last - 1][1],
                kind=kind,
                preposition=" ".join(tokens[first:core]).lower(),
                words=tuple(token.lower() for token in tokens[core:last]),
                attributive=attributive,
            )
        )
    return phrases
