"""Selects a level of a hierarchy in which each node has a module path, such as (1, 2) or "1:2".

A module is a prefix of a path, and its name is that prefix as text.
"""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Set
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import RaggedArray, flatten_array, flatten_collections
from .._utils.param_validation import INTEGER_CONSTRAINT, Constraint
from .builders import assign_node_ids, build_from_labels, count_distinct_integers, find_missing_indices
from .dataframes import convert_to_builtin_list, create_from_factorization, flatten_column, is_column
from .ids import convert_to_builtin, convert_to_list, has_type_attribute, take_ids
from .labels import is_collection

PATH_SEPARATOR = ":"
FINEST_LEVEL, ALL_LEVELS = -1, "all"


def _is_level(value: Any) -> bool:
    if isinstance(value, str):
        return value == ALL_LEVELS
    return INTEGER_CONSTRAINT.is_satisfied(value) and bool(value >= 1 or value == FINEST_LEVEL)


LEVEL_CONSTRAINT = Constraint("a depth of at least 1, -1 for the finest modules, 'all'", _is_level).allow_none()


class MissingLevelError(ValueError):
    """Raised if level is None for a hierarchy that has several levels. `readings` lists the keyword arguments."""

    def __init__(self, message: str, readings: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.readings = readings or []


class ModulePaths(NamedTuple):
    """Paths in CSR form: path k has the components `components[indptr[k]:indptr[k + 1]]`.

    Each component is an index into component_names.
    """

    components: Array
    indptr: Array
    component_names: list[str]


class _ModuleTree(NamedTuple):
    """The modules of ModulePaths, indexed by increasing depth."""

    module_indices: Array  # For each component, the module whose prefix ends with that component.
    module_names: list[str]
    community_counts: list[int]  # The community count of each level, starting at level 1.


def read_module_paths(paths: Any, level: int | str | None, workers: int) -> IncidenceMatrix:
    """Read a mapping or a Series from node IDs to module paths, and return the cover at level."""
    if isinstance(paths, Mapping):
        nodes, path_values = flatten_array(list(paths)), list(paths.values())
    elif is_column(paths):
        is_pandas = has_type_attribute(paths, "iloc")
        nodes = flatten_column(paths.index) if is_pandas else flatten_array(np.arange(len(paths)))
        path_values = convert_to_builtin_list(paths)
    else:
        raise TypeError(
            f"paths must be a dict or Series that maps nodes to module paths; got {reprlib.repr(paths)}. For a list in"
            " node order, pass dict(enumerate(paths))"
        )
    return build_from_module_paths(nodes, _parse_paths(path_values), level, workers)


def _parse_paths(path_values: list[Any]) -> ModulePaths:
    """Convert sequences, strings, integers and missing values to ModulePaths. Missing components are padding."""
    path_types = set(map(type, path_values))
    if path_types == {str}:  # Most nodes share their path, so each distinct string is split only once.
        path_values = list(map(cache(_split_path), path_values))
    elif not path_types <= {tuple, list}:
        path_values = list(map(_split_path, path_values))
    try:
        ragged_paths = flatten_collections(path_values)
    except InputTypeError as error:
        raise TypeError(f"each component of a module path in paths must be an integer or a string: {error}") from None
    indptr = np.concatenate([[0], np.cumsum(ragged_paths.get_sizes())])
    value_indices, distinct_values = ragged_paths.factorize_values()

    # Factorizing the names merges the components 1, 1.0 and "1".
    names = [_format_component(convert_to_builtin(value)) for value in convert_to_list(distinct_values)]
    name_indices, distinct_names = flatten_array(names).factorize_values()
    paths = ModulePaths(name_indices[value_indices], indptr, convert_to_list(distinct_names))
    return _drop_padding(paths, path_values) if "" in names else paths


def _split_path(path: Any) -> Any:
    if isinstance(path, str):
        return path.split(PATH_SEPARATOR)
    if isinstance(path, (Set, Mapping)):
        raise TypeError(
            f"a module path must be ordered; got {reprlib.repr(path)}. For the communities of each node, use"
            " Cover.from_memberships"
        )
    return convert_to_builtin(path) if is_collection(path) else (path,)


def _format_component(component: Any) -> str:
    """Return the text of component in a module name, or "" if it is a missing value."""
    if find_missing_indices([component]):
        return ""
    if isinstance(component, str) and PATH_SEPARATOR not in component:
        return component.strip()
    if isinstance(component, Real) and component % 1 == 0:
        return str(int(component))  # type: ignore[call-overload]
    raise TypeError(
        f"each component of a module path must be an integer or a string without {PATH_SEPARATOR!r}; got"
        f" {reprlib.repr(component)}. Write a path as (1, 2) or '1:2'. For several paths of one node, pass a Series"
        " that repeats the node in its index"
    )


def _drop_padding(paths: ModulePaths, path_values: list[Any]) -> ModulePaths:
    """Return paths without the trailing missing components. Raise ValueError for any other missing component."""
    is_padding = paths.components == paths.component_names.index("")
    retained_indices = np.flatnonzero(~is_padding)
    gap_ends = np.setdiff1d(np.flatnonzero(is_padding[:-1] & ~is_padding[1:]) + 1, paths.indptr)
    if len(gap_ends):
        invalid_path = path_values[int(np.searchsorted(paths.indptr, gap_ends[0])) - 1]
        raise ValueError(f"only the last components of a module path can be missing; got {reprlib.repr(invalid_path)}")
    indptr = np.searchsorted(retained_indices, paths.indptr)
    return ModulePaths(paths.components[retained_indices], indptr, paths.component_names)


def build_from_module_paths(
    nodes: RaggedArray, paths: ModulePaths, level: int | str | None, workers: int
) -> IncidenceMatrix:
    """Build the cover at level in which the i-th ID in nodes has the i-th path. An ID may occur more than once."""
    path_lengths = np.diff(paths.indptr)
    if level is not None and level not in (FINEST_LEVEL, ALL_LEVELS):
        path_lengths = np.minimum(path_lengths, min(int(level), len(paths.components)))
    tree = _build_module_tree(paths, path_lengths)
    if level is None and len(tree.community_counts) > 1:
        raise _create_missing_level_error(tree)
    if level == ALL_LEVELS:
        modules, module_counts = tree.module_indices, path_lengths
    else:
        has_module = path_lengths > 0
        last_component_indices = (paths.indptr[:-1] + path_lengths - 1)[has_module]
        modules, module_counts = tree.module_indices[last_component_indices], has_module.astype(np.int64)
    label_indices, distinct_modules = flatten_array(modules).factorize_values()
    names = convert_to_list(take_ids(tree.module_names, np.asarray(distinct_modules)))
    label_cover = build_from_labels(create_from_factorization(label_indices, names), (), workers)
    return assign_node_ids(label_cover, nodes, workers, label_counts=module_counts)


def _build_module_tree(paths: ModulePaths, path_lengths: Array) -> _ModuleTree:
    """Index the prefixes of the first path_lengths[k] components of each path k."""
    tree = _ModuleTree(np.zeros(len(paths.components), np.int32), [], [])
    name_count = len(paths.component_names)
    # These arrays have one element for each path that has a component at the current depth.
    component_indices = paths.indptr[:-1][path_lengths > 0]
    end_indices = component_indices + path_lengths[path_lengths > 0]
    parent_indices = np.zeros(len(component_indices), np.int64)

    parent_prefixes = [""]
    shallower_leaf_count = 0  # The number of modules above the current depth at which a path ends.
    while len(component_indices):
        keys = parent_indices * name_count + paths.components[component_indices]
        child_indices, distinct_keys = flatten_array(keys).factorize_values()
        names = [
            parent_prefixes[key // name_count] + paths.component_names[key % name_count]
            for key in convert_to_list(distinct_keys)
        ]
        tree.module_indices[component_indices] = child_indices + len(tree.module_names)
        tree.module_names.extend(names)
        tree.community_counts.append(shallower_leaf_count + len(names))

        has_next_component = component_indices + 1 < end_indices
        shallower_leaf_count += count_distinct_integers(child_indices[~has_next_component])
        component_indices, end_indices = component_indices[has_next_component] + 1, end_indices[has_next_component]
        parent_indices = child_indices[has_next_component].astype(np.int64)
        parent_prefixes = [name + PATH_SEPARATOR for name in names]
    return tree


def _create_missing_level_error(tree: _ModuleTree) -> MissingLevelError:
    counts_by_level: dict[int | str, int] = dict(enumerate(tree.community_counts, start=1))
    counts_by_level[ALL_LEVELS] = len(tree.module_names)
    descriptions = [f"level={level!r} has {count:,} communities" for level, count in counts_by_level.items()]
    return MissingLevelError(
        f"level is required for a hierarchy of {len(tree.community_counts):,} levels: {', '.join(descriptions)}."
        f" level={FINEST_LEVEL} selects the finest modules",
        [{"level": level} for level in counts_by_level],
    )
