"""Rules as English sentences, from the wording in the signature."""

from collections.abc import Sequence

from whenabouts.logic.formula import Atom, Formula, Rule
from whenabouts.logic.signature import Signature

_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_VERBS = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}


def _atom(atom: Atom, signature: Signature, subjects: Sequence[str], negated: bool) -> str:
    predicate = signature[atom.predicate]
    comparison = _OPPOSITE[atom.comparison] if negated else atom.comparison
    label = predicate.words.get(atom.label, atom.label)
    events = [subjects[event] for event in atom.events]
    if comparison in predicate.wording:
        return predicate.wording[comparison].format(*events, label=label)
    owner = "its {name}" if events == ["it"] else "the {name} of {events}"
    return f"{owner.format(name=atom.predicate, events=' and '.join(events))} {_VERBS[comparison]} {label}"


def _clause(
    formula: Formula,
    signature: Signature,
    subjects: Sequence[str],
    negated: bool = False,
    nested: bool = False,
) -> str:
    """Negations are pushed down to the atoms, where English has words for them."""
    if isinstance(formula, Atom):
        return _atom(formula, signature, subjects, negated)
    if formula.connective == "!":
        return _clause(formula.parts[0], signature, subjects, not negated, nested)
    word = " and " if (formula.connective == "&") != negated else " or "
    text = word.join(_clause(part, signature, subjects, negated, True) for part in formula.parts)
    return f"({text})" if nested else text


def sentence(rule: Rule, signature: Signature, subjects: Sequence[str]) -> str:
    """The rule as "If ..., ...", where `subjects` stand for the rule's events."""
    return f"If {_clause(rule.body, signature, subjects)}, {_clause(rule.head, signature, subjects)}"
