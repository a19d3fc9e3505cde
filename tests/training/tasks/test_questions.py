"""The question tower and the paper's method, end to end on a tiny encoder and a made-up TORQUE."""

import gzip
import itertools
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import whenabouts
from whenabouts.corpora import torque_labels as labels
from whenabouts.corpora.splits import is_held_out
from whenabouts.corpora.torque import Question
from whenabouts.encoder.folder import open_model
from whenabouts.encoder.runtime import Runtime
from whenabouts.errors import InputError, ModelError, RecipeError
from whenabouts.evaluation.benchmarks import evaluate
from whenabouts.questions.queries import read_query
from whenabouts.training.examples import Batch
from whenabouts.training.recipe import read_recipe
from whenabouts.training.run import train
from whenabouts.training.task import Reading
from whenabouts.training.tasks.question_labels import (
    TAGS,
    Tagged,
    are_opposite,
    as_scored,
    constraint,
    constraints,
)
from whenabouts.training.tasks.questions import Questions

RECIPES = Path(__file__).parents[3] / "recipes"
NAMES = ["Ann", "Bob", "Cy", "Dee", "Eve", "Max"]
VERBS = ["paid", "left", "called", "ate", "ran"]


def passages():
    """(text, events, [(question, answer)]). One word says which event is first."""
    pairs = itertools.product(itertools.permutations(VERBS, 2), ["before", "after"], range(3))
    for number, ((one, other), link, _) in enumerate(pairs):
        first, second = NAMES[number % 6], NAMES[(number + 1 + number // 6 % 5) % 6]
        text = f"{first} {one} {link} {second} {other}."
        a, b = ([text.index(f" {verb}") + 1, text.index(f" {verb}") + 1 + len(verb)] for verb in (one, other))
        questions = [
            (f"What happened {way} {second} {other}?", [a] if way == link else [])
            for way in ("before", "after")
        ]
        yield text, [a, b], [*questions, ("What has already finished?", [a, b])]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    (data / "torque").mkdir()
    (data / "matres").mkdir()
    (data / "matres/platinum.txt").write_text("doc0 a b 1 2 BEFORE\n")

    def marked(spans):
        return {"indices": [f"({start},{end})" for start, end in spans]}

    train, dev, scored, test, numbers = [], {}, {}, {}, {}
    for number, (text, events, questions) in enumerate(passages()):
        name = f"docid_doc{number}_sentid_1"
        asked = [
            {"question": q, "answer": marked(a), "is_default_question": "already" in q, "derived_from": "1"}
            for q, a in questions
        ]
        events = [{"answer": marked(events), "passageID": name}]
        train.append({"passages": [{"passage": text, "events": events, "question_answer_pairs": asked}]})
        if number % 8:
            continue
        dev[name] = {"passage": text}
        test[name] = {"passage": text, "question_answer_pairs": {q: {} for q, _ in questions}}
        numbers[name] = {q: str(index) for index, (q, _) in enumerate(questions)}
        tokens = [*text[:-1].split(), "."]
        for index, (question, answer) in enumerate(questions):
            words = [text[start:end] for start, end in answer]
            scored[f"{name}_{index}"] = {
                "context": tokens,
                "question": question,
                "question_cluster": f"{name}_{index // 2}",
                "cluster_size": 2 - index // 2,
                "individual_answers": [{"labels": [int(token in words) for token in tokens]}],
            }
    files = {
        "train": train,
        "dev": dev,
        "individual_dev_end2end_final": scored,
        "test": test,
        "qid_map": numbers,
    }
    for name, content in files.items():
        (data / f"torque/{name}.json").write_text(json.dumps(content))
    return data


@pytest.fixture(scope="module")
def model(data, toy_model, tmp_path_factory, tiny_cache):
    output = tmp_path_factory.mktemp("models") / "questions"
    changes = [f"output={output}", f"start.model={toy_model}", "adapter.rank=4", "options.pos=0.1"]
    changes += ["training.epochs=4", "training.learning_rate=0.01", "training.head_learning_rate=0.01"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        train(read_recipe(RECIPES / "questions.toml", [*changes, "training.batch_tokens=512"]), data=data)
    return output


@pytest.fixture
def nlp(model):
    return whenabouts.load(model)


def words(answer):
    return [match.text for match in answer]


def test_the_tower_learns_and_is_scored_end_to_end(model, data):
    scores = {s.measure: s for s in evaluate("torque", model=model, data=data)}
    assert [s.value for s in scores.values()] == [100, 100, 100]
    assert scores["TORQUE F1"].baseline == pytest.approx(100 / 3)
    assert (scores["TORQUE EM"].items, scores["TORQUE C"].items) == (45, 15)
    assert evaluate("torque", model=model, data=data, held_out=True)[0].value == 100


@pytest.mark.parametrize("recorded", [True, False])
def test_a_question_tower_warns_once_its_narrative_tower_is_retrained(
    model, toy_recipe, tmp_path, caplog, recorded
):
    start = shutil.copytree(model, tmp_path / "start")
    config = json.loads((start / "config.json").read_text())
    record = config["towers"]["questions"].pop("trained_against")
    assert record == {"narrative": config["towers"]["narrative"]["sha256"]}
    if not recorded:
        (start / "config.json").write_text(json.dumps(config))
    warning = "was trained against another narrative tower"
    whenabouts.load(start).ask("Ann paid.", "What has already finished?")
    assert warning not in caplog.text

    origin = {"model": str(start), "tower": "narrative"}
    train(toy_recipe(tmp_path / "new", {"epochs": 1}, encoder=None, start=origin), sample=0.3)
    assert caplog.text.count(warning) == 1
    whenabouts.load(tmp_path / "new").ask("Ann paid.", "What has already finished?")
    assert caplog.text.count(warning) == 2


def test_an_answer_is_events_and_nothing_is_an_answer(nlp):
    text = "Ann paid after Bob left."
    answer = nlp.ask(text, "What happened after Bob left?")
    assert (answer.events, answer.about, answer.warning) == (("e1",), ("e2",), None)
    assert [(m.start, m.end, m.text, m.source) for m in answer] == [(4, 8, "paid", "text")]
    assert 0.5 < answer.matches[0].probability <= 1
    nothing = nlp.ask(text, "What happened before Bob left?")
    assert (nothing.events, nothing.warning, bool(nothing)) == ((), None, False)


def test_an_answer_does_not_depend_on_the_other_questions_and_the_text_is_read_once(nlp, monkeypatch):
    text = "Dee ate before Max ran."
    questions = [
        f"What happened {way} {clause}?" for way in ("before", "after") for clause in ("Max ran", "Dee ate")
    ]
    alone = [nlp.ask(text, question) for question in questions]
    read, prefixes = nlp.runtime.read_prefix, []
    monkeypatch.setattr(
        nlp.runtime, "read_prefix", lambda ids, *rest: prefixes.append(ids) or read(ids, *rest)
    )
    doc = nlp(text, questions=questions * 10)
    assert len(prefixes) == 1
    for together, single in zip(doc.answers, alone * 10, strict=True):
        assert together.events == single.events
        assert [m.probability for m in together] == pytest.approx([m.probability for m in single], abs=2e-4)
    assert doc.events == nlp(text).events


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Who paid?", "does not ask about time"),
        ("What colour is the car now?", "does not ask about time"),
        ("What happened after that?", "does not name the event"),
        ("What happened before the earthquake?", "does not seem to mention"),
    ],
)
def test_a_question_that_cannot_be_answered_gets_a_warning(nlp, question, reason):
    refused, answered = nlp(
        "Ann paid after Bob left.", questions=[question, "What has already finished?"]
    ).answers
    assert reason in refused.warning
    assert refused.events == ()
    assert words(answered) == ["paid", "left"]


def test_a_long_text_is_answered_from_its_chronology(nlp):
    days = ["Ann paid", "Bob called", "Cy called", "Dee ate", "Eve called", "Max called", "Bob ran"]
    text = " ".join(f"{clause} on {day} March 2024." for day, clause in enumerate(days, 1))
    verbs = [match.span() for match in re.finditer("paid|called|ate|ran", text)]
    doc = nlp(text, events=verbs, questions=[f"What happened {way} Dee ate?" for way in ("before", "after")])
    assert [answer.about for answer in doc.answers] == [("e4",), ("e4",)]
    assert {match.source for answer in doc.answers for match in answer} == {"timeline"}
    assert [answer.events for answer in doc.answers] == [("e1", "e2", "e3"), ("e5", "e6", "e7")]


def test_a_result_is_read_again_for_the_tower(nlp):
    text, question = "Ann paid after Bob left.", "What happened after Bob left?"
    assert nlp.ask(nlp(text), question) == nlp.ask(text, question)


def test_an_empty_text_answers_nothing(nlp):
    status, named = nlp("", questions=["What will happen?", "What happened before Bob left?"]).answers
    assert (status.events, status.warning) == ((), None)
    assert "does not seem to mention" in named.warning


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ("What happened?", "list of strings"),
        ([3], "must be a string"),
        ([" "], "is empty"),
        (["What happened \ud800?"], "surrogate"),
        (["what " * 200], "limit is 500"),
        (["What happened?"] * 1001, "limit is 1,000"),
    ],
)
def test_bad_questions_are_refused(nlp, questions, message):
    with pytest.raises(InputError, match=message):
        nlp("Ann paid.", questions=questions)


