"""Rules for formats that are identified by a file suffix, a signature or the options of `read_cover`."""

from __future__ import annotations

import re

from ..._adapters.ids import convert_to_list
from ..parsing.layout import FORMAT_LAYOUTS, Column, Layout, is_single_field, resolve_column
from ..parsing.row_reader import read_layout_fields
from .header_detection import MAX_COLUMN_COUNT
from .list_detection import apply_item_delimiters
from .metadata_detection import check_no_title_or_summary
from .sample import MIN_LINE_COUNT, Sample, is_word

_PAJEK_HEADER_PATTERN = re.compile(r'[\s"]*\*vertices[\s",;]+(\d{1,18})', re.IGNORECASE)
_WEIGHTED_MEMBER_PATTERN = re.compile(r".+, ?(-?\d+(\.\d+)?([eE][-+]?\d+)?)")


def detect_gmt_layout(sample: Sample) -> Layout | None:
    """Detect the GMT format of GSEA, whose second field is a description."""
    options = sample.options
    has_explicit_layout = options.format or options.columns or options.skip_fields
    is_gmt = options.format == "gmt" or (not has_explicit_layout and sample.source.suffix == ".gmt")
    if not is_gmt:
        return None
    layout = FORMAT_LAYOUTS["gmt"]
    dialect = layout.dialect._replace(skip_lines=sample.dialect.skip_lines).replace_delimiter(options.delimiter or "\t")
    layout = layout._replace(dialect=dialect, node_delimiters=sample.item_delimiters)
    return layout._replace(has_weighted_nodes=options.item_delimiter is None and _has_weighted_members(sample, layout))


def _has_weighted_members(sample: Sample, layout: Layout) -> bool:
    """Return whether every member has a weight, as in Enrichr's `TP53,1.0`. `ARG5,6` and `3,4` are plain IDs."""
    members = read_layout_fields(sample.source, layout)[0]
    if members.ids is None or not members.find_ids_containing(",", 1):
        return False
    member_matches = [_WEIGHTED_MEMBER_PATTERN.fullmatch(str(token)) for token in convert_to_list(members.ids)]
    weights = [member_match[1] for member_match in member_matches if member_match]
    has_only_weights = len(weights) == len(member_matches)
    return has_only_weights and (set(weights) == {"1"} or any("." in weight for weight in weights))


def detect_pajek_layout(sample: Sample) -> Layout | None:
    """Detect a Pajek partition, whose labels follow the header `*Vertices n`."""
    if sample.options.columns or sample.options.format not in (None, "pajek"):
        return None
    for line in sample.lines[:MIN_LINE_COUNT]:
        if header_match := _PAJEK_HEADER_PATTERN.match(line.text):
            layout = FORMAT_LAYOUTS["pajek"]._replace(dialect=sample.dialect._replace(skip_lines=line.number))
            [labels] = read_layout_fields(sample.source, layout)
            label_count = max(labels.row_count, len(labels.values))
            vertex_count = int(header_match[1])
            if label_count != vertex_count:
                message = f"the header declares {vertex_count} vertices; got {label_count} labels"
                raise sample.source.create_error(line.number, message)
            return layout
    if sample.options.format:
        message = (
            f"format='pajek' requires the header '*Vertices n' in the first {MIN_LINE_COUNT} rows;"
            f" got the first line {sample.first_line_excerpt}"
        )
        raise sample.source.create_error(None, message)
    return None


def resolve_explicit_layout(sample: Sample) -> Layout | None:
    """Return the layout that `columns` or `format` specifies for a headerless file, or None if neither is set."""
    options = sample.options
    if options.columns:
        return _build_column_layout(sample, *options.columns)
    if options.format == "labels" and not (options.delimiter or sample.dialect.delimiter):
        if any(len(row) > 1 and is_word(row[0]) for row in sample.head_rows):
            message = (
                "format='labels' requires delimiter for this file, because a space may be part of a label;"
                f" got delimiter={options.delimiter!r}"
            )
            raise sample.create_error(0, message, {"delimiter": ","}, {"delimiter": " "})
    if options.format == "nodes" and sample.lines:
        check_no_title_or_summary(sample)
    if options.format == "lines":
        return sample.lines_layout
    return sample.build_headerless_layout(FORMAT_LAYOUTS[options.format]) if options.format else None


def _build_column_layout(sample: Sample, node_column: Column, community_column: Column) -> Layout:
    """Return the layout of a headerless table whose columns are specified by index."""
    node_fields, community_fields = resolve_column(node_column), resolve_column(community_column)
    min_field_count = (node_fields.stop or 0) if node_fields and is_single_field(node_fields) else 0
    dialect = sample.dialect._replace(min_field_count=min_field_count)
    if dialect.delimiter and sample.lines:
        first_row = sample.parse_rows(dialect, 1, MAX_COLUMN_COUNT)[0]
        dialect = sample.build_table_dialect(dialect, len(first_row))
        # A table dialect may parse a line that starts with # or % as a row, so skip the preamble explicitly.
        dialect = dialect._replace(skip_lines=dialect.skip_lines or sample.lines[0].number - 1)
    return apply_item_delimiters(sample, Layout("table", node_fields, community_fields, dialect))


def detect_commented_lines_layout(sample: Sample) -> Layout | None:
    """Detect OSLOM and CNL files, whose comments indicate that each line is a community."""
    is_cnl_or_oslom = sample.dialect.has_weights or re.search(r"#module\W+\d", sample.preamble)
    return sample.lines_layout if is_cnl_or_oslom and not sample.options.skip_fields else None


def detect_circles_layout(sample: Sample) -> Layout | None:
    """Detect the ego networks of SNAP, in which each line starts with a name such as `circle7`."""
    has_circle_names = sample.lines and all(re.match(r'\s*"?circle\d+\b', line.text) for line in sample.lines)
    if (has_circle_names or sample.source.suffix == ".circles") and not sample.options.skip_fields:
        return sample.build_headerless_layout(FORMAT_LAYOUTS["circles"])
    return None


def check_not_matrix_market(sample: Sample) -> None:
    """Raise FileError for the output of SciPy's `mmwrite`: a row with the shape, followed by index pairs."""
    if sample.preamble.startswith("%%MatrixMarket") and sample.options.skip_lines is None:
        readings = [sample.skip_first_row_options | {"columns": columns} for columns in ((0, 1), (1, 0))]
        message = "the header is '%%MatrixMarket', and either axis of the Matrix Market matrix may index the nodes"
        raise sample.create_error(0, message, *readings)
