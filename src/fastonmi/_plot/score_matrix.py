"""Plots matrices of pairwise scores as heatmaps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from .._adapters.dataframes import get_columns
from .._adapters.ids import has_type_attribute
from .._kernels.core.id_types import Array
from .._kernels.ingest.foreign_arrays import convert_to_numpy
from .._scores import SCORES
from .cells import DIGIT_WIDTH_EM, NAN_ANNOTATION, add_colorbar, draw_cells
from .figure import POINTS_PER_INCH, FigureOptions, get_font_points, get_or_create_figure, measure_axes, style_axes
from .labels import format_label, format_labels, set_tick_labels
from .output import save_figure

MAX_ANNOTATED_DIMENSION = 12  # A matrix with more rows or columns has no cell annotations.
MAX_PANELS_PER_ROW = 3
MAX_TICK_LABEL_LENGTH = 28
MAX_TITLE_LENGTH = 40
MAX_HORIZONTAL_LABEL_LENGTH = 1  # Longer column labels are vertical.


def plot_score_matrices(
    scores: Mapping[str, Any],
    row_names: Iterable[object] | None,
    column_names: Iterable[object] | None,
    options: FigureOptions,
) -> Figure:
    """Draw one heatmap panel for each entry of `scores`, which maps score names to matrices."""
    matrices = {score_name: _convert_to_float_array(values) for score_name, values in scores.items()}
    row_count, column_count = _get_common_shape(matrices.values())
    panel_count = len(matrices)
    if options.ax is not None and panel_count > 1:
        raise ValueError(
            f"ax requires a single score matrix; got {panel_count} matrices"
            f" ({', '.join(map(str, matrices))}). Pass"
            f" scores[{next(iter(matrices))!r}], or omit ax"
        )
    row_labels = _format_tick_labels(row_names, row_count, "names", "row")
    if column_names is None and all(map(_is_self_comparison, matrices.values())):
        column_names = row_labels
    column_labels = _format_tick_labels(column_names, column_count, "columns", "column")

    grid_shape = ceil(panel_count / MAX_PANELS_PER_ROW), min(panel_count, MAX_PANELS_PER_ROW)
    figure = get_or_create_figure(options, _compute_default_size(row_labels, column_labels, grid_shape))
    axes = [options.ax or figure.add_subplot(*grid_shape, i + 1) for i in range(panel_count)]
    color_scales = [_create_color_scale(score_name, matrix) for score_name, matrix in matrices.items()]
    for ax, score_name, color_scale in zip(axes, matrices, color_scales, strict=True):
        ax.set_title(format_label(score_name, MAX_TITLE_LENGTH), parse_math=False)
        style_axes(ax)
        add_colorbar(figure, ax, color_scale)

    # The labels determine the space for the cells, so they are set both before and after the measurement.
    figure_size_points = tuple(figure.get_size_inches() * POINTS_PER_INCH)
    _set_outer_tick_labels(axes, row_labels, column_labels, figure_size_points)
    size_points = measure_axes(figure, axes)[0]
    _set_outer_tick_labels(axes, row_labels, column_labels, size_points)

    for ax, matrix, color_scale in zip(axes, matrices.values(), color_scales, strict=True):
        draw_cells(ax, matrix, _format_annotations(matrix), color_scale, size_points)
    save_figure(figure, options.path)
    return figure


def _convert_to_float_array(values: Any) -> Array:
    try:
        return np.asarray(convert_to_numpy(values), float)
    except (TypeError, ValueError):
        raise TypeError(
            "scores must be a numeric matrix or a dict of numeric matrices, as returned by pairwise; got a value of"
            f" type {type(values).__name__} that cannot be converted to a float array"
        ) from None


def _get_common_shape(matrices: Iterable[Array]) -> tuple[int, ...]:
    """Return the shape of `matrices`. Raise ValueError unless they are nonempty, 2-D and of equal shape."""
    shapes: list[tuple[int, ...]] = sorted({matrix.shape for matrix in matrices})
    if len(shapes) != 1 or len(shapes[0]) != 2 or 0 in shapes[0]:
        raise ValueError(
            f"scores must be a nonempty 2-D matrix or a dict of such matrices of equal shape; got shapes {shapes}"
        )
    return shapes[0]


def _is_self_comparison(matrix: Array) -> bool:
    """Return whether `matrix` is symmetric or has a constant diagonal, as when its rows and columns are one list."""
    if matrix.shape[0] != matrix.shape[1]:
        return False
    diagonal = matrix.diagonal()
    return np.array_equal(matrix, matrix.T, equal_nan=True) or len(set(diagonal[~np.isnan(diagonal)])) == 1


def _format_tick_labels(
    names: Iterable[object] | None, expected_count: int, parameter_name: str, axis_name: str
) -> list[str]:
    if has_type_attribute(names, "columns"):  # `names` is the DataFrame that was passed to `pairwise`.
        names = [column_name for column_name, _ in get_columns(names)]
    labels = format_labels(range(expected_count) if names is None else names, MAX_TICK_LABEL_LENGTH)
    if len(labels) != expected_count:
        raise ValueError(
            f"{parameter_name} must have one label per {axis_name} of scores ({expected_count});"
            f" got {len(labels)} labels"
        )
    return labels


def _compute_default_size(
    row_labels: list[str], column_labels: list[str], grid_shape: tuple[int, int]
) -> tuple[float, float]:
    """Return the width and height in inches of a figure with `grid_shape` panels."""
    character_inches = DIGIT_WIDTH_EM * get_font_points() / POINTS_PER_INCH
    row_label_inches, column_label_inches = (
        max(map(len, labels)) * character_inches for labels in (row_labels, column_labels)
    )
    height_inches, width_inches = (min(1.5 + 0.3 * len(labels), 5.5) for labels in (row_labels, column_labels))
    grid_row_count, grid_column_count = grid_shape
    # The constant terms are the space for the colorbar and the title of each panel.
    return (
        row_label_inches + grid_column_count * (width_inches + 0.9),
        column_label_inches + grid_row_count * (height_inches + 0.4),
    )


def _create_color_scale(score_name: str, matrix: Array) -> ScalarMappable:
    """Return a scale that spans [0, 1] and all values of `matrix`, and is darkest for the best score."""
    is_distance = score_name in SCORES and SCORES[score_name].best == 0
    norm = Normalize(np.nanmin(matrix, initial=0), np.nanmax(matrix, initial=1))
    return ScalarMappable(norm, "Blues_r" if is_distance else "Blues")


def _format_annotations(matrix: Array) -> list[list[str]]:
    if max(matrix.shape) > MAX_ANNOTATED_DIMENSION:
        return []
    is_count_matrix = np.nanmax(matrix, initial=1) > 1 and not np.nansum(matrix % 1)
    decimal_count = 0 if is_count_matrix else 2
    return [[_format_annotation(value, decimal_count) for value in row] for row in matrix.tolist()]


def _format_annotation(value: float, decimal_count: int) -> str:
    if np.isnan(value):
        return NAN_ANNOTATION
    rounded_value = round(value, decimal_count) or 0  # Replace negative zero, which would be formatted as -0.00.
    return f"{rounded_value:.{decimal_count}f}"


def _set_outer_tick_labels(
    axes: list[Axes], row_labels: list[str], column_labels: list[str], size_points: tuple[float, ...]
) -> None:
    """Label the rows of the first panel of each grid row, and the columns of the last panel of each grid column."""
    width_points, height_points = size_points
    rotation = 90 if max(map(len, column_labels)) > MAX_HORIZONTAL_LABEL_LENGTH else 0
    for panel_index, ax in enumerate(axes):
        set_tick_labels(ax.yaxis, row_labels, height_points)
        set_tick_labels(ax.xaxis, column_labels, width_points, rotation=rotation)
        if panel_index % MAX_PANELS_PER_ROW:
            ax.tick_params(labelleft=False)
        if panel_index + MAX_PANELS_PER_ROW < len(axes):
            ax.tick_params(labelbottom=False)