def test_a_model_without_the_tower_says_so(toy_model):
    with pytest.raises(ModelError, match="no questions tower"):
        whenabouts.load(toy_model).ask("Ann paid.", "What happened?")


def test_the_command_picks_the_answer_out_of_its_sentence(model, run, tmp_path):
    file = tmp_path / "text.txt"
    file.write_text("Ann paid after Bob left.")
    questions = ["What happened after Bob left?", "What happened before Bob left?", "Who [red]paid\x1b?"]
    code, out, _ = run("ask", file, *questions, "--model", model)
    lines = out.splitlines()
    assert code == 0
    assert lines[:3] == [questions[0], "  The text has “paid”.", "    Ann [paid] after Bob left."]
    assert lines[3].startswith("      paid: ")
    assert lines[5:9] == [questions[1], "  Nothing.", "", r"Who [red]paid\x1b?"]
    assert lines[9].startswith("  Warning: ")
    _, out, _ = run("ask", file, questions[0], "--model", model, "--json")
    assert json.loads(out)["answers"][0]["events"] == ["e1"]


def test_predictions_have_a_label_for_each_token(model, data, run, tmp_path):
    code, _, _ = run(
        "evaluate", "torque", "--model", model, "--data", data, "--predictions", tmp_path / "p.json"
    )
    written = json.loads((tmp_path / "p.json").read_text())
    gold = json.loads((data / "torque/individual_dev_end2end_final.json").read_text())
    assert code == 0
    assert written == {name: row["individual_answers"][0]["labels"] for name, row in gold.items()}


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


