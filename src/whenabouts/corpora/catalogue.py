"""The public data sets that can be downloaded, as `sources.toml` lists them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from whenabouts.errors import InputError, unknown

MANIFEST = Path(__file__).with_name("sources.toml")
ALL = "all"


@dataclass(frozen=True)
class RemoteFile:
    #: Its place in the folder of data sets.
    path: str
    #: Its place on the host: OWNER/REPOSITORY/REVISION/PATH.
    address: str
    #: The SHA-256 sums that it may have. With none, only its form can be checked.
    checksums: tuple[str, ...]


@dataclass(frozen=True)
class DataSet:
    name: str
    about: str
    terms: str
    aliases: tuple[str, ...]
    files: tuple[RemoteFile, ...]
    #: Files that the readers take but no source offers, each with the one that a download brings instead.
    replaces: Mapping[str, str]
    #: The file of story sentences that is made from `files`, if any.
    sentences: str | None

    @property
    def paths(self) -> list[str]:
        """Every file that a finished download leaves in the folder of data sets."""
        return [file.path for file in self.files] + ([self.sentences] if self.sentences else [])


def data_sets() -> Mapping[str, DataSet]:
    """Every set that can be downloaded, by its name."""
    return _read(MANIFEST)


def choose(names: Iterable[str]) -> list[DataSet]:
    """The sets that go by `names`, each once. "all" names every one."""
    sets = data_sets()
    chosen: dict[str, DataSet] = {}
    for name in names:
        found = {key: one for key, one in sets.items() if name.lower() in (ALL, key, *one.aliases)}
        if not found:
            raise InputError(unknown("data set", name, [*sets, ALL]))
        chosen |= found
    return list(chosen.values())


def provider(path: str) -> DataSet | None:
    """The set whose download brings this file or folder, or a file in its place."""
    for one in data_sets().values():
        if path in one.replaces or any(PurePosixPath(own).is_relative_to(path) for own in one.paths):
            return one
    return None


@cache
def _read(manifest: Path) -> dict[str, DataSet]:
    return {
        name: DataSet(
            name=name,
            about=entry["about"],
            terms=entry["terms"],
            aliases=tuple(entry.get("aliases", ())),
            files=tuple(file for source in entry["sources"] for file in _files(source)),
            replaces=entry.get("replaces", {}),
            sentences=entry.get("sentences"),
        )
        for name, entry in tomllib.loads(manifest.read_text(encoding="utf-8")).items()
    }


def _files(source: dict[str, Any]) -> list[RemoteFile]:
    folder = PurePosixPath(source["repository"], source["revision"], source["folder"])
    return [
        RemoteFile(f"{source['into']}/{name}", quote(str(folder / name)), tuple(checksums))
        for name, checksums in source["files"].items()
    ]
