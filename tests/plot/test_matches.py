"""Tests the plot of match statuses."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import fastonmi as fo
from tests.plot.helpers import create_axes, get_legend_labels, get_row_labels, get_texts
from tests.utils.generators import add_noise, generate_cover


def get_bar_extents(ax):
    """Return the sorted (row, start, end) tuples of the bars in ax that have a positive width."""
    extents = []
    for bar in ax.patches:
        row = round(bar.get_y() + 0.4)
        start, end = bar.get_x(), bar.get_x() + bar.get_width()
        if end > start:
            extents.append((row, round(start, 6), round(end, 6)))
    return sorted(extents)


@pytest.mark.parametrize("community_count", [0, 5, 500])
def test_legend_counts_equal_match_status_counts(tmp_path, community_count):
    rng = np.random.default_rng(0)
    X = generate_cover(rng, 5000, community_count, 30)
    comparison = fo.compare([*X, [-1, -2]], [*add_noise(rng, X, 5000), [-3], [-4]])
    figure = comparison.plot(tmp_path / "plot.png", names=("$\\truth{$", "MCL"))
    for ax, side in zip(figure.axes, "xy", strict=False):
        status_counts = Counter(comparison.matches(side)["status"].tolist())
        expected = sorted(f"{status} {count}" for status, count in status_counts.items())
        assert sorted(get_legend_labels(ax)) == expected
    assert "MCL against $\\truth{$" in get_texts(figure)[0]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_scatter_coordinates_equal_overlap_fractions():
    X = [range(10), range(10, 20), range(20, 30), range(30, 34), range(40, 50)]
    Y = [range(9), range(10, 15), range(15, 20), range(20, 24), range(30, 39), range(47, 60)]
    ax = fo.compare(X, Y).plot(ax=create_axes()).axes[0]
    offsets = [collection.get_offsets().tolist() for collection in ax.collections]
    actual = dict(zip(get_legend_labels(ax), offsets, strict=True))
    assert actual == {
        "found 1": [[0.9, 1]],
        "split 1": [[0.5, 1]],
        "shrunk 1": [[0.4, 1]],
        "grown 1": [[1, 4 / 9]],
        "missed 1": [[0.3, 3 / 13]],
    }
    assert "community size" in ax.get_xlabel()


def test_bar_chart_draws_one_bar_per_community_for_small_cover(tmp_path):
    truth = fo.Cover.from_communities({"unmatched": [20], "partial": range(4), "exact": range(4, 10)})
    figure = fo.compare(truth, [[0, 1], range(4, 10)]).plot(tmp_path / "plot.png", names=("T", "F"))
    bar_ax = figure.axes[2]
    assert get_row_labels(bar_ax) == ["exact (6)", "partial (4)", "unmatched (1)"]
    assert get_bar_extents(bar_ax) == [(0, 0, 1), (1, 0, 0.5), (2, 0, 0.01)]
    assert len({bar.get_facecolor() for bar in bar_ax.patches}) == 3
    assert [ax.get_title() for ax in figure.axes[:2]] == [
        "3 communities of T and their best matches in F",
        "2 communities of F and their best matches in T",
    ]


def test_bar_chart_bins_communities_by_size_for_large_cover(tmp_path):
    small_communities = [range(start, start + 2) for start in range(0, 48, 2)]
    large_communities = [range(100, 200), range(200, 290)]
    comparison = fo.compare(small_communities + large_communities, small_communities[:6] + large_communities)
    figure = comparison.plot(tmp_path / "plot.png")
    scatter_ax, bar_ax = figure.axes[0], figure.axes[2]
    assert get_row_labels(bar_ax) == ["2", "68-100"]
    assert get_texts(bar_ax) == ["of 24", "of 2"]
    assert get_bar_extents(bar_ax) == [(0, 0, 0.25), (0, 0.25, 1), (1, 0, 1)]
    [found_marker_size], [missed_marker_size] = (collection.get_sizes() for collection in scatter_ax.collections)
    assert missed_marker_size / found_marker_size == pytest.approx((18 / 8) ** 0.5)


def test_scatter_draws_statuses_with_equal_coordinates_as_proportional_sectors():
    # Each community of X has a match of half its size. Only the first one also has a second half in Y.
    X = [range(start, start + 10) for start in (0, 10, 20, 30)]
    Y = [range(start, start + 5) for start in (0, 5, 10, 20, 30)]
    ax = fo.compare(X, Y).plot(ax=create_axes()).axes[0]
    assert get_legend_labels(ax) == ["split 1", "shrunk 3"]
    assert [collection.get_offsets().tolist() for collection in ax.collections] == [[[0.5, 1]], [[0.5, 1]]]
    angles = np.radians(np.arange(5, 360, 10))
    sample_points = 0.5 * np.column_stack([np.cos(angles), np.sin(angles)])
    is_split, is_shrunk = (collection.get_paths()[0].contains_points(sample_points) for collection in ax.collections)
    assert (is_split != is_shrunk).all()
    assert is_split.mean() == 0.25


@pytest.mark.parametrize("figsize", [None, (7, 4)])
@pytest.mark.parametrize("community_count", [25, 500])
def test_scatter_markers_do_not_overlap(tmp_path, community_count, figsize):
    rng = np.random.default_rng(0)
    X = generate_cover(rng, 5000, community_count, 30)
    figure = fo.compare(X, add_noise(rng, X, 5000)).plot(tmp_path / "plot.png", figsize=figsize)
    ax = figure.axes[0]
    radius_by_center = {}
    for collection in ax.collections:
        centers = ax.transData.transform(collection.get_offsets()) * 72 / figure.dpi
        radius_by_center.update(zip(map(tuple, centers), np.sqrt(collection.get_sizes()), strict=True))
    assert len(radius_by_center) > 3
    for (center, radius), (neighbor_center, neighbor_radius) in combinations(radius_by_center.items(), 2):
        assert np.linalg.norm(np.subtract(center, neighbor_center)) >= 0.98 * (radius + neighbor_radius)
