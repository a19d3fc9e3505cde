"""`whenabouts timeline`, with a model that returns a result built by hand."""

import json
import re
import sys
import zipfile
from dataclasses import replace

import pytest
import typer
from typer.testing import CliRunner

from whenabouts.cli.timeline import timeline
from whenabouts.errors import InputError
from whenabouts.results.doc import Notice
from whenabouts.view import FORMATS, render
from whenabouts.view.csv import COLUMNS, ROW_COLUMNS


@pytest.fixture
def doc(plant):
    return replace(plant, warnings=(Notice(kind="odd", message="Mind \x1b[2J this."),))


@pytest.fixture
def calls(monkeypatch, doc):
    made = []

    def load(model, **options):
        return lambda text, date: made.append((model, options, text, date)) or doc

    monkeypatch.setattr("whenabouts.loading.load", load)
    return made


@pytest.fixture
def run(calls):
    app = typer.Typer()
    app.command()(timeline)
    return lambda *arguments, stdin=None: CliRunner().invoke(app, list(map(str, arguments)), input=stdin)


def test_the_text_comes_from_a_file_standard_input_or_the_option(run, calls, tmp_path):
    (tmp_path / "in.txt").write_bytes("é\r\n".encode())
    run(tmp_path / "in.txt")
    run("-", stdin="piped")
    run("--text", "", "--date", "2024-02-12", "--model", "m", "--no-typical", "--day-first")
    assert [getattr(text, "text", text) for _, _, text, _ in calls] == ["é\r\n", "piped", ""]
    options = {"rules": "sleer", "typical": False, "day_first": True, "device": "cpu"}
    assert calls[2] == ("m", options, "", "2024-02-12")


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["-", "--text", "x"],
        ["--text", "x", "--format", "pdf"],
        ["-", "--all", "--top", "2"],
        ["-", "--top", "0"],
    ],
)
def test_wrong_usage_exits_with_2(run, arguments):
    assert run(*arguments).exit_code == 2


@pytest.mark.parametrize("format", FORMATS)
def test_warnings_go_to_stderr_unless_the_format_shows_them(run, doc, format):
    result = run("--text", "x", "--format", format)
    assert result.stdout_bytes == render(doc, format).encode()
    assert result.stderr.startswith("Warning: Mind \\x1b[2J this.\n") == (format not in ("json", "html"))


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("a.json", "json"),
        ("a.HTML", "html"),
        ("a.csv", "csv"),
        ("a.tml", "timeml"),
        ("a.txt", "table"),
        ("a.md", "md"),
    ],
)
def test_the_suffix_chooses_the_format(run, doc, tmp_path, name, format):
    assert run("--text", "x", "-o", tmp_path / name).stdout == ""
    assert (tmp_path / name).read_bytes() == render(doc, format).encode()


def test_a_given_format_outranks_the_suffix(run, doc, tmp_path):
    run("--text", "x", "-o", tmp_path / "a.csv", "--format", "json")
    assert json.loads((tmp_path / "a.csv").read_bytes()) == doc.to_dict()


def test_a_bad_request_fails_before_the_model_runs(run, calls, tmp_path):
    source = tmp_path / "in.txt"
    source.write_text("It broke.")
    for arguments in (["-o", source], ["-o", tmp_path], ["--date", "Monday"], ["-o", tmp_path / "a.pdf"]):
        assert isinstance(run(source, *arguments).exception, InputError)
    assert (calls, source.read_text()) == ([], "It broke.")


@pytest.mark.usefixtures("calls")
def test_a_terminal_gets_colour_unless_it_declines(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    timeline(text="x")
    assert "\x1b[1m1988" in capsys.readouterr().out
    monkeypatch.setenv("NO_COLOR", "1")
    timeline(text="x")
    assert "\x1b" not in capsys.readouterr().out
    with pytest.raises(InputError, match=r"-o chronology\.xlsx"):
        timeline(text="x", format="xlsx")


@pytest.mark.parametrize(
    ("arguments", "typical"),
    [("", False), ("-f html", False), ("-f xlsx", False), ("-f timeml", False), ("-f csv --top 2", False),
     ("-f json --chronology", False), ("-f json", True), ("-f csv", True), ("--typical", True)],
)  # fmt: skip
def test_only_a_view_that_shows_typical_values_loads_them(run, calls, arguments, typical):
    assert run("--text", "x", *arguments.split()).exit_code == 0
    assert calls[0][1]["typical"] is typical


@pytest.mark.parametrize(
    ("arguments", "columns", "rows"),
    [
        ("", COLUMNS, 5),
        ("--chronology", ROW_COLUMNS, 5),
        ("--all", ROW_COLUMNS, 5),
        ("--top 2", ROW_COLUMNS, 2),
    ],
)
def test_the_csv_lists_events_unless_the_chronology_is_asked_for(run, arguments, columns, rows):
    header, *lines = run("--text", "x", "-f", "csv", *arguments.split()).stdout.splitlines()
    assert (header, len(lines)) == (",".join(columns), rows)


@pytest.mark.parametrize(("name", "part"), [("a.xlsx", "xl/workbook.xml"), ("a.DOCX", "word/document.xml")])
def test_an_office_suffix_gives_an_office_file(run, tmp_path, name, part):
    run("--text", "x", "-o", tmp_path / name)
    with zipfile.ZipFile(tmp_path / name) as file:
        assert part in file.namelist()


def test_corrections_are_applied_and_one_that_is_not_is_reported(run, tmp_path):
    changes = [{"action": "set", "at": {"exact": word}, "date": "2023-12"} for word in ("burst", "sank")]
    (tmp_path / "c.json").write_text(json.dumps({"format": 1, "corrections": changes}))
    result = run("--text", "x", "--corrections", tmp_path / "c.json")
    assert re.search(r"Dec 2023 +a pipe burst +corrected", result.stdout)
    assert "Correction 2 (set) was not applied" in result.stderr
    page = run("--text", "x", "--corrections", tmp_path / "c.json", "-f", "html").stdout
    assert json.loads(re.search(r'class="wa-data">(.*?)</script>', page)[1])["corrections"] == changes
