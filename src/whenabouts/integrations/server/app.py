"""The routes."""

import json
from collections.abc import Collection
from importlib import metadata
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from whenabouts import documents
from whenabouts.errors import InputError, ModelError, describe
from whenabouts.integrations.server.bodies import AnalyseRequest, AskRequest, Health, Refusal, UploadRequest
from whenabouts.integrations.server.guards import Gate, WorkQueue, check_text, refusal
from whenabouts.integrations.server.workspace import page_source, workspace
from whenabouts.results import schema
from whenabouts.results.doc import Doc
from whenabouts.view.html import render_html

if TYPE_CHECKING:
    from whenabouts.pipeline import Pipeline

MAX_BYTES = 200_000
MAX_QUEUE = 16

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body is not JSON, or the Host header is not allowed.",
        413: "The body is larger than max_bytes.",
        415: "The Content-Type is not application/json.",
        422: "A field is missing, unknown or unusable.",
        501: "The model cannot do this: it may lack the tower for questions.",
        503: "The queue is full. Try again after Retry-After seconds.",
    }.items()
}
_PROBLEMS_SHOWN = 5
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; connect-src 'self'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    nlp: "Pipeline",
    *,
    max_bytes: int = MAX_BYTES,
    max_queue: int = MAX_QUEUE,
    hosts: Collection[str] | None = ("localhost", "127.0.0.1", "::1"),
) -> FastAPI:
    """An ASGI application around a loaded model.

    `max_bytes` bounds a request's body, and `max_queue` the requests that wait while one runs. `hosts` are
    the names that it answers to; None allows any.
    """
    if max_bytes < 1 or max_queue < 0:
        raise InputError(
            f"max_bytes must be positive and max_queue not negative, not {max_bytes}, {max_queue}."
        )
    app = FastAPI(
        title="whenabouts",
        summary="Reads English text and tells when: its events, their order and their dates.",
        version=metadata.version("whenabouts"),
        # FastAPI's own documentation pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        # Its OpenTelemetry hooks would hand users' texts to whatever exporter the environment names.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Gate, max_bytes=max_bytes, hosts=hosts)
    for kind in (HTTPException, RequestValidationError, InputError, ModelError, Exception):
        app.add_exception_handler(kind, _explain)
    queue = app.state.queue = WorkQueue(max_queue)
    app.include_router(workspace(nlp, queue, max_bytes))

    def read(body: AnalyseRequest) -> Doc:
        return nlp(body.text, date=body.date, events=body.events, id=body.id, questions=body.questions)

    # Each job also writes its reply, since a long result would hold up the event loop.

    @app.post("/analyse", response_model=schema.Result, responses=_REFUSALS)
    async def analyse(body: AnalyseRequest, request: Request) -> Response:
        """The events, times, order and answers of a text: what `whenabouts timeline --format json` gives."""
        return await queue.run(request, lambda: _json(read(body).to_dict()))

    @app.post("/ask", response_model=schema.Answer, responses=_REFUSALS)
    async def ask(body: AskRequest, request: Request) -> Response:
        """The answer to one question, with its evidence. For several, give /analyse the questions."""

        def job() -> Response:
            answer = nlp.ask(body.text, body.question, date=body.date)
            return _json(Doc(text=body.text, answers=(answer,)).to_dict()["answers"][0])

        return await queue.run(request, job)

    @app.post(
        "/view",
        response_class=Response,
        responses={200: {"content": {"text/html": {"schema": {"type": "string"}}}}, **_REFUSALS},
    )
    async def view(body: AnalyseRequest, request: Request) -> Response:
        """The same analysis as an HTML element, with its styles and script."""
        return await queue.run(request, lambda: HTMLResponse(render_html(read(body)), headers=_PAGE_HEADERS))

    @app.post(
        "/upload",
        response_model=schema.Result,
        responses={200: {"content": {"text/html": {"schema": {"type": "string"}}}}, **_REFUSALS},
    )
    async def upload(body: UploadRequest, request: Request) -> Response:
        """What /analyse or /view gives, for a file. The text in it may be as long as max_bytes."""

        def job() -> Response:
            document = documents.read(body.data(), name=body.name)
            check_text(document.text, body.name, max_bytes)
            doc = nlp(document, date=body.date, questions=body.questions)
            return (
                HTMLResponse(render_html(doc), headers=_PAGE_HEADERS) if body.view else _json(doc.to_dict())
            )

        return await queue.run(request, job)

    @app.get("/health")
    async def health() -> Health:
        """Answers at once, however busy the model is."""
        return Health(
            status="ok", version=app.version, running=queue.running, waiting=queue.waiting,
            max_queue=max_queue, max_bytes=max_bytes,
        )  # fmt: skip

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(page_source(), headers=_PAGE_HEADERS)

    return app


def _json(value: Any) -> Response:
    return Response(
        json.dumps(value, ensure_ascii=False, separators=(",", ":")), media_type="application/json"
    )


async def _explain(request: Request, error: Exception) -> Response:
    """The reply to a request that raised `error`."""
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        problems = error.errors()[:_PROBLEMS_SHOWN]
        if (first := problems[0])["type"] == "json_invalid":
            return refusal(
                400, f"The body is not JSON: {first['ctx']['error']}, at offset {first['loc'][-1]}."
            )
        return refusal(422, describe({**each, "loc": each["loc"][1:] or each["loc"]} for each in problems))
    if isinstance(error, InputError | ModelError):
        return refusal(422 if isinstance(error, InputError) else 501, str(error))
    return refusal(500, "The server failed on this request. Its log has the cause.")
