"""Tests the file formats, the fonts and the atomic replacement of saved figures."""

import gzip
import io
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.plot.helpers import PLOT_FUNCTIONS, create_axes
from tests.utils.subprocesses import requires_linux

matplotlib = pytest.importorskip("matplotlib")
draw_heatmap = PLOT_FUNCTIONS["heatmap"]

PNG_SIGNATURE = b"\x89PNG"


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("file_name", ["a.png", "a.b.PDF", "a.svg", "a.eps", "a.jpg", "a.tiff", "a", "a.", "é a.png"])
def test_file_name_and_signature_match_savefig(tmp_path, file_name):
    actual_directory, expected_directory = tmp_path / "actual", tmp_path / "expected"
    actual_directory.mkdir()
    expected_directory.mkdir()
    draw_heatmap(actual_directory / file_name).savefig(expected_directory / file_name)
    actual, expected = (
        {name: content[:4] for name, content in read_files(directory).items()}
        for directory in (actual_directory, expected_directory)
    )
    assert actual == expected


def test_relative_path_without_extension_uses_format_from_rcparams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with matplotlib.rc_context({"savefig.format": "svgz"}):
        draw_heatmap("plot")
    assert b"<svg" in gzip.decompress(Path("plot.svgz").read_bytes())


@requires_linux
def test_pipe_without_extension_receives_default_format():
    read_descriptor, write_descriptor = os.pipe()
    with open(read_descriptor, "rb") as reader, ThreadPoolExecutor(1) as executor:
        future = executor.submit(reader.read)
        try:
            draw_heatmap(f"/dev/fd/{write_descriptor}")
        finally:
            os.close(write_descriptor)
        assert future.result().startswith(PNG_SIGNATURE)


def test_separate_image_files_are_saved_next_to_main_file(tmp_path, monkeypatch):
    def write_pgf_files(figure, path, **options):  # This imitates the PGF backend, which requires TeX.
        Path(path).write_bytes(b"main")
        Path(path).with_name(f"{Path(path).stem}-img0.png").write_bytes(b"image")

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", write_pgf_files)
    draw_heatmap(tmp_path / "plot.pgf")
    assert read_files(tmp_path) == {"plot.pgf": b"main", "plot-img0.png": b"image"}


@pytest.mark.parametrize("plot_name", PLOT_FUNCTIONS)
def test_failed_rendering_preserves_existing_file(tmp_path, monkeypatch, plot_name):
    monkeypatch.setenv("PATH", "")  # The PGF backend then fails to start TeX.
    (tmp_path / "plot.pgf").write_bytes(b"previous figure")
    # matplotlib 3.7.0 raises AttributeError while it formats the message of the RuntimeError.
    with pytest.raises((RuntimeError, AttributeError), match=r"not found|LatexManager"):
        PLOT_FUNCTIONS[plot_name](tmp_path / "plot.pgf")
    assert read_files(tmp_path) == {"plot.pgf": b"previous figure"}


def test_interrupted_write_preserves_existing_file(tmp_path, monkeypatch):
    def copy_prefix(source, destination):
        destination.write(source.read(10))
        raise KeyboardInterrupt

    monkeypatch.setattr("shutil.copyfileobj", copy_prefix)
    (tmp_path / "plot.png").write_bytes(b"previous figure")
    with pytest.raises(KeyboardInterrupt):
        draw_heatmap(tmp_path / "plot.png")
    assert read_files(tmp_path) == {"plot.png": b"previous figure"}


def test_error_for_missing_directory_names_path(tmp_path):
    path = tmp_path / "missing" / "plot.png"
    with pytest.raises(FileNotFoundError) as error_info:
        draw_heatmap(path)
    assert error_info.value.filename == str(path)


@pytest.mark.parametrize("has_ax", [False, True])
@pytest.mark.parametrize(
    ("file_name", "truetype_marker", "type_3_marker"),
    [("plot.pdf", b"/FontFile2", b"/Type3"), ("plot.eps", b"/FontType 42", b"TrueType to Type 3")],
)
def test_vector_formats_embed_truetype_fonts(tmp_path, file_name, truetype_marker, type_3_marker, has_ax):
    with matplotlib.rc_context({"pdf.fonttype": 3, "ps.fonttype": 3}):
        PLOT_FUNCTIONS["matches"](tmp_path / file_name, ax=create_axes() if has_ax else None)
        assert (matplotlib.rcParams["pdf.fonttype"], matplotlib.rcParams["ps.fonttype"]) == (3, 3)
    content = (tmp_path / file_name).read_bytes()
    assert truetype_marker in content
    assert type_3_marker not in content


def test_savefig_of_returned_figure_embeds_truetype_fonts():
    stream = io.BytesIO()
    draw_heatmap(io.BytesIO()).savefig(stream, format="pdf")
    assert b"/FontFile2" in stream.getvalue()
