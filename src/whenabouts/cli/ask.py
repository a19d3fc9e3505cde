"""`whenabouts ask`."""

import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whenabouts.cli import options
from whenabouts.cli.chronology import open_collector, paths
from whenabouts.cli.output import Corrections
from whenabouts.errors import InputError
from whenabouts.results.doc import Notice, to_plain
from whenabouts.view.terminal import printable

if TYPE_CHECKING:
    from whenabouts.batch.collecting import Collector

_FILE_NAME = re.compile(r"\S+\.\w{1,8}|[^\s?]*/[^\s?]*|-")


def ask(
    file: Annotated[
        str, typer.Argument(metavar="INPUT...", help="Files, folders or records, as chronology takes; or -.")
    ],
    questions: Annotated[
        list[str], typer.Argument(metavar="QUESTION...", help='Such as "When did Dana quit?".')
    ],
    date: options.Date = None,
    model: options.Model = "base",
    day_first: options.DayFirst = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")] = False,
    corrections: Corrections = None,
    cache: options.Cache = True,
    device: options.Device = "cpu",
) -> None:
    """Answer questions about what happens when, in one document or many."""
    from whenabouts.loading import load
    from whenabouts.questions.answering import checked_questions
    from whenabouts.timex import parse_reference
    from whenabouts.view.answer_list import print_answers

    inputs = [file]
    while questions and (os.path.lexists(questions[0]) or _FILE_NAME.fullmatch(questions[0])):
        inputs, questions = [*inputs, questions[0]], questions[1:]
    if not questions:
        raise typer.BadParameter("Give a question after the inputs.")
    # Whatever can be wrong with the request shows before the model is loaded.
    parse_reference(date)
    checked_questions(questions)
    if corrections or len(inputs) > 1 or _holds_many(file):
        _ask_many(
            open_collector(model, date, day_first, cache, device), inputs, questions, corrections, as_json
        )
        return
    text = options.read_input(file)
    nlp = load(model, typical=False, day_first=day_first, device=device)
    doc = nlp(text, date=date, questions=questions)
    if as_json:
        _print_json(doc.to_dict())
    else:
        print_answers(doc)
        _warn(doc.warnings)


def _holds_many(file: str) -> bool:
    """Whether it is a folder, records or a stored result. Their readers are not imported for a plain text."""
    path = Path(file)
    if not path.is_file() or path.suffix.lower() in ("", ".txt", ".md"):
        return path.is_dir()
    from whenabouts.batch.inputs import Inputs

    first = next(Inputs(path).items(path.name, path), None)
    return not (first and isinstance(first.content, Path))


def _ask_many(
    collector: "Collector", inputs: list[str], questions: list[str], corrections: Path | None, as_json: bool
) -> None:
    from whenabouts.batch.inputs import Inputs
    from whenabouts.view.answer_list import print_cited_answers

    given = Inputs(paths(inputs), exclude=(corrections,) if corrections else ())
    chronology, answers = collector.answers(given, questions, corrections)
    if not chronology.sources:
        raise InputError(f"There is no document in {', '.join(inputs)}.")
    if as_json:
        _print_json(chronology.to_dict() | {"answers": to_plain(answers)})
    else:
        print_cited_answers(chronology, answers)
    _warn(collector.skipped if as_json else chronology.warnings)
    if collector.skipped:
        raise typer.Exit(1)


def _print_json(result: object) -> None:
    print(json.dumps(result, ensure_ascii=sys.stdout.isatty(), indent=2))


def _warn(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(f"Warning: {printable(notice.message)}", file=sys.stderr)
