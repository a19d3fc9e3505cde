"""The corrections file: its shape, and reading it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    model_validator,
)

from whenabouts.documents.decoding import read_text
from whenabouts.errors import InputError, describe
from whenabouts.results.schema import Factuality
from whenabouts.text.surrogates import refuse_surrogates
from whenabouts.timex.prefixes import extent

FORMAT = 1

_Date = Annotated[str, AfterValidator(lambda date: extent(date) and date)]
_Words = Annotated[str, Field(pattern=r"\S")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Quote(_Strict):
    """Names a row by words of a source, or by the title that it was `added` with."""

    exact: _Words | None = None
    prefix: str = ""
    suffix: str = ""
    source: str | None = None
    start: int | None = None
    added: _Words | None = None

    @model_validator(mode="after")
    def _check(self) -> "Quote":
        if (self.exact is None) == (self.added is None):
            raise ValueError('give either "exact" or "added"')
        return self


class Fields(_Strict):
    """The fields of a row that a user may set. Only those that the file gives count."""

    date: _Date | None = None
    end: _Date | None = None
    title: _Words = ""
    actor: str | None = None
    key: StrictBool = True
    factuality: Factuality = "happened"
    note: str | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Fields.model_fields if name in self.model_fields_set}


class Set(Fields):
    action: Literal["set"]
    at: Quote


class Split(Fields):
    action: Literal["split"]
    at: Quote


class Add(Fields):
    action: Literal["add"]
    title: _Words
    at: Quote | None = None


class Merge(_Strict):
    action: Literal["merge"]
    at: Quote
    into: Quote


class Move(_Strict):
    action: Literal["move"]
    at: Quote
    before: Quote | None = None
    after: Quote | None = None

    @model_validator(mode="after")
    def _check(self) -> "Move":
        if (self.before is None) == (self.after is None):
            raise ValueError('give either "before" or "after"')
        return self


Correction = Annotated[Set | Split | Add | Merge | Move, Field(discriminator="action")]


class Corrections(_Strict):
    """What a corrections file holds."""

    format: Literal[1]
    corrections: tuple[Correction, ...]


#: A file, its parsed JSON, or what `read_corrections` made of either.
Given = str | Path | Mapping[str, Any] | Corrections


def read_corrections(given: Given) -> Corrections:
    """Check a corrections file, or its parsed JSON. Raises InputError."""
    if isinstance(given, Corrections):
        return given
    name, values = "The corrections", given
    if isinstance(given, str | Path):
        name = str(given)
        try:
            values = json.loads(read_text(given))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{name} is not a corrections file, which is JSON: {error}.") from error
    if not isinstance(values, Mapping):
        raise InputError(f'{name} must be a JSON object with "format" and "corrections".')
    if isinstance(version := values.get("format"), int) and version > FORMAT:
        raise InputError(
            f"{name} has format {version}, and this release reads up to {FORMAT}. Upgrade whenabouts."
        )
    refuse_surrogates(json.dumps(dict(values), ensure_ascii=False, default=str), name)
    try:
        return Corrections.model_validate(dict(values))
    except ValidationError as error:
        problems = [{**each, "loc": _place(each["loc"])} for each in error.errors()[:5]]
        raise InputError(f"{name} cannot be used. {describe(problems)}") from error


def _place(keys: tuple[int | str, ...]) -> tuple[int | str, ...]:
    """Corrections are counted from 1, as the warnings count them."""
    if len(keys) < 2 or not isinstance(keys[1], int):
        return keys
    return (", ".join([f"correction {keys[1] + 1}", *filter(None, [".".join(map(str, keys[3:]))])]),)
