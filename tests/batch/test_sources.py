import csv
import datetime
import gzip
import io
import json
import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from whenabouts.batch import Keys, Record, Source
from whenabouts.errors import InputError, MissingExtraError

TABLE = 'id,date,text\n1,2024-02-13,"Zoë left, then ""ran""."\n2,,"It rained.\nIt stopped."\n'
LINES = '{"id": "1", "date": "2024-02-13", "text": "Zoë left, then \\"ran\\"."}\n'
LINES += '{"id": "2", "text": "It rained.\\nIt stopped."}\n'
CLEAN = [("1", "2024-02-13", 'Zoë left, then "ran".', None), ("2", None, "It rained.\nIt stopped.", None)]


@pytest.fixture
def read(tmp_path):
    def read_file(name, content, **keys):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(Source(path, Keys(**keys)).records())

    return read_file


def values(records):
    return [(record.id, record.date, record.text, record.error) for record in records]


@pytest.mark.parametrize(("name", "content"), [("a.CSV", TABLE), ("a.jsonl", LINES)], ids=["csv", "jsonl"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_line_ends_and_gzip(read, name, content, encoding, end):
    data = content.replace("\n", end).encode(encoding)
    assert values(read(name, data)) == values(read(f"{name}.gz", gzip.compress(data))) == CLEAN


@pytest.mark.parametrize(
    "table",
    [
        TABLE.replace("id,date,text", "ID , Date,TEXT"),
        f"Tickets; all, of them\n\nExported,2024-03-01\n{TABLE}",
        f"Text\n{TABLE}",
        f"Meta,,Text\n{TABLE}",
        TABLE.replace("\n2", "\n\n  \n,,\nid,date,text\n2") + ",,\n",
        'sep=^\nid^date^text^\n1^ 2024-02-13 ^ "Zoë left, then ""ran""."^\n2^^"It rained.\nIt stopped."^',
    ],
)
def test_tables_as_people_save_them(read, table):
    assert values(read("a.csv", table)) == CLEAN


def test_whatever_the_csv_module_writes_is_read_back(read):
    draw = random.Random(0)
    for _ in range(100):
        texts = ["a" + "".join(draw.choices("ab ,;|\t\"\n'é", k=draw.randrange(9))) + "z" for _ in range(4)]
        header, file = draw.sample(["id", "text", "note"], 3), io.StringIO()
        quoting = draw.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.DictWriter(file, header, delimiter=draw.choice(",;\t|"), quoting=quoting)
        writer.writeheader()
        writer.writerows({"id": id, "text": text, "note": text} for id, text in enumerate(texts))
        assert values(read("a.csv", file.getvalue())) == [
            (str(i), None, t, None) for i, t in enumerate(texts)
        ]


def test_tables_that_are_written_without_quoting(read):
    said = '"Stop," he said; we did.'
    assert [record.text for record in read("a.csv", f"text\nYes, twice.\n{said}\n")] == ["Yes, twice.", said]
    assert values(read("a.tsv", f"id\ttext\n1\t{said}\n")) == [("1", None, said, None)]


def test_given_spans_keep_their_text_untouched(read):
    (record,) = read("a.csv", 'text,events,questions\n  Cy ran.,"[[5, 8]]","Who?\r\nWhen?"\n')
    assert record == Record(line=2, text="  Cy ran.", events=[[5, 8]], questions="Who?\nWhen?")


def test_a_bad_row_spoils_no_other(read):
    rows = b'id,text\n1,"never closed\n2,fine\n3,one, two\n4\n5,"two\nlines"\n6,\x81\x8d\n7,"open\n8,fine\n'
    records = read("a.csv", rows)
    assert [record.id for record in records] == list("12345678")
    assert [record.line for record in records if record.error] == [2, 4, 5, 8, 9]
    assert [record.text for record in records if not record.error] == ["fine", "two\nlines", "fine"]


def test_a_bad_line_spoils_no_other(read):
    deep = b'{"text": "", "id": ' + b"[" * 200 + b"]" * 200 + b"}"
    lines = [b'{"id": 1, "text": "\x81"}', b"// hello", deep, b'{"id": 1e999}', b'{"text": "ok"}']
    records = read("a.jsonl", b"\n".join(lines))
    for record, cause in zip(records, ["neither UTF-8", "comments", "100 deep", "1e999"], strict=False):
        assert cause in record.error
    assert (records[0].id, records[4]) == (1, Record(line=5, text="ok"))


@pytest.mark.parametrize(
    ("name", "content", "keys", "cause"),
    [
        ("a.csv", "Title\nno;body;kind\n1;Hi;text\n", {}, 'no column "text"; line 2 has: no, body, kind'),
        ("a.csv", TABLE, {"date": "sent"}, 'no column "sent".*--date-key'),
        ("a.csv", "text,text\na,b\n", {}, '2 columns called "text"'),
        ("a.csv", "", {}, "is empty"),
        ("a.csv", TABLE.encode("utf-16-le"), {}, "UTF-16 without a byte-order mark"),
        ("a.jsonl", LINES, {"text": "body"}, 'No record .* has "body".*id, date, text'),
        ("a.json", json.dumps([{"text": ""}], indent=2), {}, "one JSON array"),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-9], {}, "cut short"),
        ("a.xlsx", b"PK\x03\x04\x14\x00", {}, "Save it as CSV"),
        ("a.pdf", "%PDF-1.7", {}, "PDF"),
        ("a.parquet", "PAR1 and no more", {}, "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, name, content, keys, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content, **keys)


def test_parquet_is_known_by_its_content_and_gives_plain_values(tmp_path):
    columns = {
        "Body": [b"Cy ran.", b"\x81\x8d"],
        "id": [datetime.date(2024, 1, 2), None],
        "date": pa.array([1707816600_000000001, None], pa.timestamp("ns")),
        "questions": [["When?"], None],
    }
    pq.write_table(pa.table(columns), tmp_path / "part-0", row_group_size=1)
    good, bad = Source(tmp_path / "part-0", Keys(text="body")).records()
    date = datetime.datetime(2024, 2, 13, 9, 30)
    assert good == Record(line=1, id="2024-01-02", text="Cy ran.", date=date, questions=["When?"])
    assert (bad.line, bad.error[:23]) == (2, "The text cannot be read")


def test_parquet_without_pyarrow_names_the_extra(read, monkeypatch):
    monkeypatch.delitem(sys.modules, "whenabouts.batch.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MissingExtraError, match=r"\[parquet\]"):
        read("a.parquet", "")


def test_a_folder_gives_a_record_for_each_visible_file(tmp_path):
    files = {
        "b.txt": "Cy ran.",
        "a.pdf": "%PDF-1.7",
        "c.csv": TABLE,
        "d.jsonl": "{}",
        ".hidden": "",
        "sub/a.html": "<p>Hi.</p>",
    }
    (tmp_path / "sub").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode())
    source = Source(tmp_path)
    pdf, text, table, records, page = source.records()
    assert (source.count(), text) == (5, Record(line=2, id="b.txt", text="Cy ran."))
    assert (page.id, page.text.strip()) == ("sub/a.html", "Hi.")
    assert pdf.error.startswith("a.pdf is a PDF")
    assert [block.kind for block in table.document.blocks[:2]] == ["table_row", "table_row"]
    assert records.error.startswith("d.jsonl holds records")
    before = source.identity()
    (tmp_path / "b.txt").write_text("Cy sat.")
    assert source.identity() != before
