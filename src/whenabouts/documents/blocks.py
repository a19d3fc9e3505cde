"""The date of each block: its own, or that of the message, heading or dateline that it stands under."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from whenabouts.documents import calendar
from whenabouts.documents.bylines import find_byline
from whenabouts.results.doc import Block, Notice
from whenabouts.text.parsed import Text
from whenabouts.text.structure import Segment
from whenabouts.text.structure.headings import as_heading, is_alone
from whenabouts.text.structure.stamps import Stamp, find_days, find_months

# A heading that is only a line of text ranks below the six marked levels, by how fine its date is.
_DATELINE, _YEAR, _MONTH, _DAY, _CLOCK, _MINOR = 0, 7, 8, 9, 10, 11
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/]|\.\d)")
# What such a section tells did not happen on the date above it.
_OTHER_SECTION = re.compile(
    r"[\W\d]*+(?:background|history|context|(?:root )?cause|analysis|lessons|next steps"
    r"|action items|actions|to ?do"
    r"|follow[- ]?up|plans?|upcoming|agenda|conclusions?|appendix|references|recommendations"
    r"|remediation|prevention"
    r"|what went)\b",
    re.I,
)
_SALUTATION = re.compile(r"(?:my )?dear(?:est)?\b(?! diary)|(?:to whom|sir|madam|hi|hello)\b|by [A-Z]", re.I)
_NEXT_DAY = re.compile(r"\W*(?:on )?(?:the )?(?:next|following) (?:day|morning)\b.{0,30}", re.I)
#: Characters in a paragraph that may introduce a log, and so give it its day.
_LONGEST_INTRODUCTION = 300


class _Scope(NamedTuple):
    """What the blocks under a heading, or in a message, inherit."""

    date: str | None = None
    dates_events: bool = False
    author: str | None = None
    level: int = _DATELINE
    #: For a list item that is only a date, its indent. It dates what is indented further.
    indent: int | None = None


def date_blocks(
    text: Text, marked: Sequence[Block], today: datetime.date | None, day_first: bool | None
) -> tuple[tuple[Block, ...], tuple[Notice, ...]]:
    """The blocks of `text`, and what is doubtful about their dates.

    `marked` are the blocks that its file marks, and `today` is the document's date.
    """
    starts = [block.start for block in marked]
    feeds = [feed.start() for feed in re.finditer("\f", text.original)]
    segments, pages = [], []
    for segment in text.blocks:
        own = marked[max(0, bisect_right(starts, segment.start) - 1)] if marked else None
        segments.append(_as_marked(text.tidy.structure.masked, segment, own) if own else segment)
        pages.append(own.page if own else bisect_right(feeds, segment.start) + 1 if feeds else None)
    reader = _Reader(text, segments, today, day_first)
    blocks = []
    for at, (segment, page) in enumerate(zip(segments, pages, strict=True)):
        kind, scope = reader.read(at)
        blocks.append(
            Block(
                id=f"b{at + 1}",
                kind=kind,
                start=segment.start,
                end=segment.end,
                page=page,
                date=scope.date,
                author=scope.author,
                dates_events=scope.dates_events and scope.date is not None,
                level=segment.level,
            )
        )
    return tuple(blocks), tuple(reader.notices(blocks))


def _as_marked(text: str, segment: Segment, marked: Block) -> Segment:
    if marked.kind == "heading" and segment.kind in (
        "paragraph",
        "heading",
        "list_item",
        "log_line",
        "entry",
    ):
        return as_heading(text, replace(segment, level=marked.level))
    if marked.kind in ("list_item", "table_row", "footnote") and segment.kind in ("paragraph", "heading"):
        return segment if segment.stamp else replace(segment, kind=marked.kind)
    return segment


class _Reader:
    """Reads the segments in order, remembering the headings, the messages and the last stamp."""

    def __init__(
        self, text: Text, segments: Sequence[Segment], today: datetime.date | None, day_first: bool | None
    ) -> None:
        self._text, self._original, self._segments, self._today = (
            text.tidy.structure.masked,
            text.original,
            segments,
            today,
        )
        self._stamps = [segment.stamp for segment in segments if segment.stamp]
        self._day_first, self._is_guess = self._order() if day_first is None else (day_first, False)
        self._backwards = calendar.runs_backwards(self._stamps)
        self._sections: list[_Scope] = []
        #: The message that is open at each depth of quotation, and the line of a chat.
        self._messages: dict[int, _Scope] = {}
        self._chat: _Scope | None = None
        #: The day and the clock time of the last stamp, and its segment.
        self._day: datetime.date | None = None
        self._clock: tuple[int, ...] = ()
        self._last = -1
        #: A date from which a stamp may take its month or year.
        self._near: datetime.date | None = None
        self._last_chat = max((at for at, each in enumerate(segments) if each.kind == "message"), default=-1)
        self._dated_sections = sum(
            each.kind in ("heading", "entry") and bool(each.stamp) for each in segments
        )
        self._log_lines = sum(
            each.kind != "header" and bool(each.stamp and each.stamp.clock) for each in segments
        )

    def _order(self) -> tuple[bool | None, bool]:
        """How to read 03/04/2021, and whether that is a guess."""
        bylines = (find_byline(self._text, *each.span) for each in self._segments)
        if not any(stamp and stamp.either_order for stamp in chain(self._stamps, bylines)):
            return None, False
        pairs = ((int(date[1]), int(date[3])) for date in _NUMERIC_DATE.finditer(self._original))
        shown = {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31}
        if len(shown) == 1:
            return shown.pop(), False
        chat = [each.stamp for each in self._segments if each.kind == "message" and each.stamp]
        return calendar.order_by_sequence(chat, self._today), True

    def notices(self, blocks: Sequence[Block]) -> list[Notice]:
        """The stamps of headers and chats are no time expressions, so nothing else warns of them."""
        found = []
        heads = [
            (block, segment.stamp)
            for block, segment in zip(blocks, self._segments, strict=True)
            if segment.kind == "message" or segment.opens is not None
        ]
        if self._is_guess and (
            doubtful := [(block, stamp) for block, stamp in heads if stamp and stamp.either_order]
        ):
            message = (
                f"The messages' dates can be read in two ways. The first was read as {doubtful[0][0].date}. "
                "Choose with --day-first or --month-first, or day_first=."
            )
            found.append(
                Notice(kind="ambiguous_date", message=message, about=tuple(block.id for block, _ in doubtful))
            )
        if undated := tuple(block.id for block, _ in heads if block.date is None):
            message = f"{len(undated)} of the messages have no readable date, and count from the document's."
            found.append(Notice(kind="undated_message", message=message, about=undated))
        rows = zip(blocks, self._segments, strict=True)
        if unread := {block.id: segment.unreadable for block, segment in rows if segment.unreadable}:
            first = next(iter(unread.values()))[:40]
            message = (
                f'The date of {len(unread)} of the rows cannot be read, such as "{first}". '
                "Write it like 2024-02-12."
            )
            found.append(Notice(kind="undated_row", message=message, about=tuple(unread)))
        return found

    def read(self, at: int) -> tuple[str, _Scope]:
        """The kind of a segment and what dates it. Call it for each in turn."""
        segment = self._segments[at]
        if segment.kind == "front_matter":
            date = self._date(at)
            self._sections, self._day = [_Scope(None if self._today else date)], None
            return "header", _Scope(date)
        if segment.opens is not None:
            sent = self._date(at)
            # To the minute, as mail programs show it, so that a message and its quotation agree.
            scope = _Scope(sent and sent[: len("YYYY-MM-DDTHH:MM")], author=segment.author)
            self._messages = {depth: each for depth, each in self._messages.items() if depth < segment.opens}
            self._messages[segment.opens], self._sections, self._chat, self._day = scope, [], None, None
            return "header", scope
        if segment.kind == "message":
            self._chat = _Scope(self._date(at), author=segment.author)
            return "message", self._chat
        if segment.stamp or segment.level or (at > self._last_chat and self._follows_gap(at)):
            self._chat = None
        if self._chat:
            return "message", self._chat
        if segment.kind == "header":
            return "header", _Scope(self._date(at))
        indent = self._sections[-1].indent if self._sections else None
        if indent is not None and self._indent(segment) <= indent:
            self._sections.pop()
        if signed := self._open_note(segment):
            return segment.kind, signed
        if segment.kind in ("heading", "entry", "dateline"):
            return self._open_section(at)
        inherited = self._inherited(segment)
        if segment.stamp and (date := self._date(at)):
            return segment.kind, _Scope(date, True, segment.author or inherited.author)
        if segment.stamp or segment.kind in ("table_row", "footnote"):
            inherited = inherited._replace(
                dates_events=inherited.dates_events and bool(segment.stamp and segment.stamp.clock)
            )
        is_message = segment.kind == "paragraph" and segment.depth in self._messages
        return "message" if is_message else segment.kind, inherited

    def _open_note(self, segment: Segment) -> _Scope | None:
        """A byline gives the date of writing of what follows it, up to the next."""
        stamp = None if segment.kind == "table_row" else find_byline(self._text, *segment.span)
        if stamp is None:
            return None
        stamp = calendar.in_order(stamp, self._day_first)
        if (day := calendar.day_of(stamp, self._guide(stamp), self._today)) is None:
            return None
        self._day, self._clock, self._near = day, (), day
        self._sections = [_Scope(calendar.written(day, stamp.clock))]
        return self._sections[0]

    def _indent(self, segment: Segment) -> int:
        margin = self._text[max(0, segment.start - 40) : segment.start]
        return len(margin) - len(margin.rstrip(" \t"))

    def _follows_gap(self, at: int) -> bool:
        return self._original.count("\n", self._segments[at - 1].end, self._segments[at].start) > 1

    def _inherited(self, segment: Segment) -> _Scope:
        message = self._messages.get(segment.depth, _Scope())
        section = next((each for each in reversed(self._sections) if each.date), None)
        return section._replace(author=message.author) if section else message

    def _open_section(self, at: int) -> tuple[str, _Scope]:
        segment, stamp = self._segments[at], self._segments[at].stamp
        content = self._text[segment.start : segment.end]
        is_other = stamp is None and bool(_OTHER_SECTION.match(content))
        if stamp is None and segment.level is None and not is_other and not self._clock:
            # So far as anyone can tell, a short line under a date belongs to it.
            is_message = segment.depth in self._messages
            return "message" if is_message else segment.kind, self._inherited(segment)
        level = _level(segment)
        date = self._date(at)
        kind, dates_events = segment.kind, True
        if stamp and kind == "heading" and segment.level is None and self._is_date_of_writing(at):
            kind, level = "dateline", _DATELINE
        if kind == "dateline":
            dates_events, self._clock = False, ()
            # In a report with a log, "Date:" is that of the incident, and the report came later.
            if self._log_lines > 1 and self._today:
                return kind, _Scope(date)
        elif stamp and kind == "heading" and self._is_title(at):
            return kind, _Scope(date)
        if stamp is None and segment.level is None:
            level = _YEAR
        while self._sections and self._sections[-1].level >= level:
            self._sections.pop()
        if is_other and (above := self._inherited(segment)).date:
            date, dates_events = above.date, False
        indent = self._indent(segment) if stamp and re.match(r"[-*+•]\s", content) else None
        self._sections.append(_Scope(date, dates_events, level=level, indent=indent))
        return kind, self._inherited(segment)

    def _is_date_of_writing(self, at: int) -> bool:
        """Whether a line that is only a date heads a letter or an article, as opposed to a diary's day."""
        stamp, below = self._segments[at].stamp, self._segments[at + 1 : at + 5]
        if not (stamp and stamp.day):
            return False
        if any(
            _SALUTATION.match(self._text, each.start, each.end)
            for each in below
            if each.end - each.start < 50
        ):
            return True
        is_log = any(each.stamp or each.kind == "list_item" for each in below[:1])
        return self._dated_sections == 1 and stamp.weekday is None and not is_log

    def _is_title(self, at: int) -> bool:
        """The date in "Outage of 9 November 2020" is not that of all that the report tells."""
        segment = self._segments[at]
        is_top = at == 0 or self._segments[at - 1].kind == "front_matter"
        has_peers = (
            any(
                each.stamp and each.kind == "heading" and each.level == segment.level
                for each in self._segments[at + 1 :]
            )
            if is_top
            else False
        )
        return not is_alone(self._text, segment) and not has_peers and (is_top or self._dated_sections == 1)

    def _date(self, at: int) -> str | None:
        """The date that a segment's stamp gives, which is then the last."""
        stamp = self._segments[at].stamp
        if stamp is None:
            return None
        stamp = calendar.in_order(stamp, self._day_first)
        if stamp.has_date and not stamp.names_day:
            return self._month_or_year(at, stamp)
        clock = stamp.clock
        if stamp.names_day:
            day = calendar.day_of(stamp, self._guide(stamp), self._today)
            if day == self._day and day and clock and stamp.twelve_hour:
                clock = calendar.next_clock(stamp, day, self._clock, backwards=self._backwards)[1]
        elif self._log_lines < 2 and stamp.twelve_hour:
            return None  # "3:30" on its own is as likely a pace or a verse.
        elif day := self._day_of_log(at):
            day, clock = calendar.next_clock(stamp, day, self._clock, backwards=self._backwards)
        self._day, self._clock, self._last, self._near = day, clock, at, day or self._near
        return calendar.written(day, clock) if day else None

    def _month_or_year(self, at: int, stamp: Stamp) -> str | None:
        year = stamp.year or (self._near.year if self._near else None)
        self._day, self._clock, self._last = None, (), at
        if year is None:
            return None
        if stamp.year is None and self._near and (stamp.month or 0) < self._near.month - 6:
            year += 1
        self._near = datetime.date(year, stamp.month or 1, 1) if stamp.month else datetime.date(year, 5, 1)
        return f"{year}-{stamp.month:02}" if stamp.month else str(year)

    def _day_of_log(self, at: int) -> datetime.date | None:
        """The day for a clock time: that of its introduction, of the last stamp, or of the report."""
        between = self._segments[max(self._last + 1, at - 3) : at]
        for segment in reversed([] if self._chat else between):
            if self._clock and segment.kind in ("list_item", "table_row"):
                continue
            if self._day and _NEXT_DAY.fullmatch(self._text, segment.start, segment.end):
                self._clock = ()
                return self._day + datetime.timedelta(days=1)
            is_short = segment.end - segment.start <= _LONGEST_INTRODUCTION
            leads_in = self._day is None or segment.kind == "heading" or self._text[segment.end - 1] == ":"
            is_dated_anew = self._clock and self._text[segment.start : segment.start + 3].lower() == "on "
            if is_short and (leads_in or is_dated_anew) and len(days := set(self._days_in(segment))) == 1:
                self._clock = self._clock if self._day in days else ()
                return days.pop()
        if self._day or (self._last >= 0 and not self._messages):
            return self._day
        above = (day for segment in self._segments[self._last + 1 : at] for day in self._days_in(segment))
        return next(above, None)

    def _days_in(self, segment: Segment) -> list[datetime.date]:
        stamps = (calendar.in_order(stamp, self._day_first) for stamp in find_days(self._text, *segment.span))
        days = (calendar.day_of(stamp, self._guide(stamp), self._today) for stamp in stamps)
        return [day for day in days if day]

    def _guide(self, stamp: Stamp) -> datetime.date | None:
        """The date from which `stamp` takes its year: that of the last stamp, or the first in the text."""
        if self._near or stamp.year or not stamp.month:
            return self._near
        first = self._first_stated
        is_close = first and (first.month - stamp.month) % 12 in (0, 1, 11)
        return first if is_close or self._today is None else None

    @cached_property
    def _first_stated(self) -> datetime.date | None:
        """The first date with a year among the stamps, or else in the text."""
        for stamps in (self._stamps, find_days(self._text, 0, len(self._text)), find_months(self._text)):
            if stamp := next((each for each in stamps if each.year and each.month), None):
                return calendar.day_of(
                    calendar.in_order(replace(stamp, day=stamp.day or 15), self._day_first), None, None
                )
        return None


def _level(segment: Segment) -> int:
    stamp = segment.stamp
    if segment.kind == "dateline":
        return _DATELINE
    if segment.level or stamp is None:
        return segment.level or _MINOR
    return _DAY if stamp.names_day else _CLOCK if stamp.clock else _MONTH if stamp.month else _YEAR
