"""Writes output files, so that a failed or interrupted write leaves an existing file unchanged."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

_MAX_SYMLINK_DEPTH = 40


@contextmanager
def open_atomic(path: str | os.PathLike[str], mode: str, **options: Any) -> Iterator[IO[Any]]:
    """Open `path` for writing, like `open` with the `mode` "w" or "wb" and the keyword arguments `options`.

    The data goes to a temporary file, which replaces the regular file at `path` if the `with` block succeeds, and is
    deleted otherwise. The file keeps its permissions, and a symlink keeps its target. A pipe, a device or a file
    descriptor such as /dev/stdout is written directly.
    """
    path = os.fspath(path)
    if is_file_replaceable(path):
        with _open_replacement(path, mode, options) as stream:
            yield stream
    else:
        # Reopening a descriptor by its path would truncate a redirected stdout and discard its file offset.
        descriptor = _find_file_descriptor(path)
        with open(path if descriptor is None else os.dup(descriptor), mode, **options) as stream:
            yield stream


def is_file_replaceable(path: str) -> bool:
    """Return whether `open_atomic` creates or replaces a regular file at `path`, instead of writing to it directly."""
    try:
        return stat.S_ISREG(os.stat(path).st_mode) and _find_file_descriptor(path) is None
    except FileNotFoundError:
        return bool(os.path.basename(path))  # For an empty path or a trailing separator, `open` raises the error.
    except OSError:
        return False


def _find_file_descriptor(path: str) -> int | None:
    """Return the open file descriptor that `path` denotes, such as 1 for /dev/stdout or /dev/fd/1, or None."""
    descriptor_directories = ("/dev/fd", os.path.realpath("/proc/self/fd"))
    for _ in range(_MAX_SYMLINK_DEPTH):
        directory, file_name = os.path.split(path)
        if file_name.isdecimal() and os.path.realpath(directory) in descriptor_directories:
            return int(file_name)
        if not os.path.islink(path):
            break
        path = os.path.join(directory, os.readlink(path))
    return None


@contextmanager
def _open_replacement(path: str, mode: str, options: dict[str, Any]) -> Iterator[IO[Any]]:
    target_path = os.path.realpath(path)
    target_status = os.stat(target_path) if os.path.exists(target_path) else None
    if target_status and not os.access(target_path, os.W_OK):  # A rename ignores the permissions of its target.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    temporary_path = os.path.join(os.path.dirname(target_path), f".fastonmi-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary_path, mode.replace("w", "x"), **options) as stream:
            if target_status:
                _copy_permissions(target_status, temporary_path)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(temporary_path, target_path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary_path)
        if isinstance(error, OSError) and error.filename == temporary_path:
            raise OSError(error.errno, error.strerror, path) from None
        raise


def _copy_permissions(source_status: os.stat_result, path: str) -> None:
    """Give `path` the owner, group and mode of `source_status`, as far as the user and the file system allow it."""
    if hasattr(os, "chown"):
        for user_id, group_id in ((-1, source_status.st_gid), (source_status.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, user_id, group_id)
    with suppress(OSError):
        os.chmod(path, stat.S_IMODE(source_status.st_mode))
