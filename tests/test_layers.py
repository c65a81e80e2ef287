"""Runs ci/check_layers.py on the source tree, and on small packages with known violations."""

import subprocess
import sys

import pytest

from tests.utils import PROJECT_ROOT

VALID_SOURCES = {
    "__init__.py": "from ._scores import nmi\n",
    "_scores/__init__.py": "from . import nmi\n",
    "_scores/nmi.py": "from .._kernels.overlap import planner\n",
    "_kernels/overlap/planner.pyx": "cimport cython\nfrom libc.math cimport log\nfrom ..core.csr cimport Csr\n",
    "_kernels/core/csr.pxd": "",
}


def run_layer_check(*arguments):
    """Return the exit status and the stdout lines of ci/check_layers.py."""
    command = [sys.executable, PROJECT_ROOT / "ci" / "check_layers.py", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    return result.returncode, result.stdout.splitlines()


def run_layer_check_on_sources(directory, additional_sources):
    for relative_path, source in (VALID_SOURCES | additional_sources).items():
        path = directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    return run_layer_check(directory)


def test_source_tree_has_no_layer_violation_or_import_cycle():
    assert run_layer_check() == (0, [])


@pytest.mark.parametrize(
    ("suffix", "source", "line_number"),
    [
        ("py", "import os, fastonmi._kernels.overlap.planner as planner\n", 1),
        ("py", "def count_overlaps():\n    from ..overlap import planner\n", 2),
        ("pyi", "from fastonmi._kernels.overlap.planner import count_overlaps\n", 1),
        ("pxd", '"""Line 1.\n\nLine 3."""\nfrom ..overlap.planner cimport count_overlaps\n', 4),
        ("pxd", "cimport fastonmi._kernels.overlap.planner\n", 1),
        ("pxd", "from ..overlap cimport (  # A comment (with parentheses).\n    planner,\n)\n", 1),
        ("pxd", "from ..overlap \\\n    cimport \\\n    planner\n", 1),
        ("pyx", "cdef int count_overlaps() except? -1:\n    from ..overlap.planner import Strategy\n", 2),
    ],
)
def test_layer_check_reports_import_from_higher_layer(tmp_path, suffix, source, line_number):
    path = f"_kernels/core/bitmap.{suffix}"
    expected = (
        f"{path}:{line_number}: fastonmi._kernels.core.bitmap must not import fastonmi._kernels.overlap.planner,"
        " which is not in a lower layer"
    )
    assert run_layer_check_on_sources(tmp_path, {path: source}) == (1, [expected])


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("_functions.py", "from ._comparison import compare\n", "must not import fastonmi._comparison,"),
        ("_io/parsing/source.py", "from ..reader import read_file\n", "must not import fastonmi._io.reader,"),
        ("_cover.py", "from . import __version__\n", "must not import fastonmi,"),
        ("_unlisted.py", "from ._scores import nmi\n", "fastonmi._unlisted has no entry in LAYERS"),
    ],
    ids=["same_layer", "parent_package", "root_package", "unlisted_module"],
)
def test_layer_check_reports_disallowed_component(tmp_path, path, source, expected):
    exit_status, [message] = run_layer_check_on_sources(tmp_path, {path: source})
    assert exit_status == 1
    assert expected in message


def test_layer_check_reports_cycle_within_component(tmp_path):
    sources = {
        "_kernels/core/csr.pyx": "from .memory cimport Arena\n",
        "_kernels/core/memory.pxd": "from .parallel cimport Job\n",
        "_kernels/core/parallel.pyi": "from .csr import Csr\n",
    }
    exit_status, [message] = run_layer_check_on_sources(tmp_path, sources)
    assert exit_status == 1
    cycle_description = message.replace("fastonmi._kernels.core.", "")
    assert all(edge in cycle_description for edge in ("csr -> memory", "memory -> parallel", "parallel -> csr"))


def test_layer_check_ignores_imports_in_cython_strings_and_comments(tmp_path):
    source = '"""\nimport fastonmi._cli\n"""\n# import fastonmi._cli\nHINT = "import fastonmi._cli"\n'
    assert run_layer_check_on_sources(tmp_path, {"_kernels/core/csr.pyx": source}) == (0, [])


def test_layer_check_rejects_directory_without_modules(tmp_path):
    assert run_layer_check(tmp_path) == (2, [])
