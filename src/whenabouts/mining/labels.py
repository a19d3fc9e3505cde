"""The prefilter: what a sentence would say in each dimension, guessed from its words without a parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from whenabouts.scales import CONNECTIVES, UNIT_SECONDS, WEEKDAYS, nearest_unit
from whenabouts.timex import vocabulary
from whenabouts.timex.phrase_spans import TimePhrase, find_time_phrases


@dataclass(frozen=True, slots=True)
class Guess:
    """A label that the words at `start:end` give, if the parse ties them to an event."""

    dimension: str
    value: str
    start: int
    end: int
    #: None for a connective.
    phrase: TimePhrase | None = None


_NUMBER, _UNIT = vocabulary.NUMBER_PATTERN, vocabulary.UNIT_PATTERN
_LENGTH = re.compile(
    rf"(?<![\w./])(?:(?P<low>{_NUMBER})(?:\s*[-–]\s*|\s(?:to|or)\s))??(?:(?P<count>{_NUMBER})[\s-]*)?"
    rf"(?:(?!{_UNIT}\b)[a-z]+\s)??(?P<unit>(?!quarter){_UNIT})\b(?P<half>\sand\sa\shalf)?",
    re.IGNORECASE,
)
_TIMES = re.compile(
    rf"\b(?:(?P<word>once|twice|thrice)|(?P<count>{_NUMBER})\stimes)\b(?:\sor\stwice)?", re.IGNORECASE
)
_PER = re.compile(r"\s(?=(?:an?|per|each|every)\s\S+$|\w+ly$)")
_CLOCK = re.compile(r"\b(\d\d?)(?:[:.]\d\d)?\s?([ap])\.?m\b", re.IGNORECASE)
_YEAR_RANGE = re.compile(r"(\d{4})(?: to | until |[-–])(\d{4})\b")
_MEASURING = re.compile(r"took|tak|last", re.IGNORECASE)
_CONNECTIVE = re.compile(rf"\b(?:{'|'.join(CONNECTIVES)})\b", re.IGNORECASE)
#: Verbs whose bare object is a length of time. Others need "for".
LENGTH_VERBS = re.compile(
    r"\b(?:t(?:ook|ak(?:es?|en|ing))|spen(?:t|ds?|ding)|slept|(?:last|wait|stay|work|serv|liv|sleep)(?:e?[sd]?|ing))"
    r"(?:\s(?:me|him|her|us|them|you|(?-i:[A-Z]\w+)|(?:the|his|her|my) \w+))?\s*\Z",
    re.IGNORECASE,
)
#: "The first time in years" and "the worst for a decade" measure a gap, not an event.
_RECORD = re.compile(
    r"\b(?:first|only|most|least|best|worst|(?!re|[tgw]e|gue|inte|prot|requ|sugg|inv|arr|for|cont|hon)\w{3,}est)\b"
)
_TYPICAL_NAMES = (
    vocabulary.TIME_OF_DAY_NAMES,
    vocabulary.WEEKDAY_NAMES,
    vocabulary.MONTH_NAMES,
    vocabulary.SEASON_NAMES,
)
_DAY = UNIT_SECONDS["day"]
_HOUR_PARTS = (
    (1, "midnight"), (5, "night"), (6, "dawn"), (12, "morning"), (13, "noon"), (17, "afternoon"),
    (21, "evening"), (24, "night"),
)  # fmt: skip


def length_in_seconds(text: str) -> float | None:
    """The length that `text` states: the middle of a range, the sum of "1 hour 30 minutes"."""
    total = None
    for match in _LENGTH.finditer(text):
        counts = [
            # "Many years" says years, whatever number "many" might be.
            1.0 if vocabulary.is_vague(words) and count < 10 else count
            for words in (match["low"], match["count"])
            if words and (count := vocabulary.parse_number(words)) is not None
        ] or [1.0]
        seconds = vocabulary.seconds_in(sum(counts) / len(counts) + 0.5 * bool(match["half"]), match["unit"])
        if total is None:
            total = seconds
        else:
            total = (total + seconds) / 2 if re.search(r"\s(?:to|or)\s", text) else total + seconds
    return total


def period_in_seconds(text: str, words: tuple[str, ...]) -> float | None:
    """The seconds between two occurrences of what "every morning" or "twice a week" says."""
    times = 1.0
    if repeats := _TIMES.search(text):
        spelt = (repeats["word"] or "").lower()
        times = vocabulary.REPEAT_WORDS.get(spelt) or vocabulary.parse_number(repeats["count"]) or 1.0
        text = text[repeats.end() :]
    else:
        text = _PER.split(text)[-1]
    every = 2 if "other" in words else 1
    for word in words:
        singular = word.removesuffix("s")
        if adverb := vocabulary.FREQUENCY_ADVERBS.get("annually" if word == "annual" else word):
            return UNIT_SECONDS[adverb[0]] * adverb[1] / times
        if singular in (*WEEKDAYS, "weekend"):
            return 7 * _DAY * every / times
        if word in vocabulary.SEASON_NAMES or word in vocabulary.MONTH_NAMES:
            return UNIT_SECONDS["year"] * every / times
        if singular in (*vocabulary.TIME_OF_DAY_NAMES, "weekday", "everyday"):
            return _DAY * every / times
    seconds = length_in_seconds(text)
    return seconds and seconds * every / times


def _whole(words: tuple[str, ...], text: str) -> float | None:
    """The length of "all night" or "the whole summer"."""
    if any(
        word in vocabulary.TIME_OF_DAY_NAMES or word in ("half", "most", "much", "rest") for word in words
    ):
        return UNIT_SECONDS["hour"] if {"day", *vocabulary.TIME_OF_DAY_NAMES} & set(words) else None
    if any(word in vocabulary.SEASON_NAMES or word == "semester" for word in words):
        return UNIT_SECONDS["month"]
    return 2 * _DAY if "weekend" in words else length_in_seconds(text)


def _typical_times(text: str, words: tuple[str, ...]) -> Iterator[str]:
    for names in _TYPICAL_NAMES:
        labels = (names.get(word) or names.get(word.removesuffix("s")) for word in words)
        if label := next(filter(None, labels), None):
            yield label
        elif names is vocabulary.TIME_OF_DAY_NAMES and (clock := _CLOCK.search(text)):
            hour = int(clock[1]) % 12 + 12 * (clock[2].lower() == "p")
            yield next(part for below, part in _HOUR_PARTS if hour < below)


def _duration(sentence: str, phrase: TimePhrase, text: str) -> float | None:
    kind, preposition, words = phrase.kind, phrase.preposition, phrase.words
    if kind == "compound":
        return length_in_seconds(re.sub(r"-?long$", "", text))
    if kind == "year" and preposition == "from" and (years := _YEAR_RANGE.match(sentence, phrase.core)):
        return max(0, int(years[2]) - int(years[1])) * UNIT_SECONDS["year"]
    governed = LENGTH_VERBS.search(sentence, max(0, phrase.start - 40), phrase.start)
    if kind == "whole" and preposition in ("", "for"):
        return _whole(words, text)
    if kind == "rate" and not _TIMES.search(text) and (preposition == "for" or governed):
        parts = _PER.split(text)  # "Eight hours a day".
        return length_in_seconds(parts[0]) if len(parts) > 1 and words[-1] in ("day", "night") else None
    if kind == "window" and len(words) > 3 and (preposition == "for" or (governed and not preposition)):
        return length_in_seconds(" ".join(words[2:]))
    if kind != "amount" or preposition not in ("for", "", "over", "around", "between"):
        return None
    if preposition == "for":
        is_gap = _RECORD.search(sentence, max(0, phrase.start - 25), phrase.start)
        return None if is_gap else length_in_seconds(text)
    if words in (("one", "day"), ("one", "night")) and not (governed and _MEASURING.match(governed[0])):
        return None  # "She went to work one day" says when.
    seconds = length_in_seconds(text)
    # A recipe's "cook 5 minutes" has neither "for" nor a telling verb.
    return seconds if governed or (seconds and seconds < _DAY and not preposition) else None


def _upper_bound(sentence: str, phrase: TimePhrase, text: str) -> float | None:
    kind, preposition, words = phrase.kind, phrase.preposition.rpartition(" ")[2], phrase.words
    if kind == "deictic" and not preposition:
        if words[-1] in ("yesterday", "tomorrow", "today", "weekend"):
            return _DAY
        return length_in_seconds(words[-1])
    if kind == "window" and "of" not in words:
        is_adverb = not preposition and words[1] in ("next", "following", "same", "previous")
        if is_adverb or preposition in ("in", "within", "over", "during"):
            return _DAY if words[-1] == "weekend" else length_in_seconds(" ".join(words[1:]))
    if kind == "amount" and preposition in ("in", "within") and words[0] != "the":
        return None if _RECORD.search(sentence, 0, phrase.start) else length_in_seconds(text)
    if kind == "era" and preposition in ("in", "during"):
        return UNIT_SECONDS["century" if "centur" in text.lower() else "decade"]
    if kind == "year" and preposition == "in" and len(words) == 1:
        return UNIT_SECONDS["year"]
    return None


def _labels(sentence: str, phrase: TimePhrase) -> Iterator[tuple[str, str]]:
    text, preposition = sentence[phrase.core : phrase.end], phrase.preposition.rpartition(" ")[2]
    if phrase.attributive and phrase.kind not in ("compound", "rate"):
        return
    lengths = {
        "duration": _duration(sentence, phrase, text),
        "upper_bound": _upper_bound(sentence, phrase, text),
    }
    # "$5 per hour" is a price, and "for the weekends" no habit.
    is_habit = preposition in ("", "on") or (preposition == "for" and lengths["duration"])
    if phrase.kind == "rate" and phrase.words[0] != "per" and is_habit:
        lengths["frequency"] = period_in_seconds(text, phrase.words)
    yield from ((dimension, nearest_unit(seconds)) for dimension, seconds in lengths.items() if seconds)
    locates = preposition in ("", "on", "in", "at", "during", "around") and not phrase.attributive
    if phrase.kind in ("point", "rate") and locates and not (_TIMES.search(text) or _PER.search(text)):
        yield from (("typical_time", label) for label in _typical_times(text, phrase.words))


def guess(sentence: str) -> list[Guess]:
    """Every label that `sentence` may give. Most sentences give none, and need no parse."""
    phrases = find_time_phrases(sentence)
    guesses = [
        Guess(dimension, value, phrase.start, phrase.end, phrase)
        for phrase in phrases
        for dimension, value in _labels(sentence, phrase)
    ]
    for match in _CONNECTIVE.finditer(sentence):
        if match[0].isascii() and not any(phrase.start <= match.start() < phrase.end for phrase in phrases):
            guesses.append(Guess("hierarchy", match[0].lower(), *match.span()))
    return guesses
