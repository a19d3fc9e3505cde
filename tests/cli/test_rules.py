"""`whenabouts rules check` and `whenabouts rules show`."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from whenabouts.cli.rules import app
from whenabouts.errors import RuleError
from whenabouts.logic import load_rules, parse_rules


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_shipped_rules_pass():
    result = run("check", "sleer")
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr == "91 rules in 10 families, 0 problems.\n"


def test_check_fails_and_names_the_rule(tmp_path):
    file = tmp_path / "paper.rules"
    file.write_text("# As printed.\nt_f 0.8: TYP(e, time_of_day) -> !FREQ(e, hour) | !FREQ(e, minute)\n")
    result = run("check", file)
    assert result.exit_code == 1
    assert result.stdout.startswith(f"{file}: line 2: t_f can never be violated")
    assert result.stderr == "1 rule in 1 family, 1 problem.\n"


def test_check_fails_on_a_file_without_rules(tmp_path):
    file = tmp_path / "empty.rules"
    file.write_text("# Nothing yet.\n")
    result = run("check", file)
    assert result.exit_code == 1 and "holds no rules" in result.stderr


def test_a_malformed_file_raises_with_its_place(tmp_path):
    file = tmp_path / "typo.rules"
    file.write_text("r: DUR(e, hours) -> BND(e, day)\n")
    error = run("check", file).exception
    assert isinstance(error, RuleError) and str(error).startswith(f"{file}:1:11: Unknown label 'hours'")


def test_show_prints_a_rule_file():
    expected = [str(rule) for rule in load_rules()]
    assert run("show", "sleer").stdout.splitlines() == expected
    worded = run("show", "sleer", "--english").stdout
    assert worded.startswith(
        "# If it lasts minutes, it happens at most once a minute.\nd_f 0.1: DUR(e, minute)"
    )
    assert [str(rule) for rule in parse_rules(worded)] == expected


@pytest.mark.parametrize(
    ("name", "size"), [("order", "17 rules in 4 families"), ("answers", "1 rule in 1 family")]
)
def test_the_other_shipped_files(name, size, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).mkdir()
    assert run("check", name).stderr == f"{size}, 0 problems.\n"
    Path("copy").write_text(run("show", name, "--english").stdout)
    assert run("show", "copy", "--signature", name).stdout == run("show", name).stdout != ""

    Path(name).rmdir()
    Path(name).write_text("mine: DUR(e, day) -> BND(e, day)")
    assert run("show", name).stdout.startswith("mine")
    assert run("check", name, "--signature", name).stderr == f"{size}, 0 problems.\n"


def test_a_missing_argument_is_a_usage_error():
    assert run("check").exit_code == 2
