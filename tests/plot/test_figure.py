"""Tests figure creation, sizing, styling and label rendering, which all plots share."""

import io
import pickle
import sys
from itertools import combinations

import numpy as np
import pytest

import fastonmi as fo
from tests.plot.helpers import PLOT_FUNCTIONS, Figure, create_axes, get_legend_labels, get_row_labels, get_texts


def test_plot_and_heatmap_draw_on_ax():
    figure = Figure()
    plot_ax, heatmap_ax = figure.subplots(1, 2)
    assert fo.compare([[0, 1], [2, 3]], [[0, 1]]).plot(ax=plot_ax) is figure
    assert fo.heatmap([[1, 0.25], [0.5, 1]], ["a", "b"], ax=heatmap_ax) is figure
    assert get_legend_labels(plot_ax) == ["found 1", "missed 1"]
    assert get_texts(heatmap_ax) == ["1.00", "0.25", "0.50", "1.00"]


def test_plot_rejects_invalid_names():
    with pytest.raises(ValueError, match=r"names must have one label per row of scores \(2\); got 3"):
        fo.heatmap(np.eye(2), "abc")
    with pytest.raises(ValueError, match="names must be"):
        fo.compare([[0]], [[0]]).plot(names="ab")


def test_plot_and_heatmap_disable_grid_from_rcparams():
    with pytest.importorskip("matplotlib").rc_context({"axes.grid": True}):
        heatmap_ax = fo.heatmap([[1, -0.001], [np.nan, 1]], ax=create_axes()).axes[0]
        plot_ax = fo.compare([[0]], [[0]]).plot(ax=create_axes()).axes[0]
    for ax in (heatmap_ax, plot_ax):
        assert not any(line.get_visible() for line in ax.get_xgridlines() + ax.get_ygridlines())


def test_labels_disable_mathtext_and_truncate_long_names(tmp_path):
    invalid_mathtext = "$\\bad{$"  # matplotlib raises an error if it parses this string as mathtext.
    names = (invalid_mathtext, invalid_mathtext)
    path = tmp_path / "plot.png"
    cover = fo.Cover.from_communities({invalid_mathtext: [0, 1], "a" * 12 + "b" * 12: [2], "a" * 50 + "b" * 50: [3]})
    fo.compare(cover, cover).plot(path, names=names)
    fo.heatmap(np.eye(2), [invalid_mathtext, "b"], path, label=invalid_mathtext)
    ax = fo.compare(cover, cover).plot(path, kind="table", names=names).axes[0]
    assert get_row_labels(ax) == [f"{invalid_mathtext} (2)", f"{'a' * 12}{'b' * 12} (1)", f"{'a' * 12}…{'b' * 11} (1)"]


def test_figure_is_registered_with_pyplot_only_without_path(tmp_path):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.close("all")
    interactive_figure = fo.heatmap(np.eye(2))
    fo.heatmap(np.eye(2), path=tmp_path / "plot.png")
    assert [pyplot.figure(figure_number) for figure_number in pyplot.get_fignums()] == [interactive_figure]
    pyplot.close(interactive_figure)


def test_heatmap_rejects_invalid_path_and_ax_types():
    for options in ({"path": 3}, {"ax": Figure()}):
        with pytest.raises(TypeError, match=f"{next(iter(options))} must be"):
            fo.heatmap(np.eye(2), **options)


@pytest.mark.parametrize("plot_name", PLOT_FUNCTIONS)
@pytest.mark.parametrize("figsize", [(7, 4), np.array([7.0, 4.0])], ids=["tuple", "array"])
def test_figsize_sets_figure_size(plot_name, figsize):
    assert PLOT_FUNCTIONS[plot_name](io.BytesIO(), figsize=figsize).get_size_inches().tolist() == [7, 4]


@pytest.mark.parametrize("figsize", [7, (7,), (7, 4, 1), (7, 0), (-7, 4), (7, np.nan), (np.inf, 4), "74", ("7", "4")])
def test_plot_and_heatmap_reject_invalid_figsize(figsize):
    for plot_function in PLOT_FUNCTIONS.values():
        with pytest.raises(ValueError, match=r"figsize must be .* such as \(7, 4\)"):
            plot_function(None, figsize=figsize)


def test_figsize_with_ax_raises_error_with_valid_hint():
    with pytest.raises(ValueError, match=r"figsize must be None if ax is passed.*subplots\(figsize="):
        fo.heatmap(np.eye(2), figsize=(7, 4), ax=create_axes())
    pyplot = pytest.importorskip("matplotlib.pyplot")
    figure, ax = pyplot.subplots(figsize=(7, 4))
    assert fo.heatmap(np.eye(2), ax=ax).get_size_inches().tolist() == [7, 4]
    pyplot.close(figure)


def draw_large_plot(plot_name, figsize):
    if plot_name == "heatmap":
        return fo.heatmap(np.eye(60), [f"seed {k}" for k in range(60)], io.BytesIO(), figsize=figsize)
    if plot_name == "panels":
        return fo.heatmap(dict.fromkeys("abc", np.eye(5)), ["clusterone"] * 5, io.BytesIO(), figsize=figsize)
    labels = np.repeat(np.arange(60), np.geomspace(5, 3000, 60).astype(int))
    return fo.compare(labels, np.roll(labels, 300) // 3 * 3).plot(io.BytesIO(), kind=plot_name, figsize=figsize)


@pytest.mark.parametrize("plot_name", ["matches", "table", "heatmap", "panels"])
def test_texts_have_min_font_size_and_no_overlap_at_7_inches(plot_name):
    figure = draw_large_plot(plot_name, figsize=(7, 4))
    figure.draw_without_rendering()
    texts = [*figure.texts]
    for ax in figure.axes:
        texts += [ax.title, ax.xaxis.label, ax.yaxis.label, *ax.texts]
        texts += ax.get_legend().get_texts() if ax.get_legend() else []
        if ax.get_label() != "<colorbar>":  # A colorbar also has ticks outside its limits, which it does not draw.
            texts += [*ax.get_xticklabels(), *ax.get_yticklabels()]
    texts = [text for text in texts if text.get_text()]
    assert len(texts) > 30
    assert min(text.get_fontsize() for text in texts) >= 6 - 1e-6
    # A bounding box includes the space for accents and descenders, so a margin of 1 pixel may overlap.
    bounding_boxes = {text: text.get_window_extent().padded(-1) for text in texts}
    assert [text for text, box in bounding_boxes.items() if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [pair for pair in combinations(texts, 2) if bounding_boxes[pair[0]].overlaps(bounding_boxes[pair[1]])] == []


@pytest.mark.parametrize("kind", ["matches", "table"])
@pytest.mark.parametrize("X", [[], [[2]]], ids=["empty", "disjoint"])
def test_plot_accepts_covers_without_overlaps(kind, X):
    stream = io.BytesIO()
    fo.compare(X, [[0, 1]], universe="union").plot(stream, kind=kind)
    assert stream.getvalue().startswith(b"\x89PNG")


@pytest.mark.parametrize("plot_name", PLOT_FUNCTIONS)
def test_figure_is_picklable(plot_name):
    figure = PLOT_FUNCTIONS[plot_name](io.BytesIO())
    assert pickle.loads(pickle.dumps(figure)).axes[0].get_title() == figure.axes[0].get_title()


@pytest.mark.parametrize("plot_name", PLOT_FUNCTIONS)
def test_plot_without_matplotlib_names_plot_extra(monkeypatch, plot_name):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(ImportError, match=r"requires matplotlib.*'plot' extra"):
        PLOT_FUNCTIONS[plot_name](None)
