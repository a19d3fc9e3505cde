"""Bringing the public data sets from their sources: download, verify, then rename."""

import io
import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pooch
import requests
from tqdm import tqdm

from whenabouts.corpora.catalogue import DataSet, RemoteFile, choose
from whenabouts.corpora.location import data_folder
from whenabouts.corpora.story_tasks import write_sentences
from whenabouts.errors import DataError, InputError
from whenabouts.files import atomic_file, sha256

HOST = "https://raw.githubusercontent.com"
MAX_FILE_BYTES = 500_000_000
_SILENCE_SECONDS = 60
_RESUME = "Run the command again: it skips the files that it has."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Downloaded:
    """How many of a set's files were fetched, and how many were there already."""

    name: str
    fetched: int
    kept: int


class _UnreachableError(DataError):
    """The host does not answer, so there is no use in asking it for the next set."""


def download(
    names: Iterable[str],
    data: str | Path | None = None,
    *,
    mirror: str | None = None,
    accept_different: bool = False,
) -> list[Downloaded]:
    """Download the named sets, or "all", into the folder of data sets. Verified files are skipped.

    `mirror` is a URL that stands in for GitHub's raw host. `accept_different` keeps, with a warning, a file
    whose checksum is not the expected one. A set stops at its first failure; the others are still tried, and
    then one `DataError` names each failure.
    """
    sets = choose([names] if isinstance(names, str) else names)
    folder = data_folder(Path(data) if data else None)
    host = (mirror or HOST).rstrip("/")
    if not host.startswith(("http://", "https://")):
        raise InputError(f"The mirror must be a URL that starts with http:// or https://, not {mirror!r}.")
    done, failures = [], []
    for one in sets:
        try:
            done.append(_download_set(one, folder, host, accept_different))
        except DataError as error:
            failures.append(f"{one.name}: {error}")
            if isinstance(error, _UnreachableError):
                break
    if failures:
        raise DataError(" ".join(failures))
    return done


def state(one: DataSet, data: Path) -> str:
    """Whether a set in the folder `data` is "missing", "partial", "different" or "complete"."""
    present = [(data / path).is_file() for path in one.paths]
    if not all(present):
        return "partial" if any(present) else "missing"
    return "complete" if all(_is_verified(data / file.path, file) for file in one.files) else "different"


def _download_set(one: DataSet, data: Path, host: str, accept_different: bool) -> Downloaded:
    wanted = [file for file in one.files if not _is_verified(data / file.path, file)]
    for file in tqdm(wanted, desc=one.name, unit="file", leave=False, disable=None):
        target, url = data / file.path, f"{host}/{file.address}"
        existed = target.exists()
        with atomic_file(target) as partial:
            _fetch(url, partial)
            _verify(partial, file, url, accept_different)
        if existed:
            _log.warning(f"{target} was not the expected file, and has been replaced.")
    # A file of sentences that is there already may be the user's own.
    if one.sentences and not (data / one.sentences).exists():
        write_sentences([data / file.path for file in one.files], data / one.sentences)
    result = Downloaded(one.name, fetched=len(wanted), kept=len(one.files) - len(wanted))
    _log.info(
        f"{one.name}: {result.fetched} downloaded, {result.kept} already in {data}. Terms: {one.terms}."
    )
    return result


class _Capped(io.FileIO):
    """A file that an endless answer cannot grow until the disk is full."""

    def write(self, chunk: Any) -> int:
        if self.tell() + len(chunk) > MAX_FILE_BYTES:
            raise DataError(f"An answer is over {MAX_FILE_BYTES:,} bytes, which no file of the sets is.")
        return super().write(chunk)


def _fetch(url: str, target: Path) -> None:
    try:
        with io.BufferedWriter(_Capped(target, "w")) as file:
            pooch.HTTPDownloader(timeout=_SILENCE_SECONDS, chunk_size=1 << 16)(url, file, None)
    except requests.HTTPError as error:
        assert error.response is not None
        code, reason = error.response.status_code, error.response.reason
        advice = "The source may have moved: docs/data.md lists it." if code == 404 else _RESUME
        raise DataError(f"{url} answered {code} {reason}. {advice}") from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise DataError(f"{url} was cut short. {_RESUME}") from error
    except requests.RequestException as error:
        raise _UnreachableError(f"Cannot download {url}: {error}. Check the network. {_RESUME}") from error


def _verify(path: Path, file: RemoteFile, url: str, accept_different: bool) -> None:
    if _is_verified(path, file):
        return
    if not _is_well_formed(path, file):
        raise DataError(f"{url} gave something other than the data, perhaps a login page. {_RESUME}")
    problem = f"{url} has the SHA-256 sum {sha256(path)}, not {' or '.join(file.checksums)}."
    if not accept_different:
        raise DataError(f"{problem} It was not kept. To use it all the same, pass --accept-different.")
    _log.warning(f"{problem} It is kept, so scores may differ from the published ones.")


def _is_verified(path: Path, file: RemoteFile) -> bool:
    if not path.is_file():
        return False
    return sha256(path) in file.checksums if file.checksums else _is_well_formed(path, file)


def _is_well_formed(path: Path, file: RemoteFile) -> bool:
    content = path.read_bytes()
    if file.path.endswith(".json"):
        try:
            return isinstance(json.loads(content), list | dict)
        except (ValueError, RecursionError):
            return False
    if file.path.endswith(".conllu"):
        # The first word of a sentence, and a last line that is whole.
        return b"\n1\t" in b"\n" + content and content.endswith(b"\n")
    return bool(content) and not content.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html"))
