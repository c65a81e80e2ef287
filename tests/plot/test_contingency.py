"""Tests the plot of the contingency table."""

import tracemalloc

import numpy as np
import pytest

import fastonmi as fo
from tests.plot.helpers import Figure, create_axes, get_column_labels, get_row_labels, get_texts, get_tick_labels
from tests.utils.generators import add_noise, generate_cover

SPLIT_MERGE_OVERLAPS = {
    ("merged 1", "m"): 5,
    ("split", "s1"): 4,
    ("found", "f"): 6,
    ("merged 2", "m"): 2,
    ("split", "s2"): 5,
}
SPLIT_MERGE_TICK_LABELS = (
    ["split (9)", "found (6)", "merged 1 (5)", "merged 2 (2)"],
    ["s2 (5)", "s1 (4)", "f (6)", "m (7)"],
)


def build_comparison(overlaps):
    """Return the Comparison of two label vectors, where overlaps maps (label_x, label_y) to a node count."""
    label_pairs = [label_pair for label_pair, overlap in overlaps.items() for _ in range(overlap)]
    labels_x, labels_y = zip(*label_pairs, strict=True)
    return fo.compare(labels_x, labels_y)


def plot_table(comparison, **options):
    """Plot the contingency table of comparison, and return its Axes."""
    return comparison.plot(kind="table", ax=create_axes(), **options).axes[0]


def test_table_plot_orders_matches_along_diagonal():
    ax = plot_table(build_comparison(SPLIT_MERGE_OVERLAPS), names=("$truth", "run"))
    assert get_tick_labels(ax) == SPLIT_MERGE_TICK_LABELS
    texts_by_position = {text.get_position(): text.get_text() for text in ax.texts}
    assert texts_by_position == {(0, 0): "5", (1, 0): "4", (2, 1): "6", (3, 2): "5", (3, 3): "2"}
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("$truth (nodes)", "run (nodes)")


def test_table_plot_is_transposed_for_side_y():
    ax = plot_table(build_comparison(SPLIT_MERGE_OVERLAPS), side="y", names=("truth", "run"))
    assert get_row_labels(ax)[0] == "m (7)"
    assert ax.get_ylabel() == "run (nodes)"


def test_heatmap_accepts_overlap_table():
    overlap_table = build_comparison(SPLIT_MERGE_OVERLAPS).overlap_table()
    ax = fo.heatmap(overlap_table, ax=create_axes()).axes[0]
    assert get_tick_labels(ax) == SPLIT_MERGE_TICK_LABELS


def test_table_plot_groups_rows_by_best_match():
    comparison = build_comparison({("a", "x"): 9, ("d", "z"): 8, ("b", "x"): 2, ("b", "y"): 3, ("c", "x"): 1})
    assert get_row_labels(plot_table(comparison)) == ["a (9)", "c (1)", "d (8)", "b (5)"]


def test_table_plot_normalizes_colors_by_row():
    ax = plot_table(fo.compare(list("aaaabb"), list("xxxyyy")))
    assert ax.images[0].get_array().tolist() == [[0.75, 0.25], [0, 1]]


def test_table_plot_truncates_rows_to_largest_communities(tmp_path):
    labels = np.repeat(np.arange(300), np.arange(1, 301))
    ax = fo.compare(labels, (labels * 7) % 300).plot(tmp_path / "plot.png", kind="table").axes[0]
    assert get_row_labels(ax) == [f"{k} ({k + 1})" for k in range(299, 269, -1)]
    assert [text.get_position() for text in ax.texts] == [(k, k) for k in range(30)]
    assert "30 largest of 300 communities" in ax.get_ylabel()


def test_table_plot_truncates_columns_to_best_matches_and_largest_overlaps(tmp_path):
    small_communities = [range(start, start + 10) for start in range(500, 1000, 10)]
    singletons = [[node] for node in range(1000, 1045)]
    X = [range(1000), range(1000, 1045), [-1]]
    Y = [*singletons, *small_communities, range(500), range(2000, 3000)]
    ax = fo.compare(X, Y).plot(tmp_path / "plot.png", kind="table").axes[0]
    assert get_row_labels(ax) == ["0 (1,000)", "1 (45)", "2 (1)"]
    assert get_column_labels(ax) == ["95 (500)", *(f"{k} (10)" for k in range(45, 83)), "0 (1)"]
    assert "40 best-matching of 97 communities" in ax.get_xlabel()


def test_table_plot_scales_colors_to_largest_plotted_fraction():
    [image] = plot_table(fo.compare([range(100), range(100, 200)], [range(4), [100]])).images
    assert image.norm(image.get_array()).ravel().tolist() == pytest.approx([1, 0, 0, 0.5])


def test_table_plot_keeps_best_match_of_each_row_at_small_figsize(tmp_path):
    labels = np.repeat(np.arange(50), np.arange(1000, 1050))
    ax = fo.compare(labels, labels).plot(tmp_path / "plot.png", kind="table", figsize=(3.5, 5)).axes[0]
    row_labels, column_labels = get_tick_labels(ax)
    assert 3 < len(row_labels) < 30
    assert row_labels == column_labels
    assert get_texts(ax) == [str(1049 - k) for k in range(len(row_labels))]
    assert f"{len(row_labels)} largest of 50 communities" in ax.get_ylabel()


@pytest.mark.parametrize("options", [{}, {"min_size": 5, "singletons": True}, {"universe": "intersection"}])
def test_table_plot_equals_heatmap_of_full_table(options):
    rng = np.random.default_rng(0)
    X = generate_cover(rng, 2000, 100, 30)
    comparison = fo.compare(X, add_noise(rng, X, 2000), **options)
    expected_ax = fo.heatmap(comparison.overlap_table(), ax=create_axes()).axes[0]
    actual_ax = plot_table(comparison)
    assert get_tick_labels(actual_ax) == get_tick_labels(expected_ax)
    assert get_texts(actual_ax) == get_texts(expected_ax) != []


def test_table_plot_memory_is_independent_of_unplotted_rows():
    cover = fo.Cover([[0, node] for node in range(1, 3001)])  # The full table has 9,000,000 cells and uses 216 MB.
    comparison = fo.compare(cover, cover)
    plot_table(fo.compare([[0]], [[0]]))  # This excludes imports and font caches from the measurement.
    tracemalloc.start()
    try:
        ax = comparison.plot(kind="table", ax=Figure(figsize=(3, 3)).subplots()).axes[0]
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert get_texts(ax)[:2] == ["2", "1"]
    assert peak_bytes < 40_000_000
