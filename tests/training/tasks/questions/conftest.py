"""A made-up TORQUE, and question towers that have learnt it on a tiny encoder."""

import itertools
import json
from pathlib import Path

import pytest

from whenabouts.training.recipe import read_recipe
from whenabouts.training.run import train

RECIPES = Path(__file__).parents[4] / "recipes"
NAMES = ["Ann", "Bob", "Cy", "Dee", "Eve", "Max"]
VERBS = ["paid", "left", "called", "ate", "ran"]


@pytest.fixture(scope="session")
def passages():
    """(text, events, [(question, answer)]). One word says which event is first."""
    made = []
    pairs = itertools.product(itertools.permutations(VERBS, 2), ["before", "after"], range(3))
    for number, ((one, other), link, _) in enumerate(pairs):
        first, second = NAMES[number % 6], NAMES[(number + 1 + number // 6 % 5) % 6]
        text = f"{first} {one} {link} {second} {other}."
        a, b = ([text.index(f" {verb}") + 1, text.index(f" {verb}") + 1 + len(verb)] for verb in (one, other))
        questions = [
            (f"What happened {way} {second} {other}?", [a] if way == link else [])
            for way in ("before", "after")
        ]
        made.append((text, [a, b], [*questions, ("What has already finished?", [a, b])]))
    return made


@pytest.fixture(scope="session")
def data(passages, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    (data / "torque").mkdir()
    (data / "matres").mkdir()
    (data / "matres/platinum.txt").write_text("doc0 a b 1 2 BEFORE\n")

    def marked(spans):
        return {"indices": [f"({start},{end})" for start, end in spans]}

    train, dev, scored, test, numbers = [], {}, {}, {}, {}
    for number, (text, events, questions) in enumerate(passages):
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


@pytest.fixture(scope="session")
def model(data, toy_model, tmp_path_factory, tiny_cache):
    output = tmp_path_factory.mktemp("models") / "questions"
    changes = [f"output={output}", f"start.model={toy_model}", "adapter.rank=4", "options.pos=0.1"]
    changes += ["training.epochs=4", "training.learning_rate=0.01", "training.head_learning_rate=0.01"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        train(read_recipe(RECIPES / "questions.toml", [*changes, "training.batch_tokens=512"]), data=data)
    return output


@pytest.fixture(scope="session")
def deeper(model, data, tmp_path_factory, tiny_cache):
    """The tower again, on a trunk of its own, and with every word as a candidate."""
    output = tmp_path_factory.mktemp("models") / "deeper"
    changes = [f"output={output}", f"start={{model='{model}', tower='questions', trunk_layers=2}}"]
    changes += ["adapter.rank=4", "training={epochs=4, learning_rate=0.01, batch_tokens=512}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tiny_cache))
        train(read_recipe(RECIPES / "questions.toml", [*changes, "options={candidate_floor=-99}"]), data=data)
    return output
