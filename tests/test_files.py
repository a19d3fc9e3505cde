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


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400, 0o666])
def test_a_replaced_file_keeps_its_mode_and_is_never_more_open(tmp_path, mode):
    path = tmp_path / "out.txt"
    path.touch()
    path.chmod(mode)
    with atomic_file(path) as partial:
        partial.write_text("new")
        assert partial.stat().st_mode & 0o077 == mode & 0o077
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_replaced_folder_keeps_its_mode(tmp_path):
    (tmp_path / "model").mkdir(mode=0o700)
    with atomic_folder(tmp_path / "model"):
        pass
    assert (tmp_path / "model").stat().st_mode & 0o777 == 0o700
