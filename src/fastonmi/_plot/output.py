"""Saves figures atomically, with TrueType fonts."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from matplotlib import rc_context
from matplotlib.figure import Figure

from .._utils.atomic_write import is_file_replaceable, open_atomic

OutputPath = str | os.PathLike[str] | None

DOTS_PER_INCH = 200
TRUETYPE_FONT_TYPE = 42

# rcParams is global, so interleaved rc_context blocks of two threads would restore each other's temporary values.
_rc_params_lock = threading.RLock()


@contextmanager
def embed_truetype_fonts() -> Iterator[None]:
    """Override matplotlib's default of Type 3 fonts, which publishers reject, for the duration of the block."""
    with _rc_params_lock, rc_context({"pdf.fonttype": TRUETYPE_FONT_TYPE, "ps.fonttype": TRUETYPE_FONT_TYPE}):
        yield


def save_figure(figure: Figure, path: OutputPath) -> None:
    """Save `figure` to a file path or a file object, unless `path` is None."""
    if path is None:
        return
    with embed_truetype_fonts():
        if isinstance(path, (str, os.PathLike)):
            _save_atomically(figure, os.fsdecode(path))
        else:
            figure.savefig(path, dpi=DOTS_PER_INCH)


def _save_atomically(figure: Figure, path: str) -> None:
    """Render `figure` in a temporary directory, and then copy each resulting file to the directory of `path`.

    Rendering to a stream would not suffice, because the PGF backend writes each raster image to a separate file, whose
    name it derives from the name of the main file.
    """
    file_format = os.path.splitext(path)[1][1:]
    if not file_format:
        file_format = figure.canvas.get_default_filetype()
        is_pipe_or_device = os.path.exists(path) and not os.path.isdir(path) and not is_file_replaceable(path)
        if not is_pipe_or_device:  # Append the default extension, as savefig does.
            path = f"{path.rstrip('.')}.{file_format}"
    output_directory, main_file_name = os.path.split(path)
    # An SVG file would reference its separate images by their temporary paths, so they must be inline.
    with TemporaryDirectory() as render_directory, rc_context({"svg.image_inline": True}):
        figure.savefig(os.path.join(render_directory, main_file_name), format=file_format, dpi=DOTS_PER_INCH)
        image_file_names = set(os.listdir(render_directory)) - {main_file_name}
        for file_name in [*sorted(image_file_names), main_file_name]:
            with (
                open(os.path.join(render_directory, file_name), "rb") as source,
                open_atomic(os.path.join(output_directory, file_name), "wb") as destination,
            ):
                shutil.copyfileobj(source, destination)
