"""Creates, measures and styles the figures of all plots."""

from __future__ import annotations

import io
import math
import os
import sys
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from .._utils.param_validation import Constraint, create_real_constraint
from .output import OutputPath, embed_truetype_fonts

FONT_SIZE = "small"  # This is relative to rcParams["font.size"], and is 8.3 points by default.
MIN_FONT_POINTS = 6  # Journals commonly require at least this size.
POINTS_PER_INCH = 72
_LENGTH_CONSTRAINT = create_real_constraint("a positive finite number", lambda inches: 0 < inches < math.inf)


def _is_figure_size(figsize: Any) -> bool:
    is_pair = (isinstance(figsize, (tuple, list)) and len(figsize) == 2) or getattr(figsize, "shape", None) == (2,)
    return is_pair and all(map(_LENGTH_CONSTRAINT.is_satisfied, figsize))


FIGSIZE_CONSTRAINT = Constraint("a positive width and height in inches, such as (7, 4)", _is_figure_size).allow_none()


@dataclass(frozen=True)
class FigureOptions:
    """The parameters that all plots share. The constructor validates them, so that it can precede any computation."""

    path: OutputPath
    figsize: tuple[float, float] | None
    ax: Axes | None

    def __post_init__(self) -> None:
        if not isinstance(self.path, (str, os.PathLike, type(None))) and not hasattr(self.path, "write"):
            raise TypeError(f"path must be a file path, a writable file object or None; got {self.path!r}")
        FIGSIZE_CONSTRAINT.check_value("figsize", self.figsize)
        if not isinstance(self.ax, (Axes, type(None))):
            raise TypeError(f"ax must be a single matplotlib Axes; got type {type(self.ax).__name__}")
        if self.ax is not None and self.figsize is not None:
            raise ValueError(
                f"figsize must be None if ax is passed; got {self.figsize!r}. Omit ax, or pass figsize to the call that"
                " creates ax, such as pyplot.subplots(figsize=...)"
            )


class PlotFigure(Figure):
    """A Figure that embeds TrueType fonts also when the caller saves it."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with embed_truetype_fonts():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """Return the image for a notebook, which cannot display a Figure before pyplot has loaded its backend."""
        stream = io.BytesIO()
        self.savefig(stream, format="png")
        return stream.getvalue()


def get_or_create_figure(options: FigureOptions, default_size_inches: tuple[float, float]) -> Figure:
    """Return the root figure of `options.ax`, or a new figure if that is None."""
    width, height = map(float, default_size_inches if options.figsize is None else options.figsize)
    figure: Figure
    if options.ax is not None:
        figure = options.ax.figure.figure
    elif options.path is not None:  # Bypass pyplot, which keeps a reference to every figure until it is closed.
        figure = PlotFigure(figsize=(width, height), layout="constrained")
    else:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(width, height), layout="constrained", FigureClass=PlotFigure)
    if figure.canvas.manager is not None and matplotlib.get_backend().endswith("inline"):
        _prevent_duplicate_display(figure)
    return figure


def _prevent_duplicate_display(figure: Figure) -> None:
    """Close `figure` at the end of the current notebook cell, if IPython has displayed it as the result of that cell.

    The inline backend displays every figure that is still open at the end of a cell, which would be a second copy.
    """
    shell = sys.modules["IPython"].get_ipython()  # The inline backend imports IPython.
    if shell is None:
        return
    from matplotlib import pyplot

    def close_if_cell_result() -> None:
        shell.events.unregister("post_execute", close_if_cell_result)
        if getattr(shell.last_execution_result, "result", None) is figure:
            pyplot.close(figure)

    # events.register would append this callback, but it must precede the callback of the inline backend.
    shell.events.callbacks["post_execute"].insert(0, close_if_cell_result)


def get_font_points() -> float:
    return float(FontProperties(size=FONT_SIZE).get_size_in_points())


def style_axes(ax: Axes) -> None:
    """Set the font sizes of `ax`, and hide its grid. Call this after setting the title, which resets its font."""
    ax.tick_params(labelsize=FONT_SIZE)
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label, ax.yaxis.get_offset_text()):
        text.set_fontsize(FONT_SIZE)
    # cdlib and NetworKit enable seaborn styles, whose grid lines would cross the annotations.
    ax.grid(visible=False)


def measure_axes(figure: Figure, axes: list[Axes]) -> list[tuple[float, float]]:
    """Return the width and height in points of each of `axes`, after the layout has reserved space for the labels."""
    if layout_engine := figure.get_layout_engine():
        layout_engine.execute(figure)
    points_per_pixel = POINTS_PER_INCH / figure.dpi
    return [(ax.bbox.width * points_per_pixel, ax.bbox.height * points_per_pixel) for ax in axes]
