"""Where the public data sets lie."""

import os
import shlex
from pathlib import Path

from whenabouts.corpora.catalogue import provider
from whenabouts.errors import DataError


def data_folder(given: Path | None) -> Path:
    """The folder named by `--data`, or else by WHENABOUTS_DATA, or else `data`."""
    return given or Path(os.environ.get("WHENABOUTS_DATA") or "data")


def require(data: Path, name: str) -> Path:
    """A file or folder of a data set, which must exist."""
    path = data / name
    if not path.exists():
        raise DataError(f"{path} is missing. {remedy(data, name)}")
    return path


def remedy(data: Path, name: str) -> str:
    """How to get a file or folder of a data set into the folder `data`."""
    elsewhere = "name the folder of data sets with --data or WHENABOUTS_DATA (docs/data.md has its layout)."
    one = provider(name)
    if one is None:
        return f"Put it there, or {elsewhere}"
    option = "" if data == data_folder(None) else f" --data {shlex.quote(str(data))}"
    instead = f"to get {one.replaces[name]} in its place" if name in one.replaces else "to get it"
    return f"Run  whenabouts data download {one.name}{option}  {instead}, or {elsewhere}"
