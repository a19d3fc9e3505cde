"""Times that are counted from an event: "hospital day 4", "two days before the fire", "three days later"."""

import re
from collections.abc import Sequence

from whenabouts.results.doc import Offset
from whenabouts.text.parsed import Text
from whenabouts.timex.meanings import Elapsed, Fixed, Mention, Point, Shift
from whenabouts.timex.rules.lengths import duration_value, vague_value
from whenabouts.timex.vocabulary import NUMBER_WORDS

_REACH = 120
_LONGEST_NAME = 6
_LINK = re.compile(
    r"'? (?:(?:immediately|just|shortly) )?(?:(?P<back>before|prior to|preceding|ahead of|in advance of)"
    r"|(?P<on>after|following|into|subsequent to|status post|s/p)|(?P<of>of|from)) (?=[\w\"])"
    r"|[ -](?:(?P<pre>pre)|post)(?:[ -](?=[a-z]{2})|(?=op|surg|partum|proced|transpl|treat|vacc|natal))",
    re.IGNORECASE,
)
_WORD = re.compile(r" ?([\w\"][\w'\"/-]*(?:(?<=\b[A-Z][rst])\.|(?<=\b[A-Z])\.)?)")
_STARTS_CLAUSE = re.compile(
    r"the|an?|he|she|it|they|we|i|you|there|his|her|their|its|our|my|this|that|patient|pt", re.IGNORECASE
)
_ENDS_NAME = re.compile(
    r"and|but|or|when|while|which|who|with|in|on|at|for|by|from|as|because|so|due|until|showed|revealed",
    re.IGNORECASE,
)
_OWNER = r"(?:(?:the|his|her|their|my|our|initial|first|index|hospital|being|patient's|(?:s?he|i) was) )*"
_ORIGINS = re.compile(
    rf"{_OWNER}(?:(?P<admission>admission|admitted|hospitali[sz]ation|(?:hospital )?stay|presentation)"
    r"|(?P<surgery>surgery|surgical(?:ly)?|op|operative(?:ly)?|operation(?! (?-i:[A-Z])))"
    r"|(?P<birth>life|birth|born))\b(?! of)",
    re.IGNORECASE,
)
#: These make a length or a bound of what would else be an offset: "for two days after the fire".
_MEASURED = re.compile(
    r"\b(?:for|within|lasted|lasting|spent|took|every|throughout|during|the)(?: the)? \Z", re.IGNORECASE
)
_AFTER = re.compile(r"\b(?:after|following)(?: (?:just|only|a further|an additional))? ~?\Z", re.IGNORECASE)
#: A length that names no unit is an age too: "at fifteen".
_AGE = re.compile(
    rf"\b(?:age|old|birthday)\b|\A(?:[0-9]+|(?:(?:{'|'.join(NUMBER_WORDS)})[ -]?){{1,2}})\Z", re.IGNORECASE
)
#: How long a complaint had lasted when the patient came.
_HISTORY = re.compile(r"'?s? (?:(?:history|hx) of|h/o|duration|(?-i:PTA))\b", re.IGNORECASE)
_STARTS_RANGE = re.compile(
    r" ?(?:[-–]|to|or|and) ?[\w-]+(?: \w+)?[ -](?:second|minute|hour|day|week|month|year)", re.I
)
_PATIENT = re.compile(r"\b(?:patient|pt|presented|presents|admitted|referred|complain\w+|year-old)\b", re.I)
_T_TIME = re.compile(r"[TDH]\b|T0")
_FOLLOW_UP = re.compile(r"'?[ -](?:of )?(?:\w+ )?(?:follow[ -]?up|check-?up)", re.IGNORECASE)
_AT_FOLLOW_UP = re.compile(r"\b(?:at|on)(?: (?:the|his|her|a|their))? \Z", re.IGNORECASE)
_FOLLOW_UP_AT = re.compile(r"follow[ -]?up(?: \w+){0,2} at \Z", re.IGNORECASE)
_SURGERY = re.compile(r"\b(?:surgery|(?:post-?)?operati(?:on|ve)|\w+(?:ectomy|plasty)|resection)\b", re.I)


