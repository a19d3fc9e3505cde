"""Where each time expression stands in the telling: in the story itself, or in a digression from it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from whenabouts.timex import cues
from whenabouts.timex.meanings import Mention, Named, Point

#: The threads of a telling. Only the first moves the story on.
MAIN, FLASHBACK, PLAN, QUOTATION, ASIDE = "main", "flashback", "plan", "quotation", "aside"

_REACH = 90
_LONGEST_HEADING = 80
_QUOTATION = re.compile(r'(?<![^\s(\[])"(?=\S)(?:[^"\s]++ ){3,120}[^"\s]*+"')
_BRACKETS = re.compile(r"\([^()\n]{1,200}\)")
_ORIGIN = (
    r"(?:[a-z]+ed|born|built|begun|written|made|held|taken|given|sold|bought|won|drawn|laid|dating|dated)"
)
#: "The firm, founded in 1850, ...", "a law which was passed in 1911", "its worst since 1929".
_DIGRESSION = re.compile(
    rf"(?:, (?:(?:first|originally|\w+ly) )?{_ORIGIN}(?: \w+){{0,4}} (?:in|on|from|to)"
    r"|, (?:which|who|whose)\b[^,.;]*"
    r"|\b(?:[Ss]ince|[Aa]s of|[Uu]nlike(?: in)?|as in|than in|back to|[Cc]ompared (?:to|with)|anniversary of)"
    r"|\b(?:DOB|D\.O\.B\.|[Dd]ate of [Bb]irth|[Cc]opyright|[Rr]etrieved|[Aa]ccessed|[Uu]pdated(?: on)?):?"
    r")(?: the)? \Z"
)
_FRONTED = re.compile(rf"(?:\A|[.!?] |\n)(?=[A-Z]){_ORIGIN}(?: \w+){{0,4}} (?:in|on) \Z", re.IGNORECASE)
#: A year in a name: "the 1863 treaty", "Companies Act, 1956", "No. 6 of 1970", "PyCon 2021".
_NAMING = re.compile(
    r"(?:\b(?:[Tt]he|[Aa]n?|[Ii]ts|[Hh]is|[Hh]er|[Tt]heir)|'s|(?:[0-9)]|\b(?:Act|Code|Law|War|Treaty)) of"
    r"|(?:Act|Code|Rules|Regulations|Order),|[\w,] [A-Z]\w+) \Z"
)
_MODIFIES = re.compile(r" (?!(?:and|or|to|the|a|in|on|at|when|he|she|it|they|was|were|had|of)\b)[a-z]")
_PLANS = re.compile(
    r"\b(?:would|will|plann(?:ed|ing)|plans?|scheduled|expected|predicted|due|(?:was|were) to|deadline"
    r"|expir\w+)\b[^,.;]*\Z"
)
_INTRODUCED_BY = re.compile(r"\bby (?:the )?\Z", re.IGNORECASE)


class Setting(NamedTuple):
    """A mention's place in the text."""

    sentence: int
    thread: str
    #: In a short line without a full stop, which dates what follows it.
    in_heading: bool
    #: "The 2018 final": an aside that may yet date its own sentence.
    is_modifier: bool = False


class _Spans:
    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self._edges = [edge for found in pattern.finditer(text) for edge in found.span()]

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1


def read_settings(text: str, mentions: Sequence[Mention]) -> list[Setting]:
    """The setting of each mention of a tidy text."""
    starts = cues.sentence_starts(text)
    quoted, bracketed = _Spans(_QUOTATION, text), _Spans(_BRACKETS, text)
    settings: list[Setting] = []
    for index, mention in enumerate(mentions):
        thread, in_heading = MAIN, False
        if isinstance(mention.meaning, Point):
            in_heading = _in_heading(text, mention)
            if index and cues.is_range(text, mentions[index - 1], mention):
                thread = settings[-1].thread
            elif mention.start in quoted:
                thread = QUOTATION
            elif not in_heading:
                thread = ASIDE if mention.start in bracketed else _thread(text, mention)
        is_modifier = thread == ASIDE and cues.word_before(text, mention) in (
            "the",
            "its",
            "his",
            "her",
            "their",
        )
        settings.append(Setting(bisect_right(starts, mention.start), thread, in_heading, is_modifier))
    return settings


def _in_heading(text: str, mention: Mention) -> bool:
    floor = max(0, mention.start - _LONGEST_HEADING)
    start = text.rfind("\n", floor, mention.start) + 1
    end = text.find("\n", mention.end, start + _LONGEST_HEADING)
    return end > 0 and text[end - 1] not in '.!?,;"' and not text.startswith(("\t", "-", "*"), start)


def _thread(text: str, mention: Mention) -> str:
    floor = max(0, mention.start - _REACH)
    lead = text[floor : mention.start]
    day = mention.meaning.day if isinstance(mention.meaning, Point) else None
    if (
        isinstance(day, Named)
        and mention.end - mention.start == 4
        and day.year
        and _NAMING.search(lead[-20:])
    ):
        return ASIDE
    if lead.endswith((" the ", "The ")) and _MODIFIES.match(text, mention.end):
        return ASIDE  # "Above the May 2007 high".
    # A participle or a relative clause that no comma closes goes on with the story: "a siege, which ended".
    digression = _DIGRESSION.search(lead)
    if digression and (not digression[0].startswith(",") or text.startswith(",", mention.end)):
        return ASIDE
    if text.startswith(",", mention.end) and _FRONTED.search(lead):
        return FLASHBACK
    if _PLANS.search(lead[-60:]):
        return PLAN
    # "By May they had left" tells where the story has got to.
    return FLASHBACK if cues.is_past_perfect(text, mention) and not _INTRODUCED_BY.search(lead[-8:]) else MAIN
