"""Options that several commands share."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

Model = Annotated[str, typer.Option("--model", "-m", help="A shipped model, a model folder or a hub id.")]
Device = Annotated[
    Literal["cpu", "cuda"], typer.Option(help="Where the model runs; cuda needs onnxruntime-gpu.")
]
Date = Annotated[str | None, typer.Option(help="When the text was written: 2024-02-12 or 2024-02-12T09:30.")]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read 03/04/2021. Left unsaid, such a date warns."),
]
Rules = Annotated[str, typer.Option(metavar="FILE", help="The rules that typical labels must obey.")]
Typical = Annotated[bool, typer.Option(help="Whether to say what is typical of each event; it takes longer.")]
Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder of data sets. Default: $WHENABOUTS_DATA, or ./data."),
]


def read_input(file: str) -> str:
    """The text of a plain, HTML or Markdown file, or of standard input for "-"."""
    from whenabouts.documents.reading import read_document, stream_document

    return stream_document(sys.stdin.buffer, "Standard input") if file == "-" else read_document(file)
