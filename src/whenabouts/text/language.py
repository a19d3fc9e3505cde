"""Noticing that a text is not English. It takes evidence of another language, so logs and lists pass."""

import re
import unicodedata

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = frozenset(
    "the of and to that it with his her he she they we you this from at by were are has had have "  # noqa: SIM905
    "been not but after before when which who will would said its their there".split()
)
# Common short words of the larger languages in the Latin alphabet, none of them a common English word.
_FOREIGN = frozenset(
    "der das und ist nicht ein eine einen den dem von mit sich auf im zu nach wurde hatte sie ich "  # noqa: SIM905
    "le la les des du un une et est dans qui que pour pas sur au aux avec il elle nous je ont "
    "de el los las del una por con para en se su al fue y lo como pero "
    "os uma foi em da na com pelo ao di che della nel alla sono gli dopo ha "
    "het een van niet zijn werd voor ze op dat och att det som inte og ikke til av har "
    "nie jest po ze na je bir ve bu ja oli ei yang dan itu dengan untuk ang ng mga kwa wa ya".split()
)
#: A long text is judged by this many stretches of this many characters, spread evenly over it.
_SAMPLES, _SAMPLE = 20, 1_000


def seems_foreign(text: str) -> bool:
    step = max(_SAMPLE, len(text) // _SAMPLES)
    words = _WORD.findall(" ".join(text[at : at + _SAMPLE] for at in range(0, len(text), step)))
    other_script = sum(len(word) for word in words if _is_in_other_script(word))
    english = sum(word.lower() in _ENGLISH for word in words)
    # Names are foreign in any language, so only words in lower case count against English.
    foreign = [word for word in words if word.islower() and (word in _FOREIGN or not word.isascii())]
    is_outweighed = len(set(foreign)) >= 2 and len(foreign) > max(2 * english, len(words) / 10)
    return is_outweighed or 2 * other_script > sum(map(len, words))


def _is_in_other_script(word: str) -> bool:
    return not word[0].isascii() and not unicodedata.name(word[0], "").startswith("LATIN")
