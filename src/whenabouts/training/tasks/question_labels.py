"""The labels that Dong et al. (2022) add to TORQUE's answers, and the answers as TORQUE's scorer has them."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from whenabouts.corpora.torque import Question
from whenabouts.questions.queries import Query
from whenabouts.text.english import load_parser
from whenabouts.text.spans import Span
from whenabouts.text.words import overlaps
from whenabouts.training.notes import noted

#: The Penn Treebank's tags for words. Punctuation has none.
TAGS = (
    "CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN", "NNS", "NNP", "NNPS",
    "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH", "VB", "VBD", "VBG", "VBN",
    "VBP", "VBZ", "WDT", "WP", "WP$", "WRB",
)  # fmt: skip
CONSTRAINTS = ("equal", "subset", "superset", "disjoint", "overlap")

_COPULAS = frozenset(["be", "become", "turn", "remain", "go", "stay"])


class Tagged(NamedTuple):
    span: Span
    tag: str
    lemma: str


def tag_texts(texts: Iterable[str]) -> dict[str, list[Tagged]]:
    """spaCy's tags for the words of each text."""

    def tag(text: str) -> list[tuple[int, int, str, str]]:
        words = load_parser()(text, disable=["parser"])
        return [(w.idx, w.idx + len(w), w.tag_, w.lemma_) for w in words if w.tag_ in TAGS]

    notes = noted("tags", "en_core_web_sm", texts, tag)
    return {text: [Tagged((a, b), *rest) for a, b, *rest in words] for text, words in notes.items()}


def constraint(first: Set[Span], second: Set[Span]) -> str:
    """How two answers, neither of them empty, overlap."""
    if first == second:
        return "equal"
    if first < second:
        return "subset"
    if first > second:
        return "superset"
    return "overlap" if first & second else "disjoint"


def constraints(questions: Sequence[Question]) -> Iterator[tuple[int, int, str]]:
    """The label of each pair of questions that have answers, with the questions as indices."""
    answered = [index for index, question in enumerate(questions) if question.answer]
    for first, second in combinations(answered, 2):
        yield first, second, constraint(questions[first].answer, questions[second].answer)


def are_opposite(first: Query, second: Query) -> bool:
    """Whether they ask, with no negation or mood, what is before and what is after the same thing."""
    return (
        (first.relation, second.relation) == ("before", "after")
        and first.names == second.names
        and bool(first.names and first.statuses and second.statuses)
    )


def as_scored(answer: Iterable[Span], words: Sequence[Tagged]) -> frozenset[Span]:
    """TORQUE's scorer counts nouns and verbs. Another word gives way to the copula before it, if any."""
    kept = set()
    for span in answer:
        places = [index for index, word in enumerate(words) if overlaps(word.span, [span])]
        if not places or any(words[index].tag[0] in "NV" for index in places):
            kept.add(span)
        else:
            before = words[max(places[0] - 2, 0) : places[0]]
            kept.update([word.span for word in before if word.lemma in _COPULAS][-1:])
    return frozenset(kept)
