"""What is known of a text while its mentions are read in order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from whenabouts.results.doc import Notice, Offset
from whenabouts.timex import cues
from whenabouts.timex.cues import FUTURE, PAST
from whenabouts.timex.meanings import Mention, Named, Shift
from whenabouts.timex.moments import Moment
from whenabouts.timex.numerics import DateOrder
from whenabouts.timex.reference import BlockDate, Reference
from whenabouts.timex.settings import ASIDE, FLASHBACK, MAIN, QUOTATION, read_settings
from whenabouts.timex.story import (
    Anchor,
    Placed,
    Story,
    day_of,
    has_year,
    is_narrative,
    roughly_after,
    speaks_from_now,
)
from whenabouts.timex.values import DAY, duration_seconds

#: A mention this many characters into its sentence, as after "On", still opens it.
_OPENING = 8


class Context:
    """A tidy text, its mentions by index, and the time that its story has reached."""

    def __init__(
        self,
        text: str,
        mentions: Sequence[Mention],
        reference: Reference | None,
        blocks: Sequence[BlockDate | None],
        statuses: Sequence[str | None],
        day_first: bool | None,
    ) -> None:
        self.text, self.mentions, self.statuses = text, mentions, statuses
        self.notices: list[Notice] = []
        self.story, self.settings = Story(), read_settings(text, mentions)
        self.blocks = [block.id if block else None for block in blocks]
        self.days = [day_of(mention) for mention in mentions]
        self.order = DateOrder(self.days, day_first)
        dates = {None: reference} | {block.id: block.reference for block in blocks if block}
        self._writings = {
            name: Placed(Moment.of(date), name or "date", from_writing=True) for name, date in dates.items()
        }
        days_by_block = defaultdict(list)
        for index, name in enumerate(self.blocks):
            if not self._fits_a_story(index):
                days_by_block[name].append(self.days[index])
        self._narrative = {
            name: not date or is_narrative(days_by_block[name]) for name, date in dates.items()
        }
        #: A date that stands alone on the first line. Weekdays lie around it, not only after it.
        self.dateline: Placed | None = None

    def remember(self, index: int, placed: Placed) -> None:
        """Let later mentions count from this one."""
        mention, day, setting, standing = self.mentions[index], self.days[index], self.settings[index], 1.0
        moment = placed.moment
        if isinstance(day, Shift) and day.from_story and day.amount < 0:
            setting = setting._replace(thread=FLASHBACK if setting.thread == MAIN else setting.thread)
        elif isinstance(day, Shift) and (day.from_story or day.definite) and not day.amount:
            standing = float(moment.clock is not None)  # "That year" leaves the story where it is.
        elif placed.from_writing and speaks_from_now(day) and self.is_far(index, self.reached(index)):
            setting = setting._replace(thread=ASIDE)  # "In a hall that is a library today."
        elif moment.grain == "year" and self.ends_range(index):
            standing = 0.3  # A text that names 1955-1963 goes on to tell of those years from the first.
        own = replace(placed, reference=f"t{index + 1}")
        self.story.add(Anchor(index, own, setting, self.blocks[index], mention.mod, standing))
        if index == 0 and has_year(day) and moment.is_day and moment.clock is None:
            alone = (
                not self.text[: mention.start].strip() and self.text[mention.end : mention.end + 1] in "\n"
            )
            self.dateline = own if alone else None

    def pass_offset(self, index: int, offset: Offset) -> None:
        """After "on hospital day 4" the story stands on a day that only its events can tell."""
        if offset.origin == "admission" and offset.value.startswith("-") and offset.end is None:
            return  # "A two-week history of pain" is told on the day of admission.
        seconds = duration_seconds(offset.value.lstrip("-"))
        last = self.reached(index)
        opens = index == 0 or not self.same_sentence(index - 1, index)
        if last and last.moment.clock and not self._opens_sentence(index):
            return  # A run of clock times goes on.
        if last and opens and seconds and seconds >= DAY and self.is_narrative(index):
            lost = roughly_after(last.moment, "week" if seconds < 60 * DAY else "year").as_grain("day")
            placed = Placed(lost, f"t{index + 1}", inferred=True)
            self.story.add(Anchor(index, placed, self.settings[index], self.blocks[index], standing=0.3))

    def _fits_a_story(self, index: int) -> bool:
        """Whether a word such as "today" is no sign of news: "is a museum today", "next year it fell"."""
        day = self.days[index]
        if not speaks_from_now(day):
            return False
        if self.settings[index].thread == QUOTATION:
            return True
        step = day.amount if isinstance(day, Shift) else day.direction if isinstance(day, Named) else None
        if day == Shift("day"):
            return cues.is_present(self.text, self.mentions[index])
        is_yearly = isinstance(day, Named) or (isinstance(day, Shift) and day.unit == "year")
        return bool(step and step > 0) and is_yearly and self.tense(index) == PAST

    def _opens_sentence(self, index: int) -> bool:
        start = self.mentions[index].start
        return start < _OPENING or cues.ends_sentence(self.text, start - _OPENING, start)

    def writing(self, index: int) -> Placed:
        """The date of the mention's block, or else of the document."""
        return self._writings[self.blocks[index]]

    def is_narrative(self, index: int) -> bool:
        """Whether its block, or else the document, counts from its own dates."""
        return self._narrative[self.blocks[index]]

    def reached(self, index: int) -> Anchor | None:
        """Where the story stands, as seen from a mention."""
        return self.story.reached(self.settings[index], self.blocks[index])

    def day_reached(self, index: int) -> Anchor | None:
        """The day that the story stands on, or else the stretch that holds it."""
        days_only = not self.is_narrative(index) and not self.is_far(index, self.reached(index), near=True)
        return self.story.day_reached(self.settings[index], self.blocks[index], days_only=days_only)

    def is_far(self, index: int, anchor: Anchor | None, *, near: bool = False) -> bool:
        """Whether the story lies years before the writing. With `near`, `anchor` must have just been told."""
        now = self.writing(index).moment
        if anchor is None or "year" not in anchor.moment.known or anchor.placed.from_writing:
            return False
        if near or not self.is_narrative(index):
            just_told = self.settings[index].sentence - anchor.setting.sentence <= 1
            if not just_told or anchor.moment.grain not in ("day", "month"):
                return False
        return "year" not in now.known or now.year - anchor.moment.year > 1

    def same_sentence(self, first: int, second: int) -> bool:
        return second < len(self.mentions) and self.settings[first].sentence == self.settings[second].sentence

    def ends_range(self, index: int) -> bool:
        """Whether mention `index` is the second end of a range."""
        return 0 < index < len(self.mentions) and cues.is_range(
            self.text, *self.mentions[index - 1 : index + 1]
        )

    def tense(self, index: int) -> int:
        return cues.tense(self.text, self.mentions[index], self.statuses[index])

    def looks_ahead(self, index: int) -> bool:
        """Whether it is still to come at the time of writing."""
        return self.tense(index) == FUTURE and cues.looks_ahead_from_writing(self.text, self.mentions[index])

    def notice(self, kind: str, index: int, problem: str) -> None:
        mention = self.mentions[index]
        source = " ".join(self.text[mention.start : mention.end].split())
        self.notices.append(Notice(kind=kind, message=f'"{source}" {problem}', about=(f"t{index + 1}",)))
