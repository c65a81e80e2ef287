"""Tests that expensive modules are imported lazily."""

from tests.utils.subprocesses import run_program

SNIFFER_MODULE = "fastonmi._io.sniffer"


def list_imported_modules(statement):
    """Run statement in a new interpreter, and return the names in sys.modules."""
    return run_program(statement, "import sys; print(*sys.modules)")


def test_scoring_does_not_import_sniffer_tqdm_or_matplotlib():
    module_names = list_imported_modules("fo.NMI_max([[0, 1]], [[1, 2]])")
    assert "fastonmi._scores" in module_names
    assert not [name for name in module_names if name.startswith((SNIFFER_MODULE, "tqdm", "matplotlib"))]


def test_read_cover_imports_sniffer(tmp_path):
    # This test fails if SNIFFER_MODULE is outdated, in which case the previous test would pass vacuously.
    path = tmp_path / "cover.txt"
    path.write_text("0 1 2 3\n3 4 5 6\n")
    assert SNIFFER_MODULE in list_imported_modules(f"fo.read_cover({str(path)!r})")
