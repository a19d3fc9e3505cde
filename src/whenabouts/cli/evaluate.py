"""`whenabouts evaluate`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from whenabouts.cli import options

# Named here so that --help need not import the benchmarks; a test keeps the two lists alike.
BENCHMARKS = (
    "matres",
    "events",
    "status",
    "times",
    "anchors",
    "containment",
    "typical",
    "cloze",
    "udst",
    "timebank",
    "mctaco",
)


def evaluate(
    benchmark: Annotated[str, typer.Argument(help=f"One of: {', '.join(BENCHMARKS)}.")],
    model: options.Model = "base",
    data: options.Data = None,
    rules: options.Rules = "sleer",
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Score held-out training data, not the test split: for tuning.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Score a model on a public benchmark, beside a trivial baseline and a 95% bootstrap interval."""
    from whenabouts.evaluation import benchmarks
    from whenabouts.evaluation.report import as_table

    if benchmark not in BENCHMARKS:
        raise typer.BadParameter(f"Choose from: {', '.join(BENCHMARKS)}.", param_hint="BENCHMARK")
    scores = benchmarks.evaluate(benchmark, model=model, data=data, rules=rules, held_out=held_out)
    print(json.dumps([asdict(score) for score in scores], indent=2) if as_json else as_table(scores))
