"""Defines the input of the sniffer rules: sampled rows of a file, and statistics of entire columns."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from ..parsing.layout import ALL_FIELDS, FIRST_FIELD, FORMAT_LAYOUTS, TRAILING_FIELDS, Dialect, Layout, LayoutOptions
from ..parsing.row_reader import (
    FieldIds,
    FieldSelection,
    count_memberships,
    get_line_number,
    read_fields,
    read_layout_fields,
)
from ..parsing.source import FileError, ReadOptions, Source
from ..parsing.tokenizer import Tokenizer

# The head of a file ends at whichever of these two limits it reaches first.
MAX_HEAD_LINE_COUNT = 100
MAX_HEAD_BYTES = 10_000
MAX_LINE_BYTES = 2000  # Patterns are matched against a prefix of this length.
MAX_FIELD_LENGTH = 200  # List detection examines a prefix of this length.
MAX_TOKEN_LENGTH = 40  # Token types and error messages use a prefix of this length.
ROW_SAMPLE_SIZE = 200  # The approximate number of evenly spaced rows in `Sample.sampled_rows`.
TYPE_SAMPLE_SIZE = 20  # The number of values that determine the token types of a column.
ROW_END_FIELD_COUNT = 8  # The number of fields that are sampled at each end of a long row.
MIN_LINE_COUNT = 3  # A pattern in fewer lines is not significant.
MIN_NODE_COUNT = 20  # With fewer nodes, sorted lines of integers match the patterns by chance.
MIN_IDS_PER_OUTLIER = 10  # Strings that are more frequent among integers are regular IDs.

INTEGER_TYPE = "integer"
FRACTION_TYPE = "fraction"
WORD_TYPE = "word"
UPPERCASE_WORD_TYPE = "WORD"
NUMERIC_TYPES = {INTEGER_TYPE, FRACTION_TYPE}
WORD_TYPES = {WORD_TYPE, UPPERCASE_WORD_TYPE}

_DIGIT_PLACEHOLDER = "#"
_DIGITS_PATTERN = re.compile(r"\d+")
_FRACTION_PATTERN = re.compile(r"(.*[:=(/|])?-?(\d*\.\d+(e-?\d+)?|\de-\d+)\)?")


def get_token_type(token: Any) -> str:
    """Return one of NUMERIC_TYPES or WORD_TYPES, or else a template such as "gene#" for "gene12".

    The IDs that one program writes have a small number of token types.
    """
    if isinstance(token, int):
        return INTEGER_TYPE
    text = str(token)[:MAX_TOKEN_LENGTH]
    template = _DIGITS_PATTERN.sub(_DIGIT_PLACEHOLDER, text)
    if template == text:
        return UPPERCASE_WORD_TYPE if text.isupper() else WORD_TYPE
    is_fraction = ("." in text or "e-" in text) and _FRACTION_PATTERN.fullmatch(text)
    return FRACTION_TYPE if is_fraction else template


def get_token_types(tokens: Iterable[Any]) -> set[str]:
    return set(map(get_token_type, set(tokens)))


def is_word(token: Any) -> bool:
    """Return whether `token` is text without digits."""
    return get_token_type(token) in WORD_TYPES


def is_template_type(token_type: str) -> bool:
    """Return whether `token_type` is a template such as "gene#"."""
    return _DIGIT_PLACEHOLDER in token_type


def has_single_template(tokens: Iterable[Any]) -> bool:
    """Return whether all `tokens` have the same template, as "c1" and "c20" do. Return False if there are none."""
    token_types = get_token_types(tokens)
    return len(token_types) == 1 and is_template_type(token_types.pop())


def has_only_integers(tokens: Iterable[Any]) -> bool:
    """Return whether all `tokens` are integers. Return False if there are none."""
    return get_token_types(tokens) == {INTEGER_TYPE}


def has_duplicates(tokens: list[Any]) -> bool:
    return len(set(tokens)) < len(tokens)


def is_majority(count: int, total_count: int) -> bool:
    """Return whether `count` is more than half of `total_count`."""
    return 2 * count > total_count


def is_plausible_node_count(node_count: int, community_count: int, membership_count: int) -> bool:
    """Return whether the counts indicate that the nodes and the communities are not swapped.

    They do if the cover is a partition with fewer communities than nodes, or if the ratio of nodes to communities is
    at least twice the mean number of memberships per node.
    """
    is_partition = community_count < node_count == membership_count
    return is_partition or node_count * node_count >= 2 * community_count * membership_count > 0


def find_text_outlier(column: FieldIds) -> str | None:
    """Return the first string ID in `column` if about 90% or more of its distinct IDs are integers."""
    if not isinstance(column.ids, list):
        return None
    string_ids = [token for token in column.ids if isinstance(token, str)]
    max_outlier_count = 1 + len(column.ids) // MIN_IDS_PER_OUTLIER
    return string_ids[0] if 0 < len(string_ids) <= max_outlier_count else None


class ColumnPair:
    """Statistics of two entire columns, of which either may contain the nodes and the other their communities.

    `key_count` and `value_count` are the numbers of distinct IDs.
    """

    def __init__(self, keys: FieldIds, values: FieldIds) -> None:
        self.keys = keys
        self.values = values
        self.key_count = keys.distinct_count
        self.value_count = values.distinct_count
        self.membership_count = count_memberships(keys, values)

    @cached_property
    def has_node_keys(self) -> bool:
        """Whether the counts indicate that the keys are nodes."""
        unlabeled_key_count = int(np.count_nonzero(self.values.sizes == 0))
        return is_plausible_node_count(self.key_count - unlabeled_key_count, self.value_count, self.membership_count)

    @property
    def has_node_values(self) -> bool:
        """Whether the counts indicate that the values are nodes."""
        return is_plausible_node_count(self.value_count, self.key_count, self.membership_count)

    @cached_property
    def has_consecutive_values(self) -> bool:
        """Whether the values are a contiguous range from 0 or 1, or from a noise label of -1, as community IDs are."""
        if self.values.ids is not None or not self.membership_count:
            return False
        min_value, max_value = int(self.values.values.min()), int(self.values.values.max())
        return -1 <= min_value <= 1 and max_value - min_value + 1 == self.value_count

    @property
    def has_shared_token_type(self) -> bool:
        """Whether a sampled key and a sampled value have the same token type."""
        key_types = get_token_types(self.keys.sample_ids())
        return not key_types.isdisjoint(get_token_types(self.values.sample_ids()))

    def is_partition_into_pairs(self, distinct_id_count: int) -> bool:
        """Return whether the rows are disjoint communities of size 2. `distinct_id_count` includes both columns."""
        return distinct_id_count == 2 * self.keys.row_count and self.has_shared_token_type

    @property
    def role_of_keys(self) -> Literal["nodes", "names", "unclear"]:
        """Whether keys that precede lists are nodes or community names."""
        # Cliques can outnumber their nodes, so `has_node_keys` is inconclusive unless a list has fewer than two items.
        has_clique_sizes = self.values.sizes.min(initial=2) > 1
        has_significant_key_count = self.key_count >= MIN_LINE_COUNT
        if self.has_node_keys and has_significant_key_count:
            return "unclear" if has_clique_sizes else "nodes"
        has_disjoint_lists = self.value_count == self.membership_count
        if self.has_node_values or has_disjoint_lists or not has_significant_key_count:
            return "names"
        has_member_list_shape = has_clique_sizes or self.value_count > self.key_count
        return "names" if has_member_list_shape and not self.has_consecutive_values else "unclear"


class Line(NamedTuple):
    number: int  # The line number, starting at 1.
    text: str  # At most the first MAX_LINE_BYTES bytes, decoded.
    start_offset: int  # A byte offset in `Source.text`, as is `end_offset`.
    end_offset: int


class SampledRow(NamedTuple):
    row_index: int
    size: int  # The number of IDs in the complete row.
    ids: list[Any]  # At most ROW_END_FIELD_COUNT IDs from each end of the row.


@dataclass(frozen=True)
class Sample:
    """A file with the dialect that has been detected so far. Its properties parse the file on first access."""

    source: Source
    options: LayoutOptions
    dialect: Dialect
    item_delimiters: str

    @staticmethod
    def create_from_source(source: Source, options: LayoutOptions) -> Sample:
        dialect = Dialect(skip_lines=options.skip_lines or 0).replace_delimiter(options.delimiter)
        return Sample(source, options, dialect, options.item_delimiter or "")

    def replace_dialect(self, **dialect_fields: Any) -> Sample:
        """Return a copy whose dialect has the values in `dialect_fields`."""
        return replace(self, dialect=self.dialect._replace(**dialect_fields))

    def replace_delimiter(self, delimiter: str) -> Sample:
        return replace(self, dialect=self.dialect.replace_delimiter(delimiter))

    @property
    def first_line_excerpt(self) -> str:
        """The quoted start of the first line, for an error message."""
        return repr(self.lines[0].text[:MAX_TOKEN_LENGTH] if self.lines else "")

    def create_error(self, row_index: int, message: str, *readings: ReadOptions) -> FileError:
        """Return a FileError that reports the line number of the row at `row_index`."""
        return self.source.create_error(get_line_number(self.source, self.dialect, row_index), message, *readings)

    @cached_property
    def lines(self) -> list[Line]:
        """The lines in the head of the file, without comments and blank lines."""
        text = self.source.text
        tokenizer = Tokenizer(text, self.dialect)
        lines: list[Line] = []
        for start_offset, end_offset in iter(tokenizer.read_next_line, None):
            prefix = text[start_offset : min(end_offset, start_offset + MAX_LINE_BYTES)].decode(errors="ignore")
            lines.append(Line(tokenizer.line_number, prefix.rstrip("\n"), start_offset, end_offset))
            exceeds_byte_limit = len(lines) > MIN_LINE_COUNT and end_offset - lines[0].start_offset > MAX_HEAD_BYTES
            if len(lines) == MAX_HEAD_LINE_COUNT or exceeds_byte_limit:
                break
        return lines

    @property
    def skip_first_row_options(self) -> ReadOptions:
        """The options that skip all lines up to and including the first row."""
        return {"skip_lines": self.lines[0].number}

    @cached_property
    def preamble(self) -> str:
        """The comments before the first row, limited to their last MAX_HEAD_BYTES bytes."""
        end_offset = self.lines[0].start_offset if self.lines else 0
        return self.source.text[max(end_offset - MAX_HEAD_BYTES, 0) : end_offset].decode(errors="ignore")

    def parse_rows(
        self, dialect: Dialect, max_row_count: int, max_field_count: int, row_stride: int = 1
    ) -> list[list[Any]]:
        """Return the leading fields of every `row_stride`-th row, including empty fields."""
        selection = FieldSelection(slice(0, max_field_count), keep_empty=True)
        [fields] = read_fields(self.source, dialect, [selection], max_row_count, row_stride)
        tokens = fields.decode_ids(fields.values)
        return [tokens[start:end] for start, end in pairwise(fields.indptr.tolist())]

    def build_table_dialect(self, dialect: Dialect, field_count: int) -> Dialect:
        """Return `dialect` for a table. A row may start with # or %, unless the first column contains integers."""
        has_integer_first_column = has_only_integers(row[0] for row in self.parse_rows(dialect, TYPE_SAMPLE_SIZE, 1))
        return dialect._replace(field_count=field_count, has_comment_like_rows=not has_integer_first_column)

    @cached_property
    def head_rows(self) -> list[list[Any]]:
        """The leading fields of each of `lines`, without skipped and empty fields."""
        skip_fields = self.options.skip_fields
        rows = self.parse_rows(self.dialect, len(self.lines), skip_fields + ROW_END_FIELD_COUNT)
        return [[token for token in row[skip_fields:] if token != ""] for row in rows]

    @cached_property
    def last_row(self) -> tuple[int, list[Any]]:
        """The number and the leading fields of the last nonblank line. A long or unparsable line has no fields."""
        text_suffix = self.source.text[-MAX_LINE_BYTES:]
        stripped_suffix = text_suffix.rstrip(b"\n \t,;")
        line_number = self.source.line_count - text_suffix.count(b"\n", len(stripped_suffix))
        _, preceding_newline, line_bytes = stripped_suffix.rpartition(b"\n")
        has_unbalanced_quote = line_bytes.count(b'"') % 2 == 1
        if not preceding_newline or has_unbalanced_quote or self.dialect.has_names:
            return line_number, []
        line_sample = replace(self, source=Source(self.source.name, line_bytes)).replace_dialect(skip_lines=0)
        return line_number, next(iter(line_sample.head_rows), [])

    @cached_property
    def field_count(self) -> int:
        """The maximum number of fields in one of `head_rows`."""
        return max(map(len, self.head_rows), default=0)

    def build_headerless_layout(self, base_layout: Layout) -> Layout:
        """Return `base_layout` with this sample's dialect, item delimiters and `skip_fields`."""
        return base_layout.apply_dialect(self.options.skip_fields, self.dialect, self.item_delimiters)

    @property
    def memberships_layout(self) -> Layout:
        """The layout in which each row is a node followed by its communities."""
        return self.build_headerless_layout(FORMAT_LAYOUTS["memberships"])

    @property
    def lines_layout(self) -> Layout:
        """The layout in which each row is a community."""
        if self.dialect.has_names and not self.options.skip_fields:
            return self.build_headerless_layout(Layout("lines", TRAILING_FIELDS, FIRST_FIELD))
        return self.build_headerless_layout(Layout("lines", ALL_FIELDS, None))

    @cached_property
    def column_pair(self) -> ColumnPair:
        """The first field of each row as the key, and the remaining fields as the values."""
        if self.lines_layout.communities:
            # With name prefixes, `lines_layout` is the most likely result, so `read_rows` can reuse this scan.
            members, names = read_layout_fields(self.source, self.lines_layout)
            return ColumnPair(names, members)
        return ColumnPair(*read_layout_fields(self.source, self.memberships_layout))

    @cached_property
    def members(self) -> FieldIds:
        """The node IDs of all rows under `lines_layout`, without the IDs in `options.ignore`."""
        return read_layout_fields(self.source, self.lines_layout)[0].drop_ids(self.options.ignore)

    @cached_property
    def node_count(self) -> int:
        """The number of distinct IDs in `members`."""
        return self.members.distinct_count

    @cached_property
    def sampled_rows(self) -> list[SampledRow]:
        """The first rows, the last row and evenly spaced rows of `members`, without empty rows."""
        row_count = self.members.row_count
        row_stride = row_count // ROW_SAMPLE_SIZE + 1
        row_indices = {*range(min(row_count, MIN_LINE_COUNT)), *range(row_count - 1, 0, -row_stride)}
        rows = []
        for row_index in sorted(row_indices):
            values = self.members.get_row(row_index)
            row_size = len(values)
            if row_size > 2 * ROW_END_FIELD_COUNT:
                values = np.concatenate([values[:ROW_END_FIELD_COUNT], values[-ROW_END_FIELD_COUNT:]])
            if row_size:
                rows.append(SampledRow(row_index, row_size, self.members.decode_ids(values)))
        return rows

    @cached_property
    def token_type_by_id(self) -> dict[Any, str]:
        """The token type of each distinct ID in `sampled_rows`."""
        node_ids = set().union(*(row.ids for row in self.sampled_rows))
        if self.members.ids is None:
            return dict.fromkeys(node_ids, INTEGER_TYPE)
        return {node_id: get_token_type(node_id) for node_id in node_ids}

    @cached_property
    def is_small_sorted_cover(self) -> bool:
        """Whether the file is small and each row has ascending numbered IDs. A pattern in it is not significant."""
        if len(self.source.text) > MAX_HEAD_BYTES or len(self.token_type_by_id) >= MIN_NODE_COUNT:
            return False
        token_types = set(self.token_type_by_id.values())
        if len(token_types) > 1 or token_types & WORD_TYPES:
            return False
        return all(_has_ascending_values(row.ids) for row in self.sampled_rows)


def _has_ascending_values(node_ids: list[Any]) -> bool:
    """Return whether `node_ids` ascend by length and then by value, so that "n9" precedes "n10"."""
    sort_keys = [(len(str(node_id)), node_id) for node_id in node_ids]
    return all(sort_key < next_sort_key for sort_key, next_sort_key in pairwise(sort_keys))
