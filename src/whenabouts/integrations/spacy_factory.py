"""The `spacy_factories` entry point. spaCy imports it for every pipeline, so it loads nothing more."""

from typing import Any

from whenabouts.errors import MissingExtraError

try:
    from spacy.language import Language
except ImportError as error:
    raise MissingExtraError("The spaCy component", "spacy") from error

_DEFAULTS: dict[str, Any] = {
    "model": "base",
    "rules": "sleer",
    "typical": True,
    "day_first": None,
    "threads": None,
    "device": "cpu",
    "date": None,
    "questions": [],
    "spans_prefix": "",
}


@Language.factory("whenabouts", default_config=_DEFAULTS, assigns=["doc.spans", "doc._.whenabouts"])
def make_component(
    nlp: Language,
    name: str,
    model: str,
    rules: str,
    typical: bool,
    day_first: bool | None,
    threads: int | None,
    date: str | None,
    questions: list[str],
    spans_prefix: str,
    device: str = "cpu",
) -> Any:
    """What `nlp.add_pipe("whenabouts", config={...})` calls."""
    from whenabouts.integrations.spacy_component import Settings, Whenabouts

    settings = Settings(
        model=model, rules=rules, typical=typical, day_first=day_first, date=date, questions=questions,
        spans_prefix=spans_prefix,
    )  # fmt: skip
    # Only under `spacy.load` does the meta list a component before it is made. `nlp.meta` would erase that.
    from_config = name in getattr(nlp, "_meta", {}).get("components", ())
    return Whenabouts(settings, name=name, threads=threads, device=device, from_config=from_config)
