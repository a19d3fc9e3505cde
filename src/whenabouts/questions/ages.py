"""How old someone was at an event: as stated, from a birth, or from an age stated at another date."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from whenabouts.questions.asking import Asking
from whenabouts.questions.chronicle import Mention
from whenabouts.questions.durations import apart, as_duration, in_words
from whenabouts.questions.replies import Reply, named, quoted, refusal, written
from whenabouts.scales import UNIT_SECONDS
from whenabouts.timex.prefixes import prefix_of
from whenabouts.timex.vocabulary import CARDINAL_PATTERN, parse_number

_AGE = re.compile(
    rf"\b(?P<count>{CARDINAL_PATTERN})[\s\-‐‑]*(?P<unit>year|yr|month|week|day)s?[\s\-‐‑]+(?:old|of age)\b"
    rf"|\b(?:aged?|age of|turned)\s+(?P<aged>{CARDINAL_PATTERN})\b(?:\s+(?P<of>year|month|week|day)s?)?"
    r"|\b(?P<short>\d\d?)\s?(?:y/?o|y\.o\.)(?!\w)|(?-i:[a-z]), (?P<apposed>\d\d),"
    r"|\b(?:s?he|I) was (?:only |just )?(?P<bare>\d\d)(?=[.,]| when| and| at)",
    re.I,
)
_BORN = re.compile(r"\b(?:born|birth|DOB)\b|\bb\.|\((?=[^()]*\d{4}[^()]*[-–—][^()]*\d{4}[^()]*\))", re.I)
_WHO = re.compile(r"\b(?:was|is|were|did)\s+(.*)", re.I | re.S)
_YEAR = UNIT_SECONDS["year"]
# How far after "born" its date stands, and how far from a birth or an age its person's name, in characters.
_DATE_REACH, _NAME_REACH = 60, 80


@dataclass(frozen=True)
class _Age:
    seconds: float
    words: str
    start: int


def age(asking: Asking, at: int) -> Reply:
    row = asking.chronicle[at]
    counted = _from_birth(asking, row.date, named(row), at) if row.date else ()
    replies = [*_stated(asking, at), *counted, *_from_another_age(asking, at)]
    lacking = refusal(
        "length", f"The text gives no age or birth to count from for {named(asking.chronicle[at])}."
    )
    return max(replies, key=lambda reply: reply.chance, default=lacking)


def age_in(asking: Asking) -> Reply:
    """At a date that the question gives, or else as the text first states it."""
    if asking.phrase:
        date = next(filter(None, (prefix_of(time.value) for time in asking.phrase.resolved)), None)
        replies = list(_from_birth(asking, date, written(date))) if date else []
    else:
        told = ((at, mention, each) for at, mention in _sentences(asking) for each in _ages(mention))
        replies = [
            _reply(
                each.seconds,
                f"as the text states: {quoted(each.words)}",
                (at,),
                _fit(asking, mention, each.start) * (0.8 - 0.3 * each.start / len(mention.source)),
                exact=True,
            )
            for at, mention, each in told
        ]
    lacking = refusal("length", "The text gives no age, or no birth and date to count from.")
    return max(replies, key=lambda reply: reply.chance, default=lacking)


def _ages(mention: Mention) -> Iterator[_Age]:
    for found in _AGE.finditer(mention.source, *mention.sentence):
        number = next(filter(None, found.group("count", "aged", "short", "apposed", "bare")))
        unit = (found["unit"] or found["of"] or "year").lower().replace("yr", "year")
        if (count := parse_number(number)) and count * UNIT_SECONDS[unit] < 125 * _YEAR:
            yield _Age(count * UNIT_SECONDS[unit], number if found["apposed"] else found[0], found.start())


def _fit(asking: Asking, mention: Mention, place: int) -> float:
    """Lower where the question names a person whom the text does not name near this place."""
    who = _WHO.search(asking.parse.frame.partition("…")[0])
    names = re.findall(r"\b[A-Z][a-z]+", who[1]) if who else []
    near = mention.source[max(place - _NAME_REACH, 0) : place + _NAME_REACH]
    return 1.0 if not names or any(name in near for name in names) else 0.8


def _reply(seconds: float, how: str, rows: tuple[int, ...], chance: float, *, exact: bool) -> Reply:
    value = f"P{int(seconds / _YEAR + 0.003)}Y" if seconds >= 2 * _YEAR else as_duration(seconds)
    words = in_words(value).capitalize() if exact else f"About {in_words(value)}"
    return Reply("length", f"{words} old, {how}.", value, tuple(sorted(set(rows))), chance=chance)


def _stated(asking: Asking, at: int) -> Iterator[Reply]:
    entry = asking.chronicle.entries[at]
    for mention in entry.mentions:
        for told in _ages(mention):
            chance = _fit(asking, mention, told.start) * (
                0.95 - min(abs(told.start - mention.start), 200) / 1000
            )
            how = f"at {named(entry.row)}: the text has {quoted(told.words)}"
            yield _reply(told.seconds, how, (at,), chance, exact=True)


def _sentences(asking: Asking) -> Iterator[tuple[int, Mention]]:
    """Each sentence that holds a row, once, with its most important row."""
    seen, entries = set(), asking.chronicle.entries
    for at in sorted(range(len(entries)), key=lambda at: -entries[at].row.importance):
        for mention in entries[at].mentions:
            if (place := (id(mention.source), mention.sentence)) not in seen:
                seen.add(place)
                yield at, mention


def _from_birth(asking: Asking, date: str, name: str, *rows: int) -> Iterator[Reply]:
    for other, mention in _sentences(asking):
        born = _BORN.search(mention.source, *mention.sentence)
        if not born or (other in rows and mention.text.lower() in ("born", "birth")):
            continue
        after = (time.value for time in mention.times if 0 <= time.start - born.start() < _DATE_REACH)
        own = asking.chronicle[other].date if mention.start == born.start() else None
        birth = next(filter(None, map(prefix_of, after)), own)
        if birth and 0 < (span := apart(birth, date))[0] < 125 * _YEAR:
            # Of several births, the first told is most often that of the text's subject.
            chance = _fit(asking, mention, born.start()) * (0.9 - 0.1 * born.start() / len(mention.source))
            how = f"from a birth dated {written(birth)} to {name}"
            yield _reply(span[0], how, (other, *rows), chance, exact=span[1] in ("day", "minute"))


def _from_another_age(asking: Asking, at: int) -> Iterator[Reply]:
    row = asking.chronicle[at]
    found = [(other, mention, told) for other, mention in _sentences(asking) for told in _ages(mention)]
    sure = 0.7 if len({told.seconds for *_, told in found}) == 1 else 0.5
    for other, mention, told in found:
        then = asking.chronicle[other]
        since = apart(then.date, row.date)[0] if then.date and row.date else asking.order.offset(other, at)
        if since is not None and told.seconds + since > 0:
            chance = sure * _fit(asking, mention, told.start) ** 3
            how = f"at {named(row)}, counting from {quoted(told.words)} at {named(then)}"
            yield _reply(told.seconds + since, how, (other, at), chance, exact=False)