class OffsetReader:
    """Reads the offsets of one tidy text. Their spans are in that text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._first_surgery: int | None = None

    def read(self, mention: Mention) -> Offset | None:
        """The distance of a mention from an event, if it states one."""
        meaning = mention.meaning
        if isinstance(meaning, Elapsed):
            return self._of_elapsed(mention, meaning)
        if isinstance(meaning, Fixed) and meaning.type == "DURATION":
            return self._of_length(mention, meaning.value)
        if isinstance(meaning, Point) and isinstance(meaning.day, Shift) and meaning.day.from_story:
            shift = meaning.day
            value = signed(shift.amount, shift.unit, vague=shift.vague)
            return None if shift.definite and shift.unit != "day" else Offset(value=value, origin="previous")
        return None

    def _of_elapsed(self, mention: Mention, elapsed: Elapsed) -> Offset | None:
        amount, link = elapsed.amount, _LINK.match(self._text, mention.end)
        if link and (
            elapsed.origin is None
            or (elapsed.origin == "start" and not _T_TIME.match(self._text, mention.start))
        ):
            if elapsed.ordinal:
                amount = -amount if link["back"] else max(0, amount - 1) if link["of"] else amount
            return self._from_event(signed(amount, elapsed.unit), link.end())
        value = signed(max(0, amount - 1) if elapsed.ordinal else amount, elapsed.unit)
        if elapsed.origin == "event":  # "Postpartum day 2" names its own.
            return Offset(value=value, origin="event", start=mention.start, end=mention.end)
        return Offset(value=value, origin=elapsed.origin or "previous")

    def _of_length(self, mention: Mention, value: str) -> Offset | None:
        text = self._text
        lead, source = text[max(0, mention.start - 30) : mention.start], text[mention.start : mention.end]
        if _AGE.search(source) and not _STARTS_RANGE.match(text, mention.end):
            return Offset(value=value, origin="birth")
        if source.lower().startswith(("the ", "all ")):
            return None
        if (_FOLLOW_UP.match(text, mention.end) and _AT_FOLLOW_UP.search(lead)) or _FOLLOW_UP_AT.search(lead):
            return Offset(value=value, origin="surgery" if self._follows_surgery(mention) else "start")
        if (history := _HISTORY.match(text, mention.end)) and (
            history[0].endswith("PTA") or _PATIENT.search(text, max(0, mention.start - 200), mention.start)
        ):
            return Offset(value=f"-{value}", origin="admission")
        if _MEASURED.search(lead):
            return None
        link = _LINK.match(text, mention.end)
        if link and not link["of"]:
            return self._from_event("-" * bool(link["back"] or link["pre"]) + value, link.end())
        if link and lead.lower().endswith(("at ", "on ")) and _ORIGINS.match(text, link.end()):
            return self._from_event(value, link.end())  # "At two days of life".
        is_whole = not text.startswith(("-", "'"), mention.end) and "-" not in source[-8:]
        return Offset(value=value, origin="previous") if _AFTER.search(lead) and is_whole else None

    def _follows_surgery(self, mention: Mention) -> bool:
        if self._first_surgery is None:
            found = _SURGERY.search(self._text)
            self._first_surgery = found.start() if found else len(self._text)
        return self._first_surgery < mention.start

    def _from_event(self, value: str, start: int) -> Offset:
        if known := _ORIGINS.match(self._text, start, start + _REACH):
            return Offset(value=value, origin=str(known.lastgroup), start=start, end=known.end())
        end, last = start, ""
        for count in range(_LONGEST_NAME):
            found = _WORD.match(self._text, end, start + _REACH)
            if not found:
                break
            governed = last in ("of", "to") or last.endswith("ing")
            word = found[1]
            ends = _ENDS_NAME.fullmatch(word) or (_STARTS_CLAUSE.fullmatch(word) and not governed)
            if ends and (count > 1 or (count and not _STARTS_CLAUSE.fullmatch(last))):
                break
            end, last = found.end(), word.lower()
        if end == start or self._text[start:end].lower() in ("that", "this", "which", "then"):
            return Offset(value=value, origin="previous")
        return Offset(value=value, origin="event", start=start, end=end)


def origin_words(text: Text, mentions: Sequence[Mention]) -> frozenset[str]:
    """The nouns that a text's offsets count from, in lower case: "fire" in "two days before the fire"."""
    reader, tidy = OffsetReader(text.tidy.text), text.tidy
    offsets = (reader.read(mention.at(*tidy.inward(mention.start, mention.end))) for mention in mentions)
    names = (
        tidy.text[offset.start : offset.end].lower().split() for offset in offsets if offset and offset.end
    )
    return frozenset(
        name[-1] for name in names if len(name) == 1 or (len(name) == 2 and _STARTS_CLAUSE.fullmatch(name[0]))
    )


def signed(amount: float, unit: str, *, vague: bool = False) -> str:
    """A number of units as a signed ISO 8601 duration: -P2D. A vague one has X for its number."""
    if unit == "second" and abs(amount) >= 60 and not amount % 60:
        amount, unit = amount / 60, "minute"
    if unit == "quarter":
        amount, unit = 3 * amount, "month"
    return "-" * (amount < 0) + (vague_value(unit) if vague else duration_value([(abs(amount), unit)]))
