"""What a date says about the start of its event: "on Friday", "since Friday" and "by Friday" all differ."""

import enum
import itertools
import re
from collections.abc import Iterable, Sequence

from whenabouts.results.doc import Event, Time
from whenabouts.timeline.wording import REACH, between, ending, is_noun_group, lead_in


class Cue(enum.Enum):
    """Where an event starts, relative to the stretch of time that an expression names."""

    WITHIN = enum.auto()
    BEFORE = enum.auto()
    AFTER = enum.auto()
    NOT_AFTER = enum.auto()
    NOT_BEFORE = enum.auto()
    NOTHING = enum.auto()


_SCHEDULED = r"(?:re)?scheduled|planned|set|slated|booked|arranged|due"
_COMPARISON = r"than|(?:compared|comparison) (?:with|to)|versus|vs(?: \.)?|unlike"
_LEADS = (
    (ending("(?:on|in|at) or before|(?:no|not) (?:later than|after)|as (?:of|at)"), Cue.NOT_AFTER),
    (ending("(?:on|in|at) or after|(?:no|not) (?:earlier than|sooner than|before)"), Cue.NOT_BEFORE),
    (ending("as (?:early|soon) as"), Cue.NOT_BEFORE),
    (ending("before|prior to|ahead of|earlier than"), Cue.BEFORE),
    (ending("after|later than"), Cue.AFTER),
    (ending("following|between"), Cue.NOT_BEFORE),
    (ending(f"(?:{_COMPARISON})(?: (?:in|on|at))?"), Cue.NOTHING),
    (ending("by|until|till|til|through|thru|to|into"), Cue.NOT_AFTER),
)  # fmt: skip
_MODS = {
    "BEFORE": Cue.NOT_AFTER, "ON_OR_BEFORE": Cue.NOT_AFTER,
    "AFTER": Cue.NOT_BEFORE, "ON_OR_AFTER": Cue.NOT_BEFORE,
}  # fmt: skip
_PART_OF = re.compile(r"\b(?:(?:start|beginning|middle|end)\s+of|early|mid|late)[\s-]+(?:the\s+)?$", re.I)
_POSSESSIVE = re.compile(r"['’]s\b")
_DETERMINER = re.compile(r"\b(?:the|an?|his|her|its|their|our|\w+['’]s)\s+$", re.I)
_NEXT_WORD = re.compile(r"\s+[\"“]?\w")
_UNTIL = ending("until|till|til")
_NEGATED = re.compile(r"(?: not|n't| never| cannot)(?: (?:be|been|\w+ly))*$")
_FOR_A_SLOT = ending(f"({_SCHEDULED})(?: \\w+)? for")
_AMOUNT_FROM = ending(r"(?:up|down|%|percent|cent|points?) from")
# "From" after these names the old state or the old date: "rose from last year", "put off from Monday".
_CHANGES = re.compile(
    r"(?:r[io]se[ns]?|rising|f[ae]ll(?:s|en|ing)?|gr[eo]w[ns]?|put)$"
    r"|increas|decreas|declin|drop|jump|climb|doubl|improv|chang|postpon|delay|reschedul|defer",
    re.I,
)
_BACKWARD = re.compile(r"\b(?:ago|earlier|before)\b", re.I)
_RANGE_JOINT = re.compile(r"(?:[-–—]|to|until|till|through|thru)(?: the)?")


class CueReader:
    """Reads the cues of one text."""

    def __init__(self, text: str, times: Sequence[Time]) -> None:
        self._text = text
        self._leads = {time.id: lead_in(text, time) for time in times}
        self._partner: dict[str, Time] = {}
        dates = [time for time in times if time.type in ("DATE", "TIME")]
        for first, second in itertools.pairwise(dates):
            joint = between(text, first, second) or ""
            is_between = self._leads[first.id].endswith(" between") and joint in ("and", "and the")
            if (is_between or _RANGE_JOINT.fullmatch(joint)) and first.id not in self._partner:
                self._partner |= {first.id: second, second.id: first}

    def with_ranges(self, times: Iterable[Time]) -> list[Time]:
        """The expressions, and the other end of each that is half of a range."""
        return list(
            {end.id: end for time in times for end in (time, self._partner.get(time.id, time))}.values()
        )

    def in_one_range(self, a: Time, b: Time) -> bool:
        """Whether two expressions are the ends of a range."""
        return self._partner.get(a.id) is b

    def cue(self, event: Event, time: Time) -> Cue:
        """What `time` says about the start of `event`."""
        lead, partner = self._leads[time.id], self._partner.get(time.id)
        if partner and partner.start < time.start:
            return Cue.NOTHING if self.cue(event, partner) is Cue.NOTHING else Cue.NOT_AFTER
        is_attribute = self.is_attribute(time)
        if is_attribute and time.end <= event.start and is_noun_group(between(self._text, time, event)):
            return Cue.WITHIN  # In "after Monday's fire", the "after" is about some other event.
        if _UNTIL.search(lead) and self._is_denied_until(event, lead):
            return Cue.WITHIN
        for pattern, cue in _LEADS:
            if pattern.search(lead):
                # "Before the end of May" and "before May's vote" may both be in May.
                loosened = {Cue.BEFORE: Cue.NOT_AFTER, Cue.AFTER: Cue.NOT_BEFORE}
                is_part = time.mod or _PART_OF.search(self._text, max(0, time.start - REACH), time.start)
                return loosened.get(cue, cue) if is_part or is_attribute else cue
        if lead.endswith(" for"):  # "A vote set for Friday" dates the vote; "results for 2023" dates nothing.
            slot = _FOR_A_SLOT.search(lead)
            return Cue.WITHIN if slot and slot[1] != event.text.lower() else Cue.NOTHING
        if lead.endswith(" from") and (_AMOUNT_FROM.search(lead) or _CHANGES.match(event.text)):
            return Cue.NOTHING
        if lead.endswith(" since") and event.status.label != "ongoing":
            return Cue.NOT_BEFORE  # "Has won twice since 2019" need not have won in 2019.
        # Results of earlier releases have a length's modifier on "more than a year ago".
        if time.mod in ("MORE_THAN", "EQUAL_OR_MORE", "LESS_THAN", "EQUAL_OR_LESS"):
            earlier = ("MORE" in time.mod) == bool(_BACKWARD.search(time.text))
            return Cue.NOT_AFTER if earlier else Cue.NOT_BEFORE
        return _MODS.get(time.mod or "", Cue.WITHIN)

    def names_a_beginning(self, time: Time) -> bool:
        """Whether the wording is that of a start, as in "since Monday", not of a moment in passing."""
        return self._leads[time.id].endswith((" since", " from", " starting", " beginning"))

    def names_an_end(self, time: Time) -> bool:
        """Whether the wording is that of an end, as in "until Monday" or "from May to July"."""
        partner = self._partner.get(time.id)
        return partner.start < time.start if partner else bool(_UNTIL.search(self._leads[time.id]))

    def is_attribute(self, time: Time) -> bool:
        """Whether the expression belongs to a noun, as in "Monday's fire" or "the 2020 election"."""
        if _POSSESSIVE.match(self._text, time.end):
            return True
        has_determiner = _DETERMINER.search(self._text, max(0, time.start - REACH), time.start)
        return bool(has_determiner and _NEXT_WORD.match(self._text, time.end))

    def _is_denied_until(self, event: Event, lead: str) -> bool:
        """Both "did not open until May" and "not until May did it open" date the opening."""
        return bool(_NEGATED.search(lead.rpartition(" ")[0]) or _NEGATED.search(lead_in(self._text, event)))
