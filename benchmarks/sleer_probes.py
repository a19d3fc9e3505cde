"""Controlled tests of SLEER's rules, with linear heads on the frozen trunk, which train in seconds.

python benchmarks/sleer_probes.py recipes/sleer.toml --data DIR
python benchmarks/sleer_probes.py recipes/sleer.toml --data DIR --sweep spread=0,0.7 alpha=0.3,1,3

The recipe gives the encoder, the tuples and the options. The heads learn from the tuples alone, through the
task's own labels and loss. Every label scored is a head's likeliest, with no decoding, as in the paper.
No test data is read. --sweep prints its own table and nothing else.
"""

import argparse
import logging
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from whenabouts.corpora.location import data_folder
from whenabouts.corpora.splits import is_held_out
from whenabouts.encoder import pretrained
from whenabouts.encoder.folder import AdapterSpec, open_model
from whenabouts.encoder.heads import span_vectors
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import DataError, RecipeError, RuleError, WhenaboutsError
from whenabouts.logic import PREDICATE_OF, RuleSet
from whenabouts.mining import MinedTuple, read_tuples
from whenabouts.scales import DIMENSIONS, UNITS
from whenabouts.text.english import load_parser
from whenabouts.training.activations import Activations
from whenabouts.training.examples import Batch, Example
from whenabouts.training.network import Network
from whenabouts.training.recipe import Recipe, Source, read_recipe
from whenabouts.training.task import Reading
from whenabouts.training.tasks.typical import CommonSense, draw
from whenabouts.typical.commonsense import UNARY

VARIANTS = {"BASE": "none", "+Hard Rule": "hard", "+Soft Rule": "soft"}
SEEDS = (30, 45, 60)
EPOCHS, BATCH, RATE = 2, 512, 3e-3
#: Wider than the recipe's, so that a few dozen verbs have enough held-out mentions.
HELD_OUT = 0.2
SKEW = 2
#: These have no typical duration of their own, and would be most of the mentions.
LIGHT_VERBS = ("be", "have", "get", "do", "take", "spend", "last", "make", "go")

Heads = Mapping[str, torch.nn.Linear]


@dataclass(frozen=True)
class Mention:
    """A tuple, and its rows of `Lab.vectors`: one, or three for a connective and its two events."""

    mined: MinedTuple
    rows: range


@dataclass(frozen=True)
class Exam:
    """Events to label in one dimension: their rows of `Lab.vectors`, and [events, units] gold shares."""

    dimension: str
    rows: np.ndarray
    gold: np.ndarray

    @classmethod
    def of(cls, dimension: str, mentions: Iterable[Mention]) -> "Exam":
        alike = [m for m in mentions if m.mined.dimension == dimension]
        if not alike:
            raise DataError(f"There is no {dimension} item to score. Use more data.")
        gold = np.eye(len(UNITS))[[UNITS.index(m.mined.value) for m in alike]]
        return cls(dimension, np.array([m.rows[0] for m in alike]), gold)

    def distance(self, chosen: np.ndarray) -> float:
        return float((self.gold * np.abs(np.arange(len(UNITS)) - chosen[:, None])).sum(axis=1).mean())

    def constant(self) -> float:
        return min(self.distance(np.full(len(self.rows), unit)) for unit in range(len(UNITS)))


