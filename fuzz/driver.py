"""What the harnesses share: a starting corpus, and mutations that keep words whole."""

import random
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import atheris

_PIECE = re.compile(r"\w+|.", re.DOTALL)
# Unicode's odd digits, letters that change length or become ASCII with their case, and edge numbers.
_ODD = (
    *(
        "٣",
        "３",
        "²",
        "½",
        "①",
        "ſ",
        "İ",
        "ı",
        "K",
        "ß",
        "\u0301",
        "\u00ad",
        "\ufeff",
        "\xa0",
        "\0",
        "’",
        "“",
    ),
    *("\n", "\r\n", "\n\n", "-\n", "0", "00", "0000", "0001", "9999", "24", "29", "31", "60", "999999999"),
)


def fuzz(check: Callable[[str], None], seeds: Sequence[str]) -> None:
    """Call `check` on mutations of `seeds` until it raises. The command line takes libFuzzer's flags."""
    samples = [_PIECE.findall(seed) for seed in seeds]

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        # Most of either grammar is in regular expressions, through which coverage cannot guide a fuzzer.
        draw = random.Random(seed)
        if draw.random() < 0.2:
            return atheris.Mutate(data, longest)
        pieces, donor = _PIECE.findall(data.decode(errors="ignore")), draw.choice(samples)
        at, taken = draw.randint(0, len(pieces)), draw.randrange(len(donor))
        if pieces and draw.random() < 0.5:
            # Crossing over where both have the same mark or word tends to keep the grammar whole.
            joint = min(at, len(pieces) - 1)
            for other in draw.sample(samples, min(len(samples), 30)):
                if places := [place for place, piece in enumerate(other) if piece == pieces[joint]]:
                    place, count = draw.choice(places), draw.choice((2, 3, len(other)))
                    pieces[joint : joint + count] = other[place : place + count]
                    return "".join(pieces).encode()[:longest]
        graft = [draw.choice(_ODD)] if draw.random() < 0.3 else donor[taken : taken + draw.randint(0, 12)]
        repeats = draw.choice((20, 400)) if draw.random() < 0.01 else 1
        pieces[at : at + draw.choice((0, 1, 1, 3))] = graft * repeats
        return "".join(pieces).encode()[:longest]

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed.encode())
        has_inputs = any(not argument.startswith("-") for argument in sys.argv[1:])
        arguments = [sys.argv[0], "-timeout=20", *sys.argv[1:], *([] if has_inputs else [corpus])]
        atheris.Setup(arguments, lambda data: check(data.decode(errors="ignore")), custom_mutator=mutate)
        atheris.Fuzz()
