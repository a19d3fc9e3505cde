"""The claim of Dong et al. (2022, Table 5), by their own method: auxiliary objectives help with little data.

    python benchmarks/dong_ablation.py --data DIR --recipe recipes/tables/joint.toml

Each model is scored on TORQUE's dev split. The default recipe is the paper's own, which needs a GPU. Scores
are kept under --runs, so the command resumes.
"""

import argparse
import logging
from pathlib import Path

import numpy as np

from whenabouts.corpora.location import data_folder
from whenabouts.evaluation import torque
from whenabouts.evaluation.metrics import paired_bootstrap, percentage
from whenabouts.training.recipe import read_recipe
from whenabouts.training.study import Study

RECIPE = Path(__file__).parents[1] / "recipes/paper/dong-torque.toml"


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--recipe", type=Path, default=RECIPE)
    parser.add_argument("--runs", type=Path, default=Path("runs/ablation"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--weights", type=float, nargs="+", default=[0, 0.001, 0.1], help="λ1 = λ2")
    parser.add_argument("--ratio", type=float, default=0.3, help="the share of the training documents")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args(arguments)
    study = Study(given.runs, data_folder(given.data))
    sheets = torque.read_sheets(study.data, held_out=False)

    def count(nlp):
        return [rows.tolist() for rows in torque.sheet_counts(sheets, torque.predict(nlp, sheets)).values()]

    def counts(weight, seed):
        options = {"pos": float(weight), "constraint": float(weight), "ratio": given.ratio}
        changes = [*given.set, f"seed={seed}", *(f"options.{key}={value}" for key, value in options.items())]
        return study.measured(read_recipe(given.recipe, changes), count, keep=False)

    # For each λ: [measures, seeds, passages, 2].
    found = {w: np.stack([counts(w, seed) for seed in given.seeds], axis=1) for w in given.weights}
    print(
        "The mean, each seed's score, and the 95% paired bootstrap interval of the gain over the first row."
    )
    print(f"\n| λ1 = λ2 | {' | '.join(torque.MEASURES)} |\n|---|---|---|---|")
    for weight, measures in found.items():
        cells = []
        for ours, first in zip(measures, found[given.weights[0]], strict=True):
            scores = [percentage(seed.sum(axis=0)) for seed in ours]
            low, high = paired_bootstrap(ours.sum(axis=0), first.sum(axis=0), percentage)
            gain = f"; {low:+.1f} to {high:+.1f}" * (weight != given.weights[0])
            cells.append(f"{np.mean(scores):.1f} ({', '.join(f'{score:.1f}' for score in scores)}{gain})")
        print(f"| {weight:g} | {' | '.join(cells)} |")


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("whenabouts").setLevel(logging.INFO)
    main()
