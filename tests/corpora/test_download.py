"""Downloads, from a server on this machine that stands in for the real host."""

import gzip
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from whenabouts.corpora import catalogue, mctaco, stories, tacolm, tempeval, torque, udst
from whenabouts.corpora import download as downloading
from whenabouts.corpora.download import Downloaded, download
from whenabouts.errors import DataError, InputError

ROWS = b"Ann ran.\tHow long?\tan hour\tyes\tEvent Duration\n"
OTHER_ROWS = ROWS.replace(b"yes", b"no")
DEV, TEST = "/o/r/abc/dataset/dev_3783.tsv", "/o/r/abc/dataset/test_9442.tsv"
TRAIN, TREEBANK = "/o/t/def/train.json", "/o/t/def/a%20tree.conllu"
MANIFEST = f"""
[mctaco]
about = "Questions"
terms = "none"
aliases = ["taco"]
[[mctaco.sources]]
repository = "o/r"
revision = "abc"
folder = "dataset"
into = "mctaco"
[mctaco.sources.files]
"dev_3783.tsv" = ["{hashlib.sha256(ROWS).hexdigest()}"]
"test_9442.tsv" = ["{"0" * 64}", "{hashlib.sha256(ROWS * 2).hexdigest()}"]

[unheld]
about = "Files without checksums"
terms = "none"
[[unheld.sources]]
repository = "o/t"
revision = "def"
folder = ""
into = "unheld"
files = {{ "train.json" = [], "a tree.conllu" = [] }}
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path, 404)
        if body is None:
            return
        if isinstance(body, int):
            self.send_error(body)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + 10 * (self.path in self.server.cut)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch):
    """The server. Its `files` holds a body, a status, or None to hang up; `asked` lists the requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {DEV: ROWS, TEST: ROWS * 2, TRAIN: b"[]", TREEBANK: b"1\tAnn\n\n"}
        server.asked, server.cut, server.url = [], set(), f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloading, "HOST", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def data(tmp_path, monkeypatch, host):
    """An empty folder of data sets, under a small manifest."""
    (tmp_path / "sources.toml").write_text(MANIFEST)
    monkeypatch.setattr(catalogue, "MANIFEST", tmp_path / "sources.toml")
    return tmp_path / "data"


def files_in(folder):
    return sorted(file.name for file in folder.rglob("*") if file.is_file())


def test_a_download_is_what_the_reader_opens_and_is_not_repeated(host, data):
    assert download(["all"], data) == [Downloaded("mctaco", 2, 0), Downloaded("unheld", 2, 0)]
    assert [row.answer for row in mctaco.read_candidates(data, "test")] == ["an hour"] * 2
    assert download(["Taco", "unheld", "mctaco"], data) == [
        Downloaded("mctaco", 0, 2),
        Downloaded("unheld", 0, 2),
    ]
    assert host.asked == [DEV, TEST, TRAIN, TREEBANK]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (OTHER_ROWS, "SHA-256.*--accept-different"),
        (b" <!DOCTYPE html><p>Sign in", "login page"),
        (404, "404.*moved"),
        (429, "429.*again"),
        (None, "Check the network"),
        ("cut", "cut short"),
    ],
)
def test_a_failure_leaves_no_file_and_the_next_run_resumes(host, data, answer, message):
    if answer == "cut":
        host.cut.add(TEST)
    else:
        host.files[TEST] = answer
    with pytest.raises(DataError, match=f"mctaco: .*{TEST}.*{message}"):
        download("mctaco", data)
    assert files_in(data) == ["dev_3783.tsv"]
    host.cut, host.files[TEST] = set(), ROWS * 2
    assert download("mctaco", data) == [Downloaded("mctaco", fetched=1, kept=1)]


@pytest.mark.parametrize(("answer", "asked"), [(404, [DEV, TRAIN, TREEBANK]), (None, [DEV])])
def test_other_sets_are_tried_unless_the_host_is_silent(host, data, answer, asked):
    host.files[DEV] = answer
    with pytest.raises(DataError):
        download("all", data)
    assert host.asked == asked


@pytest.mark.parametrize(
    ("path", "body"), [(TRAIN, b'[{"a":'), (TREEBANK, b"<html>\n"), (TREEBANK, b"1\tAn")]
)
def test_a_file_without_a_checksum_must_have_its_form(host, data, path, body):
    host.files[path] = body
    with pytest.raises(DataError, match="other than the data"):
        download("unheld", data, accept_different=True)
    assert "a tree.conllu" not in files_in(data)


