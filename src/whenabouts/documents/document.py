"""What every reader gives."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from whenabouts import limits
from whenabouts.results.doc import Block, Notice
from whenabouts.text.structure.stamps import read_stamp

_POWER = re.compile(r"(?:[×x*]\s?10|\b(?:[kcdm]?m|ft))\Z")
_NOTE_MARK = re.compile(
    r"[\[(]?(?:\d{1,3}(?:[,–-]\s?\d{1,3})*|[*†‡§]+|[a-c]|note \d+|citation needed)[\])]?,?"
)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Part(NamedTuple):
    """A block as a reader finds it, before the text is put together."""

    text: str
    kind: str = "paragraph"
    level: int | None = None
    page: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A file that has been read. A loaded model takes it in place of a string."""

    text: str
    #: The blocks that the file marks, with their kinds and pages. Analysis refines and dates them.
    blocks: tuple[Block, ...] = ()
    #: The date that the file states for itself, in ISO 8601. Never the time at which it was saved.
    date: str | None = None
    #: What was left unread, such as attachments.
    warnings: tuple[Notice, ...] = ()

    def reference_date(self, given: str | None) -> tuple[str | None, tuple[Notice, ...]]:
        """The date to count from, and a notice of the choice where the file has a date of its own."""
        if self.date is None or (given and given[:10] == self.date[:10]):
            return given, ()
        if given:
            message = f"The given date, {given}, is used in place of the file's own, {self.date}."
        else:
            message = f"The file's own date, {self.date}, is used as the date of writing."
        return given or self.date, (Notice(kind="reference_date", message=message),)


def assemble(
    parts: Iterable[Part], name: str, date: str | None = None, warnings: Iterable[Notice] = ()
) -> Document:
    """The parts as one text, with a blank line between them."""
    texts: list[str] = []
    blocks: list[Block] = []
    for text, kind, level, page in parts:
        if text.strip():
            start = blocks[-1].end + 2 if blocks else 0
            limits.check_size(start + len(text), name)
            texts.append(text)
            blocks.append(
                Block(
                    id=f"b{len(texts)}", kind=kind, start=start, end=start + len(text), page=page, level=level
                )
            )
    return Document(text="\n\n".join(texts), blocks=tuple(blocks), date=date, warnings=tuple(warnings))


def table_row(cells: Iterable[str], page: int | None = None) -> Part:
    """A row is one line, with tabs between its cells."""
    return Part("\t".join(" ".join(cell.split()) for cell in cells).rstrip("\t"), "table_row", page=page)


def superscript(text: str, before: str) -> str:
    """What stands for raised text. A footnote mark is left out, since it would join the number before it."""
    if not _NOTE_MARK.fullmatch(text.strip()):
        return text
    return text.translate(_RAISED) if _POWER.search(before[-8:]) else " " * text.endswith(" ")


def stated_date(value: str) -> str | None:
    """A date from a file's metadata in ISO 8601, or None unless it plainly names one day."""
    value = value.strip()
    with suppress(ValueError):
        moment = datetime.datetime.fromisoformat(value)
        if moment.year > 1:  # Generators write 0001-01-01 for no date.
            is_day = moment.time() == datetime.time()
            return moment.date().isoformat() if is_day else moment.isoformat(timespec="minutes")
    stamp = read_stamp(value)
    if stamp and stamp.year and stamp.month and stamp.day and not stamp.either_order:
        return datetime.date(stamp.year, stamp.month, stamp.day).isoformat()
    return None