class Lab:
    """Every event's vector, pooled once, and heads trained on them."""

    def __init__(self, recipe: Recipe, data: Path, udst_share: float) -> None:
        if not recipe.start or recipe.task != "commonsense":
            raise RecipeError("Give a commonsense recipe whose [start] names a model, as recipes/sleer.toml.")
        self.recipe, config = recipe, open_model(recipe.start.model).config
        folder = pretrained.verified_encoder(config.encoder)
        longest = pretrained.Architecture.read(folder / pretrained.CONFIG).longest
        self.tokenizer = Tokenizer(folder / pretrained.TOKENIZER, longest)
        self._examples: list[Example] = []
        self._count = 0
        task = self.task(logic="none", spread=0.0)

        self.training: list[Mention] = []
        self.held_out: list[Mention] = []
        for path in filter(None, (source.path for source in recipe.data)):
            for document, mention in self._mentions(task, draw(read_tuples(path), task.options.most)):
                (self.held_out if is_held_out(document, HELD_OUT) else self.training).append(mention)
        self.exams = {f"held-out {name}": Exam.of(name, self.held_out) for name in ("duration", "frequency")}

        reading = Reading(data, self.tokenizer, config.window_tokens, HELD_OUT, 1.0)
        judged = [e for side in task.examples(Source(corpus="udst", share=udst_share), reading) for e in side]
        if not judged:
            raise DataError("No UDS-T document falls in this share. Raise --udst-share.")
        rows = np.concatenate([self._add(example) for example in judged])
        gold = np.concatenate([example.targets["duration"].wanted for example in judged])
        self.exams["UDS-T train"] = Exam("duration", rows, gold)

        activations = Activations(config.encoder)
        network = Network(folder, config.encoder.trunk_layers, AdapterSpec(kind="none"), {}, 0.0)
        activations.fill(network, self._examples, 0, 1)
        activations.refresh()
        cpu = torch.device("cpu")
        pooled = [span_vectors(activations.read([e], cpu).numpy(), e.rows) for e in self._examples]
        self.vectors = torch.from_numpy(np.concatenate(pooled))
        # A few of the encoder's features dwarf the others, and would set the pace of learning.
        seen = self.vectors[[mention.rows[0] for mention in self.training]]
        self.vectors.sub_(seen.mean(dim=0)).div_(seen.std(dim=0) + 1e-6)

    def task(self, **options: object) -> CommonSense:
        return CommonSense(self.recipe.model_copy(update={"options": self.recipe.options | options}))

    def train(self, task: CommonSense, mentions: Sequence[Mention], seed: int) -> Heads:
        # A tuple's targets depend only on its label and on the counts of all labels. `from_tuples` counts
        # first and is lazy after that, so one tuple of each label is enough to rewrite and tokenize.
        first = {(m.mined.dimension, m.mined.value): m for m in mentions}
        chosen = set(map(id, first.values()))
        ordered = [m.mined for m in (*first.values(), *(m for m in mentions if id(m) not in chosen))]
        examples = islice(task.from_tuples(ordered, self.tokenizer), len(first))
        alike = {label: example for label, (_, example) in zip(first, examples, strict=True)}

        order = random.Random(seed)
        shuffled, batches = order.sample(mentions, len(mentions)), []
        for start in range(0, len(shuffled), BATCH):
            group = shuffled[start : start + BATCH]
            batch = Batch.of([alike[m.mined.dimension, m.mined.value] for m in group])
            batches.append((batch, np.array([row for m in group for row in m.rows])))

        torch.manual_seed(seed)
        width = self.vectors.shape[1]
        heads = torch.nn.ModuleDict({h: torch.nn.Linear(width, len(ls)) for h, ls in DIMENSIONS.items()})
        optimizer, steps = torch.optim.AdamW(heads.parameters(), lr=RATE), EPOCHS * len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
        for _ in range(EPOCHS):
            for batch, rows in order.sample(batches, len(batches)):
                vectors = self.vectors[rows]
                logits = {h: heads[h](vectors)[targets.spans[:, 0]] for h, targets in batch.targets.items()}
                task.loss(logits, batch, batch).backward()
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
        return dict(heads.items())

    @torch.no_grad()
    def labels(self, heads: Heads, dimension: str, exam: Exam) -> np.ndarray:
        return heads[dimension](self.vectors[exam.rows]).argmax(dim=1).numpy()

    def distance(self, heads: Heads, exam: Exam) -> float:
        return exam.distance(self.labels(heads, exam.dimension, exam))

    def violations(self, heads: Heads, rules: RuleSet) -> float:
        """The percentage of UDS-T's events whose likeliest labels break a one-step rule."""
        labels = {PREDICATE_OF[head]: self.labels(heads, head, self.exams["UDS-T train"]) for head in UNARY}
        return 100 * float(rules.violations(labels).mean())

    def _mentions(self, task: CommonSense, tuples: Iterable[MinedTuple]) -> list[tuple[str, Mention]]:
        return [
            (document, Mention(mined, self._add(example)))
            for mined in tuples
            for document, example in task.from_tuples([mined], self.tokenizer)
        ]

    def _add(self, example: Example) -> range:
        self._examples.append(example)
        self._count += len(example.rows)
        return range(self._count - len(example.rows), self._count)


