"""Carrying out a recipe, from its data to a model folder."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object

from whenabouts.corpora.location import data_folder
from whenabouts.encoder import pretrained
from whenabouts.encoder.folder import (
    EncoderSpec,
    ModelConfig,
    ModelFolder,
    Provenance,
    TowerSpec,
    open_model,
)
from whenabouts.encoder.heads import FEATURES_HEAD
from whenabouts.encoder.tokens import Tokenizer
from whenabouts.errors import DataError, RecipeError, unknown
from whenabouts.files import sha256
from whenabouts.timeline.chronology.model import TOWER as CHRONOLOGY
from whenabouts.training.activations import Activations
from whenabouts.training.card import credits_of
from whenabouts.training.checkpoint import Checkpoint
from whenabouts.training.examples import Example, Pool
from whenabouts.training.export import export
from whenabouts.training.folders import check_output
from whenabouts.training.loop import Loop
from whenabouts.training.network import Network
from whenabouts.training.recipe import Recipe
from whenabouts.training.task import Reading, Task, Verdict
from whenabouts.training.tasks.chronology import run as chronology
from whenabouts.training.tasks.classification import McTaco, TimeBank
from whenabouts.training.tasks.events import Narrative, Order
from whenabouts.training.tasks.matcher import run as matcher
from whenabouts.training.tasks.phrases import Phrase
from whenabouts.training.tasks.questions import Questions
from whenabouts.training.tasks.typical import CommonSense
from whenabouts.training.tower_objective import TowerObjective

_log = logging.getLogger(__name__)
_TASKS: dict[str, type[Task]] = {
    "narrative": Narrative,
    "order": Order,
    "phrase": Phrase,
    "commonsense": CommonSense,
    "questions": Questions,
    "timebank": TimeBank,
    "mctaco": McTaco,
}
_PROBES = 6


def train(
    recipe: Recipe, *, data: Path | None = None, sample: float = 1.0, restart: bool = False
) -> Verdict | None:
    """Train a tower and write `recipe.output`, resuming from the checkpoint beside it if there is one.

    `sample` is the share of the data to use. The result is the best epoch's, or None in a process other
    than the first.
    """
    if recipe.task not in (*_TASKS, CHRONOLOGY, matcher.TASK):
        raise RecipeError(unknown("task", recipe.task, (*_TASKS, CHRONOLOGY, matcher.TASK)))
    if recipe.task == matcher.TASK:
        return matcher.train(recipe, data_folder(data), sample)
    output = recipe.output.resolve()
    check_output(output)
    accelerator = Accelerator(
        mixed_precision=recipe.training.precision,
        # A batch need not have labels for every head.
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    if recipe.task == CHRONOLOGY:
        return chronology.train(recipe, data_folder(data), sample, restart, accelerator)
    task = _TASKS[recipe.task](recipe)
    if not task.takes_teacher and any(source.teacher for source in recipe.data):
        raise RecipeError(f"This {recipe.task} recipe cannot learn from a teacher. Remove data.teacher.")
    start = open_model(recipe.start.model) if recipe.start else None
    config, files = (start.config, pretrained.encoder_of(start)) if start else _new_model(recipe)
    if recipe.start and recipe.start.window_tokens:
        config = config.model_copy(update={"window_tokens": recipe.start.window_tokens})
    architecture = pretrained.Architecture.read(files / pretrained.CONFIG)
    depth = _trunk_layers(recipe, task, config)
    if FEATURES_HEAD in task.heads and not depth:
        raise RecipeError("A tower that reads a text once for all questions needs trunk_layers of 1 or more.")
    _check_layers(recipe, depth, architecture.layers)
    trained_against = {name: start.tower(name).sha256 for name in task.depends_on} if start else {}

    tokenizer = Tokenizer(files / pretrained.TOKENIZER, architecture.longest)
    reading = Reading(
        data_folder(data), tokenizer, config.window_tokens, recipe.training.held_out, sample, start
    )
    pools, held_out = _read(recipe, task, reading)
    everything = [*(example for pool in pools for example in pool.examples), *held_out]

    def new_network() -> Network:
        torch.manual_seed(recipe.seed)
        return Network(
            files,
            depth,
            recipe.adapter,
            task.heads,
            recipe.training.dropout,
            recipe.training.attention_dropout,
        )

    network, precision = new_network(), recipe.training.precision
    # Accelerate leaves fp16 switched off on a CPU, so only bf16 is sure to be in use.
    if precision == "bf16":
        network.narrow(torch.bfloat16)
    origin = start.tower(recipe.start.tower) if start and recipe.start and recipe.start.tower else None
    if start and origin:
        _continue_from(start, recipe, task, network)
    trunk = config.encoder.model_copy(update={"trunk_layers": depth})
    # A GPU runs the trunk faster than it could read its output from disk.
    activations = Activations(trunk, precision) if depth and accelerator.device.type == "cpu" else None
    objective = TowerObjective(task, network, activations, accelerator.device, recipe.training.batch_tokens)
    loop = Loop(recipe, objective, accelerator, task.items)
    if activations:
        for process, processes in _shares(accelerator):
            with accelerator.autocast():
                activations.fill(network, everything, process, processes)
            accelerator.wait_for_everyone()
            activations.refresh()

    inputs = config.encoder.checksums, origin and origin.sha256, _digest(everything)
    checkpoint = Checkpoint.of(recipe, inputs, restart, accelerator)
    state = loop.run(pools, held_out, checkpoint)
    accelerator.end_training()
    if not accelerator.is_main_process or state.best is None:
        return None

    if precision == "bf16":
        network = new_network()
    for name, parameter in network.trained().items():
        parameter.data.copy_(state.best_weights[name])
    credits = {**(origin.provenance.data if origin else {}), **credits_of(recipe)}
    tower = TowerSpec(
        sha256="",
        adapter=recipe.adapter,
        heads=dict(task.heads),
        settings=state.best.settings,
        trained_against=trained_against,
        trunk_layers=None if depth == config.encoder.trunk_layers else depth,
        provenance=Provenance(data=credits, held_out={k: round(v, 3) for k, v in state.best.figures.items()}),
    )
    probes = held_out or everything
    export(network, task.tower, tower, config, start, probes[:: -(-len(probes) // _PROBES)], output)
    return state.best


def _shares(accelerator: Accelerator) -> list[tuple[int, int]]:
    """This process's share of each round of caching. A round does only what this process cannot yet read.

    All processes may have one cache, or those of one machine, or none but this one.
    """
    if accelerator.num_processes == 1:
        return [(0, 1)]
    local = accelerator.local_process_index
    on_a_machine = max(gather_object([local])) + 1
    return [(accelerator.process_index, accelerator.num_processes), (local, on_a_machine), (0, 1)]


def _trunk_layers(recipe: Recipe, task: Task, config: ModelConfig) -> int:
    start, depth = recipe.start, config.encoder.trunk_layers
    if start and start.trunk_layers is not None:
        depth = start.trunk_layers
    elif start and start.tower in config.towers:
        depth = config.trunk_layers(start.tower)
    if depth != config.encoder.trunk_layers and not task.takes_own_trunk:
        raise RecipeError(
            f"A {recipe.task} tower reads the shared trunk, of {config.encoder.trunk_layers} layers, and not "
            f"one of {depth}. Set start.trunk_layers to {config.encoder.trunk_layers}."
        )
    return depth


def _check_layers(recipe: Recipe, trunk: int, layers: int) -> None:
    if recipe.adapter.kind == "none":
        if not 1 <= trunk <= layers:
            raise RecipeError(
                f'An adapter of kind "none" needs trunk_layers from 1 to {layers}, not {trunk}.'
            )
    elif trunk >= layers:
        raise RecipeError(
            f"trunk_layers is {trunk}, which leaves none of the encoder's {layers} layers to adapt."
        )


def _new_model(recipe: Recipe) -> tuple[ModelConfig, Path]:
    assert recipe.encoder
    name, revision = recipe.encoder.name, recipe.encoder.revision
    files = pretrained.locate_encoder(name, revision)
    if Path(name).is_dir():
        name = str(files.resolve())
    else:
        revision = files.name  # The hub's cache names the folder for the commit.
    spec = EncoderSpec(
        name=name,
        revision=revision,
        checksums={file: sha256(files / file) for file in pretrained.FILES},
        trunk_layers=recipe.encoder.trunk_layers,
    )
    return ModelConfig(encoder=spec, window_tokens=recipe.encoder.window_tokens, towers={}), files


def _read(recipe: Recipe, task: Task, reading: Reading) -> tuple[list[Pool[Example]], list[Example]]:
    pools, held_out = [], []
    for source in recipe.data:
        training, held = task.examples(source, reading)
        tokens = sum(map(len, training))
        _log.info(
            f"{source.corpus or source.path}: {len(training):,} examples, {tokens:,} tokens; "
            f"{len(held):,} held out"
        )
        pools.append(Pool(training, source.per_epoch))
        held_out += held if source.select else []
    if (task.needs_held_out and not held_out) or not any(pool.examples for pool in pools):
        raise DataError(
            "Training needs documents to learn from and others to hold out, and one side is empty. "
            "Add documents, use a larger sample, or change training.held_out."
        )
    return pools, held_out


def _continue_from(start: ModelFolder, recipe: Recipe, task: Task, network: Network) -> None:
    """Copy the starting tower's adapter, and those of its heads that the task has too."""
    assert recipe.start and recipe.start.tower
    origin = start.tower(recipe.start.tower)
    if origin.adapter != recipe.adapter:
        raise RecipeError(f"[adapter] must be that of the tower that training starts from: {origin.adapter}.")
    weights = start.weights(recipe.start.tower)
    for name, parameter in network.trained().items():
        part, head, *_ = name.split(".")
        # The tower that became a bundled encoder has no adapter of its own.
        if name in weights and (part != "heads" or origin.heads.get(head) == task.heads[head]):
            parameter.data.copy_(torch.from_numpy(weights[name]))


def _digest(examples: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(example.ids.tobytes() + example.rows.tobytes())
        for branch in example.branches:
            digest.update(branch.ids.tobytes() + branch.features.tobytes())
        for _, targets in sorted(example.targets.items()):
            digest.update(targets.spans.tobytes() + (targets.wanted > 0).tobytes())
    return digest.hexdigest()
