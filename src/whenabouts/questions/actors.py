"""Who did what: the rows of an actor that a question names."""

import re
from bisect import bisect_left

from whenabouts.questions.chronicle import Chronicle, Entry
from whenabouts.questions.lexicon import find_terms
from whenabouts.text.roots import stem

_PRONOUNS = frozenset(["he", "she", "they", "it", "who"])
# "He" and "she" stand for the last of so many actors that has a name, or a word for a person.
_BACK = 6
_PERSON = re.compile(
    r"^(?!(?:The|An?|This|His|Her|Its|Their) )[A-Z][a-z]|\b(?:Mrs?|Ms|Dr)\b"
    r"|(?i:\b(?:patient|\w*man|boy|girl|child|wife|husband|son|daughter|(?:m|br)other|father|sister|pilot"
    r"|captain|driver|worker|employee|officer|owner|tenant|landlord|manager|doctor|judge|minister|president"
    r"|plaintiff|defendant|appellant|respondent|petitioner)$)"
)
_SURNAME = re.compile(r"\b[A-Z]\w+ [A-Z]\w+\.? ([A-Z]\w+)$")
_WRITER = re.compile(r"(?:the )?(?:author|writer|narrator|diarist|blogger)|i", re.I)
_NOT_ACTIVE = re.compile(r"\b(?:is|are|was|were|be|been|being|of|for|in|with)\b|\b(?:the|an?|his|her)$", re.I)


def _subject(entry: Entry) -> str:
    """For a row without an actor, the title's words before an active verb."""
    before, found, _ = entry.row.title.partition(f" {entry.mentions[0].text}")
    return before if found and not _NOT_ACTIVE.search(before) else ""


def _actors(chronicle: Chronicle) -> list[tuple[str, bool]]:
    """Each row's actor, and whether it is a guess: a pronoun stands for the last actor that was named."""
    actors = [(entry.row.actor or _subject(entry), not entry.row.actor) for entry in chronicle.entries]
    places = [(id(entry.mentions[0].source), entry.mentions[0].start) for entry in chronicle.entries]
    named_at = sorted(
        (places[at], actor) for at, (actor, _) in enumerate(actors) if actor and find_terms(actor)
    )
    for at, (actor, _) in enumerate(actors):
        if actor.lower() in _PRONOUNS:
            before = bisect_left(named_at, (places[at], ""))
            near = [
                name for place, name in named_at[max(before - _BACK, 0) : before] if place[0] == places[at][0]
            ]
            agreeing = [name for name in near if actor.lower() not in ("he", "she") or _PERSON.search(name)]
            if near:
                actors[at] = (f"{actor} {(agreeing or near)[-1]}", True)
    return actors


def _stems(words: str) -> list[str]:
    return [stem(term.word) for _, term in find_terms(words)]


def rows_of_actor(chronicle: Chronicle, who: str, *, is_topic: bool) -> dict[int, float]:
    """For each row that `who` may have done, or that may be about them, the probability."""
    actors, chances = _actors(chronicle), {}
    wanted, initials = _stems(who), "".join(re.findall(r"\b[A-Z]", who))
    if not wanted or _WRITER.fullmatch(who):
        pronoun = "i" if _WRITER.fullmatch(who) else who.lower()
        chances = {at: 0.9 for at, (actor, _) in enumerate(actors) if actor.lower().split()[:1] == [pronoun]}
        behind = [actors[at][0] for at in chances if actors[at][1]]
        wanted = _stems(behind[0]) if behind else wanted
    for at, (actor, is_guess) in enumerate(actors if wanted else ()):
        # In "Henry's mother", the actor is the mother.
        words = actor + " " + chronicle[at].title if is_topic else re.split(r"['’]s\s", actor)[-1]
        own = _stems(words)
        is_part = bool(own) and set(own) <= set(wanted) and (wanted[-1] in own or who.istitle())
        if set(wanted) <= set(own) or is_part or initials in re.findall(r"\b[A-Z]{2,}\b", actor):
            chances.setdefault(at, 0.7 if is_guess else 0.95)
        elif wanted[-1] in own:
            chances.setdefault(at, 0.4)
    # "The minister" is "Minister Ada Okoye" once, and "Okoye" from then on.
    full = (_SURNAME.search(actors[at][0]) for at, chance in chances.items() if chance > 0.9)
    surnames = {found[1] for found in full if found and not is_topic and stem(found[1]) not in wanted}
    for at, (actor, _) in enumerate(actors if surnames else ()):
        if surnames.intersection(actor.split()[-1:]) and chances.get(at, 0) < 0.7:
            chances[at] = 0.7
    return chances
