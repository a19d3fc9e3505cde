"""The little that differs between NumPy and torch, and the checks on a caller's arrays."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts.errors import InputError
from whenabouts.logic.signature import Signature, find

#: A NumPy array or a torch tensor.
Array = Any
Mask = NDArray[np.bool_]

# Wide enough for a softmax in half precision, and far too narrow for logits.
_ROUNDING = 0.01


def namespace(array: Array) -> Any:
    """The module that made `array`. Whoever holds a tensor has imported torch already."""
    torch = sys.modules.get("torch")
    return torch if torch is not None and isinstance(array, torch.Tensor) else np


def constant(values: NDArray[Any], like: Array) -> Array:
    """`values` with the type, precision and device of `like`."""
    if namespace(like) is np:
        return values.astype(like.dtype, copy=False)
    return namespace(like).tensor(values, dtype=like.dtype).to(like.device, non_blocking=True)


def to_numpy(array: Array) -> NDArray[Any]:
    """`array` in NumPy, cut from any graph."""
    if namespace(array) is not np:
        array = array.detach().cpu()
        return (array.double() if array.is_floating_point() else array).numpy()
    try:
        return np.asarray(array)
    except ValueError as error:
        raise InputError(f"Expected an array with rows of equal length: {error}") from error


def _floats(name: str, array: Array) -> Array:
    """At least single precision: sums of half-precision probabilities are too coarse to compare."""
    if namespace(array) is not np:
        return array if array.is_floating_point() and array.element_size() >= 4 else array.float()
    array = to_numpy(array)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The probabilities of {name} must be numbers, not {array.dtype}.")
    return array.astype(np.promote_types(array.dtype, np.float32), copy=False)


def count_rows(arrays: Mapping[str, Array]) -> int:
    """The length that `arrays` share; 0 if there are none."""
    lengths = {name: len(array) for name, array in arrays.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(f"These predicates must have the same number of rows, but have {lengths}.")
    return next(iter(lengths.values()), 0)


def split_probabilities(
    probabilities: Mapping[str, Array], signature: Signature
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Check the arrays, and return the unary ones [events, labels] and the binary ones [pairs, labels]."""
    unary: dict[str, Array] = {}
    binary: dict[str, Array] = {}
    for name, given in probabilities.items():
        predicate = find(signature, name)
        array = _floats(name, given)
        if array.ndim != 2 or array.shape[1] != len(predicate.labels):
            raise InputError(
                f"{name} needs an array [rows, {len(predicate.labels)}], not {list(array.shape)}."
            )
        values = to_numpy(array)
        if values.size and not (values.min() >= 0 and values.sum(axis=1).max() <= 1 + _ROUNDING):
            cause = "hold NaN" if np.isnan(values).any() else "are negative or sum past 1: apply a softmax"
            raise InputError(f"The probabilities of {name} {cause}.")
        (unary if predicate.arity == 1 else binary)[name] = array
    if len({namespace(array) for array in probabilities.values()}) > 1:
        raise InputError("The probabilities mix NumPy arrays and torch tensors: use one kind.")
    count_rows(unary)
    count_rows(binary)
    return unary, binary


def read_pairs(pairs: Array) -> NDArray[np.intp]:
    """`pairs`, checked on its own, where there are no probabilities to compare it with."""
    rows = to_numpy(pairs)
    if rows.size == 0:
        return np.empty((0, 2), np.intp)
    if rows.shape[1:] != (2,) or rows.dtype.kind not in "iu":
        raise InputError(f"pairs must be an integer array [pairs, 2], not {rows.dtype} {list(rows.shape)}.")
    if rows.min() < 0:
        raise InputError(f"pairs holds the row {rows.min()}, but rows start at 0.")
    return rows.astype(np.intp)


def check_pairs(pairs: Array, unary: Mapping[str, Array], binary: Mapping[str, Array]) -> NDArray[np.intp]:
    """The rows of each pair's two events, [pairs, 2]; empty if no relation is given."""
    count = count_rows(binary)
    rows = np.empty((0, 2), np.intp) if pairs is None or not binary else to_numpy(pairs)
    if count == 0 and rows.size == 0:
        return np.empty((0, 2), np.intp)
    if rows.shape != (count, 2) or rows.dtype.kind not in "iu":
        found = "none" if pairs is None else f"{rows.dtype} {list(rows.shape)}"
        raise InputError(f"{', '.join(binary)} needs pairs, an integer array [{count}, 2], but got {found}.")
    if rows.min() < 0 or (unary and rows.max() >= count_rows(unary)):
        raise InputError(
            f"pairs holds rows {rows.min()} to {rows.max()}, but there are {count_rows(unary)} events."
        )
    return rows.astype(np.intp)
