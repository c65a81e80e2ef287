"""Reads communities that the user declared as such, with optional names and membership weights."""

from __future__ import annotations

import reprlib
from collections.abc import Collection, Mapping, Set
from typing import Any

from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import flatten_collections
from .._kernels.ingest.foreign_arrays import convert_to_numpy
from .builders import build_from_ragged
from .communities import MATRIX_HINT
from .hints import add_hint
from .ids import convert_to_list, has_type_attribute
from .threshold import THRESHOLD_HINT
from .weights import WEIGHTS_BY_COMMUNITY, apply_threshold, is_weighted_pair, round_column_threshold


def read_named_communities(communities: Any, threshold: Any, workers: int) -> IncidenceMatrix:
    """Read explicit communities without layout detection. The keys of a mapping or Series become their names."""
    communities = convert_to_numpy(communities)
    if (
        isinstance(communities, (str, bytes))
        or has_type_attribute(communities, "columns")
        or has_type_attribute(communities, "tocsr")
        or not has_type_attribute(communities, "__iter__")
    ):
        raise TypeError(
            "communities must be a dict that maps names to members, or an iterable of member lists; got"
            f" {reprlib.repr(communities)}; {MATRIX_HINT}"
        )
    has_keys = isinstance(communities, Mapping) or has_type_attribute(communities, "iloc")
    community_names = list(communities.keys()) if has_keys else None
    threshold = round_column_threshold(threshold, communities)
    if has_type_attribute(communities, "to_pylist"):  # Iterating over an Arrow array would yield Arrow scalars.
        communities = communities.to_pylist()
    rows = communities.values() if isinstance(communities, Mapping) else communities
    has_weights = threshold is not None or isinstance(_get_first_row(rows), Mapping)
    try:
        if has_weights:
            member_lists, node_ids = apply_threshold(list(rows), threshold, WEIGHTS_BY_COMMUNITY)
            rows = [*member_lists, node_ids]
        ragged = flatten_collections(rows)
        if ragged.types == {tuple} and not has_weights:
            _check_no_weighted_pairs(convert_to_list(ragged.ids or []), rows)
        cover = build_from_ragged(ragged, workers, last_row_lists_nodes=has_weights)
    except InputTypeError as error:
        raise add_hint(error) from None
    return cover.replace_metadata(community_names=community_names)


def _get_first_row(rows: Any) -> Any:
    """Return the first of rows, or None if there is none or if rows is an iterator, which that would consume."""
    return next(iter(rows), None) if isinstance(rows, Collection) else None


def _check_no_weighted_pairs(node_ids: list[Any], rows: Any) -> None:
    """Raise ValueError if all node_ids are (node, probability) pairs, unless rows is a collection of sets."""
    has_only_pairs = node_ids and all(is_weighted_pair(node_id) and 0 <= node_id[1] <= 1 for node_id in node_ids)
    if has_only_pairs and not isinstance(_get_first_row(rows), Set):
        raise ValueError(
            f"communities with weights require threshold; got the (node, weight) pair {reprlib.repr(node_ids[0])}."
            f" {THRESHOLD_HINT}. If the pairs are node IDs, pass a list or dict of sets"
        )
