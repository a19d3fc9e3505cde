"""The recipes, benchmarks and ablation of SLEER, end to end on tiny encoders and made-up data sets."""

import itertools
import json
import runpy
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

import whenabouts
from whenabouts.corpora import typical_events
from whenabouts.encoder.classify import encode_spans
from whenabouts.encoder.folder import open_model
from whenabouts.encoder.heads import softmax
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import InputError, ModelError, RecipeError
from whenabouts.evaluation.benchmarks import evaluate
from whenabouts.mining import MinedTuple
from whenabouts.scales import UNITS
from whenabouts.training.recipe import read_recipe
from whenabouts.training.run import train
from whenabouts.training.task import Reading
from whenabouts.training.tasks.classification import FOLDS, McTaco
from whenabouts.typical.cloze import MaskedModel
from whenabouts.typical.commonsense import typical_logits

ROOT = Path(__file__).parents[2]
NAMES = ["Ann", "Bob", "Cy", "Dee", "Eve", "Max"]
LASTS = {"paid": "minute", "slept": "hour", "left": "second", "called": "week"}
CLAUSES = list(itertools.product(NAMES, LASTS, NAMES[:3]))


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def write_udst(folder):
    """Three judgements of each pair, which disagree about "left"."""
    rows = []
    for split in ("train", "dev", "test"):
        words = [[(1, name), (2, verb), (3, other), (4, "."), ()] for name, verb, other in CLAUSES[:12]]
        write(folder / f"en-ud-{split}.conllu", [(*word, "_") if word else () for s in words for word in s])
        for (number, (_, verb, _)), judge in itertools.product(enumerate(CLAUSES[:12], 1), range(3)):
            row = {"Split": split, "Document.ID": number // 2, "Relation.Confidence": 4}
            unit = UNITS.index(LASTS[verb]) + 1 + 3 * (verb == "left" and judge == 0)
            cells = {"Token": 1, "Text": verb, "Lemma": verb, "Duration": unit, "Beg": 0, "End": 9}
            for side in (1, 2):
                row |= {f"Pred{side}.{key}": value for key, value in cells.items()}
                row |= {f"Sentence{side}.ID": f"file {number}", f"Pred{side}.Duration.Confidence": 4}
            rows.append(row)
    with zipfile.ZipFile(folder / "UDS_T_v1.0.zip", "w") as archive:
        lines = ["\t".join(map(str, cells)) for cells in (rows[0], *(row.values() for row in rows))]
        archive.writestr("UDS_T_v1.0/time_eng_ud_v1.2_2015_10_30.tsv", "\n".join(lines))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    events = [(f"{a} {verb} {b} .".lower(), 1, "x", 0, int(verb == "called")) for a, verb, b in CLAUSES]
    answers = [
        (f"{a} {verb} {b}.", f"How often does {a} run?", answer, label, category)
        for a, verb, b in CLAUSES[:40]
        for category in ["Frequency" if verb != "left" else "Stationarity"]
        for answer, label in (("every day", "yes"), ("an hour", "no"))
    ]
    for split, name in (("train", "dev_3783"), ("test", "test_9442")):
        write(data / f"tacolm/timebank/{split}.formatted.txt", events)
        write(data / f"mctaco/{name}.tsv", answers)
    items = [(verb, UNITS.index(unit), 0) for verb, unit in LASTS.items()]
    for name, rows in (("udstmp", items), ("realnews", [*items, *(("paid", 1, n) for n in range(1, 6))])):
        for kind, text in (("model", "ann [unused500] {} bob ."), ("bert", "ann {} for 1 [MASK] bob .")):
            lines = [(f"[CLS] {text.format(verb)} [SEP]", 0, gold, "", n) for verb, gold, n in rows]
            write(data / f"tacolm/intrinsic/{kind}.{name}.txt", lines)
    write_udst(data / "udst")
    tuples = [
        MinedTuple(f"{a} {verb} {b}.", (len(a) + 1, len(a) + 1 + len(verb)), dimension, value)
        for a, verb, b in CLAUSES
        for dimension, value in (
            ("duration", LASTS[verb]),
            ("upper_bound", LASTS[verb]),
            ("frequency", "week"),
        )
    ]
    tuples.append(
        MinedTuple(
            "Ann paid while Bob ate.", (4, 8), "hierarchy", "while", connective=(9, 14), other=(19, 22)
        )
    )
    write(data / "tuples.jsonl", [[json.dumps(t.to_dict())] for t in tuples])
    return data


def on_tiny(encoder, data, trunk_layers):
    return [
        f'encoder={{name = "{encoder.as_posix()}", trunk_layers = {trunk_layers}}}',
        f'data=[{{path = "{(data / "tuples.jsonl").as_posix()}"}}]',
        "training.held_out=0.2",
    ]


@pytest.fixture(scope="module")
def runs(encoder, data, tiny_cache, tmp_path_factory):
    """The folder in which a toy runs/sleer, and then the transfer recipes, were trained."""
    folder = tmp_path_factory.mktemp("work")
    quick = ["training.learning_rate=0.01", "training.dropout=0", "training.batch_tokens=96"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        patch.chdir(folder)
        toy = [
            *on_tiny(encoder, data, 1),
            *quick,
            "adapter.kind=lora",
            "output=runs/sleer",
            "training.epochs=4",
        ]
        train(read_recipe(ROOT / "recipes/paper/sleer-roberta.toml", toy), data=data)
        for recipe in sorted((ROOT / "recipes/transfer").glob("*.toml")):
            train(
                read_recipe(recipe, [*quick, "training.head_learning_rate=0.01", "training.epochs=3"]),
                data=data,
            )
    return folder / "runs"


def figures(benchmark, model, data, **options):
    return {score.measure: score for score in evaluate(benchmark, model=model, data=data, **options)}


def test_typical_scores_the_labels_that_were_learnt(runs, data):
    found = figures("typical", runs / "sleer", data)
    duration = found["UDS-T duration distance"]
    assert (duration.value, duration.baseline, duration.published) == (0, 1.25, "1.55, SLEER; 1.49, TacoLM")
    assert found["RealNews frequency distance"].value == 3
    statements = found["MC-TACO frequency distance (converted from 31 answers)"]
    assert (statements.items, statements.baseline_name) == (31, "always day")
    gaps = figures("cloze", runs / "sleer", data)
    assert list(gaps) == list(found)
    assert gaps["RealNews month distance, one-way wrap"].published == "3.78, BERT"
    with pytest.raises(InputError, match="test data only"):
        figures("cloze", runs / "sleer", data, held_out=True)


def test_typical_is_tuned_on_the_held_out_batches(runs, data, tmp_path, monkeypatch):
    (tmp_path / "a.tsv").write_text(
        "Ann *paid.\tminute\tday\tnoon monday friday\nBob *ran.\thour\t-\tmay spring\n"
    )
    monkeypatch.setattr(typical_events, "HELD_OUT", tmp_path)
    found = figures("typical", runs / "sleer", data, held_out=True)
    assert [score.items for score in found.values()] == [2, 1, 1, 1, 2, 2, 1, 1, 1, 1]
    assert found["Model-labelled duration distance"].baseline == 0.5


def test_timebank_falls_to_the_typical_durations(runs, data, monkeypatch):
    for unit, right in (("hour", 75), ("day", 25)):
        labels = {"DUR": np.full(72, UNITS.index(unit))}
        monkeypatch.setattr("whenabouts.evaluation.transfer.decode", lambda *_, labels=labels: labels)
        assert figures("timebank", runs / "sleer", data)["TimeBank accuracy, commonsense"].value == right


def test_udst_counts_judgements_and_broken_rules(runs, data, tmp_path):
    (tmp_path / "rules").write_text("mine 1: DUR(e, hour) -> FREQ(e, century)\n")
    found = list(figures("udst", runs / "sleer", data, held_out=True, rules=tmp_path / "rules").values())
    assert [(score.value, score.items) for score in found] == [
        (0.25, 72),
        (0.25, 72),
        (0, 9),
        (25, 12),
        (0, 12),
    ]
    assert not any("agree" in measure for measure in figures("udst", runs / "sleer", data))


def test_mctaco_learns_with_its_answers_as_branches(runs, data, tmp_path):
    changes = [f"start.model={runs / 'sleer'}", f"output={tmp_path / 'out'}", "options.reading=shared"]
    changes += ["training.learning_rate=0.01", "training.head_learning_rate=0.01", "training.batch_tokens=96"]
    train(read_recipe(ROOT / "recipes/transfer/3-mctaco-sleer.toml", changes), data=data)
    assert {score.value for score in figures("mctaco", tmp_path / "out", data).values()} == {100}


def test_the_recipe_for_the_model_labelled_events_continues_a_tower(runs, data, tmp_path):
    changes = [f"start.model={runs / 'sleer'}", f"output={tmp_path / 'out'}", "training.epochs=1"]
    recipe = read_recipe(ROOT / "recipes/commonsense-typical.toml", changes)
    own, replayed, _mined = recipe.data
    recipe = recipe.model_copy(
        update={
            "adapter": open_model(runs / "sleer").tower("commonsense").adapter,
            "data": [own.model_copy(update={"share": 0.03}), replayed.model_copy(update={"share": 1})],
        }
    )
    assert {"duration distance", "frequency distance"} <= train(recipe, data=data).figures.keys()
    credits = open_model(tmp_path / "out").tower("commonsense").provenance.data
    assert "model-labelled" in credits["typical"]
    assert "udst" in credits


def test_the_transfer_recipes_end_in_one_model(runs, data):
    towers = open_model(runs / "transfer").config.towers
    assert list(towers) == ["commonsense", "timebank-sleer", "timebank-plain", "mctaco-sleer", "mctaco-plain"]
    assert [list(towers[f"mctaco-{start}"].provenance.data) for start in ("sleer", "plain")] == [
        ["tuples.jsonl", "mctaco"],
        ["mctaco"],
    ]
    found = figures("timebank", runs / "transfer", data)
    assert [(s.value, s.baseline, s.items) for s in found.values()] == [(100, 75, 72)] * 2
    found = figures("mctaco", runs / "transfer", data)
    assert [(s.value, s.items) for s in found.values()] == [(100, 31)] * 4 + [(100, 40)] * 4
    assert found["MC-TACO F1, all five, mctaco-plain"].baseline == pytest.approx(200 / 3)
    assert all(s.items < 20 for s in figures("timebank", runs / "transfer", data, held_out=True).values())
    with pytest.raises(ModelError, match="recipes/transfer"):
        figures("mctaco", runs / "sleer", data)


@pytest.mark.parametrize(
    ("change", "message"),
    [("options.tower=../timebank", "tower"), ('data=[{corpus = "udst"}]', 'corpus = "timebank"')],
)
def test_a_wrong_tower_name_or_source_is_refused(runs, data, tmp_path, change, message):
    changes = [f"start.model={runs / 'sleer'}", f"output={tmp_path / 'out'}", change]
    with pytest.raises(RecipeError, match=message):
        train(read_recipe(ROOT / "recipes/transfer/1-timebank-sleer.toml", changes), data=data)


def test_a_text_that_is_too_long_is_not_cut(runs):
    with pytest.raises(InputError, match="longer than"):
        encode_spans(whenabouts.load(runs / "sleer").runtime.tokenizer, "Ann paid. " * 200, [(4, 8)])


def check_cloze(model, encoder):
    runtime = whenabouts.load(model).runtime
    words = ["day", "hour", "century"]
    gaps = [("Ann paid every ___.", (15, 18)), ("? after Bob left", (0, 1))]
    reference = transformers.AutoModelForMaskedLM.from_pretrained(encoder).eval()

    def pieces(text):
        return encode_spans(runtime.tokenizer, text, []).ids.tolist()

    first, second = pieces("Ann paid every day."), pieces("Ann after Bob left")
    for found, ids, at in zip(MaskedModel(runtime).logits(gaps, words), (first, second), (4, 1), strict=True):
        ids[at] = runtime.tokenizer.mask
        logits = reference(torch.tensor([ids])).logits[0, at].detach().numpy()
        np.testing.assert_allclose(found, [logits[pieces(word)[1:-1]].mean() for word in words], atol=1e-4)


def test_the_cloze_baseline_is_the_pretrained_language_model(runs, encoder):
    check_cloze(runs / "sleer", encoder)


@pytest.mark.parametrize("family", ["roberta", "bert"])
def test_the_papers_recipes(family, make_encoder, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encoder, paper, share = make_encoder(family), ROOT / "recipes/paper", {}
    # No tuple has this frequency, so only the rule can teach it.
    Path("own.rules").write_text("own 5: DUR(e, hour) -> FREQ(e, century)\n")
    quick = ["options.rules=own.rules", "training.learning_rate=0.01", "training.batch_tokens=96"]
    for logic in ("none", "hard", "soft"):
        changes = [*on_tiny(encoder, data, 0), *quick, f"options.logic={logic}"]
        recipe = read_recipe(paper / f"sleer-{family}.toml", changes)
        train(recipe, data=data, sample=0.4, restart=True)
        logits = typical_logits(Runtime(open_model(recipe.output)), [("Ann slept Bob.", [(4, 9)])])
        share[logic] = softmax(logits["frequency"])[0, UNITS.index("century")]
    assert min(share["hard"], share["soft"]) > 2 * share["none"]
    check_cloze(recipe.output, encoder)
    start = "start.model=runs/paper/sleer-bert" if family == "bert" else "seed=45"
    for task, change in (
        ("timebank", start),
        ("mctaco", start),
        ("timebank", f'start={{model = "{recipe.output}"}}'),
    ):
        tuned = read_recipe(paper / f"sleer-{task}.toml", [change, "training.epochs=1"])
        verdict = train(tuned, data=data, restart=True)
        scores = evaluate(task, model=tuned.output, data=data, held_out=True)
        assert [s.value for s in scores][-len(verdict.figures) :] == pytest.approx(
            list(verdict.figures.values())
        )


def test_the_ablation_trains_each_variant_and_resumes(encoder, data, tmp_path, capsys, monkeypatch):
    main = runpy.run_path(str(ROOT / "benchmarks/sleer_ablation.py"))["main"]
    changes = [*on_tiny(encoder, data, 0), "training.learning_rate=0.01", "training.batch_tokens=256"]
    given = [ROOT / "recipes/paper/sleer-roberta.toml", "--data", data, "--runs", tmp_path, "--seeds", 1]
    given = [*map(str, given), "--logic", "none", "soft", *(f"--set={change}" for change in changes)]
    main(given)
    table = capsys.readouterr().out
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    assert [row[0] for row in rows] == ["BASE", "+Soft Rule"]
    assert rows[0][header.index("RealNews frequency")] == "3.00"
    assert [path.suffix for path in tmp_path.iterdir()] == [".json"] * 2
    monkeypatch.setattr("whenabouts.training.study.train", None)
    main(given)
    assert capsys.readouterr().out == table


@pytest.mark.parametrize("changes", [[], ["options.bias=0"]])
def test_held_out_scores_of_a_tower_that_held_nothing_out_come_with_a_warning(
    runs, data, tmp_path, caplog, changes
):
    common = [f"start.model={runs / 'sleer'}", f"output={tmp_path / 'out'}", "training.epochs=1"]
    train(read_recipe(ROOT / "recipes/transfer/3-mctaco-sleer.toml", [*common, *changes]), data=data)
    figures("mctaco", tmp_path / "out", data)
    assert "may have learnt" not in caplog.text
    figures("mctaco", tmp_path / "out", data, held_out=True)
    assert ("may have learnt" in caplog.text) == bool(changes)


def test_a_given_bias_holds_nothing_out_and_a_fold_is_left_out(runs, data, tmp_path, capsys):
    changes = [f"start.model={runs / 'sleer'}", "training.batch_tokens=96", "training.epochs=8"]
    changes += ["training.learning_rate=0.003", "training.dropout=0", "options.reading=pair"]
    recipe = ROOT / "recipes/transfer/3-mctaco-sleer.toml"
    reading = Reading(data, Runtime(open_model(runs / "sleer")).tokenizer, 64, 0.1, 1.0)

    def sizes(*more):
        read = read_recipe(recipe, [*changes, "options.bias=0.5", *more])
        return list(map(len, McTaco(read).examples(read.data[0], reading)))

    assert sizes() == [80, 0]
    assert sum(80 - sizes(f"options.fold={fold}")[0] for fold in range(FOLDS)) == 80
    given = [recipe, "--data", data, "--runs", tmp_path, "--folds", 1, *(f"--set={c}" for c in changes)]
    runpy.run_path(str(ROOT / "benchmarks/mctaco_folds.py"))["main"](list(map(str, given)))
    assert "| 0 | 100.0 | 100.0 |" in capsys.readouterr().out


@pytest.fixture(scope="module")
def probes():
    return runpy.run_path(str(ROOT / "benchmarks/sleer_probes.py"))


def test_the_probes_print_their_tables(probes, runs, data, capsys):
    common = [ROOT / "recipes/sleer.toml", "--data", data, "--set", f"start.model={runs / 'sleer'}"]
    common = [*map(str, common), "--set", f'data=[{{path = "{(data / "tuples.jsonl").as_posix()}"}}]']
    probes["main"]([*common, "--least", "5"])
    out = capsys.readouterr().out
    rows = (
        "| +Soft Rule, strict |",
        "| skewed by 2 units | BASE |",
    )
    assert all(row in out for row in rows)
    probes["main"]([*common, "--sweep", "alpha=0,3"])
    out = capsys.readouterr().out
    assert "| alpha 3 |" in out
    assert "Controlled" not in out


def test_the_controlled_tests_arithmetic(probes):
    assert probes["recovered"](clean=1.0, damaged=2.0, helped=1.75) == "25%"
    assert probes["recovered"](clean=1.0, damaged=1.0, helped=0.5) == "nothing lost"
    mentions = [
        probes["Mention"](MinedTuple(f"I {verb}", (2, 2 + len(verb)), "duration", unit), range(1))
        for verb, unit in (("slept", "hour"), ("sleeps", "decade"))
    ]
    assert [probes["skewed"](mention).mined.value for mention in mentions] == ["week", "century"]
    assert probes["lemmas"](mentions) == ["sleep", "sleep"]
