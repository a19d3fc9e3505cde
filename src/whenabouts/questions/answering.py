"""From questions to answers. Most are computed on the chronology; the finer ones go to the question tower."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from whenabouts.encoder.heads import rounded
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import InputError
from whenabouts.limits import QUESTION_CHARACTERS, QUESTIONS
from whenabouts.questions.chronicle import chronicle_of
from whenabouts.questions.focus import SHORT, WordIndex
from whenabouts.questions.matcher import Matcher
from whenabouts.questions.parsing import Parse
from whenabouts.questions.queries import Query, has_mood, read_query
from whenabouts.questions.reader import Findings, QuestionReader
from whenabouts.questions.replies import listed, quoted
from whenabouts.questions.respondent import NOT_TEMPORAL, Respondent
from whenabouts.results.chains import ChainFinder
from whenabouts.results.doc import Answer, Doc, Event, Match
from whenabouts.text.parsed import Text
from whenabouts.text.surrogates import refuse_surrogates

_UNNAMED = "This question does not name the event that it is about. Name it in the text's own words."
_ABSENT = "The text does not seem to mention what this question names. Name it in the text's own words."
_UNSURE = "The text seems to hold an answer, but no one event is likely enough to be given."
_RELATIVE = ("before", "after", "during", "next", "previous")
# In a short passage the tower gives a second opinion on these, where the chronology has no answer.
_BY_DATE_OR_ACTOR = ("window", "actor")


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


def is_for_the_tower(parse: Parse, sentences: int) -> bool:
    """Status, mood, negation and "while" are. So is order in a passage as short as those that taught it."""
    query = read_query(parse.question)
    if query.kind != "events":
        return False
    if parse.operation in _BY_DATE_OR_ACTOR:
        return sentences <= SHORT and bool(query.relation)
    if parse.operation in _RELATIVE:
        return sentences <= SHORT or has_mood(parse.frame)
    return parse.operation == "status" or (sentences <= SHORT and parse.operation in ("all", "other"))


class Result:
    """A finished result, ready for any number of questions.

    `typical` gives an event's common-sense duration, or None.
    """

    def __init__(
        self,
        doc: Doc,
        matcher: Matcher,
        day_first: bool | None = None,
        typical: Callable[[Doc, Event], str | None] | None = None,
    ) -> None:
        self.doc, self._matcher, self._day_first, self._typical = doc, matcher, day_first, typical
        self._events = {event.id: event for event in doc.events}

    @cached_property
    def _respondent(self) -> Respondent:
        chronicle = chronicle_of(self.doc)
        return Respondent(chronicle, self._matcher, day_first=self._day_first, typical=self._typical_of)

    def _typical_of(self, row: int) -> str | None:
        if not self.doc.chronology[row].events:
            return None
        event = self._events[self.doc.chronology[row].events[0]]
        return event.duration.label if event.duration else self._typical and self._typical(self.doc, event)

    def compute(self, question: str, parse: Parse) -> Answer:
        """The chronology's answer."""
        reply, rows = self._respondent.reply(parse), self.doc.chronology
        about = tuple(name for at in reply.about for name in rows[at].events[:1])
        if reply.refused:
            return Answer(
                question=question, kind=reply.kind, text=reply.text, about=about, warning=reply.text
            )
        chances = {event: min(reply.chance, 1) for at in reply.rows for event in rows[at].events}
        return replace(
            self._listed(question, {}, chances, about), kind=reply.kind, value=reply.value, text=reply.text
        )

    def from_findings(self, query: Query, found: Findings) -> Answer:
        """The tower's answer, extended through the timeline."""
        if query.relation and not found.grounded:
            return _refused(query.text, _ABSENT)
        ids = {(event.start, event.end): event.id for event in self.doc.events}
        read = {ids[span]: chance for span, chance in found.chosen.items()}
        referents = [ids[span] for span in found.referents if span in ids]
        if len(referents) > 1:
            # The same event, mentioned twice, is not before or after itself.
            read = {event: chance for event, chance in read.items() if event not in referents}
        inferred: dict[str, float] = {}
        if query.relation and query.statuses:
            fitting = {event.id for event in self.doc.events if event.status.label in query.statuses}
            wanted = fitting - set(map(ids.get, found.odds))
            for referent in referents if wanted else ():
                for event, chance in self._finder.reach(referent, query.relation).items():
                    if event in wanted and chance >= 0.5:
                        inferred[event] = max(inferred.get(event, 0), chance)
        if not found.chosen and not inferred and found.nothing < 0:
            return _refused(query.text, _UNSURE)
        answer = self._listed(query.text, read, inferred, referents)
        titles = [quoted(row.title) for row in self.doc.chronology if row.id in answer.rows]
        return replace(answer, text=f"The text has {listed(titles)}." if titles else "Nothing.")

    @cached_property
    def _finder(self) -> ChainFinder:
        return ChainFinder(self.doc.events, self.doc.relations, self.doc.anchors)

    def _listed(
        self, question: str, read: Mapping[str, float], inferred: Mapping[str, float], about: Sequence[str]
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
            for event in self.doc.events
            if event.id in chances
        )
        return Answer(
            question=question,
            rows=tuple(row.id for row in self.doc.chronology if not chances.keys().isdisjoint(row.events)),
            events=tuple(match.event for match in matches),
            matches=matches,
            about=tuple(about),
        )


class Answerer:
    """The questions about one text. A `reader` must be shown its windows before `answers` is called."""

    def __init__(self, runtime: Runtime, matcher: Matcher, text: Text, questions: Sequence[str]) -> None:
        self._asked = [(question, matcher.parser(question)) for question in questions]
        self._queries = {
            number: read_query(question)
            for number, (question, parse) in enumerate(self._asked)
            if is_for_the_tower(parse, len(text.sentences))
        }
        self._refusals: dict[int, str] = {}
        self.reader: QuestionReader | None = None
        if self._queries:
            self._words = words = WordIndex(text)
            self._refusals = {
                at: why for at, query in self._queries.items() if (why := _refusal(query, words))
            }
            read = [query for at, query in self._queries.items() if at not in self._refusals]
            self.reader = QuestionReader(runtime, words, read)

    def answers(self, result: Result) -> tuple[Answer, ...]:
        findings, answers = iter(self.reader.findings if self.reader else ()), []
        for number, (question, parse) in enumerate(self._asked):
            answer = None
            if number in self._refusals:
                answer = _refused(question, self._refusals[number])
            elif number in self._queries:
                answer = result.from_findings(self._queries[number], next(findings))
            elif parse.operation == "status":
                answer = _refused(question, NOT_TEMPORAL)
            # The tower finds an event by the text's own words alone, and the matcher by others too.
            is_plain = parse.operation in _RELATIVE and not has_mood(parse.frame)
            if answer is None or (answer.warning == _ABSENT and is_plain):
                answer = result.compute(question, parse)
            elif number in self._queries and parse.operation in _BY_DATE_OR_ACTOR:
                computed = result.compute(question, parse)
                is_worded_alike = all(name in self._words for name in self._queries[number].names)
                answer = answer if computed.warning and answer.events and is_worded_alike else computed
            answers.append(answer)
        return tuple(answers)


def _refusal(query: Query, words: WordIndex) -> str | None:
    if not query.names:
        return _UNNAMED if query.relation else None
    return None if words.knows(query) else _ABSENT


def _refused(question: str, reason: str) -> Answer:
    return Answer(question=question, text=reason, warning=reason)
