"""Decides whether nodes are matched by position or by name.

The rule is the same for all inputs: two inputs are matched by name if both have names, and by position if one has only
positions. If both readings are plausible and differ, the pair is rejected. That occurs in two cases:

- Integer IDs could be the vertex names or the vertex indices of a graph.
- The positions of a label vector could be the row numbers or the index labels of a pandas object. Unlike the vertices
  of a graph, its rows are reordered by sorting and sampling.

resolve_vertex_ids applies the rule before the alignment, and check_positions applies it afterward.
"""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np

from .._adapters.graph_libraries import VERTEX_NAME_ATTRIBUTES
from .._adapters.ids import convert_to_list, get_node_ids
from .._alignment.universe import ParsedUniverse
from .._kernels.core.id_types import NodePositions
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.string_table import StringArray
from .aliases import UNION_HINT

_POSITION_ONLY_KEYS = ("position", "matrix", "file")


def has_vertex_names(source: ParsedUniverse) -> bool:
    """Return whether the IDs of source are the vertex names of a graph, and its node indices the vertex indices."""
    return (
        isinstance(source, IncidenceMatrix)
        and source.positions is not None
        and source.positions.key in VERTEX_NAME_ATTRIBUTES
    )


def resolve_vertex_ids(
    x: IncidenceMatrix, y: IncidenceMatrix, universe: ParsedUniverse
) -> tuple[IncidenceMatrix, IncidenceMatrix, ParsedUniverse]:
    """Return the unaligned arguments, with vertex indices instead of vertex names if the other inputs require them."""
    named_inputs = [
        source for source in (x, y, universe) if isinstance(source, IncidenceMatrix) and has_vertex_names(source)
    ]
    if not named_inputs:
        return x, y, universe
    other_inputs = [cover for cover in (x, y) if cover.node_count and not has_vertex_names(cover)]
    if not other_inputs and isinstance(universe, IncidenceMatrix) and not has_vertex_names(universe):
        other_inputs = [universe]
    if not other_inputs or not all(map(_has_numeric_ids, other_inputs)):
        return x, y, universe

    _check_vertex_indices(named_inputs, other_inputs)
    if isinstance(universe, IncidenceMatrix):
        universe = _remove_vertex_names(universe)
    return _remove_vertex_names(x), _remove_vertex_names(y), universe


def _has_numeric_ids(cover: IncidenceMatrix) -> bool:
    if cover.ids is None or isinstance(cover.ids, np.ndarray):
        return True
    if isinstance(cover.ids, StringArray):
        return False
    return all(issubclass(id_type, Number) for id_type in set(map(type, convert_to_list(get_node_ids(cover)))))


def _remove_vertex_names(cover: IncidenceMatrix) -> IncidenceMatrix:
    if not has_vertex_names(cover):
        return cover
    return cover.replace_metadata(ids=None, positions=NodePositions("vertex", cover.node_count))


def _check_vertex_indices(named_inputs: Sequence[IncidenceMatrix], other_inputs: Sequence[IncidenceMatrix]) -> None:
    """Raise ValueError unless the numeric IDs of other_inputs can only be the vertex indices of named_inputs."""
    has_only_positions = all(cover.positions and cover.positions.key in _POSITION_ONLY_KEYS for cover in other_inputs)
    if has_only_positions and len(named_inputs) == 1:
        return
    names, *other_name_lists = (convert_to_list(get_node_ids(cover)) for cover in named_inputs)
    assert named_inputs[0].positions is not None
    attribute_name = named_inputs[0].positions.key
    for other_names in other_name_lists:
        if other_names != names:
            raise ValueError(
                "vertex indices are ambiguous; got two graphs with different vertex names"
                f" ({reprlib.repr(names)} and {reprlib.repr(other_names)}), and an input with integer IDs. Identify its"
                f" nodes by name, for example with dict(zip(graph.vs[{attribute_name!r}], labels))"
            )
    vertex_index = None if has_only_positions else _find_ambiguous_vertex(names)
    if vertex_index is None:
        return
    name = names[vertex_index]
    name_expression = f"v[{attribute_name!r}]" if isinstance(name, Number) else f"int(v[{attribute_name!r}])"
    raise ValueError(
        f"integer node IDs could be vertex names or vertex indices; got a graph whose vertex {vertex_index} has"
        f" {attribute_name}={name!r}. To match by name, pass [{{{name_expression} for v in graph.vs[c]}} for c in"
        f" clustering] as the cover and {{{name_expression} for v in graph.vs}} as universe. To match by index, pass"
        " [set(c) for c in clustering] as the cover and range(graph.vcount()) as universe"
    )


def _find_ambiguous_vertex(names: list[Any]) -> int | None:
    """Return the index of a vertex whose name is a different number, or None.

    Strings count as numbers if all names are digits, as Graph.Read_Ncol produces them from an edge list.
    """
    if all(isinstance(name, str) and name.isdecimal() for name in names):
        names = list(map(int, names))
    if not any(issubclass(name_type, Number) for name_type in set(map(type, names))):
        return None
    return next((i for i, name in enumerate(names) if name != i and isinstance(name, Number)), None)


def check_positions(x: NodePositions, y: NodePositions, is_union: bool) -> None:
    """Raise ValueError if two inputs with one entry per node cannot be aligned unambiguously."""
    keys = {x.key, y.key}
    if not keys.isdisjoint(VERTEX_NAME_ATTRIBUTES):  # resolve_vertex_ids selected the names.
        return
    if x.shape and y.shape and x.shape != y.shape:
        raise ValueError(
            f"label images X and Y must have the same shape; got {x.shape} and {y.shape}. Crop or transpose one"
        )
    if "matrix" in keys:
        if x.length == y.length and "index" in keys and not is_union:
            raise _create_ambiguous_index_error(f"a matrix with the same node count ({x.length:,})")
        if x.length != y.length and "index" not in keys and not is_union:
            raise ValueError(
                f"X and Y are aligned by position and must have the same node count; got {x.length:,} and"
                f" {y.length:,} nodes. Check nodes='rows' or 'columns' in from_matrix, or {UNION_HINT}"
            )
    elif keys.isdisjoint(("position", "file", "vertex")):
        return
    elif "index" in keys:
        raise _create_ambiguous_index_error("a label vector without an index")
    elif x.length != y.length:
        header_hint = ", or start a header line with #" if "file" in keys else ""
        raise ValueError(
            f"label vectors X and Y are aligned by position and must have the same length; got {x.length} and"
            f" {y.length} labels. Pass dicts of node to label{header_hint}"
        )


def _create_ambiguous_index_error(input_description: str) -> ValueError:
    return ValueError(
        "the alignment of X and Y is ambiguous; got a pandas index that is not 0..n-1 in order, and"
        f" {input_description}. Pass series.to_dict() to align by index, or series.to_numpy() to align by position. In"
        " from_matrix, pass ids=frame.index or frame.to_numpy(), respectively"
    )
