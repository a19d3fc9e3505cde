"""Cutting a text into the windows that the encoder reads."""

from collections.abc import Sequence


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


def pack(lengths: Sequence[int], budget: int) -> list[range]:
    """Group items, in order, into runs whose lengths sum to `budget` at most; a longer item stands alone."""
    runs = []
    first = size = 0
    for index, length in enumerate(lengths):
        if size + length > budget and index > first:
            runs.append(range(first, index))
            first, size = index, 0
        size += length
    if lengths:
        runs.append(range(first, len(lengths)))
    return runs
