"""Naming an event in a few of the text's own words: its subject, then its verb with what completes it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from whenabouts.encoder.heads import Heads, span_vectors
from whenabouts.encoder.tokens import Window
from whenabouts.text.spans import Span

#: The four words that the phrase head points at. A subject that is the event itself means that there is none.
POINTERS = ("subject_start", "subject_end", "start", "end")
#: The most words that a subject has, and that stand on either side of the event in the rest of its phrase.
LONGEST = 6

_WORD = re.compile(r"[$£€]?\w+(?:(?:[-'’.,/&:]|(?<=\w)[\u0300-\u036f])\w+)*(?:%|(?<=\.\w)\.)?")
_BEHIND, _AHEAD = 28, 8
_NEGATION = re.compile(
    r"\b(?:not|never|no longer|cannot|\w+n['’]t)(?:\s+(?:\w+ly|even|yet|ever|been|be|have))*\s+\Z", re.I
)
_PARTICLE = re.compile(
    r"\s+(?:back|away|up|down|out|off|in(?=[,.;]))\b(?=[,.;]|\s+(?:at|on|in|and|after|before)\b)"
)
_ENDS_IN_PARTICLE = re.compile(r"\s(?:back|away|up|down|out|off)\Z")
_OBJECT = re.compile(
    r"\s+(?:the|an?|his|her|its|their|my|our|your)(?:\s+[\w'’-]+){1,3}?"
    r"(?=[,.;:!?]|\s+(?:at|on|in|to|of|for|from|with|and|but|after|before)\b)"
)
_PAUSE = re.compile(r"[,;:]['’\"”]?\s+|\s*—\s*|\s+[-–]\s+")
_BEFORE_TIME = re.compile(r"(?:\s+(in|on|at|by|for|from|since|until|during)|\s+(?:the|an?))*\s+\Z")
_EDITED_LETTER = re.compile(r"\[(\w)\](?=\w)")


def candidates(text: str, window: Window, event: Span) -> tuple[list[Span], int]:
    """The words near an event that may bound its phrase, and the event's own place among them."""
    return _around(_words_of(text, window, window.piece_of(event)), event)


def _words_of(text: str, window: Window, piece: int) -> list[Span]:
    return [word.span() for word in _WORD.finditer(text, *window.pieces[piece].span)]


def _around(words: Sequence[Span], event: Span) -> tuple[list[Span], int]:
    """The words that the event touches count as one with it."""
    first, stop = bisect_right(words, event[0], key=itemgetter(1)), bisect_left(words, (event[1],))
    own = (min(event[0], words[first][0]), max(event[1], words[stop - 1][1])) if first < stop else event
    before = words[max(first - _BEHIND, 0) : first]
    return [*before, own, *words[stop : stop + _AHEAD]], len(before)


def name_events(
    heads: Heads, states: np.ndarray, window: Window, text: str, events: Sequence[Span], times: Sequence[Span]
) -> list[str]:
    """The phrase of each event. `times` are the time expressions of the events' sentences."""
    nearby = []
    for piece, together in groupby(events, key=window.piece_of):
        sentence = _words_of(text, window, piece)
        nearby += [_around(sentence, event) for event in together]
    places = {
        span: place for place, span in enumerate(sorted({word for words, _ in nearby for word in words}))
    }
    sizes = [len(words) for words, _ in nearby]
    owners = np.repeat([places[words[own]] for words, own in nearby], sizes)
    pairs = np.column_stack([owners, [places[word] for words, _ in nearby for word in words]])
    rows = window.rows(list(places))
    scores = heads.pairs("phrase", span_vectors(states, rows), rows, pairs)
    parts = np.split(scores, np.cumsum(sizes)[:-1])
    return [
        spell(text, choose(words, own, part), words[own], times)
        for (words, own), part in zip(nearby, parts, strict=True)
    ]


def spell(text: str, spans: Sequence[Span], event: Span, times: Sequence[Span] = ()) -> str:
    """The words of the chosen spans, mended where the head's choice would read badly."""
    *subjects, chosen = spans
    start, end = _trimmed(text, _completed(text, chosen, subjects), event, times)
    words = _words(text, start, end)
    for left, right in subjects:
        subject = _words(text, left, right)
        # Only a headline has a subject straight before its infinitive: "Ferry to resume".
        is_infinitive = words[0].lower() == "to" and (left > start or text[right:start].strip())
        is_repeated = f" {' '.join(subject)} " in f" {' '.join(_words(text, start, event[0]))} "
        if not (is_infinitive or is_repeated):
            words = subject + words
    return balanced(" ".join(words), text[event[0] : event[1]])


def _completed(text: str, span: Span, subjects: Sequence[Span]) -> Span:
    """`span` with its particle's object, and its negation, without which it would say the opposite."""
    start, end = span
    floor = max([start - 60, 0, *(stop for _, stop in subjects if stop <= start)])
    if negation := _NEGATION.search(text, floor, start):
        start = negation.start()
    rest = _OBJECT if _ENDS_IN_PARTICLE.search(text, start, end) else _PARTICLE
    found = rest.match(text, end)
    return start, found.end() if found else end


def _trimmed(text: str, span: Span, event: Span, times: Sequence[Span]) -> Span:
    """`span` up to the nearest pauses, and without a closing date, which the views show beside it."""
    start, end = span
    start = max([start, *(pause.end() for pause in _PAUSE.finditer(text, start, event[0]))])
    if pause := _PAUSE.search(text, event[1], end):
        end = pause.start()
    for left, right in times:
        lead = _BEFORE_TIME.search(text, event[1], left) if event[1] < left < end else None
        if lead and (lead[1] or right >= end):  # "Won the 2020 election" keeps its year.
            end = lead.start()
    return start, end


def _words(text: str, start: int, end: int) -> list[str]:
    if start >= 3 and _EDITED_LETTER.match(text, start - 3):  # "[I]t felt"
        start -= 3
    return _EDITED_LETTER.sub(itemgetter(1), text[start:end]).split()


def balanced(phrase: str, event: str) -> str:
    """`phrase` without the quotation marks and brackets whose partners it leaves out."""
    lone = [pair for pair in ("“”", "()", "[]") if phrase.count(pair[0]) != phrase.count(pair[1])]
    marks = "".join(lone) + '"' * (phrase.count('"') % 2)
    for mark in set(marks) - set(event):
        phrase = phrase.replace(mark, "")
    return " ".join(phrase.split())


def choose(words: Sequence[Span], own: int, scores: np.ndarray) -> list[Span]:
    """The best phrase under [words, 4] pointer scores, as one span or two that do not overlap."""
    first = max(0, own - LONGEST)
    start = first + int(scores[first : own + 1, 2].argmax())
    end = own + int(scores[own : own + LONGEST + 1, 3].argmax())
    # [left, right]: the score of each subject, which must lie wholly before or after the rest of the phrase.
    merits = np.where(_subjects(len(words)), scores[:, :1] + scores[:, 1], -np.inf)
    merits[: end + 1, start:] = -np.inf
    subject = divmod(int(merits.argmax()), len(words))
    chosen = [subject, (start, end)] if merits[subject] > scores[own, 0] + scores[own, 1] else [(start, end)]
    return [(words[left][0], words[right][1]) for left, right in chosen]


@cache
def _subjects(words: int) -> np.ndarray:
    """[left, right]: whether a subject may run from one word to the other."""
    lengths = np.arange(words) - np.arange(words)[:, None] + 1
    return (lengths >= 1) & (lengths <= LONGEST)
