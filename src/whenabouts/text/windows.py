"""Cutting a text into the windows that the encoder reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


def cut_windows(lengths: Sequence[int], budget: int) -> list[range]:
    """Group sentences of the given lengths into windows that overlap by one sentence.

    Every two neighbours share a window, so a window of two sentences may exceed `budget`.
    """
    windows = []
    first = 0
    while first < len(lengths):
        stop = min(first + 2, len(lengths))
        size = sum(lengths[first:stop])
        while stop < len(lengths) and size + lengths[stop] <= budget:
            size += lengths[stop]
            stop += 1
        windows.append(range(first, stop))
        first = stop - 1 if stop < len(lengths) else stop
    return windows


def pack(items: Iterable[_Item], size: Callable[[_Item], int], budget: int) -> Iterator[list[_Item]]:
    """Group items, in order, into runs whose sizes sum to `budget` at most; a larger item stands alone."""
    run: list[_Item] = []
    total = 0
    for item in items:
        total += (own := size(item))
        if run and total > budget:
            yield run
            run, total = [], own
        run.append(item)
    if run:
        yield run
