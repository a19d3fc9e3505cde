"""Carrying out a chronology recipe."""

import logging
from collections.abc import Sequence
from pathlib import Path

import torch
from accelerate import Accelerator
from pydantic import Field
from torch import Tensor, nn

from whenabouts.corpora.chronologies import Labelled, read_for_training
from whenabouts.corpora.chronology_sets import CHRONOLOGY_SETS
from whenabouts.corpora.splits import is_sampled
from whenabouts.encoder.folder import AdapterSpec, ModelFolder, Provenance, Strict, TowerSpec, open_model
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import DataError, RecipeError, unknown
from whenabouts.timeline.chronology.detector import Detector
from whenabouts.timeline.chronology.model import TOWER, open_chronology
from whenabouts.timeline.chronology.network import members
from whenabouts.timeline.chronology.settings import Settings
from whenabouts.training.card import credits_of
from whenabouts.training.checkpoint import Checkpoint
from whenabouts.training.examples import Pool
from whenabouts.training.export import writing_tower
from whenabouts.training.loop import Loop
from whenabouts.training.progress import Progress
from whenabouts.training.recipe import Recipe, Source
from whenabouts.training.task import Verdict, read_options
from whenabouts.training.tasks.chronology.detection import cross_fitted
from whenabouts.training.tasks.chronology.judging import Judge
from whenabouts.training.tasks.chronology.network import Trainable
from whenabouts.training.tasks.chronology.reading import NARRATIVE, CachedRuntime, GraphReader
from whenabouts.training.tasks.chronology.stitching import stitched
from whenabouts.training.tasks.chronology.targets import Example

_log = logging.getLogger(__name__)


class _Options(Strict):
    #: The size of the ensemble. A start tower brings its own.
    networks: int = Field(default=1, ge=1)
    #: A model on another encoder, whose document model training starts from.
    stitch: str | None = None


class _Objective:
    def __init__(self, network: Trainable) -> None:
        self.network = network

    def loss(self, model: nn.Module, part: Sequence[Example], whole: Sequence[Example]) -> Tensor:
        return model(part) / sum(example.graph.nodes.events for example in whole)

    def judge(self, held_out: Sequence[Example]) -> Verdict:
        return Judge(self.network.weights(), held_out).verdict(Settings())


def train(
    recipe: Recipe, data: Path, sample: float, restart: bool, accelerator: Accelerator
) -> Verdict | None:
    if not recipe.start:
        raise RecipeError(
            "A chronology recipe needs [start]: a model whose narrative tower finds the events."
        )
    if any(source.teacher for source in recipe.data):
        raise RecipeError("A chronology recipe cannot learn from a teacher. Remove data.teacher.")
    if recipe.start.tower not in (None, TOWER):
        raise RecipeError(f'start.tower must be "{TOWER}", or be left out.')
    read_options(recipe, _Options)
    start = open_model(recipe.start.model)
    return fit(recipe, start, *read_examples(recipe, data, sample, start), restart, accelerator)


def read_examples(
    recipe: Recipe, data: Path, sample: float, start: ModelFolder
) -> tuple[Detector, list[Pool[Example]], list[Example]]:
    def is_held(each: Labelled) -> bool:
        return each.is_for_tuning(recipe.training.held_out)

    chosen = [
        [
            each
            for each in _documents(source, data)
            if is_sampled(each.id, source.share * sample) and (source.select or not is_held(each))
        ]
        for source in recipe.data
    ]
    runtime = CachedRuntime(start, threads=torch.get_num_threads())
    unseen: dict[str, Detector] = {}
    if recipe.start and recipe.start.tower:
        detector = Detector(start.weights(TOWER))
    else:
        complete = [each for own in chosen for each in own if "key" in each.covers and not is_held(each)]
        detector, unseen = cross_fitted(runtime, complete, recipe.seed)
    reader, pools, held_out = GraphReader(runtime), [], []
    for source, documents in zip(recipe.data, chosen, strict=True):
        sides: dict[bool, list[Example]] = {False: [], True: []}
        progress = Progress("reading", len(documents), "documents")
        for each in documents:
            if read := reader.read(each.text, each.date, unseen.get(each.id, detector)):
                sides[is_held(each)].append(Example(each, *read, source.weight))
            progress.advance(1)
        _log.info(
            f"{source.corpus or source.path}: {len(sides[False]):,} documents; {len(sides[True]):,} held out"
        )
        pools.append(Pool(sides[False], source.per_epoch))
        held_out += sides[True]
    if not held_out or not any(pool.examples for pool in pools):
        raise DataError(
            "Training needs documents to learn from and others to hold out, and one side is empty. "
            "Add documents, use a larger sample, or change training.held_out."
        )
    return detector, pools, held_out


