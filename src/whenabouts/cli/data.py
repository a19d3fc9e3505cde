"""`whenabouts data`: list and download the public data sets."""

import json
from typing import Annotated

import typer

from whenabouts.cli import options
from whenabouts.errors import InputError

app = typer.Typer(help="List or download the public sets for training and evaluation.", no_args_is_help=True)


@app.command("list")
def list_sets(
    data: options.Data = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Name each set, say whether the folder holds it, and give its terms."""
    from whenabouts.corpora.catalogue import data_sets
    from whenabouts.corpora.download import state
    from whenabouts.corpora.location import data_folder

    rows = [
        {"name": one.name, "state": state(one, data_folder(data)), "about": one.about, "terms": one.terms}
        for one in data_sets().values()
    ]
    if as_json:
        print(json.dumps(rows, indent=2))
    else:
        for row in rows:
            print("{name:<10}{state:<11}{about} (terms: {terms})".format_map(row))


@app.command()
def download(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help='Sets from `data list`, or "all".')],
    data: options.Data = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A host to use in place of GitHub's, with the same paths."),
    ] = None,
    accept_different: Annotated[
        bool, typer.Option("--accept-different", help="Keep a file whose checksum is not the expected one.")
    ] = False,
) -> None:
    """Download sets from their sources, and verify them. Run again, it skips the files that it has."""
    from whenabouts.corpora.catalogue import choose
    from whenabouts.corpora.download import download as download_sets

    try:
        choose(names)
    except InputError as error:
        raise typer.BadParameter(str(error), param_hint="NAME") from None
    download_sets(names, data, mirror=mirror, accept_different=accept_different)
