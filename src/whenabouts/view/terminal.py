"""Keeping users' text from acting on a terminal."""

import re

# C0 and C1 controls but the line feed, the bidi controls, Unicode's own line breaks, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""`text` with control and bidi characters spelled out, as in `\x1b`. Line feeds stay."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