def test_shared_reading_needs_a_model_to_start_from(toy_recipe, tmp_path):
    with pytest.raises(RecipeError, match="narrative tower"):
        train(toy_recipe(tmp_path / "out", task="questions"))


def test_constraints_follow_from_the_answers():
    a, b, c = (0, 1), (2, 3), (4, 5)
    pairs = [({a}, {a}), ({a}, {a, b}), ({a, b}, {b}), ({a}, {b}), ({a, b}, {b, c})]
    assert [constraint(*pair) for pair in pairs] == ["equal", "subset", "superset", "disjoint", "overlap"]
    questions = [Question("", frozenset(answer)) for answer in ({a}, (), {a, b})]
    assert list(constraints(questions)) == [(0, 2, "subset")]
    assert len(set(TAGS)) == 36


def test_answers_are_filtered_as_the_scorer_filters_them():
    tagged = [("was", "VBD", "be"), ("very", "RB", "very"), ("ill", "JJ", "ill"), ("and", "CC", "and")]
    tagged += [("sad", "JJ", "sad"), ("talks", "NNS", "talk")]
    starts = np.cumsum([0, *(len(word) + 1 for word, _, _ in tagged)]).tolist()
    words = [
        Tagged((at, at + len(word)), tag, lemma)
        for at, (word, tag, lemma) in zip(starts, tagged, strict=False)
    ]
    was, _, ill, _, sad, talks = (word.span for word in words)
    assert as_scored([ill, sad, talks], words) == {was, talks}


