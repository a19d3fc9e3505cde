"""Recipes: TOML files that say what to train, on what, and how. docs/training.md lists the keys."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from whenabouts.corpora.splits import HELD_OUT
from whenabouts.encoder.folder import AdapterSpec, Strict
from whenabouts.errors import RecipeError, describe
from whenabouts.training.recipe_files import find_recipe, read_tables, typed_path

_Path = Annotated[Path, BeforeValidator(typed_path)]
#: A folder, or a name that is looked up.
_Place = Annotated[str, BeforeValidator(typed_path)]


class Encoder(Strict):
    name: _Place
    revision: str | None = None
    trunk_layers: int = Field(ge=0)
    window_tokens: int = Field(default=192, ge=8)


class Start(Strict):
    """An existing model. The new one has its encoder and keeps its other towers."""

    model: _Place
    #: The tower whose adapter and heads training starts from; without it, they start afresh.
    tower: str | None = None
    #: In place of the model's own, for all the towers of the new one.
    window_tokens: int | None = Field(default=None, ge=8)
    #: The depth of a trunk for this tower alone. Without it, that of the tower it starts from.
    trunk_layers: int | None = Field(default=None, ge=0)


class Training(Strict):
    epochs: int = Field(default=3, ge=1)
    learning_rate: float = Field(default=5e-4, gt=0)
    head_learning_rate: float | None = Field(default=None, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    warmup: float = Field(default=0.06, ge=0, le=1)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    attention_dropout: float = Field(default=0.0, ge=0, lt=1)
    #: The last share of the steps. The mean of their weights competes with the epochs.
    average: float = Field(default=0.0, ge=0, le=1)
    batch_tokens: int = Field(default=768, ge=1)
    #: Above 0, a step holds this many of the task's own items, such as questions, and not `batch_tokens`.
    batch_size: int = Field(default=0, ge=0)
    precision: Literal["no", "fp16", "bf16"] = "no"
    held_out: float = Field(default=HELD_OUT, gt=0, lt=1)
    checkpoint_seconds: float = Field(default=120, ge=0)


class Source(Strict):
    """A public corpus by its name, or a file of the user's."""

    corpus: str | None = None
    path: _Path | None = None
    weight: float = Field(default=1, gt=0)
    #: The share of the documents that is used at all. Each one used costs a pass through the trunk.
    share: float = Field(default=1, gt=0, le=1)
    #: The share of the examples that each epoch draws.
    per_epoch: float = Field(default=1, gt=0, le=1)
    #: Whether its held-out documents count when the best epoch is picked.
    select: bool = True
    #: Where a file's contents come from, and on what terms, for the model card.
    credit: str = "The trainer's own file."
    #: A model that labels what the source has no labels for.
    teacher: _Place | None = None

    @model_validator(mode="after")
    def _names_one_source(self) -> "Source":
        if (self.corpus is None) == (self.path is None):
            raise ValueError("give either corpus or path")
        return self


class Recipe(Strict):
    format: Literal[1] = 1
    task: str
    output: _Path
    seed: int = Field(default=1, ge=0)
    encoder: Encoder | None = None
    start: Start | None = None
    adapter: AdapterSpec = AdapterSpec()
    training: Training = Training()
    #: Checked by the task, which knows their keys.
    options: dict[str, Any] = Field(default_factory=dict)
    data: list[Source] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_one_encoder(self) -> "Recipe":
        if (self.encoder is None) == (self.start is None):
            raise ValueError("give either [encoder] or [start], whose model brings its own encoder")
        return self


def read_recipe(path: Path | str, overrides: list[str] | None = None) -> Recipe:
    """Read a recipe file, or a shipped one by its name. An override is `key=value` or `table.key=value`."""
    path = find_recipe(path)
    raw = read_tables(path)
    for override in overrides or []:
        _apply(raw, override)
    try:
        return Recipe.model_validate(raw)
    except ValidationError as error:
        raise RecipeError(f"{path}: {describe(error.errors())} docs/training.md lists the keys.") from error


def _apply(raw: dict[str, Any], override: str) -> None:
    key, equals, text = override.partition("=")
    *tables, last = key.strip().split(".")
    for table in tables:
        raw = raw.setdefault(table, {}) if isinstance(raw, dict) else raw
    if not equals or not isinstance(raw, dict):
        raise RecipeError(f"Cannot apply {override!r}: write key=value or table.key=value.")
    try:
        raw[last] = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        raw[last] = text
