"""`whenabouts chronology`, with a stand-in for the model that reads the marks in its texts."""

import io
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from whenabouts import loading
from whenabouts.batch.collecting import Collector
from whenabouts.batch.inputs import Inputs
from whenabouts.corpora.chronologies import read_chronologies
from whenabouts.encoder.folder import open_model

TEXTS = {
    "letter.txt": "The Kestrel roof [collapsed] on {4 May|2021-05-04}. Dana [sued] {a week later|P7D}.",
    "mail/report.txt": "The Kestrel roof [collapsed] in a storm.",
}


@pytest.fixture
def nlp(told, monkeypatch, tmp_path):
    class Model(SimpleNamespace):
        def __call__(self, text, *, date, events):
            self.read.append(getattr(text, "text", text))
            return told(self.read[-1], date=date)

    model = Model(read=[])
    monkeypatch.setattr(loading, "load", lambda *_, **__: model)
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for name, text in TEXTS.items():
        (tmp_path / "case" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "case" / name).write_text(text)
    return model


@pytest.fixture
def chronology(nlp, run):
    def command(*arguments, code=0):
        status, out, message = run("chronology", *arguments, "-m", "small", "--format", "json")
        assert status == code, message
        return SimpleNamespace(**json.loads(out or "{}"), message=message)

    return command


def names(result):
    return [source["name"] for source in result.sources]


def test_adding_a_file_reads_one_file(chronology, nlp, tmp_path):
    first = chronology("case")
    assert names(first) == list(TEXTS) and len(first.chronology) == 2
    (tmp_path / "case/new.txt").write_text("Bo [left].")
    chronology("case", "case/letter.txt")
    assert nlp.read == [*TEXTS.values(), "Bo [left]."]
    chronology("case", "--date", "2021-06-01")
    chronology("case", "--no-cache")
    assert len(nlp.read) == 9


def test_a_damaged_or_unwritable_cache_costs_only_time(chronology, tmp_path, monkeypatch):
    first = chronology("case")
    for entry in (tmp_path / "cache/results").iterdir():
        entry.write_bytes(entry.read_bytes()[:40])
    assert chronology("case").chronology == first.chronology
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "case/letter.txt"))
    assert chronology("case").chronology == first.chronology


def test_an_unreadable_file_is_named_and_skipped(chronology, tmp_path):
    (tmp_path / "case/scan.pdf").write_bytes(b"not a PDF")
    result = chronology("case", "missing.txt", code=1)
    assert names(result) == list(TEXTS)
    assert "scan.pdf was skipped" in result.message and "missing.txt was skipped" in result.message


def test_nothing_is_written_if_nothing_was_read(chronology, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "No input could be read" in chronology("missing.txt", "-o", "out.json", code=1).message
    assert "no document" in chronology("empty", "-o", "out.json", code=1).message
    assert "would destroy" in chronology("case", "-o", "case/letter.txt", code=1).message
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize("form", ["jsonl", "parquet", "shards", "stdin"])
def test_the_output_of_batch_is_merged_without_reading(chronology, nlp, told, tmp_path, monkeypatch, form):
    results = [told(text, id=name).to_dict() for name, text in TEXTS.items()]
    results.append({"format": 1, "id": "bad", "line": 3, "error": "It is binary."})
    lines = [json.dumps(each) + "\n" for each in results]
    (tmp_path / "jsonl.jsonl").write_text("".join(lines))
    (tmp_path / "shards").mkdir()
    for at, line in enumerate(lines):
        (tmp_path / f"shards/part-{at:08}.jsonl").write_text(line)
    if form == "parquet":
        pytest.importorskip("whenabouts.batch.parquet").write_parquet(
            tmp_path / "jsonl.jsonl", tmp_path / "parquet.parquet"
        )
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("".join(lines).encode())))
    result = chronology({"shards": "shards", "stdin": "-"}.get(form, f"{form}.{form}"), code=1)
    assert not nlp.read and "bad was skipped. It is binary." in result.message
    assert (names(result), result.chronology) == (list(TEXTS), chronology("case").chronology)


def test_records_and_tables(chronology, nlp, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 7, "text": "Bo [left].", "date": "3 May 2021"}\n{"text": 1\n')
    (tmp_path / "b.csv").write_text("Text,date\nCy [came].,2021-05-04\n")
    (tmp_path / "c.csv").write_text("when,what\n2021-05-05,Di [sang].\n")
    result = chronology("a.jsonl", "b.csv", "c.csv", code=1)
    assert [(each["name"], each["date"]) for each in result.sources] == [
        ("7", "2021-05-03"),
        ("b.csv:2", "2021-05-04"),
        ("c.csv", None),
    ]
    assert "a.jsonl:2 was skipped" in result.message


def test_files_with_one_name_are_told_apart(chronology, tmp_path):
    (tmp_path / "letter.txt").write_text("Bo [left].")
    assert names(chronology("case", "letter.txt")) == ["case/letter.txt", "mail/report.txt", "letter.txt"]


def test_corrections_in_the_folder_apply_and_become_labels(chronology, tmp_path):
    fixes = [
        {"action": "set", "at": {"exact": word}, "date": "2021-05-01"} for word in ("collapsed", "burned")
    ]
    (tmp_path / "case/fixes.json").write_text(json.dumps({"format": 1, "corrections": fixes}))
    result = chronology("case", "--corrections", "case/fixes.json", "--labels", "labels.jsonl")
    assert [row["date"] for row in result.chronology] == ["2021-05-01", "2021-05-08"]
    assert "Correction 2 (set) was not applied" in result.message
    letter, _ = read_chronologies(tmp_path / "labels.jsonl", tmp_path)
    assert (letter.rows[0].date, letter.rows[0].basis) == ("2021-05-01", "corrected")


def test_python_takes_paths_texts_records_and_results(nlp, told, tmp_path):
    doc = told("Ed [ran].")
    inputs = ["case/letter.txt", "Bo [left].", {"id": "c", "text": "Cy [came]."}, replace(doc, id="e")]
    inputs += [doc.to_dict(), tmp_path / "case/mail", "no such file.pdf", {"txt": ""}, 3]
    result = Collector(lambda: nlp, lambda: open_model("small")).chronology(Inputs(iter(inputs)))
    assert [each.name for each in result.sources] == [
        "letter.txt",
        "text 2",
        "c",
        "e",
        "text 5",
        "report.txt",
    ]
    assert [each.kind for each in result.warnings] == ["unreadable"] * 3


def test_ask_takes_the_same_inputs_and_cites_its_sources(nlp, run, tmp_path):
    (tmp_path / "other.txt").write_text("The Kestrel roof [collapsed] on {5 May|2021-05-05}.")
    question = "When did the roof collapse?"
    code, out, _ = run("ask", "case", question, "-m", "small", "--json")
    [answer] = json.loads(out)["answers"]
    assert (code, answer["value"], len(answer["events"])) == (0, "2021-05-04", 2)
    questions = question, "How long after the collapse did Dana sue?"
    code, out, message = run("ask", "case/letter.txt", "other.txt", "gone.txt", *questions, "-m", "small")
    assert code == 1 and "gone.txt was skipped" in message
    for said in ("another mention gives", "The sources disagree", "other.txt, line 1: The Kestrel roof"):
        assert said in " ".join(out.split())
    assert run("ask", "case", "other.txt")[0] == 2
