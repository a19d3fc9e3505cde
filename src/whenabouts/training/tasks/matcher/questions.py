"""The parser's examples: the labelled questions, and their phrases in other frames."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files

from whenabouts.corpora.chronologies import GoldQuestion, Labelled
from whenabouts.questions.parsing import OPERATIONS, Parse, tokenize
from whenabouts.questions.queries import has_mood, read_query
from whenabouts.scales import MONTHS, WEEKDAYS

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"(\{\w\}|<\w>)")
_TIMED = re.compile(r"\b(?:before|after|when|while|during|until|first|last|end|\d{4})\b|[{}<>()|\n]", re.I)
# The words at which an argument stops, when it is widened to take in its subject.
_FRAME = frozenset(
    "<do> <be> <have> will would when after before or and between from to until , at of than by since "  # noqa: SIM905
    "for take came come while during long <units> that if ago first later".split()
)
_PLAIN = re.compile(
    r"What (?:events? )?(?:happen(?:ed|s)|occurr?ed|took place) "
    r"(before|after|during|while|(?:at|around) the same time(?: as| that)?) (.+?)\??"
)
_KINDS = "treatments tests steps actions symptoms drugs changes motions awards battles jobs problems".split()  # noqa: SIM905
_STATES = ["in office", "in hospital", "in prison", "alive", "open", "down", "married", "abroad", "at school"]
_HARVEST = {
    "V": re.compile(r"(?:When|(?:On |In |At )?[Ww]hat \w+) did (.+)\?"),
    "P": re.compile(r"(?:When|(?:On |In |At )?[Ww]hat \w+) (?:was|were) (.+(?:ed|en|t|d)\b.*)\?"),
    "N": re.compile(r"Which came \w+, (.+) or (.+)\?"),
}


def gold_parse(question: GoldQuestion) -> Parse | None:
    """The labels often leave an argument's subject outside it: here it is inside."""
    if OPERATIONS.get(question.operation) != len(question.arguments):
        return None
    spans, words = tokenize(question.question)
    widened, done = [], 0
    for argument in question.arguments:
        start = argument.start
        for (first, last), word in zip(spans[:0:-1], words[:0:-1], strict=True):
            if last <= start:
                if word in _FRAME or first < done:
                    break
                start = first
        widened.append((start, done := argument.end))
    return Parse(question.question, question.operation, tuple(widened))


def torque_parse(question: str) -> Parse | None:
    """One of TORQUE's questions, where its wording leaves no doubt about its operation."""
    if plain := _PLAIN.fullmatch(question):
        operation = plain[1] if plain[1] in ("before", "after") else "during"
        is_a_time = len(plain[2].split()) < 5 and any(word[0] == "<" for word in tokenize(plain[2])[1][-2:])
        return None if is_a_time else Parse(question, operation, (plain.span(2),))
    frame = re.split(r"\b(?:before|after|while|during)\b", question)[0]
    is_fine = has_mood(frame) or re.search(r"\b(?:start|beg[aiu]n|finish|happening|already)", frame)
    return Parse(question, "status") if is_fine and read_query(question).kind == "events" else None


def framed_questions(documents: Sequence[Labelled], each: int, chance: random.Random) -> Iterator[Parse]:
    """`each` questions for every line of frames.txt."""
    phrases = _phrases(documents)
    lines = files(__package__).joinpath("frames.txt").read_text(encoding="utf-8").splitlines()
    for operation, frame in (line.split(": ", 1) for line in lines if not line.startswith("#")):
        for _ in range(each):
            chosen, count = frame, 1
            while count:
                chosen, count = _CHOICE.subn(lambda found: chance.choice(found[1].split("|")), chosen)
            text, spans = "", []
            for piece in _SLOT.split(chosen):
                filled = _fill(piece[1], phrases, chance) if _SLOT.fullmatch(piece) else piece
                if piece.startswith("{"):
                    spans.append((len(text), len(text) + len(filled)))
                text += filled
            yield Parse(text, operation, tuple(spans))


def _phrases(documents: Sequence[Labelled]) -> dict[str, list[str]]:
    found = defaultdict(list, {slot: ["it"] for slot in "NSVPW"})
    for document in documents:
        for question in document.questions:
            for slot, pattern in _HARVEST.items():
                if match := pattern.fullmatch(question.question):
                    found[slot] += match.groups()
        for row in document.rows:
            if row.actor and len(row.title) == 1:
                found["S"].append(" ".join(document.text[slice(*row.title[0])].split()[:6]))
                found["W"].append(" ".join(document.text[slice(*row.actor)].split()[-3:]))
    return {slot: [each for each in phrases if not _TIMED.search(each)] for slot, phrases in found.items()}


def _fill(slot: str, phrases: dict[str, list[str]], chance: random.Random) -> str:
    if slot == "U":
        return "days"
    if slot == "L":
        counted = f"{chance.choice(['two', 'three', 'six', 'ten', '24', '30', '90'])} days"
        return chance.choice([counted, counted, "an hour", "a day", "a week", "a month", "a year"])
    if slot == "Z":
        return f"{chance.choice(phrases['W'])} {chance.choice(['still ', ''])}{chance.choice(_STATES)}"
    if slot == "H":
        return f"{chance.choice(['he', 'she', 'they', 'the patient'])} had {chance.choice(phrases['N'])}"
    if slot == "K":
        return chance.choice(_KINDS)
    if slot == "D":
        return _date(chance)
    if slot == "T":
        one, other = _date(chance), _date(chance)
        links = ["in", "in", "on", "on", "at", "during", "before", "after", "since", "by", "until"]
        ranges = [f"between {one} and {other}", f"from {one} to {other}"]
        relative = chance.choice(["yesterday", "today", "last year", "last week", "this month", "next week"])
        return chance.choice([*(f"{link} {one}" for link in links), *ranges, relative])
    # Half the time the shortest of three is taken, since people type short questions.
    kind = chance.choice("NS") if slot == "X" else slot
    phrase = min(chance.choices(phrases[kind], k=chance.choice([1, 3])), key=len)
    if kind in "VP" and chance.random() < 0.2:
        return " ".join(
            [chance.choice(["he", "she", "they", "it"]), *phrase.split()[-chance.randint(1, 3) :]]
        )
    return f"{phrase} in {_date(chance)}" if slot == "X" and chance.random() < 0.06 else phrase


def _date(chance: random.Random) -> str:
    month, weekday = chance.choice(MONTHS), chance.choice(WEEKDAYS)
    days = [f"3 {month}", f"{month} 3", f"3 {month} 2020", f"{month} 3, 2020", f"the 3rd of {month}", weekday]
    others = [
        "2020-03-03",
        "10:45",
        "3 pm",
        "the 3rd",
        "day 3",
        "the 1990s",
        "spring 2020",
        "early 2020",
        "noon",
    ]
    return chance.choice(
        [*days, "2020", "2020", month, f"{month} 2020", chance.choice(others), chance.choice(others)]
    )
