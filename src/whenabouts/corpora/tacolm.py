"""TacoLM's evaluation files (Zhou et al. 2020), with their word pieces joined back into text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from whenabouts.corpora.detokenize import detokenize
from whenabouts.corpora.location import require
from whenabouts.documents.decoding import read_lines
from whenabouts.errors import DataError
from whenabouts.scales import TYPICAL_FIELDS
from whenabouts.text.spans import Span

_Row = TypeVar("_Row")

#: The files number their dimensions in this order, and order each one's labels as `scales` does.
_FIELDS = {"0": "duration", "1": "frequency", "2": "time_of_day", "3": "weekday", "4": "month", "5": "season"}
_EVENT, _MASK = "[unused500]", "[MASK]"
#: How many words lead up to a cloze's gap: "for 1", "every", "in the", "on", "in" and "in the".
_PROMPT_WORDS = dict(zip(_FIELDS.values(), (2, 1, 2, 1, 1, 2), strict=True))
_SPELLINGS = {'""': '"', "``": "“", "''": "”", "_": "--"}
_CLITICS = ("s", "d", "m", "re", "ve", "ll", "t")
_INSIDE_QUOTES = re.compile(r"(?<=[“‘`]) | (?=”)")
_CAPITALS = re.compile(r"^\W*[a-z]|(?<![\w.])i(?!\w|\.\w)")


@dataclass(frozen=True)
class Item:
    """A sentence, and the label that is typical of the event at `span`. In a cloze, `span` is the gap."""

    sentence: str
    span: Span
    #: A key of `scales.TYPICAL_FIELDS`, and an index into its labels.
    field: str
    gold: int


@dataclass(frozen=True)
class TimedEvent:
    """A TimeBank event, and whether it lasts longer than a day."""

    sentence: str
    span: Span
    longer: bool


def rejoin(pieces: Sequence[str], marked: int) -> tuple[str, Span]:
    """Natural text from lower-cased word pieces, and the span of the word that holds piece `marked`."""
    if not 0 <= marked < len(pieces):
        raise ValueError(f"there is no piece {marked}")
    words: list[str] = []
    for index, piece in enumerate(pieces):
        is_clitic = piece in _CLITICS and words[-1:] in (["'"], ["’"])
        if words and (piece.startswith("##") or is_clitic):
            words[-1] += piece.removeprefix("##")
        else:
            words.append(piece)
        if index == marked:
            word = len(words) - 1
    text, spans = detokenize([_SPELLINGS.get(word, word) for word in words])
    start, end = spans[word]
    shift = sum(space.start() < start for space in _INSIDE_QUOTES.finditer(text))
    text = _CAPITALS.sub(lambda match: match[0].upper(), _INSIDE_QUOTES.sub("", text))
    return text, (start - shift, end - shift)


def read_intrinsic(data: Path, name: str, *, cloze: bool = False) -> list[Item]:
    """The items of "realnews" or "udstmp"; with `cloze`, as sentences with a gap for the label."""

    def item(text: str, _mask: str, gold: str, _candidates: str, dimension: str) -> Item:
        pieces = text.split()
        pieces = pieces[1 : pieces.index("[SEP]")]
        field = _FIELDS[dimension]
        pieces = _mended(pieces, _PROMPT_WORDS[field]) if cloze else pieces
        marked = pieces.index(_MASK if cloze else _EVENT)
        if not 0 <= int(gold) < len(TYPICAL_FIELDS[field]):
            raise ValueError(f"{field} has no label {gold}")
        return Item(*rejoin([piece for piece in pieces if piece != _EVENT], marked), field, int(gold))

    return _read(require(data, f"tacolm/intrinsic/{'bert' if cloze else 'model'}.{name}.txt"), item)


def read_timebank(data: Path, split: str) -> list[TimedEvent]:
    """The events of "train" or "test", with the durations of Pan et al. (2006) cut at one day."""

    def event(text: str, marked: str, _marker: str, _zero: str, label: str) -> TimedEvent:
        return TimedEvent(*rejoin(text.split(), int(marked)), {"0": False, "1": True}[label])

    return _read(require(data, f"tacolm/timebank/{split}.formatted.txt"), event)


def by_sentence(events: Sequence[TimedEvent]) -> dict[str, list[TimedEvent]]:
    """The files name no documents, so the sentence is the unit that is read, held out and resampled."""
    groups: dict[str, list[TimedEvent]] = {}
    for event in events:
        groups.setdefault(event.sentence, []).append(event)
    return groups


def _mended(pieces: list[str], prompt_words: int) -> list[str]:
    """A few clozes have their prompt inside a word, as in "bat every [MASK] ##he": put it after the word."""
    stop = end = pieces.index(_MASK) + 1
    while end < len(pieces) and pieces[end].startswith("##"):
        end += 1
    start = max(stop - 1 - prompt_words, 0)
    return [*pieces[:start], *pieces[stop:end], *pieces[start:stop], *pieces[end:]]


def _read(path: Path, parse: Callable[..., _Row]) -> list[_Row]:
    rows = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            cells = line.rstrip("\r\n").split("\t")
            try:
                if len(cells) != 5:
                    raise ValueError(f"{len(cells)} columns, not 5")
                rows.append(parse(*cells))
            except (KeyError, ValueError) as error:
                raise DataError(f"{path}, line {number}: not in TacoLM's format ({error}).") from error
    if not rows:
        raise DataError(f"{path} is empty. docs/data.md says where the file comes from.")
    return rows
