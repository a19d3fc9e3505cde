import random
import re
from pathlib import Path

import pytest

from whenabouts.errors import InputError, RecipeError
from whenabouts.training.recipe import read_recipe
from whenabouts.training.recipe_files import find_recipe, shipped_recipes

RECIPES = Path(__file__).parents[2] / "recipes"
CLEAN = '''\
# Ann's recipe, "as is".
task = "narrative"
output = "runs/mine"

[start]
model = 'base'

[training]
epochs = 2

[[data]]
path = "my\u00a0labels.jsonl"
credit = """Café\u00a0"Zoë",
2\u00a0km # away"""
'''


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "recipe.toml").write_bytes(text.encode(encoding))
        return read_recipe(tmp_path / "recipe.toml")

    return read_text


def test_every_file_under_recipes_is_found_by_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {file.resolve() for file in shipped_recipes().values()} == set(RECIPES.resolve().rglob("*.toml"))
    assert read_recipe("narrative") == read_recipe(RECIPES / "narrative.toml")
    assert read_recipe(Path("paper/sleer-bert"), ["seed=45"]).seed == 45


def test_every_recipe_starts_from_a_model_that_another_writes():
    recipes = [read_recipe(file) for file in shipped_recipes().values()]
    written = {recipe.output for recipe in recipes} | set(
        map(Path, ["runs/small/bundle", "small", "base", "large"])
    )
    assert {Path(recipe.start.model) for recipe in recipes if recipe.start} <= written
    teachers = {source.teacher for recipe in recipes for source in recipe.data} - {None}
    # A teacher's recipe may be run again with other seeds.
    assert {Path(re.sub(r"-\d$", "-1", teacher)) for teacher in teachers} <= written


def test_a_file_of_that_name_wins_and_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("narrative").write_text(CLEAN, encoding="utf-8")
    Path("sleer").mkdir()
    assert read_recipe("narrative").output == Path("runs/mine")
    assert find_recipe("sleer").name == "sleer.toml"


@pytest.mark.parametrize("name", ["narative", "narrative.toml", "../pyproject", "paper"])
def test_another_name_is_answered_with_the_choices(name, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        read_recipe(name)
    code, _, err = run("train", name)
    assert code == 1 and "no such file" in err and "paper/sleer-bert" in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, line_end):
    recipe = read(CLEAN.replace("\n", line_end), encoding)
    assert recipe.data[0].credit == 'Café\u00a0"Zoë",\n2\u00a0km # away'
    assert recipe == read(CLEAN)


def test_odd_spaces_count_as_spaces_but_not_in_strings(read):
    draw, clean = random.Random(0), read(CLEAN)
    assert clean.data[0].path == Path("my\u00a0labels.jsonl")
    for _ in range(20):
        before, after = draw.choices("\u00a0\u2009\u202f\u3000 \t", k=2)
        assert read(CLEAN.replace(" = ", f"{before}={after}")) == clean


def test_a_recipe_pasted_with_its_fence(read):
    assert read(f"```toml\n{CLEAN}```\n") == read(CLEAN)


def test_a_tilde_is_the_home_folder(read):
    recipe = read(CLEAN.replace("runs/mine", "~/mine").replace("'base'", "'~/first'"))
    assert (recipe.output, recipe.start.model) == (Path.home() / "mine", str(Path.home() / "first"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"narrative"', "“narrative”", "line 2.*straight quotes.*task = “narrative”"),
        ("runs/mine", r"C:\models", "line 3.*forward slashes"),
        ("runs/mine", r"runs\new", "output: .*control character"),
        ("runs/mine", "", "output: the path is empty"),
        ("epochs = 2", "warmup = 0,1", "line 9.*decimal point"),
        ("task =", "format = 2\ntask =", "format 2.*Upgrade"),
        ("epochs = 2", "epochs = " + "[" * 5000, "nested too deeply"),
        (CLEAN, "# Nothing yet.\n", "is empty"),
    ],
    ids=["quotes", "backslash", "escape", "no path", "comma", "newer", "nested", "empty"],
)
def test_a_fault_is_named(read, old, new, message):
    with pytest.raises(RecipeError, match=message):
        read(CLEAN.replace(old, new))
