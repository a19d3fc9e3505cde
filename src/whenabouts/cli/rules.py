"""`whenabouts rules`: check a rule file, or list what it expands to."""

from typing import Annotated

import typer

app = typer.Typer(help="Check or list a file of soft logic rules.", no_args_is_help=True)

File = Annotated[str, typer.Argument(metavar="FILE", help='A rule file, or "sleer" for the shipped rules.')]


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


@app.command()
def check(file: File) -> None:
    """Name each rule that can never be violated or never be satisfied, and exit 1 if there is one."""
    from whenabouts.logic import load_rules

    rules = load_rules(file)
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
) -> None:
    """Print every rule with its label variables filled in. The output is itself a rule file."""
    from whenabouts.logic import load_rules

    rules = load_rules(file)
    for rule in rules:
        if english:
            typer.echo(f"# {rules.describe(rule)}.")
        typer.echo(str(rule))
