"""The sources of whole texts: labelled ones, split into training and held-out documents, and raw ones."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from whenabouts.corpora import ordered, stories, tempeval, torque, udst
from whenabouts.corpora.annotated import Annotated
from whenabouts.corpora.credits import CREDITS
from whenabouts.corpora.location import require
from whenabouts.corpora.results import read_results
from whenabouts.corpora.splits import without_test_text
from whenabouts.errors import RecipeError, unknown
from whenabouts.mining.sources import read_records
from whenabouts.training.examples import Example
from whenabouts.training.recipe import Source
from whenabouts.training.task import Reading

_CORPORA: Mapping[str, Callable[[Path], list[Annotated]]] = {
    "tempeval": lambda data: without_test_text(tempeval.read_training(data), data),
    "torque": lambda data: without_test_text(map(torque.as_annotated, torque.read_training(data)), data),
    "udst": udst.read_training,
    "stories": stories.read_training,
    "ordered": ordered.read_training,
}
_RAW = {name: f"corpus/{name.removeprefix('raw/')}.jsonl.gz" for name in CREDITS if name.startswith("raw/")}


def windows_of(
    source: Source, reading: Reading, examples: Callable[[Annotated], Iterable[Example]]
) -> tuple[list[Example], list[Example]]:
    """The `examples` of a source's training documents, and those of its held-out ones."""
    if source.corpus in _RAW:
        raise RecipeError(f"The corpus {source.corpus} has no labels, so its [[data]] table needs a teacher.")
    if source.path is None and source.corpus not in _CORPORA:
        raise RecipeError(unknown("corpus", source.corpus, _CORPORA))
    documents = read_results(source.path) if source.path else _CORPORA[str(source.corpus)](reading.data)
    training: list[Example] = []
    held_out: list[Example] = []
    for document in documents:
        if reading.uses(source, document.document):
            (held_out if reading.holds_out(document.document) else training).extend(examples(document))
    return training, held_out


def raw_texts(source: Source, reading: Reading) -> list[str]:
    """The texts that a source's teacher is to label. None is held out: only people's labels judge a model."""
    if source.path is None and source.corpus not in _RAW:
        raise RecipeError(unknown("corpus for a teacher to label", source.corpus, _RAW))
    records = read_records(source.path or require(reading.data, _RAW[str(source.corpus)]))
    drawn = (record.text for record in records if reading.uses(source, f"{record.source} {record.id}"))
    return [text for text in drawn if not reading.test_text.is_in(text)]
