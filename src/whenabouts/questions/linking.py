"""Linking the words that name an event to rows: features of each word and row, and a small ranker."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from whenabouts.encoder.heads import softmax
from whenabouts.questions.chronicle import Chronicle, Entry, Mention
from whenabouts.questions.lexicon import Term, Vocabulary, embed, find_terms, groups_of, unit
from whenabouts.scales import FACTUALITIES, MONTHS
from whenabouts.text.spans import Span

#: The most rows that the ranker sees, and the most words of an argument.
CANDIDATES, WORDS = 16, 10
#: The parts of a row that a word is compared with.
TRIGGER, TITLE, ACTOR, NEAR, SENTENCE, LEAD_IN = range(6)

# In content words on each side of a mention, and in characters before its sentence.
_NEAR, _SENTENCE, _LEAD_IN = 6, 25, 160
_MENTIONS = 8
_ASKS = (("when",), ("did",), ("lasted", "when_end"), ("gap",), ("age",))
_EARLY = re.compile(r"\b(?:first|initial\w*|original\w*|earli\w+|beg[aiu]n\w*|start\w*|onset)\b", re.I)
_LATE = re.compile(r"\b(?:second|third|last|final\w*|again|late(?:r|st)|repeat\w*|new|another|back)\b", re.I)
_DETERMINER = re.compile(r"(?:\b(?:the|an?|his|her|its|their|my|our)|'s) $", re.I)
# Verbs that say little of which event is meant.
_LIGHT = frozenset(["get", "got", "getting", "go", "going", "went", "come", "came", "coming", "make", "made"])
_LIGHT |= {"take", "taken", "taking", "took", "put", "done", "happen", "occur", "begin", "start", "place"}
NEGATION = re.compile(
    r"\b(?:not?|never|none|nobody|nothing|neither|nor|without|cannot|unable|fail(?:s|ed)? to"
    r"|(?:refus|declin)(?:e[sd]?|ing) to)\b|n['’]t\b",
    re.I,
)


@dataclass(frozen=True)
class Features:
    """An argument against its candidate rows."""

    rows: list[int]
    #: [rows, words, features], [words, width] and [rows, features].
    pairs: np.ndarray
    vectors: np.ndarray
    own: np.ndarray


class RowIndex:
    """The words in and around each row, laid out so that a word meets all rows in one operation."""

    def __init__(self, chronicle: Chronicle) -> None:
        self.chronicle = chronicle
        self._found: dict[tuple[int, Span], list[tuple[int, Term]]] = {}
        self._sums: dict[tuple[int, int], tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        numbers: dict[Term, int] = {}
        words: list[int] = []
        weights, starts = [], []
        #: For each row, the words of its mentions.
        self.triggers: list[list[Term]] = []
        for entry in chronicle.entries:
            parts = self._parts(entry)
            self.triggers.append(list(parts[TRIGGER]))
            for part in parts:
                starts.append(len(words))
                words += [0, *(numbers.setdefault(term, len(numbers) + 1) for term in part)]
                weights += [0.0, *part.values()]
        self._vocabulary = Vocabulary(list(numbers))
        self._words, self._starts = np.array(words, np.int32), np.array([*starts, len(words)])
        self._weights = np.array(weights, np.float32)
        self._importance = np.array([entry.row.importance for entry in chronicle.entries])

    def _terms(self, source: str, span: Span) -> list[tuple[int, Term]]:
        if (id(source), span) not in self._found:
            self._found[id(source), span] = find_terms(source, span)
        return self._found[id(source), span]

    def _parts(self, entry: Entry) -> list[dict[Term, float]]:
        parts: list[dict[Term, float]] = [{} for _ in range(LEAD_IN + 1)]
        for part, text in ((TITLE, entry.row.title), (ACTOR, entry.row.actor or "")):
            parts[part] = {term: 1.0 for _, term in find_terms(text)}
        for mention in entry.mentions[:_MENTIONS]:
            terms = self._terms(mention.source, mention.sentence)
            first, last = bisect_left(terms, (mention.start,)), bisect_left(terms, (mention.end,))
            for at in range(max(first - _SENTENCE, 0), min(last + _SENTENCE, len(terms))):
                term, steps = terms[at][1], first - at if at < first else at - last + 1
                parts[SENTENCE][term] = 1.0
                if steps <= 0:
                    parts[TRIGGER][term] = 1.0
                elif steps <= _NEAR:
                    parts[NEAR][term] = max(parts[NEAR].get(term, 0), 0.8 ** (steps - 1))
        parts[LEAD_IN] = {term: 1.0 for _, term in self._lead_in(entry.mentions[0])}
        return parts

    def _lead_in(self, mention: Mention) -> list[tuple[int, Term]]:
        return self._terms(mention.source, (max(mention.sentence[0] - _LEAD_IN, 0), mention.sentence[0]))

    def _part(self, row: int, part: int) -> np.ndarray:
        at = row * (LEAD_IN + 1) + part
        return self._words[self._starts[at] : self._starts[at + 1]]

    def features(self, phrase: str, operation: str, without: Collection[int] = ()) -> Features | None:
        """None if the phrase names nothing, or there is no row. Training hides rows with `without`."""
        found = find_terms(phrase)[:WORDS]
        shown = np.array([row for row in range(len(self.chronicle)) if row not in without], int)
        if not found or not len(shown):
            return None
        terms = [term for _, term in found]
        alike = self._vocabulary.likeness(terms)
        # [rows, words, ways, parts]
        best = np.maximum.reduceat(alike[:, :, self._words] * self._weights, self._starts[:-1], axis=2)
        best = best.reshape(len(terms), 3, -1, LEAD_IN + 1).transpose(2, 0, 1, 3)[shown]
        blend = np.maximum(best[:, :, :2].max(axis=2), 0.7 * best[:, :, 2])
        rare = np.log((len(shown) + 1) / (1 + (best[:, :, 1, SENTENCE] > 0).sum(axis=0))) / 4
        rough = blend**2 @ np.array([1, 1, 0, 0.5, 0.7, 0.1]) @ (0.3 + rare) / (0.3 + rare).sum()
        chosen = np.argsort(-rough - 0.15 * self._importance[shown], kind="stable")[:CANDIDATES]
        rows = shown[chosen].tolist()

        vectors = np.array([embed(term.word)[0] for term in terms])
        anywhere = blend.max(axis=0)
        of_words = np.column_stack([_word_features(phrase, found), rare.clip(max=1), anywhere[:, [0, 1, 4]]])
        pairs = np.concatenate(
            [
                best[chosen].reshape(len(rows), len(terms), -1),
                (blend[chosen] - anywhere)[:, :, [TRIGGER, TITLE, NEAR, SENTENCE]],
                np.broadcast_to(of_words, (len(rows), *of_words.shape)),
            ],
            axis=2,
        )
        covered = np.maximum(alike[:, :2].max(axis=(0, 1)), 0.7 * alike[:, 2].max(axis=0))
        whole = unit(np.array([embed(term.word)[1] for term in terms], np.float32) @ vectors)
        rivals = [row for row, fit in zip(rows, rough[chosen], strict=True) if fit > 0.75 * rough.max()]
        asks = [operation in group for group in _ASKS]
        early, late, negated = (bool(cue.search(phrase)) for cue in (_EARLY, _LATE, NEGATION))
        own = []
        for row, fit in zip(rows, rough[chosen], strict=True):
            is_first, is_last = row == min(rivals, default=-1), row == max(rivals, default=-1)
            entry = self.chronicle.entries[row]
            own.append(
                [
                    *(
                        value
                        for part in (TRIGGER, TITLE, SENTENCE)
                        for value in self._fit(row, part, covered, whole)
                    ),
                    *(fit / 2, fit - rough.max(), len(terms) / 5, is_first, is_last),
                    *(early * (is_first - is_last), late * (is_last - is_first)),
                    *(negated, negated == bool(NEGATION.search(entry.row.title))),
                    _date_fit(terms, entry.row.date),
                    *_row_features(entry),
                    any(map(groups_of, self.triggers[row])),
                    *asks,
                ]
            )
        return Features(rows, pairs.astype(np.float32), vectors, np.array(own, np.float32))

    def are_twins(self, phrase: str, a: int, b: int) -> bool:
        """Whether two rows have one title, and nothing in the phrase tells them apart."""
        if (
            set(self._part(a, TITLE)) != set(self._part(b, TITLE))
            or _EARLY.search(phrase)
            or _LATE.search(phrase)
        ):
            return False
        alike = self._vocabulary.likeness([term for _, term in find_terms(phrase)])[:, 1]
        return np.array_equal(*(alike[:, self._part(row, SENTENCE)].max(axis=1) for row in (a, b)))

    def repeats(self, phrase: str, row: int) -> list[int]:
        """The rows that tell of the same kind of event as `row`, and hold as much of the phrase."""

        def keys(terms: Iterable[Term]) -> set[str]:
            return {key for term in terms for key in (term.sense, *sorted(groups_of(term))[:1])}

        def held(other: int) -> set[str]:
            return asked & keys(term for _, term in find_terms(self.chronicle[other].title))

        asked, own = keys(term for _, term in find_terms(phrase)), keys(self.triggers[row])
        alike = (other for other, terms in enumerate(self.triggers) if own & keys(terms))
        real = (
            other for other in alike if self.chronicle[other].factuality == self.chronicle[row].factuality
        )
        is_pronoun = {"it", "he", "she", "they"}
        return [
            row,
            *(
                at
                for at in real
                if held(at) >= held(row) or (self.chronicle[at].actor or "-").lower() in is_pronoun
            ),
        ]

    def _fit(self, row: int, part: int, covered: np.ndarray, whole: np.ndarray) -> tuple[float, float]:
        """How much of a part the argument covers, and the cosine of the two as wholes."""
        if (row, part) not in self._sums:
            words = self._part(row, part)
            shares = self._vocabulary.rarity[words] / (self._vocabulary.rarity[words].sum() + 1e-6)
            self._sums[row, part] = words, shares, unit(shares @ self._vocabulary.vectors[words])
        words, shares, summed = self._sums[row, part]
        return float(shares @ covered[words]), float(summed @ whole)


def _word_features(phrase: str, found: Sequence[tuple[int, Term]]) -> list[list[float]]:
    return [
        [
            embed(term.word)[1],
            term.word[0].isdigit(),
            bool(groups_of(term)),
            term.word.endswith(("ed", "ing")),
            bool(_DETERMINER.search(phrase[:start])),
            phrase[start + len(term.word) :].startswith("'s"),
            term.word in _LIGHT,
            at == 0,
            at == len(found) - 1,
        ]
        for at, (start, term) in enumerate(found)
    ]


def _row_features(entry: Entry) -> list[float]:
    row = entry.row
    return [
        row.importance,
        bool(row.date),
        row.basis == "stated",
        bool(row.end or any(mention.stated_duration for mention in entry.mentions)),
        bool(row.offset),
        len(entry.mentions) > 1,
        bool(NEGATION.search(row.title)),
        *(row.factuality == each for each in FACTUALITIES[1:]),
    ]


def _date_fit(terms: Sequence[Term], date: str | None) -> float:
    """1 where a year or month in the argument ("the 2019 flood") is the row's, and -1 where it is not."""
    if not date:
        return 0
    fits = [date.startswith(term.word) for term in terms if re.fullmatch(r"[12]\d{3}", term.word)]
    months = [MONTHS.index(term.word) + 1 for term in terms if term.word in MONTHS]
    fits += [date[5:7] == f"{month:02}" for month in months if len(date) > 5]
    return 2 * all(fits) - 1 if fits else 0


@dataclass(frozen=True)
class Ranker:
    """Scores each word against a row, pools the words, and scores the row. "No such event" scores 0.

    Each weight has a first axis of several networks, whose probabilities are averaged.
    """

    weights: Mapping[str, np.ndarray]

    def __call__(self, features: Features) -> np.ndarray:
        """The probability of each candidate. What is left of 1 is that of no row."""
        return np.mean([self._one(features, at) for at in range(len(self.weights["score.bias"]))], axis=0)

    def _one(self, features: Features, at: int) -> np.ndarray:
        def layer(name: str, inputs: np.ndarray) -> np.ndarray:
            return inputs @ self.weights[f"{name}.weight"][at].T + self.weights[f"{name}.bias"][at]

        kinds = np.tanh(layer("kind", features.vectors))
        pairs = np.concatenate(
            [features.pairs, np.broadcast_to(kinds, (len(features.rows), *kinds.shape))], 2
        )
        states = layer("pair", pairs).clip(0)
        attention = softmax(layer("attention", pairs), axis=1)
        pooled = np.concatenate([(attention * states).sum(axis=1), states.max(axis=1), features.own], axis=1)
        return softmax(np.append(layer("score", layer("row", pooled).clip(0)), 0))[:-1]
