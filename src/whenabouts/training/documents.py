"""The sources of whole, labelled texts, split into training and held-out documents."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from whenabouts.corpora import stories, tempeval, torque, udst
from whenabouts.corpora.annotated import Annotated
from whenabouts.corpora.results import read_results
from whenabouts.corpora.splits import without_test_text
from whenabouts.errors import RecipeError, unknown
from whenabouts.training.examples import Example
from whenabouts.training.recipe import Source
from whenabouts.training.task import Reading

_CORPORA: Mapping[str, Callable[[Path], list[Annotated]]] = {
    "tempeval": lambda data: without_test_text(tempeval.read_training(data), data),
    "torque": lambda data: without_test_text(map(torque.as_annotated, torque.read_training(data)), data),
    "udst": udst.read_training,
    "stories": stories.read_training,
}


def windows_of(
    source: Source, reading: Reading, examples: Callable[[Annotated], Iterable[Example]]
) -> tuple[list[Example], list[Example]]:
    """The `examples` of a source's training documents, and those of its held-out ones."""
    if source.path is None and source.corpus not in _CORPORA:
        raise RecipeError(unknown("corpus", source.corpus, _CORPORA))
    documents = read_results(source.path) if source.path else _CORPORA[str(source.corpus)](reading.data)
    training: list[Example] = []
    held_out: list[Example] = []
    for document in documents:
        if reading.uses(source, document.document):
            (held_out if reading.holds_out(document.document) else training).extend(examples(document))
    return training, held_out
