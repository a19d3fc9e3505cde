"""Results built by hand, and at random, and passed through the real grammar and `arrange`."""

import random
import re
from dataclasses import replace

import pytest

from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Choice, Doc, Event, Relation
from whenabouts.results.rows import Conflict, Row, RowOffset
from whenabouts.scales import STATUSES, TYPICAL_FIELDS, TYPICAL_TIMES, UNITS
from whenabouts.timeline import arrange
from whenabouts.timex import find_times

_MARK = re.compile(r"\[([^\]|]*)\*([^\]|]+)\*([^\]|]*)((?:\|\w*)*)\]")


def _choice(labels, label):
    weights = [3.0 ** -abs(at - labels.index(label)) for at in range(len(labels))]
    return Choice(label, {name: weight / sum(weights) for name, weight in zip(labels, weights, strict=True)})


def _typical(unit):
    fields = {name: _choice(labels, labels[3]) for name, labels in TYPICAL_FIELDS.items()}
    return fields | {"duration": _choice(UNITS, unit), "typical_time": _choice(TYPICAL_TIMES, "thursday")}


def _build(marked, *relations, date=None):
    """An event is [its *word* in a phrase|status|typical duration], the last two optional.

    A time is tied to the nearest event of its sentence. A relation is "e1 before e2 0.9 [contains]".
    """
    text, found, done = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[done : match.start()] + match[1]
        found.append((len(text), len(text) + len(match[2]), "".join(match.groups()[:3]), match[4]))
        text, done = text + match[2] + match[3], match.end()
    text += marked[done:]
    sentences = [match.span() for match in re.finditer(r"\S.*?(?:\.(?=\s)|(?=\n\n)|\Z)", text, re.S)]
    times, warnings = find_times(text, date)
    events = []
    for number, (start, end, phrase, options) in enumerate(found, 1):
        _, status, unit, *_ = [*options.split("|"), "", ""]
        sentence = next(at for at, span in enumerate(sentences) if start < span[1])
        inside = range(*sentences[sentence])
        rivals = [other[0] for other in found if other[0] in inside]
        own = [
            t.id for t in times if t.start in inside and min(rivals, key=lambda r: abs(r - t.start)) == start
        ]
        events.append(
            Event(
                id=f"e{number}", start=start, end=end, text=text[start:end], phrase=phrase, sentence=sentence,
                probability=0.98, status=_choice(STATUSES, status or "finished"), times=tuple(own),
                **(_typical(unit) if unit else {}),
            )
        )  # fmt: skip
    links = [
        Relation(source=a, target=b, label=label, probability=float(p), containment=next(iter(rest), None))
        for a, label, b, p, *rest in map(str.split, relations)
    ]
    parts = {"events": events, "times": times, "relations": links, "sentences": sentences}
    return arrange(Doc(text=text, date=date, warnings=warnings, **{k: tuple(v) for k, v in parts.items()}))


def _random_doc(seed, size):
    rng = random.Random(seed)
    times = [
        lambda: f" in {rng.randint(1950, 2030)}",
        lambda: f" on {rng.randint(1, 28)} {rng.choice(['March', 'April'])} 2024",
        lambda: f" {rng.choice(['before', 'after', 'in'])} {rng.choice(['March', 'June'])} 2024",
        lambda: (
            f" at 2024-03-05T{rng.randint(10, 13)}:{rng.randint(10, 59)}{rng.choice(['', 'Z', '+02:00'])}"
        ),
        lambda: f" at {rng.randint(10, 23)}:{rng.randint(10, 59)}",
        lambda: f" for {rng.randint(2, 9)} {rng.choice(UNITS[:-1])}s",
        lambda: f" in {rng.randint(20, 900)} BC",
        lambda: " every Monday",
    ]
    times, dated = rng.sample(times, rng.randint(2, len(times))), rng.choice([0.15, 0.4, 0.9])
    gaps = [" "] * 5 + ["\n\n"]
    sentences = [
        f"[{rng.choice(['The crew', 'A neighbour', 'The harbour council'])} "
        f"*{rng.choice(['moved', 'inspected', 'sold'])}* {rng.choice(['the boat', 'a crane', 'it'])}"
        f"|{rng.choices(STATUSES, [7, 1, 1, 1])[0]}|{rng.choice(UNITS)}]"
        f"{rng.choice(times)() if rng.random() < dated else ''}.{rng.choice(gaps)}"
        for _ in range(size)
    ]
    relations = [
        f"e{n} {rng.choices(['before', 'after', 'equal', 'vague'], [6, 2, 1, 1])[0]} e{n + 1} "
        f"{rng.uniform(0.6, 1):.2f} {rng.choices(['', 'contains', 'during'], [8, 1, 1])[0]}"
        for n in range(1, size)
    ]
    return _build("".join(sentences), *relations, date=rng.choice([None, "2024-04-10", "2024-04-10T09:30Z"]))


