"""A document's mentions as arrays, from which two documents' mentions are compared at once."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whenabouts.results.chronology import CitedRow, Passage
from whenabouts.results.doc import Doc
from whenabouts.text.spans import Span
from whenabouts.timeline.collection.bags import Bags
from whenabouts.timeline.collection.lexicon import Word, look_up, look_up_all, term
from whenabouts.timeline.storyline import REPORTING
from whenabouts.timex.prefixes import extent, prefix_of
from whenabouts.timex.values import DAY

#: The bags of words that a mention has, and its vectors. Its fellows are the mentions of its row.
BAGS = (
    *("forms", "stems", "roots", "groups", "letters", "fellows", "title", "actor", "before", "after"),
    *("sentence", "near_names", "names", "near_numbers", "numbers", "events", "times"),
)
VECTORS = ("window", "title", "sentence", "mention")
#: Unit vectors are kept as 8-bit numbers, this many times their size.
SCALE = 400.0

# A longer document is compared in parts, so that no step grows with the square of its length.
_PART = 120
# How many words on each side of a mention are near it, and how many of them count as its sentence.
_NEAR, _FAR = 5, 40
# A row's first mentions stand for it.
_FELLOWS = 8
_LEAD_WORDS = 50
# The training documents are short, so places and counts are cut off where theirs end.
_OPENING, _MANY, _LONG = 80, 4, 800
_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+")
_NUMBERS = {
    word: str(number)
    for words in ("two three four five six seven eight nine ten eleven twelve", "second third fourth fifth")
    for number, word in enumerate(words.split(), 2)
} | {"first": "1"}
_ANOTHER = frozenset({"again", "another", "earlier", "previous", "previously", "separate", "similar", "also"})


class Unit(NamedTuple):
    """What is compared: a mention, with its row and the words that tell it."""

    row: CitedRow
    mention: Passage
    title: str

    @property
    def leads(self) -> bool:
        return self.mention.id == self.row.mentions[0].id


@dataclass(frozen=True, slots=True)
class Profile:
    """The mentions of one document, or of a part of a long one."""

    source: int
    #: Each mention's number in the whole collection, and a number for its row.
    numbers: np.ndarray
    rows: np.ndarray
    bags: Bags
    #: [len(VECTORS), mentions, width]
    vectors: np.ndarray
    #: [mentions, 4]: the date's start and end in days (NaN without one), its confidence, and if stated.
    dates: np.ndarray
    #: [mentions, traits]: what a mention is like on its own.
    traits: np.ndarray
    #: The whole part's words, names and opening, as one row, and its vector.
    topics: Bags
    topic: np.ndarray
    #: The weights of its words and its rows' dates, for finding similar parts.
    terms: Mapping[int, float]
    #: When it was written, in days, or else the middle of its rows' dates, or NaN.
    day: float
    #: The logarithm of its number of words. Longer texts share more of them by chance.
    length: float


def profiles(doc: Doc, source: int, units: Mapping[int, Unit]) -> Iterator[Profile]:
    """`units` are keyed by their numbers in the collection."""
    if not units:
        return
    words = _Words(doc)
    numbers = sorted(units, key=lambda number: units[number].mention.start)
    parts = np.array_split(numbers, math.ceil(len(numbers) / _PART))
    cuts = [0, *(units[part[0]].mention.sentence[0] for part in parts[1:]), len(doc.text)]
    for at, part in enumerate(parts):
        yield _profile(words, source, part, [units[number] for number in part], (cuts[at], cuts[at + 1]))


class _Words:
    """A document's words, by their places."""

    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        found = list(_WORD.finditer(doc.text))
        self.starts, self.ends = [each.start() for each in found], [each.end() for each in found]
        self.texts = [each[0].lower() for each in found]
        self.words = look_up_all(self.texts)
        self.times = {
            at: term(time.value) for time in doc.times for at in self.within((time.start, time.end))
        }
        self.events = {at for event in doc.events for at in self.within((event.start, event.end))}
        openers = {bisect_left(self.starts, start) for start, _ in doc.sentences}
        lower = {each[0] for each in found if each[0].islower()}
        self.names, self.numbers = set(), {}
        for at, (each, text) in enumerate(zip(found, self.texts, strict=True)):
            if at in self.times:
                continue
            if text[0].isdigit() or text in _NUMBERS:
                self.numbers[at] = term(_NUMBERS.get(text, text.replace(",", "")))
            elif each[0][0].isupper() and text not in lower and at not in self.events:
                self.names.update([at] * (self.words[at].rarity > (0.6 if at in openers else 0.15)))

    def within(self, span: Span) -> range:
        return range(bisect_left(self.ends, span[0] + 1), bisect_left(self.starts, span[1]))

    def around(self, mention: Passage, reach: int) -> tuple[range, range]:
        own, sentence = self.within((mention.start, mention.end)), self.within(mention.sentence)
        return (
            range(max(sentence.start, own.start - reach), own.start),
            range(own.stop, min(sentence.stop, own.stop + reach)),
        )

    def at(self, places: Iterable[int]) -> list[Word]:
        return [self.words[place] for place in places]

    def head(self, mention: Passage) -> int | None:
        """The word of a mention that says most: "shot" in "was shot"."""
        places = self.within((mention.start, mention.end))
        return max(places, key=lambda at: (bool(self.words[at].groups), self.words[at].rarity), default=None)


