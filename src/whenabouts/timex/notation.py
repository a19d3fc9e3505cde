"""The notation that the grammar is written in, and its compiler.

A pattern is a regular expression over tokens: `the? way:(last|next) unit:(<unit>)`. A bare word is
a token's key, `<name>` is a class of keys, and `name:( )` captures. Each token becomes one
character, so Python's `re` does the matching. There is no `*` or `+`: a match has a bounded
length, which keeps finding linear in the length of the text.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from whenabouts.timex.meanings import Meaning, Mention
from whenabouts.timex.tokens import Token

#: The character of a token that no pattern mentions.
UNKNOWN = " "

_PIECE = re.compile(r"(?P<capture>\w+):\(|(?P<terminal><\w+>|#?\w+|[,:@])|(?P<operator>[()|?])|(?P<bad>\S)")

_GOES_ON = re.compile(
    r"at|on|in|and|or|but|the|an?|s?he|it|they|we|i|you|there|when|while|after|before|to|for|with|so|if|then"
    r"|by|until|till|as|because|his|her|their|our|my|was|were|is|will|had|please|ok"
)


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

    def mention(self, meaning: Meaning, name: str | int = 0, *, doubtful: bool = False) -> Mention:
        """A mention that covers one capture."""
        tokens = self._captured(name)
        return Mention(tokens[0].start, tokens[-1].end, meaning, doubtful=doubtful)

    def text_before(self, length: int) -> str:
        """The characters just before the match."""
        start = self.tokens[self.found.start()].start
        return self.text[max(0, start - length) : start]

    def opens_line(self) -> bool:
        """Whether nothing but a bullet or a mark of emphasis stands before it in its line."""
        _, newline, lead = self.text_before(8).rpartition("\n")
        return (bool(newline) or len(lead) < 8) and not lead.strip("\t -*•#[|_")

    def pauses(self) -> bool:
        """Whether no noun follows that a number could count: a mark, a new line, or a word of grammar."""
        after, end = self.after(), self.tokens[self.found.end() - 1].end
        is_mark = after in ("", "#paragraph", "#dash", *'.,;:!?)]|*"')
        return is_mark or bool(_GOES_ON.fullmatch(after)) or self.text.startswith("\n", end)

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


def _first(pieces: Iterator[re.Match[str]]) -> tuple[set[str], bool]:
    """The terminals that can start a group, read up to its closing bracket, and whether it can be empty."""
    choices: list[list[tuple[set[str], bool]]] = [[]]
    for piece in pieces:
        if piece[0] == ")":
            break
        if piece[0] == "|":
            choices.append([])
        elif piece[0] == "?":
            choices[-1][-1] = choices[-1][-1][0], True
        else:
            choices[-1].append(({piece[0]}, False) if piece["terminal"] else _first(pieces))
    first: set[str] = set()
    for items in choices:
        for terminals, optional in items:
            first |= terminals
            if not optional:
                break
    return first, any(all(optional for _, optional in items) for items in choices)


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
        #: For each character, the rules whose match can start with it.
        self.rules: dict[str, list[tuple[re.Pattern[str], Reader]]] = defaultdict(list)
        for pattern, reader in rules:
            rule, (first, _) = (self._compile(pattern), reader), _first(_PIECE.finditer(pattern))
            for kind, character in characters.items():
                if not first.isdisjoint(kind):
                    self.rules[character].append(rule)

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
