"""Builds the sparse table of the overlaps between the communities of two covers."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._adapters.builders import select_communities
from .._adapters.ids import convert_to_list, get_community_names, take_ids
from .._alignment.pair import CoverPair
from .._kernels.core.id_types import Array, Ids
from .._kernels.overlap.planner import count_overlaps
from .._kernels.reducers.contingency_table import ContingencyTable

MAX_DENSE_CELL_COUNT = 50_000_000  # A DataFrame of this size uses 400 MB.


class _OverlapTableFields(NamedTuple):
    x: Array
    y: Array
    overlap: Array
    sizes_x: Array
    sizes_y: Array


class OverlapTable(_OverlapTableFields):
    """A named tuple of the nonzero overlaps in row-major order. `x` and `y` index the rows of `Comparison.matches`."""

    names_x: Ids | None = None
    names_y: Ids | None = None

    def to_frame(self) -> Any:
        """Return the dense table, with a row for each community of X and a column for each community of Y.

        Returns:
            A pandas DataFrame of overlaps, labeled with the community names.

        Raises:
            ValueError: If the table has more than 50,000,000 cells.

        Example:
            >>> fo.compare(["T", "T", "B"], [0, 1, 1]).overlap_table().to_frame()
               0  1
            T  1  1
            B  0  1
        """
        row_count, column_count = len(self.sizes_x), len(self.sizes_y)
        if row_count * column_count > MAX_DENSE_CELL_COUNT:
            raise ValueError(
                f"to_frame has a limit of {MAX_DENSE_CELL_COUNT:,} cells; got {row_count:,} x {column_count:,}"
                " communities. Use the arrays x, y and overlap, which store only the nonzero cells"
            )
        import pandas

        dense_overlaps = np.zeros((row_count, column_count), np.int64)
        dense_overlaps[self.x, self.y] = self.overlap
        row_names = pandas.Index(convert_to_list(take_ids(self.names_x, np.arange(row_count))), tupleize_cols=False)
        column_names = pandas.Index(
            convert_to_list(take_ids(self.names_y, np.arange(column_count))), tupleize_cols=False
        )
        return pandas.DataFrame(dense_overlaps, row_names, column_names, copy=False)


def build_contingency_table(pair: CoverPair, threshold: float = 0) -> ContingencyTable:
    """Return the cells for which overlap ** 2 / (size_x * size_y) is above threshold."""
    # The first pass counts the cells of each row, and the second pass stores them.
    sizing_pass = count_overlaps(ContingencyTable(pair.x, pair.y, threshold), pair.workers)
    return count_overlaps(ContingencyTable(pair.x, pair.y, threshold, sizing_pass), pair.workers)


def build_overlap_table(pair: CoverPair) -> OverlapTable:
    table = build_contingency_table(pair)
    rows = np.repeat(np.arange(pair.x.community_count, dtype=np.int64), np.diff(table.indptr))
    columns, overlaps = table.columns.astype(np.int64), table.overlaps.astype(np.int64)
    return OverlapTable(rows, columns, overlaps, pair.x.get_sizes(), pair.y.get_sizes())


def _build_partial_overlap_table(pair: CoverPair, row_indices: Array) -> OverlapTable:
    """Return the table with all margins, but only the cells of the rows in row_indices. No other row is counted."""
    is_selected = np.zeros(pair.x.community_count, bool)
    is_selected[row_indices] = True
    selected_x = select_communities(pair.x, is_selected, pair.workers, keep_all_nodes=False)
    table = build_overlap_table(CoverPair(selected_x, pair.y, pair.n, pair.options))
    return table._replace(x=np.flatnonzero(is_selected)[table.x], sizes_x=pair.x.get_sizes())


def build_named_overlap_table(pair: CoverPair, row_indices: Array | None = None) -> OverlapTable:
    """Return the table with community names. If row_indices is not None, it has only the cells of those rows."""
    table = build_overlap_table(pair) if row_indices is None else _build_partial_overlap_table(pair, row_indices)
    table.names_x, table.names_y = get_community_names(pair.x), get_community_names(pair.y)
    return table
