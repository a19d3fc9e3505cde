"""From questions to answers: the tower's findings, extended through the timeline, or else a warning."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from whenabouts.encoder.heads import rounded
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import InputError
from whenabouts.limits import QUESTION_CHARACTERS, QUESTIONS
from whenabouts.questions.focus import WordIndex, named
from whenabouts.questions.queries import LIGHT, Query, read_query
from whenabouts.questions.reader import Findings, QuestionReader
from whenabouts.results.chains import ChainFinder
from whenabouts.results.doc import Answer, Doc, Match
from whenabouts.text.parsed import Text
from whenabouts.text.surrogates import refuse_surrogates

_NOT_TEMPORAL = (
    'This does not ask which events happen when. Ask, for instance, "What happened before X?", '
    '"What will happen in the future?" or "When did X happen?".'
)
_LENGTH = (
    "This asks for a length of time, and answers are events. The timeline gives each event's stated and "
    "typical duration and frequency."
)
_UNNAMED = "This question does not name the event that it is about. Name it in the text's own words."
_ABSENT = "The text does not seem to mention what this question names. Name it in the text's own words."


def checked_questions(questions: Iterable[str]) -> list[str]:
    if isinstance(questions, str | Mapping) or not isinstance(questions, Iterable):
        raise InputError(f"questions must be a list of strings, not {type(questions).__name__}.")
    checked = list(questions)
    if len(checked) > QUESTIONS:
        raise InputError(
            f"There are {len(checked):,} questions, and the limit is {QUESTIONS:,} for one text."
        )
    for question in checked:
        if not isinstance(question, str):
            raise InputError(f"A question must be a string, not {type(question).__name__}.")
        if len(question) > QUESTION_CHARACTERS:
            raise InputError(
                f"A question has {len(question):,} characters, and the limit is {QUESTION_CHARACTERS}."
            )
        if not question.strip():
            raise InputError("A question is empty.")
        refuse_surrogates(question, f"The question {question!a}")
    return checked


class Answerer:
    """The questions about one text. `reader` is shown its windows, and `answers` then has the result."""

    def __init__(self, runtime: Runtime, text: Text, questions: Sequence[str]) -> None:
        self._words = WordIndex(text)
        self._queries = [read_query(question) for question in questions]
        self._refusals = list(map(self._refusal, self._queries))
        pairs = zip(self._queries, self._refusals, strict=True)
        read = [query for query, refusal in pairs if query.kind == "events" and not refusal]
        self.reader = QuestionReader(runtime, self._words, read)

    def answers(self, doc: Doc) -> tuple[Answer, ...]:
        findings, answers = iter(self.reader.findings), []
        # Only an answer that reaches beyond the sentences that were read needs one.
        finder = cache(lambda: ChainFinder(doc.events, doc.relations, doc.anchors))
        for query, warning in zip(self._queries, self._refusals, strict=True):
            if warning:
                answers.append(Answer(question=query.text, warning=warning))
            elif query.kind == "date":
                answers.append(self._dated(query, doc))
            else:
                answers.append(_answer(query, next(findings), doc, finder))
        return tuple(answers)

    def _refusal(self, query: Query) -> str | None:
        if query.kind in ("other", "length"):
            return _NOT_TEMPORAL if query.kind == "other" else _LENGTH
        if not query.names:
            return _UNNAMED if query.relation or query.kind == "date" else None
        return None if self._words.knows(query) else _ABSENT

    def _dated(self, query: Query, doc: Doc) -> Answer:
        """A question of "when" is answered by the event itself, which carries its dates."""
        focus, fits = self._words.focus(query), {}
        for event in doc.events:
            if event.sentence in focus and (weight := named(query, event)):
                nearby = self._words.nearby(query, event)
                # In "the crossings stopped", the date that is asked for belongs to the verb.
                fits[event.id] = nearby + (2 if weight == LIGHT and nearby > 0.5 else weight)
        if not fits:
            return Answer(question=query.text, warning=_ABSENT)
        highest = max(fits.values())
        best = {event.id: event.probability for event in doc.events if fits.get(event.id) == highest}
        return _listed(query, doc, {}, best, list(best))


def _answer(query: Query, found: Findings, doc: Doc, finder: Callable[[], ChainFinder]) -> Answer:
    if query.relation and not found.grounded:
        return Answer(question=query.text, warning=_ABSENT)
    read = found.chosen
    if len(found.referents) > 1:
        # The same event, mentioned twice, is not before or after itself.
        read = {event: chance for event, chance in read.items() if event not in found.referents}
    inferred: dict[str, float] = {}
    if query.relation and query.statuses:
        wanted = {
            event.id for event in doc.events if event.status.label in query.statuses
        } - found.odds.keys()
        for referent in found.referents if wanted else ():
            for event, chance in finder().reach(referent, query.relation).items():
                if event in wanted and chance >= 0.5:
                    inferred[event] = max(inferred.get(event, 0), chance)
    return _listed(query, doc, read, inferred, found.referents)


def _listed(
    query: Query, doc: Doc, read: Mapping[str, float], inferred: Mapping[str, float], about: Sequence[str]
) -> Answer:
    chances = {**inferred, **read}
    matches = tuple(
        Match(
            event=event.id,
            start=event.start,
            end=event.end,
            text=event.text,
            probability=rounded(chances[event.id]),
            source="text" if event.id in read else "timeline",
            when=event.when,
        )
        for event in doc.events
        if event.id in chances
    )
    return Answer(
        question=query.text, events=tuple(m.event for m in matches), matches=matches, about=tuple(about)
    )
