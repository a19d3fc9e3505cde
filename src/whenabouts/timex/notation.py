"""The notation that the grammar is written in, and its compiler.

A pattern is a regular expression over tokens: `the? way:(last|next) unit:(<unit>)`. A bare word is
a token's key, `<name>` is a class of keys, and `name:( )` captures. Each token becomes one
character, so Python's `re` does the matching. There is no `*` or `+`: a match has a bounded
length, which keeps finding linear in the length of the text.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from whenabouts.timex.meanings import Meaning, Mention
from whenabouts.timex.tokens import Token

#: The character of a token that no pattern mentions.
UNKNOWN = " "

_PIECE = re.compile(r"(?P<capture>\w+):\(|(?P<terminal><\w+>|#?\w+|[,:@])|(?P<operator>[()|?])|(?P<bad>\S)")


@dataclass(frozen=True, slots=True)
class Match:
    """A pattern's match, with the text and the tokens around it."""

    text: str
    tokens: Sequence[Token]
    found: re.Match[str]

    def __getitem__(self, name: str) -> str:
        """The keys of a capture, with spaces between; empty if it took no part."""
        return " ".join(token.key for token in self._captured(name))

    def source(self, name: str | int = 0) -> str:
        """A capture, or the whole match, as the text spells it."""
        tokens = self._captured(name)
        return self.text[tokens[0].start : tokens[-1].end] if tokens else ""

    def words(self, name: str) -> str:
        """A capture in lower case, with one space between its tokens."""
        return " ".join(self.text[token.start : token.end].lower() for token in self._captured(name))

    def before(self, distance: int = 1) -> str:
        """The key of a token before the match; empty past the start of the text."""
        index = self.found.start() - distance
        return self.tokens[index].key if index >= 0 else ""

    def after(self, distance: int = 1) -> str:
        """The key of a token after the match; empty past the end of the text."""
        index = self.found.end() + distance - 1
        return self.tokens[index].key if index < len(self.tokens) else ""

    def beside_name(self, side: int) -> bool:
        """Whether the word just before (-1) or after (1) the match is capitalised as a name is."""
        index = self.found.start() - 1 if side < 0 else self.found.end()
        if not 0 <= index < len(self.tokens):
            return False
        word = self.text[self.tokens[index].start : self.tokens[index].end]
        return word.istitle() and len(word) > 1

    def mention(self, meaning: Meaning, name: str | int = 0) -> Mention:
        """A mention that covers one capture."""
        tokens = self._captured(name)
        return Mention(tokens[0].start, tokens[-1].end, meaning)

    def _captured(self, name: str | int) -> Sequence[Token]:
        if name and name not in self.found.re.groupindex:
            return ()
        start, end = self.found.span(name)
        return self.tokens[start:end]


#: Gives the meaning of a match, the mentions in it, or None where it is not a time after all.
Reader = Callable[[Match], Meaning | list[Mention] | None]


class Rules(list[tuple[str, Reader]]):
    """Patterns and their readers. Of two equally long matches, the earlier rule's wins."""

    def add(self, *patterns: str) -> Callable[[Reader], Reader]:
        """Register the decorated function as the reader of `patterns`."""

        def register(reader: Reader) -> Reader:
            self.extend((pattern, reader) for pattern in patterns)
            return reader

        return register


class Grammar:
    """Compiled rules, and the character that stands for each token key."""

    def __init__(self, rules: Sequence[tuple[str, Reader]], classes: Mapping[str, Collection[str]]) -> None:
        terminals = {
            piece[0] for pattern, _ in rules for piece in _PIECE.finditer(pattern) if piece["terminal"]
        }
        roles = defaultdict(list)
        for terminal in sorted(terminals):
            for key in classes[terminal[1:-1]] if terminal.startswith("<") else (terminal,):
                roles[key].append(terminal)
        # Keys that no pattern tells apart share a character, which keeps the character sets small.
        kinds = sorted({tuple(role) for role in roles.values()})
        characters = {kind: chr(ord(UNKNOWN) + 1 + index) for index, kind in enumerate(kinds)}
        self._characters = {key: characters[tuple(role)] for key, role in roles.items()}
        self._sets: dict[str, str] = defaultdict(str)
        for kind, character in characters.items():
            for terminal in kind:
                self._sets[terminal] += re.escape(character)
        self.rules = [(self._compile(pattern), reader) for pattern, reader in rules]

    def encode(self, keys: Iterable[str]) -> str:
        """One character for each token key."""
        return "".join([self._characters.get(key, UNKNOWN) for key in keys])

    def _compile(self, pattern: str) -> re.Pattern[str]:
        parts = []
        for piece in _PIECE.finditer(pattern):
            if piece["bad"]:
                raise ValueError(f"Cannot read {piece[0]!r} in the pattern {pattern!r}.")
            if piece["capture"]:
                parts.append(f"(?P<{piece['capture']}>")
            elif piece["terminal"]:
                parts.append(f"[{self._sets[piece[0]]}]")
            else:
                parts.append("(?:" if piece[0] == "(" else piece[0])
        return re.compile("".join(parts))
