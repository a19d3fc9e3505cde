"""Cutting text into the words, numbers, dates in digits and clock times that the grammar reads."""

import re
from typing import NamedTuple

from whenabouts.timex.vocabulary import MONTH_PATTERN, WEEKDAY_PATTERN

_END = r"(?![0-9]|[.,:/][0-9])"
_OFFSET = r"[+\-−](?:0[0-9]|1[0-4])(?::?(?:00|30|45))"
_HOUR = r"(?:[01]?[0-9]|2[0-4])"
_SECONDS = r":(?:[0-5][0-9]|60)(?:[.,][0-9]{1,9})?"
_AFTER_DATE = r"(?:(?=T[0-9]{2})|(?![^\W_]|[./][0-9]))"
_SHORT_UNIT = r"(?:[ap]\.?m|h|(?:sec|min|hr|wk|yr)s?|st|nd|rd|th|['’]?s|bce?|ad|ce|utc|gmt)(?![^\W_])"

# Alternatives are tried in order, the commonest first. Each is bounded, or never backtracks.
_TOKEN = re.compile(
    rf"""
      \ ?(?: (?P<plain>[a-z]++(?![\w.:'’]))
    | (?P<meridiem>[ap]\.\ ?m\b\.?)
    | (?P<abbreviation>(?:{MONTH_PATTERN}|{WEEKDAY_PATTERN})(?<![a-z]{{5}})(?<!may)(?<!june|july)
        \.(?=,?\s{{0,4}}[0-9'’]))
    | (?P<stamp>(?<=[0-9])T{_HOUR}(?::?[0-5][0-9](?:{_SECONDS}|[0-5][0-9])?)?(?:Z|{_OFFSET})?(?![0-9]))
    | (?P<address>(?:https?://|www\.)\S++)
    | (?P<dotted>(?:b\.c\.(?:e\.)?|a\.d\.|c\.e\.|o['’]clock))
    | (?P<word>[^\W\d_]\w*+(?:\.[0-9]\w*+)*+)
    | (?P<iso>[0-9]{{4}}(?P<mark>[-/.‐‑])[0-9]{{1,2}}(?P=mark)[0-9]{{1,2}}{_AFTER_DATE}
        | [12][0-9]{{7}}(?=T[0-9]{{4}}))
    | (?P<isoweek>[12][0-9]{{3}}-W[0-5][0-9]\b)
    | (?P<numeric>[0-9]{{1,2}}(?P<sign>[-/.])[0-9]{{1,2}}(?P=sign)(?:[12][0-9]{{3}}|[0-9]{{2}})
        {_AFTER_DATE}(?!-[0-9]{{1,9}}(?![0-9/.])))
    | (?P<logdate>[0-9]{{1,2}}[-/]{MONTH_PATTERN}[-/](?:[12][0-9]{{3}}|[0-9]{{2}})(?![0-9]))
    | (?P<clock>{_HOUR}:[0-5][0-9](?:{_SECONDS}(?:{_OFFSET}{_END})?)?(?:Z\b)?(?![0-9]|[.:][0-9]))
    | (?P<offset>(?<=[\ CT])(?=[+−]|-[0-9]{{4}}|(?<!\ )-){_OFFSET}{_END})
    | (?P<compact>[0-9]{{1,3}}(?:h\ ?[0-9]{{1,2}}m(?:\ ?[0-9]{{1,2}}s)?|m\ ?[0-9]{{1,2}}s)\b)
    | (?P<slashed>[0-9]{{1,4}}/[0-9]{{1,4}}{_END}(?!\w))
    | (?P<number>(?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,3}}|[0-9]{{1,9}})(?:\.[0-9]{{1,6}})?[½¼¾]?
        (?![0-9]|[.:/][0-9])(?:(?:st|nd|rd|th|['’]?s)\b|(?!\w)|(?={_SHORT_UNIT})))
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
    r"|(?P<nth>[0-9]{1,2}(?:st|nd|rd|th))|(?P<decade>(?:1[0-9]|20)?[0-9]0['’]?s)|(?P<decimal>[0-9.,½¼¾]+)",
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
        if kind == "plain":
            key = piece.lower()
        elif piece in _FRACTIONS:
            key = "#fraction"
        elif kind in ("word", "other"):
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
