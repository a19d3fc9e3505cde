"""What the words around a time expression say about it. Each look is bounded, to keep time linear."""

import re

from whenabouts.timex.lexicon import words
from whenabouts.timex.meanings import Mention

PAST, UNSURE, FUTURE = -1, 0, 1

_REACH = 250
_SUBJECT_AND_VERB = 6
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\b[MDJS][rst]\.)(?<!(?:Mrs|Gov|Sen|Rep|Gen)\.)[\"'”’)]*\s++(?![a-z0-9])"
    r"|\n[\n\t]|\n(?=\[?[0-9]+[-:/])"  # A paragraph, a list item, or a new entry in a log.
)
_WORD = re.compile(r"[A-Za-z]+(?:['’][a-z]+)?")
_RANGE_LINK = re.compile(r"\s*(?:[-–—‐‑]|to|through|thru|until|till|and)\s*", re.IGNORECASE)

_FUTURE_WORDS = words(
    "will shall won't would scheduled slated due payable expected expects expect plans planned intends "
    "upcoming expires expire begins starts opens meets arrives leaves resumes takes effective maturing "
    "matures deadline please let's"
)
_FROM_WRITING = words(
    "will shall won't is are am it's we're i'm expects plans intends expires begins starts opens meets "
    "arrives leaves resumes takes matures please let's"
)
_PRESENT_WORDS = words(
    "is are has have stands stand remains remain houses serves survives survive lies still"
)
_PAST_WORDS = words(
    "was were had did said told took made came went began left met won lost fell rose held gave got saw "
    "found sent shot broke struck spoke wrote ran became brought bought sold paid led flew drove threw sank "
    "kept knew stood sat spent caught fought fled woke withdrew wasn't weren't didn't hadn't born been "
    "shut hit quit grew froze rang ate slept drank sang felt heard built blew shook stole swore taught"
)
_NOT_PAST = words("need speed indeed hundred proceed exceed succeed red bed feed seed")
_BE = words("is are am be it's we're i'm they're he's she's")
#: With "to", "for" or "until", these point ahead although the deciding is over.
_PUT_OFF = re.compile(
    r"\b(?:postpon|delay|adjourn|defer|reschedul|schedul|extend|slat|plann|set\b|put off|pushed)"
    r"[^.,;]{0,60}\b(?:to|for|until|till|through)\s+\Z",
    re.IGNORECASE,
)


#: Where no verb has a tense, these make an arrangement: "can we meet on Friday?", "see you Friday".
_ARRANGES = re.compile(
    r"\b(?:(?:can|could|should) (?:we|you|i)|(?:we|you|i) (?:can|should|must|need|want)|wanna|gonna|see you"
    r"|c u|cya|i'm|i am|we're|we are|are you|how about|what about|remind|book|schedule|free)\b"
    r"|\b(?:by|starting|(?:is|are) (?:on|at)) \Z",
    re.IGNORECASE,
)
_AHEAD_OF = re.compile(r"\b(?:ahead of|(?:prepar\w*|ready) for|in advance of|will \w+(?: \w+)?)\s+\Z")
_CLAUSE_END = re.compile(r"[;:]\s|\b(?:when|but|until|before|after|so)\b|, and\b")
_HAD = re.compile(r"\bhad(?:n['’]t)?(?:\s+(?:not|never|just|already|only|first|last|\w+ly))*\s+([a-z]+)")
_PARTICIPLES = _PAST_WORDS | words("gone done come seen run set put read begun taken given written spoken")
#: Words that tell which half of the day an hour is in, as the part of the day to read it in.
_HALVES = {
    **dict.fromkeys(words("woke wake wakes woken awoke breakfast dawn sunrise daybreak morning"), "MO"),
    **dict.fromkeys(words("afternoon dinner dined supper dusk sunset evening"), "EV"),
    **dict.fromkeys(("to bed", "bedtime"), "NI"),
}


def ends_sentence(text: str, start: int, end: int) -> bool:
    """Whether a sentence ends between two offsets. A long stretch is taken to hold an end."""
    return end - start > 2 * _REACH or bool(_SENTENCE_END.search(text, start, end + 1))


def is_range(text: str, first: Mention, second: Mention) -> bool:
    """Whether two neighbours are the ends of one range: "from 3 March to 5 April"."""
    return second.start - first.end < 20 and bool(_RANGE_LINK.fullmatch(text, first.end, second.start))


def sentence_starts(text: str) -> list[int]:
    """Where the sentences after the first start, and the entries of a list or a log."""
    return [found.end() for found in _SENTENCE_END.finditer(text)]


def word_before(text: str, mention: Mention) -> str:
    """The word before a mention, in lower case."""
    found = text[max(0, mention.start - 20) : mention.start].lower().split()
    return found[-1] if found else ""


