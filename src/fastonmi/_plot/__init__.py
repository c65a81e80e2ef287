"""Plots comparisons and score matrices. Only the submodules import matplotlib, and they are imported on first use."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .._adapters.ids import has_type_attribute
from .._scores.table import OverlapTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def check_matplotlib_installed() -> None:
    """Raise ImportError if matplotlib cannot be imported. Call this before importing a submodule."""
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError as error:
        raise ImportError("plotting requires matplotlib: install it, or the 'plot' extra of fastonmi") from error


def heatmap(
    scores: Any,
    names: Iterable[object] | None = None,
    path: str | os.PathLike[str] | None = None,
    *,
    columns: Iterable[object] | None = None,
    label: str = "score",
    figsize: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Plot a matrix of pairwise scores as a heatmap.

    Args:
        scores: The result of `pairwise`: a matrix, or a dict of matrices of one shape, each of which is plotted in a
            separate panel. The index and columns of a DataFrame are the defaults of `names` and `columns`. The result
            of `Comparison.overlap_table` is plotted as a contingency table, with only `path`, `figsize` and `ax`.
        names: The row labels. The default is the row indices.
        path: The file to save the figure to, in the format of its extension. An existing file is replaced atomically.
            PDF and PostScript files embed TrueType fonts. By default, the figure is not saved.
        columns: The column labels. The default is the row labels if every matrix is square and is symmetric or has a
            constant diagonal, as when one list of covers is compared with itself. Otherwise it is the column indices.
        label: The title of the plot if `scores` is a single matrix, such as "vi".
        figsize: The width and height of a new figure in inches, such as (7, 4). Cell values and labels are drawn as
            far as they are legible at that size. By default, the size depends on the shape of `scores`.
        ax: The matplotlib Axes to draw a single matrix on. By default, a new figure is created.

    Returns:
        The matplotlib figure. The `plot` extra installs matplotlib.

    Example:
        >>> runs = {"slpa": [[0, 1], [2, 3]], "demon": [[0, 1]]}
        >>> figure = fo.heatmap(fo.pairwise(runs, score=["nmi_max"]), runs, "runs.png")
    """
    check_matplotlib_installed()
    from .contingency import plot_contingency
    from .figure import FigureOptions
    from .score_matrix import plot_score_matrices

    options = FigureOptions(path, figsize, ax)
    if isinstance(scores, OverlapTable):
        return plot_contingency(scores, ("X", "Y"), options)
    is_dataframe = has_type_attribute(scores, "iloc") and has_type_attribute(scores, "columns")
    if is_dataframe:
        names = scores.index if names is None else names
        columns = scores.columns if columns is None else columns
    scores_by_name = scores if isinstance(scores, Mapping) else {label: scores}
    return plot_score_matrices(scores_by_name, names, columns, options)
