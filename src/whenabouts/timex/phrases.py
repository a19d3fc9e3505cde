"""Removing what a sentence states about time, so that only what is typical can be read from it.

Mining and inference both go through `remove_time_phrases`, so the model sees one kind of text.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from whenabouts.errors import InputError
from whenabouts.text.words import plain
from whenabouts.timex.phrase_spans import TimePhrase, find_time_phrases

#: How far a rule looks to either side of a phrase. The bound keeps the whole linear.
_REACH = 60


@dataclass(frozen=True, slots=True)
class Rewritten:
    """A sentence without its time phrases, and the way from old offsets to new ones."""

    text: str
    #: The old and the new offset of each visible character that survived, both ascending.
    _old: tuple[int, ...] = field(repr=False)
    _new: tuple[int, ...] = field(repr=False)

    def move(self, start: int, end: int) -> tuple[int, int] | None:
        """The span in `text` of what is left of the old `start:end`, or None if it was all removed."""
        first, last = bisect_left(self._old, start), bisect_left(self._old, end) - 1
        return (self._new[first], self._new[last] + 1) if first <= last else None


class _Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'’])(?:{pattern})\s*\Z", re.IGNORECASE)


_OBJECTS = {"me": "I", "us": "we", "you": "you", "them": "they", "him": "he", "her": "she"}
_TAKE = r"(?:(?:only|usually|just|often|also)\s)?(?:took|takes|take|taken|taking)"
_IT_TAKES = _ending(
    rf"it(?:\s(?P<modal>will|would|could|can|may|might|should)|\sha[sd]|['’](?:ll|d|s))?\s{_TAKE}"
    r"(?:\s(?P<who>[\w'’]+(?:\s[\w'’]+){0,2}?))??"
)
_TAKES = _ending(rf"(?P<verb>{_TAKE})(?:\s(?P<who>{'|'.join(_OBJECTS)}))?")
_SPENDS = _ending(r"(?P<verb>spent|spends|spend|spending)")
_NEEDS_OBJECT = _ending(
    rf"(?:{_TAKE}|spen[dt]s?|spending|need(?:s|ed)?|ha(?:s|d|ve)|wasted?|g[ai]ve[ns]?|allow(?:s|ed)?|g[eo]t"
    rf"|requires?|required|serv(?:ed?|ing)|faces?)(?:\s(?:{'|'.join(_OBJECTS)}))?"
)
_COPULA = _ending(r"is|was|are|were|be|been|it['’]s")
_ARTICLE = _ending(r"(an?)")
_DETERMINER = _ending(r"the|an?|his|her|its|their|our|my|your")
_CONJUNCTION = _ending(r"and|but|or|that|when|so|because|if|while|yet|as|then")
_DANGLING = _ending(r"and|but|or|with|than|about|like|as|for|in|on|at|of|to")
_TO_VERB = re.compile(r"\s+(?:for\s(?P<who>[\w'’]+(?:\s[\w'’]+){0,2}?)\s)?to\s+(?=\w)", re.IGNORECASE)
_GERUND = re.compile(r"\s+(?=(?!during|\w*thing)\w{2,30}ing\b)", re.IGNORECASE)
_OF = re.compile(r"['’]?\s+(?:worth\s+)?of\s+", re.IGNORECASE)
_FINITE = re.compile(r"\s+(?:is|was|were|are|ha[sd]|have|will|would|passed|went|marks|marked)\b")
_PREDICATE = re.compile(r"\s*(?:is|was|were|are|ha[sd]|have|will|would|said|says|\w{2,30}ed)\b")
_CLAUSE_END = re.compile(r"\s*(?:[.,;:!?)]|\Z|(?:and|but|so|when)\b)")
_OR_UNTIL = re.compile(r",?\s+or(?=\s+until\b)")
_LINK = re.compile(r"\s*,?\s*(?:(?:and|or|[-–])\s*)?")
_VOWEL_SOUND = re.compile(r"(?!uni|use|usu|eu|one\b)[aeiou]|hour|hon[eo]", re.IGNORECASE)
_CLOSERS, _OPENERS = ".!?;:)]”", "([“‘\"'"


def _word_before(text: str, position: int) -> str:
    return "".join(text[max(0, position - _REACH) : position].lower().split()[-1:])


def _doer(who: str, modal: str | None) -> str:
    """The subject, and an auxiliary if one is needed, for the bare verb that followed "to"."""
    subject = _OBJECTS.get(who.lower(), who)
    if modal or subject not in ("I", "we", "you", "they"):
        return f"{subject} {modal or 'would'} "
    return f"{subject} "


def _be(spend: str, before: str) -> str:
    """The form of "be" that stands in for a form of "spend": "spent a day writing", "was writing"."""
    plural = before in ("we", "they", "you", "people") or bool(re.fullmatch(r"\w+[^sui]s", before))
    if spend == "spent":
        perfect = before in ("has", "have", "had", "having") or before.endswith(("ve", "'d", "’d"))
        return "been " if perfect else "were " if plural else "was "
    if spend == "spend":
        return "am " if before == "i" else "are " if plural else "be "
    return "is " if spend == "spends" else ""


def _light_verb_edits(text: str, phrase: TimePhrase) -> Iterator[list[_Edit]]:
    """Ways to drop "took" or "spent" with its phrase, since the verb alone says that it was long."""
    reach = max(0, phrase.start - _REACH)
    to_verb = _TO_VERB.match(text, phrase.end)
    if to_verb and (takes := _IT_TAKES.search(text, reach, phrase.start)):
        named = takes if takes["who"] else to_verb
        who = named["who"] or "you"
        doer = _doer(who, takes["modal"])
        if who.lower() in _OBJECTS:
            yield [_Edit(takes.start(), to_verb.end(), doer)]
        else:
            yield [
                _Edit(takes.start(), named.start("who")),
                _Edit(named.end("who"), to_verb.end(), doer[len(who) :]),
            ]
    elif to_verb and (takes := _TAKES.search(text, reach, phrase.start)):
        before = _word_before(text, takes.start())
        inflected = takes["verb"].lower().endswith(("took", "takes"))
        if inflected or takes["verb"].lower().endswith("take"):
            needs_auxiliary = inflected and before not in ("i", "we", "you", "they")
            yield [_Edit(takes.start(), to_verb.end(), "would " if needs_auxiliary else "")]
    elif (gerund := _GERUND.match(text, phrase.end)) and (
        spends := _SPENDS.search(text, reach, phrase.start)
    ):
        be = _be(spends["verb"].lower(), _word_before(text, spends.start()))
        yield [_Edit(spends.start(), gerund.end(), be)]


def _edits(text: str, phrase: TimePhrase) -> Iterator[list[_Edit]]:
    """Ways to be rid of one phrase, the most natural first."""
    start, end, reach = phrase.start, phrase.end, max(0, phrase.start - _REACH)
    is_length = phrase.kind in ("amount", "whole", "window", "rate")
    if phrase.attributive:
        possessive = phrase.words[-1] in ("'s", "’s") or phrase.words[0] == "the"
        end += text[end : end + 1] == "," and "," in phrase.words  # "Your Jan. 27, 2017, dinner".
        yield [_Edit(start, end, "the" if possessive and not _DETERMINER.search(text, reach, start) else "")]
        return
    if (of := _OF.match(text, end)) and not phrase.words[-1].isdigit():
        if phrase.preposition == "within":
            yield [_Edit(start, of.end(), "after ")]
        yield [_Edit(phrase.core, of.end())]  # "After two years of work" is "After work".
    if not phrase.preposition:
        if is_length:
            yield from _light_verb_edits(text, phrase)
        if _FINITE.match(text, end) and not _word_before(text, start)[-1:].isalnum():
            yield [_Edit(start, end, "time" if phrase.kind == "amount" else "it")]
        if is_length and (_SPENDS if phrase.kind == "rate" else _NEEDS_OBJECT).search(text, reach, start):
            yield [_Edit(start, end, "time")]
    if _COPULA.search(text, reach, start):
        if phrase.kind == "amount" and not phrase.preposition:
            yield [_Edit(start, end, "a while")]
        if _CLAUSE_END.match(text, end):
            yield [_Edit(start, end, "then")]
    yield [_Edit(start, end)]


def _joined(text: str, edits: list[_Edit]) -> list[_Edit]:
    """`edits`, with deletions that only a comma or "and" separates made one: "on Monday and Friday"."""
    joined: list[_Edit] = []
    for edit in edits:
        link = _LINK.fullmatch(text, joined[-1].end, edit.start) if joined and not edit.text else None
        # In "built in 1904 and by 1911 had grown", the "and" joins the verbs.
        if link and not ("and" in link[0] and _PREDICATE.match(text, edit.end)):
            joined[-1] = joined[-1]._replace(end=edit.end)
        else:
            joined.append(edit)
    return joined


def _widened(text: str, start: int, end: int, floor: int, ceiling: int) -> tuple[int, int]:
    """A deletion grown, within `floor:ceiling`, over the spaces and marks that it would strand."""

    def left(position: int) -> int:
        while position > floor and text[position - 1].isspace():
            position -= 1
        return position

    def right(position: int) -> int:
        while position < ceiling and text[position].isspace():
            position += 1
        return position

    def sides() -> tuple[str, str]:
        return text[max(floor, left(start) - 1) : left(start)], text[
            right(end) : min(ceiling, right(end) + 1)
        ]

    if sides() in (("(", ")"), ("[", "]"), ("—", "—"), ("–", "–")):
        start, end = left(start) - 1, right(end) + 1
    before, after = sides()
    if left(start) == 0 or (before and before in _OPENERS and left(start) == start):
        return (left(start), right(right(end) + 1) if after and after in ",:;—–-" else right(end))
    reach = max(floor, start - _REACH)
    closes = right(end) == len(text) or (after != "" and after in _CLOSERS)
    if after == "," and (_CONJUNCTION.search(text, reach, start) or before in (";", ":", ".", "!", "?")):
        end = right(end) + 1
    elif before == after == "," and _PREDICATE.match(text, right(end) + 1):
        start, end = left(start) - 1, right(end) + 1
    elif (closes or after == ",") and (dangling := _DANGLING.search(text, reach, start)):
        start = dangling.start() if dangling[0].strip() in ("and", "but", "or", "than") else start
    before, after = sides()
    if before and before in ",;—–" and (closes or after == ","):
        start = left(start) - 1
    if before == after == ".":
        end = right(end) + 1
    elif alternative := _OR_UNTIL.match(text, end, ceiling):
        end, after = alternative.end(), ""
    if text[end : end + 1].isalnum():
        return start, end
    return left(start), right(end) if after and after in _CLOSERS + "," else end


def _apply(text: str, edits: list[_Edit]) -> Rewritten:
    characters: list[str] = []
    origins: list[int | None] = []
    seams: list[tuple[int, bool]] = []
    position = 0
    for edit in [*edits, _Edit(len(text), len(text))]:
        characters += text[position : edit.start] + edit.text
        origins += [*range(position, edit.start), *[None] * len(edit.text)]
        opens = _word_before(text, edit.start)[-1:] in _OPENERS + ".!?:"
        initial = text[edit.start : edit.end].lstrip()[:1]
        seams.append((len(characters) - len(edit.text), opens and (initial.isupper() or initial.isdigit())))
        position = edit.end
    for seam, capital in seams[:-1]:
        _mend(characters, seam, capital)
    offsets = [0, *accumulate(map(len, characters))]
    kept = [(old, offsets[i]) for i, old in enumerate(origins) if old is not None and characters[i].strip()]
    return Rewritten("".join(characters), tuple(old for old, _ in kept), tuple(new for _, new in kept))


def _mend(characters: list[str], seam: int, capital: bool) -> None:
    """Restore the capital letter, or the choice of "a" and "an", where an edit was made."""
    ahead = "".join(characters[seam : seam + 8])
    first = seam + len(ahead) - len(ahead.lstrip())
    if first >= len(characters):
        return
    if capital and len(characters[first].upper()) == 1:
        characters[first] = characters[first].upper()
    behind = "".join(character[:1] or "n" for character in characters[max(0, seam - 5) : seam])
    if (article := _ARTICLE.search(behind)) and ahead.strip()[:1].isalpha():
        at = seam - len(behind) + article.start()
        wants_n = bool(_VOWEL_SOUND.match(ahead.lstrip()))
        if len(article[1]) == 2:
            characters[at + 1] = characters[at + 1] if wants_n else ""
        elif wants_n:
            characters[at] = characters[at][0] + "n"


def remove_time_phrases(sentence: str, *, keep: Iterable[tuple[int, int]] = ()) -> Rewritten:
    """`sentence` without the phrases that state a time, a duration or a frequency.

    "It took me an hour to get up." gives "I get up.", and "On Monday, she left." gives "She left."
    The spans in `keep` survive: a gentler edit is chosen, or the phrase that holds one is left alone.
    A sentence that is rewritten gets single spaces and straight quotes, however it was saved.
    """
    cleaned, origins = plain(sentence)
    protected = bytearray(len(cleaned))
    for start, end in keep:
        if not 0 <= start <= end <= len(sentence):
            raise InputError(
                f"The span {start}:{end} is not inside a sentence of {len(sentence)} characters."
            )
        first, last = bisect_left(origins, start), bisect_left(origins, end)
        protected[first:last] = b"\1" * (last - first)
    if not (phrases := find_time_phrases(cleaned)):
        return _apply(sentence, [])
    rewritten = _apply(cleaned, _choose_edits(cleaned, phrases, protected))
    return replace(rewritten, _old=tuple(origins[old] for old in rewritten._old))


def _choose_edits(sentence: str, phrases: Iterable[TimePhrase], protected: bytearray) -> list[_Edit]:
    chosen: list[_Edit] = []
    for phrase in phrases:
        floor = chosen[-1].end if chosen else 0
        if phrase.start < floor:  # The last edit took this phrase's "of" or "to".
            chosen.append(
                _Edit(floor, floor if any(protected[floor : phrase.end]) else max(floor, phrase.end))
            )
            continue
        for edits in _edits(sentence, phrase):
            if edits[0].start >= floor and not any(any(protected[edit.start : edit.end]) for edit in edits):
                chosen += edits
                break

    joined = _joined(sentence, chosen)
    if any(any(protected[edit.start : edit.end]) for edit in joined):
        joined = chosen
    final: list[_Edit] = []
    for index, edit in enumerate(joined):
        if not edit.text:
            floor = final[-1].end if final else 0
            ceiling = joined[index + 1].start if index + 1 < len(joined) else len(sentence)
            floor = max(floor, protected.rfind(1, floor, edit.start) + 1)
            ceiling = kept if (kept := protected.find(1, edit.end, ceiling)) >= 0 else ceiling
            edit = _Edit(*_widened(sentence, edit.start, edit.end, floor, ceiling))
        final.append(edit)
    return final
