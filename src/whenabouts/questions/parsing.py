"""Reading a question as an operation and its arguments, with two linear models over word n-grams."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from whenabouts import timex
from whenabouts.encoder.heads import softmax
from whenabouts.scales import MONTHS, WEEKDAYS
from whenabouts.text.spans import Span
from whenabouts.text.words import plain

#: Each operation, and how many events it names. "status" is any of the question tower's finer questions,
#: and "unnamed" is a "What came next?" that does not say after what.
OPERATIONS: Mapping[str, int] = {
    **dict.fromkeys(["other", "status", "all", "first", "last", "window", "actor"], 0),
    **dict.fromkeys(["unnamed", "age_in"], 0),
    **dict.fromkeys(["when", "when_end", "did", "did_in", "lasted", "age", "ago", "often", "typical"], 1),
    **dict.fromkeys(["next", "previous", "before", "after", "during", "is_longer"], 1),
    **dict.fromkeys(["is_before", "is_after", "is_during", "which_first", "which_last", "gap", "between"], 2),
    "is_within": 2,
}
#: A word is outside the arguments, opens one, or continues one.
OUTSIDE, OPENS, CONTINUES = range(3)

_TOKEN = re.compile(r"\w+(?:[-.:/]\w+)*(?:'t\b)?|'s\b|,")
_CLASSES = {
    **dict.fromkeys([*MONTHS, *(month[:3] for month in MONTHS), "sept"], "<month>"),
    **dict.fromkeys(WEEKDAYS, "<weekday>"),
    **dict.fromkeys(["seconds", "minutes", "hours", "days", "weeks", "months", "years"], "<units>"),
    **dict.fromkeys(["minute", "hour", "week", "fortnight"], "<unit>"),
    **dict.fromkeys(["is", "are", "was", "were", "isn't", "aren't", "wasn't", "weren't"], "<be>"),
    **dict.fromkeys(["do", "does", "did", "don't", "doesn't", "didn't"], "<do>"),
    **dict.fromkeys(["has", "have", "had", "hasn't", "haven't", "hadn't"], "<have>"),
    **dict.fromkeys(["he", "she", "they", "we", "i"], "<subject>"),
    **dict.fromkeys(["his", "their", "its", "our", "my"], "<possessive>"),
}
_NUMBER = re.compile(
    r"(?P<year>[12]\d{3}s?)|(?P<day>\d\d?(?:st|nd|rd|th)?)|(?P<stamp>\d+[-:/.]\d.*|\d+[ap]m)"
)
_CHOOSING = re.compile(r"\W*(?:who|which|what)\b(?: \w+)*? (\w+) (?:first|last|earlier|later)\b", re.I)
_PLAIN_VERB = re.compile(r"c[ao]m\w+|happen\w*|occur\w*|place|was|is|do|done|one|event|gets?|got", re.I)
_THIRD = re.compile(r", (?=(?:the|his|her|their|its|an?) )", re.I)
_LINKS = frozenset(["before", "after", "between", "from", "until", "or", "and", "when", "to", ",", "than"])
# What may follow the one argument of "When did X happen?" or "How long did X go on?".
_TRAILING = {"happen", "occur", "take", "place", "last", "go", "on", "run", "continue", "for", "him", "her"}
_TRAILING |= {"them", "span", "in", "total", "all", "exactly", "when", "what", "date", "been", "gone"}
# The words that give a question its outline.
_ASKING = {
    *_LINKS,
    "^",
    "$",
    "<be>",
    "<do>",
    "<have>",
    "<year>",
    "<month>",
    "<weekday>",
    "<stamp>",
    "<units>",
}
_ASKING |= {
    "what",
    "which",
    "how",
    "who",
    "why",
    "where",
    "long",
    "old",
    "happened",
    "during",
    "while",
    "end",
    "within",
    "<unit>",
}


@dataclass(frozen=True)
class Parse:
    #: The question with plain quotes and spaces, which `spans` index.
    question: str
    operation: str
    spans: tuple[Span, ...] = ()

    @property
    def arguments(self) -> list[str]:
        return [self.question[start:end] for start, end in self.spans]

    @property
    def names(self) -> list[str]:
        """The arguments, each with the verb that they share, as in "Who died first, Ann or Bob?"."""
        shared = _CHOOSING.match(self.frame) if self.operation.startswith("which") else None
        verb = f" {shared[1]}" if shared and not _PLAIN_VERB.fullmatch(shared[1]) else ""
        return [argument + verb for argument in self.arguments]

    @property
    def frame(self) -> str:
        """The question with its arguments left out."""
        edges = [0, *itertools.chain(*self.spans), len(self.question)]
        return "…".join(self.question[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def tokenize(question: str) -> tuple[list[Span], list[str]]:
    """The words, with dates and auxiliaries as their classes. Case and the question mark are not read."""
    found = list(_TOKEN.finditer(question))
    return [word.span() for word in found], [_class_of(word[0].lower()) for word in found]


def _class_of(word: str) -> str:
    number = _NUMBER.fullmatch(word)
    return f"<{number.lastgroup}>" if number else _CLASSES.get(word, word)


def question_features(words: Sequence[str]) -> list[str]:
    padded = ["^", *words, "$"]
    grams = [" ".join(padded[at : at + size]) for size in (1, 2, 3) for at in range(len(padded) - size + 1)]
    opening = " ".join(words[:2])
    outline = [word for word, _ in itertools.groupby(word if word in _ASKING else "_" for word in padded)]
    return [
        *dict.fromkeys(grams),
        *(f"outline {' '.join(outline[:size])}" for size in (3, 4, 5, 6, 8)),
        *dict.fromkeys(
            f"{padded[1]} outline {' '.join(outline[at : at + 3])}" for at in range(len(outline) - 2)
        ),
        " ".join(padded[:4]),
        *dict.fromkeys(f"{padded[1]} … {word}" for word in words[1:]),
        *dict.fromkeys(f"{opening} … {word}" for word in words[2:]),
        *dict.fromkeys(f"{padded[1]} … {a} {b}" for a, b in itertools.pairwise(padded[2:]) if a in _LINKS),
        f"{padded[1]} … {padded[-2]} $",
    ]


def word_features(words: Sequence[str], operation: str) -> list[list[str]]:
    padded, features, link = ["^", "^", *words, "$", "$"], [], "^"
    for at in range(len(words)):
        two_back, back, word, ahead, two_ahead = padded[at : at + 5]
        near = [f"0 {word}", f"-1 {back}", f"+1 {ahead}", f"-10 {back} {word}", f"0+1 {word} {ahead}"]
        features.append(
            [
                *near,
                *(f"{operation} {feature}" for feature in near),
                f"-2-1 {two_back} {back}",
                f"+1+2 {ahead} {two_ahead}",
                f"{operation} at {min(at, 7)}",
                f"{operation} {words[0]} {link} > {word}",
                f"{operation} {words[0]} {link} > {back} _",
            ]
        )
        link = word if word in _LINKS else link
    return features


@dataclass(frozen=True)
class Linear:
    """A row of `weights` for each known feature."""

    features: Mapping[str, int]
    weights: np.ndarray

    def __call__(self, features: Iterable[str]) -> np.ndarray:
        rows = [self.features[name] for name in features if name in self.features]
        return softmax(self.weights[rows].sum(axis=0, dtype=np.float32))


@dataclass(frozen=True)
class Parser:
    classifier: Linear
    tagger: Linear

    def __call__(self, question: str) -> Parse:
        return _corrected(self._read(plain(question)[0].strip()))

    def _read(self, question: str) -> Parse:
        spans, words = tokenize(question)
        operation = list(OPERATIONS)[int(self.classifier(question_features(words)).argmax())]
        count = OPERATIONS[operation]
        if not words or len(words) < count:
            return Parse(question, "other")
        if not count:
            return Parse(question, operation)
        if operation == "did" and words[0] in ("<do>", "<be>", "<have>") and len(words) > 1:
            return Parse(question, operation, ((spans[1][0], spans[-1][1]),))
        scores = np.log(np.array([self.tagger(each) for each in word_features(words, operation)]) + 1e-9)
        runs = best_runs(scores.tolist(), count)
        if operation in ("when", "lasted") and not _TRAILING.issuperset(words[runs[0][1] + 1 :]):
            runs = [(runs[0][0], len(words) - 1)]
        found = [(spans[first][0], spans[last][1]) for first, last in runs]
        if operation.startswith("which") and (third := _THIRD.search(question, *found[0])):
            found[:1] = [(found[0][0], third.start()), (third.end(), found[0][1])]
        return Parse(question, operation, tuple(found))


def _corrected(parse: Parse) -> Parse:
    """Where one word or a date settles the operation, whatever the rest of the wording suggests."""
    question, operation = parse.question, parse.operation
    if operation == "is_during" and re.search(r"\balready\b", question, re.I):
        return replace(parse, operation="is_before")
    if operation == "actor" and re.search(r"\bin the (?:past|future)\W*$", question, re.I):
        return Parse(question, "status")
    if operation in ("is_before", "is_after"):
        times = timex.find_times(last := parse.arguments[1], None)[0]
        if any(time.text == last and time.type in ("DATE", "TIME") for time in times):
            return Parse(question, "did_in", parse.spans[:1])
    return parse


def best_runs(scores: Sequence[Sequence[float]], count: int) -> list[tuple[int, int]]:
    """The first and last words of the likeliest `count` arguments, by Viterbi's algorithm."""
    # A state is how many arguments have opened, and whether one is open.
    paths: dict[tuple[int, bool], tuple[float, list[tuple[int, int]]]] = {(0, False): (0.0, [])}
    for at, score in enumerate(scores):
        steps = []
        for (opened, inside), (total, runs) in paths.items():
            steps.append(((opened, False), total + score[OUTSIDE], runs))
            if opened < count:
                steps.append(((opened + 1, True), total + score[OPENS], [*runs, (at, at)]))
            if inside:
                steps.append(((opened, True), total + score[CONTINUES], [*runs[:-1], (runs[-1][0], at)]))
        paths = {state: (total, runs) for state, total, runs in sorted(steps, key=lambda step: step[1])}
    return max(path for (opened, _), path in paths.items() if opened == count)[1]