def _profile(words: _Words, source: int, numbers: np.ndarray, units: Sequence[Unit], span: Span) -> Profile:
    described, rows = [_describe(words, unit) for unit in units], [unit.row for unit in units]
    bags = Bags.of([[own[name] for name in BAGS] for own, _ in described])
    kinds = [set(own["roots"]) | set(own["groups"]) for own, _ in described]
    counts = Counter(kind for own in kinds for kind in own)
    traits = [
        [*_traits(words, unit), math.log(min(max((counts[kind] for kind in own), default=1), _MANY))]
        for unit, own in zip(units, kinds, strict=True)
    ]
    places = words.within(span)
    whole, names = _counted(words.at(places)), _counted(words.at(at for at in places if at in words.names))
    vectors = _means([words.at(places), *(each for _, own in described for each in own)])
    dates = np.array([_date(row) for row in rows])
    dated = {term(row.date[:10]): 1.0 for row in rows if row.date and row.basis != "context"}
    return Profile(
        source=source,
        numbers=numbers,
        rows=np.array([term(row.id) for row in rows]),
        bags=bags,
        vectors=_packed(vectors[1:].reshape(len(units), len(VECTORS), -1).swapaxes(0, 1)),
        dates=dates,
        traits=np.array(traits, np.float32),
        topics=Bags.of([[whole, names, _counted(words.at(places[:_LEAD_WORDS]))]]),
        topic=vectors[0].copy(),
        terms=whole | dated,
        day=_day(words.doc.date, dates[:, 0]),
        length=math.log(min(len(places) + 1, _LONG)),
    )


def _describe(words: _Words, unit: Unit) -> tuple[dict[str, dict[int, float]], list[list[Word]]]:
    """A mention's `BAGS`, and the words of its `VECTORS`."""
    row, mention = unit.row, unit.mention
    own = words.at(words.within((mention.start, mention.end)))
    heads = [] if (head := words.head(mention)) is None else [head]
    fellows = words.at(at for each in row.mentions[:_FELLOWS] if (at := words.head(each)) is not None)
    before, after = words.around(mention, _NEAR)
    near, far = [*before, *after], [at for side in words.around(mention, _FAR) for at in side]
    title, actor = (
        [look_up(each) for each in _WORD.findall((text or "").lower())]
        for text in (unit.title, row.actor if unit.leads else None)
    )
    sentence = words.at(far)
    spelt = [f"<{words.texts[head]}>" for head in heads]
    bags = {
        "forms": {term(words.texts[head]): 1.0 for head in heads},
        "stems": _bag(own),
        "fellows": {key: 1.0 for word in fellows for key in (word.root, *word.groups)},
        "roots": {word.root: 1.0 for word in words.at(heads)},
        "groups": {group: 1.0 for word in words.at(heads) for group in word.groups},
        "letters": {term(each[at : at + 3]): 1.0 for each in spelt for at in range(len(each) - 2)},
        "title": _bag(title),
        "actor": _bag(actor),
        "before": _bag(words.at(before)),
        "after": _bag(words.at(after)),
        "sentence": _bag(sentence),
        "near_names": _bag(words.at(at for at in near if at in words.names)),
        "names": _bag(words.at(at for at in far if at in words.names)),
        "near_numbers": {words.numbers[at]: 1.0 for at in near if at in words.numbers},
        "numbers": {words.numbers[at]: 1.0 for at in far if at in words.numbers},
        "events": {
            key: 1.0
            for at in far
            if at in words.events
            for key in words.words[at].groups or [words.words[at].root]
        },
        "times": {words.times[at]: 1.0 for at in far if at in words.times},
    }
    return bags, [words.at(near), title, sentence, own]


def _traits(words: _Words, unit: Unit) -> list[float]:
    row, first = unit.row, unit.mention
    head, text = words.head(first), words.doc.text[first.start : first.end]
    groups = () if head is None else words.words[head].groups
    before, after = words.around(first, _NEAR)
    return [
        row.importance,
        unit.leads,
        math.log(min(len(row.mentions), _MANY)),
        math.log1p(min(before.stop, _OPENING) / 20),
        bool(REPORTING.fullmatch(text)),
        0.0 if head is None else words.words[head].rarity,
        bool(groups),
        sum(group < 0 for group in groups) / max(1, len(groups)),
        any(words.texts[at] in ("the", "this", "that", "his", "her", "their", "its") for at in before[-2:]),
        any(words.texts[at] in _ANOTHER for at in (*before, *after[:2])),
        text.endswith("s"),
        text.endswith("ing"),
        any(words.texts[at] in ("a", "an") for at in before[-2:]),
        row.factuality == "planned",
        row.factuality in ("negated", "hypothetical"),
    ]


def _date(row: CitedRow) -> list[float]:
    if not row.date:
        return [math.nan, math.nan, 0.0, 0.0]
    own = extent(row.date)
    return [own.start / DAY, own.end / DAY, row.confidence, row.basis == "stated"]


def _day(written: str | None, starts: np.ndarray) -> float:
    if written and (date := prefix_of(written[:10])):
        return extent(date).start / DAY
    return float(np.nanmedian(starts)) if np.isfinite(starts).any() else math.nan


def _bag(words: Iterable[Word]) -> dict[int, float]:
    return {word.stem: word.rarity for word in words}


def _counted(words: Sequence[Word]) -> dict[int, float]:
    counts = Counter(word.stem for word in words)
    return {stem: rarity * (1 + math.log(counts[stem])) for stem, rarity in _bag(words).items()}


def _means(groups: Sequence[Sequence[Word]]) -> np.ndarray:
    """The unit vector of each group of words, the rarer weighing more; zero for an empty one."""
    total = np.zeros((len(groups), len(look_up("the").vector)), np.float32)
    for own, words in zip(total, groups, strict=True):
        for word in words:
            own += word.vector
    return total / np.maximum(np.linalg.norm(total, axis=1, keepdims=True), 1e-6)


def _packed(vectors: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(vectors * SCALE), -127, 127).astype(np.int8, order="C")
