"""Reading the windows of a text with the question tower, as the narrative tower goes through them."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from whenabouts.encoder.branches import Branch
from whenabouts.encoder.heads import FEATURES_HEAD, log_odds, sigmoid
from whenabouts.encoder.runtime import Prefix, Runtime
from whenabouts.encoder.tokens import Tokenizer, Window
from whenabouts.errors import InputError, ModelError
from whenabouts.questions.features import FEATURES, Relations, question_branch
from whenabouts.questions.focus import WordIndex
from whenabouts.questions.queries import Query
from whenabouts.results.doc import Event, Relation
from whenabouts.text.spans import Span

TOWER = "questions"
#: The heads: whether an event is an answer, whether none is, and whether the question's event is in the text.
ANSWER, NOTHING, GROUNDED = "answer", "nothing", "grounded"
#: A setting: the detector's lowest log-odds for a word that the tower was taught to judge.
CANDIDATE_FLOOR = "candidate_floor"


def choose_answer(odds: np.ndarray, nothing: float, settings: Mapping[str, float]) -> np.ndarray:
    """The events, as indices, whose expected F1 is highest. The empty answer competes with the others.

    `odds` are each event's log-odds of being in the answer, and `nothing` those of the answer being empty.
    """
    if not len(odds):
        return np.zeros(0, dtype=int)
    chances = sigmoid(odds + settings["answer_bias"])
    order = np.argsort(-chances, kind="stable")
    # Given that there is an answer, at least one event is in it.
    some = np.clip(sigmoid(-nothing), chances.max(), chances.sum())
    given = chances[order] / max(some, 1e-9)
    gains = 2 * given.cumsum() / (np.arange(1, len(given) + 1) + given.sum())
    empty = 1 - np.sqrt(some * sigmoid(-nothing))
    size = gains.argmax() + 1 if (1 - empty) * gains.max() > empty * settings["nothing_weight"] else 0
    return np.sort(order[:size])


def encode_question(tokenizer: Tokenizer, question: str) -> Window:
    windows = tokenizer.alone(question)
    if len(windows) != 1:
        raise InputError(
            f"The question {question[:60]!r} is empty, or longer than the {tokenizer.room} tokens "
            "that the encoder reads."
        )
    return windows[0]


@dataclass(frozen=True)
class WindowQuestion:
    """One question, put to one window."""

    #: The question's place among those asked.
    number: int
    events: Sequence[Event]
    referent: Event | None
    branch: Branch


class WindowSelector:
    """Says which windows, and which of their events, each question is put to. Training uses it too."""

    def __init__(self, tokenizer: Tokenizer, words: WordIndex, queries: Sequence[Query]) -> None:
        self._words, self._queries = words, queries
        self._questions = [encode_question(tokenizer, query.text) for query in queries]
        self._focus = [set(words.focus(query)) if query.relation else None for query in queries]
        self._read_to = 0

    def questions_for(
        self, window: Window, events: Sequence[Event], relations: Relations
    ) -> Iterator[WindowQuestion]:
        """Call it for each window in turn, with the text's events at least as far as the window's end."""
        edges = (bisect_left(events, edge, key=lambda event: event.start) for edge in window.span)
        inside = events[slice(*edges)]
        fresh = [event for event in inside if event.start >= self._read_to]
        self._read_to = window.span[1]
        for number, (query, focus) in enumerate(zip(self._queries, self._focus, strict=True)):
            near, referent = fresh, None
            if focus is not None:
                held = focus & {piece.sentence for piece in window.pieces}
                # The tower was taught on pairs of sentences. Events further off are left to the timeline.
                near = [e for e in inside if held & {e.sentence - 1, e.sentence, e.sentence + 1}]
                referent = self._words.referent(query, [event for event in near if event.sentence in held])
            if near:
                question = self._questions[number]
                branch = question_branch(query, question, window, self._words, near, referent, relations)
                yield WindowQuestion(number, near, referent, branch)


@dataclass
class Findings:
    """What the tower says to one question."""

    #: The log-odds of being in the answer, for each event that it was asked about.
    odds: dict[Span, float] = field(default_factory=dict)
    #: The log-odds of the answer being empty, in the window that most expects one.
    nothing: float = math.inf
    #: The probability of each event that it chose.
    chosen: dict[Span, float] = field(default_factory=dict)
    referents: list[Span] = field(default_factory=list)
    #: Whether some window holds the event that the question names.
    grounded: bool = False


class QuestionReader:
    def __init__(self, runtime: Runtime, words: WordIndex, queries: Sequence[Query]) -> None:
        heads = runtime.folder.tower(TOWER).heads
        if FEATURES_HEAD not in heads or heads[FEATURES_HEAD].labels != FEATURES:
            raise ModelError(
                f"The question tower in {runtime.folder.path} does not read a text once for all questions, "
                'so only `whenabouts evaluate torque` can use it. Train one with reading = "shared".'
            )
        self._runtime, self._tower = runtime, runtime.tower(TOWER)
        self._selector = WindowSelector(runtime.tokenizer, words, queries)
        self._relations: dict[tuple[str, str], Relation] = {}
        self.findings = [Findings() for _ in queries]
        self.floor = self._tower.settings.get(CANDIDATE_FLOOR, 0.0)

    def read(
        self, window: Window, prefix: Prefix, events: Sequence[Event], relations: Sequence[Relation]
    ) -> None:
        """Take in the next window. `events` and `relations` are all that have been found so far."""
        self._relations |= {(r.source, r.target): r for r in relations[len(self._relations) :]}
        all_posed = list(self._selector.questions_for(window, events, self._relations))
        if all_posed:
            branches = [posed.branch for posed in all_posed]
            _, *states = self._runtime.branch_states(TOWER, prefix, branches, ends_only=True)
            for posed, vectors in zip(all_posed, states, strict=True):
                self._judge(posed, vectors)

    def _judge(self, posed: WindowQuestion, vectors: np.ndarray) -> None:
        heads, settings, found = self._tower.heads, self._tower.settings, self.findings[posed.number]
        closing, echoes = np.split(vectors, [1])
        odds = log_odds(heads.spans(ANSWER, echoes))
        nothing, grounded = (float(log_odds(heads.spans(head, closing))[0]) for head in (NOTHING, GROUNDED))
        found.grounded |= grounded >= settings["grounded_floor"]
        found.nothing = min(found.nothing, nothing)
        spans = [(event.start, event.end) for event in posed.events]
        found.odds |= zip(spans, odds.tolist(), strict=True)
        if posed.referent and (named := (posed.referent.start, posed.referent.end)) not in found.referents:
            found.referents.append(named)
        for index in choose_answer(odds, nothing, settings):
            found.chosen[spans[index]] = max(found.chosen.get(spans[index], 0), float(sigmoid(odds[index])))