@pytest.fixture
def partial(tmp_path, data):
    """The made-up TORQUE as a partial file: only its held-out passages answer "before" or "after"."""
    folder = shutil.copytree(data, tmp_path / "data")
    (folder / "torque/train.json").unlink()
    with (folder / "torque/train-partial.jsonl").open("w") as file:
        for number, (text, events, questions) in enumerate(passages()):
            hidden = [] if is_held_out(f"doc{number}") else questions[:2]
            row = {
                "id": number,
                "document": f"doc{number}",
                "passage": text,
                "events": events,
                "events_unsure": [],
            }
            row["questions"] = [
                {"question": q, "answer": a, "answer_unsure": [], "warmup": None}
                for q, a in questions[len(hidden) :]
            ]
            print(json.dumps(row | {"unanswered": [{"question": q} for q, _ in hidden]}), file=file)
    return folder


def test_a_teacher_answers_the_unanswered_questions(model, toy_model, partial, tmp_path):
    changes = [
        f"output={tmp_path / 'out'}",
        f"start.model={toy_model}",
        "adapter.rank=4",
        "options.disjoint=1",
    ]
    changes += ["training={epochs=4, learning_rate=0.01, batch_tokens=512}"]
    changes += [f"data=[{{corpus='torque', teacher='{model}'}}]"]
    assert train(read_recipe(RECIPES / "questions.toml", changes), data=partial).figures["exact match"] == 100


def test_the_rule_charges_for_an_event_that_is_both_before_and_after(model, data):
    start = open_model(model)
    reading = Reading(data, Runtime(start).tokenizer, 40, 0.1, 0.2, start)
    losses = []
    for weight in (0, 2):
        recipe = read_recipe(RECIPES / "questions.toml", [f"options={{disjoint={weight}}}"])
        task = Questions(recipe)
        batch = Batch.of(task.examples(recipe.data[0], reading)[0][:3])
        sure = {head: torch.tensor([[0.2, 0.8]] * len(t.weights)).log() for head, t in batch.targets.items()}
        losses.append(float(task.loss(sure, batch, batch)))
    assert losses[1] - losses[0] == pytest.approx(2 * (0.8 + 0.8 - 1), abs=1e-5)


@pytest.mark.parametrize(
    ("second", "opposite"),
    [
        ("What will happen after the plant closed?", True),
        ("What happened after the pipe burst?", False),
        ("What did not happen after the plant closed?", False),
        ("What happened while the plant closed?", False),
    ],
)
def test_which_questions_have_disjoint_answers(second, opposite):
    assert are_opposite(read_query("What happened before the plant closed?"), read_query(second)) == opposite


