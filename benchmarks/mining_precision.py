"""Draw tuples at random for labelling, or score the labels.

python benchmarks/mining_precision.py TUPLES.jsonl                  # print the sample
python benchmarks/mining_precision.py TUPLES.jsonl --wrong 3 17 40  # precision, given the wrong ones
"""

import argparse
import math
import random

from whenabouts.mining import MinedTuple, read_tuples
from whenabouts.scales import DIMENSIONS


def wilson(right: int, total: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% Wilson interval of a proportion."""
    centre = (right + z * z / 2) / (total + z * z)
    half = z * math.sqrt(right * (total - right) / total + z * z / 4) / (total + z * z)
    return centre - half, centre + half


def describe(mined: MinedTuple) -> str:
    marked = mined.sentence
    for start, end in sorted(filter(None, (mined.event, mined.other)), reverse=True):
        left, right = "[]" if (start, end) == mined.event else "{}"
        marked = f"{marked[:start]}{left}{marked[start:end]}{right}{marked[end:]}"
    original = "" if mined.original == mined.sentence else f"\n    was: {mined.original!r}"
    return f"{mined.dimension}={mined.value} {mined.phrase!r}: {marked!r}{original}"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("tuples")
    options.add_argument("--size", type=int, default=200)
    options.add_argument("--seed", type=int, default=2022)
    options.add_argument("--wrong", type=int, nargs="*", help="the numbers of the wrong tuples")
    given = options.parse_args()
    tuples = list(read_tuples(given.tuples))
    sample = dict(enumerate(random.Random(given.seed).sample(tuples, min(given.size, len(tuples))), 1))
    if given.wrong is None:
        for number, mined in sample.items():
            print(number, describe(mined))
        return
    for name in (*DIMENSIONS, "all"):
        if numbers := {number for number, mined in sample.items() if name in (mined.dimension, "all")}:
            right = len(numbers - set(given.wrong))
            low, high = wilson(right, len(numbers))
            print(f"{name:14}{right:4}/{len(numbers):<4}{right / len(numbers):7.1%}  ({low:.0%}-{high:.0%})")


if __name__ == "__main__":
    main()
