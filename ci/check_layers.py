"""Checks that the imports of fastonmi follow LAYERS and contain no cycle.

Usage: python ci/check_layers.py [PACKAGE_DIRECTORY]

Every import and cimport in .py, .pyi, .pyx and .pxd files counts, including those in functions and under
TYPE_CHECKING. Files with the same stem form one module. import-linter cannot replace this script, because it does not
read Cython files.
"""

import argparse
import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

ROOT_PACKAGE = "fastonmi"
# Each row is a layer of components. A component may import only from itself and from later rows. A module belongs to
# the component that is the longest prefix of its name, and "__init__" denotes fastonmi/__init__.py.
LAYERS = [
    ["__main__"],
    ["_cli"],
    ["cpp"],
    ["__init__"],
    ["_comparison", "_pairwise", "_functions", "_read"],
    ["_plot", "_prepare"],
    ["_id_checks"],
    ["_scores"],
    ["_alignment"],
    ["_cover"],
    ["_io"],
    ["_io.sniffer"],
    ["_io.parsing"],
    ["_adapters"],
    ["_utils"],
    ["_kernels.overlap", "_kernels.pair_counting"],
    ["_kernels.reducers", "_kernels.ingest"],
    ["_kernels.core"],
]
LAYER_INDICES = {component: index for index, layer in enumerate(LAYERS) for component in layer}
PYTHON_SUFFIXES = {".py", ".pyi"}
CYTHON_SUFFIXES = {".pyx", ".pxd"}

STRING_OR_COMMENT_PATTERN = re.compile(r"""(?s)("{3}|'{3}|"|')(?:\\.|[^\\])*?\1|#[^\n]*""")
IMPORT_STATEMENT_PATTERN = re.compile(
    r"""
    (?:\bfrom\b(?:[ \t\w.]|\\\n)+?)?  # The optional "from module" clause.
    \bc?import\b
    (?:\([^)]*\)|\\\n|[^\n;])+        # The names, which can continue in parentheses or after a backslash.
    """,
    re.VERBOSE,
)


class ImportEdge(NamedTuple):
    importer: str
    target: str
    location: str


def iterate_import_nodes(path: Path) -> Iterator[tuple[int, ast.Import | ast.ImportFrom]]:
    """Yield the line number and the syntax node of each import or cimport statement in path."""
    source = path.read_text(encoding="utf-8")
    if path.suffix in PYTHON_SUFFIXES:
        for node in ast.walk(ast.parse(source, path)):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                yield node.lineno, node
        return
    # ast cannot parse Cython, so each statement is extracted and parsed separately. Newlines preserve line numbers.
    code = STRING_OR_COMMENT_PATTERN.sub(lambda match: "\n" * match[0].count("\n"), source)
    for match in IMPORT_STATEMENT_PATTERN.finditer(code):
        statement = re.sub(r"\bcimport\b", "import", match[0])
        yield code.count("\n", 0, match.start()) + 1, ast.parse(statement, path).body[0]


def resolve_targets(node: ast.Import | ast.ImportFrom, package: str, modules: set[str]) -> set[str]:
    """Return the absolute names of the modules that node imports. Relative names are resolved against package."""
    if isinstance(node, ast.Import):
        return {alias.name for alias in node.names}
    source_module = resolve_name("." * node.level + (node.module or ""), package)
    # An imported name is either a submodule or an attribute of source_module.
    qualified_names = (f"{source_module}.{alias.name}" for alias in node.names)
    return {name if name in modules else source_module for name in qualified_names}


def collect_import_edges(package_directory: Path) -> list[ImportEdge]:
    """Return the imports between different modules of the package in package_directory."""
    modules_by_path = {}
    for path in sorted(package_directory.rglob("*")):
        name_parts = path.relative_to(package_directory).with_suffix("").parts
        if path.suffix in PYTHON_SUFFIXES | CYTHON_SUFFIXES:
            modules_by_path[path] = ".".join([ROOT_PACKAGE, *name_parts]).removesuffix(".__init__")

    modules = set(modules_by_path.values())
    edges = []
    for path, module in modules_by_path.items():
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        for line_number, node in iterate_import_nodes(path):
            location = f"{path.relative_to(package_directory).as_posix()}:{line_number}"
            for target in sorted(resolve_targets(node, package, modules)):
                if target.partition(".")[0] == ROOT_PACKAGE and target != module:
                    edges.append(ImportEdge(module, target, location))
    return edges


def find_component(module: str) -> str | None:
    name = module.partition(".")[2] or "__init__"
    while name and name not in LAYER_INDICES:
        name = name.rpartition(".")[0]
    return name or None


def iterate_layer_violations(edges: list[ImportEdge]) -> Iterator[str]:
    for importer, target, location in edges:
        importer_component, target_component = find_component(importer), find_component(target)
        if importer_component is None or target_component is None:
            yield f"{location}: {importer if importer_component is None else target} has no entry in LAYERS"
        elif importer_component != target_component:
            if LAYER_INDICES[target_component] <= LAYER_INDICES[importer_component]:
                yield f"{location}: {importer} must not import {target}, which is not in a lower layer"


def iterate_import_cycles(edges: list[ImportEdge]) -> Iterator[str]:
    """Yield a message for one cycle at a time and remove an edge of that cycle, until the graph is acyclic."""
    targets_by_importer = defaultdict(list)
    for importer, target in sorted({(edge.importer, edge.target) for edge in edges}):
        targets_by_importer[importer].append(target)
    while True:
        try:
            TopologicalSorter(targets_by_importer).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]  # CycleError lists each module before its importer.
        targets_by_importer[cycle[0]].remove(cycle[1])
        yield f"import cycle: {' -> '.join(cycle)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default_directory = Path(__file__).resolve().parents[1] / "src" / ROOT_PACKAGE
    parser.add_argument("package_directory", nargs="?", type=Path, default=default_directory)
    package_directory = parser.parse_args().package_directory
    edges = collect_import_edges(package_directory)
    if not edges:
        parser.error(f"package_directory must contain modules that import each other; got {package_directory}")
    violations = [*iterate_layer_violations(edges), *iterate_import_cycles(edges)]
    for violation in violations:
        print(violation)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
