"""Half of a surrogate pair, which a Python string can hold and UTF-8 cannot."""

import re

from whenabouts.errors import InputError

SURROGATE = re.compile("[\ud800-\udfff]")


def refuse_surrogates(text: str, name: str) -> None:
    if broken := SURROGATE.search(text):
        raise InputError(
            f"{name} has half of a surrogate pair at offset {broken.start()}: it was decoded wrongly."
        )
