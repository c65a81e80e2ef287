"""Rules for headerless files that have one row per node, or whose rows start with a key."""

from __future__ import annotations

import re

import numpy as np

from ..._adapters.ids import convert_to_list
from ..parsing.layout import FORMAT_LAYOUTS, Layout, convert_to_field_slice
from ..parsing.row_reader import FieldIds, FieldSelection, read_fields, read_layout_fields
from ..parsing.source import ReadOptions
from .dialect_detection import NAME_PREFIX_PATTERN
from .sample import (
    MAX_TOKEN_LENGTH,
    MIN_LINE_COUNT,
    MIN_NODE_COUNT,
    WORD_TYPES,
    Sample,
    find_text_outlier,
    get_token_types,
    has_only_integers,
    is_majority,
    is_plausible_node_count,
    is_word,
)

MEMBERSHIPS_OPTIONS: ReadOptions = {"format": "memberships"}
LABELS_OPTIONS: ReadOptions = {"format": "labels"}
MULTIWORD_LABELS_OPTIONS = LABELS_OPTIONS | {"delimiter": ","}

# Duplicate keys usually occur within this many rows, so testing these rows first avoids a second pass over the file.
KEY_SAMPLE_SIZE = 50_000
MIN_SINGLE_LABEL_ROW_COUNT = 10
MIN_MEAN_LABEL_FREQUENCY = 2  # Values that occur this often on average may be labels.
MAX_LABEL_TO_LINE_COUNT_RATIO = 4  # An integer above this multiple of the line count is not a community index.
MAX_MEAN_WORD_LABEL_COUNT = 1.5  # With more words per row on average, the words may be node IDs.
MIN_EXCLUSIVE_KEY_FRACTION = 0.9  # The fraction of the keys that must not occur among the values.
ABCD_OUTLIER_LABEL = 1

_TAB_DELIMITED_KEY_PATTERN = re.compile(r"\s*\S+\t[^\t]+\s*")


def detect_label_vector(sample: Sample) -> Layout | None:
    """Detect one label per line, in node order, as METIS, NetworKit and `numpy.savetxt` write."""
    if sample.field_count != 1 or sample.dialect.has_names:
        return None
    layout = sample.build_headerless_layout(FORMAT_LAYOUTS["labels"])
    [labels] = read_layout_fields(sample.source, layout)
    if labels.sizes.max() > 1 or labels.distinct_count == labels.row_count:
        return None
    _check_first_label_not_header(sample, labels, LABELS_OPTIONS)
    return layout


def _check_first_label_not_header(sample: Sample, labels: FieldIds, headerless_options: ReadOptions) -> None:
    """Raise FileError if the first row consists of words, and its label occurs in no other row."""
    has_word_label = get_token_types(sample.head_rows[0]) <= WORD_TYPES and len(labels.get_row(0)) > 0
    if has_word_label and np.count_nonzero(labels.values == labels.values[0]) == 1:
        message = f"the label in the line {sample.first_line_excerpt} occurs in no other line, so it may be a header"
        raise sample.create_error(0, message, sample.skip_first_row_options, headerless_options)


def check_not_multilabel_rows(sample: Sample) -> None:
    """Raise FileError if each row may be one node's labels, as in HyperModularity, or a label such as `T cell`."""
    row_count = len(sample.head_rows)
    distinct_rows = set(map(tuple, sample.head_rows))
    if sample.dialect.has_names or sample.field_count == 1 or len(distinct_rows) == row_count:
        return
    has_word_rows = not sample.dialect.delimiter and all(is_word(row[0]) for row in distinct_rows if row)
    if has_word_rows and row_count > MIN_LINE_COUNT and row_count >= MIN_MEAN_LABEL_FREQUENCY * len(distinct_rows):
        message = f"only {len(distinct_rows)} of the first {row_count} rows are distinct, so the rows may be labels"
        raise sample.create_error(0, message, MULTIWORD_LABELS_OPTIONS)
    if min(map(len, distinct_rows)) != 1:
        return
    members = sample.members
    single_labels = members.values[members.indptr[:-1][members.sizes == 1]]
    min_row_count = max(MIN_SINGLE_LABEL_ROW_COUNT, MIN_MEAN_LABEL_FREQUENCY * len(np.unique(single_labels)))
    if len(single_labels) < min_row_count:
        return
    # If each row is a node, the distinct IDs are the communities.
    if is_plausible_node_count(members.row_count, members.distinct_count, len(members.values)):
        message = (
            f"the {len(single_labels):,} single-field rows have only {len(np.unique(single_labels)):,} distinct values,"
            " so each row may contain the labels of one node"
        )
        raise sample.create_error(0, message, LABELS_OPTIONS, MULTIWORD_LABELS_OPTIONS)


def _has_two_columns(sample: Sample) -> bool:
    """Return whether most of `head_rows` have two fields, and none has more."""
    rows = sample.head_rows
    if sample.field_count != 2 or len(rows) < 2 or sample.dialect.has_names:
        return False
    return is_majority(sum(len(row) == 2 for row in rows), len(rows))


