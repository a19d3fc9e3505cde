"""`whenabouts batch`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

import typer

from whenabouts.cli import options
from whenabouts.errors import InputError


def batch(
    records: Annotated[
        str, typer.Argument(metavar="IN", help='JSON Lines with "text", gzipped or not, or -.')
    ],
    output: Annotated[str, typer.Option("--output", "-o", help="The JSON Lines file to write, or -.")],
    model: options.Model = "base",
    date: Annotated[str | None, typer.Option(help='The date of records that have no "date".')] = None,
    day_first: options.DayFirst = None,
    typical: options.Typical = True,
    rules: options.Rules = "sleer",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")] = False,
) -> None:
    """Analyse many texts: one line of JSON out for each record in, in order."""
    from tqdm import tqdm

    from whenabouts.batch import analyse_lines
    from whenabouts.loading import load
    from whenabouts.text.decoding import read_lines, stream_lines
    from whenabouts.timex import parse_reference
    from whenabouts.view.terminal import printable

    parse_reference(date)
    lines = stream_lines(sys.stdin.buffer, "Standard input") if records == "-" else read_lines(records)
    # Counting takes a second pass, which a pipe does not allow.
    countable = records != "-" and (Path(records).is_file() or not Path(records).exists())
    total = sum(1 for line in read_lines(records) if line.strip()) if countable else None
    nlp = load(model, rules=rules, typical=typical, day_first=day_first)
    done = failed = 0
    with _writing(output, overwrite) as file:
        for result in tqdm(analyse_lines(nlp, lines, date=date), total=total, unit="text", disable=None):
            print(json.dumps(result, ensure_ascii=False), file=file, flush=True)
            done += 1
            if "error" in result:
                failed += 1
                tqdm.write(printable(f"Line {result['line']}: {result['error']}"), file=sys.stderr)
    print(f"Analysed {done - failed:,} of {done:,} records.", file=sys.stderr)
    if failed:
        raise typer.Exit(1)


@contextmanager
def _writing(output: str, overwrite: bool) -> Iterator[TextIO]:
    """Results go to OUT.partial, which becomes OUT when it is whole and stays if the run is cut short."""
    if output == "-":
        yield sys.stdout
        return
    path = Path(output).resolve()
    partial = path.with_name(f"{path.name}.partial")
    if path.exists() and not path.is_file():
        raise InputError(f"{output} is not a regular file. Name one, or - for standard output.")
    for taken in (path, partial):
        if taken.exists() and not overwrite:
            raise InputError(f"{taken} exists. Pass --overwrite to replace it, or choose another output.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # An id may hold half of a surrogate pair; escaped, it is the JSON that came in.
    with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        try:
            yield file
        except BaseException:
            print(f"The results so far are in {partial}.", file=sys.stderr)
            raise
    partial.replace(path)
