"""What every command asks of its output before it does any work."""

import os
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from stat import S_ISREG
from typing import IO, Any

from whenabouts.errors import InputError

#: Suffixes by which other programs choose how to open a file. Any other, such as .txt, promises nothing.
_KNOWN_SUFFIXES = frozenset(
    ".json .jsonl .ndjson .csv .tsv .parquet .arrow .feather .avro .orc .db .sqlite .pkl .yaml .yml .toml "  # noqa: SIM905
    ".html .htm .xhtml .xml .tml .md .markdown .tex .rtf .pdf .epub .eml .mbox .msg .ics "
    ".doc .docx .odt .pages .xls .xlsx .xlsm .xlsb .ods .numbers .ppt .pptx .odp "
    ".png .jpg .jpeg .gif .webp .svg .gz .tgz .bz2 .xz .zst .lz4 .zip .7z .tar".split()
)


def check_output(output: str | Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse an output file that cannot be written, or that is an input under any name.

    "-" is standard output as `output`, and standard input among `inputs`. A folder among them stands for its
    files, so a new file inside it is allowed. An input that is None or missing is passed over.
    """
    if output == "-":
        name, target = "Standard output", _status(sys.stdout)
    else:
        # A writer resolves the name too, and so makes something of "missing/../in.txt".
        name, target = str(output), _status(Path(output)) or _status(Path(os.path.realpath(output)))
        if os.path.isdir(output) or name.endswith(("/", os.sep)):  # noqa: PTH112
            raise InputError(f"{output} is a folder: name a file to write.")
    if target and not S_ISREG(target.st_mode):
        return  # A terminal, a device or a pipe holds nothing to lose.
    for source in filter(None, inputs) if target else ():
        if source == "-":
            statuses: Iterable[os.stat_result | None] = [_status(sys.stdin)]
        elif Path(source).is_dir():
            # The shell makes the file of `> folder/new.txt` before the command starts.
            statuses = [] if output == "-" else map(_status, _visible_files(Path(source)))
        else:
            statuses = [_status(Path(source))]
        if any(target and status and os.path.samestat(status, target) for status in statuses):
            role = f"a file of the input {source}" if Path(source).is_dir() else "the input"
            raise InputError(f"{name} is {role}, and writing would destroy it. Choose another output.")
    if output != "-":
        check_writable(output)


def check_writable(output: str | Path) -> None:
    """Refuse a file or folder that cannot be made or replaced where it is. This leaves nothing behind."""
    folder = Path(os.path.realpath(output)).parent
    try:
        with suppress(FileNotFoundError):
            Path(output).stat()  # It raises for a loop of links, or a name that is too long.
        folder = next((place for place in (folder, *folder.parents) if place.exists()), folder)
        # Only a trial tells: os.access knows neither network file systems nor Windows's permissions.
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write {output} in the folder {folder}: {error.strerror}. Choose another output."
        ) from error


def check_suffix(output: str | PurePath, written: Collection[str]) -> None:
    """Refuse a name that promises a known format other than those `written`, such as ".csv" or ".csv.gz"."""
    name = PurePath(output).name.lower()
    suffix = PurePath(name).suffix
    if suffix in _KNOWN_SUFFIXES and not name.endswith(tuple(written)):
        inner = PurePath(name.removesuffix(suffix)).suffix
        named = inner + suffix if inner in _KNOWN_SUFFIXES else suffix
        raise InputError(
            f"Cannot write {output}: this command does not write {named} files. "
            f"End the name in one of: {', '.join(written)}."
        )


def _status(place: Path | IO[Any] | None) -> os.stat_result | None:
    with suppress(OSError, ValueError):  # It is missing or closed, or a stream with no file behind it.
        if place is not None:
            return place.stat() if isinstance(place, Path) else os.fstat(place.fileno())
    return None


def _visible_files(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names if not name.startswith("."))
