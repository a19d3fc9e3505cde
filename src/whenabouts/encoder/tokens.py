"""From text to the encoder's tokens and windows. Training and inference both come through here."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import tokenizers

from whenabouts.errors import ModelError
from whenabouts.text.parsed import Text
from whenabouts.text.spans import Span
from whenabouts.text.windows import cut_windows
from whenabouts.text.words import plain


@dataclass(frozen=True)
class Piece:
    """A sentence, or a part of one that is too long to share a window with its neighbour."""

    span: Span
    sentence: int
    tokens: range


@dataclass(frozen=True)
class Window:
    """What the encoder reads at once. `ids` includes the two special tokens."""

    ids: np.ndarray
    pieces: Sequence[Piece]
    starts: Sequence[int]
    ends: Sequence[int]

    @property
    def span(self) -> Span:
        return self.pieces[0].span[0], self.pieces[-1].span[1]

    def holds(self, span: Span) -> bool:
        """Whether `span` starts in this window."""
        return self.span[0] <= span[0] < self.span[1]

    def piece_of(self, span: Span) -> int:
        """The index of the piece in which the visible part of `span` starts."""
        return bisect_right(self._breaks, span[0])

    @cached_property
    def _breaks(self) -> list[int]:
        return [piece.span[1] for piece in self.pieces[:-1]]

    def rows(self, spans: Sequence[Span]) -> np.ndarray:
        """[spans, 2]: the half-open range of `ids` under each span; at least one token, the nearest."""
        last = len(self.ends) - 1
        firsts = [min(bisect_right(self.ends, start), last) for start, _ in spans]
        stops = [bisect_left(self.starts, end) for _, end in spans]
        # The opening special token moves every row by one.
        rows = np.array([firsts, stops], dtype=np.int64).T + 1
        np.maximum(rows[:, 1], rows[:, 0] + 1, out=rows[:, 1])
        return rows


class Tokenizer:
    def __init__(self, file: Path, longest: int) -> None:
        self._backend = tokenizers.Tokenizer.from_file(str(file))
        self._backend.no_truncation()
        self._backend.no_padding()
        # "<s>" or "[SEP]" in a user's text is text.
        self._backend.encode_special_tokens = True
        self._open, self._close = self._backend.encode("").ids
        self.room = longest - 2
        self._between = self._backend.encode("", "").ids[1:-1]

    @property
    def mask(self) -> int:
        for token in ("<mask>", "[MASK]"):
            if (found := self._backend.token_to_id(token)) is not None:
                return int(found)
        raise ModelError("The encoder's tokenizer has no mask token.")

    def windows(self, text: Text, budget: int) -> Iterator[Window]:
        """Windows of whole sentences, of about `budget` tokens, that overlap by one sentence."""
        tokens = self._read(text.masked, text.sentences, self.room // 2)
        for run in cut_windows([len(piece.tokens) for piece in tokens.pieces], min(budget, self.room)):
            yield self._window(tokens, tokens.pieces[run.start : run.stop])

    def alone(self, sentence: str) -> list[Window]:
        """One sentence by itself: a single window, unless it is longer than the encoder can read."""
        tokens = self._read(sentence, [(0, len(sentence))], self.room)
        return [self._window(tokens, [piece]) for piece in tokens.pieces]

    def pair(self, first: Window, second: Window) -> tuple[np.ndarray, int]:
        """Two texts as one sequence, and how far that moves the rows of the second."""
        ids = np.concatenate([first.ids[:-1], self._between, second.ids[1:]]).astype(np.int64)
        return ids, len(ids) - len(second.ids)

    def _window(self, tokens: "_Tokens", pieces: Sequence[Piece]) -> Window:
        part = slice(pieces[0].tokens.start, pieces[-1].tokens.stop)
        ids = np.array([self._open, *tokens.ids[part], self._close], dtype=np.int64)
        return Window(ids, pieces, tokens.starts[part], tokens.ends[part])

    def _read(self, text: str, sentences: Sequence[Span], longest: int) -> "_Tokens":
        tokens = _Tokens([], [], [], [])
        for index, (start, end) in enumerate(sentences):
            cleaned, origins = plain(text[start:end])
            if not cleaned:
                continue
            # With the space, a sentence has the same tokens wherever in a window it stands.
            encoding = self._backend.encode(" " + cleaned, add_special_tokens=False)
            first = len(tokens.ids)
            tokens.ids.extend(encoding.ids)
            for left, right in encoding.offsets:
                left += cleaned[left - 1 : left] == " " or left == 0
                tokens.starts.append(start + origins[min(left, len(origins)) - 1])
                tokens.ends.append(start + origins[min(max(left, right - 1), len(origins)) - 1] + 1)
            while first < len(tokens.ids):
                stop = tokens.cut(first, longest)
                following = tokens.starts[stop] if stop < len(tokens.ids) else end
                tokens.pieces.append(Piece((start, following), index, range(first, stop)))
                first, start = stop, following
        return tokens


@dataclass(frozen=True)
class _Tokens:
    ids: list[int]
    starts: list[int]
    ends: list[int]
    pieces: list[Piece]

    def cut(self, first: int, longest: int) -> int:
        """Where a piece that begins at `first` stops: between two words, if that is possible."""
        limit = first + longest
        if limit >= len(self.ids):
            return len(self.ids)
        gaps = (
            stop for stop in range(limit, first + longest // 2, -1) if self.starts[stop] > self.ends[stop - 1]
        )
        return next(gaps, limit)
