"""Where the public data sets lie."""

import os
from pathlib import Path

from whenabouts.errors import DataError


def data_folder(given: Path | None) -> Path:
    """The folder named by `--data`, or else by WHENABOUTS_DATA, or else `data`."""
    return given or Path(os.environ.get("WHENABOUTS_DATA") or "data")


def require(data: Path, name: str) -> Path:
    """A file or folder of a data set, which must exist."""
    path = data / name
    if not path.exists():
        raise DataError(
            f"{path} is missing. Name the folder of data sets with --data or WHENABOUTS_DATA; "
            "docs/data.md says where each set comes from and how the folder is laid out."
        )
    return path
