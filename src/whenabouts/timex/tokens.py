"""Cutting text into the words, numbers, dates in digits and clock times that the grammar reads."""

import re
from typing import NamedTuple

from whenabouts.timex.vocabulary import MONTH_PATTERN, UNIT_PATTERN, WEEKDAY_PATTERN

_END = r"(?![0-9]|[.,:/][0-9])"
_OFFSET = r"[+\-−](?:0[0-9]|1[0-4])(?::?(?:00|30|45))"
_HOUR = r"(?:[01]?[0-9]|2[0-4])"
_SECONDS = r":(?:[0-5][0-9]|60)(?:[.,][0-9]{1,9})?"
_AFTER_DATE = r"(?:(?=T[0-9]{2}|/[0-9]{2}:)|(?![^\W_]|[./][0-9]))"
_YEAR = r"(?:[12][0-9]{3}|[0-9]{2})"
#: What a number may be written against: "6weeks", "1030am", "1101Z", "27Nov".
_SUFFIX = (
    rf"(?:[ap]\.?m|[aphxz]|{UNIT_PATTERN}|st|nd|rd|th|['’]?s|bce?|ad|ce|utc|gmt|[ecmp][sd]t|ish|{MONTH_PATTERN})"
    r"(?![^\W_])"
)
#: Words that a number may be written against: "Nov2021", "POD5", "FY18", "q8h", "x3".
_PREFIX = (
    rf"(?:(?:{MONTH_PATTERN}|pod|hd|day|week|wk|fy|cy|cw|x|at)(?=[0-9]{{1,4}}\b)"
    r"|q(?=[0-9][-0-9]{0,3}\ ?[hdwm]))"
)
#: Spellings of messages and of old books.
_RESPELT = {
    **dict.fromkeys(("tmrw", "tmr", "tmw", "tmrrw", "tomoz", "tomoro", "tomorow", "tommorow"), "tomorrow"),
    **dict.fromkeys(("tommorrow", "2moro", "2morrow", "2mrw", "to-morrow"), "tomorrow"),
    **dict.fromkeys(("tonite", "2nite", "2night", "to-night"), "tonight"),
    **dict.fromkeys(("yday", "ystd", "yest", "yesterdays"), "yesterday"),
    **dict.fromkeys(("wknd", "wkend", "week-end"), "weekend"),
    "to-day": "today", "tday": "today", "todays": "today", "nite": "night", "nxt": "next",
    "xmas": "christmas", "bi-weekly": "biweekly",
    "mid-night": "midnight", "mid-day": "midday", "forenoon": "morning",
    "arvo": "afternoon", "noonish": "noon", "til": "till",
    "approx": "approximately", "febuary": "february", "wensday": "wednesday",
}  # fmt: skip
#: These are eras in capitals only.
_ERAS = ("ad", "ce", "bc", "bce")

