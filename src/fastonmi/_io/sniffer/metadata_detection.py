"""Rules that reject a headerless file if it contains metadata, such as titles, counts or weights, among its members."""

from __future__ import annotations

import re
import reprlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise, takewhile
from typing import Any

from ..parsing.row_reader import MISSING_LABEL_TOKENS
from ..parsing.source import FileError, ReadOptions
from .sample import (
    FRACTION_TYPE,
    INTEGER_TYPE,
    MAX_TOKEN_LENGTH,
    MIN_LINE_COUNT,
    MIN_NODE_COUNT,
    TYPE_SAMPLE_SIZE,
    WORD_TYPE,
    WORD_TYPES,
    Sample,
    get_token_type,
    get_token_types,
    has_duplicates,
    has_only_integers,
    is_majority,
    is_word,
)

FIRST_FIELD_INDEX = 0
LAST_FIELD_INDEX = -1
LINE_TERMINATOR = -1
MAX_MEMBER_TYPE_COUNT = 2  # Among IDs with more token types, a word is not evidence of a title.
MAX_HEADER_FIELD_COUNT = 3  # A count header has at most the community, node and membership counts.
MAX_HEADING_FIELD_COUNT = 2  # A heading is at most a word and a number, as in "Community 3".
MAX_METADATA_FIELD_COUNT = 3  # The number of fields per row that may be metadata instead of members.
MIN_CONSTANT_COLUMN_LENGTH = 10  # Fewer communities may share their first or last member by chance.
MIN_HOMOGENEOUS_FIELD_COUNT = 3  # Fewer fields may share a token type by chance.
MIN_WEAK_PATTERN_LINE_COUNT = 2 * MIN_LINE_COUNT  # This applies to patterns that often occur by chance.
MIN_DUPLICATE_SCAN_FIELD_COUNT = 5  # Duplicates among fewer fields are not significant.
# Rows may be padded if the fraction of distinct IDs is below the first limit per row, and within the second overall.
ROW_DISTINCT_FRACTION_THRESHOLD = 0.95
FILE_DISTINCT_FRACTION_THRESHOLD = 2 / 3

# This pattern matches a fraction below 1, which may follow an ID as in `7:0.3`.
_UNIT_FRACTION_PATTERN = re.compile(r"(.*[:=(/|])?(0?\.\d+|\d(\.\d+)?e-\d+)\)?")


def check_no_weights(sample: Sample) -> None:
    """Raise FileError if most rows contain a fraction, as in a matrix of weights or `node community weight` rows."""
    fractions_by_row = [
        [token for token in row if get_token_type(token) == FRACTION_TYPE and "." in token] for row in sample.head_rows
    ]
    weighted_row_count = sum(map(bool, fractions_by_row))
    if weighted_row_count <= 1 or not is_majority(weighted_row_count, len(sample.head_rows)):
        return
    first_fraction = next(chain(*fractions_by_row))[:MAX_TOKEN_LENGTH]
    message = (
        f"most lines contain a fraction, which may be a weight; got {first_fraction!r}. To apply a threshold, load the"
        " file with NumPy or pandas, and use Cover.from_matrix for a matrix or Cover.from_memberships for"
        " (node, community) rows"
    )
    has_id_columns = not any(_is_weight(token) for row in sample.head_rows for token in row[:2])
    readings = [{"columns": (0, 1)}, {"columns": (1, 0)}] if has_id_columns else []
    # A fraction above 1 may be an ID, such as arXiv's 1110.2515.
    weight = next(filter(_is_weight, chain(*fractions_by_row)), None)
    raise sample.create_error(0, message, *readings).reject_token(weight)


def _is_weight(token: Any) -> bool:
    return isinstance(token, str) and bool(_UNIT_FRACTION_PATTERN.fullmatch(token[:MAX_TOKEN_LENGTH]))


