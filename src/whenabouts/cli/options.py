"""Options that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from whenabouts.documents import Document

FILE_HELP = "Text, PDF, Word, mail, HTML, Markdown or a table; or - for standard input."

Model = Annotated[str, typer.Option("--model", "-m", help="A shipped model, a model folder or a hub id.")]
Device = Annotated[
    Literal["cpu", "openvino", "cuda"],
    typer.Option(help="Where the model runs; openvino needs that extra, and cuda onnxruntime-gpu."),
]
Date = Annotated[str | None, typer.Option(help="When the text was written: 2024-02-12 or 2024-02-12T09:30.")]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read 03/04/2021. Left unsaid, such a date warns."),
]
Rules = Annotated[str, typer.Option(metavar="FILE", help="The rules that typical labels must obey.")]
Typical = Annotated[bool, typer.Option(help="Whether to say what is typical of each event; it takes longer.")]
Cache = Annotated[bool, typer.Option(help="Whether to keep each document's analysis on disk, for next time.")]
Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The folder of data sets. Default: $WHENABOUTS_DATA, or ./data."),
]


def read_input(file: str) -> "Document":
    """The document in a file, or on standard input for "-"."""
    from whenabouts.documents.reading import read, read_stream

    return read_stream(sys.stdin.buffer, "Standard input") if file == "-" else read(file)
