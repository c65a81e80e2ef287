"""Draws scatter markers that never overlap. A marker for several categories is a pie chart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from .._kernels.core.id_types import Array

MIN_REFERENCE_COUNT = 25  # A marker needs at least this many points to have the maximum diameter.
MIN_RELATIVE_DIAMETER = 0.22


class Markers(NamedTuple):
    centers: Array
    counts: Array  # counts[i, j] is the number of points of category j in marker i.
    diameters: Array  # The unit is that of centers.


def build_markers(coordinates: Array, category_masks: Sequence[Array], max_diameter: float) -> Markers:
    """Return one marker per distinct row of `coordinates`, and merge markers until no two of them overlap."""
    # Sorting complex numbers is several times faster than np.unique(coordinates, axis=0).
    unique_points, marker_indices = np.unique(coordinates[:, 0] + 1j * coordinates[:, 1], return_inverse=True)
    centers = np.column_stack([unique_points.real, unique_points.imag])
    counts = np.column_stack([np.bincount(marker_indices[mask], minlength=len(centers)) for mask in category_masks])
    while True:
        totals = counts.sum(axis=1)
        # The area is proportional to the square root of the count, because the counts span orders of magnitude.
        relative_diameters = (totals / max(totals.max(), MIN_REFERENCE_COUNT)) ** 0.25
        markers = Markers(centers, counts, max_diameter * np.maximum(relative_diameters, MIN_RELATIVE_DIAMETER))
        overlapping_pair = _find_overlapping_pair(markers)
        if overlapping_pair is None:
            return markers
        source_index, target_index = sorted(overlapping_pair, key=totals.__getitem__)
        counts[target_index] += counts[source_index]
        centers, counts = np.delete(centers, source_index, axis=0), np.delete(counts, source_index, axis=0)


def _find_overlapping_pair(markers: Markers) -> tuple[int, int] | None:
    """Return the indices of the two markers that overlap most, or None if no two markers overlap."""
    distances = np.linalg.norm(markers.centers[:, None] - markers.centers, axis=-1)
    marker_clearances = distances - (markers.diameters[:, None] + markers.diameters) / 2
    np.fill_diagonal(marker_clearances, np.inf)
    return divmod(int(marker_clearances.argmin()), len(marker_clearances)) if marker_clearances.min() < -1e-9 else None


def draw_markers(ax: Axes, markers: Markers, colors: Sequence[str], points_per_unit: float) -> None:
    """Draw one collection per category, which has a sector in each marker that contains the category."""
    cumulative_counts = np.pad(markers.counts.cumsum(axis=1), ((0, 0), (1, 0)))
    angles = 90 + 360 * cumulative_counts / cumulative_counts[:, -1:]
    for j, color in enumerate(colors):
        has_category = markers.counts[:, j] > 0
        # scatter scales each path by the square root of its size, and the sectors have a radius of 1.
        squared_radii = (markers.diameters[has_category] * points_per_unit / 2) ** 2
        x, y = markers.centers[has_category].T
        collection = ax.scatter(x, y, squared_radii, color, linewidths=0)
        collection.set_paths([_create_sector(start, stop) for start, stop in angles[has_category, j : j + 2]])


def _create_sector(start_degrees: float, stop_degrees: float) -> Path:
    return Path.unit_circle() if stop_degrees - start_degrees == 360 else Path.wedge(start_degrees, stop_degrees)
