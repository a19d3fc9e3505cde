"""The readers and the benchmarks, on made-up files in the public sets' layout."""

import json
import os
import zipfile
from pathlib import Path

import pytest

from whenabouts.cli.evaluate import BENCHMARKS
from whenabouts.corpora import stories, tempeval, torque, udst
from whenabouts.corpora.results import read_results
from whenabouts.corpora.splits import without_test_text
from whenabouts.errors import DataError
from whenabouts.evaluation import benchmarks
from whenabouts.evaluation.metrics import f1, order_counts
from whenabouts.text.english import load_parser

TIMEML = """<TimeML><DCT><TIMEX3 tid="t0" type="DATE" value="2024-02-12">today</TIMEX3></DCT>
<TEXT>Ann <EVENT eid="e1">paid</EVENT> after Bob <EVENT eid="e2">left</EVENT>.

Max <EVENT eid="e3">ran</EVENT> <TIMEX3 tid="t1" type="DATE" value="2024-02-11">yesterday</TIMEX3>.</TEXT>
<MAKEINSTANCE eventID="e1" eiid="ei2"/><MAKEINSTANCE eventID="e2" eiid="ei1"/>
<MAKEINSTANCE eventID="e3" eiid="ei3"/>
<TLINK eventInstanceID="ei3" relatedToTime="t1" relType="IS_INCLUDED"/>
<TLINK eventInstanceID="ei3" relatedToEventInstance="ei1" relType="AFTER"/></TimeML>"""
PAID, LEFT, RAN = (4, 8), (19, 23), (30, 33)


def question(text, answer, warmup=None):
    return {"question": text, "answer": answer, "answer_unsure": [], "warmup": warmup}


@pytest.fixture
def data(tmp_path):
    passage = {"passage": "Ann paid after Bob left.", "events": [PAID, LEFT], "events_unsure": [], "id": "x"}
    passage["questions"] = [
        question("What has already happened?", [LEFT], "finished"),
        question("What happened before Ann paid?", [LEFT]),
        question("What happened before Bob finished, and left?", [PAID]),
    ]
    answer = {"answer": {"indices": ["(4,8)", "(19,23)"]}}
    asked = {"What events have already finished?": answer | {"is_default_question": True}}
    dev = {"passage": "Ann paid after Bob left .", "events": answer, "question_answer_pairs": asked}
    files = {
        "tempeval3/TimeBank/a.tml": TIMEML,
        "tempeval3/AQUAINT/b.tml": TIMEML,
        "tempeval3/te3-platinum/c.tml": TIMEML,
        "tempeval3/TimebankDense.full.txt": "a\te1\te3\tii\na\te2\te1\tv\n",
        "matres/timebank.txt": "a\tleft\tpaid\t1\t2\tBEFORE\na\tleft\tgone\t1\t99\tAFTER\n",
        "matres/aquaint.txt": "b\tpaid\tleft\t2\t1\tAFTER\n",
        "matres/platinum.txt": "c\tpaid\tleft\t2\t1\tAFTER\n",
        "torque/dev.json": json.dumps({"docid_b_sentid_0": dev}),
        "torque/train-partial.jsonl": "\n".join(json.dumps(passage | {"document": name}) for name in "ac"),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    return tmp_path


def test_matres_joins_through_instances_and_dense_adds_containment(data):
    document = tempeval.read_training(data)[0]
    assert (document.events, document.date) == ((PAID, LEFT, RAN), "2024-02-12")
    assert document.relations == {(PAID, LEFT): "after"}
    assert document.directions == {(LEFT, RAN): "before", (PAID, RAN): "after"}
    assert document.containments == {(LEFT, RAN): "none", (PAID, RAN): "during"}
    assert document.time_links == {(RAN, (34, 43))}


def test_torque_gives_partial_statuses_and_directions(data):
    document = torque.as_annotated(torque.read_training(data)[0])
    assert document.statuses == {LEFT: {"finished"}, PAID: {"ongoing", "future", "other"}}
    assert document.directions == {(PAID, LEFT): "after"}


def test_the_official_torque_file_is_preferred(data):
    answer = {"answer": {"indices": ["(3,6)"], "spans": ["ran"]}}
    asked = answer | {"question": "What will happen in the future?", "is_default_question": True}
    passage = {"passage": "Cy ran.", "events": [answer | {"passageID": "docid_d_1_sentid_2"}]}
    (data / "torque/train.json").write_text(
        json.dumps([{"passages": [passage | {"question_answer_pairs": [asked]}]}])
    )
    (document,) = map(torque.as_annotated, torque.read_training(data))
    assert (document.document, document.statuses) == ("d_1", {(3, 6): {"future"}})


def test_test_documents_and_dev_passages_are_left_out_of_training(data):
    assert [
        d.document for d in without_test_text(map(torque.as_annotated, torque.read_training(data)), data)
    ] == ["a"]
    kept, overlapping = without_test_text(tempeval.read_training(data), data)
    assert kept.relations
    assert (overlapping.relations, overlapping.directions, set(overlapping.unsure)) == ({}, {}, {(0, 23)})


def test_udst_drops_unsure_and_misaligned_rows(tmp_path):
    (tmp_path / "udst").mkdir()
    words = ["1\tI", "2-3\tdidn't", "2\tdid", "3\tn't", "4\tsleep", "4.1\tghost", "5\t,", "6\tworried"]
    (tmp_path / "udst/en-ud-train.conllu").write_text("# text\n" + "\t_\n".join(words) + "\t_\n")

    def row(second_word, confidence, begin):
        cells = {"Split": "train", "Document.ID": 1, "Relation.Confidence": confidence}
        for n, values in ((1, (3, "sleep", 3, begin, 60)), (2, (5, second_word, 10, 20, 90))):
            cells |= {
                f"Pred{n}.{key}": v
                for key, v in zip(("Token", "Text", "Duration", "Beg", "End"), values, strict=True)
            }
            cells |= {f"Sentence{n}.ID": "file 1", f"Pred{n}.Lemma": "", f"Pred{n}.Duration.Confidence": 4}
        return cells

    rows = [row("worried", 4, 40), row("worried", 1, 0), row("other", 4, 0)]
    with zipfile.ZipFile(tmp_path / "udst/UDS_T_v1.0.zip", "w") as archive:
        lines = ["\t".join(map(str, cells)) for cells in (rows[0], *(row.values() for row in rows))]
        archive.writestr("UDS_T_v1.0/time_eng_ud_v1.2_2015_10_30.tsv", "\n".join(lines))
    judgements = list(udst.read_judgements(tmp_path, "train"))
    assert [(j.first.duration, j.second.duration) for j in judgements] == [("hour", "century")] * 2
    (document,) = udst.read_training(tmp_path)
    assert document.text.strip() == "I didn't sleep, worried"
    pair = (9, 14), (16, 23)
    assert (document.directions, document.containments) == ({pair: "after"}, {pair: "during"})


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Before he answered, he read the letter.", ["after"]),
        ("She locked the door before leaving.", ["before"]),
        ("He smiled because he had won the race.", ["after"]),
        ("She opened the box. She found a ring.", ["before"]),
        ("She loved cats and owned three.", []),
    ],
)
def test_weak_story_labels(text, labels):
    assert list(stories.label_story(load_parser()(text)).directions.values()) == labels


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"events": [{"start": 3, "end": 60}]}, "outside the text"),
        ({"events": [{"start": 3, "end": 6, "text": "run"}]}, "holds 'ran', not 'run'"),
        ({"events": [{"start": 3, "end": 6, "status": {"label": "done"}}]}, "Unknown status 'done'"),
        ({"relations": [{"source": "e1", "target": "e2", "label": "before"}]}, "Unknown event id 'e1'"),
        ({"format": 2}, "upgrade whenabouts"),
    ],
)
def test_a_fault_in_users_labels_names_its_line(tmp_path, change, cause):
    (tmp_path / "own.jsonl").write_text("\n" + json.dumps({"text": "Cy ran.", "events": []} | change))
    with pytest.raises(DataError, match=f"line 2: .*{cause}"):
        read_results(tmp_path / "own.jsonl")


