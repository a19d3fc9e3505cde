import gzip
import hashlib
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from whenabouts.corpora.chronologies import LABELS, Labelled, read_chronologies
from whenabouts.errors import DataError

TEXT = "A pipe burst on 14 June 2019. The firm, to be fair, sent a plumber after the leak."


def write(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_the_projects_labels_are_sound_and_quote_no_one():
    lines = [line for file in (LABELS / "first").glob("*.jsonl") for line in file.read_bytes().splitlines()]
    documents = list(map(Labelled.model_validate_json, lines))
    assert len({each.id for each in documents}) == len(documents)
    assert Counter(each.split for each in documents) == {"train": 1465, "dev": 70, "test": 107}
    assert {each.genre for each in documents if each.text} == {"written"}


def test_stand_off_labels_find_their_text_and_refuse_another(tmp_path):
    with gzip.open(tmp_path / "texts.jsonl.gz", "wt") as file:
        file.write(json.dumps({"id": "leak", "text": TEXT}))
    checksum = hashlib.sha256(TEXT[:29].encode()).hexdigest()
    record = {"id": "leak", "file": "texts.jsonl.gz", "length": 29, "sha256": checksum, "rows": []}
    assert read_chronologies(write(tmp_path / "labels", record), tmp_path)[0].text == TEXT[:29]
    with pytest.raises(DataError, match="lacks the text that leak labels"):
        read_chronologies(write(tmp_path / "labels", record | {"length": 30}), tmp_path)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"mentions": [[7, 900]]}, "outside the text"),
        ({"mentions": [[7, 12]], "date": "14/06/2019"}, "YYYY-MM-DD"),
        ({"mentions": [[7, 12]], "offset": {"from": 3, "value": "P1D"}}, "no row 3"),
        ({"mentions": [[7, 12]], "when": "2019"}, "unknown key"),
    ],
)
def test_a_faulty_label_is_named_with_its_line(tmp_path, row, cause):
    with pytest.raises(DataError, match=f"line 1: .*{cause}"):
        read_chronologies(write(tmp_path / "labels", {"id": "leak", "text": TEXT, "rows": [row]}), tmp_path)


def test_dates_and_chains_settle_the_order_together():
    rows = [{"mentions": [[0, 1]], "date": date} for date in ("2019", None, "2020-05", "2020")]
    labels = Labelled.model_validate({"id": "a", "text": "a", "rows": rows, "order": [[2, 1]]})
    assert labels.settled == {(0, 2), (0, 3), (2, 1), (0, 1)}


def test_a_sheet_becomes_labels(tmp_path):
    texts, sheets = write(tmp_path / "texts", {"id": "leak", "text": TEXT}), tmp_path / "sheets"
    sheets.write_text(
        "=== leak\n1 | 1 {A pipe} ^burst | 2:leak | 2019-06-14 s\n"
        "2 | 2 {The firm} ... ^sent a plumber | - | - | claimed from1+P1D\norder 1<2\n"
    )
    script = Path(__file__).parents[2] / "scripts" / "label.py"
    printed = subprocess.check_output([sys.executable, script, "read", texts, sheets])
    burst, sent = Labelled.model_validate_json(printed).rows
    assert [TEXT[slice(*span)] for span in burst.mentions] == ["burst", "leak"]
    assert [TEXT[slice(*span)] for span in (*sent.title, sent.actor)] == [
        "The firm",
        "sent a plumber",
        "The firm",
    ]
    assert (burst.date, sent.factuality, sent.offset.origin) == ("2019-06-14", "claimed", 0)