def check_no_pipe_delimiter(sample: Sample) -> None:
    """Raise FileError if each row has one field and any contains "|", as when a script joins members with it."""
    if sample.field_count == 1 and len(sample.head_rows) > 1 and any("|" in str(row) for row in sample.head_rows):
        field = next(str(row[0]) for row in sample.head_rows if "|" in str(row))
        message = f"'|' may be a delimiter or part of an ID; got the field {field[:MAX_TOKEN_LENGTH]!r}"
        raise sample.create_error(0, message, {"delimiter": "|"})


def check_no_title_or_summary(sample: Sample) -> None:
    """Raise FileError if the first or last row starts with a word and the others do not, as in a script's output."""
    row_count = min(len(sample.lines), TYPE_SAMPLE_SIZE)
    first_column = [row[0] for row in sample.parse_rows(sample.dialect, row_count, 1)]
    title_count = len(list(takewhile(partial(_is_title_word, sample), first_column)))
    last_line_number, last_row = sample.last_row
    excluded_tokens = ("", *MISSING_LABEL_TOKENS, *last_row[:1])
    body_types = get_token_types(token for token in first_column[title_count:] if token not in excluded_tokens)
    has_homogeneous_body = len(body_types) == 1 and not body_types & WORD_TYPES and len(first_column) - title_count > 1
    if not has_homogeneous_body:
        return
    member_types = get_token_types(token for row in sample.head_rows[title_count:-1] for token in row)
    if len(member_types) > MAX_MEMBER_TYPE_COUNT:
        return
    if title_count:
        message = _format_title_message(first_column[0])
        raise sample.create_error(0, message, {"skip_lines": sample.lines[title_count - 1].number})
    if last_row and _is_title_word(sample, last_row[0]) and not sample.options.skip_fields:
        raise sample.source.create_error(last_line_number, _format_title_message(last_row[0]))


def _format_title_message(first_field: str) -> str:
    return (
        f"the first field of this line is a word, unlike in the other lines; got {first_field[:MAX_TOKEN_LENGTH]!r}."
        " If the line is a header, a title or a comment, start it with #"
    )


def _is_title_word(sample: Sample, token: Any) -> bool:
    """Return whether `token` is a word, but not a missing value, an ignored ID, or a repeated label such as `noise`."""
    if not is_word(token) or token in ("", *MISSING_LABEL_TOKENS, *sample.options.ignore):
        return False
    return sample.field_count > 1 or sample.source.text.count(token.encode()) == 1


def check_no_column_index_header(sample: Sample) -> None:
    """Raise FileError if the first row may be `0,1,2`, the header that pandas writes for unnamed columns."""
    first_row, *body_rows = sample.head_rows
    comma_counts = {line.text.count(",") for line in sample.lines}
    # pandas pads short rows, so all of its lines have the same number of commas.
    is_rectangular_csv = len(comma_counts) == 1 and comma_counts != {0}
    has_index_row = len(first_row) > 1 and first_row == list(range(len(first_row)))
    if not (has_index_row and is_rectangular_csv) or len(body_rows) < 2 or sample.options.skip_lines is not None:
        return
    first_column = [row[0] for row in body_rows if row]
    has_float_fields = any(".0" in line.text for line in sample.lines)
    has_type_mismatch = INTEGER_TYPE not in get_token_types(first_column) or has_float_fields
    has_node_column = len(first_row) == 2 and has_only_integers(first_column) and not has_duplicates(first_column)
    # The 0 in the first row is not a node ID if it is a duplicate, or is far below all other node IDs.
    has_invalid_first_node = has_node_column and (0 in first_column or min(first_column) > MIN_NODE_COUNT)
    if has_type_mismatch or has_invalid_first_node:
        message = (
            "this line may be the default header of pandas, which contains the column indices;"
            f" got {sample.first_line_excerpt}"
        )
        raise sample.create_error(0, message, sample.skip_first_row_options, {"skip_lines": 0})


