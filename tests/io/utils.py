"""Expected covers and file helpers that the file reading tests share."""

import pytest

import fastonmi as fo

COVER = [[1, 2, 3, 4], [4, 5, 6], [7, 8]]
PARTITION = [[0, 1, 2], [3, 4]]
TABLE_ROW_COUNT = 60


def write_and_read_cover(directory, content, file_name="cover.txt", **options):
    """Write content (str or bytes) to directory / file_name, and return the result of read_cover with options."""
    path = directory / file_name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return fo.read_cover(path, **options)


def assert_read_error(directory, content, options, pattern):
    """Assert that reading content raises ValueError whose message contains the file name, then pattern."""
    with pytest.raises(ValueError, match=rf"cover\.txt.*({pattern})"):
        write_and_read_cover(directory, content, **options)


def format_membership_rows(template):
    """Return one line for each membership of COVER, with {node} and {community} substituted in template."""
    return "".join(
        template.format(node=node, community=community) + "\n"
        for community, members in enumerate(COVER)
        for node in members
    )


def format_table(header, format_row):
    """Return the header line, followed by format_row(i) for each row index i below TABLE_ROW_COUNT."""
    return header + "\n" + "".join(format_row(i) + "\n" for i in range(TABLE_ROW_COUNT))


def format_parameter_id(value):
    """Return a truncated pytest ID for a string parameter, and an empty ID for any other type."""
    return value[:20] if isinstance(value, str) else ""