def spread(values: Sequence[float], digits: int = 2) -> str:
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def compare(lab: Lab, title: str, settings: Mapping[str, Mapping[str, object]], names: Sequence[str]) -> None:
    """A row for each setting: the mean distance on each exam, and the standard deviation over the seeds."""
    exams = [lab.exams[name] for name in names]

    def row(name: str, options: Mapping[str, object]) -> list[str]:
        task = lab.task(**options)
        runs = [lab.train(task, lab.training, seed) for seed in SEEDS]
        distances = [spread([lab.distance(heads, exam) for heads in runs]) for exam in exams]
        return [name, *distances, spread([lab.violations(heads, task.rules) for heads in runs], 1)]

    columns = [f"{name} ({len(exam.rows):,})" for name, exam in zip(names, exams, strict=True)]
    rows = [["best constant", *(f"{exam.constant():.2f}" for exam in exams), ""]]
    rows += [row(*setting) for setting in settings.items()]
    show(title, ["distance", *columns, "% that break a rule"], rows)


def strict_rules() -> str:
    """The shipped rules, with D=>F and F=>D as the paper's Table 2 prints them."""
    text = files("whenabouts.logic").joinpath("sleer.rules").read_text(encoding="utf-8")
    for same_unit in ("DUR(e, $u) -> FREQ(e, >= $u)", "FREQ(e, $u) -> DUR(e, <= $u)"):
        if text.count(same_unit) != 1:
            raise RuleError(f"sleer.rules no longer has the one rule {same_unit}: update strict_rules.")
        text = text.replace(same_unit, same_unit.replace("=", ""))
    return text


def lemmas(mentions: Sequence[Mention]) -> list[str]:
    """Each event's verb, so that "slept" cannot tell what was hidden of "sleeps"."""
    words = [m.mined.sentence[slice(*m.mined.event)].lower() for m in mentions]
    distinct = sorted(set(words))
    parsed = load_parser().pipe((f"They {word} it." for word in distinct), disable=["parser"])
    lemma = {word: doc[1].lemma_ for word, doc in zip(distinct, parsed, strict=True)}
    return [lemma[word] for word in words]


