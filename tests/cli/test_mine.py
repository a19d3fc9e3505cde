import json

import typer
from typer.testing import CliRunner

from whenabouts.cli.mine import mine
from whenabouts.mining import read_tuples

app = typer.Typer()
app.command()(mine)


def test_mine_writes_tuples_and_prints_counts(tmp_path):
    (tmp_path / "a.txt").write_text("She swam for an hour. He runs every day.")
    arguments = [
        str(tmp_path / "a.txt"),
        "-o",
        str(tmp_path / "out"),
        "--workers",
        "1",
        "--cap",
        "frequency=0",
    ]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0
    assert json.loads(result.stdout)["sources"] == {"a": {"duration": 1}}
    assert [mined.sentence for mined in read_tuples(tmp_path / "out")] == ["She swam."]


def test_a_malformed_cap_is_a_usage_error(tmp_path):
    assert CliRunner().invoke(app, ["a.txt", "-o", str(tmp_path / "out"), "--cap", "many"]).exit_code == 2
