"""Running the finders over a text, and cutting it into blocks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from whenabouts.text.layout import INVISIBLE, ITEM, LINE, PARAGRAPH, WRAP, has_stop, line_breaks
from whenabouts.text.structure import headings
from whenabouts.text.structure.asides import hide_asides, hide_offsets
from whenabouts.text.structure.case import restore_capitals
from whenabouts.text.structure.chat import find_chat
from whenabouts.text.structure.draft import HIDDEN, Draft, Line, Segment
from whenabouts.text.structure.mail import find_mail, front_matter
from whenabouts.text.structure.pages import hide_page_furniture, join_split_words
from whenabouts.text.structure.tables import find_tables

_VISIBLE = re.compile(rf"[^\s{INVISIBLE}]")


@dataclass(frozen=True, slots=True)
class Structure:
    #: The text with its furniture made invisible.
    masked: str
    #: The kind of break before each line or cell, by the offset of its first visible character.
    breaks: Mapping[int, str]
    #: In text order, without overlaps.
    segments: tuple[Segment, ...]


def find_structure(text: str) -> Structure:
    """The blocks of `text`, in linear time."""
    draft = Draft(text)
    matter_end, stamp = front_matter(text)
    if matter_end:
        draft.add(Segment(start=0, end=matter_end, kind="front_matter", stamp=stamp))
        draft.hide(0, matter_end)
        draft.apply()
    hide_page_furniture(draft)
    hide_asides(draft)
    lines = draft.lines()
    draft.hide_quote_marks()
    draft.apply()
    rest = find_mail(draft, lines)
    if not hide_offsets(draft, rest):
        rest = find_chat(draft, rest)
    draft.apply()
    rest = find_tables(draft, [line for line in rest if draft.text.startswith(line.text, line.start)])
    draft.apply()

    breaks = line_breaks(draft.text) | draft.breaks
    starts = _block_starts(draft, lines, rest, breaks)
    segments = tuple(_segments(draft, lines, starts))
    for segment in segments:
        first = _VISIBLE.search(draft.text, segment.start, segment.end)
        if first and breaks.get(first.start()) not in (ITEM, PARAGRAPH):
            breaks[first.start()] = ITEM
    join_split_words(draft, set(starts))
    draft.apply()
    restore_capitals(draft, segments)
    draft.apply()
    return Structure(draft.text, breaks, tuple(_with_marks(text, draft.text, segments)))


def _with_marks(original: str, masked: str, segments: Sequence[Segment]) -> Iterator[Segment]:
    """The segments with the emphasis, links and citations that are hidden at their two ends."""
    done = 0
    for segment, stop in zip(segments, [*(each.start for each in segments[1:]), len(masked)], strict=False):
        start, end = segment.span
        while start > done and masked[start - 1] == HIDDEN and original[start - 1] in "*_[":
            start -= 1
        while end < stop and masked[end] == HIDDEN and original[end] not in "\r\n\f":
            end += 1
        done = end
        yield segment if (start, end) == segment.span else replace(segment, start=start, end=end)


def _block_starts(
    draft: Draft, lines: Sequence[Line], rest: Sequence[Line], breaks: Mapping[int, str]
) -> list[int]:
    """Where blocks start: at each break that was surely meant, and around whatever was recognised."""
    text, free = draft.text, {line.start for line in rest}
    starts = set(draft.segments)
    found: Segment | None = None
    is_over, awaits_body, in_log = True, False, False
    for at, line in enumerate(lines):
        found = draft.segments.get(line.start, found)
        if found and line.start < found.end:
            is_over, in_log = found.kind != "message", False
            # What a message says may stand under the line that names its author.
            awaits_body = not is_over and not _VISIBLE.search(text, found.start, found.end)
            continue
        first = _VISIBLE.search(text, line.start, line.end)
        if first is None or awaits_body:
            awaits_body = awaits_body and first is None
            continue
        kind, above = breaks.get(first.start(), WRAP), lines[at - 1]
        opens = is_over or kind in (ITEM, PARAGRAPH) or line.depth != above.depth
        may_open, is_over = opens or kind == LINE or has_stop(above.text), False
        if line.start in free and (may_open or in_log):
            below = lines[at + 1] if at + 1 < len(lines) and not lines[at + 1].after_blank else None
            stamp, how = headings.leading_stamp(text, line.start, line.end) or (None, "")
            if stamp and how == "alone":
                is_heading = (may_open or not above.text[-1].isalpha()) and (opens or stamp.day is not None)
                is_over = is_heading and not (below and headings.goes_on(below.text))
                opens = opens or is_over
            elif stamp and may_open:
                opens = opens or bool(stamp.clock or stamp.month)
            elif stamp:
                opens = bool(stamp.clock) and not headings.goes_on(above.text.rsplit(maxsplit=1)[-1])
            elif may_open and _add_dateline(draft, line, below, starts):
                found, opens = draft.segments[line.start], True
                is_over = found.end >= line.end
            in_log = bool(stamp and stamp.clock) if opens else in_log
        if opens:
            starts.add(line.start)
    return sorted(starts)


def _add_dateline(draft: Draft, line: Line, following: Line | None, starts: set[int]) -> bool:
    found = headings.dateline(draft.text, line.start, line.end)
    if following and (found is None or found[1] == line.end) and len(line.text) < 45:  # It may be wrapped.
        wrapped = headings.dateline(draft.text, line.start, following.end)
        found = wrapped if wrapped and not following.text.startswith("- ") else found
    if found is None:
        return False
    stamp, body = found
    end = line.start + len(draft.text[line.start : body].rstrip())
    draft.add(Segment(start=line.start, end=end, kind="dateline", stamp=stamp, depth=line.depth))
    if body < line.end or (following and following.start < body < following.end):
        starts.add(body)
        draft.write(body - 1, "\t")  # Only a gap can hold a break.
    return True


def _segments(draft: Draft, lines: Sequence[Line], starts: Sequence[int]) -> Iterator[Segment]:
    line_starts = [line.start for line in lines]
    for start, stop in pairwise([*starts, len(draft.text)]):
        found = draft.segments.get(start)
        if found and found.kind != "message":
            yield replace(found, end=min(found.end, stop))
            continue
        first, after = bisect_right(line_starts, start) - 1, bisect_left(line_starts, stop)
        while after - 1 > first and not _VISIBLE.search(
            draft.text, lines[after - 1].start, lines[after - 1].end
        ):
            after -= 1
        end = min(stop, lines[after - 1].end)
        if found:
            yield replace(found, end=max(end, min(found.end, stop)))
        else:
            below = lines[after] if after == first + 1 and after < len(lines) else None
            is_underlined = bool(below and not below.after_blank and headings.is_underline(below.text))
            segment = Segment(start=start, end=end, kind="paragraph", depth=lines[first].depth)
            yield headings.classify(draft.text, segment, is_underlined=is_underlined)
