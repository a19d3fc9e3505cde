"""The exceptions that whenabouts raises on purpose. Each message names the cause and the remedy."""

from collections.abc import Iterable, Mapping
from typing import Any


class WhenaboutsError(Exception):
    """The root of every error in this package."""


class InputError(WhenaboutsError, ValueError):
    """A text, date, span, record or option cannot be used."""


class ModelError(WhenaboutsError):
    """A model folder, its encoder or its cache cannot be used."""


class DataError(WhenaboutsError):
    """A training or evaluation data set is missing or malformed."""


class RecipeError(WhenaboutsError):
    """A training recipe is malformed, or does not fit the run that it would resume."""


class RuleError(WhenaboutsError):
    """A rule file is malformed."""


class MissingExtraError(WhenaboutsError, ImportError):
    """An optional dependency is not installed."""

    def __init__(self, purpose: str, extra: str) -> None:
        # An error comes back from a worker process by being built again from its `args`.
        super().__init__(purpose, extra)

    def __str__(self) -> str:
        purpose, extra = self.args
        return (
            f'{purpose} needs the "{extra}" extra: run  pip install ".[{extra}]"  in the whenabouts folder.'
        )


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """The message for a name that is not one of `choices`."""
    return f"Unknown {kind} {name!r}. Choose from: {', '.join(choices)}."


def describe(problems: Iterable[Mapping[str, Any]]) -> str:
    """pydantic's validation problems on one line, each with the key that it concerns."""
    parts = []
    for problem in problems:
        message = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
        place = ".".join(map(str, problem["loc"]))
        parts.append(f"{place}: " * bool(place) + message.removeprefix("Value error, ").rstrip("."))
    return "; ".join(parts) + "."