def check_no_constant_word_column(sample: Sample) -> None:
    """Raise FileError if a column is a constant word, as in a script's `Node 0 belongs to community 0`."""
    rows = sample.head_rows
    if len(rows) < MIN_LINE_COUNT or sample.field_count <= 2 or min(map(len, rows)) < sample.field_count:
        return
    constant_words, id_columns = [], []
    for column_index, column in enumerate(zip(*rows, strict=True), sample.options.skip_fields):
        if get_token_types(column) != {WORD_TYPE}:
            id_columns.append(column_index)
        elif len(set(column)) == 1:
            constant_words.append(column[0])
    if not id_columns or not constant_words:
        return
    readings: list[ReadOptions] = []
    if len(id_columns) > 1:
        column_orders = [(id_columns[0], id_columns[1]), (id_columns[1], id_columns[0])]
        readings = [{"columns": columns, "skip_fields": 0} for columns in column_orders]
    message = f"every line has the same word, {constant_words[0][:MAX_TOKEN_LENGTH]!r}, in one column"
    raise sample.create_error(0, message, *readings)


def check_no_count_header(sample: Sample) -> None:
    """Raise FileError if the first row contains the community, node or membership count, as input for C programs."""
    first_row, members = sample.head_rows[0], sample.members
    if len(first_row) > MAX_HEADER_FIELD_COUNT or members.row_count < MIN_LINE_COUNT or sample.dialect.has_names:
        return
    community_count = members.row_count - 1
    is_plausible_header = community_count in first_row or len(first_row) < members.sizes[1:].min()
    if not is_plausible_header or sample.node_count < MIN_NODE_COUNT:
        return
    membership_count = len(members.values) - len(first_row)
    # `sample.node_count` also includes each count in the header that is not a node ID.
    possible_node_counts = range(sample.node_count - len(first_row), sample.node_count + 1)
    if {community_count, membership_count, *possible_node_counts}.issuperset(first_row):
        message = f"the fields {first_row} equal the community, node or membership count, so this line may be a header"
        raise sample.create_error(0, message, sample.skip_first_row_options)


def check_no_community_headings(sample: Sample) -> None:
    """Raise FileError if each community follows a line with a heading such as `Community 3`, or with its size."""
    heading_rows = sample.head_rows[::2]
    community_count = len(sample.head_rows) // 2
    if community_count < 2 or not all(0 < len(row) <= MAX_HEADING_FIELD_COUNT for row in heading_rows):
        return
    has_word_headings = len({row[0] for row in heading_rows}) == 1 and is_word(heading_rows[0][0])
    community_sizes = sample.members.sizes[1 : 2 * community_count : 2].tolist()
    size_rows = [[size] for size in community_sizes]
    has_size_headings = community_count >= MIN_LINE_COUNT and heading_rows[:community_count] == size_rows
    if has_word_headings or has_size_headings:
        message = (
            f"every other line may be a heading or a community size; got {sample.first_line_excerpt}."
            " Start those lines with #"
        )
        raise sample.create_error(0, message)


def check_no_line_blocks(sample: Sample) -> None:
    """Raise FileError if a script may have written one member per line, and a blank line after each community."""
    line_steps = [next_line.number - line.number for line, next_line in pairwise(sample.lines)]
    if sample.field_count != 1 or len(line_steps) < MIN_WEAK_PATTERN_LINE_COUNT or len(set(line_steps)) == 1:
        return
    min_line_step = min(line_steps)
    block_index = 0
    memberships = {(block_index, *sample.head_rows[0])}
    for line_step, row in zip(line_steps, sample.head_rows[1:], strict=False):
        if line_step > min_line_step:
            block_index += 1
        memberships.add((block_index, *row))
    # A duplicate within a block indicates labels instead of members.
    if len(memberships) == len(sample.head_rows):
        message = (
            f"blank lines separate {block_index + 1} blocks of IDs in the first {len(sample.head_rows)} rows, and the"
            " blocks may be communities. Write each community on one line"
        )
        raise sample.create_error(0, message)


