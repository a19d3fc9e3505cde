import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whenabouts.documents.decoding import decode, read_lines, read_text
from whenabouts.errors import InputError

TEXT = "The café closed – “for good”, it’s said.\r\nIt opened in 1988.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("squeeze", [bytes, gzip.compress])
def test_encodings_give_the_same_text(tmp_path, encoding, squeeze):
    path = tmp_path / "text"
    path.write_bytes(squeeze(TEXT.encode(encoding)))
    assert decode(TEXT.encode(encoding), "text") == TEXT
    assert list(read_lines(path)) == TEXT.splitlines(keepends=True)


@pytest.mark.parametrize(
    ("data", "cause"), [(b"%PDF-1.7 words", "is a PDF"), (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0", "binary")]
)
def test_other_files_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data, "file")


def test_one_bad_byte_does_not_garble_the_rest():
    with pytest.raises(InputError, match="file is UTF-8 but for damaged bytes, the first on line 3"):
        decode(TEXT.encode() + b"caf\xe9", "file")


def test_a_missing_or_cut_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        read_text(tmp_path / "absent")
    (tmp_path / "cut.gz").write_bytes(gzip.compress(TEXT.encode())[:-12])
    with pytest.raises(InputError, match="cut short"):
        list(read_lines(tmp_path / "cut.gz"))


@settings(max_examples=40)
@given(st.text("Café. €½│→✓©“’工Ж😀{}\n\x1b", max_size=12), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_taken_for_windows_1252(text, encoding):
    assert decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize("text", ["Café", "£5", "It’s 5°C – cold…", "\x1b[31m09:30 ERROR\x1b[0m é\n" * 3])
def test_short_windows_1252_is_read(text):
    assert decode(text.encode("cp1252"), "file") == text


def test_a_line_that_cannot_be_decoded_is_named(tmp_path):
    (tmp_path / "lines").write_bytes(b"one\rtwo\r\x81\r")
    with pytest.raises(InputError, match="lines: Line 3 has bytes"):
        list(read_lines(tmp_path / "lines"))
