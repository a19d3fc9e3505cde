"""Carrying out a matcher recipe."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from pydantic import Field

from whenabouts.corpora import torque
from whenabouts.corpora.chronologies import Labelled, read_for_training, read_split
from whenabouts.corpora.splits import is_held_out, is_sampled
from whenabouts.documents.decoding import read_lines
from whenabouts.encoder.folder import Strict, open_model
from whenabouts.errors import DataError, RecipeError, unknown
from whenabouts.pipeline import Pipeline
from whenabouts.questions.chronicle import chronicle_of
from whenabouts.questions.matcher import FILE, Matcher
from whenabouts.questions.parsing import Parse, Parser
from whenabouts.results.doc import Doc
from whenabouts.training.recipe import Recipe
from whenabouts.training.task import Verdict, read_options
from whenabouts.training.tasks.chronology.reading import CachedRuntime
from whenabouts.training.tasks.matcher.fitting import fit_logistic, fit_parser, fit_ranker
from whenabouts.training.tasks.matcher.links import event_words, link_examples, order_examples
from whenabouts.training.tasks.matcher.questions import framed_questions, gold_parse, torque_parse

TASK = "matcher"

_log = logging.getLogger(__name__)
_CORPORA = ("chronologies", "torque")
_TORQUE_QUESTIONS = 2000


class Thresholds(Strict):
    """The score below which each kind of answer is refused."""

    date: float = 0.33
    yesno: float = 0.2
    length: float = 0.15
    which: float = 0.38
    list: float = 0.3


class Options(Strict):
    #: JSON Lines of results for the documents, by their ids. Without any, the start model reads them.
    results: list[Path] = Field(default_factory=list)
    per_frame: int = Field(default=100, ge=0)
    absent: float = Field(default=0.1, ge=0, le=1)
    networks: int = Field(default=3, ge=1)
    thresholds: Thresholds = Thresholds()


def train(recipe: Recipe, data: Path, sample: float) -> Verdict:
    """Write a matcher into the folder `recipe.output`, and touch nothing else there."""
    if not recipe.start:
        raise RecipeError("A matcher recipe needs [start]: the model whose rows it learns to rank.")
    options, chance = read_options(recipe, Options), random.Random(recipe.seed)
    torch.manual_seed(recipe.seed)
    documents, parses = _read(recipe, data, sample, chance)
    held_out = {each.id for each in documents if each.is_for_tuning(recipe.training.held_out)}
    taught = [each for each in documents if each.id not in held_out]

    links, held_links, verbs = [], [], event_words(taught)
    orders: list[tuple[np.ndarray, bool]] = []
    for labelled, doc in _results(recipe.start.model, options.results, documents):
        chronicle = chronicle_of(doc)
        examples = list(link_examples(labelled, chronicle, options.absent, verbs, chance))
        if labelled.id in held_out:
            held_links += examples
            # A document model is too sure of the order of the documents that taught it.
            orders += order_examples(labelled, chronicle)
        else:
            links += examples
    if not (links and held_links and orders):
        raise DataError("Too few documents have questions: both training and held-out ones need some.")
    _log.info("Fitting the ranker to %d arguments.", len(links))
    training = recipe.training
    ranker = fit_ranker(links, options.networks, training.epochs, training.learning_rate, training.dropout)
    order = fit_logistic(*(np.array(column, float) for column in zip(*orders, strict=True)))
    parser = fit_parser([*parses, *_gold(taught), *framed_questions(taught, options.per_frame, chance)])

    recipe.output.mkdir(parents=True, exist_ok=True)
    Matcher(parser, ranker, order, options.thresholds.model_dump()).save(recipe.output / FILE)
    first = [each.rows[ranker(each).argmax()] in right for each, right in held_links if right]
    figures = {
        "operation accuracy": _parsed(parser, [each for each in documents if each.id in held_out]),
        "right row first": round(100 * float(np.mean(first)), 1),
    }
    return Verdict(figures["right row first"], figures)


def _read(
    recipe: Recipe, data: Path, sample: float, chance: random.Random
) -> tuple[list[Labelled], list[Parse]]:
    """The labelled documents but for a test split, and questions that teach the parser alone."""
    documents = []
    parses: list[Parse] = []
    for source in recipe.data:
        found = []
        if source.path:
            found = read_for_training(source.path, data)
        elif source.corpus == "chronologies":
            found = [*read_split(data, "train"), *read_split(data, "dev")]
        elif source.corpus == "torque":
            passages = [each for each in torque.read_answered(data) if not is_held_out(each.document)]
            asked = sorted({question.text for each in passages for question in each.questions})
            chance.shuffle(asked)
            parses += filter(None, map(torque_parse, asked[: int(_TORQUE_QUESTIONS * sample)]))
        else:
            raise RecipeError(unknown("corpus", source.corpus, _CORPORA))
        documents += [each for each in found if each.questions and is_sampled(each.id, source.share * sample)]
    return documents, parses


def _results(
    model: str, files: Sequence[Path], documents: Sequence[Labelled]
) -> Iterator[tuple[Labelled, Doc]]:
    if not files:
        nlp = Pipeline(CachedRuntime(open_model(model)), rules="sleer", typical=False, day_first=None)
        yield from ((each, nlp(each.text, date=each.date)) for each in documents)
    by_id = {each.id: each for each in documents}
    for file in files:
        for result in map(json.loads, filter(str.strip, read_lines(file))):
            if labelled := by_id.get(result.get("id")):
                if result.get("text") != labelled.text:
                    raise DataError(f"{file}: the result for {labelled.id} is of another text.")
                yield labelled, Doc.from_dict(result)


def _gold(documents: Sequence[Labelled]) -> list[Parse]:
    return [parse for each in documents for question in each.questions if (parse := gold_parse(question))]


def _parsed(parser: Parser, documents: Sequence[Labelled]) -> float:
    right = [parser(gold.question).operation == gold.operation for gold in _gold(documents)]
    return round(100 * float(np.mean(right)), 1)
