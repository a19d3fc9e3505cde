"""From one record to its result."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whenabouts.batch.dates import read_date
from whenabouts.batch.jsonl import read_jsonl
from whenabouts.batch.records import Keys, Record
from whenabouts.documents.decoding import Line
from whenabouts.errors import InputError, ModelError, WhenaboutsError
from whenabouts.files import sha256
from whenabouts.questions.answering import checked_questions
from whenabouts.results.doc import FORMAT
from whenabouts.timex import parse_reference

if TYPE_CHECKING:
    from whenabouts.pipeline import Pipeline


@dataclass(frozen=True, slots=True)
class Result:
    """A record's line of output, with what a run's summary needs to know of it."""

    #: UTF-8 JSON, with its line end.
    data: bytes
    #: For a record that failed, its line number and the cause.
    problem: str | None = None
    undated: bool = False

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Result":
        # An id may hold half of a surrogate pair; escaped, it is the JSON that came in.
        data = f"{json.dumps(values, ensure_ascii=False)}\n".encode(errors="backslashreplace")
        if "error" in values:
            return cls(data, problem=f"Line {values['line']}: {values['error']}")
        return cls(data, undated=values["date"] is None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """All that decides a record's result, other than the record. The first five are those of `load`."""

    model: str | Path = "base"
    rules: str | Path = "sleer"
    typical: bool = True
    day_first: bool | None = None
    device: str = "cpu"
    #: The date of records that have none.
    date: str | None = None
    #: Asked of every record, after its own questions.
    questions: tuple[str, ...] = ()

    def check(self) -> None:
        """Refuse at once a date or a question that would fail every record."""
        parse_reference(self.date)
        checked_questions(self.questions)

    def load(self, threads: int | None = None) -> "Pipeline":
        from whenabouts.loading import load

        return load(
            self.model,
            rules=self.rules,
            typical=self.typical,
            day_first=self.day_first,
            threads=threads,
            device=self.device,
        )

    def analyse(self, nlp: "Pipeline", record: Record) -> Result:
        """The line of output for `record`, from the model that `load` gave."""
        try:
            return Result.of(analyse_record(nlp, record, date=self.date, questions=self.questions))
        except (WhenaboutsError, OSError, MemoryError):
            raise  # The model's trouble or the machine's: the record may do well on another try.
        except Exception as error:
            # A fault that one odd text brings out would otherwise stop the run there each time it resumed.
            cause = f"A fault in whenabouts stopped this record: {type(error).__name__}: {error}"
            return Result.of(_failure(record, cause))

    def identity(self) -> dict[str, Any]:
        """The settings as JSON values, with the model and the rules known by content and not by name.

        The device is left out: like the number of workers, it may change when a run is resumed.
        """
        from whenabouts.encoder.cache import fingerprint
        from whenabouts.encoder.folder import open_model

        # The written form leaves out what a model lacks, so its fingerprint outlives additions to the format.
        config = json.loads(open_model(self.model).config.to_json())
        return {key: value for key, value in asdict(self).items() if key != "device"} | {
            "model": fingerprint(config),
            "rules": sha256(Path(self.rules)) if Path(self.rules).is_file() else str(self.rules),
            "questions": list(self.questions),
            "release": version("whenabouts"),
        }


def analyse_record(
    nlp: "Pipeline", record: Record, *, date: str | None = None, questions: Sequence[str] = ()
) -> dict[str, Any]:
    """The record's result as JSON values, or for a bad record its `id`, `line` and `error`."""
    if record.error:
        return _failure(record, record.error)
    asked: list[str] = []
    try:
        asked = _own_questions(record.questions)
        asked += [question for question in questions if question not in asked]
        written = read_date(record.date, nlp.day_first) or date
        events = _whole_offsets(record.events)
        return nlp(
            record.document or record.text, date=written, events=events, id=record.id, questions=asked or None
        ).to_dict()
    except InputError as error:
        return _failure(record, str(error))
    except ModelError as error:
        if not asked or "questions" in nlp.runtime.folder.config.towers:
            raise
        return _failure(record, str(error))


def analyse_lines(
    nlp: "Pipeline", lines: Iterable[str], *, date: str | None = None
) -> Iterator[dict[str, Any]]:
    """One result for each record of JSON Lines, in order. A bad record gives one with `line` and `error`.

    `date` serves the records that have none.
    """
    numbered = (Line(number, text) for number, text in enumerate(lines, 1))
    for record in read_jsonl(numbered, Keys(), "the input"):
        yield analyse_record(nlp, record, date=date)


def _failure(record: Record, cause: str) -> dict[str, Any]:
    return {"format": FORMAT, "id": record.id, "line": record.line, "error": cause}


def _whole_offsets(events: Any) -> Any:
    """Data frames write 4 as 4.0. Anything else that is wrong with the spans is the pipeline's to say."""
    if isinstance(events, list):
        return [_whole_offsets(item) for item in events]
    return int(events) if isinstance(events, float) and events.is_integer() else events


def _own_questions(value: Any) -> list[str]:
    if isinstance(value, str):
        value = [line.strip() for line in value.splitlines() if line.strip()]
    return checked_questions(value or ())
