"""Tables 4, 5 and 6 of Dong et al. (2022) on a small encoder, beside the paper's figures.

    python benchmarks/dong_tables.py --data data --seeds 1

Every model is trained by a recipe of recipes/tables, and scored through the pipeline. Models and scores are
kept under --runs, so the command resumes. λ is chosen on held-out training passages.
"""

import argparse
import json
import logging
from pathlib import Path

import numpy as np

from whenabouts.corpora.location import data_folder
from whenabouts.encoder.folder import open_model
from whenabouts.evaluation import torque
from whenabouts.evaluation.metrics import f1, paired_bootstrap, percentage
from whenabouts.evaluation.narrative import matres_counts
from whenabouts.training.recipe import read_recipe
from whenabouts.training.study import Study

RECIPES = Path(__file__).parents[1] / "recipes/tables"
# Whether each row has the POS objective, and the question constraints.
ROWS = {"no auxiliary": (0, 0), "+QC": (0, 1), "+POS": (1, 0), "+POS +QC": (1, 1)}
TABLE_4 = ("75.2 / 51.1 / 34.5", "75.7 / 51.3 / 36.2", "75.8 / 50.7 / 35.6", "76.0 / 51.2 / 36.7")
TABLE_5 = {
    0.3: ("57.3 / 37.9 / 20.1", "68.5 / 39.4 / 25.1"),
    0.5: ("73.3 / 46.3 / 32.0", "74.3 / 48.5 / 34.5"),
    1.0: (TABLE_4[0], TABLE_4[3]),
}
TABLE_6 = ("80.1", "80.6", "80.4", "80.7", "81.1")
TUNING_RATIO = 0.3


class Tables:
    def __init__(self, arguments):
        self.study = Study(arguments.runs, data_folder(arguments.data))
        self.data, self.seeds, self.changes = self.study.data, arguments.seeds, arguments.set
        encoder = [f"encoder={{name = {json.dumps(arguments.encoder)}, trunk_layers = {arguments.trunk}}}"]
        self.start = self.study.model(self.recipe("narrative", encoder if arguments.encoder else []))

    def recipe(self, name, changes):
        return read_recipe(RECIPES / f"{name}.toml", [*self.changes, *changes])

    def questions(self, row, weight, ratio, seed):
        pos, constraint = (weight * used if used else 0 for used in ROWS[row])
        options = f"options={{pos = {pos}, constraint = {constraint}, ratio = {ratio}}}"
        return self.recipe(
            "questions", [f"start.model={json.dumps(str(self.start))}", options, f"seed={seed}"]
        )

    def torque(self, row, weight, ratio):
        def count(nlp):
            sheets = torque.read_sheets(self.data, held_out=False)
            return list(torque.sheet_counts(sheets, torque.predict(nlp, sheets)).values())

        return sum(self.counts(self.questions(row, weight, ratio, seed), count) for seed in self.seeds)

    def matres(self, row, weight):
        total = 0
        for seed in self.seeds:
            start = self.study.model(self.questions(row, weight, 1.0, seed)) if row else self.start
            changes = [f"start.model={json.dumps(str(start))}", f"seed={seed}"]
            recipe = self.recipe("matres", changes + ["start.tower=questions"] * bool(row))
            total += self.counts(recipe, lambda nlp: [matres_counts(nlp, self.data, held_out=False)[0]])
        return total

    def counts(self, recipe, count):
        """[measures, documents, counts]. Summed over seeds, they give the mean of the seeds' scores."""
        return np.array(self.study.measured(recipe, lambda nlp: np.array(count(nlp)).tolist()))

    def held_out(self, row, weight):
        folders = (self.study.model(self.questions(row, weight, TUNING_RATIO, seed)) for seed in self.seeds)
        figures = [open_model(folder).tower("questions").provenance.held_out for folder in folders]
        return np.mean([(each["answer F1"], each["exact match"]) for each in figures], axis=0)


def cells(counts, baseline, metric):
    """Each measure's score and, beside another model's, the paired interval of the difference."""
    for ours, theirs in zip(counts, baseline, strict=True):
        low, high = paired_bootstrap(ours, theirs, metric)
        yield f"{metric(ours.sum(axis=0)):.1f}" + (
            f" ({low:+.1f} to {high:+.1f})" if counts is not baseline else ""
        )


def show(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", type=Path, default=Path("runs/tables"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--weights", type=float, nargs="+", default=[0.001, 0.1, 1.0], help="The λs to try.")
    parser.add_argument("--encoder", help="Another encoder, with --trunk frozen layers.")
    parser.add_argument("--trunk", type=int, default=8)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="For every recipe.")
    given = parser.parse_args(arguments)
    study, (plain, *_, both) = Tables(given), ROWS
    print(
        f"Seeds: {len(study.seeds)}. In brackets: the 95% paired bootstrap interval of the gain over the row"
    )
    print("without auxiliary objectives, or without transfer.")

    tuned = {0: study.held_out(plain, 0)} | {weight: study.held_out(both, weight) for weight in given.weights}
    weight = max(given.weights, key=lambda weight: tuned[weight].sum())
    rows = [[f"{key:g}", *(f"{value:.1f}" for value in values)] for key, values in tuned.items()]
    show(
        f"λ1 = λ2, with {TUNING_RATIO:.0%} of the data; {weight:g} is used", ["λ", "held-out F1", "EM"], rows
    )

    header = [*torque.MEASURES, "the paper"]
    scores = {row: study.torque(row, weight, 1.0) for row in ROWS}
    rows = [
        [row, *cells(scores[row], scores[plain], percentage), paper]
        for row, paper in zip(ROWS, TABLE_4, strict=True)
    ]
    show("Table 4: TORQUE dev", ["objectives", *header], rows)

    rows = []
    for ratio, papers in TABLE_5.items():
        pair = [study.torque(row, weight, ratio) for row in (plain, both)]
        for row, counts, paper in zip((plain, both), pair, papers, strict=True):
            rows.append([f"{ratio:.0%}", row, *cells(counts, pair[0], percentage), paper])
    show("Table 5: TORQUE dev, by the share of the data", ["data", "objectives", *header], rows)

    scores = {row: study.matres(row, weight) for row in (None, *ROWS)}
    rows = [
        [f"TORQUE, {row}" if row else "no transfer", *cells(counts, scores[None], f1), paper]
        for (row, counts), paper in zip(scores.items(), TABLE_6, strict=True)
    ]
    show("Table 6: MATRES", ["starts from", "F1", "the paper"], rows)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("whenabouts").setLevel(logging.INFO)
    main()
