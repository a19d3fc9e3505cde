"""The chronology beside its sources, as HTML that needs nothing else."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import jinja2

from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Doc
from whenabouts.view.page_data import page_data
from whenabouts.view.selection import Selection


def render_html(doc: Doc | Chronology) -> str:
    """An element for a notebook or another page. It has no ids, and its styles reach nothing outside."""
    return _render("view.html", page_data(doc))


def render_page(
    doc: Doc | Chronology,
    *,
    title: str | None = None,
    all: bool = False,
    top: int | None = None,
    corrections: Sequence[Mapping[str, Any]] = (),
) -> str:
    """A whole page, which makes no request. It holds every row, and opens on those that are asked for."""
    return _render("page.html", page_data(doc, title, Selection(all, top), corrections))


def _render(template: str, data: Mapping[str, Any]) -> str:
    return _templates().get_template(template).render(data=data)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("whenabouts.view", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    # Styles and scripts go in as they are, and are never read as templates.
    loader = environment.loader
    assert loader is not None
    environment.globals["source"] = cache(lambda name: loader.get_source(environment, name)[0])
    return environment
