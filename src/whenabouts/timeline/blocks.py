"""Which events a dated heading, row or log line holds: not asides, plans or what has another date."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from whenabouts.results.doc import Block, Doc, Event, Time
from whenabouts.timeline.wording import REACH, ending, words
from whenabouts.timex.values import DAY, Interval, interval, time_of_day

_ADVERBS = r"(?: (?:\w+ly|not|never|just|also|then|now|still|all|both|be|been|being|get))*"
_NOT_THEN = ending(
    r"(?:had(?:n't)?|\w+'d|will|won't|\w+'ll|shall|would(?:n't)?|should|may|might|must|can|cannot|to|of|about|for"
    rf"|from|since|without|after|before|until|by|against){_ADVERBS}"
)
_PERFECT = ending(rf"(?:has(?:n't)?|have(?:n't)?|\w+'ve){_ADVERBS}")
_STATE = ending(rf"(?:is|are|am|was|were|\w+'(?:s|re|m)|still|kept){_ADVERBS}")
_NOUN = ending(
    r"(?:the|an?|this|that|these|those|our|their|his|her|its|my|your|\w+'s|of|about)(?: (?:new|old"
    r"|first|last|\w+(?:al|ous|ive)))?"
)
_COORDINATED = re.compile(r"(?: ,| and| or| then)(?: \w+ly)?$")
_ELSEWHEN = re.compile(
    r"\b(?:earlier|previous(?:ly)?|original(?:ly)?|formerly|already|ago|used to|always|usually|often|recently"
    r"|eventually|subsequently|in the past|(?:last|next) time|at the time|back then|if|unless"
    r"|later(?! (?:that|in the) ))\b"
)
_ANY_TIME = re.compile(r"later|earlier|eventually|subsequently")
# What follows one of these, to the end of its sentence, is told of and need not happen then.
_SUBORDINATE = re.compile(
    r" (?:that|which|who|whom|whose|because|since|whether|how|why|although|though|sa(?:id|ys)|told"
    r"|tells|heard"
    r"|learn(?:ed|t|s)|reali[sz]e[ds]|remember(?:ed|s)|recall(?:ed|s)|think|thought|hoped?|due to"
    r"|caused by)\b"
)
_NEW_CLAUSE = re.compile(r".*(?: ;| , (?:and|but|then|so)\b)")
_OPEN_BRACKET = re.compile(r"\([^)]*\Z")
_RECORDS = ("log_line", "table_row", "list_item")


class Setting(NamedTuple):
    """The dated block in which an event stands."""

    block: Block
    span: Interval
    #: The ids of the time expressions that are the block's own date.
    stamps: tuple[str, ...]
    #: Whether the event starts within `span`.
    holds: bool


def untied(doc: Doc) -> Doc:
    """`doc` without the ties from an event to a date in another dated block, such as a dateline."""
    starts = [block.start for block in doc.blocks]
    homes = {}
    for time in doc.times:
        at = bisect.bisect_right(starts, time.start) - 1
        if at >= 0 and time.start < doc.blocks[at].end:
            homes[time.id] = range(doc.blocks[at].start, doc.blocks[at].end)
    events = []
    for event in doc.events:
        kept = tuple(name for name in event.times if name not in homes or event.start in homes[name])
        events.append(event if kept == event.times else replace(event, times=kept))
    return replace(doc, events=tuple(events))


def settings(doc: Doc, today: Interval | None) -> list[Setting | None]:
    """The setting of each event of a tidy text. `today` is the document's date."""
    found: list[Setting | None] = [None] * len(doc.events)
    starts = [event.start for event in doc.events]
    times = [time for time in doc.times if time.type in ("DATE", "TIME")]
    time_starts = [time.start for time in times]
    for block in doc.blocks:
        nodes = range(bisect.bisect_left(starts, block.start), bisect.bisect_left(starts, block.end))
        if not nodes or (span := interval(block.date or "")) is None:
            continue
        own = times[bisect.bisect_left(time_starts, block.start) : bisect.bisect_left(time_starts, block.end)]
        events = doc.events[nodes.start : nodes.stop]
        stamps = _stamps(doc.text, block, span, own) if block.dates_events else []
        for stamp in stamps:
            if (clock := time_of_day(stamp.value)) and clock.offset is not None:
                span = Interval(span.start, span.end, span.clock, clock.offset)
        others = [time for time in own if time not in stamps and not _is_within(time, span)]
        is_ahead = bool(today and span.start >= today.start)
        held = (
            _held(doc, block, span, events, own, others, is_ahead)
            if block.dates_events
            else [False] * len(nodes)
        )
        for node, holds in zip(nodes, held, strict=True):
            found[node] = Setting(block, span, tuple(time.id for time in stamps), holds)
    return found


