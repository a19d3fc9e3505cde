"""MACCROBAT's case reports (Caufield et al. 2019), as chronologies with order, identity and negation."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from whenabouts.corpora.catalogue import data_sets
from whenabouts.corpora.chronologies import GoldRow, Labelled
from whenabouts.corpora.clusters import clusters
from whenabouts.corpora.location import require
from whenabouts.corpora.precedence import Link, order_of
from whenabouts.corpora.splits import is_sampled
from whenabouts.errors import DataError
from whenabouts.text.spans import Span

# These are marked as events too. They make no rows, but they pass order on.
_NOT_EVENTS = {"Date", "Time", "Duration", "Lab_value"}
_POLARITIES: dict[str, Literal["negated", "hypothetical"]] = {
    "NEG": "negated",
    "MAYBE_NEG": "hypothetical",
    "MAYBE_POS": "hypothetical",
    "UNCERTAIN": "hypothetical",
}


def split_of(name: str) -> str:
    """No split comes with the corpus. A hash of the name gives a fifth to test, and a tenth to dev."""
    return "test" if is_sampled(name, 0.2) else "dev" if is_sampled(name, 0.3) else "train"


def read(data: Path, split: str) -> list[Labelled]:
    """The brat files lie in `maccrobat/`, or in `maccrobat.zip` there."""
    folder = require(data, "maccrobat")
    # A download that stopped halfway would give a score that looks like any other.
    downloaded = data_sets()["maccrobat"].paths
    if any((data / path).exists() for path in downloaded):
        for path in downloaded:
            require(data, path)
    try:
        return list(_documents(folder, split))
    except (ValueError, LookupError, FileNotFoundError, zipfile.BadZipFile) as error:
        raise DataError(f"{folder} does not hold MACCROBAT's brat files whole: {error}.") from error


def _documents(folder: Path, split: str) -> Iterator[Labelled]:
    archive = folder / "maccrobat.zip"
    files: Path | zipfile.Path = zipfile.Path(archive) if archive.exists() else folder
    names = sorted(file.stem for file in files.iterdir() if file.suffix == ".ann")
    if not names:
        raise FileNotFoundError("no .ann file")
    for name in names:
        if split_of(name) == split:
            # Offsets count every character, so line ends stay as they are.
            text, brat = ((files / f"{name}.{kind}").read_bytes().decode() for kind in ("txt", "ann"))
            yield _document(name, text, [line.split("\t") for line in brat.split("\n") if "\t" in line])


def _document(name: str, text: str, lines: list[list[str]]) -> Labelled:
    fields = [(key, body.split()) for key, body, *_ in lines]
    extents: dict[str, Span] = {key: (int(body[1]), int(body[-1])) for key, body in fields if key[0] == "T"}
    triggers = {key: body[0].split(":") for key, body in fields if key[0] == "E"}
    spans = {key: extents[trigger] for key, (kind, trigger) in triggers.items() if kind not in _NOT_EVENTS}
    polarity = {body[1]: _POLARITIES.get(body[2]) for _, body in fields if body[0] == "POLARITY"}
    relations = [(body[0], body[1][5:], body[2][5:]) for key, body in fields if key[0] == "R"]
    # A finding and its later absence are linked as identical, and are two events.
    groups = clusters(
        spans,
        ((a, b) for kind, a, b in relations if kind == "IDENTICAL" and polarity.get(a) == polarity.get(b)),
    )
    # Further mentions of a lasting condition stand at later points of the story, so the first is its start.
    links: list[Link] = [(row, "simultaneous", group[0]) for row, group in enumerate(groups)]
    links += [(a, "before", b) for kind, a, b in relations if kind == "BEFORE"]
    links += [(a, "after", b) for kind, a, b in relations if kind == "AFTER"]
    links += [
        (body[1], "simultaneous", other) for _, body in fields if body[0] == "OVERLAP" for other in body[2:]
    ]
    return Labelled.model_validate(
        {
            "id": f"maccrobat-{name}",
            "genre": "clinical",
            "split": split_of(name),
            "text": text,
            "covers": ("factuality", "coreference", "order"),
            "rows": [
                GoldRow(
                    mentions=tuple(spans[key] for key in group),
                    date_known=False,
                    factuality=polarity.get(group[0]) or "happened",
                )
                for group in groups
            ],
            "order": order_of(len(groups), links),
        }
    )
