"""Tests the display of figures with the inline backend, which Jupyter uses."""

import pytest

from tests.utils.subprocesses import run_program

pytest.importorskip("matplotlib")
pytest.importorskip("IPython")

# The cells run in this order in one shell, so the first runs before pyplot has loaded the backend.
EXPECTED_IMAGE_COUNTS = {
    "result.plot(io.BytesIO())": 1,
    "result.plot()": 1,
    "result.plot();": 1,
    "figure = result.plot(kind='table')": 1,
    "figure": 1,
    "fo.heatmap([[1]])": 1,
    "for side in 'xy': result.plot(side=side)": 2,
    "from matplotlib import pyplot; result.plot(ax=pyplot.subplots()[1])": 1,
    "figure = result.plot(); assert pyplot.gcf() is figure; pyplot.show()": 1,
    "figure = result.plot(io.BytesIO())": 0,
}

PROGRAM = """
import io, os
os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

config = Config({"HistoryManager": {"enabled": False}})
namespace = {"io": io, "fo": fo, "result": fo.compare([[0, 1]], [[0, 1]])}
shell = InteractiveShell.instance(config=config, user_ns=namespace, ipython_dir=ipython_directory)
shell.display_formatter.active_types = shell.display_formatter.format_types
outputs = []
shell.display_pub.publish = shell.displayhook.write_format_data = lambda data, *args, **kwargs: outputs.append(data)
shell.displayhook.write_output_prompt = lambda: None
for cell in cells:
    outputs.clear()
    shell.run_cell(cell).raise_error()
    print(sum("image/png" in output for output in outputs))
"""


def test_notebook_displays_each_figure_once(tmp_path):
    parameters = f"cells, ipython_directory = {list(EXPECTED_IMAGE_COUNTS)!r}, {str(tmp_path)!r}"
    image_counts = map(int, run_program(parameters, PROGRAM))
    assert dict(zip(EXPECTED_IMAGE_COUNTS, image_counts, strict=True)) == EXPECTED_IMAGE_COUNTS