# Alternatives are tried in order, the commonest first. Each is bounded, or never backtracks.
_TOKEN = re.compile(
    rf"""
      \ ?(?: (?P<plain>[a-z]++(?![\w.:'’/-])|[a-z]{{5,}}+(?=\.\s)|[,.;()"])
    | (?P<respelt>(?:to-(?:day|morrow|night)|week-end|bi-weekly|mid-(?:night|day)
        | 2(?:moro|morrow|mrw|nite|night))(?!-?\w))
    | (?P<logdate>(?:[0-9]{{1,2}}(?P<joint>[-/.]?){MONTH_PATTERN}(?P=joint){_YEAR}
        | {MONTH_PATTERN}(?:[-/][0-9]{{1,2}}[-/][12][0-9]{{3}}|/[0-9]{{1,2}}/[0-9]{{2}})
        | [12][0-9]{{3}}[-/]{MONTH_PATTERN}[-/][0-9]{{1,2}})(?![0-9]|(?!T[0-9])[a-z]))
    | (?P<prefix>{_PREFIX}|(?<=POD)\#)
    | (?P<meridiem>[ap]\.\ ?m\b\.?)
    | (?P<abbreviation>(?:{MONTH_PATTERN}|{WEEKDAY_PATTERN})(?<![a-z]{{5}})(?<!may)(?<!june|july)
        \.(?=,?\s{{0,4}}[0-9'’]))
    | (?P<stamp>(?<=[0-9])T{_HOUR}(?::?[0-5][0-9](?:{_SECONDS}|[0-5][0-9])?)?(?:Z|{_OFFSET})?(?![0-9]))
    | (?P<address>(?:https?://|www\.)\S++)
    | (?P<dotted>(?:b\.c\.(?:e\.)?|a\.d\.|c\.e\.|o['’]\ ?clock|[btq]\.i\.d\b\.?|q\.(?:d|h\.s)\b\.?))
    | (?P<word>[^\W\d_]\w*+(?:\.[0-9]\w*+)*+)
    | (?P<iso>[0-9]{{4}}(?P<mark>[-/.‐‑])[0-9]{{1,2}}(?P=mark)[0-9]{{1,2}}{_AFTER_DATE}
        | [12][0-9]{{7}}(?=T[0-9]{{4}}))
    | (?P<isoweek>[12][0-9]{{3}}-W[0-5][0-9]\b)
    | (?P<numeric>[0-9]{{1,2}}(?P<sign>[-/.])[0-9]{{1,2}}(?P=sign)(?:[12][0-9]{{3}}|[0-9]{{2}})
        {_AFTER_DATE}(?!-[0-9]{{1,9}}(?![0-9/.])))
    | (?P<clock>{_HOUR}:[0-5][0-9](?:{_SECONDS}(?:{_OFFSET}{_END})?)?(?:Z\b)?(?![0-9]|[.:][0-9]))
    | (?P<offset>(?<=[\ CT])(?=[+−]|-[0-9]{{4}}|(?<!\ )-){_OFFSET}{_END})
    | (?P<compact>[0-9]{{1,3}}[dhm](?:\ ?[0-9]{{1,2}}(?:h|m(?:ins?)?|s)){{1,3}}\b)
    | (?P<hourmark>{_HOUR}hr?[0-5][0-9]\b)
    | (?P<brief>(?-i:[0-9]{{1,3}}[dwmy])\b)
    | (?P<quarter>[1-4]Q(?:{_YEAR})?\b)
    | (?P<slashed>[0-9]{{1,4}}/[0-9]{{1,4}}{_END}(?!\w))
    | (?P<number>[12][0-9]{{2}}[1-9](?=['’]s\b)
        | (?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,3}}|[0-9]{{1,9}})(?:\.[0-9]{{1,6}})?[½¼¾]?
        (?![0-9]|[.:/][0-9])(?:(?:st|nd|rd|th|['’]?s)\b|(?!\w)|(?={_SUFFIX})))
    | (?P<code>[$€£¥\#]?\d\w*+(?:[.,:/]\d\w*+)*+)
    | (?P<possessive>(?<=\w)['’]s\b)
    | (?P<elided>['’‘][0-9]{{2}}s?\b)
    | (?P<paragraph>\n[\n\t])
    | (?P<hyphen>(?<=[^\W\d])(?<![0-9\ ][ap]m)[-‐‑](?=[\w'’]|\r?\n)|(?<=[0-9½])[-‐‑](?=[^\W\d]|\r?\n))
    | (?P<dash>[-‐‑–−])
    | (?P<other>[^\s\u200b\u2060\ufeff]) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER_SHAPES = re.compile(
    r"(?P<year>1[0-9]{3}|20[0-9]{2}|2100)|(?P<day>0?[1-9]|[12][0-9]|3[01])|(?P<integer>[0-9]{1,4})"
    r"|(?P<nth>[0-9]{1,2}(?:st|nd|rd|th))|(?P<decade>(?:1[0-9]|20|[1-9])?[0-9]0['’]?s)|(?P<decimal>[0-9.,½¼¾]+)",
    re.IGNORECASE,
)
_FRACTIONS = ("1/2", "1/4", "3/4", "½", "¼", "¾")


class Token(NamedTuple):
    """A piece of the text. `key` is its lower-case word, or its shape after a "#": "#year", "#clock"."""

    start: int
    end: int
    key: str


def tokenize(text: str) -> list[Token]:
    """The tokens of a tidy text. Spaces, doubtful line breaks and hyphens inside compounds give none."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or 0
        piece = match[kind]
        if kind in ("plain", "word", "respelt", "prefix"):
            key = piece.lower()
            key = "#word" if key in _ERAS and not piece.isupper() else _RESPELT.get(key, key)
        elif piece in _FRACTIONS:
            key = "#fraction"
        elif kind == "other":
            key = piece.lower()
        elif kind == "hyphen":
            if not (
                tokens and tokens[-1].key in ("utc", "gmt") and text[match.end() : match.end() + 1].isdigit()
            ):
                continue
            key = "#dash"  # The sign in GMT-5.
        elif kind in ("meridiem", "abbreviation", "dotted"):
            key = re.sub(r"[.'’ ]", "", piece.lower())
        elif kind == "number":
            shape = _NUMBER_SHAPES.fullmatch(piece)
            key = f"#{shape.lastgroup}" if shape else "#code"
        elif kind == "elided":
            key = "#decade" if piece[-2:].lower() == "0s" else "#elided" if len(piece) == 3 else "#code"
        else:
            key = f"#{kind}"
        tokens.append(Token(match.start(kind), match.end(), key))
    return tokens
