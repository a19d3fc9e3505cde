"""`whenabouts batch`."""

import sys
from contextlib import redirect_stdout
from enum import StrEnum
from typing import Annotated

import typer

from whenabouts.cli import options


class InputFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"


def batch(
    records: Annotated[
        str,
        typer.Argument(
            metavar="IN", help="JSON Lines or CSV, gzipped or not; Parquet; a folder of documents; or -."
        ),
    ],
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", help="A .jsonl, .json, .csv, .tsv or .parquet file, or -. With --ray, a folder."
        ),
    ],
    model: options.Model = "base",
    date: Annotated[str | None, typer.Option(help='The date of records that have no "date".')] = None,
    day_first: Annotated[
        bool | None,
        typer.Option(
            "--day-first/--month-first",
            help="How to read 03/04/2021. Left unsaid, it warns in a text and fails as a record's date.",
        ),
    ] = None,
    typical: options.Typical = True,
    rules: options.Rules = "sleer",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a run that was cut short.")] = False,
    question: Annotated[
        list[str] | None, typer.Option(help="A question to ask of every record. Repeat it for more.")
    ] = None,
    text_key: Annotated[str | None, typer.Option(help='The key or column of texts, if not "text".')] = None,
    date_key: Annotated[str | None, typer.Option(help='The key or column of dates, if not "date".')] = None,
    id_key: Annotated[str | None, typer.Option(help='The key or column of ids, if not "id".')] = None,
    input_format: Annotated[
        InputFormat | None, typer.Option(help="The format of IN, where its name does not say.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many processes, each with its own model. Default: 1, or all that fit on Ray."
        ),
    ] = None,
    device: options.Device = "cpu",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Ray cluster at HOST:PORT, or auto.")
    ] = None,
    shard_size: Annotated[
        int | None, typer.Option(min=1, help="With --ray, the most records in a shard. Default: 1,000.")
    ] = None,
) -> None:
    """Analyse many texts: one result out for each record in, in order."""
    if shard_size and ray is None:
        raise typer.BadParameter("--shard-size needs --ray.")
    from whenabouts.batch import Keys, Settings, Source, run

    keys = Keys(text=text_key, date=date_key, id=id_key)
    source = Source(records, keys, input_format.value if input_format else None)
    settings = Settings(
        model=model,
        rules=rules,
        typical=typical,
        day_first=day_first,
        device=device,
        date=date,
        questions=tuple(question or ()),
    )
    if ray is None:
        summary = run(
            source, output, settings, workers=workers or 1, resume=resume, overwrite=overwrite, progress=True
        )
    else:
        from whenabouts.integrations.ray_batch import SHARD_RECORDS, run_on_ray

        with redirect_stdout(sys.stderr):  # Ray prints its news of dead workers.
            summary = run_on_ray(
                source,
                output,
                settings,
                address=ray,
                workers=workers,
                shard_size=shard_size or SHARD_RECORDS,
                resume=resume,
                overwrite=overwrite,
                progress=True,
            )
    print(f"Analysed {summary.records - summary.failed:,} of {summary.records:,} records.", file=sys.stderr)
    if summary.undated:
        print(
            f'{summary.undated:,} had no date to count "yesterday" from: see --date and --date-key.',
            file=sys.stderr,
        )
    if summary.failed:
        raise typer.Exit(1)
