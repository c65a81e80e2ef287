"""Plots the match status of each community of two covers."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .._kernels.core.id_types import Array
from .._scores.match_status import CONTAINMENT_THRESHOLD
from .figure import FONT_SIZE, FigureOptions, get_or_create_figure, measure_axes, style_axes
from .labels import MAX_COVER_NAME_LENGTH, format_labels, set_tick_labels
from .markers import Markers, build_markers, draw_markers
from .output import save_figure

# The palette is colorblind-safe. Blue means that the match has fewer nodes, and orange that it has additional nodes.
STATUS_COLORS = {
    "found": "#009e73",
    "split": "#0072b2",
    "shrunk": "#56b4e9",
    "merged": "#d55e00",
    "grown": "#e69f00",
    "missed": "#777777",
}
GRID_STEP_COUNT = 12  # The count per axis is divisible by 2, 3 and 4, so halves, thirds and quarters are grid points.
AXIS_MARGIN_FRACTION = 0.06
DEFAULT_SIZE_INCHES = (7, 6.4)
MAX_UNBINNED_COMMUNITY_COUNT = 25  # The communities of a larger cover are binned in both of its panels.
MAX_COMMUNITY_NAME_LENGTH = 22
SIZE_BIN_COUNT = 10


class CoverMatches(NamedTuple):
    """The name of one cover, and the columns that `Comparison.matches` returns for it."""

    cover_name: str
    columns: dict[str, Array]

    @property
    def is_binned(self) -> bool:
        return len(self.columns["size"]) > MAX_UNBINNED_COMMUNITY_COUNT

    def compute_status_masks(self) -> dict[str, Array]:
        """Return a Boolean mask of the communities for each status that occurs, in the order of STATUS_COLORS."""
        masks = {status: self.columns["status"] == status for status in STATUS_COLORS}
        return {status: mask for status, mask in masks.items() if mask.any()}


def plot_matches(
    match_tables: Sequence[dict[str, Array]],
    cover_names: Sequence[str],
    is_y_first: bool,
    nmi_max: float,
    options: FigureOptions,
) -> Figure:
    """Draw a row with a scatter plot and a bar chart for each cover. On `options.ax`, draw only the first scatter plot.

    `match_tables` and `cover_names` are in the order X, Y, regardless of `is_y_first`.
    """
    name_x, name_y = format_labels(cover_names, MAX_COVER_NAME_LENGTH)
    sides = [CoverMatches(name_x, match_tables[0]), CoverMatches(name_y, match_tables[1])]
    if is_y_first:
        sides.reverse()
    figure = get_or_create_figure(options, DEFAULT_SIZE_INCHES)
    if options.ax is not None:
        options.ax.set_title("\n".join(_format_title_lines(sides[0], sides[1].cover_name)), parse_math=False)
        markers = _prepare_scatter(options.ax, sides[0])
        _draw_scatter_markers(options.ax, sides[0], markers, measure_axes(figure, [options.ax])[0])
    else:
        figure.suptitle(f"{name_y} against {name_x}: NMI_max {nmi_max:.3f}", parse_math=False, fontsize="medium")
        _draw_panels(figure, sides)
    save_figure(figure, options.path)
    return figure


def _format_title_lines(matches: CoverMatches, match_cover_name: str) -> tuple[str, str]:
    community_count = len(matches.columns["size"])
    return f"{community_count:,} communities of {matches.cover_name}", f"and their best matches in {match_cover_name}"


def _draw_panels(figure: Figure, sides: list[CoverMatches]) -> None:
    grid = figure.add_gridspec(2, 2, width_ratios=(3, 2))
    scatter_axes, bar_axes = ([figure.add_subplot(grid[i, j]) for i in range(2)] for j in range(2))
    markers_by_side, bar_labels_by_side = [], []
    for i, matches in enumerate(sides):
        title = " ".join(_format_title_lines(matches, sides[1 - i].cover_name))
        scatter_axes[i].set_title(title, x=0, ha="left", parse_math=False)
        markers_by_side.append(_prepare_scatter(scatter_axes[i], matches))
        style_axes(bar_axes[i])
        draw_bars = _draw_size_bin_bars if matches.is_binned else _draw_community_bars
        bar_labels_by_side.append(draw_bars(bar_axes[i], matches))
        set_tick_labels(bar_axes[i].yaxis, bar_labels_by_side[i], inf)
        bar_axes[i].margins(y=0)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)

    # The sizes of the markers and the tick labels depend on the space that the legends and labels leave.
    for i, size_points in enumerate(measure_axes(figure, scatter_axes)):
        _draw_scatter_markers(scatter_axes[i], sides[i], markers_by_side[i], size_points)
        set_tick_labels(bar_axes[i].yaxis, bar_labels_by_side[i], size_points[1])


def _prepare_scatter(ax: Axes, matches: CoverMatches) -> Markers | None:
    """Draw the axes and the legend of the scatter plot, and return its markers, or None for an empty cover.

    The coordinates are the overlap of a community with its best match, as a fraction of the size of each of the two.
    """
    sizes, overlaps = matches.columns["size"], matches.columns["overlap"]
    coordinates = np.column_stack([overlaps / sizes, overlaps / np.maximum(matches.columns["match_size"], 1)])
    threshold_coordinate = float(CONTAINMENT_THRESHOLD)
    if matches.is_binned:
        # Round down, so that every marker stays on its side of the threshold lines.
        coordinates = np.floor(coordinates * GRID_STEP_COUNT + 1e-9) / GRID_STEP_COUNT
        threshold_coordinate -= 0.5 / GRID_STEP_COUNT
    for draw_line in (ax.axvline, ax.axhline):
        draw_line(threshold_coordinate, color="0.8", linewidth=0.8, zorder=0)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([0, 0.5, 1], ["0%", "50%", "100%"])
    limits = (-AXIS_MARGIN_FRACTION, 1 + AXIS_MARGIN_FRACTION)
    ax.set(xlim=limits, ylim=limits, xlabel="Overlap / community size", ylabel="Overlap / match size")
    style_axes(ax)
    if not len(sizes):
        return None
    status_masks = matches.compute_status_masks()
    markers = build_markers(coordinates, list(status_masks.values()), max_diameter=1 / GRID_STEP_COUNT)
    _draw_legend(ax, list(status_masks), markers)
    return markers


def _draw_legend(ax: Axes, statuses: list[str], markers: Markers) -> None:
    handles = [
        Line2D([], [], color=STATUS_COLORS[status], marker="o", linestyle="", label=f"{status} {community_count:,}")
        for status, community_count in zip(statuses, markers.counts.sum(axis=0), strict=True)
    ]
    max_community_count = markers.counts.sum(axis=1).max()
    ax.legend(
        handles=handles,
        title=f"largest dot: {max_community_count:,}" if max_community_count > 1 else None,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        fontsize=FONT_SIZE,
        title_fontsize="x-small",
        handlelength=0.8,
        handletextpad=0.4,
        labelspacing=0.3,
        borderaxespad=0.6,
    )


def _draw_scatter_markers(
    ax: Axes, matches: CoverMatches, markers: Markers | None, size_points: tuple[float, float]
) -> None:
    if markers is not None:
        colors = [STATUS_COLORS[status] for status in matches.compute_status_masks()]
        draw_markers(ax, markers, colors, points_per_unit=min(size_points) / (1 + 2 * AXIS_MARGIN_FRACTION))


def _draw_community_bars(ax: Axes, matches: CoverMatches) -> list[str]:
    """Draw one bar per community, in descending order of the Jaccard index with its match. Return the bar labels."""
    jaccard_scores, sizes = matches.columns["jaccard"], matches.columns["size"]
    sort_order = np.argsort(-jaccard_scores, kind="stable")
    bar_widths = np.maximum(jaccard_scores[sort_order], 0.01)  # The minimum keeps the color of a zero score visible.
    for status, mask in matches.compute_status_masks().items():
        bar_indices = np.flatnonzero(mask[sort_order])
        ax.barh(bar_indices, bar_widths[bar_indices], color=STATUS_COLORS[status])
    ax.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Jaccard index", ylabel="Community (size)")
    ax.invert_yaxis()
    community_labels = format_labels(matches.columns["community"], MAX_COMMUNITY_NAME_LENGTH)
    return [f"{community_labels[i]} ({sizes[i]:,})" for i in sort_order]


def _draw_size_bin_bars(ax: Axes, matches: CoverMatches) -> list[str]:
    """Draw one stacked bar of status fractions per nonempty logarithmic bin of sizes. Return the bar labels."""
    sizes = matches.columns["size"]
    bin_edges = np.unique(np.geomspace(sizes.min(), sizes.max() + 1, SIZE_BIN_COUNT + 1).round().astype(np.int64))
    bin_totals, _ = np.histogram(sizes, bin_edges)
    nonempty_bins = np.flatnonzero(bin_totals)
    bar_indices = range(len(nonempty_bins))
    bar_offsets = np.zeros(len(nonempty_bins))
    for status, mask in matches.compute_status_masks().items():
        status_counts, _ = np.histogram(sizes[mask], bin_edges)
        status_fractions = status_counts[nonempty_bins] / bin_totals[nonempty_bins]
        ax.barh(bar_indices, status_fractions, left=bar_offsets, color=STATUS_COLORS[status])
        bar_offsets += status_fractions
    for bar_index, community_count in enumerate(bin_totals[nonempty_bins]):
        ax.text(1.03, bar_index, f"of {community_count:,}", va="center_baseline", fontsize="x-small", color="0.3")
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Communities by status", ylabel="Size in nodes")
    return [_format_size_range(bin_edges[i], bin_edges[i + 1] - 1) for i in nonempty_bins]


def _format_size_range(min_size: int, max_size: int) -> str:
    return f"{min_size:,}" if min_size == max_size else f"{min_size:,}-{max_size:,}"
