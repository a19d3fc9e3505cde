"""`whenabouts evaluate`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from whenabouts.cli import options

# Named here so that --help need not import the benchmarks; a test keeps the two lists alike.
BENCHMARKS = (
    "chronology",
    "matres",
    "events",
    "status",
    "times",
    "wikiwars",
    "anchors",
    "containment",
    "tdg",
    "maccrobat",
    "typical",
    "cloze",
    "udst",
    "timebank",
    "mctaco",
    "torque",
    "ecbplus",
    "questions",
)


def evaluate(
    benchmark: Annotated[str, typer.Argument(help=f"One of: {', '.join(BENCHMARKS)}.")],
    model: options.Model = "base",
    data: options.Data = None,
    rules: options.Rules = "sleer",
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Score held-out training data, not the test split: for tuning.")
    ] = False,
    predictions: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="For torque: answer the unlabelled test split, for the leaderboard."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    device: options.Device = "cpu",
) -> None:
    """Score a model on a public benchmark, beside a trivial baseline and a 95% bootstrap interval."""
    from whenabouts.evaluation import benchmarks
    from whenabouts.evaluation.report import as_table

    if benchmark not in BENCHMARKS:
        raise typer.BadParameter(f"Choose from: {', '.join(BENCHMARKS)}.", param_hint="BENCHMARK")
    if predictions and (benchmark != "torque" or held_out):
        raise typer.BadParameter("It is for torque's test split only.", param_hint="--predictions")
    if predictions:
        count = benchmarks.predict_torque(predictions, model=model, data=data, device=device)
        print(f"Wrote the answers to {count:,} questions to {predictions}.", file=sys.stderr)
        return
    scores = benchmarks.evaluate(
        benchmark, model=model, data=data, rules=rules, held_out=held_out, device=device
    )
    print(json.dumps([asdict(score) for score in scores], indent=2) if as_json else as_table(scores))
