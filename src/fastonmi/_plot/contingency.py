"""Plots the contingency table of two covers."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from .._adapters.ids import convert_to_list, take_ids
from .._kernels.core.id_types import Array, Ids
from .._scores.table import OverlapTable
from .cells import DIGIT_WIDTH_EM, add_colorbar, compute_relative_cell_width, draw_cells
from .figure import (
    MIN_FONT_POINTS,
    POINTS_PER_INCH,
    FigureOptions,
    get_font_points,
    get_or_create_figure,
    measure_axes,
    style_axes,
)
from .labels import MAX_COVER_NAME_LENGTH, MIN_LINE_POINTS, format_labels, set_tick_labels
from .output import save_figure

MAX_ROW_COUNT = 30
MAX_COLUMN_COUNT = 40
MAX_COMMUNITY_NAME_LENGTH = 24
MIN_DEFAULT_CELL_COUNT = 10  # The default figure size fits at least this many rows and columns.
ROW_SELECTION_DESCRIPTION = "largest"
COLUMN_SELECTION_DESCRIPTION = "best-matching"


class Submatrix(NamedTuple):
    """The community indices of the rows and columns to plot, in plot order, and their dense overlap matrix."""

    row_indices: Array
    column_indices: Array
    overlaps: Array

    @property
    def relative_cell_width(self) -> float:
        """The width of a cell that fits every overlap, as a multiple of the font size."""
        return compute_relative_cell_width([str(self.overlaps.max(initial=0))])


def select_largest_rows(sizes: Array) -> Array:
    """Return the indices of the rows that `plot_contingency` can draw, in descending order of size."""
    return np.argsort(-sizes, kind="stable")[:MAX_ROW_COUNT]


def plot_contingency(table: OverlapTable, cover_names: Sequence[str], options: FigureOptions) -> Figure:
    """Plot the overlaps in `table`, with the communities of X as rows and the communities of Y as columns.

    `table` needs only the cells of the rows that `select_largest_rows` returns.
    """
    submatrix = _select_submatrix(table, MAX_ROW_COUNT, MAX_COLUMN_COUNT)
    figure = get_or_create_figure(options, _compute_default_size(table, submatrix))
    ax = options.ax or figure.add_subplot()
    ax.set_title("Shared nodes")
    style_axes(ax)
    # The largest communities of a real network often share only a few percent of their nodes with any match. A
    # square-root scale that ends at the largest plotted fraction keeps such cells distinguishable.
    color_scale = ScalarMappable(PowerNorm(0.5, vmin=0, vmax=1), "Blues")
    if submatrix.overlaps.size:
        percent_formatter = FuncFormatter(_format_percentage)
        add_colorbar(figure, ax, color_scale, label="Fraction of the row community", format=percent_formatter)

    # The labels determine the space for the cells, so they are set both before and after the measurement.
    _set_labels(ax, table, submatrix, cover_names, (inf, inf))
    [size_points] = measure_axes(figure, [ax])
    submatrix = _fit_submatrix_to_axes(table, submatrix, size_points)
    _set_labels(ax, table, submatrix, cover_names, size_points)

    if submatrix.overlaps.size:
        annotations = [[str(overlap or "") for overlap in row] for row in submatrix.overlaps.tolist()]
        row_fractions = submatrix.overlaps / table.sizes_x[submatrix.row_indices, None]
        color_scale.set_clim(0, row_fractions.max() or 1)
        draw_cells(ax, row_fractions, annotations, color_scale, size_points)
    save_figure(figure, options.path)
    return figure


def _format_percentage(fraction: float, tick_index: int | None) -> str:
    return f"{100 * fraction:g}%"


def _compute_default_size(table: OverlapTable, submatrix: Submatrix) -> tuple[float, float]:
    """Return the width and height in inches of a figure that fits `submatrix` and its labels."""
    font_inches = get_font_points() / POINTS_PER_INCH
    row_label_inches, column_label_inches = (
        max(map(len, labels), default=0) * DIGIT_WIDTH_EM * font_inches
        for labels in _format_tick_labels(table, submatrix)
    )
    row_count, column_count = (max(count, MIN_DEFAULT_CELL_COUNT) for count in submatrix.overlaps.shape)
    cell_width_inches = max(submatrix.relative_cell_width, 2) * font_inches
    cell_height_inches = 1.7 * font_inches
    # The constant terms are the space for the title, the axis labels and the colorbar.
    return (
        1.5 + row_label_inches + column_count * cell_width_inches,
        0.9 + column_label_inches + row_count * cell_height_inches,
    )


def _fit_submatrix_to_axes(table: OverlapTable, submatrix: Submatrix, size_points: tuple[float, float]) -> Submatrix:
    """Return a submatrix that is no larger than `submatrix`, and fits `size_points` at MIN_FONT_POINTS."""
    width_points, height_points = size_points
    min_cell_width_points = max(submatrix.relative_cell_width * MIN_FONT_POINTS, MIN_LINE_POINTS)
    max_row_count = min(int(height_points / MIN_LINE_POINTS), MAX_ROW_COUNT)
    max_column_count = min(int(width_points / min_cell_width_points), MAX_COLUMN_COUNT)
    if max_column_count < len(submatrix.column_indices):
        max_row_count = min(max_row_count, max_column_count)  # The best match of every row must have a column.
    return _select_submatrix(table, max(max_row_count, 1), max(max_column_count, 1))


def _set_labels(
    ax: Axes, table: OverlapTable, submatrix: Submatrix, cover_names: Sequence[str], size_points: tuple[float, float]
) -> None:
    row_labels, column_labels = _format_tick_labels(table, submatrix)
    width_points, height_points = size_points
    set_tick_labels(ax.yaxis, row_labels, height_points)
    set_tick_labels(ax.xaxis, column_labels, width_points, rotation=90)
    name_x, name_y = format_labels(cover_names, MAX_COVER_NAME_LENGTH)
    row_axis_label = _format_axis_label(name_x, len(row_labels), len(table.sizes_x), ROW_SELECTION_DESCRIPTION)
    column_axis_label = _format_axis_label(name_y, len(column_labels), len(table.sizes_y), COLUMN_SELECTION_DESCRIPTION)
    ax.set_ylabel(row_axis_label, parse_math=False)
    ax.set_xlabel(column_axis_label, parse_math=False)


def _format_tick_labels(table: OverlapTable, submatrix: Submatrix) -> tuple[list[str], list[str]]:
    """Return the row labels and the column labels."""
    return (
        _format_community_labels(table.names_x, table.sizes_x, submatrix.row_indices),
        _format_community_labels(table.names_y, table.sizes_y, submatrix.column_indices),
    )


def _format_community_labels(community_names: Ids | None, sizes: Array, community_indices: Array) -> list[str]:
    labels = format_labels(convert_to_list(take_ids(community_names, community_indices)), MAX_COMMUNITY_NAME_LENGTH)
    return [f"{label} ({size:,})" for label, size in zip(labels, sizes[community_indices], strict=True)]


def _format_axis_label(cover_name: str, plotted_count: int, community_count: int, selection_description: str) -> str:
    label = f"{cover_name} (nodes)"
    if plotted_count == community_count:
        return label
    return f"{label}\n{plotted_count} {selection_description} of {community_count:,} communities"


def _select_submatrix(table: OverlapTable, max_row_count: int, max_column_count: int) -> Submatrix:
    """Return the largest rows of `table` and the columns that overlap them most."""
    row_indices = select_largest_rows(table.sizes_x)[:max_row_count]
    is_in_selected_row = np.isin(table.x, row_indices)
    entry_rows, entry_columns = table.x[is_in_selected_row], table.y[is_in_selected_row]
    entry_overlaps = table.overlap[is_in_selected_row]

    # In descending order of overlap, the first entry of each row is its best match.
    entry_order = np.argsort(-entry_overlaps, kind="stable")
    _, first_entry_indices = np.unique(entry_rows[entry_order], return_index=True)
    best_match_columns = entry_columns[entry_order[first_entry_indices]]

    # Rank the best matches first, then by total overlap with the selected rows, then by size.
    community_count_y = len(table.sizes_y)
    is_best_match = np.isin(np.arange(community_count_y), best_match_columns)
    column_totals = np.bincount(entry_columns, entry_overlaps, community_count_y)
    column_indices = np.lexsort((-table.sizes_y, -column_totals, ~is_best_match))[:max_column_count]

    is_in_selected_column = np.isin(entry_columns, column_indices)
    submatrix_rows = _get_indices(entry_rows[is_in_selected_column], row_indices)
    submatrix_columns = _get_indices(entry_columns[is_in_selected_column], column_indices)
    overlaps = np.zeros((len(row_indices), len(column_indices)), np.int64)
    overlaps[submatrix_rows, submatrix_columns] = entry_overlaps[is_in_selected_column]

    row_order, column_order = _compute_diagonal_order(overlaps)
    return Submatrix(row_indices[row_order], column_indices[column_order], overlaps[np.ix_(row_order, column_order)])


def _get_indices(values: Array, unique_values: Array) -> Array:
    """Return the index in `unique_values` of each element of `values`."""
    sort_order = np.argsort(unique_values)
    return sort_order[np.searchsorted(unique_values, values, sorter=sort_order)]


def _compute_diagonal_order(overlaps: Array) -> tuple[list[int], list[int]]:
    """Return a row order and a column order that move the best matches in `overlaps` toward the diagonal.

    The orders are those of a depth-first search over the best matches. Rows that merge into one column become
    adjacent, as do the columns into which one row splits. Rows and columns without an overlap are last.
    """
    row_count, column_count = overlaps.shape
    best_column_by_row = [int(row.argmax()) if row.any() else None for row in overlaps]
    best_row_by_column = [int(column.argmax()) if column.any() else None for column in overlaps.T]
    row_order: list[int] = []
    column_order: list[int] = []

    def is_best_match(row: int, column: int) -> bool:
        return best_column_by_row[row] == column or best_row_by_column[column] == row

    def visit_row(row: int) -> None:
        row_order.append(row)
        columns_by_overlap = np.argsort(-overlaps[row], kind="stable").tolist()
        matched_columns = [j for j in columns_by_overlap if j not in column_order and is_best_match(row, j)]
        column_order.extend(matched_columns)
        for column in matched_columns:
            for next_row in np.argsort(-overlaps[:, column], kind="stable").tolist():
                if next_row not in row_order and is_best_match(next_row, column):
                    visit_row(next_row)

    for row in sorted(range(row_count), key=lambda i: best_column_by_row[i] is None):
        if row not in row_order:
            visit_row(row)
    return row_order, column_order + [j for j in range(column_count) if j not in column_order]
