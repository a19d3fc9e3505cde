"""Cross-validation of an MC-TACO recipe over the dev split, which gives the recipe its `options.bias`.

    python benchmarks/mctaco_folds.py recipes/mctaco.toml --data DIR

Each fold's sentences are judged by a tower that has not seen them. The log-odds are kept under --runs, so the
command resumes.
"""

import argparse
import logging
from pathlib import Path

import numpy as np

from whenabouts.corpora.location import data_folder
from whenabouts.corpora.mctaco import ATTRIBUTES, read_candidates
from whenabouts.corpora.splits import fold_of
from whenabouts.evaluation.metrics import percentage
from whenabouts.evaluation.transfer import candidate_odds, question_counts
from whenabouts.training.recipe import read_recipe
from whenabouts.training.study import Study
from whenabouts.training.tasks.classification import FOLDS, McTaco


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", type=Path, default=Path("runs/folds"))
    parser.add_argument("--folds", type=int, nargs="+", default=range(FOLDS))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args(arguments)
    study = Study(given.runs, data_folder(given.data))

    def judged(fold):
        recipe = read_recipe(given.recipe, [*given.set, f"options.fold={fold}", "options.bias=0.0"])
        unseen = [c for c in read_candidates(study.data, "dev") if fold_of(c.sentence, FOLDS) == fold]
        tower = McTaco(recipe).tower
        odds = study.measured(
            recipe, lambda nlp: candidate_odds(nlp.runtime, tower, unseen).tolist(), keep=False
        )
        return [(c, value) for c, value in zip(unseen, odds, strict=True) if c.category in ATTRIBUTES]

    candidates, odds = zip(*(pair for fold in given.folds for pair in judged(fold)), strict=True)
    print("| bias | EM, three categories | F1 |\n|---|---|---|")
    for bias in np.arange(-2, 2.5, 0.5):
        counts = question_counts(candidates, np.array(odds) + bias > 0)
        print(
            f"| {bias:g} | {' | '.join(f'{percentage(rows.sum(axis=0)):.1f}' for rows in counts.values())} |"
        )


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("whenabouts").setLevel(logging.INFO)
    main()