def _around(text: str, mention: Mention, floor: int, ceiling: int) -> tuple[str, str]:
    """The parts of a mention's clause before and after it, within two offsets."""
    lead = _SENTENCE_END.split(text[max(floor, mention.start - _REACH) : mention.start + 1])[-1][:-1]
    tail = _SENTENCE_END.split(text[mention.end : min(ceiling, mention.end + _REACH)], maxsplit=1)[0]
    return _CLAUSE_END.split(lead)[-1], _CLAUSE_END.split(tail, maxsplit=1)[0]


def is_past_perfect(text: str, mention: Mention) -> bool:
    """Whether a mention dates a look back: "it had arrived on Wednesday", "on Monday he had left"."""
    if "had" not in text[max(0, mention.start - _REACH) : mention.end + _REACH]:
        return False
    lead, tail = _around(text, mention, 0, len(text))
    before = _WORD.findall(lead)
    has_verb = any(_tense_of(before, index) for index in range(len(before)))
    clause = lead if has_verb else " ".join(tail.split()[:_SUBJECT_AND_VERB])
    found = [one for one in _HAD.finditer(clause) if one[1].endswith("ed") or one[1] in _PARTICIPLES]
    if not found:
        return False
    # In "Lee, who had fled, returned in May", the date is that of the later verb.
    _, comma, rest = clause[found[-1].end() :].rpartition(",")
    later = _WORD.findall(rest) if comma and has_verb else []
    return not any(_tense_of(later, index) for index in range(len(later)))


def is_present(text: str, mention: Mention) -> bool:
    """Whether the verb nearest to a mention is in the present tense, as where "today" means "nowadays"."""
    lead, tail = _around(text, mention, 0, len(text))
    before, after = _WORD.findall(lead)[-8:], _WORD.findall(tail)[:8]
    for clause, indices in ((before, reversed(range(len(before)))), (after, range(len(after)))):
        for index in indices:
            if clause[index].lower() in _PRESENT_WORDS:
                return True
            if _tense_of(clause, index):
                return False
    return False


def looks_ahead_from_writing(text: str, mention: Mention) -> bool:
    """Whether a time to come is the writer's ("will open") and not a story's ("would open", "was due")."""
    lead = _SENTENCE_END.split(text[max(0, mention.start - _REACH) : mention.start + 1])[-1][:-1]
    tail = _SENTENCE_END.split(text[mention.end : mention.end + _REACH], maxsplit=1)[0]
    for word in (*reversed(_WORD.findall(lead)), *_WORD.findall(tail)):
        if (word := word.lower()) in _FROM_WRITING or word.endswith("'ll"):
            return True
        if word in _PAST_WORDS or word == "would":
            return False
    return False


def part_of_day(text: str, mention: Mention, floor: int, ceiling: int) -> str | None:
    """The part of the day that a mention's clause points to, unless it points to several."""
    found = re.findall(r"to bed\b|\w+", " ".join(_around(text, mention, floor, ceiling)).lower())
    parts = {_HALVES[word] for word in found if word in _HALVES}
    return parts.pop() if len(parts) == 1 else None


def tense(text: str, mention: Mention, status: str | None) -> int:
    """Whether a mention lies in the PAST or the FUTURE: by its event's status, or by the nearest verb."""
    lead = _SENTENCE_END.split(text[max(0, mention.start - _REACH) : mention.start + 1])[-1][:-1]
    if word_before(text, mention) == "since":
        return PAST
    if text[mention.end : mention.end + 2] in ("'s", "’s") and status != "future":
        # "Will appeal against Wednesday's ruling": the verb says little about a noun's date.
        return FUTURE if _AHEAD_OF.search(lead[-40:]) else PAST
    if status == "future" or _PUT_OFF.search(lead[-90:]):
        return FUTURE
    if status == "finished":
        return PAST
    before = _WORD.findall(lead)
    for index in reversed(range(len(before))):
        if found := _tense_of(before, index):
            return found
    after = _WORD.findall(_SENTENCE_END.split(text[mention.end : mention.end + _REACH], maxsplit=1)[0])
    found = next((found for index in range(len(after)) if (found := _tense_of(after, index))), UNSURE)
    return found or (FUTURE if _ARRANGES.search(lead[-90:]) else UNSURE)


def _tense_of(sentence: list[str], index: int) -> int:
    word = sentence[index].lower().replace("’", "'")
    earlier = [other.lower() for other in sentence[max(0, index - 2) : index]]
    if (
        word in _FUTURE_WORDS
        or word.endswith("'ll")
        or (word in ("to", "going") and _BE.union(("set", "about")).intersection(earlier[-1:]))
    ):
        return FUTURE
    participle = _BE.intersection(earlier) or earlier[-1:] in (["the"], ["a"], ["an"])
    regular = word.endswith("ed") and word not in _NOT_PAST and sentence[index].islower()
    return PAST if (regular or word in _PAST_WORDS) and not participle else UNSURE