def _documents(source: Source, data: Path) -> list[Labelled]:
    """All but a test split."""
    if source.path:
        return read_for_training(source.path, data)
    if not source.corpus or source.corpus not in CHRONOLOGY_SETS:
        raise RecipeError(unknown("corpus", source.corpus, CHRONOLOGY_SETS))
    splits = ("train", "dev") if source.select else ("train",)
    return [each for split in splits for each in CHRONOLOGY_SETS[str(source.corpus)](data, split)]


def fit(
    recipe: Recipe,
    start: ModelFolder,
    detector: Detector,
    pools: Sequence[Pool[Example]],
    held_out: list[Example],
    restart: bool,
    accelerator: Accelerator,
) -> Verdict | None:
    assert recipe.start
    examples = [example for pool in pools for example in pool.examples]
    torch.manual_seed(recipe.seed)
    network, origin = _starting_network(recipe, start, examples)
    labels = [each.labels.model_dump_json() for each in (*examples, *held_out)]
    checkpoint = Checkpoint.of(recipe, [start.checksum(), labels], restart, accelerator)
    state = Loop(recipe, _Objective(network), accelerator).run(pools, held_out, checkpoint)
    accelerator.end_training()
    if not accelerator.is_main_process or state.best is None:
        return None

    for name, parameter in network.trained().items():
        parameter.data.copy_(state.best_weights[name])
    judge = Judge(network.weights(), held_out)
    verdict = judge.verdict(judge.fitted(Settings()))
    tower = TowerSpec(
        sha256="",
        adapter=AdapterSpec(kind="none"),
        heads={},
        settings=verdict.settings,
        trained_against={NARRATIVE: start.tower(NARRATIVE).sha256},
        provenance=Provenance(
            data={**(origin.provenance.data if origin else {}), **credits_of(recipe)},
            held_out={name: round(figure, 3) for name, figure in verdict.figures.items()},
        ),
    )
    tensors = {
        name: torch.from_numpy(weight) for name, weight in (network.weights() | detector.weights).items()
    }
    with writing_tower(tensors, TOWER, tower, start.config, start, recipe.output.resolve()) as folder:
        runtime = Runtime(open_model(folder))
        runtime.wait()
        open_chronology(runtime)
    return verdict


def _starting_network(
    recipe: Recipe, start: ModelFolder, examples: Sequence[Example]
) -> tuple[Trainable, TowerSpec | None]:
    """The network before training, and the tower that its weights come from."""
    assert recipe.start
    options = read_options(recipe, _Options)
    donor = open_model(options.stitch) if options.stitch else start if recipe.start.tower else None
    weights = donor.weights(TOWER) if donor else {}
    network = Trainable(examples, recipe.training.dropout, len(members(weights)) or options.networks)
    if donor and options.stitch:
        texts = [example.labels.text for example in examples]
        weights = stitched(network.weights(), CachedRuntime(donor), CachedRuntime(start), texts)
    if donor:
        network.load(weights)
    return network, donor.tower(TOWER) if donor else None