def test_a_file_that_differs_is_replaced_only_by_a_verified_one(host, data, caplog):
    download("mctaco", data)
    (data / "mctaco/dev_3783.tsv").write_bytes(b"mine")
    host.files[DEV] = OTHER_ROWS
    with pytest.raises(DataError):
        download("mctaco", data)
    assert (data / "mctaco/dev_3783.tsv").read_bytes() == b"mine"
    host.files[DEV] = ROWS
    download("mctaco", data)
    assert (data / "mctaco/dev_3783.tsv").read_bytes() == ROWS and "replaced" in caplog.text


def test_an_endless_body_and_another_scheme_are_refused(data, monkeypatch):
    monkeypatch.setattr(downloading, "MAX_FILE_BYTES", 10)
    with pytest.raises(DataError, match="over 10 bytes"):
        download("mctaco", data)
    with pytest.raises(InputError, match="http"):
        download("mctaco", data, mirror=data.as_uri())
    assert files_in(data) == []


def test_the_commands(host, data, run):
    def states():
        return [row["state"] for row in json.loads(run("data", "list", "--json", "--data", data)[1])]

    assert states() == ["missing", "missing"]
    code, _, err = run("data", "download", "mctaco", "nothing", "--data", data)
    assert code == 2 and "nothing" in err and host.asked == []

    host.files = {f"/copy{DEV}": ROWS, f"/copy{TEST}": OTHER_ROWS}
    command = ["data", "download", "mctaco", "--data", data, "--mirror", f"{host.url}/copy/"]
    assert run(*command)[0] == 1 and states() == ["partial", "missing"]
    code, out, err = run(*command, "--accept-different")
    assert (code, out) == (0, "") and "scores may differ" in err and "1 downloaded, 1 already" in err
    assert states() == ["different", "missing"]
    host.files[f"/copy{TEST}"] = ROWS * 2
    assert run(*command)[0] == 0
    assert run("data", "list", "--data", data)[1].split()[:3] == ["mctaco", "complete", "Questions"]


def test_stories_become_one_sentence_a_row(host, tmp_path):
    inputs = [
        "Sentence1: Ann ran. Sentence2: She fell.",
        "Title: Tea. Sentence 1: Bob ate. Sentence 2: She fell. Sentence 3: He left. Choices: a. No. b. Yes.",
    ]
    task = json.dumps({"Instances": [{"input": text, "output": ["b"]} for text in inputs]}).encode()
    host.files = {f"/{file.address}": task for file in catalogue.data_sets()["stories"].files}
    download("stories", tmp_path)
    corpus = tmp_path / "corpus/stories.jsonl.gz"
    rows = [json.loads(line)["text"] for line in gzip.decompress(corpus.read_bytes()).splitlines()]
    assert rows == ["Ann ran.", "She fell.", "Bob ate.", "He left."]
    corpus.write_bytes(b"the user's own")
    download("stories", tmp_path)
    assert corpus.read_bytes() == b"the user's own"


def test_the_manifest_pins_every_file_and_the_docs_name_every_source():
    docs = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    files = [file for one in catalogue.data_sets().values() for file in one.files]
    assert len({file.path for file in files}) == len(files)
    assert sum(file.path.endswith(".tml") for file in files) == 183 + 73 + 20
    for file in files:
        owner, repository, revision, *_ = file.address.split("/")
        assert re.fullmatch(r"[0-9a-f]{7,40}|r1\.2", revision)
        assert f"{owner}/{repository}" in docs and f"`{revision[:7]}`" in docs
        assert all(re.fullmatch("[0-9a-f]{64}", checksum) for checksum in file.checksums)
    unchecked = [file.path for file in files if not file.checksums and not file.path.startswith("stories/")]
    assert unchecked == ["torque/train.json", "udst/en-ud-train.conllu"]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("tempeval", tempeval.read_training),
        ("tempeval", tempeval.read_platinum),
        ("torque", torque.read_dev),
        ("torque", torque.read_training),
        ("udst", udst.read_training),
        ("stories", stories.read_training),
        ("tacolm", lambda data: tacolm.read_timebank(data, "test")),
        ("mctaco", lambda data: mctaco.read_candidates(data, "dev")),
    ],
)
def test_a_reader_names_the_command_for_its_set(name, read, tmp_path):
    with pytest.raises(
        DataError, match=re.escape(f"whenabouts data download {name} --data '{tmp_path}/my data'")
    ):
        read(tmp_path / "my data")


def test_a_folder_with_some_of_its_documents_is_refused(tmp_path, monkeypatch):
    (tmp_path / "tempeval3/te3-platinum").mkdir(parents=True)
    (tmp_path / "matres").mkdir()
    (tmp_path / "matres/platinum.txt").write_text("story\tran\tfell\t1\t2\tBEFORE\n")
    monkeypatch.setenv("WHENABOUTS_DATA", str(tmp_path))
    with pytest.raises(
        DataError, match=r"story\.tml is missing\. Run  whenabouts data download tempeval  to"
    ):
        tempeval.read_platinum(tmp_path)
