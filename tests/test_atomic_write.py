"""Tests open_atomic, which writes every output file."""

import os
import stat
import sys

import pytest

from fastonmi._utils.atomic_write import open_atomic

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="requires POSIX file types and permissions")


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "output"
    path.write_text("old")
    return path


def write_text(path, text):
    with open_atomic(path, "w", encoding="utf-8") as stream:
        stream.write(text)


def test_open_atomic_replaces_file_at_end_of_block(existing_path):
    with open_atomic(existing_path, "wb") as stream:
        stream.write(b"new")
        stream.flush()
        assert existing_path.read_text() == "old"
    assert existing_path.read_text() == "new"
    assert os.listdir(existing_path.parent) == ["output"]


@pytest.mark.parametrize("file_name", ["output", "missing"])
@pytest.mark.parametrize("error_type", [OSError, KeyboardInterrupt])
def test_open_atomic_leaves_directory_unchanged_after_exception(existing_path, file_name, error_type):
    def write_and_raise_error():
        with open_atomic(existing_path.with_name(file_name), "w") as stream:
            stream.write("new")
            raise error_type

    with pytest.raises(error_type):
        write_and_raise_error()
    assert existing_path.read_text() == "old"
    assert os.listdir(existing_path.parent) == ["output"]


def test_open_atomic_reports_requested_path_for_missing_directory(tmp_path):
    path = tmp_path / "missing" / "output"
    with pytest.raises(FileNotFoundError) as error_info:
        write_text(path, "new")
    assert error_info.value.filename == str(path)


def test_open_atomic_rejects_read_only_file(existing_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # The superuser can write a file of any mode.
    with pytest.raises(PermissionError):
        write_text(existing_path, "new")
    assert existing_path.read_text() == "old"


@requires_posix
def test_open_atomic_preserves_permissions(existing_path):
    existing_path.chmod(0o640)
    write_text(existing_path, "new")
    assert stat.S_IMODE(existing_path.stat().st_mode) == 0o640


def test_open_atomic_creates_file_with_default_permissions(existing_path):
    new_path = existing_path.with_name("new")
    write_text(new_path, "new")
    assert new_path.stat().st_mode == existing_path.stat().st_mode


@requires_posix
@pytest.mark.parametrize("target_name", ["output", "missing"])
def test_open_atomic_writes_through_symlink(existing_path, target_name):
    link_path = existing_path.with_name("link")
    link_path.symlink_to(target_name)
    write_text(link_path, "new")
    assert link_path.is_symlink()
    assert existing_path.with_name(target_name).read_text() == "new"


@requires_posix
def test_open_atomic_writes_directly_to_named_pipe(tmp_path):
    pipe_path = tmp_path / "pipe"
    os.mkfifo(pipe_path)
    with open(os.open(pipe_path, os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        write_text(pipe_path, "new")
        assert pipe.read() == "new"
    assert pipe_path.is_fifo()


@requires_posix
def test_open_atomic_appends_to_redirected_stdout(capfd):
    os.write(1, b"before ")
    write_text("/dev/stdout", "new")
    os.write(1, b" after")
    assert capfd.readouterr().out == "before new after"
