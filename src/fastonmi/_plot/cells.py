"""Draws the cells of a heatmap, with their annotations and their colorbar."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from .._kernels.core.id_types import Array
from .figure import MIN_FONT_POINTS, get_font_points, style_axes
from .labels import LINE_SPACING_EM

NAN_ANNOTATION = "-"
# Both widths are multiples of the font size. DIGIT_WIDTH_EM is that of DejaVu Sans, and most other fonts are narrower.
DIGIT_WIDTH_EM = 0.64
CELL_PADDING_EM = 0.5


def add_colorbar(figure: Figure, ax: Axes, color_scale: ScalarMappable, **colorbar_options: Any) -> None:
    style_axes(figure.colorbar(color_scale, ax=ax, shrink=0.8, aspect=30, pad=0.02, **colorbar_options).ax)


def compute_relative_cell_width(annotations: Iterable[str]) -> float:
    """Return the width of a cell that fits each of `annotations`, as a multiple of the font size."""
    # A decimal point has half the width of a digit.
    digit_count = max((len(annotation) - annotation.count(".") / 2 for annotation in annotations), default=0)
    return digit_count * DIGIT_WIDTH_EM + CELL_PADDING_EM


def draw_cells(
    ax: Axes,
    matrix: Array,
    annotations: list[list[str]],
    color_scale: ScalarMappable,
    axes_size_points: tuple[float, float],
) -> None:
    """Draw `matrix` as an image, and write `annotations` in its cells if they fit at MIN_FONT_POINTS or more."""
    image = ax.imshow(matrix, color_scale.get_cmap(), interpolation="nearest", aspect="auto")
    image.set_norm(color_scale.norm)
    (row_count, column_count), (width_points, height_points) = matrix.shape, axes_size_points
    font_points = min(
        width_points / column_count / compute_relative_cell_width(chain.from_iterable(annotations)),
        height_points / row_count / LINE_SPACING_EM,
    )
    if round(font_points, 6) < MIN_FONT_POINTS:
        return
    text_properties: dict[str, Any] = {"fontsize": min(font_points, get_font_points()), "in_layout": False}
    is_dark = image.to_rgba(matrix)[..., :3].mean(axis=-1) < 0.5
    for i, row_annotations in enumerate(annotations):
        for j, annotation in enumerate(row_annotations):
            if annotation:
                # A NaN cell is transparent, although its RGB components are zero.
                text_color = "white" if is_dark[i, j] and annotation != NAN_ANNOTATION else "black"
                ax.text(j, i, annotation, ha="center", va="center_baseline", color=text_color, **text_properties)
