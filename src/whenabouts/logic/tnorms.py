"""The connectives of three fuzzy logics. Each implication is its t-norm's residuum: 1 when body <= head."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from whenabouts.errors import InputError, unknown
from whenabouts.logic.arrays import Array, namespace

# Keeps the product implication's gradient finite when its body is all but false.
_SMALLEST_DIVISOR = 1e-9


@dataclass(frozen=True)
class TNorm:
    """How truth values in [0, 1] combine, element by element."""

    conjunction: Callable[[Array, Array], Array]
    disjunction: Callable[[Array, Array], Array]
    implication: Callable[[Array, Array], Array]
    negation: Callable[[Array], Array] = lambda a: 1 - a


TNORMS: Mapping[str, TNorm] = {
    # SLEER's equations 2, 5 and 7.
    "lukasiewicz": TNorm(
        conjunction=lambda a, b: (a + b - 1).clip(min=0),
        disjunction=lambda a, b: (a + b).clip(max=1),
        implication=lambda a, b: (1 - a + b).clip(max=1),
    ),
    "product": TNorm(
        conjunction=lambda a, b: a * b,
        disjunction=lambda a, b: a + b - a * b,
        implication=lambda a, b: 1 - (a - b).clip(min=0) / a.clip(min=_SMALLEST_DIVISOR),
    ),
    "godel": TNorm(
        conjunction=lambda a, b: namespace(a).minimum(a, b),
        disjunction=lambda a, b: namespace(a).maximum(a, b),
        implication=lambda a, b: namespace(a).where(a <= b, 1.0, b),
    ),
}

#: Classical logic on Boolean arrays, with which all three agree at 0 and 1.
BOOLEAN = TNorm(lambda a, b: a & b, lambda a, b: a | b, lambda a, b: ~a | b, lambda a: ~a)


def find_tnorm(tnorm: str | TNorm) -> TNorm:
    """The t-norm of that name, or the caller's own."""
    if isinstance(tnorm, TNorm):
        return tnorm
    if tnorm not in TNORMS:
        raise InputError(unknown("t-norm", tnorm, TNORMS))
    return TNORMS[tnorm]
