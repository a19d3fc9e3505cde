"""The routes behind the page. The page holds the work, and sends what each step needs."""

import copy
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from whenabouts import view
from whenabouts.cancellation import progress_to
from whenabouts.documents import Document
from whenabouts.documents.reading import read
from whenabouts.integrations.server.bodies import Question, decoded
from whenabouts.integrations.server.guards import PAGE_PREFIX, WorkQueue, check_text
from whenabouts.questions.collection import answer_all
from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Doc
from whenabouts.text.surrogates import refuse_surrogates
from whenabouts.timeline.collection.merging import merge
from whenabouts.timeline.corrections import correct, correct_doc
from whenabouts.view.html import render_html
from whenabouts.view.page_data import answer_data, page_data

if TYPE_CHECKING:
    from whenabouts.pipeline import Pipeline

_CLOSING_TAG = re.compile(
    r"</(?:p|div|span|a|b|i|em|strong|li|[ou]l|t[dhr]|h[1-6]|section|pre)>|<br\s*/?>", re.I
)
_FORMAT: Any = Literal[("view", *view.CHRONOLOGY_FORMATS)]


def _whole(text: str) -> str:
    refuse_surrogates(text, "The text")
    return text


_Text = Annotated[str, AfterValidator(_whole)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Reading(_Body):
    """A pasted text, or a file's bytes in Base64. `job` is the client's name for asking how far it is."""

    name: _Text
    text: _Text = ""
    content: str | None = None
    date: str | None = None
    day_first: bool | None = None
    job: Annotated[str, Field(max_length=64)]


class _Named(_Body):
    name: _Text
    result: dict[str, Any]


class _Results(_Body):
    documents: Annotated[list[_Named], Field(min_length=1)]

    def docs(self) -> list[tuple[str, Doc]]:
        return [(each.name, Doc.from_dict(each.result)) for each in self.documents]


class _Asking(_Results):
    question: Question
    corrections: list[Any] = []


class _Exporting(_Body):
    chronology: dict[str, Any]
    corrections: list[Any] = []
    #: "view" gives the page's own data.
    format: _FORMAT
    title: _Text | None = None
    all: bool = False
    only: list[str] | None = None


@cache
def page_source() -> str:
    """The page, around a view that is still empty."""
    files = resources.files(__package__)
    page, script = ((files / name).read_text(encoding="utf-8") for name in ("page.html", "page.js"))
    return page.replace("/* page.js */", script).replace("<!-- view -->", render_html(Chronology()))


def workspace(nlp: "Pipeline", queue: WorkQueue, max_bytes: int) -> APIRouter:
    router = APIRouter(prefix=PAGE_PREFIX, include_in_schema=False)
    progress: dict[str, float] = {}

    @router.post("/read")
    async def read_one(body: _Reading, request: Request) -> Response:
        def job() -> Response:
            document = _document(body)
            check_text(document.text, body.name, max_bytes)
            # The page shows no typical values, and its user chooses how dates are read.
            reader = copy.copy(nlp)
            reader.typical = False
            if body.day_first is not None:
                reader.day_first = body.day_first
            try:
                with progress_to(lambda share: progress.update({body.job: share})):
                    return _json(reader(document, date=body.date).to_dict())
            finally:
                progress.pop(body.job, None)

        return await queue.run(request, job)

    @router.get("/progress")
    async def how_far(job: str) -> Response:
        """The share of a text that has been read, or null before any has."""
        return _json({"share": progress.get(job)})

    @router.post("/merge")
    async def merge_all(body: _Results, request: Request) -> Response:
        return await queue.run(request, lambda: _json(_merged(body.docs()).to_dict()))

    @router.post("/export")
    async def export(body: _Exporting, request: Request) -> Response:
        def job() -> Response:
            chronology = correct(Chronology.from_dict(body.chronology), _file(body.corrections))
            if body.format == "view":
                return _json(page_data(chronology, body.title))
            exported = view.export(
                chronology, body.format, title=body.title, all=body.all, only=body.only,
                corrections=body.corrections,
            )  # fmt: skip
            messages = [each for each in exported.messages if not each.startswith("Warning: ")]
            headers = {"X-Messages": json.dumps(messages)}
            return Response(exported.content, headers=headers, media_type="application/octet-stream")

        return await queue.run(request, job)

    @router.post("/ask")
    async def ask(body: _Asking, request: Request) -> Response:
        return await queue.run(request, lambda: _json(_answer(nlp, body)))

    return router


def _document(body: _Reading) -> Document:
    if body.content is None:
        tags = len(_CLOSING_TAG.findall(body.text))
        is_html = tags >= (1 if body.text.lstrip().startswith("<") else 3)
        # The mark settles the encoding, whatever the pasted markup says of its own.
        return read(body.text.encode("utf-8-sig"), name=body.name + ".html" * is_html)
    return read(decoded(body.content), name=body.name)


def _merged(docs: list[tuple[str, Doc]]) -> Chronology:
    return Chronology.of(docs[0][1], docs[0][0]) if len(docs) == 1 else merge(docs)


def _answer(nlp: "Pipeline", body: _Asking) -> Mapping[str, Any]:
    docs, corrections = body.docs(), _file(body.corrections)
    if len(docs) == 1:
        doc = correct_doc(docs[0][1], corrections, docs[0][0])
        return answer_data(Chronology.of(doc), [nlp.ask(doc, body.question)])[0]
    chronology, results = correct(merge(docs), corrections), [doc for _, doc in docs]
    answers = answer_all(chronology, [body.question], nlp.matcher, docs=results, day_first=nlp.day_first)
    return answer_data(chronology, answers)[0]


def _file(corrections: list[Any]) -> Mapping[str, Any]:
    return {"format": 1, "corrections": corrections}


def _json(value: Any) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), media_type="application/json")
