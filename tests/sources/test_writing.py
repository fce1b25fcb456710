import errno
import os

import pytest

from checks.sources.writing import create_file, replace_file


def test_replacing_keeps_permissions_and_leaves_no_draft(tmp_path):
    path = tmp_path / "run.sh"
    path.write_bytes(b"old")
    path.chmod(0o751)
    mode = path.stat().st_mode
    replace_file(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", mode)
    assert os.listdir(tmp_path) == ["run.sh"]


def test_replacing_never_follows_a_link(tmp_path):
    (tmp_path / "kept").write_bytes(b"old")
    (tmp_path / "link").symlink_to("kept")
    replace_file(tmp_path / "link", b"new")
    assert (tmp_path / "kept").read_bytes() == b"old"
    assert (tmp_path / "link").read_bytes() == b"new"


def test_a_failed_write_keeps_the_old_content(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        replace_file(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"old"
    assert os.listdir(tmp_path) == ["a"]


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_creating_never_overwrites(tmp_path, monkeypatch, has_hard_links):
    def unsupported(source, target):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not has_hard_links:
        monkeypatch.setattr(os, "link", unsupported)
    create_file(tmp_path / "a", b"first")
    with pytest.raises(FileExistsError):
        create_file(tmp_path / "a", b"second")
    assert (tmp_path / "a").read_bytes() == b"first"
    assert os.listdir(tmp_path) == ["a"]
