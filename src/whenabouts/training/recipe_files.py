"""Finding a recipe's file, and reading its TOML as people save it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from whenabouts.documents.decoding import read_text
from whenabouts.errors import InputError, RecipeError

FORMAT = 1

_PACKAGE = Path(__file__).parents[1]
# Text copied from a web page has no-break spaces. Those in a string or a comment are the writer's to keep.
_ODD_SPACE = re.compile(
    r"""(?P<kept> "{3}(?:\\.|[^\\])*?"{3,5} | '{3}.*?'{3,5} | "(?:\\.|[^"\\\n])*" | '[^'\n]*' | \#[^\n]* )
    | [^\S \t\n]""",
    re.DOTALL | re.VERBOSE,
)
_FENCE = re.compile(r"\A(\s*)```\w*[ \t]*(\n.*\n)```\s*\Z", re.DOTALL)
_HINTS = {
    "[“”‘’]": 'Write straight quotes (").',
    r"\\": "Write a path with forward slashes, or in single quotes.",
    r"=\s*\d+,\d": "Write a number with a decimal point, and no comma.",
}


def shipped_recipes() -> dict[str, Path]:
    """Each shipped recipe's file by its name, which is its path under `recipes/` less the ending."""
    # A wheel carries the folder inside the package; an editable install reads the checkout's.
    folder = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parents[1] / "recipes"
    files = {file.relative_to(folder).with_suffix("").as_posix(): file for file in folder.rglob("*.toml")}
    return dict(sorted(files.items()))


def find_recipe(name: Path | str) -> Path:
    """The file called `name` if there is one, or else the shipped recipe of that name."""
    path = Path(name)
    if path.exists() and not path.is_dir():
        return path
    shipped = shipped_recipes()
    if path.as_posix() in shipped:
        return shipped[path.as_posix()]
    reason = "it is a folder" if path.is_dir() else "there is no such file"
    raise InputError(f"Cannot read {path}: {reason}. Name a recipe file, or one of: {', '.join(shipped)}.")


def read_tables(path: Path) -> dict[str, Any]:
    """The keys and tables of a recipe file, unchecked but for its format version."""
    text = _FENCE.sub(r"\1\2", re.sub(r"\r\n?", "\n", read_text(path)))
    text = _ODD_SPACE.sub(lambda found: found["kept"] or " ", text)
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise RecipeError(f"{path} is not valid TOML: {error}.{_show_line(text, str(error))}") from error
    except RecursionError:
        raise RecipeError(f"{path} is nested too deeply to be a recipe.") from None
    if not tables:
        raise RecipeError(f"{path} is empty. docs/training.md lists a recipe's keys.")
    version = tables.get("format")
    if type(version) is int and version > FORMAT:
        raise RecipeError(
            f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade whenabouts."
        )
    return tables


def typed_path(value: Any) -> Any:
    """A path as a recipe gives it, with `~` for the home folder. Other values are left to their own check."""
    if not isinstance(value, str):
        return value
    if not value.strip():
        raise ValueError("the path is empty")
    # In double quotes, TOML reads the \n of "runs\new" as a line feed.
    if re.search(r"[\x00-\x1f]", value):
        raise ValueError(f"{value!r} holds a control character; write a path with forward slashes")
    return str(Path(value).expanduser()) if value.startswith(("~/", "~\\")) else value


def _show_line(text: str, complaint: str) -> str:
    """The line that tomllib's `complaint` is about, and the likely remedy."""
    place = re.search(r"at line (\d+)", complaint)
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip()
    hints = [hint for sign, hint in _HINTS.items() if re.search(sign, line)]
    return " ".join(["", *hints[:1], f"The line is: {line[:120]}"])
