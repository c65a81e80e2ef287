"""Loads, decompresses and decodes a file, and defines FileError."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, Any

from ..._utils.text import normalize_text
from .tokenizer import inspect_text

MAX_FILE_BYTES = 4_000_000_000  # The limit applies after decompression.
_MAX_IN_MEMORY_BYTES = 1 << 28  # A longer stream is spooled to disk until its size is known.
_READ_CHUNK_BYTES = 1 << 22
_GZIP_FIRST_BYTE = b"\x1f"  # This control character does not occur in text files.
_NPY_SIGNATURE = b"\x93NUMPY"
_ZIP_SIGNATURE = b"PK\x03\x04"
_MAX_ZIP_HEADER_BYTES = 300
_STDIN_NAME = "<stdin>"
_ENCODING_HINT = "If the file has another encoding, such as utf-16 or cp1252, pass encoding= (--encoding)"

ReadOptions = dict[str, Any]  # Keyword arguments of read_cover.


class FileError(ValueError):
    """Raised for a malformed or ambiguous file. `readings` lists suggested ReadOptions, the most likely first."""

    rejected_token: str | None = None  # If set, a reading is suggested only if its cover does not contain this token.
    has_verified_readings = False  # If true, the message already describes every reading.

    def __init__(self, message: str, readings: Iterable[ReadOptions] = ()) -> None:
        super().__init__(message)
        self.readings = list(readings)

    def reject_token(self, token: str | None) -> FileError:
        """Set `rejected_token`, and return this error."""
        self.rejected_token = token
        return self


class Source:
    """The name and the content of a file. `text` is UTF-8 with LF line endings."""

    def __init__(self, name: str, text: bytes) -> None:
        self.name = name
        self.text = text
        newline_count, self.is_normalized_ascii = inspect_text(text)  # Such text has no CR byte and no NUL byte.
        self.line_count = newline_count + 1
        # The (key, result) of the last full scan by read_fields. read_rows usually repeats the sniffer's last scan.
        self.scan_cache: tuple[object, Any] = (None, None)

    @property
    def suffix(self) -> str:
        """Return the lowercase file extension, ignoring a final .gz."""
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]

    def __fspath__(self) -> str:
        """Return the file name, so that a Source can be the path of `read_cover`."""
        return self.name

    def create_error(self, line_number: int | None, message: str, *readings: ReadOptions) -> FileError:
        """Return a FileError whose message starts with the file name and, unless it is None, line_number."""
        location = self.name if line_number is None else f"{self.name}:{line_number}"
        return FileError(f"{location}: {message}", readings)


def load_source(path: str | os.PathLike[str], encoding: str) -> Source:
    """Load the file at path, or standard input if path is "-", and normalize its encoding and line endings."""
    if isinstance(path, Source):  # The command loads a file first, to inspect it before it selects the options.
        return path
    file_name = _STDIN_NAME if os.fsdecode(path) == "-" else os.fsdecode(path)
    with ExitStack() as stack:
        stream = sys.stdin.buffer if file_name == _STDIN_NAME else stack.enter_context(open(file_name, "rb"))
        if os.path.isfile(file_name):
            _check_file_size(file_name, os.path.getsize(file_name))
            content = stream.read()
        else:
            content = _read_stream(file_name, stream)
    if content.startswith(_GZIP_FIRST_BYTE):
        content = _decompress_gzip(file_name, content)
    _check_not_numpy_file(file_name, content)
    if encoding == "utf-8" and (source := Source(file_name, content)).is_normalized_ascii:
        return source
    text = _convert_to_utf8(file_name, content, encoding)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return Source(file_name, text)


def _check_file_size(file_name: str, byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise FileError(
            f"{file_name}: the file size exceeds the limit of {MAX_FILE_BYTES:,} bytes; got at least {byte_count:,}"
            " bytes"
        )


def _read_stream(file_name: str, stream: IO[bytes] | Any) -> bytes:
    """Read a stream of unknown size, and raise FileError once it exceeds MAX_FILE_BYTES."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(_MAX_IN_MEMORY_BYTES) as spool_file:
        while chunk := stream.read(_READ_CHUNK_BYTES):
            _check_file_size(file_name, spool_file.tell() + len(chunk))
            spool_file.write(chunk)
        spool_file.seek(0)
        return spool_file.read()


def _decompress_gzip(file_name: str, content: bytes) -> bytes:
    import gzip
    import io
    import zlib

    try:
        return _read_stream(file_name, gzip.open(io.BytesIO(content)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(f"{file_name}: invalid gzip data: {error}") from None


def _check_not_numpy_file(file_name: str, content: bytes) -> None:
    if content.startswith(_NPY_SIGNATURE):
        raise FileError(
            f"{file_name}: expected text; got a .npy array. For a membership matrix, use"
            " Cover.from_matrix(numpy.load(path), nodes='rows', threshold=0.5); for labels, use"
            " Cover.from_labels(numpy.load(path))"
        )
    if content.startswith(_ZIP_SIGNATURE) and b".npy" in content[:_MAX_ZIP_HEADER_BYTES]:
        raise FileError(
            f"{file_name}: expected text; got a .npz archive. Load it with numpy.load or scipy.sparse.load_npz, and"
            " pass a membership matrix to Cover.from_matrix, or labels to Cover.from_labels"
        )


def _convert_to_utf8(file_name: str, content: bytes, encoding: str) -> bytes:
    try:
        if codecs.lookup(encoding).name != "utf-8" or not content.isascii():
            content = normalize_text(content.decode(encoding)).encode()
    except UnicodeDecodeError as error:
        invalid_byte = error.object[error.start]
        raise FileError(
            f"{file_name}: cannot decode byte {invalid_byte:#x} with encoding={encoding!r}. {_ENCODING_HINT}"
        ) from None
    except LookupError:
        raise FileError(f"encoding must be the name of a text codec; got {encoding!r}") from None
    if b"\0" in content:
        line_number = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise FileError(
            f"{file_name}: line {line_number} contains a NUL byte with encoding={encoding!r}. {_ENCODING_HINT}"
        )
    return content
