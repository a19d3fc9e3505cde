"""Dong et al.'s own recipes, and the test of their claim."""

import re
import runpy
from pathlib import Path

import pytest

import whenabouts
from whenabouts.encoder.folder import open_model
from whenabouts.errors import ModelError
from whenabouts.evaluation.benchmarks import evaluate
from whenabouts.training.recipe import read_recipe
from whenabouts.training.run import train

RECIPES = Path(__file__).parents[4] / "recipes"


def test_the_papers_recipes_run_from_torque_to_matres(data, encoder, toy_file, tmp_path):
    changes = ["training.learning_rate=0.003", "training.epochs=2", "training.dropout=0"]
    recipe = read_recipe(
        RECIPES / "paper/dong-torque.toml", [f"output={tmp_path / 'qa'}", f"encoder.name={encoder}", *changes]
    )
    verdict = train(recipe, data=data)
    assert verdict.figures.keys() == {"answer F1", "exact match", "pos accuracy", "constraint accuracy"}
    overlap = evaluate("torque", model=tmp_path / "qa", data=data)[0]
    assert overlap.value > overlap.baseline + 15

    changes += [
        f"output={tmp_path / 'order'}",
        f"start.model={tmp_path / 'qa'}",
        f"data=[{{path='{toy_file}'}}]",
    ]
    assert "order F1" in train(read_recipe(RECIPES / "paper/dong-matres.toml", changes), data=data).figures
    assert open_model(tmp_path / "order").config.window_tokens == 220
    with pytest.raises(ModelError, match='reading = "shared"'):
        whenabouts.load(tmp_path / "order").ask("Ann paid.", "What happened?")


def test_the_ablation_compares_each_weight_with_the_first(data, encoder, tmp_path, capsys):
    changes = [f"encoder.name={encoder}", "training.learning_rate=0.003", "training.epochs=1"]
    given = ["--data", data, "--runs", tmp_path, "--seeds", 1, "--weights", 0, 0.1, "--ratio", 0.5]
    main = runpy.run_path(str(RECIPES.parent / "benchmarks/dong_ablation.py"))["main"]
    main([*map(str, given), *(f"--set={change}" for change in changes)])
    plain, helped = (line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[-2:])
    assert (plain[0], helped[0]) == ("0", "0.1")
    assert all(re.fullmatch(r"([\d.]+) \(\1\)", cell) for cell in plain[1:])
    assert all(re.fullmatch(r"([\d.]+) \(\1; \S+ to \S+\)", cell) for cell in helped[1:])
    assert [path.suffix for path in tmp_path.iterdir()] == [".json"] * 2
