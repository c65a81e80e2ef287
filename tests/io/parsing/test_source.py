"""Tests of loading, decompressing and decoding a file."""

import gzip

import pytest

from tests.io.utils import assert_read_error, format_parameter_id, write_and_read_cover
from tests.utils.assertions import convert_to_sorted_sets


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("é à\n".encode("cp1252"), {"encoding": "cp1252"}, [["é", "à"]]),
        ("1 2\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, [[1, 2]]),
    ],
)
def test_read_cover_decodes_with_explicit_encoding(tmp_path, content, options, expected):
    actual = write_and_read_cover(tmp_path, content, **options)
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize(
    ("content", "options", "pattern"),
    [
        ("é à\n".encode("cp1252"), {}, "0xe9 with encoding='utf-8'"),
        ("1 2\n".encode("utf-16-le"), {}, "NUL"),
        (gzip.compress(b"1 2 3")[:-3], {}, "gzip"),
    ],
    ids=format_parameter_id,
)
def test_decoding_error_reports_file_name(tmp_path, content, options, pattern):
    assert_read_error(tmp_path, content, options, pattern)


def test_size_limit_is_enforced_during_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr("fastonmi._io.parsing.source.MAX_FILE_BYTES", 10**7)
    # The gzip trailer is missing, so decompressing the entire stream would raise a different error.
    truncated_gzip = gzip.compress(b"1 2\n" * 10**7, 1)[:-8]
    oversized_gzip = gzip.compress(b"1" * (10**7 + 1), 1)
    for content in (truncated_gzip, oversized_gzip):
        with pytest.raises(ValueError, match="limit of 10,000,000 bytes"):
            write_and_read_cover(tmp_path, content)
