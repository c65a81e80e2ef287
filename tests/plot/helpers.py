"""Creates and inspects matplotlib objects. A test module that imports this one is skipped without matplotlib."""

from functools import partial

import pytest

import fastonmi as fo

Figure = pytest.importorskip("matplotlib.figure").Figure

_COMPARISON = fo.compare([[0, 1, 2], [3, 4]], [[0, 1], [2, 3, 4]])
# Each function takes the path as its only positional argument.
PLOT_FUNCTIONS = {
    "matches": _COMPARISON.plot,
    "table": partial(_COMPARISON.plot, kind="table"),
    "heatmap": partial(fo.heatmap, [[1, 0.5], [0.5, 1]], "ab"),
}


def create_axes():
    return Figure().subplots()


def get_texts(artist):
    return [text.get_text() for text in artist.texts]


def get_legend_labels(ax):
    return get_texts(ax.get_legend())


def get_row_labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def get_column_labels(ax):
    return [label.get_text() for label in ax.get_xticklabels()]


def get_tick_labels(ax):
    """Return the row labels and the column labels of ax."""
    return get_row_labels(ax), get_column_labels(ax)
