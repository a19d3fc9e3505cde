"""MC-TACO's frequency questions as statements with a unit: SLEER's MCTACO-freq, rebuilt by rule.

The paper's conversion is not published. These rules were written on the dev split, and need no parser.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from whenabouts.corpora.mctaco import Candidate
from whenabouts.corpora.tacolm import Item
from whenabouts.mining.labels import guess
from whenabouts.scales import UNITS
from whenabouts.text.spans import Span
from whenabouts.timex.vocabulary import NUMBER_PATTERN, UNIT_PATTERN

_QUESTION = re.compile(
    rf"how (?:often|frequently|many times(?: (?:a|an|per|each|every) (?P<unit>{UNIT_PATTERN}))?) "
    r"(?P<auxiliary>do|does|did|is|are|was|were|has|have|had|will|would|can|could|should|must|might) "
    r"(?P<clause>.+?)[ ?.]*",
    re.IGNORECASE,
)
_COUNT = re.compile(rf"(?:once|twice|thrice)|(?P<number>{NUMBER_PATTERN})(?: times?)?", re.IGNORECASE)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BEFORE_PARTICIPLE = _words("is are was were has have had")
_PRONOUNS = _words("i you he she it we they one someone anyone everyone people men women children police")
_BEFORE_NOUN = _words("the a an this these those his her its their our my your each most some and of in at")
_ADVERBS = _words("usually typically normally generally actually really publicly regularly still also ever")
_PARTICIPLES = _words(
    "been beaten bought broken brought built caught chosen cut done drawn driven eaten fed flown fought "
    "found given gone grown had heard held hit hurt kept known led left lost made met paid put read run "
    "said seen sent set shot shown sold spent spoken stolen sung taken taught thrown told won worn written"
)
#: Common verbs, to tell where a subject such as "the board" ends.
_VERBS = _words(
    "appear ask attack attend be become bring buy call change check clean collect come cook cry do "
    "drink drive eat face fall feed feel fight find fly get give go grow happen have hear help hold hunt "
    "keep leave look lose make meet move need occur open pay perform play produce publish rain "
    "read receive release rest ride run say see sell send show sing sit sleep speak spend stop swim take "
    "talk teach tell think throw travel try use visit walk wash watch wear win work write"
)


@dataclass(frozen=True)
class Statements:
    """The converted answers, question by question, and how many correct answers there were in all."""

    questions: Sequence[Sequence[Item]]
    answers: int


def frequency_statements(candidates: Iterable[Candidate]) -> Statements:
    """An item for each correct answer that states a rate, to a question that the rules can turn round."""
    correct = [c for c in candidates if c.category == "Frequency" and c.plausible]
    questions: dict[tuple[str, str], list[Item]] = {}
    for c in correct:
        if (stated := statement(c.question)) and (unit := frequency_unit(c.question, c.answer)):
            item = Item(*stated, "frequency", UNITS.index(unit))
            questions.setdefault((c.sentence, c.question), []).append(item)
    return Statements(list(questions.values()), len(correct))


def statement(question: str) -> tuple[str, Span] | None:
    """Turn "How often does he cook?" into "He cooks.", with the span of the verb; None if that is unclear."""
    match = _QUESTION.fullmatch(" ".join(question.split()))
    if not match:
        return None
    auxiliary, words = match["auxiliary"].lower(), match["clause"].split()
    at = _participle(words) if auxiliary in _BEFORE_PARTICIPLE else _bare_verb(words)
    if at is None:
        return None
    before, verb, after = words[:at], words[at], words[at + 1 :]
    if auxiliary == "does":
        verb = _third_person(verb)
    elif auxiliary != "do":
        # "Did" stays too, which spares a table of past tenses.
        subject = len(before)
        while before[subject - 1] in (*_ADVERBS, "been", "being") and subject > 1:
            subject -= 1
        before.insert(subject, auxiliary)
    start = len(" ".join(before)) + 1
    text = " ".join([*before, verb, *after])
    return f"{text[0].upper()}{text[1:]}.", (start, start + len(verb))


def frequency_unit(question: str, answer: str) -> str | None:
    """The unit nearest to the time between two occurrences; None for an answer such as "rarely" or "once"."""
    answer = " ".join(answer.split()).rstrip(".")
    asked, count = _QUESTION.fullmatch(" ".join(question.split())), _COUNT.fullmatch(answer)
    if asked and asked["unit"] and count:
        times = f"{count['number']} times" if count["number"] else answer
        answer = f"{times} per {asked['unit']}"
    return next((g.value for g in guess(f"It happens {answer}.") if g.dimension == "frequency"), None)


def _participle(words: Sequence[str]) -> int | None:
    for at in range(1, len(words)):
        word = words[at]
        is_auxiliary = word == "been" and any(map(_is_participle, words[at + 1 : at + 2]))
        if _is_participle(word) and not is_auxiliary and not _wants_noun(words[at - 1]):
            return at
    return None


def _is_participle(word: str) -> bool:
    return word in _PARTICIPLES or bool(re.fullmatch(r"[a-z]+[a-df-z]ed", word))


def _bare_verb(words: Sequence[str]) -> int | None:
    """The first word that follows a whole subject, or failing that a common verb."""
    for at in range(1, len(words)):
        word, previous = words[at], words[at - 1]
        if not re.fullmatch(r"[a-z]+", word) or _is_plural(word) or _wants_noun(previous):
            continue
        if word in _BEFORE_NOUN | _ADVERBS | _PRONOUNS:
            continue
        is_name = previous[0].isupper() and words[0].lower() not in _BEFORE_NOUN
        ends_subject = is_name or previous.lower() in _PRONOUNS | _ADVERBS or _is_plural(previous)
        ends_phrase = at + 1 == len(words) or words[at + 1] in _BEFORE_NOUN - {"of", "and", "in", "at"}
        if word in _VERBS or ends_subject or ends_phrase:
            return None if word in ("to", "from", "with", "on", "for", "by", "who", "that", "or") else at
    return None


def _wants_noun(word: str) -> bool:
    return word.lower() in _BEFORE_NOUN or word.endswith(("'s", "’s", "s'", ","))


def _is_plural(word: str) -> bool:
    return bool(re.fullmatch(r"\w+[^sui]s", word))


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else f"{verb}s"
