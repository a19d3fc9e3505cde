import random

import pytest

from whenabouts import limits
from whenabouts.documents import read, read_document
from whenabouts.errors import InputError

PAGE = """<!DOCTYPE html>
<html><head><title>Site name</title><style>p { color: red }</style></head>
<body><nav><a href="/">Home</a></nav><script>let closed = "<p>1999</p>";</script>
<h1>Café closes</h1><!-- edited in 2001 -->
<p>It <b>clos</b>ed on
   <a href="/2020/01/01">Friday</a> &amp; never&nbsp;reopened.<p hidden>Sign in
<ul><li>a pipe burst<li>staff left</ul>
<table><tr><td><p>1988</p><td>it opened<tr><td>1990<td>it grew</table>
<pre>02:14 alarm
02:31 answer</pre>one<br>
two<br><br>three"""
SEEN = (
    "Café closes\n\nIt closed on Friday & never\xa0reopened.\n\na pipe burst\n\nstaff left\n\n"
    "1988\tit opened\n\n1990\tit grew\n\n02:14 alarm\n02:31 answer\n\none\ntwo\n\nthree"
)
NOTES = """---
title: Notes
---
# Café closes

It **closed** on [Friday](https://example.org/2020/01/01) & `never` reopened.![photo](1999.png)

- a pipe burst
- staff left

1988. It opened.

| when | what |
|---|---|
| 1990 | it grew |

02:14 alarm
02:31 answer
"""


def html_text(html):
    return read(html.encode(), name="page.html").text


def markdown_text(markdown):
    return read(markdown.encode(), name="notes.md").text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["page.HTML", "page"])
def test_a_page_gives_what_a_reader_sees(tmp_path, encoding, name):
    (tmp_path / name).write_bytes(PAGE.replace("\n", "\r\n").encode(encoding))
    assert read_document(tmp_path / name) == SEEN


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_gives_what_a_reader_sees(tmp_path, newline):
    (tmp_path / "notes.md").write_text(NOTES, encoding="utf-8", newline=newline)
    assert read_document(tmp_path / "notes.md").split("\n\n") == [
        "Café closes",
        "It closed on Friday & never reopened.",
        "a pipe burst",
        "staff left",
        "1988. It opened.",
        "when\twhat",
        "1990\tit grew",
        "02:14 alarm\n02:31 answer",
    ]


@pytest.mark.parametrize("text", ["", " \r\n", "# Not *Markdown*\r\n", "<Pat> it broke, and 1 <p 2"])
def test_plain_text_is_untouched(text):
    assert read(text.encode(), name="input").text == text


def test_no_break_spaces_hide_no_markdown():
    assert markdown_text(NOTES.replace(" ", "\xa0")) == markdown_text(NOTES)


def test_empty_and_deep_markup():
    assert html_text("") == markdown_text("") == ""
    assert html_text("<font>a " * 1500) == " ".join("a" * 1500)
    assert html_text("<div><p>a<br><path/></div>" * 3000) == "\n\n".join("a" * 3000)
    with pytest.raises(InputError, match="HTML is nested more than 2,000 deep"):
        html_text("<div></b>" * 2001)
    assert markdown_text("> " * 38 + "a") == "a"
    with pytest.raises(InputError, match="Markdown is nested more than 40 deep"):
        markdown_text("> " * 41 + "a")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7\n", "is a PDF"),
        (b"PK\x03\x04\x14\0", "Word"),
        (b"{\\rtf1\\ansi It rained.}", "Rich Text"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (bytes(1000), "binary"),
        *((random.Random(seed).randbytes(2000), "binary") for seed in range(3)),
        (random.Random(0).randbytes(2000).replace(b"\0", b""), "binary"),
    ],
    ids=range(9),
)
def test_other_formats_are_named(data, cause):
    with pytest.raises(InputError, match=f"^report .*{cause}|^report {cause}"):
        read(data, name="report")


def test_a_stray_nul_is_pointed_out():
    with pytest.raises(InputError, match="notes has a NUL byte on line 21"):
        read(b"It rained.\n" * 20 + b"\0", name="notes")


def test_sizes_are_limited():
    assert len(read(b"a" * 2**20, name="input").text) == 2**20
    with pytest.raises(InputError, match="input has 2,000,001 characters, and the limit is 2,000,000"):
        read(b"a" * (limits.TEXT_CHARACTERS + 1), name="input")
    with pytest.raises(InputError, match="larger than the limit of 20,000,000 bytes"):
        read(b"a" * (limits.FILE_BYTES + 1), name="input")
