"""The duration and the frequency that the text states for an event."""

import re
from collections.abc import Sequence

from whenabouts.results.doc import Event, Time
from whenabouts.timeline.wording import REACH, between, distance, ending, is_noun_group, lead_in, words

_LASTS = ending(
    r"(?:for|throughout|last(?:s|ed|ing)?|t(?:akes?|ook|aken|aking)|spen(?:ds?|t|ding)|span(?:s|ned|ning)?"
    r"|wait(?:s|ed|ing)?|stay(?:s|ed|ing)?|sle(?:eps?|pt|eping))"
    r"(?: (?:me|us|you|him|her|them))?(?: (?:over|under|up to))?(?: the)?(?: (?:past|last|next|first))?"
)
_OFFSET_LEAD = ending("within|in|after|before|by|to|than|every|aged?|past|last|next")
_OFFSET_TAIL = re.compile(
    r"(?:- )?(?:after(?:wards?)?|before(?:hand)?|later|earlier|ago|early|late|prior|ahead|behind|into|away"
    r"|apart|old|since|previously|hence|from|in advance|out)\b"
)
_ATTRIBUTE = re.compile(r"-(?:second|minute|hour|day|night|week|month|year|decade|century)(?:-long)?$", re.I)
# The amount after one of these is how far something moved, not how long the moving took.
_SHIFTS = re.compile(r"postpon|defer|extend|shorten|reschedul|adjourn|turn|sav(?:e|ing)|gain", re.I)


def stated_duration(text: str, event: Event, tied: Sequence[Time]) -> str | None:
    """The value of the nearest tied expression that gives the event's length."""
    lengths = [time for time in tied if time.type == "DURATION" and _is_length(text, event, time)]
    return _best(event, lengths)


def stated_frequency(event: Event, tied: Sequence[Time]) -> str | None:
    """The value of the nearest tied expression that gives the event's rate."""
    return _best(event, [time for time in tied if time.type == "SET"])


def _best(event: Event, times: Sequence[Time]) -> str | None:
    best = min(
        times, key=lambda time: (time.value.startswith(("PX", "PTX")), distance(event, time)), default=None
    )
    return best.value if best else None


def _is_length(text: str, event: Event, time: Time) -> bool:
    lead, gap = lead_in(text, time), between(text, event, time)
    if time.offset or (event.start < time.start and _SHIFTS.match(event.text)):
        return False
    tail = " ".join(words(text[time.end : time.end + REACH]))
    if _ATTRIBUTE.search(time.text):  # "a 14-day cruise", but not "a two-year deadline issued in May"
        is_noun = time.end <= event.start and not event.text.endswith("ed")
        return is_noun and is_noun_group(gap) and not _OFFSET_TAIL.match(tail)
    if _LASTS.search(lead) or time.text.lower().startswith(("for ", "all ", "the whole ", "the entire ")):
        return True
    if gap is None or lead.endswith(" within") or _OFFSET_TAIL.match(tail):
        return False
    if event.start < time.start:  # "walked three hours", but not "declared three days of mourning"
        return lead_in(text, time, since=event.end) in ("", " of", " over") and not tail.startswith("of ")
    # "three days of heavy fighting", but not "in two days prices fell"
    return (gap.partition(" ")[0] in ("of", "'") or not _OFFSET_LEAD.search(lead)) and is_noun_group(gap)
