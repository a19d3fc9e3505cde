"""What the sheets of numbered passages share: numbers after words, and a line of answers for each passage."""

import re
from collections.abc import Iterable
from pathlib import Path

from whenabouts.documents.decoding import read_text
from whenabouts.text.spans import Span


def with_numbers(text: str, words: Iterable[Span], unsure: Iterable[Span] = ()) -> str:
    """The text on one line, with #1 after the first of `words`, and so on. A ~ marks an unsure one."""
    unsure = set(unsure)
    for number, (start, end) in reversed(list(enumerate(words, 1))):
        text = f"{text[:end]}#{number}{'~' * ((start, end) in unsure)}{text[end:]}"
    return " ".join(text.split())


def answer_lines(path: Path) -> dict[int, str]:
    """What follows `[7]` at the start of a line, under 7."""
    return {int(number): line for number, line in re.findall(r"^\[(\d+)\](.*)", read_text(path), re.M)}