@pytest.fixture(scope="session")
def build():
    return _build


@pytest.fixture(scope="session")
def random_doc():
    return _random_doc


@pytest.fixture(scope="session")
def plant():
    """In timeline order: opened, burst, closed, repairing, reopen."""
    return _build(
        "[The plant *closed*||day] on 9 February for three days, well after [a pipe *burst*||second]. "
        "[It *opened*||day] in 1988.\n\n[Crews are *repairing* it|ongoing|week]. "
        "[It will *reopen*|future|hour] in March.",
        "e1 after e2 0.97",
        "e1 after e3 0.8",
        "e3 before e4 0.8",
        date="2024-02-12",
    )


@pytest.fixture(scope="session")
def ward():
    """A row of each kind: an offset, undated, coarse, in conflict, inferred, not key, unsure, planned."""
    doc = _build(
        "[She *fell*] three days before admission. [She was *admitted*]. [A *scan*] was clear after "
        "[*admission*]. [She *moved* house] in 2019.\n"
        "[The surgeon *operated*] on 5 March 2024 at 14:02. [A nurse *said*] so. [She *woke*].\n"
        "The letter dates [the *operation*] to 6 March 2024. [She *left*] two days later. "
        "[She will *return*|future] by 20 March 2024."
    )
    t = {time.text: time.id for time in doc.times}
    clock, other = t["5 March 2024 at 14:02"], t["6 March 2024"]

    def row(number, title, events, date=None, basis=None, *because, **more):
        fields = {"key": True, "importance": 0.6, "confidence": 0.95 if date else 0.0} | more
        events = tuple(f"e{each}" for each in events)
        return Row(
            id=f"r{number}", title=title, events=events, date=date, basis=basis, because=because, **fields
        )

    conflict = Conflict(date="2024-03-06", events=("e9",), because=(other,))
    rows = (
        row(1, "She fell", [1], offset=RowOffset("r2", "-P3D"), actor="She"),
        row(2, "She was admitted", [2, 4], importance=0.9, actor="She"),
        row(3, "She moved house", [5], "2019", "stated", t["2019"], actor="She"),
        row(4, "The surgeon operated", [6, 9], "2024-03-05T14:02", "stated", clock, conflicts=(conflict,),
            importance=1.0, actor="The surgeon"),
        row(5, "She woke", [8], "2024-03-05", "context", clock),
        row(6, "A nurse said", [7], key=False, importance=0.1),
        row(7, "A scan", [3], key=False, importance=0.2),
        row(8, "She left", [10], "2024-03-07", "computed", t["two days later"], "e6", confidence=0.4,
            offset=RowOffset("r4", "P2D")),
        row(9, "She will return", [11], "2024-03-20", "stated", t["20 March 2024"], factuality="planned"),
    )  # fmt: skip
    return replace(doc, chronology=rows)


@pytest.fixture(scope="session")
def case(ward):
    """Two sources. The operation is in both, on page 3 of the second."""
    one = Chronology.of(ward, "notes.txt")
    two = Chronology.of(_build("[The *operation*] went well."), "letter.pdf", source="s2")
    told = replace(two.rows[0].mentions[0], page=3)
    rows = [replace(row, mentions=(*row.mentions, told)) if row.id == "r4" else row for row in one]
    return Chronology(sources=one.sources + two.sources, rows=tuple(rows))
