import errno
import os

import pytest

from checks.sources.writing import create_file, write_file

as_root = pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="gives a file away")


@pytest.fixture
def file(tmp_path):
    path = tmp_path.resolve() / "a"
    path.write_bytes(b"old content")
    path.chmod(0o751)
    return path


def identity(path):
    status = path.stat()
    return status.st_mode, status.st_uid, status.st_gid, status.st_nlink


def fail_to_sync(monkeypatch, *calls):
    """The disk is full at these calls, counted from 1."""
    numbers = iter(range(1, 10))

    def sync(descriptor):
        if next(numbers) in calls:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)


def test_writing_keeps_the_mode_and_leaves_no_draft(file):
    before = identity(file)
    os.utime(file, (0, 0))
    write_file(file, b"new", within=None)
    assert (file.read_bytes(), identity(file)) == (b"new", before)
    assert file.stat().st_mtime > 0
    assert os.listdir(file.parent) == ["a"]


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
def test_a_link_stays_and_shows_the_new_content(file, make_link):
    make_link(file, link := file.with_name("link"))
    write_file(link, b"new", within=file.parent)
    assert (file.read_bytes(), link.samefile(file)) == (b"new", True)
    assert sorted(os.listdir(file.parent)) == ["a", "link"]


@as_root
@pytest.mark.parametrize("may_give_away", [True, False])
def test_another_users_file_stays_theirs(file, monkeypatch, may_give_away):
    def refuse(*arguments):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    os.chown(file, 1234, 5678)
    before = identity(file)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    write_file(file, b"new", within=None)
    assert (file.read_bytes(), identity(file)) == (b"new", before)
    assert os.listdir(file.parent) == ["a"]


@pytest.mark.parametrize("target", ["../a", "../absent"])
def test_no_link_leads_a_write_out_of_its_bounds(file, target):
    (inside := file.with_name("inside")).mkdir()
    (inside / "link").symlink_to(target)
    with pytest.raises(PermissionError, match="outside"):
        write_file(inside / "link", b"new", within=inside)
    assert (file.read_bytes(), sorted(os.listdir(file.parent))) == (b"old content", ["a", "inside"])


@pytest.mark.parametrize(("is_linked", "call"), [(False, 1), (True, 1), (True, 2)])
def test_a_failed_write_keeps_the_old_content(file, monkeypatch, is_linked, call):
    if is_linked:
        os.link(file, file.with_name("link"))
    names = sorted(os.listdir(file.parent))
    fail_to_sync(monkeypatch, call)
    with pytest.raises(OSError, match="No space"):
        write_file(file, b"new", within=None)
    assert (file.read_bytes(), sorted(os.listdir(file.parent))) == (b"old content", names)


def test_content_that_cannot_be_put_back_stays_in_a_named_backup(file, monkeypatch):
    os.link(file, file.with_name("link"))
    fail_to_sync(monkeypatch, 2, 3)
    with pytest.raises(OSError, match="earlier content") as raised:
        write_file(file, b"new", within=None)
    (backup,) = file.parent.glob("*.bak")
    assert (backup.read_bytes(), str(backup) in raised.value.strerror) == (b"old content", True)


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
