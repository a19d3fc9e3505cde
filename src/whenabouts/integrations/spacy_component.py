"""whenabouts as a component of a spaCy pipeline."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import srsly
from pydantic import BaseModel, ConfigDict, ValidationError
from spacy import tokens, util

from whenabouts.errors import ModelError, describe
from whenabouts.files import atomic_folder
from whenabouts.integrations import spacy_extensions
from whenabouts.results.doc import Event, Match, Time
from whenabouts.timex import parse_reference

if TYPE_CHECKING:
    from whenabouts.pipeline import Pipeline

#: The version of a saved component.
FORMAT = 1

_SETTINGS, _RULES = "component.json", "component.rules"
#: In saved settings, this stands for the model or the rules that were saved with them.
_SAVED = "<saved>"
_FILE_NAME = re.compile(r"(encoder/)?\w[\w.-]*")


class Settings(BaseModel):
    """What decides the component's results. The first four are the arguments of `whenabouts.load`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str = "base"
    rules: str = "sleer"
    typical: bool = True
    day_first: bool | None = None
    #: These two serve a doc that has none of its own.
    date: str | None = None
    questions: list[str] = []
    #: Goes before the span groups' names: "chronology", "events", "times" and "answers".
    spans_prefix: str = ""


class Whenabouts:
    """Adds span groups and `._.whenabouts` to a doc. It reads only the text, and needs no other component."""

    def __init__(
        self,
        settings: Settings,
        *,
        name: str = "whenabouts",
        threads: int | None = None,
        device: str = "cpu",
        from_config: bool = False,
    ) -> None:
        parse_reference(settings.date)
        spacy_extensions.register_extensions()
        self.settings, self.name = settings, name
        # These belong to the machine, so they are not among the saved settings.
        self.threads, self.device = threads, device
        # In a pipeline's config every value is a choice; elsewhere a default may just have been left unsaid.
        self._chosen = settings.model_dump(exclude_defaults=not from_config)
        self._on_error: Callable[..., Any] = util.raise_error
        self._loaded: dict[int, Pipeline] = {}

    @property
    def pipeline(self) -> "Pipeline":
        """The model. It loads on first use, for `spacy.load` builds a component before it gives it files."""
        # ONNX Runtime's threads do not survive a fork, so each process of `nlp.pipe` loads its own model.
        process = os.getpid()
        if process not in self._loaded:
            from whenabouts import loading

            options = self.settings.model_dump(include={"model", "rules", "typical", "day_first"})
            self._loaded[process] = loading.load(**options, threads=self.threads, device=self.device)
        return self._loaded[process]

    def __getstate__(self) -> dict[str, Any]:
        """Worker processes that are spawned get the settings, and no model."""
        return self.__dict__ | {"_loaded": {}}

    def __call__(self, doc: tokens.Doc) -> tokens.Doc:
        own = doc._.whenabouts_questions
        result = self.pipeline(
            doc.text,
            date=doc._.whenabouts_date or self.settings.date,
            questions=list(self.settings.questions if own is None else own),
        )
        spacy_extensions.store(doc, result)
        events = {event.id: event for event in result.events}
        groups = {
            "chronology": [
                _span(doc, events[row.events[0]], row.id, row.factuality)
                for row in result.chronology
                if row.key and row.events
            ],
            "events": [_span(doc, event, event.id, event.status.label) for event in result.events],
            "times": [_span(doc, time, time.id, time.type) for time in result.times],
            "answers": [_span(doc, m, m.event, answer.question) for answer in result.answers for m in answer],
        }
        for name, spans in groups.items():
            doc.spans[self.settings.spans_prefix + name] = spans
        return doc

    def pipe(self, docs: Iterable[tokens.Doc], *, batch_size: int = 1) -> Iterator[tokens.Doc]:
        """Lazy and in order. `batch_size` has no effect: the model batches the windows within each text."""
        for doc in docs:
            try:
                done = self(doc)
            except Exception as error:
                self._on_error(self.name, self, [doc], error)
            else:
                yield done

    def set_error_handler(self, error_handler: Callable[..., Any]) -> None:
        """What `nlp.set_error_handler` calls."""
        self._on_error = error_handler

    def get_error_handler(self) -> Callable[..., Any]:
        return self._on_error

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the settings, with copies of a model folder and a rule file where they name such."""
        files = self._files()
        with atomic_folder(Path(path)) as folder:
            _write(folder, files)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Whenabouts":
        """Take the saved settings, but for those in which this pipeline's config overrides the saved one."""
        try:
            found = [*Path(path).iterdir(), *Path(path).glob("encoder/*")]
            named = {file.relative_to(path).as_posix(): file for file in found if file.is_file()}
            files = {name: file.read_bytes() for name, file in named.items() if _FILE_NAME.fullmatch(name)}
        except OSError as error:
            raise ModelError(f"Cannot read the saved component in {path}: {error.strerror}.") from error
        saved = _saved_config(Path(path))
        overrides = {key: value for key, value in self._chosen.items() if saved.get(key, value) != value}
        self.settings = self._restore(files).settings.model_copy(update=overrides)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The files of `to_disk`, as MessagePack."""
        return srsly.msgpack_dumps(self._files())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Whenabouts":
        try:
            files = srsly.msgpack_loads(data)
        except (ValueError, TypeError) as error:
            raise _damaged("it is not MessagePack") from error
        return self._restore(files)

    def _files(self) -> dict[str, bytes]:
        from whenabouts.encoder.folder import CARD, CONFIG, open_model
        from whenabouts.logic import load_rules

        settings, files = self.settings.model_dump(), {}
        # Opening both shows a wrong name now, and not to whoever loads the pipeline.
        folder = open_model(self.settings.model)
        load_rules(self.settings.rules)
        if Path(self.settings.model).is_dir():
            names = [CONFIG, *folder.config.files(), *(card.name for card in folder.path.glob(CARD))]
            files = {name: (folder.path / name).read_bytes() for name in names}
            settings["model"] = _SAVED
        if self.settings.rules != "sleer" and Path(self.settings.rules).is_file():
            files[_RULES] = Path(self.settings.rules).read_bytes()
            settings["rules"] = _SAVED
        return {_SETTINGS: json.dumps({"format": FORMAT, **settings}, indent=2).encode(), **files}

    def _restore(self, files: Any) -> "Whenabouts":
        if not isinstance(files, dict) or not all(
            isinstance(name, str) and _FILE_NAME.fullmatch(name) and isinstance(content, bytes)
            for name, content in files.items()
        ):
            raise _damaged("it is not a list of files")
        settings = _read_settings(files.pop(_SETTINGS, b""))
        if _SAVED in (settings.model, settings.rules):
            folder = _unpack(files)
            places = {"model": folder, "rules": folder / _RULES}
            saved = {name: str(place) for name, place in places.items() if getattr(settings, name) == _SAVED}
            settings = settings.model_copy(update=saved)
        self.settings, self._loaded = settings, {}
        return self


def _span(doc: tokens.Doc, marked: Event | Time | Match, name: str, label: str) -> tokens.Span:
    """spaCy's tokens may be coarser than the model's words, so a span takes every token that it touches."""
    return doc.char_span(marked.start, marked.end, label=label, span_id=name, alignment_mode="expand")


def _damaged(cause: str) -> ModelError:
    return ModelError(f"The saved whenabouts component is damaged: {cause.rstrip('.')}. Save it again.")


def _saved_config(folder: Path) -> dict[str, Any]:
    """The block of a component's folder in the config of the pipeline that it was saved with, if any."""
    if not (file := folder.parent / "config.cfg").is_file():
        return {}
    return util.load_config(file, interpolate=True).get("components", {}).get(folder.name, {})


def _read_settings(content: bytes) -> Settings:
    try:
        raw = json.loads(content)
        version = raw.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise _damaged(f"its {_SETTINGS} is missing or unreadable") from error
    if version != FORMAT:
        raise ModelError(
            f"The saved component has format {version!r}, and this release reads {FORMAT}. "
            "Upgrade whenabouts."
        )
    try:
        return Settings.model_validate(raw)
    except ValidationError as error:
        raise _damaged(describe(error.errors())) from error


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def _unpack(files: Mapping[str, bytes]) -> Path:
    """A folder in the cache with these files. A model reads them late, when their source may be gone."""
    from whenabouts.encoder.cache import cached, fingerprint

    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return cached(f"spacy-{fingerprint(digests)}", lambda folder: _write(folder, files))
