"""Detects the parts of a file's Layout that the options of `read_cover` do not specify.

A rule is a function of a Sample with one of four results:

- It returns a Layout, which ends the detection.
- It returns an updated Sample, which the subsequent rules receive.
- It returns None, because it does not apply.
- It raises FileError, whose `readings` are the options for each plausible layout.

The docstring of each rule names a program whose output requires it, and tests/io/sniffer/test_rules.py has a file whose
outcome changes without it. Add a rule only for the output of a real program: explicit options can read any other file.
"""

from __future__ import annotations

from collections.abc import Callable

from ..parsing.layout import Layout, LayoutOptions
from ..parsing.source import FileError, Source
from . import (
    column_selection,
    dialect_detection,
    format_detection,
    key_detection,
    list_detection,
    metadata_detection,
    punctuation_detection,
)
from .sample import Sample

Rule = Callable[[Sample], Layout | Sample | None]

DIALECT_AND_FORMAT_RULES: list[Rule] = [
    format_detection.detect_gmt_layout,
    format_detection.detect_pajek_layout,
    dialect_detection.detect_hashtag_ids,
    dialect_detection.detect_cnl_weights,
    column_selection.detect_table_layout,
    dialect_detection.detect_name_prefixes,
    dialect_detection.detect_bracketed_lists,
    dialect_detection.detect_field_delimiter,
    dialect_detection.detect_list_fields,
    format_detection.resolve_explicit_layout,
    format_detection.detect_commented_lines_layout,
    format_detection.detect_circles_layout,
    format_detection.check_not_matrix_market,
    punctuation_detection.check_no_punctuation_tokens,
]
# If both `columns` and `delimiter` are specified, only the header remains to be detected.
EXPLICIT_COLUMN_RULES: list[Rule] = [column_selection.detect_table_layout, format_detection.resolve_explicit_layout]
# If none of these rules returns a Layout or raises FileError, each line is a community.
HEADERLESS_RULES: list[Rule] = [
    list_detection.check_no_list_column,
    metadata_detection.check_no_weights,
    metadata_detection.check_no_pipe_delimiter,
    metadata_detection.check_no_title_or_summary,
    metadata_detection.check_no_column_index_header,
    metadata_detection.check_no_constant_word_column,
    metadata_detection.check_no_line_blocks,
    key_detection.detect_label_vector,
    key_detection.check_not_multilabel_rows,
    key_detection.check_single_louvain_level,
    key_detection.check_no_abcd_outliers,
    key_detection.detect_benchmark_memberships,
    key_detection.detect_keyed_lists,
    key_detection.detect_two_column_layout,
    key_detection.detect_membership_rows,
    metadata_detection.check_no_count_header,
    metadata_detection.check_no_community_headings,
    metadata_detection.check_no_name_column,
    metadata_detection.check_no_line_terminator,
    metadata_detection.check_no_numeric_metadata_column,
    metadata_detection.check_not_labeled_edges,
    metadata_detection.check_no_duplicate_fields,
]


def detect_layout(source: Source, options: LayoutOptions) -> Layout:
    """Return the layout of `source` that is consistent with `options`, or raise FileError if it is ambiguous."""
    rules = EXPLICIT_COLUMN_RULES if options.columns and options.delimiter else DIALECT_AND_FORMAT_RULES
    result = _apply_rules(rules, Sample.create_from_source(source, options))
    return result if isinstance(result, Layout) else _select_headerless_layout(result)


def _select_headerless_layout(sample: Sample) -> Layout:
    """Apply HEADERLESS_RULES. If they reject the file, append `format="lines"` to the error's `readings`."""
    try:
        result = _apply_rules(HEADERLESS_RULES, sample) if sample.lines else sample
        layout = result if isinstance(result, Layout) else result.lines_layout
        # This check runs last, so that it parses the fields of the final layout and `read_rows` can reuse that scan.
        key_detection.check_no_text_rows(sample, layout)
    except FileError as error:
        error.readings.append({"format": "lines"})
        raise
    return layout


def _apply_rules(rules: list[Rule], sample: Sample) -> Layout | Sample:
    """Return the first Layout that a rule returns, or else `sample` with the updates of all rules."""
    for rule in rules:
        result = rule(sample)
        if isinstance(result, Layout):
            return result
        if result is not None:
            sample = result
    return sample