def choose_verbs(mentions: Sequence[Mention], verbs: Sequence[str], count: int, least: int) -> list[str]:
    """A seeded draw of the verbs with `least` duration mentions, and as many in other unary dimensions."""
    durations, others = Counter[str](), Counter[str]()
    for mention, verb in zip(mentions, verbs, strict=True):
        if mention.mined.dimension in UNARY and verb not in LIGHT_VERBS:
            (durations if mention.mined.dimension == "duration" else others)[verb] += 1
    rich = sorted(verb for verb in durations if min(durations[verb], others[verb]) >= least)
    if len(rich) < 2:
        raise DataError(f"Fewer than two verbs have {least} mentions of each kind. Lower --least.")
    # Half at most, so that durations are still learnt from other common verbs.
    return sorted(random.Random(SEEDS[0]).sample(rich, min(count, len(rich) // 2)))


def skewed(mention: Mention) -> Mention:
    unit = UNITS[min(UNITS.index(mention.mined.value) + SKEW, len(UNITS) - 1)]
    return replace(mention, mined=replace(mention.mined, value=unit))


def recovered(clean: float, damaged: float, helped: float) -> str:
    """The share of what BASE lost to the damage that a variant wins back."""
    return f"{round(100 * (damaged - helped) / (damaged - clean))}%" if damaged > clean else "nothing lost"


def controlled(lab: Lab, count: int, least: int) -> None:
    """Spoil what the corpus says of some verbs' durations, and score those verbs' true held-out durations."""
    verbs = lemmas([*lab.training, *lab.held_out])
    seen, unseen = verbs[: len(lab.training)], verbs[len(lab.training) :]
    chosen = choose_verbs(lab.training, seen, count, least)
    exam = Exam.of("duration", (m for m, verb in zip(lab.held_out, unseen, strict=True) if verb in chosen))
    marked = [
        (m, verb in chosen and m.mined.dimension == "duration")
        for m, verb in zip(lab.training, seen, strict=True)
    ]
    corpora = {
        "clean": lab.training,
        "removed": [m for m, hit in marked if not hit],
        f"skewed by {SKEW} units": [skewed(m) if hit else m for m, hit in marked],
    }
    tasks = {variant: lab.task(logic=logic) for variant, logic in VARIANTS.items()}
    found = {
        (corpus, variant): [lab.distance(lab.train(task, mentions, seed), exam) for seed in SEEDS]
        for corpus, mentions in corpora.items()
        for variant, task in tasks.items()
    }
    means = {key: float(np.mean(distances)) for key, distances in found.items()}
    rows = []
    for (corpus, variant), distances in found.items():
        share = recovered(means["clean", "BASE"], means[corpus, "BASE"], means[corpus, variant])
        rows.append(
            [corpus, variant, spread(distances), "" if corpus == "clean" or variant == "BASE" else share]
        )
    show(
        "Controlled test", ["the verbs' durations", "model", "distance", "share of the loss recovered"], rows
    )
    print(
        f"{sum(hit for _, hit in marked):,} training mentions were spoilt, and {len(exam.rows):,} held-out "
        f"ones scored (best constant {exam.constant():.2f}), of the verbs: {', '.join(chosen)}."
    )


def sweep(argument: str) -> dict[str, dict[str, object]]:
    name, _, values = argument.partition("=")
    if name not in ("spread", "balance", "alpha"):
        raise argparse.ArgumentTypeError("write spread=, balance= or alpha=, then numbers with commas")
    return {f"{name} {value}": {name: float(value)} for value in values.split(",")}


def run(given: argparse.Namespace) -> None:
    recipe = read_recipe(given.recipe, given.set)
    tables = () if given.sweep else given.tables
    lab = Lab(recipe, data_folder(given.data), given.udst_share)
    tuning = ["UDS-T train", "held-out duration", "held-out frequency"]
    if given.sweep:
        settings = {name: options for each in given.sweep for name, options in each.items()}
        compare(lab, "One option at a time", {"the recipe": {}, **settings}, tuning)
    if "strict" in tables:
        with tempfile.TemporaryDirectory() as folder:
            strict = Path(folder, "strict.rules")
            strict.write_text(strict_rules(), encoding="utf-8")
            forms = {
                f"{variant}, {form}": {"logic": logic, "rules": rules}
                for variant, logic in VARIANTS.items()
                for form, rules in (("same unit", "sleer"), ("strict", str(strict)))
                if logic != "none"
            }
            compare(lab, "D=>F and F=>D; each row is checked against its own rules", forms, tuning)
    if "controlled" in tables:
        controlled(lab, given.verbs, given.least)


def main(arguments: Sequence[str] | None = None) -> None:
    tables = ("strict", "controlled")
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("recipe", type=Path)
    options.add_argument("--data", type=Path)
    options.add_argument("--set", action="append", metavar="KEY=VALUE", help="change a key of the recipe")
    options.add_argument("--tables", nargs="+", choices=tables, default=tables)
    options.add_argument("--sweep", nargs="+", type=sweep, metavar="OPTION=V,V")
    options.add_argument("--udst-share", type=float, default=1.0, help="as a recipe's share of that corpus")
    options.add_argument("--verbs", type=int, default=30, help="how many verbs the controlled test spoils")
    options.add_argument("--least", type=int, default=25, help="the mentions of each kind that a verb needs")
    given = options.parse_args(arguments)
    if not 0 < given.udst_share <= 1 or given.verbs < 1:
        options.error("--udst-share must be above 0 and at most 1, and --verbs at least 1")
    try:
        run(given)
    except WhenaboutsError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("whenabouts").setLevel(logging.INFO)
    main()
