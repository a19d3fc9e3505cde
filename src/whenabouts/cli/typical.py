"""`whenabouts typical`."""

import json
import sys
from typing import Annotated

import typer

from whenabouts.cli import options


def typical(
    text: Annotated[str, typer.Argument(help="A sentence or a few, or - for standard input.")],
    explain: Annotated[
        bool, typer.Option("--explain", help="List the rules that bear on each event.")
    ] = False,
    rules: options.Rules = "sleer",
    model: options.Model = "base",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not charts.")] = False,
    device: options.Device = "cpu",
) -> None:
    """Show how long, how often and when the events of a text typically happen."""
    from whenabouts.loading import load
    from whenabouts.typical.commonsense import TOWER
    from whenabouts.view.distributions import print_distributions

    nlp = load(model, rules=rules, device=device)
    nlp.runtime.folder.tower(TOWER)
    doc = nlp(options.read_input("-") if text == "-" else text)
    reasons = nlp.explain(doc) if explain else {}
    if as_json:
        result = doc.to_dict()
        for event in result["events"] if explain else ():
            event["rules"] = [
                {"family": r.family, "rule": str(r.rule), "sentence": r.sentence, "truth": round(r.truth, 4)}
                for r in reasons[event["id"]]
            ]
        print(json.dumps(result, ensure_ascii=sys.stdout.isatty(), indent=2))
    elif doc.events:
        print_distributions(doc, reasons)
    else:
        print("No events were found in the text.", file=sys.stderr)