def check_no_text_rows(sample: Sample, layout: Layout) -> None:
    """Raise FileError if a row among integer node IDs starts with a word, as the titles of concatenated files do."""
    has_integer_first_column = has_only_integers(row[0] for row in sample.head_rows if row)
    if layout.nodes is None or not (has_integer_first_column or _has_two_columns(sample)):
        return
    nodes = read_layout_fields(sample.source, layout)[0]
    outlier = find_text_outlier(nodes)
    if not outlier or not is_word(outlier) or (layout.format == "lines" and outlier in sample.options.ignore):
        return
    outlier_index = convert_to_list(nodes.ids or []).index(outlier)
    starts_with_outlier = nodes.values[nodes.indptr[:-1][nodes.sizes > 0]] == outlier_index
    if starts_with_outlier.any():
        row_index = int(np.flatnonzero(nodes.sizes)[starts_with_outlier.argmax()])
        message = (
            f"{outlier[:MAX_TOKEN_LENGTH]!r} is text among integers. If the line is a comment, start it with #; if it"
            f" is a node ID, pass format={layout.format!r}"
        )
        row = nodes.decode_ids(nodes.get_row(row_index))
        readings = [] if any(isinstance(token, int) for token in row) else [{"ignore": row}]
        raise sample.create_error(row_index, message, *readings).reject_token(outlier)


def check_single_louvain_level(sample: Sample) -> None:
    """Raise FileError for the output of Blondel's Louvain, which concatenates `node community` rows of all levels."""
    leading_keys = [row[0] for row in sample.head_rows[:MIN_LINE_COUNT] if row and isinstance(row[0], int)]
    if not _has_two_columns(sample):
        return
    has_consecutive_keys = np.diff(leading_keys).tolist() == [1] * (MIN_LINE_COUNT - 1)
    if not has_consecutive_keys or sample.column_pair.keys.ids is not None:
        return
    node_ids = sample.column_pair.keys.values
    restart_indices = np.flatnonzero(np.diff(node_ids) != 1) + 1
    if len(restart_indices) and (node_ids[restart_indices] == node_ids[0]).all():
        message = f"the node IDs restart at {node_ids[0]}, as in each level of a Louvain hierarchy. Keep only one level"
        raise sample.create_error(int(restart_indices[0]), message)


def check_no_abcd_outliers(sample: Sample) -> None:
    """Raise FileError if label 1 may denote unassigned nodes, as it does in ABCD's overlapping generator."""
    if not sample.dialect.has_brackets or sample.options.ignore or not sample.column_pair.has_consecutive_values:
        return
    labels = sample.column_pair.values
    if labels.values.min() != ABCD_OUTLIER_LABEL:
        return
    outlier_label_counts = np.repeat(labels.sizes, labels.sizes)[labels.values == ABCD_OUTLIER_LABEL]
    has_overlap = labels.sizes.max() > 1
    if has_overlap and outlier_label_counts.max() == 1:
        message = f"community {ABCD_OUTLIER_LABEL} overlaps no other community, so it may contain ABCD's outliers"
        raise sample.create_error(0, message, {"ignore": ABCD_OUTLIER_LABEL}, MEMBERSHIPS_OPTIONS)


def _has_list_after_tab(sample: Sample) -> bool:
    """Return whether each line is a key, a tab and a space-delimited list, and any list has multiple items."""
    if sample.dialect.delimiter or not all(_TAB_DELIMITED_KEY_PATTERN.fullmatch(line.text) for line in sample.lines):
        return False
    return b" " in sample.source.text and sample.column_pair.values.sizes.max() > 1


def detect_benchmark_memberships(sample: Sample) -> Layout | None:
    """Detect the output of LFR and ABCD, whose community IDs start at 1 and may be as numerous as the nodes."""
    if not (sample.dialect.has_brackets or _has_list_after_tab(sample)):
        return None
    column_pair = sample.column_pair
    has_one_based_labels = column_pair.has_consecutive_values and column_pair.values.values.min() == 1
    if not has_one_based_labels or column_pair.has_node_values:
        return None
    has_one_based_keys = np.array_equal(column_pair.keys.values, np.arange(1, column_pair.keys.row_count + 1))
    is_lfr = has_one_based_keys and column_pair.value_count <= column_pair.key_count
    return sample.memberships_layout if is_lfr or sample.dialect.has_brackets else None


def detect_keyed_lists(sample: Sample) -> Layout | None:
    """Detect whether a key before a colon, a bracket or a tab is a community name, as in CFinder, or a node."""
    ambiguity_message = f"the first field may be a node ID or a community name; got {sample.first_line_excerpt}"
    if sample.dialect.has_names:
        prefix_match = NAME_PREFIX_PATTERN.match(sample.lines[0].text)
        has_community_keyword = prefix_match and prefix_match[1]
        if sample.options.skip_fields or has_community_keyword:
            return None
        key_role = sample.column_pair.role_of_keys
        # Every clique that CFinder writes has at least two members.
        if key_role == "unclear" and sample.column_pair.values.sizes.min() <= 1:
            raise sample.create_error(0, ambiguity_message, MEMBERSHIPS_OPTIONS)
        return sample.memberships_layout if key_role != "names" and sample.column_pair.has_node_keys else None

    has_list_field = bool(sample.item_delimiters) and _has_two_columns(sample)
    if not (sample.dialect.has_brackets or has_list_field or _has_list_after_tab(sample)):
        return None
    if sample.column_pair.has_node_keys:
        return sample.memberships_layout
    if sample.column_pair.has_node_values:
        return sample.build_headerless_layout(FORMAT_LAYOUTS["circles"])
    raise sample.create_error(0, ambiguity_message, MEMBERSHIPS_OPTIONS, {"format": "circles"})