def test_labels_answer_the_unanswered_questions_and_those_on_other_passages(
    toy_model, partial, tmp_path, monkeypatch
):
    """People answer no "before" in training. The labels answer it here, and "after" on other passages."""
    folder, rows, records, answers = tmp_path / "labels", [], [], {}
    (folder / "written").mkdir(parents=True)
    for number, (text, _, (before, after, _)) in enumerate(passages()):
        answers[labels.key_of(text, before[0])] = dict.fromkeys(map(tuple, before[1]), 1.0)
        records.append({"id": f"doc{number}", "text": f"Monday. {text}"})
        spans = labels.as_spans(dict.fromkeys(map(tuple, after[1]), 1.0))
        place = {"document": f"doc{number}", "span": [8, 8 + len(text)], "crc32": labels.checksum(text)}
        rows.append(place | {"questions": {after[0]: spans}})
    (folder / "1.tsv").write_text("".join(labels.as_lines(answers)))
    (folder / "written/1.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (partial / "corpus").mkdir()
    (partial / labels.NEWSWIRE).write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    monkeypatch.setattr(labels, "ANSWERS", folder)
    monkeypatch.setattr(labels, "WRITTEN", folder / "written")

    changes = [f"output={tmp_path / 'out'}", f"start.model={toy_model}", "adapter.rank=4"]
    changes += ["training={epochs=5, learning_rate=0.01, batch_tokens=256}", "options={labelled=1}"]
    changes += ["data=[{corpus='torque'}, {corpus='torque-written'}]"]
    assert train(read_recipe(RECIPES / "questions.toml", changes), data=partial).figures["exact match"] == 100
    credits = open_model(tmp_path / "out").tower("questions").provenance.data
    assert all("model-labelled" in credits[name] for name in ("torque-answers", "torque-written"))


@pytest.fixture(scope="module")
def deeper(model, data, tmp_path_factory, tiny_cache):
    """The tower again, on a trunk of its own, and with every word as a candidate."""
    output = tmp_path_factory.mktemp("models") / "deeper"
    changes = [f"output={output}", f"start={{model='{model}', tower='questions', trunk_layers=2}}"]
    changes += ["adapter.rank=4", "training={epochs=4, learning_rate=0.01, batch_tokens=512}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        train(read_recipe(RECIPES / "questions.toml", [*changes, "options={candidate_floor=-99}"]), data=data)
    return output


def test_a_tower_may_have_a_trunk_of_its_own(deeper, model, data):
    folder = open_model(deeper)
    assert (folder.config.format, open_model(model).config.format) == (3, 1)
    assert [folder.config.trunk_layers(name) for name in ("narrative", "questions")] == [1, 2]
    assert {name.split(".")[2] for name in folder.weights("questions") if "lora" in name} == {"2"}
    shipped = evaluate("torque", model=deeper, data=data, held_out=True)[0]
    assert shipped.value == pytest.approx(
        folder.tower("questions").provenance.held_out["answer F1"], abs=0.01
    )
    assert shipped.value > shipped.baseline + 40


def test_a_tower_that_every_text_goes_through_keeps_the_shared_trunk(deeper, toy_recipe, tmp_path):
    recipe = toy_recipe(tmp_path / "out", encoder=None, start={"model": str(deeper), "tower": "questions"})
    with pytest.raises(RecipeError, match=r"Set start\.trunk_layers to 1"):
        train(recipe)


def test_an_answer_that_the_detector_missed_becomes_an_event(deeper, tmp_path):
    shy = shutil.copytree(deeper, tmp_path / "shy")
    config = json.loads((shy / "config.json").read_text())
    config["towers"]["narrative"]["settings"]["event_bias"] = -40
    (shy / "config.json").write_text(json.dumps(config))
    nlp, text, question = whenabouts.load(shy), "Ann paid after Bob left.", "What has already finished?"
    assert nlp(text).events == ()
    doc = nlp(text, questions=[question])
    assert words(doc.answers[0]) == [event.text for event in doc.events] != []
    assert set(words(doc.answers[0])) <= {"paid", "left"}
    assert sorted(event for row in doc.chronology for event in row.events) == list(doc.answers[0].events)
    # Events that the caller gives, and those of a longer text, stay as they are.
    assert [event.text for event in nlp(text, events=[(4, 8)], questions=[question]).events] == ["paid"]
    assert nlp(" ".join([text] * 4), questions=[question]).events == ()
