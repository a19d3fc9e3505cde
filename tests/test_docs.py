"""The manual's examples run, and its links lead somewhere."""

import functools
import io
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import whenabouts
from whenabouts import loading
from whenabouts.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The others need data sets, hours of training or a free terminal, so only their arguments are checked.
QUICK = ("timeline", "ask", "typical", "rules", "batch")

load_once = functools.lru_cache(maxsize=2)(loading.load)


def blocks(page, *languages):
    return re.findall(rf"```(?:{'|'.join(languages)})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def programs(page):
    # tieval is another project's reader, which is not installed.
    return [block for block in blocks(page, "python") if "tieval" not in block]


def commands(page):
    """Each command's arguments, and the file that it reads from standard input."""
    for block in blocks(page, "sh", "console"):
        for line in re.findall(r"^(?:\$ )?whenabouts (.*)", block.replace("\\\n", ""), re.MULTILINE):
            words = shlex.split(line, comments=True)
            end = min([len(words), *(words.index(sign) for sign in "<>|" if sign in words)])
            yield words[:end], words[words.index("<") + 1] if "<" in words else None


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder with the files that the examples name."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copyfile(ROOT / "src/whenabouts/logic/sleer.rules", tmp_path / "mine.rules")
    (tmp_path / "tickets.csv").write_text("body,opened\nIt rained on Friday.,12/02/2024\n")
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/one.txt").write_text("It rained on Friday.")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loading, "load", load_once)


@pytest.mark.shipped
@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("page", list(filter(programs, PAGES)), ids=lambda page: page.name)
def test_the_python_examples_run_and_keep_their_assertions(page):
    exec("\n".join(programs(page)), {"__name__": "example", "nlp": whenabouts.load()})


@pytest.mark.shipped
@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name)
def test_the_commands_run(page, run, monkeypatch):
    for words, redirected in commands(page):
        if words[0] in QUICK and "--workers" not in words:
            if redirected:
                monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(redirected).read_bytes())))
            code, _, message = run(*words)
            assert code == 0, (words, message)
        else:
            command = typer.main.get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            assert command.make_context("whenabouts", words).params


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
