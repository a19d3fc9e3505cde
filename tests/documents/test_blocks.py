import datetime
import random
from itertools import pairwise

from whenabouts.documents.blocks import date_blocks
from whenabouts.text.parsed import Text

PIECES = [
    "\n", "\n", "\n", "\n\n", "\r\n", "\x0c", " ", " ", "\t", " | ", "|", "> ", "# ", "- ", "**", "---",
    ": ", ". ", "From: Ana", "Sent: 3 May 2021 09:00", "Subject: the roof fell in",
    "On 2 Apr 2022, at 19:45, Jo wrote:", "23/08/2021, 20:14 - Ana: ", "[00:01:12] ", "14:02", "<ana> ",
    "Monday", "4 October 2021", "29 Feb", "11th.", "We left", "it rained", "Sep-", "tember", "PARIS, ",
    " - ", "Page 2", "(Lee, 2019)", "[a](b)", "Date", "2019", "Yesterday", "Ana Ruiz  ", "\u200b",
    "\u0130", "\u2029", "03/04/21", "\x1b[0m",
]  # fmt: skip


def blocks(text, today=None, day_first=None):
    return date_blocks(Text(text), (), today and datetime.date.fromisoformat(today), day_first)[0]


def test_any_text_has_ordered_blocks_that_hold_its_sentences():
    rng = random.Random(0)
    for _ in range(1500):
        original = "".join(rng.choices(PIECES, k=rng.randrange(14)))
        text = Text(original)
        found = date_blocks(
            text, (), rng.choice([None, datetime.date(2024, 2, 29)]), rng.choice([None, True])
        )[0]
        assert len(text.masked) == len(original)
        assert all(0 <= block.start < block.end <= len(original) for block in found), original
        assert all(a.end <= b.start for a, b in pairwise(found)), original
        for start, end in text.sentences:
            assert any(block.start <= start and end <= block.end for block in found), original