def detect_two_column_layout(sample: Sample) -> Layout | None:
    """Detect the rows `node community`, which most scripts write, or `cluster member`, which MMseqs2 writes."""
    if not _has_two_columns(sample) or sample.column_pair.values.sizes.max() > 1:
        return None
    column_pair = sample.column_pair
    key_count, value_count = column_pair.key_count, column_pair.value_count
    is_one_to_one = key_count == value_count == column_pair.membership_count
    is_singleton_partition = is_one_to_one and column_pair.has_consecutive_values and not sample.is_small_sorted_cover
    if min(map(len, sample.head_rows)) < 2:
        # A row with one field is either a node without a label, or a singleton among communities of size 2.
        has_label_values = column_pair.has_consecutive_values or not column_pair.has_shared_token_type
        return sample.memberships_layout if column_pair.has_node_keys and has_label_values else None
    if column_pair.has_node_keys or is_singleton_partition:
        if sample.options.skip_lines is None and key_count >= MIN_MEAN_LABEL_FREQUENCY * value_count:
            _check_first_label_not_header(sample, column_pair.values, MEMBERSHIPS_OPTIONS)
        return sample.memberships_layout

    key_column = sample.options.skip_fields
    value_column = key_column + 1
    is_plausible_edge_list = column_pair.has_shared_token_type and "\t" not in sample.lines[0].text
    if column_pair.has_node_values and not is_plausible_edge_list:
        return sample.memberships_layout._replace(
            format="table", nodes=convert_to_field_slice(value_column), communities=convert_to_field_slice(key_column)
        )
    if is_one_to_one and column_pair.is_partition_into_pairs(sample.node_count):
        return None
    readings = [MEMBERSHIPS_OPTIONS, {"columns": (value_column, key_column), "skip_fields": 0}]
    if value_count > key_count:
        readings.reverse()
    message = f"every line has two fields, and either may be the node ID; got {sample.first_line_excerpt}"
    raise sample.create_error(0, message, *readings)


def detect_membership_rows(sample: Sample) -> Layout | None:
    """Detect rows that contain a node followed by its labels, as in the data sets of OpenNE."""
    rows = sample.head_rows
    trailing_tokens = [token for row in rows for token in row[1:]]
    has_frequent_values = len(trailing_tokens) >= MIN_MEAN_LABEL_FREQUENCY * len(set(trailing_tokens))
    max_label = MAX_LABEL_TO_LINE_COUNT_RATIO * sample.source.line_count
    has_small_values = all(isinstance(token, int) and token <= max_label for token in trailing_tokens)
    has_multifield_rows = len(rows) >= MIN_LINE_COUNT and is_majority(sum(len(row) > 1 for row in rows), len(rows))
    if sample.dialect.has_names or not has_multifield_rows or not (has_frequent_values or has_small_values):
        return None
    if not _has_unique_keys(sample) or sample.is_small_sorted_cover:
        return None

    column_pair = sample.column_pair
    key_count, value_count = column_pair.key_count, column_pair.value_count
    has_word_labels = (
        get_token_types(trailing_tokens) <= WORD_TYPES
        and column_pair.membership_count <= MAX_MEAN_WORD_LABEL_COUNT * key_count
    )
    has_label_values = column_pair.has_consecutive_values or has_word_labels or not column_pair.has_shared_token_type
    if column_pair.has_node_keys and has_label_values and (column_pair.values.sizes == 1).any():
        return sample.memberships_layout
    exclusive_key_count = sample.node_count - value_count
    has_exclusive_keys = key_count >= MIN_NODE_COUNT and exclusive_key_count >= MIN_EXCLUSIVE_KEY_FRACTION * key_count
    has_frequent_labels = column_pair.membership_count >= MIN_MEAN_LABEL_FREQUENCY * value_count
    if column_pair.has_node_keys or (has_exclusive_keys and has_frequent_labels):
        message = (
            "the first field may be a node ID, and the remaining fields its communities;"
            f" got {sample.first_line_excerpt}"
        )
        raise sample.create_error(0, message, MEMBERSHIPS_OPTIONS, {"skip_fields": sample.options.skip_fields + 1})
    return None


def _has_unique_keys(sample: Sample) -> bool:
    """Return whether the first fields of all rows are distinct."""
    key_selection = FieldSelection(convert_to_field_slice(sample.options.skip_fields))
    [leading_keys] = read_fields(sample.source, sample.dialect, [key_selection], KEY_SAMPLE_SIZE)
    if leading_keys.distinct_count < leading_keys.row_count:
        return False
    return sample.column_pair.key_count >= sample.column_pair.keys.row_count
