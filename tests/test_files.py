import pytest

from whenabouts.files import atomic_file, atomic_folder, write_text


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    write_text(path, "old\r\n")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old\r\n"


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "model"
    for name in ("first", "second"):
        with atomic_folder(path) as partial:
            (partial / name).touch()
    with pytest.raises(KeyboardInterrupt), atomic_folder(path) as partial:
        (partial / "third").touch()
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [path, path / "second"]
