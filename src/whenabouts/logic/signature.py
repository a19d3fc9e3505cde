"""What rules can speak of: each predicate's labels, groups and English wording."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral

from whenabouts import scales
from whenabouts.errors import InputError, unknown

#: A name in a rule file: "minute", "time_of_day", "B-PER" or "3.5".
NAME = r"\w+(?:[-.]\w+)*"

COMPARISONS: Mapping[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Predicate:
    """One softmax of a classifier."""

    #: The labels, in the order of the probability array's columns.
    labels: Sequence[str]
    #: 1 for a property of an event, 2 for a relation within a pair.
    arity: int = 1
    #: Whether `labels` is a scale, so that <, <=, > and >= apply.
    ordered: bool = False
    #: Names for sets of labels. A group is as true as its labels' summed probability.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: A clause for each comparison, such as {"=": "{0} lasts {label}"}; {0} and {1} are the events.
    wording: Mapping[str, str] = field(default_factory=dict)
    #: What to put for {label}, where the name of the label or group does not read well.
    words: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.arity not in (1, 2):
            raise InputError(f"A predicate takes 1 or 2 events, not {self.arity!r}.")
        if isinstance(self.labels, str) or len(self.labels) < 2:
            raise InputError(f"A predicate needs a list of two or more labels, not {self.labels!r}.")
        object.__setattr__(self, "labels", tuple(self.labels))
        seen = set()
        for name in (*self.labels, *self.groups):
            if not isinstance(name, str) or not re.fullmatch(NAME, name):
                raise InputError(f"A rule cannot name {name!r}: use a string of letters, digits, _, - and .")
            if name in seen:
                raise InputError(f"{name!r} occurs twice among a predicate's labels and groups.")
            seen.add(name)
        for group, members in self.groups.items():
            if not members:
                raise InputError(f"The group {group!r} has no labels.")
            for member in members:
                self.index(member)
        for comparison, clause in self.wording.items():
            if comparison not in COMPARISONS:
                raise InputError(unknown("comparison", comparison, COMPARISONS))
            try:
                clause.format(*["it"] * self.arity, label="")
            except (LookupError, ValueError) as error:
                raise InputError(f"The wording {clause!r} may hold only its events and {{label}}.") from error

    def index(self, label: str | int) -> int:
        """The column of a label, given by its name or already as a column."""
        if isinstance(label, Integral) and 0 <= int(label) < len(self.labels):
            return int(label)
        if label not in self.labels:
            raise InputError(unknown("label", label, self.labels))
        return self.labels.index(label)

    def select(self, comparison: str, name: str) -> frozenset[int]:
        """The columns that `comparison name` covers, where `name` is a label or a group."""
        if name not in self.labels and name not in self.groups:
            raise InputError(unknown("label", name, (*self.labels, *self.groups)))
        columns = range(len(self.labels))
        if comparison in ("=", "!="):
            chosen = frozenset(map(self.labels.index, self.groups.get(name, [name])))
            return chosen if comparison == "=" else frozenset(columns) - chosen
        if not self.ordered:
            raise InputError(f"These labels have no order, so {comparison} does not apply: use = or !=.")
        if name in self.groups:
            raise InputError(f"{name!r} is a group, and {comparison} needs a single label.")
        pivot = self.labels.index(name)
        return frozenset(column for column in columns if COMPARISONS[comparison](column, pivot))


#: Each predicate, by its name in rules and in mappings of probabilities.
Signature = Mapping[str, Predicate]


def find(signature: Signature, name: str, arity: int | None = None) -> Predicate:
    """The predicate called `name`, which must take `arity` events if that is given."""
    if name not in signature:
        raise InputError(unknown("predicate", name, signature))
    predicate = signature[name]
    if arity not in (None, predicate.arity):
        takes = "one event" if predicate.arity == 1 else "two events"
        raise InputError(f"{name} takes {takes} and a label, not {arity} and a label.")
    return predicate


_ONE = {unit: f"an {unit}" if unit == "hour" else f"a {unit}" for unit in scales.UNITS}

SLEER: Signature = {
    "DUR": Predicate(
        scales.UNITS,
        ordered=True,
        wording={
            "=": "{0} lasts {label}",
            "!=": "{0} does not last {label}",
            "<": "{0} is shorter than {label}",
            "<=": "{0} lasts {label} at most",
            ">": "{0} is longer than {label}",
            ">=": "{0} lasts {label} at least",
        },
        words={unit: "centuries" if unit == "century" else f"{unit}s" for unit in scales.UNITS},
    ),
    # A frequency's label is the time between occurrences, so a greater label is rarer.
    "FREQ": Predicate(
        scales.UNITS,
        ordered=True,
        wording={
            "=": "{0} happens about once {label}",
            "!=": "{0} does not happen once {label}",
            "<": "{0} happens more often than once {label}",
            "<=": "{0} happens at least once {label}",
            ">": "{0} happens less often than once {label}",
            ">=": "{0} happens at most once {label}",
        },
        words=_ONE,
    ),
    "BND": Predicate(
        scales.UNITS,
        ordered=True,
        wording={
            "=": "{0} is over within {label}",
            "!=": "{0} has a time limit other than {label}",
            "<": "{0} has a time limit below {label}",
            "<=": "{0} has a time limit of {label} or less",
            ">": "{0} has a time limit above {label}",
            ">=": "{0} has a time limit of {label} or more",
        },
        words=_ONE,
    ),
    "TYP": Predicate(
        scales.TYPICAL_TIMES,
        groups=scales.TYPICAL_GROUPS,
        wording={"=": "{0} is tied to {label}", "!=": "{0} is not tied to {label}"},
        words={
            **{time: f"the {time}" for time in ("morning", "afternoon", "evening", "night")},
            **{name: name.title() for name in scales.WEEKDAYS + scales.MONTHS},
            "time_of_day": "a time of day",
            "weekday": "a day of the week",
            "month": "a month of the year",
            "season": "a season",
        },
    ),
    "HRCHY": Predicate(
        scales.CONNECTIVES,
        arity=2,
        wording={"=": "{0} happens {label} {1}", "!=": "{0} does not happen {label} {1}"},
        words={"when": "at the time of", "while": "in the course of"},
    ),
}

#: How two events' start points compare, as in MATRES.
ORDER: Signature = {
    "ORDER": Predicate(
        scales.RELATIONS,
        arity=2,
        wording={"=": "{0} starts {label} {1}", "!=": "{0} does not start {label} {1}"},
        words={"equal": "together with", "vague": "in no clear order with"},
    )
}

#: Whether an event is in the answer to "What happened before X?", and in that to "What happened after X?".
ANSWERS: Signature = {
    side.upper(): Predicate(
        ("no", "yes"),
        wording={
            "=": f'{{0}} is {{label}} the answer to "{side} X"',
            "!=": f'{{0}} is not {{label}} the answer to "{side} X"',
        },
        words={"no": "outside", "yes": "in"},
    )
    for side in ("before", "after")
}

#: The signature of each shipped rule file, by the file's name.
SIGNATURES: Mapping[str, Signature] = {"sleer": SLEER, "order": ORDER, "answers": ANSWERS}

#: SLEER's predicate for each name in `scales.DIMENSIONS`.
PREDICATE_OF: Mapping[str, str] = {
    "duration": "DUR",
    "frequency": "FREQ",
    "upper_bound": "BND",
    "typical_time": "TYP",
    "hierarchy": "HRCHY",
}
