"""SLEER's ablation (its Table 6): the whole encoder learns without rules, with hard and with soft ones.

    python benchmarks/sleer_ablation.py recipes/paper/sleer-roberta.toml --data DIR

The models learn from mined tuples alone. Every label scored is a head's likeliest, with no decoding, as in
the paper. Scores are kept under --runs, so the command resumes.
"""

import argparse
import logging
from pathlib import Path

import numpy as np

from whenabouts.corpora.location import data_folder
from whenabouts.evaluation.commonsense import intrinsic_sets, udst
from whenabouts.training.recipe import read_recipe
from whenabouts.training.study import Study
from whenabouts.typical.commonsense import typical_logits

VARIANTS = {"BASE": "none", "+Hard Rule": "hard", "+Soft Rule": "soft"}


def distances(nlp, data):
    _, likeliest, broken, _ = udst(nlp, data, held_out=False)
    found = {"UDS-T test, all judgements": likeliest.value}
    for each in intrinsic_sets(data, gaps=False):
        if (field := each.items[0].field) in ("duration", "frequency"):
            logits = typical_logits(nlp.runtime, [(item.sentence, [item.span]) for item in each.items])[field]
            apart = np.abs(logits.argmax(axis=1) - [item.gold for item in each.items])
            found[f"{each.source} {field}"] = float(apart.mean())
    return found | {"% that break a rule": broken.value}


def cell(values):
    return f"{np.mean(values):.2f}" + (f" ± {np.std(values, ddof=1):.2f}" if len(values) > 1 else "")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", type=Path, default=Path("runs/ablation"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[30, 45, 60])
    parser.add_argument("--logic", nargs="+", choices=VARIANTS.values(), default=VARIANTS.values())
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args(arguments)
    study = Study(given.runs, data_folder(given.data))

    def measured(logic, seed):
        recipe = read_recipe(given.recipe, [*given.set, f"options.logic={logic}", f"seed={seed}"])
        return study.measured(recipe, lambda nlp: distances(nlp, study.data), keep=False)

    rows = {
        name: [measured(logic, seed) for seed in given.seeds]
        for name, logic in VARIANTS.items()
        if logic in given.logic
    }
    columns = list(next(iter(rows.values()))[0])
    print(f"| distance | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, runs in rows.items():
        print(f"| {name} | {' | '.join(cell([run[column] for run in runs]) for column in columns)} |")


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("whenabouts").setLevel(logging.INFO)
    main()