def _stamps(text: str, block: Block, span: Interval, times: Sequence[Time]) -> list[Time]:
    """The expressions that state the block's date: at its start, or anywhere in a row."""
    if block.kind == "table_row":
        return [time for time in times if _agrees(time, span)]
    found, done = [], block.start
    for time in times[:3] if block.kind != "paragraph" else ():
        if re.search("[a-z]{3}", text[done : time.start]) or not _agrees(time, span):
            break
        found.append(time)
        done = time.end
    return found


def _agrees(time: Time, span: Interval) -> bool:
    if (clock := time_of_day(time.value)) and clock.clock and span.clock:
        return (clock.start - span.start) % (DAY // 2) < 60
    own = interval(time.value)
    return own is None or (
        own.start < span.end
        and span.start < own.end
        and own.end - own.start <= max(DAY, span.end - span.start)
    )


def _is_within(time: Time, span: Interval) -> bool:
    """Whether an expression, such as "today" or "that evening", stays in the block's stretch of time."""
    own = interval(time.value)
    if own is None:
        return time.value == "PRESENT_REF" or (not span.clock and time.value.startswith("XXXX-XX-XXT"))
    return own.start < span.end and span.start < own.end


def _held(
    doc: Doc,
    block: Block,
    span: Interval,
    events: Sequence[Event],
    times: Sequence[Time],
    others: Sequence[Time],
    is_ahead: bool,
) -> Iterator[bool]:
    is_record, has_strayed = block.kind in _RECORDS, False
    starts, foreign = [time.start for time in times], set(others)
    for sentence, group in itertools.groupby(events, key=lambda event: event.sentence):
        start, end = doc.sentences[sentence] if doc.sentences else (block.start, block.end)
        told = list(group)
        named = times[bisect.bisect_left(starts, start) : bisect.bisect_left(starts, end)]
        elsewhen = [time for time in named if time in foreign]
        # "Yesterday we went to town. We bought shoes.": the text stays there until it names its day.
        has_strayed = has_strayed and (not named or bool(elsewhen))
        last, holds, leads = None, False, False
        for event in told:
            lead = "".join(
                f" {word}" for word in words(doc.text[max(start, event.start - 2 * REACH) : event.start])
            )
            is_first = event is events[0] and is_record
            if (
                last
                and _COORDINATED.search(lead)
                and len(words(doc.text[last.end : event.start])) <= 6
                and not holds
                and not _NOUN.search(lead[: lead.rfind(f" {last.text.lower()}")])
            ):
                pass  # "Had sanded and painted".
            else:
                holds = _is_worded_as_then(
                    event, lead, span, is_record=is_record, is_first=is_first, is_ahead=is_ahead
                )
            after = " ".join(words(doc.text[event.end : min(end, event.end + 30)])[:3])
            cue = _ELSEWHEN.search(_NEW_CLAUSE.sub("", lead)) or _ELSEWHEN.search(after)
            is_shifted = bool(cue) and (span.clock or not _ANY_TIME.fullmatch(cue[0] if cue else ""))
            # The first event of "14:02 We learn that the disk failed on Monday" is not Monday's.
            is_rival = any(
                time.id in event.times
                or time.start < event.start
                or len(told) == 1
                or not any(time.id in each.times for each in told)
                for time in elsewhen
            )
            leads = leads or (holds and not is_rival)
            yield holds and not (has_strayed or is_shifted or is_rival)
            last = event
        has_strayed = has_strayed or (bool(elsewhen) and not leads)


def _is_worded_as_then(
    event: Event, lead: str, span: Interval, *, is_record: bool, is_first: bool, is_ahead: bool
) -> bool:
    """Whether the words before an event, in its sentence, leave it on the block's main line."""
    status, clause = event.status.label, _NEW_CLAUSE.sub("", lead)
    if is_ahead and is_first and status == "future":
        return True  # A row of a schedule.
    if _NOT_THEN.search(lead) or _SUBORDINATE.search(clause) or _OPEN_BRACKET.search(lead):
        return False
    if _NOUN.search(lead):
        return (
            is_first
            and len(lead.split()) < 12
            and status != "future"
            and not re.search(" (?:of|about)( |$)", lead)
        )
    is_lasting = event.text.lower().endswith("ing") and bool(_STATE.search(lead))
    if is_lasting or (_PERFECT.search(lead) and not span.clock):
        return False
    if span.clock or (is_record and is_first):
        return status != "future" or is_first or event.text.endswith("s")  # Logs are told in the present.
    is_present = status == "ongoing" and event.text.endswith("s") and is_record
    return status == "finished" or is_present
