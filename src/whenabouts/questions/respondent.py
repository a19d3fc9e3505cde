"""Answering from a chronology: parse the question, link its arguments to rows, and compute or refuse."""

import itertools
import math
import re
from collections import defaultdict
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

NOT_TEMPORAL = (
    'This does not ask about time. Ask, for instance, "When did X happen?", "How long did X last?", '
    '"Did X come before Y?" or "What happened in March?".'
)
#: For each operation: its kind of answer, its threshold's name, and what computes it from its rows.
_OPERATIONS: Mapping[str, tuple[str, str, Callable[..., Reply]]] = {
    "when": ("date", "date", facts.when),
    "when_end": ("date", "date", facts.when_end),
    "did": ("yesno", "yesno", facts.did),
    "did_in": ("yesno", "yesno", facts.did_in),
    "is_during": ("yesno", "yesno", facts.is_during),
    **dict.fromkeys(["is_before", "is_after"], ("yesno", "yesno", facts.is_before)),
    **dict.fromkeys(["which_first", "which_last"], ("events", "which", facts.which_first)),
    "gap": ("length", "length", lengths.gap),
    "lasted": ("length", "length", lengths.lasted),
    "ago": ("length", "length", lengths.ago),
    "often": ("length", "length", lengths.often),
    "age": ("length", "length", ages.age),
    **dict.fromkeys(["all", "window", "actor"], ("events", "list", lists.everything)),
    **dict.fromkeys(["first", "last"], ("events", "list", lists.first_or_last)),
    **dict.fromkeys(["before", "after"], ("events", "list", lists.before_or_after)),
    **dict.fromkeys(["next", "previous"], ("events", "list", lists.nearest)),
    "between": ("events", "list", lists.between),
    "during": ("events", "list", lists.during),
}
# The rows that are tried for an argument: this many at most, and none less probable than this.
_TRIED, _LEAST = 3, 0.04
# A second reading of a name is told to the reader once it is this share as probable as the first.
_RIVAL = 0.5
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
        kind, threshold, operate = _OPERATIONS.get(parse.operation, ("length", "length", self._as_is_typical))
        links = [self._link(phrase, parse) for phrase in parse.arguments]
        for phrase, rows in zip(parse.arguments, links, strict=True):
            if not rows:
                return refusal(kind, f"The text does not seem to mention {quoted(phrase)}.")
        asking = Asking(parse, self.chronicle, self._index, self._order, self._day_first)
        readings = _readings(asking, operate, links)
        if not readings:
            both = " and ".join(map(quoted, parse.arguments))
            return refusal(kind, f"{both} seem to name one event: {named(self.chronicle[links[0][0][0]])}.")
        best, *others = readings
        if best.refused:
            return best
        rival = next((each for each in others if each.chance >= _RIVAL * best.chance), None)
        if best.chance >= self._matcher.thresholds[threshold] and not (rival and _is_a_toss_up(best, rival)):
            return best
        for phrase, rows in zip(parse.arguments, links, strict=True):
            if sum(chance for _, chance in rows) < 0.6:
                return refusal(kind, f"The text does not seem to mention {quoted(phrase)}.")
        return replace(refusal(kind, self._doubt(parse, best, rival)), about=best.about)

    def _link(self, phrase: str, parse: Parse) -> Links:
        features = self._index.features(phrase, parse.operation)
        if features is None:
            return []
        chances = self._matcher.ranker(features).tolist()
        ranked = sorted(zip(features.rows, chances, strict=True), key=lambda link: -link[1])
        if sum(chances) < 0.35:
            return []
        ordinal = _ORDINAL.search(parse.question) if parse.operation == "when" else None
        if ordinal and not _ORDINAL.search(self.chronicle[ranked[0][0]].title):
            repeats = self._index.repeats(phrase, ranked[0][0])
            row = (min if ordinal["first"] else max)(repeats)
            ranked = [(row, sum(chance for other, chance in ranked if other in repeats))]
        elif len(ranked) > 1 and self._index.are_twins(phrase, ranked[0][0], ranked[1][0]):
            ranked[:2] = [(row, (ranked[0][1] + ranked[1][1]) / 2) for row, _ in ranked[:2]]
        return [link for link in ranked[:_TRIED] if link[1] >= _LEAST]

    def _doubt(self, parse: Parse, best: Reply, rival: Reply | None) -> str:
        for phrase, own, other in zip(
            parse.arguments, best.about, rival.about if rival else (), strict=False
        ):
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
    agreeing = defaultdict(list)
    for choice in itertools.product(*links):
        rows = tuple(row for row, _ in choice)
        if len(set(rows)) == len(rows):
            reply = operate(asking, *rows)
            chance = reply.chance * math.prod(chance for _, chance in choice)
            said = reply.rows if reply.kind == "events" else reply.value
            agreeing[reply.refused, said].append(replace(reply, about=rows, chance=chance))
    merged = [
        replace(max(same, key=lambda reply: reply.chance), chance=sum(reply.chance for reply in same))
        for same in agreeing.values()
    ]
    return sorted(merged, key=lambda reply: -reply.chance)


def _is_a_toss_up(best: Reply, rival: Reply) -> bool:
    return not rival.refused and rival.chance > 0.8 * best.chance
