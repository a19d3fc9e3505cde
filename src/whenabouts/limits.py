"""How large an input may be. Each limit is well above real use, and past it the input is refused at once."""

from whenabouts.errors import InputError

#: Bytes in a file that is read as one text, markup included.
FILE_BYTES = 20_000_000
#: Characters in one text.
TEXT_CHARACTERS = 2_000_000
#: Characters in one question.
QUESTION_CHARACTERS = 500
#: Questions about one text.
QUESTIONS = 1000


def check_length(text: str, name: str = "The text") -> None:
    """Refuse a text that is longer than `TEXT_CHARACTERS`."""
    if len(text) > TEXT_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {TEXT_CHARACTERS:,}. "
            "Split it into parts, such as chapters."
        )
