"""How large an input may be. Each limit is well above real use, and past it the input is refused at once."""

from collections.abc import Sequence

from whenabouts.errors import InputError

#: Bytes in a file that is read as one text, markup included.
FILE_BYTES = 20_000_000
#: Levels of nesting in HTML and in Markdown, whose parsers slow down with each level.
HTML_NESTING, MARKDOWN_NESTING = 2_000, 40
#: Bytes that a Word or Excel file, or the text and drawing of a PDF, may unpack to.
UNPACKED_BYTES = 100_000_000
#: Bytes that one compressed stream of a PDF, other than an image, may unpack to.
PDF_STREAM_BYTES = 20_000_000
#: Pages in a PDF.
PDF_PAGES = 2_000
#: Cells in a table, empty ones included.
TABLE_CELLS = 1_000_000
#: Characters in one text.
TEXT_CHARACTERS = 2_000_000
#: Events in one sentence. Every two are related, so the work grows with the square of their number.
#: A sentence of more than half the encoder's window is read in parts, each of which may hold as many.
SENTENCE_EVENTS = 100
#: Characters in one question.
QUESTION_CHARACTERS = 500
#: Questions about one text.
QUESTIONS = 1000

#: Bytes in a rule file.
RULE_FILE_BYTES = 1_000_000
#: Characters, atoms and levels of nesting in one rule.
RULE_CHARACTERS, RULE_ATOMS, RULE_NESTING = 2_000, 32, 16
#: Rules in a file once its variables are filled in, and the fillings tried on the way to them.
RULES, RULE_TRIALS = 10_000, 100_000
#: Combinations of labels among the predicates that rules link.
RULE_COMBINATIONS = 1_000_000


def check_length(text: str, name: str = "The text") -> None:
    """Refuse a text that is longer than `TEXT_CHARACTERS`."""
    if len(text) > TEXT_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {TEXT_CHARACTERS:,}. "
            "Split it into parts, such as chapters."
        )


def check_size(characters: int, name: str) -> None:
    """Refuse a file as soon as the text that has come out of it is longer than `TEXT_CHARACTERS`."""
    if characters > TEXT_CHARACTERS:
        raise InputError(
            f"{name} has more text than the limit of {TEXT_CHARACTERS:,} characters. "
            "Split it into parts, such as chapters."
        )


def check_events(spans: Sequence[tuple[int, int]]) -> None:
    """Refuse a sentence whose events, at these offsets, are more than `SENTENCE_EVENTS`."""
    if len(spans) > SENTENCE_EVENTS:
        raise InputError(
            f"The sentence at offsets {spans[0][0]:,} to {spans[-1][1]:,} has {len(spans):,} events, and the "
            f"limit is {SENTENCE_EVENTS}. Break it up with full stops or blank lines."
        )
