"""The JSON that the routes take and give, other than results."""

import base64
import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictStr, model_validator

from whenabouts import limits
from whenabouts.errors import InputError
from whenabouts.results.schema import Count
from whenabouts.text.surrogates import SURROGATE

Question = Annotated[StrictStr, Field(min_length=1, max_length=limits.QUESTION_CHARACTERS)]

_EXAMPLE = {"text": "The plant closed last Friday after a pipe burst.", "date": "2024-02-12"}
_ID_DEPTH = 20


class _About(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    text: StrictStr
    """English text."""
    date: StrictStr | None = None
    """When it was written, in ISO 8601: 2024-02-12, or 2024-02-12T09:30+01:00."""

    @model_validator(mode="after")
    def _can_be_sent_back(self) -> Self:
        # Python's JSON parser lets through what no reply could hold.
        try:
            body = json.dumps(dict(self), ensure_ascii=False, allow_nan=False)
        except ValueError:
            raise ValueError("NaN and Infinity are not JSON values") from None
        if SURROGATE.search(body):
            raise ValueError("a string has half of a surrogate pair: it was cut or decoded wrongly")
        return self


class AnalyseRequest(_About):
    """A text to analyse."""

    model_config = ConfigDict(json_schema_extra={"examples": [dict(_EXAMPLE)]})

    id: Any = None
    """Copied to the result."""
    events: list[tuple[Count, Count]] | None = None
    """The start and end of each event, in code points, to use in place of detection."""
    questions: Annotated[list[Question], Field(max_length=limits.QUESTIONS)] = []
    """Each gets an entry in the result's answers."""

    @model_validator(mode="before")
    @classmethod
    def _id_is_shallow(cls, body: Any) -> Any:
        level = [body.get("id")] if isinstance(body, dict) else []
        for _ in range(_ID_DEPTH):
            lists = (
                item.values() if isinstance(item, dict) else item
                for item in level
                if isinstance(item, dict | list)
            )
            level = [inner for items in lists for inner in items]
        if level:
            raise ValueError(f"the id is nested more than {_ID_DEPTH} deep")
        return body


class AskRequest(_About):
    """One question about a text."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{**_EXAMPLE, "question": "What happened before the plant closed?"}]}
    )

    question: Question


class UploadRequest(BaseModel):
    """A file to analyse: text, PDF, Word, mail, HTML, Markdown, a table or a chat."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    name: Annotated[StrictStr, Field(min_length=1, max_length=255)]
    """The file's name, whose suffix tells Markdown and CSV from plain text."""
    content: Annotated[StrictStr, Field(json_schema_extra={"contentEncoding": "base64"})]
    """The file's bytes, in Base64."""
    date: StrictStr | None = None
    """When it was written, in ISO 8601. It outranks the file's own date."""
    questions: Annotated[list[Question], Field(max_length=limits.QUESTIONS)] = []
    """Each gets an entry in the result's answers."""
    view: StrictBool = False
    """Whether to give the HTML view in place of JSON."""

    def data(self) -> bytes:
        return decoded(self.content)


def decoded(content: str) -> bytes:
    try:
        return base64.b64decode("".join(content.split()), validate=True)
    except ValueError:
        raise InputError("content: it is not Base64.") from None


class Health(BaseModel):
    """The state of the server."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    status: Literal["ok"]
    version: str
    running: int
    """Requests that the model is working on: 0 or 1."""
    waiting: int
    """Requests in the queue."""
    max_queue: int
    max_bytes: int


class Refusal(BaseModel):
    """Why a request failed, and what to do."""

    error: str
