"""ROCStories as Natural Instructions republishes it, made into a corpus of one sentence a row."""

import gzip
import json
import re
from collections.abc import Iterable
from pathlib import Path

from whenabouts.errors import DataError
from whenabouts.files import atomic_file

_NUMBER = re.compile(r"Sentence ?\d: ")


def write_sentences(tasks: Iterable[Path], output: Path) -> None:
    """Write each distinct sentence of the tasks' stories, in order, as gzipped JSON Lines."""
    sentences = dict.fromkeys(sentence for task in tasks for sentence in _sentences(task))
    rows = (json.dumps({"id": f"story-{n}", "text": text}) + "\n" for n, text in enumerate(sentences, 1))
    with atomic_file(output) as partial:
        partial.write_bytes(gzip.compress("".join(rows).encode(), mtime=0))


def _sentences(task: Path) -> list[str]:
    try:
        # A story is "Title: ... Sentence 1: ... Sentence 2: ... Choices: ..."; either end may be absent.
        stories = [
            row["input"].partition(" Choices: ")[0] for row in json.loads(task.read_bytes())["Instances"]
        ]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise DataError(f"{task} is not a task of Natural Instructions: {error!r}. Delete it.") from error
    sentences = [part.strip() for story in stories for part in _NUMBER.split(story)[1:] if part.strip()]
    if not sentences:
        raise DataError(f"{task} holds no stories. Delete it.")
    return sentences
