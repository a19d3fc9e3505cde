import gzip

import pytest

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
