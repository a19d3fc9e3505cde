"""`whenabouts rules`: check a rule file, or list what it expands to."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from whenabouts.logic import RuleSet

app = typer.Typer(help="Check or list a file of soft logic rules.", no_args_is_help=True)


class SignatureName(StrEnum):
    sleer = "sleer"
    order = "order"
    answers = "answers"


File = Annotated[
    str, typer.Argument(metavar="FILE", help='A rule file, or a shipped one: "sleer", "order" or "answers".')
]
Predicates = Annotated[
    SignatureName | None,
    typer.Option("--signature", help="The shipped file whose predicates FILE uses. For your own: sleer."),
]


def _load(file: str, signature: str | None) -> "RuleSet":
    from whenabouts.logic import SIGNATURES, load_rules
    from whenabouts.logic.ruleset import is_file

    default = file if file in SIGNATURES and not is_file(file) else "sleer"
    return load_rules(file, SIGNATURES[signature or default])


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


@app.command()
def check(file: File, signature: Predicates = None) -> None:
    """Name each rule that can never be violated or never be satisfied, and exit 1 if there is one."""
    rules = _load(file, signature)
    if not rules:
        typer.echo(f"{file} holds no rules. Write one a line, as  name weight: body -> head", err=True)
        raise typer.Exit(1)
    problems = rules.check()
    for problem in problems:
        typer.echo(f"{file}: {problem}")
    size = f"{_count(len(rules), 'rule', 'rules')} in {_count(len(rules.families), 'family', 'families')}"
    typer.echo(f"{size}, {_count(len(problems), 'problem', 'problems')}.", err=True)
    if problems:
        raise typer.Exit(1)


@app.command()
def show(
    file: File,
    english: Annotated[bool, typer.Option("--english", help="Put each rule in words, as a comment.")] = False,
    signature: Predicates = None,
) -> None:
    """Print every rule with its label variables filled in. The output is itself a rule file."""
    rules = _load(file, signature)
    for rule in rules:
        if english:
            typer.echo(f"# {rules.describe(rule)}.")
        typer.echo(str(rule))