def _iterate_outer_columns(sample: Sample) -> Iterator[tuple[int, list[Any]]]:
    """Yield the index and the sampled IDs of the first and the last field, if a pattern in them is significant."""
    rows = sample.sampled_rows
    if len(rows) >= 2 and any(row.size > 1 for row in rows) and not sample.is_small_sorted_cover:
        for field_index in (FIRST_FIELD_INDEX, LAST_FIELD_INDEX):
            yield field_index, [row.ids[field_index] for row in rows]


def _create_metadata_field_error(sample: Sample, field_index: int, description: str) -> FileError:
    """Return a FileError whose `readings` exclude the first or the last field from the members."""
    member_fields = sample.lines_layout.nodes
    start_index = member_fields.start if member_fields else 0
    if field_index == FIRST_FIELD_INDEX:
        readings = [{"skip_fields": start_index + offset} for offset in range(1, MAX_METADATA_FIELD_COUNT + 1)]
        return sample.create_error(0, f"the first field {description}", *readings)
    drop_last_field_options = {"columns": (slice(start_index, -1), None), "skip_fields": 0}
    # The last field may instead be a label, in rows that pandas writes as `index,node,label`.
    drop_index_options = {"skip_fields": start_index + 1}
    return sample.create_error(0, f"the last field {description}", drop_last_field_options, drop_index_options)


def check_no_name_column(sample: Sample) -> None:
    """Raise FileError if the first or last field has a separate token type, as a script's community names do."""
    token_type_by_id = sample.token_type_by_id
    if len(set(token_type_by_id.values())) <= 1:
        return
    for field_index, column in _iterate_outer_columns(sample):
        member_fields = slice(1, None) if field_index == FIRST_FIELD_INDEX else slice(0, -1)
        member_types = Counter(
            token_type_by_id[token] for row in sample.sampled_rows for token in row.ids[member_fields]
        )
        # `name_types` counts the token types that occur only in `column`.
        name_types = Counter(token_type_by_id[token] for token in column if token_type_by_id[token] not in member_types)
        has_single_member_type = len(member_types) == 1
        name_count = name_types.total() if has_single_member_type else max(name_types.values(), default=0)
        has_homogeneous_members = member_types.total() >= MIN_HOMOGENEOUS_FIELD_COUNT and (
            has_single_member_type or is_majority(member_types[INTEGER_TYPE], member_types.total())
        )
        # Among heterogeneous members, a small number of IDs with one template may be a gene family.
        is_significant = (
            has_homogeneous_members or name_count >= MIN_WEAK_PATTERN_LINE_COUNT or name_types[INTEGER_TYPE] > 1
        )
        if is_significant and name_count > 1 and name_count >= len(column) / 2:
            description = f"has a different ID pattern from the other fields; got the values {reprlib.repr(column)}"
            raise _create_metadata_field_error(sample, field_index, description)


def check_no_numeric_metadata_column(sample: Sample) -> None:
    """Raise FileError if the first or last field is a size (PLW), a constant (DREAM) or an index (link clustering)."""
    for field_index, column in _iterate_outer_columns(sample):
        if len(column) < MIN_LINE_COUNT or not has_only_integers(column):
            continue
        size_offsets = {row.size - value for row, value in zip(sample.sampled_rows, column, strict=True)}
        if len(size_offsets) == 1 and 0 <= size_offsets.pop() <= MAX_METADATA_FIELD_COUNT:
            description = f"may be the community size instead of a node ID; got the values {reprlib.repr(column)}"
            raise _create_metadata_field_error(sample, field_index, description)
        if len(set(column)) == 1 and len(column) >= MIN_CONSTANT_COLUMN_LENGTH:
            raise _create_metadata_field_error(sample, field_index, f"has the constant value {column[0]} in every line")
        index_offsets = {value - row.row_index for row, value in zip(sample.sampled_rows, column, strict=True)}
        if index_offsets in ({0}, {1}) and not _is_partition_with_next_id(sample, index_offsets.pop()):
            description = f"may be the row index instead of a node ID; got the values {reprlib.repr(column)}"
            raise _create_metadata_field_error(sample, field_index, description)


