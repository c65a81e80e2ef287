"""Tests the heatmap of pairwise scores."""

import io

import numpy as np
import pytest

import fastonmi as fo
from tests.plot.helpers import create_axes, get_column_labels, get_row_labels, get_texts, get_tick_labels

SCORE_MATRICES = {"vi": [[0, 1.5], [1.5, 0]], "nodes": [[20, 12], [12, 30]], "ari": [[1, 0], [0, 1]]}


def draw_heatmap(*args, **kwargs):
    """Call heatmap with a new Axes, and return that Axes."""
    return fo.heatmap(*args, ax=create_axes(), **kwargs).axes[0]


def test_heatmap_uses_explicit_column_labels():
    ax = draw_heatmap([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]], "ab", columns="xyz")
    assert get_tick_labels(ax) == (["a", "b"], ["x", "y", "z"])


@pytest.mark.parametrize(
    ("matrix", "expected_column_labels"),
    [
        pytest.param(np.ones((2, 3)), ["0", "1", "2"], id="rectangular"),
        pytest.param([[0.1, 0.2], [0.4, 0.5]], ["0", "1"], id="asymmetric"),
        pytest.param([[1, 0.2], [0.4, 1]], ["a", "b"], id="unit_diagonal"),
        pytest.param([[0.3, 0.2], [0.2, 0.5]], ["a", "b"], id="symmetric"),
    ],
)
def test_heatmap_reuses_row_labels_for_columns_only_for_self_comparison(matrix, expected_column_labels):
    assert get_tick_labels(draw_heatmap(matrix, "ab")) == (["a", "b"], expected_column_labels)


def test_heatmap_ignores_node_counts_when_inferring_column_labels():
    figure = fo.heatmap({"ari": [[0.1, 0.2], [0.4, 0.5]], "nodes": np.full((2, 2), 9)}, "ab", io.BytesIO())
    assert get_column_labels(figure.axes[0]) == ["0", "1"]


def test_heatmap_joins_tuple_labels():
    assert get_row_labels(draw_heatmap(np.eye(2), [("SLPA", 0), ("SLPA", 1)])) == ["SLPA, 0", "SLPA, 1"]


def test_heatmap_truncates_prefix_of_long_paths():
    paths = [f"results/leiden/resolution_0.8/seed_{seed}/communities.txt" for seed in (1, 2)]
    assert get_row_labels(draw_heatmap(np.eye(2), paths)) == [f"…8/seed_{seed}/communities.txt" for seed in (1, 2)]


def test_heatmap_reads_labels_from_dataframe():
    dataframe = pytest.importorskip("pandas").DataFrame([[1, 0.2], [0.3, 0.4]], ["a", "b"], ["x", "y"])
    assert get_tick_labels(draw_heatmap(dataframe)) == (["a", "b"], ["x", "y"])
    assert get_tick_labels(draw_heatmap(dataframe, "cd", columns="uv")) == (["c", "d"], ["u", "v"])
    assert get_tick_labels(draw_heatmap(np.eye(2), dataframe)) == (["x", "y"], ["x", "y"])


def test_heatmap_formats_annotations_with_contrasting_colors():
    with pytest.importorskip("matplotlib").rc_context({"axes.grid": True}):
        ax = draw_heatmap([[1, -0.001], [np.nan, 1]])
    assert ax.get_title() == "score"
    assert get_texts(ax) == ["1.00", "0.00", "-", "1.00"]
    assert [text.get_color() for text in ax.texts] == ["white", "black", "black", "white"]


def test_heatmap_selects_number_format_and_colormap_by_score(tmp_path):
    figure = fo.heatmap(SCORE_MATRICES, path=tmp_path / "plot.png")
    vi_ax, nodes_ax, ari_ax = (ax for ax in figure.axes if ax.images)
    assert [get_texts(ax)[1] for ax in (vi_ax, nodes_ax, ari_ax)] == ["1.50", "12", "0.00"]
    assert [ax.images[0].get_cmap().name for ax in (vi_ax, ari_ax)] == ["Blues_r", "Blues"]


@pytest.mark.parametrize(("row_count", "expected_annotation_count"), [(12, 144), (13, 0)])
def test_heatmap_omits_annotations_above_12_rows(row_count, expected_annotation_count):
    assert len(draw_heatmap(np.eye(row_count)).texts) == expected_annotation_count


def test_heatmap_rejects_ax_with_multiple_scores():
    with pytest.raises(ValueError, match=r"ax requires a single score matrix; got 3 matrices \(vi, nodes, ari\)"):
        draw_heatmap(SCORE_MATRICES)


def test_hints_for_ax_with_multiple_scores_draw_heatmap():
    with pytest.raises(ValueError, match=r"Pass scores\['vi'\], or omit ax"):
        draw_heatmap(SCORE_MATRICES)
    expected = ["0.00", "1.50", "1.50", "0.00"]
    assert get_texts(draw_heatmap(SCORE_MATRICES["vi"])) == expected
    assert get_texts(fo.heatmap(SCORE_MATRICES, path=io.BytesIO()).axes[0]) == expected


def test_heatmap_labels_only_outer_panels():
    figure = fo.heatmap(dict.fromkeys("abcd", np.eye(2)), "xy", io.BytesIO())
    actual = [tuple(map(bool, get_tick_labels(ax))) for ax in figure.axes[:4]]
    assert actual == [(True, False), (False, True), (False, True), (True, True)]


def test_heatmap_omits_annotations_that_exceed_cell_size():
    assert not fo.heatmap(np.eye(12), path=io.BytesIO(), figsize=(2.5, 2.5)).axes[0].texts


def test_heatmap_rejects_mismatched_column_label_count():
    with pytest.raises(ValueError, match=r"columns must have one label per column of scores \(3\); got 2"):
        fo.heatmap(np.ones((2, 3)), columns="ab")


@pytest.mark.parametrize(
    "values", [[1, 2], np.ones((0, 0)), {"a": np.ones((1, 2)), "b": np.ones((2, 1))}, [[1], [2, 3]]]
)
def test_heatmap_rejects_invalid_shape(values):
    with pytest.raises((TypeError, ValueError), match=r"scores must be a (numeric|nonempty 2-D) matrix or a dict"):
        fo.heatmap(values)
