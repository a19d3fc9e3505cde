"""Relabelling the model's relations so that they agree with the ranks."""

from dataclasses import replace

from whenabouts.results.chains import Anchor
from whenabouts.results.doc import Relation


def reconciled(
    relation: Relation, order: str, is_unused: bool, a: Anchor | None, b: Anchor | None
) -> Relation:
    """The relation as the timeline has it, given the `order` of its two ranks and its events' anchors."""
    if (relation.containment, order) in (("contains", "after"), ("during", "before")):
        relation = replace(relation, containment=None)
    label = order
    are_apart = a is not None and b is not None and (a.precedes(b) or b.precedes(a))
    if is_unused and not are_apart and relation.label != order:
        # Leaving out an "equal" does not show which of the two came first.
        label = "vague"
    if label == relation.label:
        return relation
    if label == relation.overruled:
        return unreconciled(relation)
    return replace(
        relation, label=label, probability=round(1 - relation.probability, 6), overruled=relation.label
    )


def unreconciled(relation: Relation) -> Relation:
    """The relation with the model's own label."""
    if not relation.overruled:
        return relation
    return replace(
        relation, label=relation.overruled, probability=round(1 - relation.probability, 6), overruled=None
    )