@pytest.mark.parametrize(
    ("name", "measure", "baseline"),
    [
        ("matres", "MATRES F1", 0),
        ("events", "event F1, TORQUE dev", 400 / 7),
        ("status", "status accuracy", 100),
        ("times", "time expressions, value F1", None),
    ],
)
def test_benchmarks_run_through_the_pipeline(run, data, toy_model, name, measure, baseline):
    code, out, _ = run("evaluate", name, "--data", data, "-m", toy_model, "--json")
    score = {score["measure"]: score for score in json.loads(out)}[measure]
    assert (code, score["value"], score["low"], score["baseline"]) == (0, 100, 100, pytest.approx(baseline))


def test_the_link_benchmarks_count_their_gold_items(data, toy_model):
    (links,) = benchmarks.evaluate("anchors", model=toy_model, data=data)
    assert (links.items, links.baseline) == (1, 100)
    assert benchmarks.evaluate("containment", model=toy_model, data=data)[0].items == 0


def test_the_command_knows_every_benchmark(run):
    assert tuple(benchmarks.BENCHMARKS) == BENCHMARKS
    assert run("evaluate", "matrix")[0] == 2


@pytest.mark.skipif("WHENABOUTS_DATA" not in os.environ, reason="needs the public data sets")
def test_the_real_test_split_has_its_known_size_and_baseline():
    documents = tempeval.read_platinum(Path(os.environ["WHENABOUTS_DATA"]))
    labels = [label for document in documents for label in document.relations.values()]
    assert (len(labels), sum(len(d.events) for d in documents), sum(len(d.times) for d in documents)) == (
        837,
        746,
        138,
    )
    assert round(f1(order_counts(labels, ["before"] * 837)), 1) == 54.3
