import gzip
import json

import pyarrow.parquet as pq
import pytest

from whenabouts.pipeline import Pipeline

RECORDS = [
    {"id": 7, "text": "Ann paid after Bob left.", "date": "2024-02-12", "title": "ignored"},
    {"id": "b", "text": "Cy ran.", "events": [[0, 2]]},
    {"text": ""},
]


@pytest.fixture
def batch(run, toy_model, tmp_path):
    def run_batch(lines, *options):
        source = tmp_path / "in.jsonl.gz"
        source.write_bytes(gzip.compress("\n".join(lines).encode()))
        return run("batch", source, "-o", tmp_path / "out.jsonl", "--model", toy_model, *options)

    return run_batch


def results(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_each_record_gives_what_timeline_gives(batch, run, toy_model, tmp_path):
    assert batch(map(json.dumps, RECORDS))[0] == 0
    first, second, third = results(tmp_path / "out.jsonl")
    _, out, _ = run(
        "timeline", "--text", first["text"], "--date", "2024-02-12", "-m", toy_model, "--format", "json"
    )
    assert first == json.loads(out) | {"id": 7}
    assert [event["text"] for event in second["events"]] == ["Cy"]
    assert (third["id"], third["events"]) == (None, [])


def test_a_bad_record_gives_an_error_line_and_the_rest_go_on(batch, tmp_path):
    lines = [
        "{oops",
        "",
        '{"id": 2, "body": "x"}',
        '{"id": 3, "text": "Hi", "date": 5}',
        "[]",
        '{"text": "Cy ran."}',
    ]
    code, _, err = batch(lines)
    out = results(tmp_path / "out.jsonl")
    assert [(r["id"], r.get("line")) for r in out] == [(None, 1), (2, 3), (3, 4), (None, 5), (None, None)]
    assert code == 1
    assert 'Line 3: The record has no "text"; its keys are: id, body.' in err


def test_a_question_for_a_model_that_cannot_answer_fails_its_record_only(batch, tmp_path):
    code, _, _ = batch(
        [json.dumps({"text": "Cy ran.", "questions": ["What happened?"]}), '{"text": "Cy ran."}']
    )
    asked, plain = results(tmp_path / "out.jsonl")
    assert (code, asked["line"], plain["text"]) == (1, 1, "Cy ran.")
    assert "tower" in asked["error"]


def test_workers_and_parquet_give_the_same_results(batch, run, toy_model, tmp_path):
    batch(map(json.dumps, RECORDS))
    output = tmp_path / "out.parquet"
    assert run("batch", tmp_path / "in.jsonl.gz", "-o", output, "-m", toy_model, "--workers", 2)[0] == 0
    assert pq.read_table(output).to_pylist(maps_as_pydicts="strict") == [
        result | {"id": id, "line": None, "error": None}
        for result, id in zip(results(tmp_path / "out.jsonl"), ["7", "b", None], strict=True)
    ]


def test_a_table_with_its_own_columns_and_dates(run, toy_model, tmp_path):
    table = tmp_path / "export.txt"
    table.write_text("Export\n\nNo;Body;Sent\n1;Cy ran yesterday.;03/04/2021\n")
    options = [table, "-o", "-", "-m", toy_model, "--input-format", "csv"]
    options += ["--text-key", "body", "--date-key", "sent", "--id-key", "no"]
    code, _, err = run("batch", *options)
    assert code == 1
    assert "Line 4: The date '03/04/2021' could be 2021-03-04 or 2021-04-03" in err
    code, out, _ = run("batch", *options, "--day-first")
    assert (code, json.loads(out)["id"], json.loads(out)["times"][0]["value"]) == (0, "1", "2021-04-02")


def test_output_is_overwritten_only_when_asked(batch, tmp_path):
    (tmp_path / "out.jsonl").write_text("mine")
    code, _, err = batch(['{"text": ""}'])
    assert (code, (tmp_path / "out.jsonl").read_text()) == (1, "mine")
    assert "--overwrite" in err
    assert batch(['{"text": ""}'], "--overwrite")[0] == 0


def test_an_interrupt_keeps_the_results_so_far_under_another_name(batch, tmp_path, monkeypatch):
    analyse = Pipeline.__call__

    def interrupted(self, text, **options):
        if text == "Cy ran.":
            raise KeyboardInterrupt
        return analyse(self, text, **options)

    monkeypatch.setattr(Pipeline, "__call__", interrupted)
    assert batch(map(json.dumps, RECORDS))[0] == 130
    assert not (tmp_path / "out.jsonl").exists()
    assert [result["id"] for result in results(tmp_path / "out.jsonl.partial")] == [7]
