"""Giving the mentions of one text their values, in reading order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from whenabouts.errors import InputError, unknown
from whenabouts.results.doc import Notice, Offset, Time
from whenabouts.scales import STATUSES
from whenabouts.text.parsed import Text
from whenabouts.timex import recurrence
from whenabouts.timex.context import Context
from whenabouts.timex.meanings import Elapsed, Fixed, Mention, Point, Shift
from whenabouts.timex.moments import CLOCK_UNITS, NOTHING
from whenabouts.timex.offsets import OffsetReader, signed
from whenabouts.timex.points import read_point
from whenabouts.timex.reference import BlockDate, Reference
from whenabouts.timex.story import Placed, era_moment


def resolve(
    text: str | Text,
    mentions: Sequence[Mention],
    reference: Reference | None,
    statuses: Sequence[str | None] | None = None,
    day_first: bool | None = None,
    block_dates: Sequence[BlockDate] = (),
) -> tuple[tuple[Time, ...], tuple[Notice, ...]]:
    """One `Time` for each of `find(text)`'s mentions, and what a reader should know about them.

    `statuses[i]` is the status of the event that governs mention i, or None: it chooses between last and
    next Friday. `day_first` says how to read 03/04/2021. Within each of `block_dates`, which are in text
    order and may nest, its date stands in for `reference`. Parts that cannot be known are X.
    """
    statuses = [None] * len(mentions) if statuses is None else statuses
    if len(statuses) != len(mentions):
        raise InputError(f"Give one status for each mention: {len(statuses)} for {len(mentions)} mentions.")
    for status in statuses:
        if status is not None and status not in STATUSES:
            raise InputError(unknown("status", status, STATUSES))
    blocks = list(_blocks(mentions, block_dates))
    text = Text.of(text)
    tidy = text.tidy
    inner = [mention.at(*tidy.inward(mention.start, mention.end)) for mention in mentions]
    context, offsets = (
        Context(tidy.text, inner, reference, blocks, statuses, day_first),
        OffsetReader(tidy.text),
    )
    times = []
    for index, mention in enumerate(mentions):
        offset = offsets.read(inner[index])
        kind, value, placed = _read(context, index, offset)
        if offset is None and placed and placed.moment.known == NOTHING:
            offset = _unplaced_distance(context, index)
        if offset and offset.start is not None and offset.end is not None:
            start, end = tidy.outward(offset.start, offset.end)
            offset = replace(offset, start=start, end=end)
        source = tidy.text[inner[index].start : inner[index].end]
        # Where nothing is known of the day, nothing was taken from the reference or guessed.
        grounds = placed if placed and placed.moment.known != NOTHING else None
        time = Time(
            id=f"t{index + 1}", start=mention.start, end=mention.end, text=text[mention.start, mention.end],
            type=kind, value=value, mod=mention.mod,
            freq=recurrence.freq(source) if kind == "SET" else None,
            quant=recurrence.quant(source) if kind == "SET" else None,
            reference=grounds.reference if grounds else None,
            inferred=bool(grounds and grounds.inferred), offset=offset,
        )  # fmt: skip
        times.append(time)
    notices = context.notices
    open_ids = tuple(
        time.id
        for time, mention, block in zip(times, mentions, blocks, strict=True)
        if isinstance(mention.meaning, Point) and time.value.startswith("XX") and block is None
    )
    if reference is None and open_ids:
        message = (
            "No reference date was given, so the unknown parts of relative dates are left as X. "
            "Give the date of writing with --date or date=."
        )
        notices.append(Notice(kind="no_reference_date", message=message, about=open_ids))
    return tuple(times), tuple(notices)


def _unplaced_distance(context: Context, index: int) -> Offset | None:
    """In a story without years, "20 years ago" counts from its scene, as "20 years earlier" does."""
    mention, shift = context.mentions[index], context.days[index]
    told = context.story.recent(context.blocks[index])
    if not isinstance(shift, Shift) or any("year" in one.moment.known for one in told):
        return None
    is_distance = context.text[mention.start : mention.end].lower().endswith(" ago")
    return Offset(value=signed(shift.amount, shift.unit), origin="previous") if is_distance else None


def _blocks(mentions: Sequence[Mention], block_dates: Sequence[BlockDate]) -> Iterator[BlockDate | None]:
    """The innermost dated block in which each mention starts."""
    waiting = sorted(block_dates, key=lambda block: (-block.start, block.end))
    entered: list[BlockDate] = []
    for mention in mentions:
        while waiting and waiting[-1].start <= mention.start:
            entered.append(waiting.pop())
        while entered and entered[-1].end <= mention.start:
            entered.pop()
        yield entered[-1] if entered else None


def _read(context: Context, index: int, offset: Offset | None) -> tuple[str, str, Placed | None]:
    """The type and the value of a mention, and its place if it has one."""
    meaning = context.mentions[index].meaning
    if offset and not isinstance(meaning, Point):
        context.pass_offset(index, offset)
    if isinstance(meaning, Elapsed):
        if meaning.unit in CLOCK_UNITS or meaning.part:
            return "TIME", f"XXXX-XX-XXT{meaning.part or 'XX:XX'}", None
        return (
            "DATE",
            {"day": "XXXX-XX-XX", "week": "XXXX-WXX", "month": "XXXX-XX"}.get(meaning.unit, "XXXX"),
            None,
        )
    if isinstance(meaning, Fixed):
        if meaning.type == "DATE" and (era := era_moment(meaning.value)):
            context.remember(index, Placed(era))
        return meaning.type, meaning.value, None
    assert isinstance(meaning, Point)
    shift = meaning.day if isinstance(meaning.day, Shift) and meaning.day.amount else None
    side = "PAST_REF" if shift and shift.amount < 0 else "FUTURE_REF"
    if shift and shift.vague and not shift.from_story:
        return "DATE", side, None
    try:
        placed = read_point(context, index, meaning)
    except (OverflowError, ValueError):  # "Ten million years ago", or 29 February of a common year.
        return "DATE", side if shift else "XXXX-XX-XX", None
    return "DATE" if placed.moment.clock is None else "TIME", placed.moment.value, placed