def _is_partition_with_next_id(sample: Sample, index_offset: int) -> bool:
    """Return whether the rows are disjoint and contain the integer that follows the last row index.

    The sorted communities of a partition can start with 0, 1, 2, ... by chance. The other node IDs then continue that
    sequence. `index_offset` is the index of the first row.
    """
    members = sample.members
    is_partition = members.ids is None and sample.node_count == len(members.values)
    return is_partition and members.row_count + index_offset in members.values


def check_no_line_terminator(sample: Sample) -> None:
    """Raise FileError if each row after the first ends with -1, as in input for C programs."""
    rows = sample.sampled_rows
    if len(rows) > 1 and all(row.ids[LAST_FIELD_INDEX] == LINE_TERMINATOR for row in rows[1:]):
        read_options: ReadOptions = {"ignore": LINE_TERMINATOR}
        if rows[0].ids[LAST_FIELD_INDEX] != LINE_TERMINATOR:
            read_options |= sample.skip_first_row_options
        message = f"the lines end with {LINE_TERMINATOR}, which may be a terminator instead of a node ID"
        raise sample.create_error(0, message, read_options)


def check_not_labeled_edges(sample: Sample) -> None:
    """Raise FileError if the rows may be `node node community`, which link clustering writes."""
    rows = sample.sampled_rows
    if len(rows) < MIN_WEAK_PATTERN_LINE_COUNT or any(row.size != 3 for row in rows):
        return
    labels = {row.ids[LAST_FIELD_INDEX] for row in rows}
    node_ids = {node_id for row in rows for node_id in row.ids[:2]}
    has_index_labels = all(isinstance(label, int) and label <= sample.members.row_count for label in labels)
    if has_index_labels and len(labels) <= min(len(rows), len(node_ids)) / 2:
        message = (
            f"the last field may be the label of an edge between the first two fields; got {sample.first_line_excerpt}"
        )
        raise sample.create_error(0, message, {"columns": (slice(0, 2), 2)})


def check_no_duplicate_fields(sample: Sample) -> None:
    """Raise FileError for duplicates within equal-length rows: MATLAB's padding, a matrix, or wrapped labels."""
    rows = sample.sampled_rows
    field_count = sum(len(row.ids) for row in rows)
    # The last row of a wrapped label vector may be shorter.
    has_equal_row_lengths = len({row.size for row in rows[:-1]}) <= 1
    if field_count < MIN_DUPLICATE_SCAN_FIELD_COUNT or not has_equal_row_lengths:
        return
    membership_count = sum(len(set(row.ids)) for row in rows)
    if membership_count >= ROW_DISTINCT_FRACTION_THRESHOLD * field_count:
        return
    distinct_ids = set(sample.token_type_by_id)
    if len(distinct_ids) / field_count > FILE_DISTINCT_FRACTION_THRESHOLD:
        return
    if distinct_ids <= {0, 1} and len(rows) > 1:
        message = (
            f"the fields are 0 or 1, as in a membership matrix; got {sample.first_line_excerpt}."
            " Load it with NumPy, and use Cover.from_matrix"
        )
        raise sample.create_error(0, message)
    [(padding_token, _)] = Counter(row.ids[LAST_FIELD_INDEX] for row in rows).most_common(1)
    read_options = {"format": "labels"} if len(rows) == 1 else {"ignore": padding_token}
    message = (
        "the lines contain duplicate fields, which may be padding or labels;"
        f" got {field_count - membership_count:,} duplicates among {field_count:,} sampled fields"
    )
    raise sample.create_error(0, message, read_options)
