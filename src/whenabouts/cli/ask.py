"""`whenabouts ask`."""

import json
import sys
from typing import Annotated

import typer

from whenabouts.cli import options


def ask(
    file: Annotated[str, typer.Argument(metavar="FILE", help=options.FILE_HELP)],
    questions: Annotated[
        list[str], typer.Argument(metavar="QUESTION...", help='Such as "When did Dana quit?".')
    ],
    date: options.Date = None,
    model: options.Model = "base",
    day_first: options.DayFirst = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")] = False,
    device: options.Device = "cpu",
) -> None:
    """Answer questions about what happens when in a text."""
    from whenabouts.loading import load
    from whenabouts.questions.answering import checked_questions
    from whenabouts.timex import parse_reference
    from whenabouts.view.answer_list import print_answers
    from whenabouts.view.terminal import printable

    # Whatever can be wrong with the request shows before the model is loaded.
    parse_reference(date)
    checked_questions(questions)
    text = options.read_input(file)
    nlp = load(model, typical=False, day_first=day_first, device=device)
    doc = nlp(text, date=date, questions=questions)
    if as_json:
        print(json.dumps(doc.to_dict(), ensure_ascii=sys.stdout.isatty(), indent=2))
    else:
        print_answers(doc)
        for notice in doc.warnings:
            print(f"Warning: {printable(notice.message)}", file=sys.stderr)
