"""Answering from a chronology: parse the question, link its arguments to rows, and compute or refuse."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from whenabouts.questions import ages, facts, lengths, lists
from whenabouts.questions.asking import Asking
from whenabouts.questions.chronicle import Chronicle
from whenabouts.questions.durations import one
from whenabouts.questions.linking import RowIndex
from whenabouts.questions.matcher import Matcher, open_matcher
from whenabouts.questions.ordering import Order
from whenabouts.questions.parsing import Parse
from whenabouts.questions.replies import Reply, named, quoted, refusal
from whenabouts.timex.prefixes import compatible

NOT_TEMPORAL = (
    'This does not ask about time. Ask, for instance, "When did X happen?", "How long did X last?", '
    '"Did X come before Y?" or "What happened in March?".'
)
_UNNAMED = 'This does not name the event to count from. Ask, for instance, "What came right after the sale?".'
#: For each operation: its kind of answer, its threshold's name, and what computes it from its rows.
_OPERATIONS: Mapping[str, tuple[str, str, Callable[..., Reply]]] = {
    "when": ("date", "date", facts.when),
    "when_end": ("date", "date", facts.when_end),
    "did": ("yesno", "yesno", facts.did),
    "did_in": ("yesno", "yesno", facts.did_in),
    "is_during": ("yesno", "yesno", facts.is_during),
    "is_longer": ("yesno", "yesno", lengths.is_longer),
    "is_within": ("yesno", "yesno", lengths.is_within),
    **dict.fromkeys(["is_before", "is_after"], ("yesno", "yesno", facts.is_before)),
    **dict.fromkeys(["which_first", "which_last"], ("events", "which", facts.which_first)),
    "gap": ("length", "length", lengths.gap),
    "lasted": ("length", "length", lengths.lasted),
    "ago": ("length", "length", lengths.ago),
    "often": ("length", "length", lengths.often),
    "age_in": ("length", "length", ages.age_in),
    "age": ("length", "length", ages.age),
    **dict.fromkeys(["all", "window", "actor"], ("events", "list", lists.everything)),
    **dict.fromkeys(["first", "last"], ("events", "list", lists.first_or_last)),
    **dict.fromkeys(["before", "after"], ("events", "list", lists.before_or_after)),
    **dict.fromkeys(["next", "previous"], ("events", "list", lists.nearest)),
    "between": ("events", "list", lists.between),
    "during": ("events", "list", lists.during),
}
# The rows that are tried for an argument: this many at most, and none less probable than this.
_TRIED, _LEAST = 4, 0.03
# A name is absent if all rows together are less probable than the first, and in doubt below the second.
_PRESENT, _PLAIN = 0.25, 0.75
# The ranker learns from more absent events than people ask about. This power of their share is taken back,
# but not for a name that is asked about alone: that is how people find out whether an event is there.
_CREDIT = 0.6
# A second reading is told to the reader once it is this share as probable as the first, and bars an answer.
_RIVAL, _TOSS_UP = 0.5, 0.8
# People mostly ask what their text can answer, so a reading that gives no answer counts for this much.
_UNANSWERABLE = 0.3
# In a question about the past, a row that is only planned counts for this much.
_NOT_YET = 0.4
_IS_PAST = re.compile(r"\b(?:did|was|were|had|happened|came|passed)\b", re.I)
_OF_A_PLAN = re.compile(r"\b(?:planned|scheduled|due|deadline|set|meant|supposed|next)\b", re.I)
_ORDINAL = re.compile(
    r"\b(?:(?P<first>first)|(?P<last>last(?! (?:week|month|year|night|\w+day))|most recent\w*|latest))\b",
    re.I,
)

#: The rows that an argument may name, with their probabilities, the likeliest first.
Links = list[tuple[int, float]]


class Respondent:
    """Answers questions about one chronology. Building it indexes the rows; a question is then cheap.

    `typical` gives the common-sense duration of a row: one of `scales.UNITS`, or None.
    """

    def __init__(
        self,
        chronicle: Chronicle,
        matcher: Matcher | None = None,
        *,
        day_first: bool | None = None,
        typical: Callable[[int], str | None] = lambda _: None,
    ) -> None:
        self.chronicle, self._matcher = chronicle, matcher or open_matcher()
        self._index, self._order = RowIndex(chronicle), Order(chronicle, self._matcher.order)
        self._day_first, self._typical = day_first, typical

    def reply(self, question: str | Parse) -> Reply:
        parse = self._matcher.parser(question) if isinstance(question, str) else question
        if parse.operation == "status":
            return refusal("events", "Questions of status, mood or negation are answered for one text only.")
        if parse.operation == "other":
            return refusal("events", NOT_TEMPORAL)
        if parse.operation == "unnamed":
            return refusal("events", _UNNAMED)
        kind, threshold, operate = _OPERATIONS.get(parse.operation, ("length", "length", self._as_is_typical))
        links = [self._link(name, parse) for name in parse.names]
        for phrase, rows in zip(parse.arguments, links, strict=True):
            if not rows:
                return refusal(kind, f"The text does not seem to mention {quoted(phrase)}.")
        asking = Asking(parse, self.chronicle, self._index, self._order, self._day_first)
        readings = _readings(asking, operate, links)
        if not readings:
            both = " and ".join(map(quoted, parse.arguments))
            return refusal(kind, f"{both} seem to name one event: {named(self.chronicle[links[0][0][0]])}.")
        best, *others = readings
        rival = next((each for each in others if each.chance >= _RIVAL * best.chance), None)
        is_sure = best.chance >= self._matcher.thresholds[threshold] and not _is_a_toss_up(best, rival)
        if is_sure and not best.refused:
            return best
        return replace(refusal(kind, self._doubt(parse, links, best, rival)), about=best.about)

    def _link(self, phrase: str, parse: Parse) -> Links:
        features = self._index.features(phrase, parse.operation)
        if features is None:
            return []
        chances = self._matcher.ranker(features).tolist()
        if (
            parse.operation != "did"
            and _IS_PAST.search(parse.frame)
            and not _OF_A_PLAN.search(parse.question)
        ):
            is_real = [
                self.chronicle[row].factuality not in ("planned", "hypothetical") for row in features.rows
            ]
            weighed = [
                chance * (1 if real else _NOT_YET) for chance, real in zip(chances, is_real, strict=True)
            ]
            chances = [chance * sum(chances) / (sum(weighed) + 1e-9) for chance in weighed]
        ranked = sorted(zip(features.rows, chances, strict=True), key=lambda link: -link[1])
        if sum(chances) < _PRESENT:
            return []
        credit = _CREDIT if len(parse.spans) > 1 else 0
        ordinal = _ORDINAL.search(parse.question) if parse.operation == "when" else None
        if ordinal and not _ORDINAL.search(self.chronicle[ranked[0][0]].title):
            repeats = self._index.repeats(phrase, ranked[0][0])
            row = (min if ordinal["first"] else max)(repeats)
            ranked = [(row, sum(chance for other, chance in ranked if other in repeats))]
        elif len(ranked) > 1 and self._index.are_twins(phrase, ranked[0][0], ranked[1][0]):
            ranked[:2] = [(row, (ranked[0][1] + ranked[1][1]) / 2) for row, _ in ranked[:2]]
        return [(row, chance / sum(chances) ** credit) for row, chance in ranked[:_TRIED] if chance >= _LEAST]

    def _doubt(self, parse: Parse, links: Sequence[Links], best: Reply, rival: Reply | None) -> str:
        for phrase, rows in zip(parse.arguments, links, strict=True):
            if sum(chance for _, chance in rows) < _PLAIN:
                nearest = named(self.chronicle[rows[0][0]])
                return f"The text does not seem to mention {quoted(phrase)}, unless it is {nearest}."
        if best.refused:
            return best.text
        others = rival.about if rival else best.about
        for phrase, own, other in zip(parse.arguments, best.about, others, strict=True):
            if own != other:
                first, second = (named(self.chronicle[at]) for at in sorted((own, other)))
                return f"{quoted(phrase)} fits two events: {first} and {second}."
        return f"The text does not settle this surely enough. The likeliest reading is: {best.text}"

    def _as_is_typical(self, asking: Asking, at: int) -> Reply:
        title = quoted(self.chronicle[at].title)
        if (unit := self._typical(at)) is None:
            return refusal("length", f"This model does not say what is typical of {title}.")
        units = "centuries" if unit == "century" else f"{unit}s"
        text = f"Typically {units}, for an event such as {title}: that is common sense, and not in the text."
        return Reply("length", text, one(unit), (at,))


def _readings(asking: Asking, operate: Callable[..., Reply], links: Sequence[Links]) -> list[Reply]:
    """The distinct answers, the likeliest first. Ways of linking that agree add up their probabilities."""
    replies, possible = [], 1.0
    for choice in itertools.product(*links):
        rows, chance = tuple(row for row, _ in choice), math.prod(chance for _, chance in choice)
        if len(set(rows)) < len(rows):
            possible -= chance
            continue
        reply = operate(asking, *rows)
        weight = _UNANSWERABLE if reply.refused else 1
        possible -= (1 - weight) * chance
        replies.append(replace(reply, about=rows, chance=reply.chance * chance * weight))
    agreeing: list[list[Reply]] = []
    for reply in sorted(replies, key=lambda reply: -reply.chance):
        if same := next((group for group in agreeing if _agree(group[0], reply)), None):
            same.append(reply)
        else:
            agreeing.append([reply])
    merged = (
        replace(_finest(same), chance=sum(reply.chance for reply in same) / possible) for same in agreeing
    )
    return sorted(merged, key=lambda reply: -reply.chance)


def _agree(one: Reply, other: Reply) -> bool:
    if one.refused or other.refused:
        return one.refused == other.refused
    if one.kind == "date":
        return compatible(str(one.value), str(other.value))
    if one.kind != "events":
        return one.value == other.value
    if one.rows and other.rows and one.rows[0] in one.about and other.rows[0] in other.about:
        # To "Which came first?", both pick the same one of its names.
        return one.about.index(one.rows[0]) == other.about.index(other.rows[0])
    return one.rows == other.rows


def _finest(agreeing: Sequence[Reply]) -> Reply:
    """The likeliest reply, or a likely one that gives its date more exactly."""
    likely = [reply for reply in agreeing if reply.chance >= 0.3 * agreeing[0].chance]
    return max(likely, key=lambda reply: len(str(reply.value))) if likely[0].kind == "date" else likely[0]


def _is_a_toss_up(best: Reply, rival: Reply | None) -> bool:
    return rival is not None and not rival.refused and rival.chance > _TOSS_UP * best.chance
